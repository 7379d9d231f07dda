"""Counts and sums over all pairs of a sample's rows, or of its columns' levels."""

from centroidal.support.compiler.arrays import I32, F64x2, I32x2, I64x2
from centroidal.support.compiler.kernel import kernel
from centroidal.support.compiler.lanes import at, count_bits, load, put, store


@kernel
def add_by_label(matrix: F64x2, labels: I32, sums: F64x2) -> None:
    """Add each row of `matrix` to its label's row of `sums`. Their width is a multiple of 8."""
    width = matrix.shape[1]
    for row in range(len(labels)):
        first = at(labels, row) * width
        for j in range(0, width, 8):
            store(sums, first + j, load(sums, first + j, 8) + load(matrix, row * width + j, 8))


@kernel
def count_shared(firsts: I64x2, seconds: I64x2, counts: I32x2) -> None:
    """For each two rows of bits, how many they have in common."""
    n_words = firsts.shape[1]
    for first in range(len(firsts)):
        for second in range(len(seconds)):
            count = 0
            for word in range(n_words):
                count += count_bits(
                    at(firsts, first * n_words + word) & at(seconds, second * n_words + word)
                )
            put(counts, first * len(seconds) + second, count)
