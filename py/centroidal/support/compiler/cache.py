"""Where compiled kernels and working files are kept."""

import os
import sys
from pathlib import Path


def cache_folder() -> Path:
    """`CENTROIDAL_CACHE`, or the user's cache folder."""
    if chosen := os.environ.get("CENTROIDAL_CACHE"):
        return Path(chosen)
    usual = Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")
    base = os.environ.get("LOCALAPPDATA") or os.environ.get("XDG_CACHE_HOME") or usual
    return Path(base) / "centroidal"
