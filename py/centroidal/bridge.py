"""The one door between the page and Python. Only JSON and flat arrays pass through it."""

import time
import traceback
from collections.abc import Generator, Sequence
from contextlib import closing
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from centroidal.support.errors import InputError
from centroidal.support.messages import pack, unpack
from centroidal.support.tasks import Task
from centroidal.work import Progress, Waiting

_OUT_OF_MEMORY = (
    "This needs more memory than a browser tab can give. Use fewer rows, columns or clusters, "
    "or run the centroidal command on the same file."
)
_FAULT = "Centroidal met a fault of its own, and could not finish. Your data has not been changed."
# A task may report its progress far more often than a page could show it, and each event costs.
_STATUS_SECONDS = 0.016
# The task "table.segment" is `segment` in the module of "table", and "fit" is `fit` in its own.
TASK_MODULES = {
    "depots": "depots.task",
    "embed": "learn.embed",
    "fit": "methods.task",
    "image": "images.task",
    "learn": "learn.task",
    "source": "tables.task",
    "table": "segments.task",
}


_states: dict[str, dict[str, Any]] = {}


class Event(NamedTuple):
    """`text` and `arrays` are for the page, as `messages.pack` writes them."""

    kind: str  # not `type`, which Pyodide's proxies use for themselves
    text: str
    arrays: list[np.ndarray]
    missing: str | None = None  # an optional module: the worker installs it, and calls again


def tasks_of(group: str) -> dict[str, Task]:
    """By name. A group's module is imported only now, because start-up time counts."""
    members = vars(import_module(f"centroidal.{TASK_MODULES[group]}")).items()
    return {
        name if name == group else f"{group}.{name}": member
        for name, member in members
        if isinstance(member, Task)
    }


def find_task(name: str) -> Task:
    group = name.partition(".")[0]
    if group in TASK_MODULES and (found := tasks_of(group).get(name)):
        return found
    raise InputError(f"There is no task {name!r}.")


def allocate(n_bytes: int, dtype: str) -> np.ndarray | None:
    """Room for one of a request's arrays, or None if there is not that much."""
    try:
        return np.empty(int(n_bytes) // np.dtype(dtype).itemsize, dtype)
    except (MemoryError, OverflowError, ValueError):
        return None


def handle(request_json: str, buffers: Sequence[Any] = ()) -> Generator[Event, None, None]:
    """Run `{"task", "options", "session", "after", "replaces"}`. Closing the generator cancels it.

    Events are `status` (message, fraction) and `step` (value), then one `error` (kind, message,
    options) or `result` (value).
    """
    try:
        last = yield from _run(request_json, buffers)
    except Exception as error:
        last = _failure(error)
    yield last


def release(session: str) -> None:
    """Forget what the tasks have kept for `session`."""
    _states.pop(session, None)


def _run(request_json: str, buffers: Sequence[Any]) -> Generator[Event, None, Event]:
    if any(buffer is None for buffer in buffers):
        raise MemoryError
    request = unpack(request_json, buffers)
    if "after" in request and request["after"] not in _states:
        return _event("error", kind="restart", message="An earlier call must be repeated.")
    state = _state_for(request)
    quiet_until = 0.0
    with closing(find_task(request["task"]).run(request.get("options", {}), state)) as work:
        while True:
            try:
                report = next(work)
            except StopIteration as end:
                return _event("result", value=end.value)
            if not isinstance(report, Progress):
                yield _event("step", value=report)
            elif (is_waiting := isinstance(report, Waiting)) or time.monotonic() >= quiet_until:
                status = _event("status", message=report.message, fraction=report.fraction)
                yield status._replace(kind="waiting") if is_waiting else status
                quiet_until = time.monotonic() + _STATUS_SECONDS


def _state_for(request: dict[str, Any]) -> dict[str, Any]:
    """A new session starts as a copy of the one that it comes `after`, which it cannot change.

    Under that lies the one that it `replaces`, whose caches the task may reuse.
    """
    start = _states.get(request.get("replaces", ""), {}) | _states.get(request.get("after", ""), {})
    return _states.setdefault(request["session"], start) if "session" in request else start


def _event(type: str, **fields: Any) -> Event:
    return Event(type, *pack({"type": type, **fields}))


def _failure(error: Exception) -> Event:
    if isinstance(error, InputError):
        return _event(
            "error", kind="input", message=str(error), options=error.options, choices=error.choices
        )
    # With 32-bit addresses, NumPy refuses an array of 2 GiB before it tries to allocate one.
    is_too_big = isinstance(error, ValueError) and str(error).startswith("array is too big")
    if isinstance(error, MemoryError) or is_too_big:
        return _event("error", kind="memory", message=_OUT_OF_MEMORY)
    detail = "".join(traceback.format_exception(error))
    missing = error.name if isinstance(error, ModuleNotFoundError) else None
    return _event("error", kind="fault", message=_FAULT, detail=detail)._replace(missing=missing)
