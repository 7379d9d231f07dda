"""From a kernel to LLVM code with an entry point, by Numba. Nothing is optimised or run here.

This lies outside the public interfaces of Numba and llvmlite, so the build pins both.
"""

from collections.abc import Iterator
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, codegen, cpu, registry
from numba.core.compiler_lock import global_compiler_lock
from numba.core.typing.typeof import typeof_impl
from numba.np.arrayobj import populate_array

from centroidal.support.compiler import convention
from centroidal.support.compiler.arrays import NARROW, REAL, STORED
from centroidal.support.compiler.kernel import Kernel, helpers
from centroidal.support.compiler.signatures import fields, is_record
from centroidal.support.compiler.target import CHECKED, build_name
from tooling.compiler.lowering import NarrowType

IS_CHECKED = build_name().endswith(CHECKED)
# Without Numba's runtime nothing can allocate, and arrays need no reference counts.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "boundscheck": IS_CHECKED, "forceinline": True}
_OPTIONS |= {"no_cfunc_wrapper": True, "no_cpython_wrapper": True}
_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}
# In pointers, after the header of NumPy's array object.
_DATA, _RANK, _SHAPE, _DTYPE, _FLAGS = 0, 1, 2, 5, 6
_C_CONTIGUOUS = 1
_BYTE, _INT, _DOUBLE = ir.IntType(8), ir.IntType(32), ir.DoubleType()
_POINTER = _BYTE.as_pointer()

# Numba would optimise and assemble every helper for this machine, which takes most of its time.
codegen.CPUCodeLibrary._optimize_functions = lambda library, module: None
codegen.CPUCodeLibrary._optimize_final_module = lambda library: None
codegen.CPUCodeLibrary._finalize_final_module = lambda library: setattr(library, "_finalized", True)
cpu.CPUContext.get_executable = lambda *unused: [].append


@typeof_impl.register(Kernel)  # type: ignore[untyped-decorator]
def _as_helper(kernel: Kernel[..., Any], _: Any) -> Any:
    """Lets one kernel call another."""
    return registry.cpu_target.typing_context.resolve_value_type(kernel.function)


def _numba_type(hint: Any, variant: str) -> Any:
    if is_record(hint):
        members = [_numba_type(member, variant) for member in fields(hint).values()]
        return numba.types.BaseTuple.from_types(members, hint)
    if hint in _SCALARS:
        return _SCALARS[hint]
    dtype, rank = hint.__metadata__
    if dtype == STORED and variant in NARROW:
        return numba.types.Array(NarrowType(variant), rank, "C")
    return numba.types.Array(
        numba.from_dtype(np.dtype(variant if dtype in (REAL, STORED) else dtype)), rank, "C"
    )


class _Arguments:
    """Reads an entry point's arguments. Pointers have no stated size, so it suits every target."""

    def __init__(self, context: Any, builder: Any, items: Any, facts: Any) -> None:
        self._context, self._builder, self._facts = context, builder, facts
        self._header = builder.ptrtoint(self._word(facts, convention.HEADER), _INT)
        self._objects: Iterator[Any] = (self._word(items, place) for place in range(1 << 20))

    def _word(self, address: Any, place: int, kind: Any = _POINTER) -> Any:
        builder = self._builder
        word = builder.gep(builder.bitcast(address, _POINTER.as_pointer()), [_INT(place)])
        return builder.load(builder.bitcast(word, kind.as_pointer()))

    def _require(self, holds: Any) -> None:
        with cgutils.if_unlikely(self._builder, self._builder.not_(holds)):
            self._builder.ret(_DOUBLE(convention.REFUSED))

    def read(self, kind: Any) -> Any:
        context, builder = self._context, self._builder
        if isinstance(kind, numba.types.BaseTuple):
            return context.make_tuple(builder, kind, [self.read(member) for member in kind])
        body = builder.gep(next(self._objects), [self._header])
        if kind == numba.boolean:
            return builder.fcmp_unordered("!=", self._word(body, 0, _DOUBLE), _DOUBLE(0))
        if not isinstance(kind, numba.types.Array):
            return context.cast(builder, self._word(body, 0, _DOUBLE), numba.float64, kind)

        def is_fact(place: int, number: int) -> Any:
            return builder.icmp_unsigned(
                "==", self._word(body, place), self._word(self._facts, number)
            )

        self._require(is_fact(-1, convention.ARRAY_TYPE))  # every header ends with the type
        dtype = convention.FIRST_DTYPE + convention.DTYPES.index(
            str(kind.dtype).removeprefix("narrow ")
        )
        has_rank = builder.icmp_signed("==", self._word(body, _RANK, _INT), _INT(kind.ndim))
        is_whole = builder.trunc(
            builder.and_(self._word(body, _FLAGS, _INT), _INT(_C_CONTIGUOUS)), ir.IntType(1)
        )
        self._require(builder.and_(is_fact(_DTYPE, dtype), builder.and_(has_rank, is_whole)))

        array, extents = context.make_array(kind)(context, builder), self._word(body, _SHAPE)
        shape = [
            builder.ptrtoint(self._word(extents, axis), cgutils.intp_t) for axis in range(kind.ndim)
        ]
        strides = [cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
        for extent in shape[:0:-1]:
            strides.insert(0, builder.mul(strides[0], extent))
        populate_array(
            array,
            self._word(body, _DATA, array.data.type),
            shape,
            strides,
            strides[-1],
            meminfo=None,
        )
        return array._getvalue()


@global_compiler_lock  # type: ignore[untyped-decorator]
def lowered(kernel: Kernel[..., Any], variant: str) -> Any:
    """A module in which all but the entry point is internal."""
    while helpers:
        numba.extending.register_jitable(**_OPTIONS)(helpers.pop())
    function = kernel.function
    kinds = tuple(_numba_type(hint, variant) for hint in fields(function).values())
    compiled = numba.njit(kinds, **_OPTIONS)(function).overloads[kinds]
    context, returned = compiled.target_context, compiled.signature.return_type
    name = convention.symbol(function.__module__, function.__name__, variant)

    wrapper = context.create_module(name)
    entry = ir.Function(wrapper, ir.FunctionType(_DOUBLE, [_POINTER, _POINTER]), name)
    builder = ir.IRBuilder(entry.append_basic_block())
    arguments = _Arguments(context, builder, *entry.args)
    values = [arguments.read(kind) for kind in kinds]
    callee = context.declare_function(wrapper, compiled.fndesc)
    status, result = context.call_conv.call_function(builder, callee, returned, kinds, values)
    with cgutils.if_unlikely(builder, status.is_error):
        if not IS_CHECKED:  # unless LLVM can remove this call, the kernel is refused
            builder.call(ir.Function(wrapper, ir.FunctionType(ir.VoidType(), []), "raises"), [])
        builder.ret(_DOUBLE(convention.OUT_OF_BOUNDS))
    is_silent = returned == numba.types.none
    builder.ret(_DOUBLE(0) if is_silent else context.cast(builder, result, returned, numba.float64))

    module = llvm.parse_assembly(str(wrapper))
    module.link_in(compiled.library._get_module_for_linking(), preserve=True)
    for value in *module.functions, *module.global_variables:
        if not value.is_declaration and value.name != name:
            value.linkage = "internal"
    return module
