"""The site's JavaScript and CSS, bundled by esbuild."""

import base64
import hashlib
import json
import tempfile
from pathlib import Path

from tooling.environment import node_tool, run
from tooling.paths import WEB

# Pyodide refuses a worker in which `importScripts` works, and on file:// Chromium refuses the
# module workers that lack it. So ours is a classic worker that pretends otherwise.
_AS_MODULE_WORKER = "self.importScripts=()=>{throw new TypeError()};"
_FOR_WORKERS = (
    "--format=iife",
    "--external:node:*",
    "--external:ws",
    '--define:import.meta.url="https://worker.invalid/"',
)
_BROWSERS = "safari16.4,ios16.4,firefox115,chrome111"


def bundle(entry: Path, *flags: str) -> dict[str, str]:
    """The text of each output, by suffix."""
    with tempfile.TemporaryDirectory() as folder:
        common = ["--bundle", "--minify", f"--target={_BROWSERS}", "--legal-comments=none"]
        command = [node_tool("esbuild"), str(entry), *common, f"--outdir={folder}", *flags]
        run(command, f"{entry.name} could not be bundled; see above.")
        return {path.suffix: path.read_text(encoding="utf-8") for path in Path(folder).iterdir()}


def worker_script() -> str:
    return _AS_MODULE_WORKER + bundle(WEB / "engine/worker.js", *_FOR_WORKERS)[".js"]


def encoder_script() -> str:
    return bundle(WEB / "engine/meaning/worker.js", *_FOR_WORKERS)[".js"]


def app_script_and_styles() -> tuple[str, str]:
    outputs = bundle(WEB / "app/main.js", "--format=esm", "--loader:.svg=dataurl")
    return outputs[".js"], outputs[".css"]


def gate_script() -> str:
    """What tells a browser that it is too old."""
    return bundle(WEB / "app/gate.js", "--format=iife", "--target=es2015")[".js"]


def embed_script(entry: str) -> str:
    """A script that defines the element, whose styles reach it through `element_styles`."""
    return bundle(WEB / entry, "--format=esm", "--loader:.css=empty")[".js"]


def element_styles() -> bytes:
    return json.dumps(bundle(WEB / "embed/element.css")[".css"]).encode()


def service_worker(version: str, files: dict[str, bytes], on_demand: list[str]) -> str:
    """It keeps `files` for offline use, and those `on_demand` once they have been fetched."""
    # Hosts may rewrite pages, so those carry no checksum.
    checksums = {
        path: "" if path.endswith(".html") else _integrity(content)
        for path, content in files.items()
    }
    release = json.dumps({"version": version, "checksums": checksums, "onDemand": on_demand})
    return bundle(WEB / "offline/service-worker.js", f"--define:RELEASE={release}")[".js"]


def _integrity(content: bytes) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(content).digest()).decode()}"
