"""Compiles kernels with Numba and caches them. All use of Numba's cache internals is here."""

import contextlib
import hashlib
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.core import caching, config, registry
from numba.core.compiler_lock import global_compiler_lock

from centroidal.support.compiler.arrays import REAL
from centroidal.support.compiler.cache import cache_folder
from centroidal.support.compiler.signatures import fields, is_record
from centroidal.support.compiler.sources import digest

# Without Numba's runtime nothing can allocate, and arrays need no reference counts.
OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}


def numba_type(hint: Any, variant: str) -> Any:
    if is_record(hint):
        members = [numba_type(member, variant) for member in fields(hint).values()]
        return numba.types.BaseTuple.from_types(members, hint)
    if hint in _SCALARS:
        return _SCALARS[hint]
    dtype, rank = hint.__metadata__
    element = numba.from_dtype(np.dtype(variant if dtype == REAL else dtype))
    return numba.types.Array(element, rank, "C")


def register_helpers(pending: list[Callable[..., Any]]) -> None:
    """Teach Numba the vector operations, and the `pending` helpers, which leave their list."""
    from centroidal.support.compiler import lowering  # noqa: F401

    while pending:
        numba.extending.register_jitable(forceinline=True, **OPTIONS)(pending.pop())


def helper_type(function: Callable[..., Any]) -> Any:
    return registry.cpu_target.typing_context.resolve_value_type(function)


def _cache_file(function: Callable[..., Any], variant: str, codegen: Any) -> Any:
    setting = repr((codegen.magic_tuple(), config.BOUNDSCHECK, str(config.OPT), config.PYVERSION))
    name = f"{function.__name__}-{variant}-{hashlib.sha256(setting.encode()).hexdigest()[:12]}"
    folder = cache_folder() / "kernels" / digest(function.__module__)
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return caching.IndexDataCacheFile(str(folder), name, source_stamp=None)


# Compiled code lives only as long as its record does.
_alive: list[Any] = []


def load(
    function: Callable[..., Any],
    variant: str,
    helpers: list[Callable[..., Any]],
    listeners: list[Callable[[str], None]],
) -> Callable[..., Any]:
    """The compiled entry point, which checks nothing.

    Numba's dispatcher would first import every typing rule it has, which a cached kernel does
    not need and which doubles the start-up time of the command.
    """
    context = registry.cpu_target.target_context
    with global_compiler_lock:
        cache = _cache_file(function, variant, context.codegen())
        # A read-only or full disk costs a compilation in every process, and nothing else.
        stored = None
        with contextlib.suppress(OSError):
            stored = cache.load(variant)
        if stored:
            compiled = numba.core.compiler.CompileResult._rebuild(context, *stored)
        else:
            for listener in listeners:
                listener(function.__name__)
            register_helpers(helpers)
            signature = tuple(numba_type(hint, variant) for hint in fields(function).values())
            dispatcher = numba.njit(signature, nogil=True, **OPTIONS)(function)
            compiled = dispatcher.overloads[signature]
            _alive.append(dispatcher)
            # Kernels defined outside this package have no digest that covers their source.
            if function.__module__.startswith("centroidal."):
                with contextlib.suppress(OSError):
                    cache.save(variant, compiled._reduce())
    _alive.append(compiled)
    return compiled.entry_point
