"""Reads plain numerals, rounded exactly as `float` rounds them."""

import numpy as np

from centroidal.kernels.arrays import F64, I32, U8, F64x2, I64x2
from centroidal.kernels.cells import ZERO, Cells, bounds, unwrapped
from centroidal.kernels.compiler import inline, kernel
from centroidal.kernels.lanes import at, lane, load, lowest_bit, mask_bits, put, reinterpret

PLUS, COMMA, MINUS, POINT, LETTER_E = 43, 44, 45, 46, 101
MAX_POWER = 270
# What is counted in each column. A doubtful mark, as in 1,234, could also be grouping thousands.
UNREAD, BLANK, PADDED, POINTS, DOUBTFUL_POINTS, COMMAS, DOUBTFUL_COMMAS, N_TALLIES = range(8)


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
    doubt = head * 1e-30
    least = head + (tail - doubt)
    return least if least == head + (tail + doubt + (ten if was_cut else 0.0)) else np.inf


@inline
def _digit_run(data: U8, position: int, stop: int, digits: int, tens: F64) -> tuple[int, int, int]:
    """Append a run of digits. Gives its end, the first 18 digits, and how many more there were."""
    while digits < 10**10:
        block = load(data, position, 16) - ZERO
        count = min(lowest_bit(mask_bits(block > 9) | 256), stop - position)
        # Up to eight digits at once: pairs, then fours, are combined within one word.
        word = lane(reinterpret(block, np.int64), 0) << (32 - 4 * count) << (32 - 4 * count)
        word = (word * 2561 >> 8) & 0x00FF00FF00FF00FF
        word = (word * 6553601 >> 16) & 0x0000FFFF0000FFFF
        word = (word * 42949672960001 >> 32) & 0xFFFFFFFF
        digits = digits * np.int64(at(tens, 2 * (MAX_POWER + count))) + word
        position += count
        if count < 8:
            return position, digits, 0
    n_cut = 0
    while position < stop and ZERO <= at(data, position) <= ZERO + 9:
        if digits < 10**17:
            digits = digits * 10 + np.int64(at(data, position)) - ZERO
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
            digit = np.int64(at(data, place)) - ZERO
            if not 0 <= digit <= 9:
                return np.inf, UNREAD
            exponent = exponent * 10 + digit
        power += -exponent if direction == MINUS else exponent
    value = _scaled(digits, power, n_cut > 0, tens)
    return (-value if sign == MINUS else value, tally) if value < np.inf else (np.inf, UNREAD)


@kernel
def read_numerals(
    cells: Cells, columns: I32, low: int, high: int, tens: F64, values: F64x2, tallies: I64x2
) -> None:
    """Fill rows `low` to `high` of `values` (columns, rows), taking either mark as the decimal.

    A blank cell gives NaN and any other spelling infinity. `tens` holds each power of ten from
    -MAX_POWER on as two doubles.
    """
    n_rows = values.shape[1]
    # A few rows at a time, column by column: the text stays cached and branches repeat.
    for block in range(low, high, 64):
        for index in range(len(columns)):
            for row in range(block, min(block + 64, high)):
                start, stop = bounds(cells, row, at(columns, index))
                start, stop, _ = unwrapped(cells.data, start, stop)
                value, tally = np.nan, BLANK
                if start < stop:
                    value, tally = _numeral(cells.data, start, stop, tens)
                put(values, index * n_rows + row, value)
                if tally >= 0:
                    tallies[index, tally] += 1
