"""Spectral clustering (Shi and Malik, 2000): k-means on the slowest modes of a neighbour graph."""

import math
from typing import NamedTuple

import numpy as np

from centroidal.comparisons.kernels.graphs import spread_along_edges
from centroidal.comparisons.kernels.neighbors import WIDTH
from centroidal.comparisons.rows import BRIEF, Limit, neighbors, prepare, sorted_by_widest
from centroidal.kmeans.fit import fit_kmeans
from centroidal.kmeans.settings import Settings
from centroidal.rows.algebra import leading_eigenpairs
from centroidal.support.blocks import BATCH_COST
from centroidal.support.errors import InputError
from centroidal.work import Progress, Work, reporting

LIMIT = Limit("Spectral clustering", 20_000, 100)
MOST_CLUSTERS = 50
_SPARE_MODES = 3
_MOST_FILTERS = 40
_MOST_DEGREE = 400
_MODE_ERROR = 1e-3
_NEIGHBORS = 10
_PROGRESS = Progress("Finding the graph's slowest modes")


class _Graph(NamedTuple):
    """A symmetric sparse matrix with eigenvalues from -1 to 1, by rows."""

    starts: np.ndarray
    targets: np.ndarray
    strengths: np.ndarray


def spectral(points: np.ndarray, k: int, seed: int = 0) -> Work[np.ndarray]:
    """The labels. Equal rows are one node, and a row counts among its own neighbours."""
    if k > MOST_CLUSTERS:
        raise InputError(f"k is {k}, but spectral clustering finds up to {MOST_CLUSTERS} clusters.")
    rows = sorted_by_widest(prepare(points, None, LIMIT, k))
    n = len(rows.points)
    if k in (1, n):
        return rows.numbered(np.arange(n) % k)
    # In a tiny table, a row that neighboured every other would tell nothing.
    found, _ = yield from neighbors(rows.points, min(_NEIGHBORS, max(2, n // k)))
    graph, root_degrees = _normalised_graph(found[:, 1:])
    modes = yield from reporting(_slowest_modes(graph, k, np.random.default_rng(seed)), _PROGRESS)
    fit = fit_kmeans(
        modes.T / root_degrees[:, None], None, Settings(k, refine=BRIEF, random_state=seed)
    )
    return rows.numbered((yield from reporting(fit, _PROGRESS)).labels)


def _normalised_graph(found: np.ndarray) -> tuple[_Graph, np.ndarray]:
    """An edge counts twice where its ends name each other."""
    n, count = found.shape
    namers, named = np.arange(n, dtype=np.int64).repeat(count), found.ravel().astype(np.int64)
    both_ways = np.concatenate([namers * n + named, named * n + namers])
    edges, strengths = np.unique(both_ways, return_counts=True)
    sources, ends = (part.astype(np.int32) for part in np.divmod(edges, n))
    root_degrees = np.sqrt(np.bincount(sources, strengths))
    starts = np.searchsorted(sources, np.arange(n + 1)).astype(np.int32)
    normalised = strengths / (root_degrees[sources] * root_degrees[ends])
    return _Graph(starts, ends, normalised), root_degrees


def _slowest_modes(graph: _Graph, k: int, rng: np.random.Generator) -> Work[np.ndarray]:
    """The k leading eigenvectors as rows. Chebyshev filters speed the iteration up."""
    n = len(graph.starts) - 1
    size = min(n, math.ceil((k + _SPARE_MODES) / WIDTH) * WIDTH)

    def times(basis: np.ndarray) -> Work[np.ndarray]:
        yield _PROGRESS
        block = _as_block(basis)
        spread_along_edges(*graph, block, 1.0, 0.0, image := np.zeros_like(block))
        return image.T[:size]

    def accelerate(
        values: np.ndarray, basis: np.ndarray, images: np.ndarray
    ) -> Work[np.ndarray | None]:
        residual = math.sqrt(np.square(images[:k] - values[:k, None] * basis[:k]).sum(axis=1).max())
        # A mode's error is about its residual over the gap to the modes outside the subspace.
        if size == n or residual <= max(_MODE_ERROR * (values[k - 1] - values[-1]), 1e-9):
            return None
        return (yield from _filtered(graph, basis, min(max(values[-1], -0.5), 1 - 1e-6)))

    basis = rng.standard_normal((size, n))
    return (yield from leading_eigenpairs(times, basis, _MOST_FILTERS, accelerate))[1][:k]


def _as_block(basis: np.ndarray) -> np.ndarray:
    block = np.zeros((basis.shape[1], len(basis) + -len(basis) % WIDTH))
    block[:, : len(basis)] = basis.T
    return block


def _filtered(graph: _Graph, basis: np.ndarray, cut: float) -> Work[np.ndarray]:
    """Modes below `cut` keep their size or shrink, while the slowest grows at most e^9 times."""
    middle, half = (cut - 1) / 2, (cut + 1) / 2
    degree = min(math.ceil(9 / math.sqrt(2 * (1 - cut) / half)), _MOST_DEGREE)
    latest = _as_block(basis)
    earlier = np.zeros_like(latest)
    turns_at_once = 1 + BATCH_COST // (len(graph.targets) * latest.shape[1])
    for turn in range(degree):
        spread_along_edges(*graph, latest, (2 if turn else 1) / half, middle, earlier)
        latest, earlier = earlier, latest
        if turn % turns_at_once == 0:
            yield _PROGRESS
    return np.ascontiguousarray(latest.T[: len(basis)])
