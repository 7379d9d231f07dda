"""Wheels that the site ships, or takes samples from. They are downloaded once, never installed."""

import sys
import zipfile
from pathlib import Path

from centroidal.support.cache import cache_folder
from tooling.environment import run
from tooling.stamps import kept

_FOR_PYODIDE = ["--python-version", "3.14", "--platform", "pyemscripten_2026_0_wasm32"]

# In the page from the start.
BUILT_IN = ("numpy==2.6.0",)
# Also fetched when first imported, but so often that it comes compiled, without micropip.
DETECTOR = "chardet==7.8.0"
# Installed by micropip when a task first imports the module.
ON_DEMAND = {
    "micropip": "micropip==0.11.1",
    "arro3.core": "arro3-core==0.9.1",
    "arro3.io": "arro3-io==0.9.1",
    "sqlglot": "sqlglot==30.41.0",
    "python_calamine": "python-calamine==0.12.0",
}


def wheel(requirement: str) -> Path:
    """The wheel of an exact `requirement`, such as "numpy==2.6.0", as Pyodide would take it."""

    def download(folder: Path) -> None:
        print(f"Downloading {requirement}", flush=True)
        command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
        failure = f"{requirement} could not be downloaded; see above."
        run([*command, *_FOR_PYODIDE, "--dest", folder, requirement], failure)

    return next(kept(cache_folder() / "wheels" / requirement, download).glob("*.whl"))


def wheel_file(requirement: str, name: str) -> bytes:
    """One file from inside a wheel."""
    with zipfile.ZipFile(wheel(requirement)) as archive:
        return archive.read(name)
