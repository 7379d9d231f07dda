"""Products and eigenvectors with the same bits in every runtime."""

from collections.abc import Callable

import numpy as np

from centroidal.rows.kernels.algebra import add_product, jacobi_sweep
from centroidal.support.blocks import map_spans
from centroidal.work import Progress, Work

_PROGRESS = Progress("Finding the main directions")
_MOST_SWEEPS = 60
# This share of each vector is kept in its image, so that a matrix of low rank leaves them apart.
_SHIFT = 1e-6
# Vectors to their images under a symmetric matrix, both as rows.
Operator = Callable[[np.ndarray], Work[np.ndarray]]
# From Ritz values, vectors and images to a better basis, or to None if they will do.
Accelerator = Callable[[np.ndarray, np.ndarray, np.ndarray], Work[np.ndarray | None]]


def multiply(left: np.ndarray, right: np.ndarray) -> Work[np.ndarray]:
    """`left @ right` in float64."""
    right = np.ascontiguousarray(right, np.float64)
    out = np.zeros((len(left), right.shape[1]))

    def fill(span: slice) -> None:
        add_product(np.ascontiguousarray(left[span], np.float64), right, out[span])

    yield from map_spans(fill, len(left), right.size, _PROGRESS.message)
    return out


def eigenpairs(matrix: np.ndarray) -> Work[tuple[np.ndarray, np.ndarray]]:
    """Falling eigenvalues, and eigenvectors as rows, of a matrix symmetric up to rounding."""
    matrix = np.ascontiguousarray((matrix + matrix.T) / 2)
    negligible = 1e-17 * float(np.abs(matrix).max())
    vectors = np.eye(len(matrix))
    for _ in range(_MOST_SWEEPS):
        if not jacobi_sweep(matrix, vectors, negligible):
            break
        yield _PROGRESS
    order = np.argsort(-matrix.diagonal(), kind="stable")
    return matrix.diagonal()[order], vectors[order]


def _orthonormalise(rows: np.ndarray) -> None:
    """Make independent `rows` orthonormal in place, by modified Gram-Schmidt."""
    for index, row in enumerate(rows):
        row /= np.sqrt((row * row).sum())
        later = rows[index + 1 :]
        later -= (later * row).sum(axis=1)[:, None] * row


def leading_eigenpairs(
    times: Operator, basis: np.ndarray, n_rounds: int, accelerate: Accelerator | None = None
) -> Work[tuple[np.ndarray, np.ndarray]]:
    """As `eigenpairs`, for as many as `basis` has independent rows, by subspace iteration."""
    for done in range(n_rounds + 1):
        yield _PROGRESS
        _orthonormalise(basis)
        images = yield from times(basis)
        if done < n_rounds and not accelerate:
            basis = images + _SHIFT * (np.sqrt(np.square(images).sum(axis=1).max()) or 1) * basis
            continue
        values, rotation = yield from eigenpairs((yield from multiply(basis, images.T)))
        basis = yield from multiply(rotation, basis)
        if done == n_rounds or not accelerate:
            break
        better = yield from accelerate(values, basis, (yield from multiply(rotation, images)))
        if better is None:
            break
        basis = better
    return values, basis
