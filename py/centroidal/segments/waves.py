"""Work on many columns or blocks at once, with progress in between."""

from collections.abc import Callable, Sequence

from centroidal.support.threads import Item, Result, run_parallel, thread_count
from centroidal.work import Progress, Work


def in_waves(
    function: Callable[[Item], Result], items: Sequence[Item], message: str
) -> Work[list[Result]]:
    """`[function(item) for item in items]`. NumPy lets go of the lock, so every core helps."""
    results: list[Result] = []
    while len(results) < len(items):
        yield Progress(message, len(results) / len(items))
        results += run_parallel(function, items[len(results) :][: 3 * thread_count() - 2])
    return results
