"""Products and eigenvectors with the same bits in every runtime."""

import numpy as np

from centroidal.rows.kernels.algebra import add_product, jacobi_sweep
from centroidal.support.threads import split_range
from centroidal.work import Progress, Work

PRODUCTS_AT_ONCE = 50_000_000
_PROGRESS = Progress("Finding the main directions")
_MOST_SWEEPS = 60


def multiply(left: np.ndarray, right: np.ndarray) -> Work[np.ndarray]:
    """`left @ right` in float64."""
    right = np.ascontiguousarray(right, np.float64)
    out = np.zeros((len(left), right.shape[1]))
    for start, stop in split_range(len(left), PRODUCTS_AT_ONCE // max(right.size, 1)):
        add_product(np.ascontiguousarray(left[start:stop], np.float64), right, out[start:stop])
        yield _PROGRESS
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


def orthonormalise(rows: np.ndarray) -> None:
    """Make independent `rows` orthonormal in place, by modified Gram-Schmidt."""
    for index, row in enumerate(rows):
        row /= np.sqrt((row * row).sum())
        later = rows[index + 1 :]
        later -= (later * row).sum(axis=1)[:, None] * row
