"""Writes rows as separated text in which no cell can run as a spreadsheet formula."""

from centroidal.support.compiler.arrays import I32, U8
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import at, put
from centroidal.tables.kernels.cells import FEED, QUOTE, RETURN, ZERO, Cells, bounds, unwrapped
from centroidal.tables.kernels.numerals import LETTER_E, MINUS, PLUS

APOSTROPHE, EQUALS, AT_SIGN = 39, 61, 64
# Bit b is set for each operator whose byte is b.
OPERATORS = sum(1 << byte for byte in b"!&(*+-/:<=>")


@inline
def _is_formula(data: U8, start: int, stop: int) -> bool:
    """A sign starts a formula unless one number, with any unit, or only punctuation follows."""
    first = at(data, start)
    if start == stop or (first != MINUS and first != PLUS):
        return start < stop and ((first == EQUALS) | (first == AT_SIGN))
    has_digit = has_operator = False
    for position in range(start + 1, stop):
        byte = at(data, position)
        if ZERO <= byte <= ZERO + 9:
            has_digit = True
        elif 97 <= byte | 32 <= 122 and not has_digit:
            return True
        elif byte == 94 or byte == 124 or (byte < 63 and OPERATORS >> byte & 1):
            in_exponent = at(data, position - 1) | 32 == LETTER_E and (
                (byte == MINUS) | (byte == PLUS)
            )
            has_operator |= not in_exponent
    return has_digit and has_operator


@kernel
def join_cells(
    own: Cells, added: Cells, columns: I32, separator: int, line_end: U8, out: U8
) -> int:
    """Write `columns` of each row; -1 stands for the first added column. Returns the bytes written.

    `out` needs room for every byte twice, and for four more bytes a cell.
    """
    size = 0
    for row in range(len(own.firsts)):
        for index in range(len(columns)):
            column = at(columns, index)
            data = own.data if column >= 0 else added.data
            start, stop = bounds(own, row, column) if column >= 0 else bounds(added, row, ~column)
            text_start, text_stop, quoted = unwrapped(data, start, stop)
            if quoted:
                start, stop = text_start, text_stop
                text_start, text_stop, _ = unwrapped(data, start, stop)
            needs_quotes = quoted
            if not quoted:
                for position in range(start, stop):
                    byte = at(data, position)
                    needs_quotes |= (byte == separator) | (byte == QUOTE)
                    needs_quotes |= (byte == FEED) | (byte == RETURN)
            put(out, size, QUOTE)
            size += needs_quotes
            put(out, size, APOSTROPHE)
            size += _is_formula(data, text_start, text_stop)
            while start < stop:
                byte = at(data, start)
                put(out, size, byte)
                size += 1
                start += 1
                if byte == QUOTE:
                    put(out, size, QUOTE)
                    size += 1
                    start += quoted and at(data, start) == QUOTE
            put(out, size, QUOTE)
            size += needs_quotes
            put(out, size, separator)
            size += 1
        size -= 1
        for byte in line_end:
            put(out, size, byte)
            size += 1
    return size
