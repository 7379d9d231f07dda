"""Drives the built site in Chromium, for the tests and the benchmarks."""

import base64
import functools
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright

from centroidal.support.messages import pack, unpack
from tooling.driving.browsers import find_chromium
from tooling.paths import DIST
from tooling.server import Files, Server

SUB_PATH = "/some/where/"
BLANK = "/blank.html"
# Generous, because a wait ends as soon as it can, and the machine may be busy.
PATIENCE_MS = 120_000


class UnderSubPath(Files):
    """The site as a host might place it, and an empty page beside it."""

    def translate_path(self, path: str) -> str:
        if path == BLANK:
            return str(Path(__file__).with_name("blank.html"))
        is_inside = path.startswith(SUB_PATH)
        return super().translate_path(path.removeprefix(SUB_PATH) if is_inside else "/absent")


@contextmanager
def served(folder: Path = DIST, handler: type[Files] = UnderSubPath) -> Iterator[str]:
    """Serve `folder` on a free loopback port, and give its address, which ends in a slash."""
    with Server(("127.0.0.1", 0), functools.partial(handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{SUB_PATH}"
        finally:
            server.shutdown()


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        flags = ["--enable-unsafe-webgpu"]  # gives a software adapter where there is no GPU
        yield playwright.chromium.launch(executable_path=find_chromium(), args=flags)


def wait_until_ready(page: Page) -> None:
    """Wait for Python to start in the app."""
    page.wait_for_selector("html:not([data-engine=loading])", state="attached", timeout=PATIENCE_MS)
    if page.get_attribute("html", "data-engine") != "ready":
        raise RuntimeError(page.text_content("#engine-problem"))


class TaskError(Exception):
    """A task's failure in the browser, with the message that users would read."""


class Runtime:
    """An empty page in which `centroidal.js` is `window.centroidal`, with Python started."""

    def __init__(self, page: Page, site: str) -> None:
        self.page = page
        page.goto(site.removesuffix(SUB_PATH) + BLANK)
        page.add_script_tag(path=Path(__file__).with_name("driver.js"))
        page.evaluate("url => driver.start(url)", f"{site}centroidal.js")

    def put(self, name: str, value: Any) -> None:
        """Set `window[name]`. Arrays become flat typed arrays, and a `Path` becomes a `File`."""
        paths: list[Path] = []
        text, arrays = pack(_without_paths(value, paths))
        with tempfile.TemporaryDirectory() as folder:
            for index, array in enumerate(arrays):
                paths.append(Path(folder) / f"{index}.{array.dtype.name}")
                array.tofile(paths[-1])
            self.page.set_input_files("input", paths)
            self.page.evaluate("given => driver.put(...given)", [name, text, len(arrays)])

    def call(self, task: str, options: Any = None, session: str | None = None) -> Any:
        """A task's result, with flat arrays. Calls that name one `session` share their state."""
        self.put("options", options or {})
        reply = self.page.evaluate("given => driver.call(...given)", [task, session])
        if "error" in reply:
            raise TaskError(reply["error"])
        arrays = [np.frombuffer(base64.b64decode(data), dtype) for dtype, data in reply["arrays"]]
        return unpack(reply["text"], arrays)

    def python(self, code: str) -> Any:
        """Run `code` in the worker. Its last expression must be a number, text or boolean."""
        return self.page.workers[0].evaluate("code => pyodide.runPythonAsync(code)", code)


def _without_paths(value: Any, paths: list[Path]) -> Any:
    if isinstance(value, Path):
        paths.append(value)
        return {"$file": len(paths) - 1}
    if isinstance(value, Mapping):
        return {key: _without_paths(item, paths) for key, item in value.items()}
    return [_without_paths(item, paths) for item in value] if isinstance(value, list) else value
