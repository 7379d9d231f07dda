"""t-SNE (van der Maaten and Hinton, 2008), with the step sizes of Belkina et al. (2019)."""

from dataclasses import dataclass

import numpy as np

from centroidal.kmeans.settings import MEANS_METRICS
from centroidal.maps.kernels.forces import (
    EDGES_AT_ONCE,
    LEAF,
    Graph,
    Tree,
    advance,
    attract,
    fit_tree,
    repel,
)
from centroidal.maps.kernels.neighbors import fill_affinities
from centroidal.maps.neighbors import NeighborGraph, find_neighbors
from centroidal.rows.pca import principal_components
from centroidal.rows.sparse import starts_of
from centroidal.support.blocks import map_spans, split_range
from centroidal.support.options import declared, widened
from centroidal.support.search_settings import SearchSettings
from centroidal.work import Progress, Work, reporting

_MESSAGE = "Laying out the map"
_NEIGHBORS_A_PERPLEXITY = 2.5
# At first the attraction is so many times as strong, for this share of the rounds.
_EXAGGERATION, _EXAGGERATED = 12, 0.2
_MOMENTUM, _FIRST_SPREAD = 0.8, 1e-2
_ROUNDS_A_TREE, _ROUNDS_A_FRAME = 20, 10
_LEAF_COST = LEAF * 600


@dataclass(frozen=True)
class MapSettings:
    perplexity: float = declared(
        "number", 16.0, "About how many neighbours each row heeds.", low=2, high=200
    )
    max_iter: int = declared("integer", 500, "Rounds of moving the points.", low=1)
    metric: str = declared(
        "choice", "euclidean", "How distance is measured.", choices=MEANS_METRICS
    )
    n_threads: int | None = widened(SearchSettings, "n_threads", ())
    random_state: int | None = widened(SearchSettings, "random_state", ())


def lay_out_map(points: np.ndarray, settings: MapSettings, watch: bool = False) -> Work[np.ndarray]:
    """(n, 2) float32. If watched, it yields the same every few rounds."""
    n, n_threads = len(points), settings.n_threads
    if n < 3:
        return np.eye(n, 2, dtype=np.float32)
    count = min(int(settings.perplexity * _NEIGHBORS_A_PERPLEXITY), n - 1)
    neighbors = yield from find_neighbors(points, count, settings.random_state, n_threads)
    affinities = np.empty((n, count), np.float32)
    perplexity = max(count / _NEIGHBORS_A_PERPLEXITY, 1.5)
    yield from map_spans(
        lambda span: fill_affinities(neighbors.squared[span], perplexity, affinities[span]),
        n,
        200 * count,
        _MESSAGE,
        n_threads,
    )
    graph, places = _symmetric(neighbors.others, affinities), np.argsort(neighbors.order)
    positions = yield from _start(points, neighbors, settings.random_state)
    pulls, pushes, speeds = np.zeros((3, 2, n), np.float32)
    gains, sums = np.ones_like(positions), np.zeros(-(-n // LEAF))

    def forces(span: slice) -> None:
        repel(tree, span.start, span.stop, pushes, sums)
        attract(graph, positions, span.start * LEAF, span.stop * LEAF, pulls)

    for done in range(settings.max_iter):
        if done % _ROUNDS_A_TREE == 0 or done < _ROUNDS_A_TREE // 2:
            tree = _tree(positions)
        fit_tree(positions, tree)
        progress = Progress(_MESSAGE, done / settings.max_iter)
        yield from reporting(
            map_spans(forces, len(sums), _LEAF_COST, _MESSAGE, n_threads), progress
        )
        strength = _EXAGGERATION if done < _EXAGGERATED * settings.max_iter else 1
        advance(
            pulls, pushes, n / strength / max(sums.sum(), 1e-9), _MOMENTUM, gains, speeds, positions
        )
        yield positions.T[places] if watch and done % _ROUNDS_A_FRAME == 0 else progress
    return positions.T[places]


def _symmetric(others: np.ndarray, affinities: np.ndarray) -> Graph:
    """An edge that both of its rows have is listed once for each, with the mean of the two."""
    n, count = others.shape
    own, flat = np.arange(n, dtype=np.int64).repeat(count), others.ravel().astype(np.int64)
    keys, edges = np.unique(
        np.concatenate([own << 32 | flat, flat << 32 | own]), return_inverse=True
    )
    weights = np.bincount(edges, np.tile(affinities.ravel(), 2)) / 2
    rows = (keys >> 32).astype(np.intp)
    sizes = np.bincount(rows, minlength=n)
    starts = starts_of(-(-sizes // EDGES_AT_ONCE) * EDGES_AT_ONCE).astype(np.int32)
    graph = Graph(starts, np.zeros(starts[-1], np.int32), np.zeros(starts[-1], np.float32))
    places = np.arange(len(keys)) + (starts - starts_of(sizes))[rows]
    graph.others[places], graph.weights[places] = keys & 0xFFFFFFFF, weights
    return graph


def _start(points: np.ndarray, neighbors: NeighborGraph, seed: int | None) -> Work[np.ndarray]:
    """(2, n): the cells' principal plane, which keeps far groups apart, with a little jitter."""
    components = yield from reporting(
        principal_components(neighbors.centers, None, 2), Progress(_MESSAGE)
    )
    plane = np.zeros((len(points), 2))
    for span in split_range(len(points), 4096):
        plane[span, : components.axes.shape[1]] = components.project(points[neighbors.order[span]])
    plane /= np.sqrt(components.variances[0]) or 1.0
    plane += 0.01 * np.random.default_rng(seed).standard_normal(plane.shape)
    return np.ascontiguousarray(plane.T * _FIRST_SPREAD, np.float32)


def _tree(positions: np.ndarray) -> Tree:
    """Each node is halved across its longer side. The empty places come last."""
    n = positions.shape[1]
    n_leaves = 1 << ((n - 1) // LEAF).bit_length()
    order, size = np.arange(n, dtype=np.int32), n_leaves * LEAF
    while size > LEAF:
        placed, starts = positions[:, order], np.arange(0, n, size)
        widths = np.maximum.reduceat(placed, starts, axis=1) - np.minimum.reduceat(
            placed, starts, axis=1
        )
        along = np.where((widths[0] >= widths[1]).repeat(size)[:n], *placed)
        # The bits of positive floats sort as the floats do, so that one sort serves every node.
        ranks = (along - along.min()).view(np.int32).astype(np.int64)
        order = order[np.argsort(np.arange(n, dtype=np.int64) // size << 32 | ranks, kind="stable")]
        size //= 2
    return Tree(
        order, np.zeros((3, n_leaves * LEAF), np.float32), np.zeros((2 * n_leaves, 8), np.float32)
    )
