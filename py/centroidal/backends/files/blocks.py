"""Passes over a file, a block to a thread."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from centroidal.support.blocks import BATCH_COST, map_blocks, split_range
from centroidal.support.threads import thread_count
from centroidal.tables.formats.row_file import RowFile
from centroidal.work import Result, Work

# Threads share this much of the file at a time, which is what bounds the memory of a pass.
_BYTES_IN_USE = 64 << 20
_BLOCK_ROWS = 1 << 18
# In a batch. Blocks differ in what they skip, so threads would often wait if each had only one.
_BLOCKS_A_THREAD = 8


class FileBlocks:
    """A file's rows and their weights, cut into spans of at most `block_bytes`."""

    def __init__(
        self, file: RowFile, weights: np.ndarray | None, block_bytes: int, n_threads: int | None
    ) -> None:
        self.file, self.weights = file, weights
        n, d = file.shape
        longest = min(_BLOCK_ROWS, block_bytes // (d * file.dtype.itemsize))
        self.spans = split_range(n, longest)
        self.longest = -(-n // len(self.spans))
        self.n_threads = min(thread_count(n_threads), _BYTES_IN_USE // block_bytes)

    @classmethod
    def for_threads(
        cls, file: RowFile, weights: np.ndarray | None, n_threads: int | None
    ) -> "FileBlocks":
        """For work whose result does not depend on the cuts."""
        shares = min(max(thread_count(n_threads), 4), 16)
        return cls(file, weights, _BYTES_IN_USE // shares, n_threads)

    def weights_of(self, span: slice) -> np.ndarray | None:
        return None if self.weights is None else self.weights[span]

    def fold(
        self, function: Callable[[Any], Result], items: Sequence[Any], doing: str
    ) -> Work[Result]:
        """The sum of `function` over one item for each block."""
        cost = len(items) * BATCH_COST / (1 if self.n_threads == 1 else _BLOCKS_A_THREAD)
        return (yield from map_blocks(function, items, cost, doing, self.n_threads, adding=True))[0]
