"""The LLVM code of the vector operations that `lanes` declares."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, models, register_model

from centroidal.support.compiler import lanes
from centroidal.support.compiler.target import instruction_set

WASM = instruction_set() == "wasm"
_I32 = ir.IntType(32)


class VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"{dtype}x{width}")


class NarrowType(types.Type):  # type: ignore[misc]
    """An element that is read as float32."""

    def __init__(self, stored: str) -> None:
        self.stored, self.bitwidth = stored, 16 if stored == "float16" else 8
        super().__init__(f"narrow {stored}")


def _read_as(array: Any) -> Any:
    return types.float32 if isinstance(array.dtype, NarrowType) else array.dtype


def _ir_type(kind: Any) -> Any:
    if isinstance(kind, VectorType):
        return ir.VectorType(_ir_type(kind.dtype), kind.width)
    if isinstance(kind, types.Float):
        return ir.FloatType() if kind.bitwidth == 32 else ir.DoubleType()
    return ir.IntType(1 if kind == types.boolean else kind.bitwidth)


@register_model(NarrowType)
@register_model(VectorType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: VectorType) -> None:
        super().__init__(manager, kind, _ir_type(kind))


class _Call:
    """One use of an operation: its arguments, their types, and ways to build on them."""

    def __init__(self, context: Any, builder: Any, typing: Any, values: Any) -> None:
        self.context, self.builder, self.values = context, builder, values
        self.kinds, self.result = typing.args, typing.return_type
        self.vector: Any = _vector_among(*self.kinds)

    def cast(self, position: int, dtype: Any) -> Any:
        return self.context.cast(self.builder, self.values[position], self.kinds[position], dtype)

    def spread(self, position: int, kind: VectorType) -> Any:
        """An argument as a vector, repeating it if it is a scalar."""
        if isinstance(self.kinds[position], VectorType):
            return self.values[position]
        empty = ir.Constant(_ir_type(kind), ir.Undefined)
        first = self.builder.insert_element(empty, self.cast(position, kind.dtype), _I32(0))
        return self.shuffle(first, first, [0] * kind.width)

    def operands(self) -> list[Any]:
        return [self.spread(position, self.vector) for position in range(len(self.values))]

    def shuffle(self, first: Any, second: Any, order: Any) -> Any:
        mask = ir.Constant(ir.VectorType(_I32, len(order)), list(order))
        return self.builder.shuffle_vector(first, second, mask)

    def address(self, index: Any = None, width: int = 1, position: int = 0) -> Any:
        """Of an element of an array argument. Numba's bounds checking covers it too."""
        make = self.context.make_array(self.kinds[position])
        array = make(self.context, self.builder, self.values[position])
        index = self.cast(1, types.intp) if index is None else index
        if self.context.enable_boundscheck and width:
            for end in (index, self.builder.add(index, index.type(width - 1))):
                cgutils.do_boundscheck(self.context, self.builder, end, array.nitems)
        return self.builder.gep(array.data, [index], inbounds=bool(width))

    def intrinsic(self, name: str, result: Any, *values: Any) -> Any:
        shape = ir.FunctionType(result, [value.type for value in values])
        function = cgutils.get_or_insert_function(self.builder.module, shape, f"llvm.{name}")
        return self.builder.call(function, values)

    def compare(self, symbol: str, first: Any, second: Any) -> Any:
        dtype, builder = self.vector.dtype, self.builder
        if isinstance(dtype, types.Float):
            test = builder.fcmp_unordered if symbol == "!=" else builder.fcmp_ordered
        else:
            test = builder.icmp_signed if dtype.signed else builder.icmp_unsigned
        return test(symbol, first, second)

    def least(self, first: Any, second: Any) -> Any:
        return self.builder.select(self.compare("<", second, first), second, first)

    def greatest(self, first: Any, second: Any) -> Any:
        return self.builder.select(self.compare("<", first, second), second, first)

    def convert(self, value: Any, source: Any, target: Any) -> Any:
        if source == target:
            return value
        wider = source == types.boolean or target.bitwidth > source.bitwidth
        signed = getattr(source, "signed", False)
        match isinstance(source, types.Float), isinstance(target, types.Float):
            case True, True:
                name = "fpext" if wider else "fptrunc"
            case True, False:
                name = "fptosi" if target.signed else "fptoui"
            case False, True:
                name = "sitofp" if signed else "uitofp"
            case _:
                name = ("sext" if signed else "zext") if wider else "trunc"
        return getattr(self.builder, name)(value, ir.VectorType(_ir_type(target), value.type.count))


def _vector_among(*kinds: Any) -> VectorType | None:
    """The one vector type among numbers, if there is exactly one."""
    vectors = {kind for kind in kinds if isinstance(kind, VectorType)}
    return vectors.pop() if len(vectors) == 1 else None


def _sized(dtype: Any, width: Any) -> VectorType | None:
    if isinstance(width, VectorType):
        return VectorType(types.unliteral(dtype), width.width)
    known = isinstance(width, types.IntegerLiteral)
    return VectorType(types.unliteral(dtype), width.literal_value) if known else None


def _define(
    function: Any, typer: Callable[..., Any], emit: Callable[[_Call], Any], *patterns: Any
) -> None:
    """`typer` gives the result's type from the arguments' types, or None if they do not fit."""

    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, kinds: Any, named: Any) -> Any:
            result = typer(*kinds)
            return None if result is None else signature(result, *kinds)

    def lower(context: Any, builder: Any, typing: Any, values: Any) -> Any:
        value = emit(_Call(context, builder, typing, values))
        return context.get_dummy_value() if typing.return_type == types.void else value

    infer_global(function)(Template)
    for pattern in patterns or [(types.VarArg(types.Any),)]:
        lower_builtin(function, *pattern)(lower)


_BINARY = ((VectorType, VectorType), (VectorType, types.Number), (types.Number, VectorType))


def _arithmetic(name: str, for_floats: str, for_signed: str, for_unsigned: str) -> None:
    def emit(call: _Call) -> Any:
        dtype = call.vector.dtype
        for_integers = for_signed if getattr(dtype, "signed", False) else for_unsigned
        chosen = for_floats if isinstance(dtype, types.Float) else for_integers
        return getattr(call.builder, chosen)(*call.operands())

    for spelling in (f"__{name}__", f"__i{name}__"):
        _define(getattr(operator, spelling), _vector_among, emit, *_BINARY)


def _comparison(name: str, symbol: str) -> None:
    def typer(*kinds: Any) -> VectorType | None:
        vector = _vector_among(*kinds)
        return None if vector is None else VectorType(types.boolean, vector.width)

    _define(getattr(operator, name), typer, lambda c: c.compare(symbol, *c.operands()), *_BINARY)


def _reduction(function: Any, combine: Callable[[_Call, Any, Any], Any], neighbours: bool) -> None:
    def emit(call: _Call) -> Any:
        value = call.values[0]
        while (width := value.type.count) > 1:
            halves = range(width // 2), range(width // 2, width)
            parts = (range(0, width, 2), range(1, width, 2)) if neighbours else halves
            value = combine(call, *(call.shuffle(value, value, part) for part in parts))
        return call.builder.extract_element(value, _I32(0))

    _define(function, lambda vector: vector.dtype, emit)


def _add(call: _Call, first: Any, second: Any) -> Any:
    is_float = isinstance(call.vector.dtype, types.Float)
    return (call.builder.fadd if is_float else call.builder.add)(first, second)


def _load(call: _Call, width: int = 0) -> Any:
    dtype, width = call.kinds[0].dtype, width or call.result.width
    address = call.builder.bitcast(
        call.address(width=width), ir.VectorType(_ir_type(dtype), width).as_pointer()
    )
    values = call.builder.load(address, align=1)
    return _widened(call.builder, values, dtype.stored) if isinstance(dtype, NarrowType) else values


def _at(call: _Call) -> Any:
    if isinstance(call.kinds[0].dtype, NarrowType):
        return call.builder.extract_element(_load(call, 1), _I32(0))
    return call.context.unpack_value(call.builder, call.result, call.address())


def _widened(builder: Any, values: Any, stored: str) -> Any:
    floats, words = (ir.VectorType(kind, values.type.count) for kind in (ir.FloatType(), _I32))
    if stored != "float16":
        return (builder.sitofp if stored == "int8" else builder.uitofp)(values, floats)
    if lanes.LANES > 4:
        return builder.fpext(
            builder.bitcast(values, ir.VectorType(ir.HalfType(), floats.count)), floats
        )
    # The oldest x86 has no instruction for this, and LLVM would call a library.
    bits = builder.zext(values, words)
    size = builder.shl(builder.and_(bits, words(0x7FFF)), words(13))
    scaled = builder.bitcast(builder.fmul(builder.bitcast(size, floats), floats(2.0**112)), words)
    is_finite = builder.icmp_unsigned("<", size, words(0x7C00 << 13))
    size = builder.select(is_finite, scaled, builder.or_(size, words(0x7F800000)))
    sign = builder.shl(builder.and_(bits, words(0x8000)), words(16))
    return builder.bitcast(builder.or_(size, sign), floats)


def _store(call: _Call) -> None:
    value = call.convert(call.values[2], call.vector.dtype, call.kinds[0].dtype)
    address = call.builder.bitcast(call.address(width=call.vector.width), value.type.as_pointer())
    call.builder.store(value, address, align=1)


def _store_where(call: _Call) -> Any:
    builder, width, wide = call.builder, call.vector.width, ir.IntType(64)
    bits, address = call.cast(3, types.int64), call.address(width=width)
    # Only AVX-512 packs a register in one instruction; elsewhere each lane is stored in turn.
    step = 16 if lanes.LANES == 16 and width % 16 == 0 else 1
    vector, count = builder.bitcast(call.values[2], ir.VectorType(_I32, width)), wide(0)
    for start in range(0, width, step):
        part = call.shuffle(vector, vector, range(start, start + step))
        chosen = builder.trunc(builder.lshr(bits, wide(start)), ir.IntType(step))
        if step > 1:
            mask = builder.bitcast(chosen, ir.VectorType(ir.IntType(1), step))
            part = call.intrinsic("x86.avx512.mask.compress.v16i32", part.type, part, part, mask)
        place = builder.bitcast(builder.gep(address, [count]), part.type.as_pointer())
        builder.store(part, place, align=1)
        count = builder.add(count, builder.zext(builder.ctpop(chosen), wide))
    return count


def _gather(call: _Call) -> Any:
    result = ir.Constant(_ir_type(call.result), ir.Undefined)
    for position in map(_I32, range(call.result.width)):
        index = call.builder.extract_element(call.values[1], position)
        address = call.address(call.builder.zext(index, ir.IntType(64)))
        result = call.builder.insert_element(result, call.builder.load(address), position)
    return result


def _prefetch(call: _Call) -> None:
    if not WASM:
        address = call.builder.bitcast(call.address(width=0), cgutils.voidptr_t)
        call.intrinsic("prefetch.p0", ir.VoidType(), address, _I32(0), _I32(3), _I32(1))


def _reinterpreted(kind: Any, chosen: Any) -> Any:
    dtype = chosen.instance_type
    if isinstance(kind, VectorType):
        return VectorType(dtype, kind.width * kind.dtype.bitwidth // dtype.bitwidth)
    return dtype if kind.bitwidth == dtype.bitwidth else None


def _float_intrinsic(name: str) -> Callable[[_Call], Any]:
    def emit(call: _Call) -> Any:
        suffix = f"v{call.vector.width}f{call.vector.dtype.bitwidth}"
        return call.intrinsic(f"{name}.{suffix}", _ir_type(call.vector), *call.operands())

    return emit


def _dot_pairs(call: _Call, *operands: Any) -> Any:
    first, second, addend = operands = operands or tuple(call.operands())
    width, builder = first.type.count, call.builder
    if width > lanes.LANES:
        halves = [
            _dot_pairs(call, *(call.shuffle(value, value, part) for value in operands))
            for part in (range(width // 2), range(width // 2, width))
        ]
        return call.shuffle(halves[0], halves[1], range(width))
    pairs = [builder.bitcast(v, ir.VectorType(ir.IntType(16), 2 * width)) for v in (first, second)]
    if WASM and width == 4:
        return builder.add(call.intrinsic("wasm.dot", addend.type, *pairs), addend)
    if width == 16:
        return call.intrinsic("x86.avx512.vpdpwssd.512", addend.type, addend, *pairs)
    # LLVM knows this pattern as one instruction on every x86, and as two on Arm.
    products = builder.mul(*(builder.sext(v, ir.VectorType(_I32, 2 * width)) for v in pairs))
    even, odd = (call.shuffle(products, products, range(i, 2 * width, 2)) for i in (0, 1))
    return builder.add(builder.add(even, odd), addend)


def _transpose(call: _Call) -> None:
    builder, side, offset = call.builder, lanes.LANES, call.cast(2, types.intp)
    line = ir.VectorType(_ir_type(call.kinds[0].dtype), side).as_pointer()
    rows = []
    for i in map(cgutils.intp_t, range(side)):
        start = builder.add(builder.load(call.address(i, position=1)), offset)
        rows.append(builder.load(builder.bitcast(call.address(start, side), line), align=1))
    # Interleaving the two halves of a square, once for each bit of its side, transposes it.
    low = [i // 2 + i % 2 * side for i in range(side)]
    for _ in range(side.bit_length() - 1):
        rows = [
            call.shuffle(upper, lower, order)
            for upper, lower in zip(rows[: side // 2], rows[side // 2 :], strict=True)
            for order in (low, [place + side // 2 for place in low])
        ]
    for i, column in enumerate(rows):
        place = call.address(
            builder.add(call.cast(4, types.intp), cgutils.intp_t(2 * side * i)), side, position=3
        )
        builder.store(column, builder.bitcast(place, line), align=1)


def _rolled(call: _Call) -> None:
    """LLVM neither vectorises a loop around assembly nor splits one around a convergent call."""
    nothing = ir.InlineAsm(ir.FunctionType(ir.VoidType(), []), "", "", side_effect=True)
    call.builder.call(nothing, [], attrs=("convergent", "readnone", "nounwind"))


def _mask_bits(call: _Call) -> Any:
    bits = call.builder.bitcast(call.values[0], ir.IntType(call.vector.width))
    return call.builder.zext(bits, ir.IntType(64))


_arithmetic("add", "fadd", "add", "add")
_arithmetic("sub", "fsub", "sub", "sub")
_arithmetic("mul", "fmul", "mul", "mul")
_arithmetic("truediv", "fdiv", "", "")
_arithmetic("and", "", "and_", "and_")
_arithmetic("or", "", "or_", "or_")
_arithmetic("xor", "", "xor", "xor")
_arithmetic("lshift", "", "shl", "shl")
_arithmetic("rshift", "", "ashr", "lshr")
for _name, _symbol in dict(lt="<", le="<=", gt=">", ge=">=", eq="==", ne="!=").items():  # noqa: C408
    _comparison(_name, _symbol)
_reduction(lanes.total, _add, neighbours=True)
_reduction(lanes.smallest, _Call.least, neighbours=False)
_reduction(lanes.largest, _Call.greatest, neighbours=False)

_define(
    lanes.at,
    lambda array, index: _read_as(array),
    _at,
)
_define(
    lanes.put,
    lambda array, index, value: types.void,
    lambda c: c.context.pack_value(
        c.builder, c.kinds[0].dtype, c.cast(2, c.kinds[0].dtype), c.address()
    ),
)
_define(lanes.load, lambda array, index, width: _sized(_read_as(array), width), _load)
_define(lanes.store, lambda array, index, vector: types.void, _store)
_define(lanes.store_where, lambda array, index, vector, bits: types.int64, _store_where)
_define(lanes.gather, lambda array, indices: VectorType(array.dtype, indices.width), _gather)
_define(lanes.prefetch, lambda array, index: types.void, _prefetch)
_define(lanes.rolled, lambda: types.void, _rolled)
_define(lanes.splat, _sized, lambda c: c.spread(0, c.result))
_define(
    lanes.iota,
    lambda width: _sized(types.int32, width),
    lambda c: ir.Constant(_ir_type(c.result), list(range(c.result.width))),
)
_define(
    lanes.lane,
    lambda vector, index: vector.dtype,
    lambda c: c.builder.extract_element(c.values[0], c.cast(1, types.int32)),
)
_define(
    lanes.convert,
    lambda vector, chosen: VectorType(chosen.instance_type, vector.width),
    lambda c: c.convert(c.values[0], c.vector.dtype, c.result.dtype),
)
_define(
    lanes.reinterpret, _reinterpreted, lambda c: c.builder.bitcast(c.values[0], _ir_type(c.result))
)
_define(
    lanes.select,
    lambda mask, then, otherwise: _vector_among(then, otherwise),
    lambda c: c.builder.select(c.values[0], c.spread(1, c.result), c.spread(2, c.result)),
)
_define(lanes.minimum, _vector_among, lambda c: c.least(*c.operands()))
_define(lanes.maximum, _vector_among, lambda c: c.greatest(*c.operands()))
_define(lanes.absolute, _vector_among, _float_intrinsic("fabs"))
_define(lanes.root, _vector_among, _float_intrinsic("sqrt"))
_define(lanes.fma, _vector_among, _float_intrinsic("fmuladd"))
_define(lanes.dot_pairs, _vector_among, _dot_pairs)
_define(lanes.transpose, lambda *arguments: types.void, _transpose)
_define(lanes.mask_bits, lambda mask: types.int64, _mask_bits)
_define(
    lanes.lowest_bit,
    lambda bits: types.int64,
    lambda c: c.builder.cttz(c.cast(0, types.int64), cgutils.false_bit),
)
_define(
    lanes.count_bits, lambda bits: types.int64, lambda c: c.builder.ctpop(c.cast(0, types.int64))
)
