"""What every benchmark shares. Import it first: it must precede NumPy."""

import os

# These pin OpenBLAS to one processor's kernels, which would handicap the peers.
for _name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(_name, None)
if os.environ.get("CENTROIDAL_KERNELS") == "avx2":  # as on most laptops, so for the peers too
    os.environ |= {"OPENBLAS_CORETYPE": "Haswell", "FAISS_OPT_LEVEL": "AVX2"}

import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tooling.bundles import bundle
from tooling.driving import driver
from tooling.paths import ROOT

sys.path.append(str(ROOT / "tests"))

FULL = "--full" in sys.argv
DATA = Path(os.environ["CENTROIDAL_DATA"]) if os.environ.get("CENTROIDAL_DATA") else None
CENTROIDAL = [sys.executable, "-m", "centroidal"]

# A child starts with its parent's peak memory, so a small process stands between the two.
_MEASURE = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[2:]).pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss, file=open(sys.argv[1], "w"), flush=True)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Timing(NamedTuple):
    seconds: float
    result: object


class Usage(NamedTuple):
    seconds: float
    peak_mib: float
    output: str


def side_by_side(contenders, repeats=3, budget=2.0):
    """Each named function's best `Timing`. They take turns, so that noise falls on all alike.

    A contender stops repeating once it has spent `budget` seconds. Its first run, which may
    include loading, is free unless there are no repeats. A quick one fills a turn of 0.1 s,
    which outlasts the spinning of the last contender's threads.
    """
    best, spent = {}, dict.fromkeys(contenders, 0.0)
    for _ in range(repeats):
        for name, function in contenders.items():
            turn_end = min(budget, spent[name] + 0.1)
            while spent[name] < turn_end:
                start = time.perf_counter()
                result = function()
                seconds = time.perf_counter() - start
                spent[name] += seconds if name in best or repeats == 1 else 0
                if name not in best or seconds < best[name].seconds:
                    best[name] = Timing(seconds, result)
    return best


def timed(function, repeats=3, budget=2.0):
    """With `repeats` of 1, the function runs exactly once."""
    budget = budget if repeats > 1 else 1e-9
    return side_by_side({"": function}, repeats, budget)[""]


def measured(command, **options):
    """The `Usage` of a command: wall time and peak resident memory, mapped pages included."""
    with tempfile.NamedTemporaryFile("r") as report:
        line = [sys.executable, "-S", "-c", _MEASURE, report.name, *map(str, command)]
        output = subprocess.check_output(line, text=True, **options)
        seconds, peak = map(float, report.read().split())
    return Usage(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), output)


def duration(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def ratio(theirs, ours):
    return f"{theirs / ours:.1f}x"


def table(title, columns, rows, note=""):
    """Print a Markdown table, each row as soon as it is made."""
    print(f"\n### {title}\n" + (f"\n{note}\n" if note else ""))
    print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    for row in rows:
        cells = (f"{cell:,.4g}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


class Site:
    """The built site in Chromium."""

    def __init__(self, browser, address):
        self.browser, self.address = browser, address

    def new_page(self):
        viewport = {"width": 1280, "height": 860}
        page = self.browser.new_page(viewport=viewport, service_workers="block")
        page.set_default_timeout(driver.PATIENCE_MS)
        return page

    def app(self, view=""):
        """The app's page, with Python started."""
        page = self.new_page()
        page.goto(f"{self.address}#{view}")
        driver.wait_until_ready(page)
        return page

    def runtime(self, peers=False):
        """A `Runtime`. With `peers`, `window.peers` holds ml-kmeans and kmeans-wasm."""
        runtime = driver.Runtime(self.new_page(), self.address)
        if peers:
            flags = ["--format=iife", "--global-name=peers", "--loader:.wasm=binary"]
            script = bundle(Path(__file__).with_name("peers.js"), *flags)[".js"]
            runtime.page.add_script_tag(content=script)
        return runtime


@contextmanager
def site():
    """`dist/` as it was last built."""
    with driver.served() as address, driver.chromium() as browser:
        yield Site(browser, address)


def timed_in_page(page, expression, repeats=3):
    """The best seconds of a JavaScript expression, awaited and timed within the page."""
    script = f"""async () => {{
        const start = performance.now();
        await ({expression});
        return (performance.now() - start) / 1000;
    }}"""
    return min(page.evaluate(script) for _ in range(repeats))


def heap_mib(page):
    """The peak size of Python's heap in the page's first worker. It never shrinks."""
    return page.workers[0].evaluate("pyodide._module.memory.buffer.byteLength") / 2**20


@contextmanager
def longest_block(page):
    """Gives a list that ends up holding the longest time, in seconds, that the page was blocked.

    Browsers report only tasks of 50 ms or more, so 0 means less than that.
    """
    page.evaluate("""() => {
        window.blocks = [0];
        const note = (list) => blocks.push(...list.getEntries().map((task) => task.duration));
        new PerformanceObserver(note).observe({ type: "longtask" });
    }""")
    longest = []
    yield longest
    longest.append(page.evaluate("Math.max(...blocks)") / 1000)
