"""`centroidal.js`: fitting, cancelling, optional parts, and outliving its worker."""

import re

import numpy as np
import pytest

import centroidal
from centroidal.bridge import find_task
from parity import blobs
from tooling.driving.driver import Runtime, TaskError
from tooling.paths import ROOT, WEB

POINTS = blobs(3000, 5, 6, spread=4)
# Tasks that do what no real one should, for want of which some failures could not be provoked.
PROBES = """
import sys
from centroidal.support.options import Option
from centroidal.methods import task as module
from centroidal.support.tasks import task
from centroidal.work import Progress

@task()
def endless():
    try:
        while True:
            yield Progress("Working")
    finally:
        module.was_closed = True

@task()
def stuck():
    yield Progress("Working")
    while True:
        pass

@task(Option("dtype", "text"))
def greedy(dtype):
    import numpy
    return len([numpy.empty(2**30, dtype) for _ in range(5)])

@task(Option("array", "array"), Option("file", "file"))
def echo(array, file):
    from pyodide.ffi import to_js
    copy, text = to_js(array), "ab" * 2**20
    copy.assign(array * 2)
    doubled = bytes(copy.to_py())
    return [min(array.ctypes.data, id(text)), array, file.read_bytes(), doubled, text]

@task()
def optional():
    import highs_js, python_calamine
    return highs_js.solve("Maximize\\n obj: x\\nSubject To\\n c: x <= 2\\nEnd").ObjectiveValue

vars(module).update(endless=endless, stuck=stuck, greedy=greedy, echo=echo, optional=optional)
"""
CANCELLED = """async (task) => {
    const stop = new AbortController();
    const how = { signal: stop.signal, onStatus: () => stop.abort() };
    return centroidal.engine.call(task, {}, how).catch((error) => error.name);
}"""


@pytest.fixture
def own_runtime(site, new_page):
    """A worker that the test may ruin."""
    runtime = Runtime(new_page(), site)
    runtime.python(PROBES)
    return runtime


def labels_in(runtime):
    return runtime.call("fit", {"points": POINTS, "n_features": 5, "n_clusters": 6})["labels"]


def native_labels():
    return centroidal.fit(POINTS, n_clusters=6).labels


def test_fit_gives_pythons_answer_and_leaves_its_input_alone(runtime):
    points = POINTS.astype(np.float32)
    runtime.put("points", points)
    found = runtime.page.evaluate("""async () => {
        // A view into a larger buffer, as when rows are cut from a file.
        const rows = Float32Array.from([7, 7, ...points]).subarray(2);
        const inertias = [];
        const options = { n_features: 5, n_clusters: 6, init: rows.slice(0, 30), tol: 0 };
        const { labels, centers, inertia, n_iter } = await centroidal.fit(rows, {
            ...options, onStep: (step) => inertias.push(step.inertia),
        });
        return {
            labels: [...labels], centers: [...centers], inertia, n_iter, inertias,
            types: [labels, centers].map((array) => array.constructor.name),
            isUnchanged: rows.length > 0 && rows.every((value, i) => value === points[i]),
        };
    }""")
    expected = centroidal.fit(points, n_clusters=6, init=points[:6], tol=0)
    assert found["labels"] == expected.labels.tolist()
    assert found["centers"] == expected.centers.ravel().tolist()
    assert (found["inertia"], found["n_iter"]) == (expected.inertia, expected.n_iter)
    assert len(found["inertias"]) == expected.n_iter
    assert (found["types"], found["isUnchanged"]) == (["Int32Array", "Float64Array"], True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("Float64Array.of(1, 2, 3), {n_features: 2}", "3 values"),
        ("Float64Array.of(1, 2), {}", "n_features is missing"),
        ("Float64Array.of(1, 2), {n_features: 1, nClusters: 2}", "Did you mean n_clusters?"),
        ("Float64Array.of(1, 2), {n_features: 1, n_clusters: NaN}", "n_clusters is nan"),
        ("Float64Array.of(1, 2), {n_features: 1, n_clusters: 3}", "3"),
        ("Float64Array.of(1, NaN), {n_features: 1, n_clusters: 1}", "column"),
        ("[1, Infinity], {n_features: 1, n_clusters: 1}", "column"),
        ("new Float32Array(0), {n_features: 2}", "row"),
        ("'1,2', {n_features: 1}", "must be an array of numbers"),
    ],
)
def test_bad_input_is_refused_in_words(runtime, arguments, words):
    failure = f"centroidal.fit({arguments}).catch((error) => [error.kind, error.message])"
    kind, message = runtime.page.evaluate(failure)
    assert kind == "input"
    assert words in message


def test_a_cancelled_task_is_closed_while_others_carry_on(runtime):
    runtime.python(PROBES)
    runtime.page.evaluate("""() => {
        window.stopper = new AbortController();
        const how = { signal: stopper.signal };
        window.ended = centroidal.engine.call("fit.endless", {}, how).catch((error) => error.name);
    }""")
    assert np.array_equal(labels_in(runtime), native_labels())
    assert runtime.page.evaluate("stopper.abort(), ended") == "AbortError"
    labels_in(runtime)  # by now the worker has had the cancellation
    assert runtime.python("module.was_closed")


def test_a_task_that_ignores_its_cancellation_is_ended_with_the_worker(own_runtime):
    assert own_runtime.page.evaluate(CANCELLED, "fit.stuck") == "AbortError"
    assert np.array_equal(labels_in(own_runtime), native_labels())


def test_optional_parts_load_on_demand_and_survive_a_failed_download(own_runtime, watch):
    assert not [url for url in watch.requests if "highs" in url or ".whl" in url]
    watch.allow("Failed to load resource")
    own_runtime.page.route("**/python_calamine*", lambda route: route.abort())
    with pytest.raises(TaskError, match=r"python_calamine.* could not be downloaded"):
        own_runtime.call("fit.optional")
    own_runtime.page.unroute("**/python_calamine*")
    assert own_runtime.call("fit.optional") == 2


@pytest.mark.parametrize("ending", ["self.close()", "throw new Error('A test ends this worker')"])
def test_a_session_outlives_its_worker(own_runtime, watch, ending):
    watch.allow("A test ends this worker")
    own_runtime.page.evaluate("""async () => {
        const root = new centroidal.Session();
        const file = (name) => new File([`${name}\\n1\\n3`], "t.csv");
        window.first = await root.next("source.load", { file: file("first") });
        window.second = await root.next("source.load", { file: file("second") });
    }""")
    with own_runtime.page.expect_worker():
        own_runtime.page.workers[0].evaluate(f"void setTimeout(() => {{ {ending} }}, 50)")
    for name in ("second", "first", "second"):
        assert (
            own_runtime.page.evaluate(f"{name}.call('table.survey')")["columns"][0]["name"] == name
        )
    assert own_runtime.python("from centroidal import bridge; len(bridge._states)") == 1


@pytest.mark.parametrize("dtype", ["uint8", "float64"], ids=["all together", "one array"])
def test_running_out_of_memory_is_explained_and_the_memory_returned(own_runtime, dtype):
    with pytest.raises(TaskError, match="more memory than a browser tab can give"):
        own_runtime.call("fit.greedy", {"dtype": dtype})
    assert np.array_equal(labels_in(own_runtime), native_labels())
    assert own_runtime.page.workers[0].evaluate("pyodide._module.HEAPU8.length") < 2**29


def test_arrays_above_the_2_gib_line_arrive_whole(own_runtime, tmp_path):
    own_runtime.python("""
import numpy
ballast = []
for size in (2**27, 2**20, 2**14, 2**10):
    while (block := numpy.empty(size, "u1")).ctypes.data < 2**31:
        ballast.append(block)
""")
    (tmp_path / "bytes").write_bytes(POINTS.tobytes())
    given = {"array": POINTS, "file": tmp_path / "bytes"}
    address, array, file, doubled, text = own_runtime.call("fit.echo", given)
    assert address > 2**31
    assert array.tobytes() == file.tobytes() == POINTS.tobytes()
    assert (doubled.tobytes(), text) == ((POINTS * 2).tobytes(), "ab" * 2**20)
    assert np.array_equal(labels_in(own_runtime), native_labels())


def test_the_manuals_examples_run(site, runtime):
    manual = (ROOT / "docs/javascript.md").read_text(encoding="utf-8")
    examples = re.findall(r"```js\n(.*?)```", manual, re.DOTALL)
    assert examples
    strict = "const console = { assert(holds) { if (!holds) throw new Error('Untrue'); } };\n"
    for example in examples:
        module = strict + example.replace('"./', f'"{site}')
        run = 'code => import(URL.createObjectURL(new Blob([code], { type: "text/javascript" })))'
        runtime.page.evaluate(run, module)


def test_the_declarations_name_every_option_of_fit():
    declared = (WEB / "types.d.ts").read_text().partition("interface FitOptions")[2]
    names = set(re.findall(r"^  (\w+)\?: ", declared.partition("\n}")[0], re.MULTILINE))
    internal = {"points", "source", "watch"}
    assert names - {"signal"} == {option.name for option in find_task("fit").options} - internal


def test_predict_and_transform_agree_with_numpy(runtime):
    code = """
import centroidal, numpy as np
rows = np.random.default_rng(0).random((1001, 21), np.float32)
centers = rows[:13].astype(float) / 3
labels, distances = centroidal.predict(rows, centers), centroidal.transform(rows, centers)
exact = np.sqrt(np.square(rows[:, None] - centers).sum(axis=2))
bool((labels == exact.argmin(axis=1)).all() and np.allclose(distances, exact, rtol=1e-5, atol=0))
"""
    assert runtime.python(code) is True
