"""The JSON cases in `tests/cases`, which must give one answer natively and in the browser.

A file is a list of cases. Each has a `name`, a `task` and its `options`, and optionally:

- `before`: earlier `{task, options}` calls in the same session;
- `expect`: values that the result must hold (floats to nine digits), or `error`: a pattern;
- `ignore`: keys, at any depth, that may differ between the runtimes. All else must be identical.

In options, `{"$file": NAME, "text": TEXT}` is a file, `{"$data": PATH}` a file in CENTROIDAL_DATA,
`{"$typed": DTYPE, "values": [...]}` a typed array and `{"$blobs": {...}}` the array of `blobs`.
"""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from centroidal import bridge
from centroidal.support.messages import pack, plain, unpack
from tooling.driving.driver import TaskError

CASES = [
    pytest.param(case, id=f"{path.stem}: {case['name']}")
    for path in sorted(Path(__file__).with_name("cases").glob("*.json"))
    for case in json.loads(path.read_bytes())
]


def blobs(rows, columns, groups, seed=0, spread=1.0, offset=0.0, decimals=None, dtype="float64"):
    rng = np.random.default_rng(seed)
    centers = rng.uniform(-10, 10, (groups, columns)) + offset
    points = centers[rng.integers(groups, size=rows)] + rng.normal(0, spread, (rows, columns))
    return (points if decimals is None else points.round(decimals)).astype(dtype)


def _last_event(*request):
    *_, last = bridge.handle(*request)
    return last.text, last.arrays


def call_natively(task, options, session, ask=_last_event):
    """As `Runtime.call`, through the same bridge."""
    event = unpack(*ask(*pack({"task": task, "options": options, "session": session})))
    if event["type"] == "error":
        raise TaskError("\n".join(filter(None, [event["message"], event.get("detail")])))
    return event["value"]


def outcome(case, call, request):
    """Run `case` by `call`, check what it expects, and return the result or the error's message."""
    try:
        for step in [*case.get("before", []), case]:
            options = _resolved(step.get("options", {}), request)
            result = plain(call(step["task"], options, request.node.nodeid))
    except TaskError as error:
        if "error" not in case:
            raise
        assert re.search(case["error"], str(error))
        return str(error)
    assert "error" not in case
    _assert_holds(result, case.get("expect", {}))
    return _without(result, case.get("ignore", []))


def _resolved(value, request):
    match value:
        case {"$file": name, "text": text}:
            path = request.getfixturevalue("tmp_path") / name
            path.write_bytes(text.encode())
            return path
        case {"$data": name}:
            return request.getfixturevalue("data") / name
        case {"$typed": dtype, "values": values}:
            return np.array(values, dtype)
        case {"$blobs": arguments}:
            return blobs(**arguments)
        case dict():
            return {key: _resolved(item, request) for key, item in value.items()}
    return value


def _assert_holds(found, expected):
    if isinstance(expected, dict):
        for key, item in expected.items():
            _assert_holds(found[key], item)
    elif isinstance(expected, list):
        assert len(found) == len(expected)
        for pair in zip(found, expected, strict=True):
            _assert_holds(*pair)
    else:
        assert found == (pytest.approx(expected, 1e-9) if type(expected) is float else expected)


def _without(value, keys):
    if isinstance(value, dict):
        return {key: _without(item, keys) for key, item in value.items() if key not in keys}
    return [_without(item, keys) for item in value] if isinstance(value, list) else value
