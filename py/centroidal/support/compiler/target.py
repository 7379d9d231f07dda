"""The processor that kernels are compiled for."""

import os
import sys

IN_PYODIDE = sys.platform == "emscripten"
# The site's build sets the variable, to compile for the browser from a native process.
WASM = IN_PYODIDE or os.environ.get("CENTROIDAL_TARGET") == "wasm"


def _features() -> frozenset[str]:
    if WASM:
        return frozenset()
    listed = os.environ.get("NUMBA_CPU_FEATURES")
    if listed is None:
        if os.environ.get("NUMBA_CPU_NAME") == "generic":
            return frozenset()
        import llvmlite.binding as llvm

        listed = llvm.get_host_cpu_features().flatten()
    return frozenset(name[1:] for name in listed.split(",") if name.startswith("+"))


FEATURES = _features()
