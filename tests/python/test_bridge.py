import json
from dataclasses import dataclass

import numpy as np
import pytest

from centroidal import bridge
from centroidal.bridge import find_task
from centroidal.support.errors import InputError
from centroidal.support.messages import pack, unpack
from centroidal.support.options import Option
from centroidal.support.tasks import task
from centroidal.work import Progress


@dataclass
class Beat:
    centers: np.ndarray
    inertia: float


@pytest.fixture
def events(monkeypatch):
    def run(chosen, **request):
        monkeypatch.setattr(bridge, "find_task", lambda name: chosen)
        replies = bridge.handle(*pack({"task": "any", **request}))
        return [unpack(event.text, event.arrays) for event in replies]

    return run


def test_progress_steps_and_the_result_are_forwarded(events):
    @task(Option("points", "array"))
    def double(points):
        yield Progress("Doubling", 0.5)
        yield Beat(np.arange(6.0).reshape(2, 3).T, float("nan"))
        return {"nested": [points * 2, b"ab"], "count": np.int64(3)}

    status, step, result = events(double, options={"points": np.float32([1, 2])})
    assert status == {"type": "status", "message": "Doubling", "fraction": 0.5}
    assert step["value"]["centers"].tolist() == [0, 3, 1, 4, 2, 5]
    assert step["value"]["inertia"] is None
    doubled, raw = result["value"]["nested"]
    assert (doubled.dtype, doubled.tolist(), bytes(raw)) == (np.float32, [2, 4], b"ab")
    assert result["value"]["count"] == 3


def test_arrays_take_types_that_javascript_reads_as_numbers():
    _, arrays = pack([np.int64([2**40]), np.array([True]), np.array([1], ">i4"), np.int32([1])])
    assert [array.dtype.name for array in arrays] == ["float64", "uint8", "float64", "int32"]
    assert arrays[0][0] == 2**40


@pytest.mark.parametrize(
    ("error", "kind", "words"),
    [
        (InputError("Row 3 is blank."), "input", "Row 3 is blank."),
        (MemoryError(), "memory", "more memory"),
        (KeyError("secret"), "fault", "fault of its own"),
    ],
)
def test_failures_become_messages(events, error, kind, words):
    @task()
    def fail():
        raise error

    [event] = events(fail)
    assert (event["type"], event["kind"]) == ("error", kind)
    assert words in event["message"]
    assert "secret" not in event["message"]


def test_state_lasts_for_one_session_until_it_is_released(events):
    @task()
    def count(state):
        state["calls"] = state.get("calls", 0) + 1
        return state["calls"]

    assert [events(count, session=name)[0]["value"] for name in "aab"] == [1, 2, 1]
    assert [events(count, session=name, after="a")[0]["value"] for name in "cd"] == [3, 3]
    assert events(count, session="e", replaces="c")[0]["value"] == 4
    assert events(count, session="f", after="absent")[0]["kind"] == "restart"
    bridge.release("a")
    assert [events(count, session=name)[0]["value"] for name in "ab"] == [1, 2]


def test_closing_the_events_cancels_the_task(monkeypatch):
    ended = []

    @task()
    def endless():
        try:
            while True:
                yield Progress("Working")
        finally:
            ended.append(True)

    monkeypatch.setattr(bridge, "find_task", lambda name: endless)
    running = bridge.handle(json.dumps({"task": "endless"}))
    next(running)
    running.close()
    assert ended == [True]


@pytest.mark.parametrize("name", ["", "nothing", "os.system", "..bridge", "__init__.task"])
def test_only_declared_tasks_can_be_called(name):
    with pytest.raises(InputError, match="There is no task"):
        find_task(name)
