import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.manifold import TSNE, trustworthiness
from sklearn.neighbors import NearestNeighbors

import centroidal
from centroidal.maps.kernels.forces import LEAF, fit_tree, repel
from centroidal.maps.neighbors import find_neighbors
from centroidal.maps.tsne import _tree
from centroidal.work import finish


@pytest.mark.parametrize(("n", "least"), [(37, 0.99), (700, 0.99), (6000, 0.97)])
def test_neighbours_are_those_of_a_full_search(n, least):
    rng = np.random.default_rng(n)
    points = rng.normal(size=(n, 6)) @ rng.normal(size=(6, 45)) + 1e4
    found = finish(find_neighbors(points, 10, 0, None))
    exact = NearestNeighbors(n_neighbors=10).fit(points[found.order] - 1e4).kneighbors()[1]
    assert (
        np.mean([len({*a} & {*b}) for a, b in zip(found.others, exact, strict=True)]) >= 10 * least
    )


def test_the_trees_repulsion_is_near_the_sum_over_all_pairs():
    positions = (10 * np.random.default_rng(0).normal(size=(2, 1003))).astype(np.float32)
    tree, pushes, sums = _tree(positions), np.zeros_like(positions), np.zeros(-(-1003 // LEAF))
    fit_tree(positions, tree)
    repel(tree, 0, len(sums), pushes, sums)
    gaps = positions[:, :, None] - positions[:, None]
    kernels = 1 / (1 + (gaps**2).sum(axis=0))
    assert sums.sum() == pytest.approx(kernels.sum() - 1003, rel=0.03)
    exact = (kernels**2 * gaps).sum(axis=2)
    assert np.linalg.norm(pushes - exact) < 0.05 * np.linalg.norm(exact)


def test_digits_keep_their_neighbours_as_in_scikit_learn_on_any_threads():
    points = load_digits().data[:600]
    ours = centroidal.tsne(points)
    assert ours.tolist() == centroidal.tsne(points, n_threads=1).tolist()
    theirs = TSNE(random_state=0).fit_transform(points)
    assert trustworthiness(points, ours) >= trustworthiness(points, theirs) - 0.005


@pytest.mark.parametrize(
    "points", [[[1.0]], [[0.0], [1.0], [5.0]], np.ones((40, 3)), np.eye(5) * 1e80]
)
def test_degenerate_rows_get_finite_places(points):
    places = centroidal.tsne(points)
    assert places.shape == (len(points), 2) and np.isfinite(places).all()


def test_a_blank_is_refused():
    with pytest.raises(centroidal.InputError, match="NaN"):
        centroidal.tsne([[0.0], [np.nan], [1.0]])
