"""Principal components, with the same bits in every runtime."""

from dataclasses import dataclass

import numpy as np

from centroidal.rows.algebra import PRODUCTS_AT_ONCE, eigenpairs, multiply, orthonormalise
from centroidal.rows.kernels.algebra import add_product
from centroidal.support.threads import split_range
from centroidal.work import Progress, Work, finish

_PROGRESS = Progress("Finding the principal components")
# Jacobi's method costs d^3 a sweep, so wide data is first narrowed to a subspace that holds the
# wanted axes and this many more.
_SPARE_AXES = 24
_NARROWING_ROUNDS = 40
_WIDEST_SOLVED_WHOLE = 128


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
    # Short blocks stay in the cache while every column passes over them.
    for start, stop in split_range(n, min(PRODUCTS_AT_ONCE // (d * d), 2048)):
        centred = np.ascontiguousarray(points[start:stop] - mean)
        add_product(np.ascontiguousarray(centred.T * shares[start:stop]), centred, covariance)
        yield _PROGRESS
    total = float(covariance.diagonal().copy().sum())
    covariance /= total or 1.0

    if d <= max(_WIDEST_SOLVED_WHOLE, count + _SPARE_AXES):
        variances, vectors = yield from eigenpairs(covariance)
    else:
        basis = yield from _leading_subspace(covariance, count + _SPARE_AXES)
        narrow = yield from multiply((yield from multiply(basis, covariance)), basis.T)
        variances, within = yield from eigenpairs(narrow)
        vectors = yield from multiply(within, basis)
    vectors = vectors[:count]
    # An axis has no sign of its own. Let its heaviest column count upwards.
    heaviest = vectors[np.arange(len(vectors)), np.abs(vectors).argmax(axis=1)]
    axes = np.ascontiguousarray(vectors.T * np.where(heaviest < 0, -1.0, 1.0))
    return Components(mean, axes, np.maximum(variances[:count], 0) * total, total)


def _leading_subspace(matrix: np.ndarray, size: int) -> Work[np.ndarray]:
    """`size` orthonormal rows that span the leading eigenvectors, by subspace iteration."""
    basis = np.random.default_rng(0).standard_normal((size, len(matrix)))
    for _ in range(_NARROWING_ROUNDS):
        # The shift keeps the rows independent when the data has fewer dimensions than they do.
        basis = (yield from multiply(basis, matrix)) + 1e-6 * basis
        orthonormalise(basis)
    return basis
