"""Where working files are kept, and in a checkout what the build has made."""

import atexit
import functools
import os
import shutil
import sys
import tempfile
from pathlib import Path


def cache_folder() -> Path:
    """`CENTROIDAL_CACHE`, or the user's cache folder, or without a home the temporary folder."""
    if chosen := os.environ.get("CENTROIDAL_CACHE"):
        return Path(chosen)
    if base := os.environ.get("LOCALAPPDATA") or os.environ.get("XDG_CACHE_HOME"):
        return Path(base) / "centroidal"
    if os.access(home := os.path.expanduser("~"), os.W_OK):
        return Path(home, "Library/Caches" if sys.platform == "darwin" else ".cache", "centroidal")
    return _private_folder()


@functools.cache
def _private_folder() -> Path:
    """A new one, because a name that others can guess may be theirs."""
    atexit.register(shutil.rmtree, folder := tempfile.mkdtemp(prefix="centroidal-"), True)
    return Path(folder)
