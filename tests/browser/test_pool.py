import numpy as np
import pytest

from parity import blobs, call_natively
from tooling.driving.driver import Runtime

ROWS = blobs(3001, 12, 9, spread=6, dtype="float32")
FIT = {"points": ROWS, "n_features": 12, "n_clusters": 9, "tol": 0}
GIVEN = FIT | {"init": ROWS[:9]}
# Makes a small fit worth sharing, and lets the tests see the helpers and meddle between rounds.
PREPARE = """
import asyncio, js
from centroidal.backends.browser import pool

pool._WORTH_A_WORKER = 1
assign, seen, on_round = pool.PoolSweep.assign, [], lambda sweep: ()

def watched(self, centers):
    yield from on_round(self)
    served_here.clear()
    tally = yield from assign(self, centers)
    seen.append(len(self._blocks) - len(served_here))
    return tally

serve, served_here = pool.serve, []
pool.serve = lambda *given: served_here.append(1) or serve(*given)
pool.PoolSweep.assign = watched

async def until_ready(count):
    while not all(helper.isReady for helper in js.hireHelpers(count)):
        await asyncio.sleep(0.05)

def pause():
    return pool.awaited(asyncio.sleep(0.02), pool._PROGRESS)
"""


class Owner(Runtime):
    def python(self, code):
        """In the worker that runs the fits, which is older than its helpers."""
        return self.page.workers[0].evaluate("code => pyodide.runPythonAsync(code)", code)


@pytest.fixture(scope="module")
def own(site, browser, watch):
    with browser.new_context(service_workers="block") as context:
        runtime = Owner(watch.follow(context).new_page(), site)
        runtime.python(PREPARE)
        yield runtime


def start(own, n_helpers, code=""):
    own.python(f"await until_ready({n_helpers})\nseen.clear()\non_round = lambda sweep: ()\n{code}")


def helped(own):
    """In each round, how many shards were assigned by helpers."""
    return [int(count) for count in own.python("''.join(map(str, seen))")]


def assert_as_native(found, options):
    expected = call_natively("fit", options, "pool")
    for name in ("labels", "centers", "inertia", "n_iter"):
        assert np.array_equal(found[name], expected[name]), name


def test_a_helper_that_starts_late_takes_over_its_shard(own):
    own.python("""
def on_round(sweep):
    if len(seen) == 2:
        yield from pool.awaited(until_ready(1), pool._PROGRESS)
""")
    assert_as_native(own.call("fit", GIVEN | {"n_threads": 2}), GIVEN)
    assert helped(own)[0] == 0 and set(helped(own)[2:]) == {1}


@pytest.mark.parametrize(
    "options",
    [
        FIT,
        GIVEN | {"sample_weight": np.arange(3001.0) % 4, "algorithm": "elkan"},
        GIVEN | {"init": np.vstack([ROWS[:8], ROWS[:1] + 1000])},  # a cluster empties
        GIVEN | {"metric": "cosine"},
        FIT | {"points": ROWS.astype(np.float64), "n_features": 2},
    ],
)
@pytest.mark.parametrize("n_threads", [1, 2, 3])
def test_the_result_does_not_depend_on_the_workers(own, options, n_threads):
    start(own, 2)
    assert_as_native(own.call("fit", options | {"n_threads": n_threads}), options)
    assert set(helped(own)) == ({n_threads - 1} if n_threads > 1 else set())


def test_a_cancelled_fit_leaves_nothing_with_the_helpers(own):
    start(own, 2, "def on_round(sweep):\n    while seen: yield from pause(); yield pool._PROGRESS")
    own.put("options", GIVEN)
    name = own.page.evaluate("""async () => {
        const control = new AbortController();
        const { points, ...rest } = options;
        const how = { n_threads: 3, signal: control.signal, onStep: () => control.abort() };
        return centroidal.fit(points, { ...rest, ...how }).catch((error) => error.name);
    }""")
    assert (name, helped(own)) == ("AbortError", [2])
    start(own, 2)
    assert_as_native(own.call("fit", GIVEN | {"n_threads": 3}), GIVEN)
    for worker in own.page.workers[1:]:
        worker.evaluate("""async () => {
            const { _kept: kept } = pyodide.pyimport("centroidal.backends.shards");
            for (let turn = 0; kept.length && turn < 2000; turn++) {
                await new Promise((resolve) => setTimeout(resolve, 10));
            }
            if (kept.length) throw new Error("A shard was kept.");
        }""")


@pytest.mark.parametrize("end", ["js.close()", "raise MemoryError"])
def test_a_fit_outlives_a_helper(own, end, watch):
    watch.allow("MemoryError")
    start(own, 1)
    code = f"""
import js
from centroidal.kmeans.sweeps import MemorySweep
assign, calls = MemorySweep.assign, []
def failing(self, centers):
    calls.append(1)
    if len(calls) == 3:
        {end}
    return assign(self, centers)
MemorySweep.assign = failing
"""
    own.page.workers[1].evaluate("code => pyodide.runPython(code)", code)
    assert_as_native(own.call("fit", GIVEN | {"n_threads": 2}), GIVEN)
    assert helped(own)[:2] == [1, 1] and helped(own)[-1] == 0


def test_helpers_end_with_the_engine(own):
    start(own, 1)
    with own.page.workers[-1].expect_event("close"):
        own.page.evaluate("centroidal.engine.close()")
