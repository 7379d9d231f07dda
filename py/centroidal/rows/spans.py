"""Splits a pass over the rows into spans for threads, and into waves between which it can stop."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from centroidal.threads import run_parallel, split_range, thread_count
from centroidal.work import Progress, Work

Item = TypeVar("Item")
Result = TypeVar("Result")

# A span's layout is built within the processor's second-level cache.
_LONGEST_SPAN = 1 << 17
# In multiplications. Waking a thread costs about as much as the first; the second is about 30 ms.
_WORTH_A_THREAD, _WAVE = 1 << 23, 1 << 31


class Spans:
    """The plan for passes that compare `n` rows of `d` columns with `k` centres."""

    def __init__(self, n: int, d: int, k: int, n_threads: int | None = None) -> None:
        row_cost = (k + 32) * (d + 8)
        self.n_threads = min(thread_count(n_threads), max(1, n * row_cost // _WORTH_A_THREAD))
        longest = max(256, min(_LONGEST_SPAN, _WAVE // row_cost))
        self.slices = [slice(*span) for span in split_range(n, longest, self.n_threads)]
        self.longest = -(-n // len(self.slices))
        self._wave = self.n_threads * max(1, _WAVE // (self.longest * row_cost))

    def run(self, function: Callable[[Item], Result], items: Sequence[Item]) -> Work[list[Result]]:
        """`function` of one item for each span."""
        results = run_parallel(function, items[: self._wave], self.n_threads)
        for done in range(self._wave, len(items), self._wave):
            yield Progress("Assigning rows", done / len(items))
            results += run_parallel(function, items[done : done + self._wave], self.n_threads)
        return results
