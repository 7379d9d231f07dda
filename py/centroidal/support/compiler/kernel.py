"""`@kernel`: one typed Python function, run by Numba natively and as WebAssembly in Pyodide.

A kernel takes arrays (see `arrays`), `int`, `float`, `bool` and NamedTuples of these, and
returns one such scalar or nothing. It allocates nothing, raises nothing, holds no static data
and calls no maths library; the site's build refuses one that does. Inside a kernel, `int` has
64 bits on every target, and arithmetic is never reordered or fused, so both runtimes get the
same bits.
"""

import functools
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from centroidal.support.compiler.arrays import REAL
from centroidal.support.compiler.signatures import Leaf, fields, leaves, record_places
from centroidal.support.compiler.target import IN_PYODIDE

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")
Function = TypeVar("Function", bound=Callable[..., Any])

# Functions that kernels may call, until the next compilation hands them to Numba.
pending_helpers: list[Callable[..., Any]] = []
# Each is called with a kernel's name just before it is compiled, which a cached one never is.
compile_listeners: list[Callable[[str], None]] = []


def inline(function: Function) -> Function:
    """Mark a helper of kernels. It is compiled into its callers, for whatever types they pass."""
    pending_helpers.append(function)
    return function


class Kernel(Generic[Parameters, Returned]):
    """Checks the arrays, since compiled code cannot, and calls the variant for their type."""

    def __init__(self, function: Callable[Parameters, Returned]) -> None:
        self.function = inline(function)
        self._loaded: dict[Any, tuple[Callable[..., Returned], list[tuple[int, Any, int]]]] = {}
        functools.update_wrapper(self, function)

    @functools.cached_property
    def leaves(self) -> list[Leaf]:
        return list(leaves(self.function))

    @functools.cached_property
    def _record_places(self) -> list[int]:
        return list(record_places(self.function))

    @functools.cached_property
    def _first_real(self) -> int | None:
        return next((i for i, leaf in enumerate(self.leaves) if leaf.dtype == REAL), None)

    @property
    def variants(self) -> tuple[str, ...]:
        """The types that `Real` may stand for."""
        return ("float64",) if self._first_real is None else ("float32", "float64")

    @property
    def _numba_type_(self) -> Any:
        """Lets one kernel call another."""
        from centroidal.support.compiler.native import helper_type

        return helper_type(self.function)

    def __call__(self, *arguments: Parameters.args, **named: Parameters.kwargs) -> Returned:
        flat: list[Any] = [*arguments]
        for place in self._record_places:
            if place < len(flat) and isinstance(flat[place], tuple):
                flat[place : place + 1] = flat[place]
        if named or len(flat) != len(self.leaves):
            raise TypeError(f"{self.function.__name__} takes {list(fields(self.function))}")
        real = None if self._first_real is None else flat[self._first_real].dtype
        run, arrays = self._loaded.get(real) or self._load(real)
        for position, dtype, rank in arrays:
            array = flat[position]
            if not (
                isinstance(array, np.ndarray)
                and (array.dtype is dtype or array.dtype == dtype)
                and array.ndim == rank
                and array.flags.c_contiguous
            ):
                raise TypeError(
                    f"{self.function.__name__}: {self.leaves[position].name} must be a contiguous "
                    f"{dtype} array of rank {rank}, not {getattr(array, 'dtype', type(array))} "
                    f"of shape {np.shape(array)} and strides {getattr(array, 'strides', None)}"
                )
        return run(flat) if IN_PYODIDE else run(*arguments)

    def _load(self, real: Any) -> tuple[Callable[..., Returned], list[tuple[int, Any, int]]]:
        variant = "float32" if real == np.float32 else "float64"
        if IN_PYODIDE:
            from centroidal.support.compiler import browser

            run = browser.load(self.function, variant)
        else:
            from centroidal.support.compiler import native

            run = native.load(self.function, variant, pending_helpers, compile_listeners)
        arrays = [
            (position, np.dtype(variant if leaf.dtype == REAL else leaf.dtype), leaf.rank)
            for position, leaf in enumerate(self.leaves)
            if leaf.rank
        ]
        self._loaded[real] = run, arrays
        return self._loaded[real]


def kernel(function: Callable[Parameters, Returned]) -> Kernel[Parameters, Returned]:
    """Mark a function that Python calls and that runs compiled, without the interpreter's lock."""
    return Kernel(function)
