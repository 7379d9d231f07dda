"""Splits a pass over the rows into spans for threads, and into waves between which it can stop."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

from centroidal.support.threads import run_parallel, split_range, thread_count
from centroidal.work import Progress, Work

Item = TypeVar("Item")
Result = TypeVar("Result")

# A span's layout is built within the processor's second-level cache.
_LONGEST_SPAN = 1 << 17
# Work is counted in multiplications. A wave takes about 30 ms, and waking threads about 0.1 ms.
_WORTH_A_THREAD, _WORTH_WAKING, _WAVE = 1 << 23, 1 << 25, 1 << 31


class Spans:
    """The plan for passes that compare `n` rows of `d` columns with `k` centres."""

    def __init__(self, n: int, d: int, k: int, n_threads: int | None = None) -> None:
        row_cost = (k + 32) * (d + 8)
        self.n_threads = min(thread_count(n_threads), max(1, n * row_cost // _WORTH_A_THREAD))
        longest = max(256, min(_LONGEST_SPAN, _WAVE // row_cost))
        self.slices = [slice(*span) for span in split_range(n, longest, self.n_threads)]
        self.longest = -(-n // len(self.slices))
        self._wave = self.n_threads * max(1, _WAVE // (self.longest * row_cost))

    def run(
        self, function: Callable[[Item], Result], items: Sequence[Item], work: float = math.inf
    ) -> Work[list[Result]]:
        """`function` of one item for each span. A pass of little `work` wakes no thread."""
        n_threads = self.n_threads if work > _WORTH_WAKING else 1
        results = run_parallel(function, items[: self._wave], n_threads)
        for done in range(self._wave, len(items), self._wave):
            yield Progress("Assigning rows", done / len(items))
            results += run_parallel(function, items[done : done + self._wave], n_threads)
        return results
