"""Reads plain numerals, rounded exactly as `float` rounds them."""

from typing import Any

import numpy as np

from centroidal.support.compiler.arrays import F64, I32, U8, F64x2, I64x2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import (
    HALF_LANES,
    Vector,
    at,
    convert,
    count_bits,
    gather,
    lane,
    load,
    lowest_bit,
    mask_bits,
    minimum,
    put,
    reinterpret,
    select,
    splat,
    store,
)
from centroidal.tables.kernels.cells import ZERO, Cells, bounds, unwrapped

PLUS, COMMA, MINUS, POINT, LETTER_E = 43, 44, 45, 46, 101
MAX_POWER, BLOCK = 270, 64
_BYTES = 0x0101010101010101
# What is counted in each column. An ambiguous mark, as in 1,234, could also be grouping thousands.
UNREAD, BLANK, PADDED, POINTS, AMBIGUOUS_POINTS, COMMAS, AMBIGUOUS_COMMAS, N_TALLIES = range(8)


@inline
def _halves(value: float) -> tuple[float, float]:
    """Two parts of 26 bits, whose products are exact (Veltkamp)."""
    spread = value * 134217729.0
    high = spread - (spread - value)
    return high, value - high


@inline
def _scaled(digits: int, power: int, was_cut: bool, tens: F64) -> float:
    """digits x 10^power, or infinity where 100 bits do not settle the rounding."""
    if abs(power) > MAX_POWER:
        return np.inf
    whole = float(digits)
    if digits <= 1 << 53 and abs(power) <= 22:
        ten = at(tens, 2 * (MAX_POWER + abs(power)))
        return whole / ten if power < 0 else whole * ten
    ten, ten_rest = at(tens, 2 * (MAX_POWER + power)), at(tens, 2 * (MAX_POWER + power) + 1)
    whole_high, whole_low = _halves(whole)
    ten_high, ten_low = _halves(ten)
    head = whole * ten
    tail = whole_high * ten_high - head + whole_high * ten_low + whole_low * ten_high
    tail += whole_low * ten_low
    tail += whole * ten_rest + float(digits - np.int64(whole)) * ten
    error = head * 1e-30
    least = head + (tail - error)
    return least if least == head + (tail + error + (ten if was_cut else 0.0)) else np.inf


@inline
def _eight_digits(word: Any) -> Any:
    """Their value, by combining pairs and then fours within the word; of a vector too."""
    word = (word * 2561 >> 8) & 0x00FF00FF00FF00FF
    word = (word * 6553601 >> 16) & 0x0000FFFF0000FFFF
    return (word * 42949672960001 >> 32) & 0xFFFFFFFF


@inline
def _digit_run(data: U8, position: int, stop: int, digits: int, tens: F64) -> tuple[int, int, int]:
    """Append a run of digits. Gives its end, the first 18 digits, and how many more there were."""
    while digits < 10**10:
        block = load(data, position, 16) - ZERO
        count = min(lowest_bit(mask_bits(block > 9) | 256), stop - position)
        word = lane(reinterpret(block, np.int64), 0) << (32 - 4 * count) << (32 - 4 * count)
        digits = digits * int(np.int64(at(tens, 2 * (MAX_POWER + count)))) + _eight_digits(word)
        position += count
        if count < 8:
            return position, digits, 0
    n_cut = 0
    while position < stop and ZERO <= at(data, position) <= ZERO + 9:
        if digits < 10**17:
            digits = digits * 10 + (at(data, position) & 15)
        else:
            n_cut += 1
        position += 1
    return position, digits, n_cut


@inline
def _numeral(data: U8, position: int, stop: int, tens: F64) -> tuple[float, int]:
    """The value, or infinity, and the tally that the cell counts in, or -1."""
    sign = at(data, position)
    first, mark = position + ((sign == MINUS) | (sign == PLUS)), -1
    position, digits, n_cut = _digit_run(data, first, stop, 0, tens)
    if position < stop and at(data, position) | 2 == POINT:  # or a comma
        mark = position
        position, digits, n_more = _digit_run(data, mark + 1, stop, digits, tens)
        n_cut += n_more
    if position - first == (mark >= 0):
        return np.inf, UNREAD
    power, tally = n_cut, -1
    has_zero_first = at(data, first) == ZERO
    if mark >= 0:
        power -= position - mark - 1
        is_short = (first < mark) & (mark <= first + 3) & (not has_zero_first)
        could_group = is_short & (position == stop) & (stop == mark + 4)
        tally = (POINTS if at(data, mark) == POINT else COMMAS) + could_group
    elif has_zero_first & (position - first > 1):
        tally = PADDED
    if position < stop:
        if at(data, position) | 32 != LETTER_E:
            return np.inf, UNREAD
        direction = at(data, position + 1)
        position += 1 + ((direction == MINUS) | (direction == PLUS))
        if not 0 < stop - position <= 3:
            return np.inf, UNREAD
        exponent = 0
        for place in range(position, stop):
            digit = int(np.int64(at(data, place))) - ZERO
            if not 0 <= digit <= 9:
                return np.inf, UNREAD
            exponent = exponent * 10 + digit
        power += -exponent if direction == MINUS else exponent
    value = _scaled(digits, power, n_cut > 0, tens)
    return (-value if sign == MINUS else value, tally) if value < np.inf else (np.inf, UNREAD)


@inline
def _short_numerals(words: Vector, lengths: Vector, tens: F64) -> tuple[Vector, Vector]:
    """`_numeral` for a cell in each lane, from the eight bytes that end it. UNREAD if unsure."""
    words ^= ZERO * _BYTES
    is_short = (lengths > 0) & (lengths <= 8)
    spare = select(is_short, lengths * -8 + 64, 0)
    is_negative = (words >> spare) & 255 == MINUS ^ ZERO
    spare = minimum(spare + select(is_negative, splat(8, HALF_LANES), 0), 56)
    has_zero_first = (words >> spare) & 255 == 0
    words = words >> spare << spare
    # A one in each byte that is no digit; the only such byte may be the decimal mark.
    mark = ((words + 0x76 * _BYTES) | words) >> 7 & _BYTES
    is_point = words & mark * 255 == mark * (POINT ^ ZERO)
    is_comma = words & mark * 255 == mark * (COMMA ^ ZERO)
    n_decimals, n_bytes = mark * 0x0706050403020100 >> 56 & 7, 8 - (spare >> 3)
    is_read = is_short & (mark & (mark - 1) == 0) & (is_point | is_comma)
    is_read &= (mark == 0) | (n_bytes > 1)
    words = select(mark == 0, words, words & mark * -256 | (words & (mark - 1)) << 8)
    values = convert(convert(_eight_digits(words), np.int32), np.float64)
    values /= gather(tens, convert((n_decimals + MAX_POWER) * 2, np.int32))
    could_group = (n_decimals == 3) & (n_bytes > 4) & (n_bytes < 8)
    none = splat(-1, HALF_LANES)
    tally = select(is_point, none + (1 + POINTS), COMMAS)
    tally = select(could_group, select(has_zero_first, tally, tally + 1), tally)
    tally = select(mark == 0, select(has_zero_first & (n_bytes > 1), PADDED, none), tally)
    return select(is_negative, values * -1.0, values), select(is_read, tally, UNREAD)


@inline
def _read_short(
    cells: Cells, block: int, column: int, tens: F64, scratch: I64x2, values: F64x2, place: int
) -> int:
    """Reads a block's short cells, and leaves their tallies in `scratch`. Bits mark the others."""
    for row in range(BLOCK):
        start, stop = bounds(cells, block + row, column)
        start, stop, _ = unwrapped(cells.data, start, stop)
        store(scratch, row, reinterpret(load(cells.data, max(stop - 8, 0), 8), np.int64))
        put(scratch, BLOCK + row, stop - start if stop >= 8 else 0)
    left = 0
    for row in range(0, BLOCK, HALF_LANES):
        lengths = load(scratch, BLOCK + row, HALF_LANES)
        found, kinds = _short_numerals(load(scratch, row, HALF_LANES), lengths, tens)
        store(values, place + row, found)
        store(scratch, row, kinds)
        left |= mask_bits(kinds == UNREAD) << row
    return left


@kernel
def read_numerals(
    cells: Cells,
    columns: I32,
    low: int,
    high: int,
    tens: F64,
    scratch: I64x2,
    values: F64x2,
    tallies: I64x2,
) -> None:
    """Fill rows `low` to `high` of `values` (columns, rows), taking either mark as the decimal.

    A blank cell gives NaN and any other spelling infinity. `tens` holds each power of ten from
    -MAX_POWER on as two doubles. `scratch` is (2, BLOCK).
    """
    data, n_rows = cells.data, values.shape[1]
    # A few rows at a time, column by column: the text stays cached and branches repeat.
    for block in range(low, high, BLOCK):
        count = min(BLOCK, high - block)
        for index in range(len(columns)):
            column, place = at(columns, index), index * n_rows + block
            start, stop = bounds(cells, block, column)
            left = -1 if count == BLOCK else (1 << count) - 1
            if count == BLOCK and stop - start <= 12:
                left = _read_short(cells, block, column, tens, scratch, values, place)
                for kind in range(PADDED, N_TALLIES):
                    for row in range(0, BLOCK, HALF_LANES):
                        alike = mask_bits(load(scratch, row, HALF_LANES) == kind)
                        tallies[index, kind] += count_bits(alike)
            while left:
                row = lowest_bit(left)
                left &= left - 1
                start, stop = bounds(cells, block + row, column)
                start, stop, _ = unwrapped(data, start, stop)
                value, tally = np.nan, BLANK
                if start < stop:
                    value, tally = _numeral(data, start, stop, tens)
                put(values, place + row, value)
                if tally >= 0:
                    tallies[index, tally] += 1
