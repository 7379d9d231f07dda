"""Spreads kernels, which release the interpreter's lock, over this machine's cores."""

import functools
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from centroidal.support.cores import allowed_threads
from centroidal.support.options import options_of
from centroidal.support.search_settings import SearchSettings
from centroidal.work import Result

Item = TypeVar("Item")
_N_THREADS = next(option for option in options_of(SearchSettings) if option.name == "n_threads")


def thread_count(n_threads: int | None = None) -> int:
    """`n_threads`, or as many as this process is meant to use. Pyodide has one thread."""
    if type(n_threads) is not int or n_threads < 1:  # every pass asks
        n_threads = _N_THREADS.check(n_threads)
    if sys.platform == "emscripten":
        return 1
    return n_threads or allowed_threads()


@functools.cache
def _pool(process: int, size: int) -> Any:
    """One for each process, because threads do not survive a fork."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(size, thread_name_prefix="centroidal")


def run_parallel(
    function: Callable[[Item], Result], items: Sequence[Item], n_threads: int | None = None
) -> list[Result]:
    """`[function(item) for item in items]`, with each free thread taking the next item."""
    count = thread_count(n_threads) if len(items) > 1 else 1
    if count == 1:
        return [function(item) for item in items]
    results: list[Any] = [None] * len(items)
    waiting: Iterator[int] = iter(range(len(items)))

    def drain() -> None:
        try:
            for index in waiting:
                results[index] = function(items[index])
        finally:
            # After an error or Ctrl-C, the other threads find nothing left.
            for _ in waiting:
                pass

    pool = _pool(os.getpid(), count - 1)
    helpers = [pool.submit(drain) for _ in range(min(count, len(items)) - 1)]
    try:
        drain()
    finally:
        # Never waiting for a helper that has not started keeps nested calls free of deadlock.
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    return results
