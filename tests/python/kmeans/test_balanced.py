import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import LinearConstraint, milp
from scipy.spatial.distance import cdist

import centroidal
from centroidal.cli import main
from parity import blobs


def cheapest(costs, low, high):
    n, k = costs.shape
    rows = [
        LinearConstraint(sparse.kron(sparse.identity(n), np.ones((1, k))), 1, 1),
        LinearConstraint(sparse.kron(np.ones((1, n)), sparse.identity(k)), low or 0, high or n),
    ]
    return milp(costs.ravel(), constraints=rows).fun


@pytest.mark.parametrize("seed", range(24))
def test_the_labels_are_the_cheapest_within_the_limits(seed):
    rng, k = np.random.default_rng(seed), 2 + seed % 5
    points = blobs(n := k * int(rng.integers(8, 30)), 3, 3, seed, decimals=seed % 2 * 5)
    weights = rng.integers(1, 5, n) if seed % 3 == 0 else np.ones(n)
    low, high = [
        (n // k, n // k),
        (n // k - 1, None),
        (None, n // k + 1),
        (n // k - 3, n // k + 2),
    ][seed % 4]
    found = centroidal.fit(points, k, size_min=low, size_max=high, sample_weight=weights, n_init=2)
    sizes, costs = (
        np.bincount(found.labels),
        cdist(points, found.centers, "sqeuclidean") * weights[:, None],
    )
    assert (low or 0) <= sizes.min() <= sizes.max() <= (high or n)
    assert found.inertia == pytest.approx(costs[np.arange(n), found.labels].sum())
    assert found.inertia == pytest.approx(cheapest(costs, low, high))


def test_many_rows_in_any_order_give_the_same_centres():
    points = blobs(9001, 4, 3)
    first, second = (
        centroidal.KMeans(7, size_min=1250, size_max=1300).fit(own)
        for own in (points, points[::-1])
    )
    assert 1250 <= np.bincount(first.labels_).min() <= np.bincount(first.labels_).max() <= 1300
    assert (first.labels_ == second.labels_[::-1]).all()


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"size_min": 4}, "need 12 rows, but there are 10. Give at most 3"),
        ({"size_max": 3}, "hold only 9 of the 10 rows. Give at least 4"),
        ({"size_min": 3, "size_max": 2}, "above size_max"),
        ({"size_min": 3, "method": "bisecting"}, "not an option of bisecting"),
    ],
)
def test_impossible_sizes_are_refused(limits, message):
    with pytest.raises(centroidal.InputError, match=message):
        centroidal.fit(np.arange(10.0)[:, None], 3, **limits)


def test_the_command_keeps_the_sizes_and_chooses_a_k_that_can(tmp_path, capsys):
    pd.DataFrame(blobs(200, 2, 2), columns=["a", "b"]).to_csv(
        path := tmp_path / "t.csv", index=False
    )
    assert (
        main(["cluster", str(path), "--size-max", "45", "--json", "--out", str(tmp_path / "o.csv")])
        == 0
    )
    assert json.loads(capsys.readouterr().out)["k"] == 5
    assert pd.read_csv(tmp_path / "o.csv")["cluster"].value_counts().max() <= 45
