"""The one door between the page and Python. Only JSON and flat arrays pass through it."""

import traceback
from collections.abc import Generator, Sequence
from contextlib import closing
from typing import Any

import numpy as np

from centroidal.errors import InputError
from centroidal.messages import pack, unpack
from centroidal.tasks import State, find_task
from centroidal.work import Progress

_OUT_OF_MEMORY = (
    "This needs more memory than a browser tab can give. Use fewer rows, columns or clusters, "
    "or run the centroidal command on the same file."
)
_FAULT = "Centroidal met a fault of its own, and could not finish. Your data has not been changed."

_states: dict[str, State] = {}


def handle(
    request_json: str, buffers: Sequence[np.ndarray] = ()
) -> Generator[tuple[str, list[np.ndarray]], None, None]:
    """Run `{"task", "options", "session"}`, yielding each event as `messages.pack` writes it.

    Events are `status` (message, fraction) and `step` (value), then one `result` (value) or
    `error` (kind, message). Closing the generator cancels the task.
    """
    try:
        request = unpack(request_json, buffers)
        state = _states.setdefault(request["session"], {}) if "session" in request else None
        with closing(find_task(request["task"]).run(request.get("options", {}), state)) as work:
            while True:
                yield pack(_event(next(work)))
    except StopIteration as end:
        last = {"type": "result", "value": end.value}
    except Exception as error:
        last = _failure(error)
    try:
        packed = pack(last)
    except Exception as error:
        packed = pack(_failure(error))
    yield packed


def release(session: str) -> None:
    """Forget what the tasks have kept for `session`."""
    _states.pop(session, None)


def _event(report: Any) -> dict[str, Any]:
    if isinstance(report, Progress):
        return {"type": "status", "message": report.message, "fraction": report.fraction}
    return {"type": "step", "value": report}


def _failure(error: Exception) -> dict[str, Any]:
    if isinstance(error, InputError):
        return {"type": "error", "kind": "input", "message": str(error)}
    if isinstance(error, MemoryError):
        return {"type": "error", "kind": "memory", "message": _OUT_OF_MEMORY}
    return {
        "type": "error",
        "kind": "fault",
        "message": _FAULT,
        "detail": "".join(traceback.format_exception(error)),
        # The worker installs an optional part when a task first imports it, and asks again.
        "missing": error.name if isinstance(error, ModuleNotFoundError) else None,
    }
