"""Linear algebra in a fixed order of operations, which BLAS and LAPACK do not promise."""

import math

from centroidal.support.compiler.arrays import I32, F64x2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import at, load, store


@kernel
def add_product(left: F64x2, right: F64x2, out: F64x2) -> None:
    """`out += left @ right`, for shapes (n, d), (d, m) and (n, m), adding terms left to right."""
    for row in range(left.shape[0]):
        for inner in range(left.shape[1]):
            factor = left[row, inner]
            for column in range(right.shape[1]):
                out[row, column] += factor * right[inner, column]


@inline
def _rotate_rows(matrix: F64x2, first: int, second: int, cosine: float, sine: float) -> None:
    for column in range(matrix.shape[1]):
        upper, lower = matrix[first, column], matrix[second, column]
        matrix[first, column] = cosine * upper - sine * lower
        matrix[second, column] = sine * upper + cosine * lower


@kernel
def jacobi_sweep(matrix: F64x2, vectors: F64x2, negligible: float) -> int:
    """Rotate each off-diagonal entry of a symmetric matrix to zero once, and count the rotations.

    When none is left to make, the diagonal holds the eigenvalues of the rows of `vectors`.
    """
    rotations = 0
    size = matrix.shape[0]
    for first in range(size):
        for second in range(first + 1, size):
            entry = matrix[first, second]
            if abs(entry) <= negligible:
                continue
            rotations += 1
            upper, lower = matrix[first, first], matrix[second, second]
            ratio = (lower - upper) / (2.0 * entry)
            tangent = 1.0 / (abs(ratio) + math.sqrt(ratio * ratio + 1.0))
            if ratio < 0.0:
                tangent = -tangent
            cosine = 1.0 / math.sqrt(tangent * tangent + 1.0)
            _rotate_rows(matrix, first, second, cosine, tangent * cosine)
            _rotate_rows(vectors, first, second, cosine, tangent * cosine)
            for other in range(size):
                matrix[other, first] = matrix[first, other]
                matrix[other, second] = matrix[second, other]
            matrix[first, first] = upper - tangent * entry
            matrix[second, second] = lower + tangent * entry
            matrix[first, second] = 0.0
            matrix[second, first] = 0.0
    return rotations


@kernel
def add_by_label(matrix: F64x2, labels: I32, sums: F64x2) -> None:
    """Add each row of `matrix` to its label's row of `sums`. Their width is a multiple of 8."""
    width = matrix.shape[1]
    for row in range(len(labels)):
        first = at(labels, row) * width
        for j in range(0, width, 8):
            store(sums, first + j, load(sums, first + j, 8) + load(matrix, row * width + j, 8))
