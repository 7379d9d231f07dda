"""Runs kernels as WebAssembly on Pyodide's own heap. All use of Pyodide's internals is here."""

import functools
import typing
from collections.abc import Callable
from importlib import resources
from typing import Any

import js
import numpy as np
import pyodide_js
from pyodide.ffi import create_proxy, to_js

from centroidal.support.compiler.signatures import leaves

# Kernels never call back into Python, so one stack serves them all.
_stack = np.empty(1 << 18, np.uint8)


def _object(**members: Any) -> Any:
    return to_js(members, dict_converter=js.Object.fromEntries)


@functools.cache
def _exports(module: str) -> Any:
    code = (resources.files(__package__) / "wasm" / f"{module}.wasm").read_bytes()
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


def load(function: Callable[..., Any], variant: str) -> Callable[..., Any]:
    """An entry point that takes the flattened arguments and checks nothing.

    An array is passed as the address of its object, where NumPy's C interface fixes the places of
    the data and the shape. Scalars cross as doubles, which JavaScript need not box.
    """
    export = getattr(_exports(function.__module__), f"{function.__name__}_{variant}")
    converters: list[Any] = [id if leaf.rank else float for leaf in leaves(function)]
    returned = typing.get_type_hints(function)["return"]

    def run(flat: list[Any]) -> Any:
        result = export(*[convert(value) for convert, value in zip(converters, flat, strict=True)])
        return None if returned is type(None) else returned(result)

    return run
