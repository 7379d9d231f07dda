import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from centroidal.segments.exporting.model_file import model_json, read_model
from centroidal.segments.exporting.sql import model_sql
from centroidal.segments.model import predict
from centroidal.support.errors import InputError
from centroidal.tables.read import read_table
from centroidal.work import finish
from segmenting import customers, labels_in_sqlite, scored, segmented, write_csv

PLACES = {"method": "k-medoids", "metric": "haversine", "columns": ["Score 2", "Score 3"]}


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    table, _ = customers(300)
    table["Region 0"][:40] = [None] * 40
    table["Region 1"][5], table["Region 1"][6] = None, " NORTH "
    for name in list(table)[1:6]:
        table[name][9] = None
    table["Since"] = (np.datetime64("2020-01-01") + np.arange(300) * 37 % 900).astype(str).tolist()
    table["Score 2"] = [value and value - 20 for value in table["Score 2"]]
    return table, write_csv(tmp_path_factory.mktemp("training") / "t.csv", table)


def by_sql(found, table):
    return labels_in_sqlite(model_sql(found.model, found.labelling.table), table)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"scale": "robust", "blanks": "skip"},
        {"scale": "minmax", "log": ["Spend 0", "Score 1"], "column_weights": ["Region 0=3"]},
        {"pca": 3, "weight": "Score 3"},
        {"columns": ["Since", "Score 1"]},
        {"columns": ["Region 0", "Region 1"], "method": "k-medoids"},
        {"metric": "cosine"},
        {"method": "mini-batch"},
        {"method": "bisecting"},
        {"method": "x-means", "k": None},
        {"method": "k-medoids", "metric": "manhattan"},
        PLACES,
    ],
    ids=str,
)
def test_the_model_and_its_sql_give_the_training_labels(training, tmp_path, options):
    table, path = training
    found = segmented(path, **{"k": 4} | options)
    again, labels = scored(found.model, path, tmp_path), found.labelling.labels.tolist()
    assert max(labels) >= 3
    assert again.labels.tolist() == labels
    np.testing.assert_array_equal(again.distances, found.labelling.distances)
    assert by_sql(found, table) == labels
    as_text = {
        name: ["" if cell is None else str(cell) for cell in cells] for name, cells in table.items()
    }
    assert by_sql(found, as_text) == labels


def test_a_later_file_may_order_and_spell_things_differently(training, tmp_path):
    found, (table, _) = segmented(training[1], k=5), customers(60, seed=1)
    expected = scored(found.model, write_csv(tmp_path / "a.csv", table), tmp_path).labels

    def respelled(cell):
        return "n/a" if cell is None else str(cell).upper().replace(".", ",")

    other = {
        name.lower().replace(" ", "_"): map(respelled, table[name]) for name in reversed(table)
    }
    path = write_csv(tmp_path / "b.csv", other | {"extra": range(60)}, delimiter=";")
    assert scored(found.model, path, tmp_path).labels.tolist() == expected.tolist()
    one_row = write_csv(tmp_path / "c.csv", {name: cells[:1] for name, cells in table.items()})
    assert scored(found.model, one_row, tmp_path).labels.tolist() == [expected[0]]


def test_an_unseen_category_counts_as_the_average_and_is_reported(training, tmp_path):
    found, (table, _) = segmented(training[1], k=5), customers(30, seed=1)
    unseen, blank = table | {"Region 1": ["Moon"] * 30}, table | {"Region 1": [None] * 30}
    with_unseen = scored(found.model, write_csv(tmp_path / "a.csv", unseen), tmp_path)
    with_blank = scored(found.model, write_csv(tmp_path / "b.csv", blank), tmp_path)
    assert with_unseen.distances.tolist() == with_blank.distances.tolist()
    assert any("Region 1" in text and "'Moon'" in text for text in with_unseen.warnings)
    assert by_sql(found, unseen) == with_unseen.labels.tolist()


@pytest.mark.parametrize("name", ["Score 3", "Region 1"])
def test_a_missing_column_is_refused_by_the_model_and_null_in_sqlite(training, tmp_path, name):
    found, (table, _) = segmented(training[1], k=5), customers(30, seed=1)
    del table[name]
    with pytest.raises(InputError, match=rf"a\.csv lacks {name}, which the model needs"):
        scored(found.model, write_csv(tmp_path / "a.csv", table), tmp_path)
    assert by_sql(found, table) == [-1] * 30


def test_columns_may_have_the_names_that_the_sql_uses_itself(tmp_path):
    names = ["label", "distance", "v0", "b1", "x0", "c0", "cells"]
    table = dict(zip(names, np.random.default_rng(0).normal(size=(7, 50)).tolist(), strict=True))
    found = segmented(write_csv(tmp_path / "t.csv", table), k=4)
    assert by_sql(found, table) == found.labelling.labels.tolist()


def test_the_sql_of_a_wide_array_stays_within_the_database_s_limits(tmp_path):
    np.save(tmp_path / "a.npy", array := np.random.default_rng(0).normal(size=(12, 1536)))
    found = segmented(tmp_path / "a.npy", k=3)
    assert by_sql(found, dict(zip(found.columns, array.T.tolist(), strict=True))) == [
        *found.labelling.labels
    ]


def test_sql_gives_null_for_text_that_is_no_number(training):
    table = customers(2, seed=1)[0] | {"Score 3": [60, "sixty"]}
    first, second = by_sql(segmented(training[1], k=5), table)
    assert first >= 0 and second == -1


def test_quotes_in_names_and_cells_stay_text_in_sql(tmp_path):
    levels = ["it's", "'); DROP TABLE my_table; --", 'Émile "*/']
    table = {'kind" FROM x; --': levels * 10, "size's": [1.5, 20.5, 40.5] * 10}
    found = segmented(write_csv(tmp_path / "t.csv", table), k=3, columns=[next(iter(table))])
    assert by_sql(found, table) == found.labelling.labels.tolist()
    assert found.labelling.sizes.tolist() == [10, 10, 10]


def test_a_model_of_version_1_is_read_as_it_was_written(tmp_path):
    model = read_model(Path(__file__).with_name("model-version-1.json"))
    table = {"spend": [0, 1000, -99, 5], "shop": ["web", "store", "store", None]}
    found = finish(predict(model, finish(read_table(write_csv(tmp_path / "t.csv", table)))))
    assert found.names == ("Small", "Large")
    assert found.labels.tolist() == [0, 1, -1, -1]
    # (ln(1 + 0 / 10) - 2) / 2 = -1 and "web" is at 1, which is 0.5 from the centre (-1, 0.5).
    assert found.distances[0] == 0.5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n", "it is not JSON"),
        ("[" * 100_000, "it is not JSON"),
        ('{"format": "other"}', "is not a model"),
        ('{"format": "centroidal-model", "version": 3}', "version 3 .* Update Centroidal"),
        ('{"format": "centroidal-model", "version": 1}', 'damaged: model has no "names"'),
    ],
    ids=range(5),
)
def test_other_files_are_refused(tmp_path, text, message):
    (tmp_path / "m.json").write_text(text)
    with pytest.raises(InputError, match=message):
        read_model(tmp_path / "m.json")


@pytest.fixture(scope="module")
def saved(training):
    return model_json(segmented(training[1], k=3, pca=2).model), finish(read_table(training[1]))


@settings(max_examples=300)
@given(
    st.lists(st.integers(0, 50), min_size=1, max_size=6),
    st.sampled_from(
        [None, -1, 0, 1e308, float("nan"), "x", "date", True, [], [[]], [1], {}, {"a": 1}]
    ),
)
def test_a_damaged_model_is_refused_in_words_or_still_scores(saved, training, route, junk):
    holder, key = {"model": (content := json.loads(saved[0]))}, "model"
    for turn in route:
        if (inner := holder[key]) and isinstance(inner, dict | list):
            keys = list(inner) if isinstance(inner, dict) else range(len(inner))
            holder, key = inner, keys[turn % len(keys)]
    holder[key] = junk
    path = training[1].with_name("damaged.json")
    path.write_text(json.dumps(content))
    try:
        assert len(finish(predict(read_model(path), saved[1])).labels) == 300
    except InputError as refusal:
        assert str(refusal).endswith(".")
