"""Counts over all pairs of a sample's columns' levels."""

from centroidal.support.compiler.arrays import I32x2, I64x2
from centroidal.support.compiler.kernel import kernel
from centroidal.support.compiler.lanes import at, count_bits, put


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
