"""Which build of the kernels runs."""

import functools
import os
import sys
from pathlib import Path
from typing import NamedTuple

IN_PYODIDE = sys.platform == "emscripten"
BUILT = Path(__file__).with_name("built")
LIBRARY_SUFFIX = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")
CHECKED = "-checked"  # after a name: that build, with a test of every index


class Instructions(NamedTuple):
    lanes: int  # 32-bit values in a register
    features: tuple[str, ...] = ()  # that the processor must have, under NumPy's names


_AVX2 = ("AVX2", "FMA3", "F16C")
# The best first.
INSTRUCTIONS = {
    "avx512": Instructions(16, (*_AVX2, "AVX512_SKX", "AVX512VNNI")),
    "avx2": Instructions(8, _AVX2),
    "baseline": Instructions(4),
    "wasm": Instructions(4, ("WASM",)),
}


def runnable() -> list[str]:
    """The instruction sets that this processor and its system support, the best first."""
    from numpy._core._multiarray_umath import __cpu_features__ as has

    return [name for name, own in INSTRUCTIONS.items() if all(map(has.get, own.features))]


@functools.cache
def build_name() -> str:
    """`CENTROIDAL_KERNELS`, or the best that is installed."""
    if IN_PYODIDE:
        return "wasm"
    if chosen := os.environ.get("CENTROIDAL_KERNELS"):
        if chosen.removesuffix(CHECKED) not in INSTRUCTIONS:
            raise ImportError(f"CENTROIDAL_KERNELS is {chosen!r}. Give one of {runnable()}.")
        return chosen
    names = runnable()
    return next((name for name in names if (BUILT / f"{name}{LIBRARY_SUFFIX}").exists()), names[0])


def instruction_set() -> str:
    return build_name().removesuffix(CHECKED)
