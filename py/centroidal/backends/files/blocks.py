"""Passes over a file, a block to a thread."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from centroidal.backends.files.spool import RowFile
from centroidal.support.threads import run_parallel, split_range, thread_count
from centroidal.work import Progress, Result, Work

# Threads share this much of the file at a time, which is what bounds the memory of a pass.
_BYTES_IN_USE = 64 << 20
_BLOCK_ROWS = 1 << 18


class Blocks:
    """A file's rows and their weights, cut into spans of at most `block_bytes`."""

    def __init__(
        self, file: RowFile, weights: np.ndarray | None, block_bytes: int, n_threads: int | None
    ) -> None:
        self.file, self.weights = file, weights
        n, d = file.shape
        longest = min(_BLOCK_ROWS, block_bytes // (d * file.dtype.itemsize))
        self.spans = [slice(*span) for span in split_range(n, longest)]
        self.longest = -(-n // len(self.spans))
        self.n_threads = min(thread_count(n_threads), _BYTES_IN_USE // block_bytes)

    @classmethod
    def for_threads(
        cls, file: RowFile, weights: np.ndarray | None, n_threads: int | None
    ) -> "Blocks":
        """For work whose result does not depend on the cuts."""
        shares = min(max(thread_count(n_threads), 4), 16)
        return cls(file, weights, _BYTES_IN_USE // shares, n_threads)

    def weights_of(self, span: slice) -> np.ndarray | None:
        return None if self.weights is None else self.weights[span]

    def fold(
        self, function: Callable[[Any], Result], items: Sequence[Any], doing: str
    ) -> Work[Result]:
        """The sum of `function` over one item for each block."""
        wave = 1 if self.n_threads == 1 else 8 * self.n_threads
        total: list[Result] = []
        for done in range(0, len(items), wave):
            results = run_parallel(function, items[done : done + wave], self.n_threads)
            total = [functools.reduce(operator.add, total + results)]
            yield Progress(doing, min(1.0, (done + wave) / len(items)))
        return total[0]
