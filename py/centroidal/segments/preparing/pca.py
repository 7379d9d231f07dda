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
    """The first `count` components of `points` (n, d), or all d if that is fewer."""
    n, d = points.shape
    shares = np.full(n, 1 / n) if weights is None else weights / weights.sum()
    mean = (yield from multiply(shares[None], points))[0]
    covariance = np.zeros((d, d))

    def add(span: slice) -> None:
        centred = np.ascontiguousarray(points[span] - mean)
        add_product(np.ascontiguousarray(centred.T * shares[span]), centred, covariance)

    yield from map_spans(add, n, d * d, "Finding the principal components", longest=_ROWS_IN_CACHE)
    total = float(covariance.diagonal().copy().sum())
    covariance /= total or 1.0

    if d <= max(_WIDEST_SOLVED_WHOLE, count + _SPARE_AXES):
        variances, vectors = yield from eigenpairs(covariance)
    else:
        basis = np.random.default_rng(0).standard_normal((count + _SPARE_AXES, d))
        times = partial(multiply, right=covariance)
        variances, vectors = yield from leading_eigenpairs(times, basis, _NARROWING_ROUNDS)
    vectors = vectors[:count]
    # An axis has no sign of its own. Let its heaviest column count upwards.
    heaviest = vectors[np.arange(len(vectors)), np.abs(vectors).argmax(axis=1)]
    axes = np.ascontiguousarray(vectors.T * np.where(heaviest < 0, -1.0, 1.0))
    return Components(mean, axes, np.maximum(variances[:count], 0) * total, total)
