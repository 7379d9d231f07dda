"""Runs kernels as WebAssembly on Pyodide's own heap. All use of Pyodide's internals is here."""

import functools
from collections.abc import Callable
from typing import Any

import js
import numpy as np
import pyodide_js
from pyodide.ffi import create_proxy, to_js

from centroidal.support.compiler.target import BUILT

# Kernels never call back into Python, so one stack serves them all.
_stack = np.empty(1 << 18, np.uint8)


def _object(**members: Any) -> Any:
    return to_js(members, dict_converter=js.Object.fromEntries)


@functools.cache
def _exports(module: str) -> Any:
    code = (BUILT / f"{module}.wasm").read_bytes()
    top = (_stack.__array_interface__["data"][0] + _stack.nbytes) & ~15
    imports = {
        "__linear_memory": pyodide_js._module.memory,
        "__stack_pointer": js.WebAssembly.Global.new(_object(value="i32", mutable=True), top),
    }
    # Not `to_js`, which gives zeros for bytes that lie above the 2 GiB address line.
    proxy = create_proxy(code)
    view = proxy.getBuffer()
    compiled = js.WebAssembly.Module.new(view.data)
    view.release()
    proxy.destroy()
    return js.WebAssembly.Instance.new(compiled, _object(env=imports)).exports


def entry_point(module: str, symbol: str) -> Callable[[int, int], float]:
    return getattr(_exports(module), symbol)
