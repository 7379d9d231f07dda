"""Long passes in blocks, with threads where they pay and progress between batches of them.

Costs are counted in operations of about a nanosecond, never by the clock, so every run cuts its
work alike.
"""

import functools
import math
import operator
from collections.abc import Callable, Sequence

from centroidal.support.threads import Item, run_parallel, thread_count
from centroidal.work import Progress, Result, Work

# Between two chances to cancel, for each thread: about 30 ms.
BATCH_COST = 1 << 25
# Waking a thread takes about 0.1 ms, so each must be given more than that.
THREAD_COST = 1 << 17


def threads_for(cost: float, n_threads: int | None) -> int:
    """As many of `n_threads` as a pass of this cost repays."""
    return min(thread_count(n_threads), max(1, int(cost / THREAD_COST)))


def split_range(count: int, longest: float, parts: int = 1) -> list[slice]:
    """Near-equal spans of at most `longest`, in a multiple of `parts` if possible."""
    size = max(count, 1)
    spans = min(size, -(-size // (int(min(max(longest, 1), size)) * parts)) * parts)
    return [slice(count * i // spans, count * (i + 1) // spans) for i in range(spans)]


def map_blocks(
    function: Callable[[Item], Result],
    blocks: Sequence[Item],
    cost: float,
    message: str,
    n_threads: int | None = 1,
    adding: bool = False,
) -> Work[list[Result]]:
    """`function` of each block, where all together take `cost`. One thread keeps their order.

    With `adding`, the results are added up in order as they come, and the list has their sum alone.
    """
    if len(blocks) == 1:
        return [function(blocks[0])]
    n_threads = threads_for(cost, n_threads)
    batch = n_threads * max(1, int(BATCH_COST * len(blocks) / max(cost, 1)))
    results: list[Result] = []
    for done in range(0, len(blocks), batch):
        if done:
            yield Progress(message, done / len(blocks))
        results += run_parallel(function, blocks[done : done + batch], n_threads)
        if adding:
            results = [functools.reduce(operator.add, results)]
    return results


def map_spans(
    function: Callable[[slice], Result],
    count: int,
    cost_each: float,
    message: str,
    n_threads: int | None = 1,
    longest: float = math.inf,
) -> Work[list[Result]]:
    """`map_blocks` over spans of `count` items. `longest` keeps a span within the cache."""
    cost, longest = count * cost_each, min(longest, BATCH_COST / max(cost_each, 1e-3))
    n_threads = threads_for(cost, n_threads)
    is_whole = n_threads == 1 and count <= longest
    spans = [slice(0, count)] if is_whole else split_range(count, longest, n_threads)
    return map_blocks(function, spans, cost, message, n_threads)
