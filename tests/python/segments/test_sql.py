import numpy as np
import pytest
import sqlglot

from centroidal.segments.exporting.exports import SQL_DIALECT
from centroidal.segments.exporting.sql import model_sql
from databases import RUNNING, database
from segmenting import customers, scored, segmented, write_csv

ANSWERS = ["Never", "Rarely", "Sometimes", "Often", "Always"]


@pytest.fixture(scope="module", params=RUNNING)
def in_database(request):
    with database(request.param) as labels:
        yield lambda found, table: labels(
            model_sql(found.model, found.labelling.table, request.param), table
        )


def mixed():
    table, kinds = customers(120)
    table["Region 0"][:20] = [None] * 20
    table["Region 1"][5], table["Region 1"][6] = None, " NORTH "
    for name in list(table)[1:6]:
        table[name][9] = None
    table["Since"] = (np.datetime64("2020-01-01") + np.arange(120) * 37 % 900).astype(str).tolist()
    table["At"] = [f"{row % 24:02}:{row * 7 % 60:02}:00" for row in range(120)]
    table["Driven"] = [f"{row * 7 % 50}:{row % 60:02}:30" for row in range(120)]
    table["Use"] = [ANSWERS[kind] for kind in kinds]
    table["Rating"] = [
        99.0 if row % 17 == 0 else kind + 1.0 for row, kind in enumerate(kinds.tolist())
    ]
    table["Score 2"] = [value and value - 20 for value in table["Score 2"]]
    return table


OPTIONS = [
    {},
    {"pca": 2, "columns": ["Spend 0", "Score 1", "Region 0"]},
    {"columns": ["Since", "Score 1"]},
    {"columns": ["At", "Driven"]},
    {"columns": ["Region 0", "Region 1"], "method": "k-medoids"},
    {"metric": "cosine"},
    {"method": "k-medoids", "metric": "manhattan"},
    {"method": "k-medoids", "metric": "haversine", "columns": ["Score 2", "Score 3"]},
    {"k": 1},
    {"method": "ensemble", "edits": ["merge 0 2", "split 0"]},
    {"method": "ensemble", "columns": ["Spend 0", "Score 1"]},
    {"method": "subspace", "edits": ["split 1"]},
    {"method": "birch"},
    {"edits": ["merge 0 2", "split 0", "split 3", "merge 1 4"]},
    {"metric": "cosine", "edits": ["split 1"]},
    {"method": "k-medoids", "metric": "manhattan", "edits": ["split 1"]},
]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_a_database_gives_the_training_labels(in_database, tmp_path, options):
    table = mixed()
    found = segmented(write_csv(tmp_path / "t.csv", table), **{"k": 4} | options)
    as_text = {name: ["" if c is None else str(c) for c in cells] for name, cells in table.items()}
    assert in_database(found, table) == found.labelling.labels.tolist()
    assert in_database(found, as_text) == found.labelling.labels.tolist()


def test_german_amounts_stored_as_text_or_as_numbers(in_database, tmp_path):
    rng = np.random.default_rng(0)
    whole, cents = rng.integers(200, 9000, 80), rng.integers(100, 900_000, 80) / 100
    swap = str.maketrans(",.", ".,")
    table = {
        "Umsatz": [f"{each:,}".translate(swap) for each in whole],
        "Rabatt": [f"{each:,.2f} €".translate(swap) for each in cents],
        "Anteil": [f"{each % 90}%" for each in whole],
    }
    found = segmented(write_csv(tmp_path / "t.csv", table, delimiter=";"), k=5)
    stored = {"Umsatz": whole * 1.0, "Rabatt": cents, "Anteil": whole % 90 / 100}
    assert in_database(found, table) == found.labelling.labels.tolist()
    assert in_database(found, {n: c.tolist() for n, c in stored.items()}) == [
        *found.labelling.labels
    ]


def test_an_odd_cell_gets_the_products_label_or_none(in_database, tmp_path):
    places, amounts = ["Süd", "Nord", "a\\", "it's"], ["1.000,5", "9.000,5", "20,5", "5.000,5"]
    name = 'Ort "`];--'
    training = write_csv(tmp_path / "t.csv", {name: places * 9, "x_0": amounts * 9}, delimiter=";")
    odd_places = ["SÜD", "Sud", "nord.", "Nord\t", "n/a", "Mond", *places]
    odd_amounts = [
        "8999.5",
        "9e3",
        "viel",
        "(9000)",
        "9 000",
        "NaN",
        "9,000.5",
        "90.00,5",
        *amounts,
    ]
    later = {
        name: [p for p in odd_places for _ in odd_amounts],
        "x_0": odd_amounts * len(odd_places),
    }
    found = segmented(training, k=4)
    expected = scored(
        found.model, write_csv(tmp_path / "l.csv", later, delimiter=";"), tmp_path
    ).labels
    labels = np.array(in_database(found, later))
    assert np.count_nonzero(labels >= 0) >= 5 * len(amounts)
    assert labels[labels >= 0].tolist() == expected[labels >= 0].tolist()


@pytest.mark.parametrize("dialect", sorted(set(SQL_DIALECT.choices) - set(RUNNING)))
def test_the_other_dialects_parse(tmp_path, dialect):
    columns = ["Spend 0", "Region 1", "Since", "At", "Driven", "Use", "Rating"]
    found = segmented(write_csv(tmp_path / "t.csv", mixed()), k=2, columns=columns)
    expression = model_sql(found.model, found.labelling.table, dialect)
    query = sqlglot.parse_one(f"SELECT {expression} AS c FROM t", dialect)
    assert set(columns) <= {column.name for column in query.find_all(sqlglot.exp.Column)}
