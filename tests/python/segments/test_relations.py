"""Columns that stand alone, repeat a fact, or share a scale."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from segmenting import scored, segmented, write_csv


def three_groups(n=600, seed=0):
    rng = np.random.default_rng(seed)
    kinds = rng.integers(3, size=n)
    places = np.array([[0, 0], [8, 1], [3, 9]])[kinds] + rng.normal(size=(n, 2))
    return {"a": places[:, 0], "b": places[:, 1]}, kinds, rng


@pytest.mark.parametrize("levels", [["N", "S", "E", "W"], ["Male", "Female"], [0, 1], [1, 2, 3]])
@pytest.mark.parametrize("n", [150, 3000])
def test_an_unrelated_category_only_describes(tmp_path, levels, n):
    table, kinds, rng = three_groups(n)
    path = write_csv(tmp_path / "t.csv", table | {"Side": rng.choice(levels, n)})
    found = segmented(path)
    assert found.columns == ("a", "b") and found.choice.k == 3
    assert adjusted_rand_score(kinds, found.labelling.labels) > 0.98
    assert "Side only describes" in found.summary()["remarks"][0]
    assert "Side" in segmented(path, k=3, column_weights=["side=2"]).columns


def test_a_category_that_is_tied_to_the_groups_forms_them(tmp_path):
    table, kinds, rng = three_groups()
    side = np.where(rng.random(600) < np.array([0.8, 0.2, 0.5])[kinds], "left", "right")
    assert "Side" in segmented(write_csv(tmp_path / "t.csv", table | {"Side": side}), k=3).columns


@pytest.mark.parametrize("noise", [0, 0.3])
def test_ten_columns_of_one_fact_count_once(tmp_path, noise):
    table, kinds, rng = three_groups()
    fact = rng.normal(size=600)
    table |= {f"size {at}": (at + 1) * (fact + noise * rng.normal(size=600)) for at in range(10)}
    found = segmented(write_csv(tmp_path / "t.csv", table), k=3)
    assert found.encoded.points[:, 2:].var(axis=0).sum() == pytest.approx(1)
    assert adjusted_rand_score(kinds, found.labelling.labels) > 0.98


def test_a_level_that_other_columns_repeat_counts_once_and_is_no_stranger(tmp_path):
    table, kinds, rng = three_groups()
    table["Internet"] = np.array(["No", "DSL", "Fibre"])[kinds]
    for name in ("Backup", "Support", "Films"):
        table[name] = np.where(kinds, rng.choice(["Yes", "No"], 600), "No internet service")
    found = segmented(path := write_csv(tmp_path / "t.csv", table), k=3)
    assert [each.neutral for each in found.model.preparation.features[2:]] == [
        (),
        *[("No internet service",)] * 3,
    ]
    assert [name.lower().count("no internet") for name in found.labelling.names].count(1) == 1
    again = scored(found.model, path, tmp_path)
    assert again.labels.tolist() == found.labelling.labels.tolist() and not again.warnings


def test_ratings_on_one_scale_keep_their_own_spreads(tmp_path):
    rng = np.random.default_rng(0)
    table = {f"q{at}": rng.integers(1, 8, 300) for at in range(4)}
    table["q4"] = np.clip(rng.normal(4, 0.7, 300).round(), 1, 7)
    found = segmented(write_csv(tmp_path / "t.csv", table), k=2, columns=[*table])
    expected = np.array([cells.var() for cells in table.values()])
    np.testing.assert_allclose(found.encoded.points.var(axis=0), expected / expected.mean())
