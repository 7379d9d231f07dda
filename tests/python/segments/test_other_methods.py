"""The ensemble, subspace k-means and BIRCH on tables: advice, comparison, k and models."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from centroidal import ClusteringWarning, InputError, load_model, segment
from centroidal.cli import main
from parity import blobs
from segmenting import read_csv, write_csv
from shapes import as_columns, few_among_many, moons, rings

CASES = {
    "moons": (moons(600), "ensemble", 2),
    "two rings": (rings(400), "ensemble", 2),
    "three rings": (rings(5000, 3), "ensemble", 3),
    "few columns": (few_among_many(300), "subspace", 3),
}


def quietly(points, *arguments, **options):
    with warnings.catch_warnings(action="ignore"):
        return segment(pd.DataFrame(as_columns(points)), *arguments, **options)


@pytest.mark.parametrize("name", CASES)
def test_advice_comes_unasked_and_the_method_finds_its_own_k(name, tmp_path):
    (points, groups), method, k = CASES[name]
    frame = pd.DataFrame(as_columns(points))
    with pytest.warns(ClusteringWarning) as told:
        plain = segment(frame)
    assert (plain.advice.method, plain.advice.k) == (method, k)
    assert f'k={k}, method="{method}"' in str(told[-1].message)
    found = segment(frame, method=method)
    assert found.advice is None and not found.warnings
    assert adjusted_rand_score(groups, found.labels) > 0.97
    found.save(tmp_path / "model.json")
    assert load_model(tmp_path / "model.json").predict(frame[::-1]).tolist() == [
        *found.labels[::-1]
    ]


@pytest.mark.parametrize("d", [2, 3, 12, 60])
@pytest.mark.parametrize("kind", ["normal", "uniform", "lognormal", "blobs"])
def test_there_is_no_advice_on_noise_or_on_round_groups(kind, d):
    draw = getattr(np.random.default_rng(d), kind, lambda size: blobs(*size, 6, spread=0.5))
    assert quietly(draw(size=(800, d))).advice is None


def test_the_weights_are_reported_by_column():
    found = quietly(few_among_many(300, n_noisy=40)[0], method="subspace")
    assert {name for name, weight in found.column_weights.items() if weight} == {
        f"x{j}" for j in range(5)
    }
    assert found.choice.verdict == "clear groups"


def test_the_command_advises_compares_and_writes_confidence(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    columns = as_columns(rings(600)[0])
    columns["x0"][3] = columns["x1"][3] = None
    write_csv(tmp_path / "t.csv", {"name": [f"Site {row}" for row in range(600)], **columns})
    assert main(["cluster", "t.csv"]) == 0
    assert "Try --method ensemble -k 2." in capsys.readouterr().out
    assert main(["cluster", "t.csv", "--compare", "--json"]) == 0
    found = {
        each["method"]: each
        for each in json.loads(capsys.readouterr().out)["comparison"]["contenders"]
    }
    assert [*found] == ["k-means", "ensemble", "mixture", "ward", "dbscan"]
    assert found["ensemble"]["stability"] == 1 and found["ensemble"]["agreements"][0] < 0.2
    assert (
        main(
            ["cluster", "t.csv", "--method", "ensemble", "--out", "a.csv", "--save-model", "m.json"]
        )
        == 0
    )
    assert main(["predict", "m.json", "t.csv", "--out", "b.csv"]) == 0
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()
    sureness = read_csv(tmp_path / "a.csv")["cluster_confidence"]
    assert sureness[3] == "" and 0.5 < float(sureness[4]) <= 1


def test_comparing_leaves_out_what_does_not_suit():
    points = np.c_[few_among_many(200, n_noisy=120)[0], np.arange(200) % 3 + 1]
    contenders = quietly(points, 3, weight="x125").compare().contenders
    assert [each.method for each in contenders] == ["k-means", "ensemble", "subspace"]
    assert contenders[2].silhouette > 0.4 > contenders[0].silhouette


def test_a_model_with_damaged_pieces_is_refused(tmp_path):
    quietly(moons(200)[0], 2, method="ensemble").save(path := tmp_path / "model.json")
    model = json.loads(path.read_text())
    model["pieces"]["clusters"][0] = 2
    path.write_text(json.dumps(model))
    with pytest.raises(InputError, match="its pieces do not fit"):
        load_model(path)


def test_a_group_that_lies_apart_from_the_segments_is_no_reason_for_advice(data):
    assert segment(data / "real/Mall_Customers.csv").advice is None


def test_an_outer_ring_is_not_called_average():
    found = quietly(rings(900)[0], method="ensemble")
    assert found.names[0] == "All round the others" and found.rules[0] is None
