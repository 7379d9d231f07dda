"""How soon the page is alive, beside stock Pyodide with NumPy, and what an embed costs."""

import gzip
import shutil
import tempfile
from functools import cache
from pathlib import Path

import harness

from tooling.driving import driver
from tooling.paths import DIST
from tooling.runtime import wheels
from tooling.runtime.archives import PYODIDE

THROTTLED = {
    "offline": False,
    "latency": 20,
    "downloadThroughput": 20e6 / 8,
    "uploadThroughput": -1,
}
# Notes, on the page's own clock, when a run first plays and when Python is ready.
STOPWATCH = """
window.moments = {};
new MutationObserver(() => {
    if (!moments.playing && document.querySelector('.player[data-state=playing]')) {
        moments.playing = Infinity;
        requestAnimationFrame(() => { moments.playing = performance.now(); });
    }
    if (document.documentElement?.dataset.engine === 'ready') moments.ready ??= performance.now();
}).observe(document, { subtree: true, childList: true, attributeFilter: ['data-engine'] });
"""


@cache
def compressed(path):
    return gzip.compress(path.read_bytes(), 6)


class Compressing(driver.UnderSubPath):
    """Gzips text and WebAssembly, as static hosts do, and counts what it sends."""

    sent = 0

    def do_GET(self):
        path = Path(self.translate_path(self.path))
        path = path / "index.html" if path.is_dir() else path
        is_packed = path.suffix in (".bin", ".whl", ".zip", ".png")
        body = path.read_bytes() if is_packed else compressed(path)
        Compressing.sent += len(body)
        self.send_response(200)
        self.send_header("Content-Type", self.guess_type(path))
        self.send_header("Content-Length", str(len(body)))
        if not is_packed:
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        self.wfile.write(body)


def first_visit(browser, address, throttled):
    """Seconds to the first animation and to Python, and the megabytes sent, in a fresh profile."""
    page = browser.new_page(service_workers="block")
    if throttled:
        network = page.context.new_cdp_session(page)
        network.send("Network.enable")
        network.send("Network.emulateNetworkConditions", THROTTLED)
    page.add_init_script(STOPWATCH)
    Compressing.sent = 0
    page.goto(address, wait_until="commit")
    driver.wait_until_ready(page)
    moments = page.evaluate("moments")
    page.close()
    return moments.get("playing", 0) / 1000, moments["ready"] / 1000, Compressing.sent / 1e6


def starts(browser, ours, stock):
    for network, throttled, repeats in (("loopback", False, 4), ("20 Mbit/s, 20 ms", True, 1)):
        visits = [
            [first_visit(browser, address, throttled) for address in (ours, stock)]
            for _ in range(repeats * (3 if harness.FULL else 1))
        ]
        best = [map(min, zip(*each, strict=True)) for each in zip(*visits, strict=True)]
        (playing, ready, sent), (_, stock_ready, stock_sent) = best
        times = map(harness.duration, (playing, ready, stock_ready))
        yield network, *times, f"{ready / stock_ready:.2f}", f"{sent:.1f}", f"{stock_sent:.1f}"


def sizes(browser):
    script = len(compressed(DIST / "centroidal.js"))
    yield "An embed before Python is needed, gzipped", f"{script / 1e3:.0f} kB"
    one_file = DIST / "centroidal.html"
    yield "centroidal.html", f"{one_file.stat().st_size / 1e6:.1f} MB"
    playing, ready, _ = first_visit(browser, one_file.as_uri(), throttled=False)
    yield "From file://: first animation", harness.duration(playing)
    yield "From file://: Python ready", harness.duration(ready)


def main():
    with tempfile.TemporaryDirectory() as folder, driver.chromium() as browser:
        shutil.copytree(PYODIDE, folder, dirs_exist_ok=True)
        shutil.copy(Path(__file__).with_name("stock.html"), Path(folder) / "index.html")
        numpy = Path(shutil.copy(wheels.wheel(wheels.BUILT_IN[0]), folder))
        with driver.served(DIST, Compressing) as ours, driver.served(folder, Compressing) as stock:
            columns = ["Network", "First animation", "Python ready", "Stock Pyodide with NumPy"]
            harness.table(
                "A first visit",
                [*columns, "Share of stock", "MB", "Stock MB"],
                starts(browser, ours, f"{stock}#{numpy.name}"),
                "Ready includes importing NumPy. Both are served gzipped, with an empty cache.",
            )
        harness.table("Embedded and in one file", ["", "Measured"], sizes(browser))


if __name__ == "__main__":
    main()
