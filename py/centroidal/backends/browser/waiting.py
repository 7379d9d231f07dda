"""Lets Python in the page wait for JavaScript: for another worker, or for the GPU."""

import asyncio
from typing import Any

from pyodide.ffi import can_run_sync, run_sync

from centroidal.work import Progress, Work

_PAUSE_SECONDS = 0.05


def can_wait() -> bool:
    """Waiting suspends WebAssembly's stack (JSPI), which not every browser can do."""
    return bool(can_run_sync())


def awaited(promise: Any, progress: Progress) -> Work[Any]:
    """The promise's value. A long wait yields `progress`, so that it can be cancelled.

    A rejection is raised as `JsException`. Other calls may run in the meantime.
    """
    future = asyncio.ensure_future(promise)
    while not future.done():
        if not run_sync(asyncio.wait([future], timeout=_PAUSE_SECONDS))[0]:
            yield progress
    return future.result()
