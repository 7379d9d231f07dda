"""Where compiled kernels are kept, under names that change whenever their code would."""

import functools
import hashlib
import os
import re
import sys
from pathlib import Path

_FOLDER = Path(__file__).parent
_IMPORT = re.compile(
    r"^\s*from centroidal\.kernels(?:\.(\w+) import| import (\([^)]*\)|.*))", re.MULTILINE
)


def cache_folder() -> Path:
    """`CENTROIDAL_CACHE`, or the user's cache folder."""
    if chosen := os.environ.get("CENTROIDAL_CACHE"):
        return Path(chosen)
    usual = Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")
    base = os.environ.get("LOCALAPPDATA") or os.environ.get("XDG_CACHE_HOME") or usual
    return Path(base) / "centroidal"


@functools.cache
def _source(module: str) -> str:
    path = _FOLDER / f"{module}.py"
    return path.read_text(encoding="utf-8") if path.exists() else ""


@functools.cache
def digest(module: str) -> str:
    """A hash of a kernel module and of every kernel module that it imports.

    Numba's own cache watches one file, and would keep code inlined from a file that has changed.
    """
    seen, waiting = set(), [module.rpartition(".")[2]]
    while waiting:
        if (name := waiting.pop()) not in seen:
            seen.add(name)
            for found in _IMPORT.findall(_source(name)):
                waiting += re.findall(r"\w+", " ".join(found))
    return hashlib.sha256("".join(map(_source, sorted(seen))).encode()).hexdigest()[:20]
