"""Principal components, with the same bits in every runtime."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from centroidal.rows.algebra import (
    eigenpairs,
    leading_eigenpairs,
    multiply,
)
from centroidal.rows.kernels.algebra import add_product
from centroidal.support.blocks import map_spans
from centroidal.work import Work, finish

# Jacobi's method costs d^3 a sweep, so wide data is first narrowed to a subspace that holds the
# wanted axes and this many more.
_SPARE_AXES = 24
_NARROWING_ROUNDS = 40
_WIDEST_SOLVED_WHOLE = 128
_NEGLIGIBLE = 1e-12  # as a share of the whole variance
_ROWS_IN_CACHE = 2048  # every column passes over them


@dataclass(frozen=True)
class Components:
    """The directions of greatest spread, widest first."""

    mean: np.ndarray  # (d,)
    axes: np.ndarray  # (d, m) orthonormal columns
    variances: np.ndarray  # (m,)
    total_variance: float

    @property
    def shares(self) -> np.ndarray:
        """The part of the whole variance that each axis shows."""
        return self.variances / (self.total_variance or 1.0)

    def project(self, points: np.ndarray) -> np.ndarray:
        """(n, d) to (n, m)."""
        return finish(multiply(points - self.mean, self.axes))


def principal_components(
    points: np.ndarray, weights: np.ndarray | None, count: int
) -> Work[Components]:
    """The first `count` components of `points` (n, d), or as many as there can be."""
    n, d = points.shape
    shares = np.full(n, 1 / n) if weights is None else weights / weights.sum()
    mean = (yield from multiply(shares[None], points))[0]
    if n < d > _WIDEST_SOLVED_WHOLE:
        return (yield from _of_few_rows(points - mean, shares, mean, count))
    covariance = np.zeros((d, d))

    def add(span: slice) -> None:
        centred = np.ascontiguousarray(points[span] - mean)
        add_product(np.ascontiguousarray(centred.T * shares[span]), centred, covariance)

    yield from map_spans(add, n, d * d, "Finding the principal components", longest=_ROWS_IN_CACHE)
    total = float(covariance.diagonal().copy().sum())
    covariance /= total or 1.0

    variances, vectors = yield from _leading(covariance, count)
    return _components(mean, vectors, variances, total)


def _of_few_rows(
    centred: np.ndarray, shares: np.ndarray, mean: np.ndarray, count: int
) -> Work[Components]:
    """The rows' products with one another have the same eigenvalues, and are n by n."""
    rows = centred * np.sqrt(shares)[:, None]
    products = yield from multiply(rows, rows.T)
    total = float(products.diagonal().copy().sum())
    variances, mixtures = yield from _leading(products / (total or 1.0), count)
    vectors = yield from multiply(mixtures, rows)
    # Rows that span fewer directions leave the last axes with nothing but rounding.
    lengths = np.where(variances > _NEGLIGIBLE, np.sqrt(np.abs(variances) * total), np.inf)
    return _components(mean, vectors / lengths[:, None], variances, total)


def _leading(matrix: np.ndarray, count: int) -> Work[tuple[np.ndarray, np.ndarray]]:
    if len(matrix) <= max(_WIDEST_SOLVED_WHOLE, count + _SPARE_AXES):
        values, vectors = yield from eigenpairs(matrix)
    else:
        basis = np.random.default_rng(0).standard_normal((count + _SPARE_AXES, len(matrix)))
        times = partial(multiply, right=matrix)
        values, vectors = yield from leading_eigenpairs(times, basis, _NARROWING_ROUNDS)
    return values[:count], vectors[:count]


def _components(
    mean: np.ndarray, vectors: np.ndarray, variances: np.ndarray, total: float
) -> Components:
    # An axis has no sign of its own. Let its heaviest column count upwards.
    heaviest = vectors[np.arange(len(vectors)), np.abs(vectors).argmax(axis=1)]
    axes = np.ascontiguousarray(vectors.T * np.where(heaviest < 0, -1.0, 1.0))
    return Components(mean, axes, np.maximum(variances, 0) * total, total)
