"""`@kernel`: one typed Python function, which the build compiles for every target.

A kernel takes arrays (see `arrays`), `int`, `float`, `bool` and NamedTuples of these, and
returns one such scalar or nothing. It allocates nothing, raises nothing, holds no static data
and calls no maths library; the build refuses one that does. Inside a kernel, `int` has 64 bits
on every target, and arithmetic is never reordered or fused, so all targets get the same bits.
Scalars cross as doubles, so a whole number is exact up to 2**53.
"""

import functools
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from centroidal.support.compiler.arrays import NARROW, REAL, STORED
from centroidal.support.compiler.convention import FACTS, ITEMS, OUT_OF_BOUNDS, REFUSED, symbol
from centroidal.support.compiler.signatures import Leaf, fields, leaves, record_places
from centroidal.support.compiler.target import IN_PYODIDE, build_name

if IN_PYODIDE:
    from centroidal.support.compiler.browser import entry_point
else:
    from centroidal.support.compiler.native import entry_point

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")
Function = TypeVar("Function", bound=Callable[..., Any])

_FACTS = FACTS.__array_interface__["data"][0]
# Functions that kernels may call, for the build to find.
helpers: list[Callable[..., Any]] = []


def inline(function: Function) -> Function:
    """Mark a helper of kernels. It is compiled into its callers, for whatever types they pass."""
    helpers.append(function)
    return function


class Kernel(Generic[Parameters, Returned]):
    """Calls the compiled variant for the arrays' type."""

    def __init__(self, function: Callable[Parameters, Returned]) -> None:
        self.function = inline(function)
        self._entries: dict[Any, Callable[[int, int], float]] = {}
        functools.update_wrapper(self, function)

    @functools.cached_property
    def leaves(self) -> list[Leaf]:
        return list(leaves(self.function))

    @functools.cached_property
    def _plan(self) -> tuple[list[int], list[int], int | None, Any]:
        """Where the records stand, the scalars and the first `Real` array; and what is returned."""
        scalars = [place for place, leaf in enumerate(self.leaves) if not leaf.rank]
        real = next(
            (place for place, leaf in enumerate(self.leaves) if leaf.dtype in (REAL, STORED)), None
        )
        return (
            list(record_places(self.function)),
            scalars,
            real,
            self.function.__annotations__["return"],
        )

    @property
    def variants(self) -> tuple[str, ...]:
        """The types that `Real` may stand for."""
        if (first := self._plan[2]) is None:
            return ("float64",)
        takes_narrow = self.leaves[first].dtype == STORED and build_name() != "wasm"
        return ("float32", "float64", *NARROW * takes_narrow)

    def __call__(self, *arguments: Parameters.args, **named: Parameters.kwargs) -> Returned:
        records, scalars, first_real, returned = self._plan
        flat: list[Any] = [*arguments]
        for place in records:
            if place < len(flat) and isinstance(flat[place], tuple):
                flat[place : place + 1] = flat[place]
        if named or len(flat) != len(self.leaves):
            raise TypeError(f"{self.function.__name__} takes {list(fields(self.function))}")
        for place in scalars:
            flat[place] = float(flat[place])
        real = None if first_real is None else flat[first_real].dtype
        entry, items = self._entries.get(real) or self._load(real), tuple(flat)
        result = entry(id(items) + ITEMS, _FACTS)
        if result == REFUSED:
            items = self._plain(flat, real)
            result = entry(id(items) + ITEMS, _FACTS)
        if result == OUT_OF_BOUNDS:
            raise IndexError(f"{self.function.__name__} went past the end of an array")
        return returned and returned(result)

    def _load(self, real: Any) -> Callable[[int, int], float]:
        module, name = self.function.__module__, self.function.__name__
        self._entries[real] = entry_point(module, symbol(module, name, self._variant(real)))
        return self._entries[real]

    def _variant(self, real: Any) -> str:
        return str(real) if str(real) in self.variants else "float64"

    def _plain(self, flat: list[Any], real: Any) -> tuple[Any, ...]:
        """A subclass, or a copy of a type, holds the same bytes. Anything else is an error."""
        for place, (name, declared, rank) in enumerate(self.leaves):
            if not rank:
                continue
            array, dtype = (
                flat[place],
                np.dtype(self._variant(real) if declared in (REAL, STORED) else declared),
            )
            if not (
                isinstance(array, np.ndarray)
                and array.dtype == dtype
                and array.ndim == rank
                and array.flags.c_contiguous
            ):
                raise TypeError(
                    f"{self.function.__name__}: {name} must be a contiguous "
                    f"{dtype} array of rank {rank}, not {getattr(array, 'dtype', type(array))} "
                    f"of shape {np.shape(array)} and strides {getattr(array, 'strides', None)}"
                )
            flat[place] = np.ndarray.view(array, dtype, np.ndarray)
        return tuple(flat)


def kernel(function: Callable[Parameters, Returned]) -> Kernel[Parameters, Returned]:
    """Mark a function that Python calls and that runs compiled, without the interpreter's lock."""
    return Kernel(function)
