"""Loads the library of kernels that was built for this processor."""

import ctypes
import functools
from collections.abc import Callable

from centroidal.support.compiler.target import (
    BUILT,
    LIBRARY_SUFFIX,
    build_name,
    instruction_set,
    runnable,
)

_REMEDY = "Install Centroidal again, or in a checkout run `python build.py`."


@functools.cache
def _library() -> ctypes.CDLL:
    if instruction_set() not in runnable():
        raise ImportError(f"This processor cannot run {build_name()}. Unset CENTROIDAL_KERNELS.")
    try:
        return ctypes.CDLL(str(BUILT / f"{build_name()}{LIBRARY_SUFFIX}"))
    except OSError as error:
        raise ImportError(f"The kernels for {build_name()} cannot be loaded. {_REMEDY}") from error


def entry_point(module: str, symbol: str) -> Callable[[int, int], float]:
    """It runs without the interpreter's lock."""
    try:
        entry = _library()[symbol]
    except AttributeError:
        raise ImportError(f"The kernels of {module} are not built. {_REMEDY}") from None
    entry.argtypes, entry.restype = (ctypes.c_void_p, ctypes.c_void_p), ctypes.c_double
    return entry
