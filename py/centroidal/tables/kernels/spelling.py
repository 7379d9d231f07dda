"""Writes a sheet's short numbers into its text, without a Python string for each."""

from centroidal.support.compiler.arrays import I64, U8
from centroidal.support.compiler.kernel import kernel
from centroidal.support.compiler.lanes import at, put
from centroidal.tables.kernels.cells import QUOTE, ZERO
from centroidal.tables.kernels.numerals import MINUS

MARK, MILLION, LONGEST_NUMBER = 1, 1_000_000, 17
_POINT = 46


@kernel
def fill_marks(text: U8, millionths: I64, out: U8) -> int:
    """Copy `text`, with the next number for each `MARK` outside quotes. Returns the size."""
    size = done = 0
    is_quoted = False
    for byte in text:
        is_quoted ^= byte == QUOTE
        if byte != MARK or is_quoted:
            put(out, size, byte)
            size += 1
            continue
        number = at(millionths, done)
        done += 1
        put(out, size, MINUS)
        size += number < 0
        whole, part = abs(number) // MILLION, abs(number) % MILLION
        bound = 10
        size += 1
        while bound <= whole:
            bound *= 10
            size += 1
        place = size
        while bound > 1:
            place -= 1
            put(out, place, ZERO + whole % 10)
            whole //= 10
            bound //= 10
        if part:
            put(out, size, _POINT)
            size += 1
        while part:
            put(out, size, ZERO + part * 10 // MILLION)
            part = part * 10 % MILLION
            size += 1
    return size
