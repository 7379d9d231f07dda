"""Finds, compares and copies the cells of separated UTF-8 text.

The text ends with `PADDING` line feeds, which stop every search and make every load safe.
"""

from typing import NamedTuple

import numpy as np

from centroidal.kernels.arrays import I32, U8, I32x2
from centroidal.kernels.compiler import inline, kernel
from centroidal.kernels.lanes import at, lane, load, lowest_bit, mask_bits, put, reinterpret, select

PADDING = 32
TAB, FEED, RETURN, SPACE, QUOTE, ZERO = 9, 10, 13, 32, 34, 48
# Cells are alike if their bytes are, or their unwrapped texts, or those with all digits as 0.
AS_WRITTEN, BY_TEXT, BY_SHAPE = range(3)


class Cells(NamedTuple):
    data: U8
    starts: I32  # of every cell in turn; each ends one byte before the next starts
    firsts: I32  # (rows,) each row's first cell
    counts: I32  # (rows,) cells in each row


@inline
def _find(data: U8, position: int, wanted: int) -> int:
    """The next `wanted` byte or line end."""
    while True:
        block = load(data, position, 16)
        hits = mask_bits((block == wanted) | (block == FEED) | (block == RETURN))
        if hits:
            return position + lowest_bit(hits)
        position += 16


@inline
def _past_quotes(data: U8, opening: int, separator: int, is_whole: bool) -> int:
    """Where a quoted cell closes. A quote that would swallow rows and not close a cell is text."""
    size = len(data) - PADDING
    position, crossed = opening + 1, False
    while position < size:
        position = _find(data, position, QUOTE) + 1
        if at(data, position - 1) != QUOTE:
            crossed = True
        elif at(data, position) == QUOTE:
            position += 1
        else:
            while at(data, position) == SPACE and separator != SPACE:
                position += 1
            after = at(data, position)
            closes = (after == separator) | (after == FEED) | (after == RETURN)
            return position if closes or not crossed else opening
    return opening if is_whole else size


@inline
def unwrapped(data: U8, start: int, stop: int) -> tuple[int, int, bool]:
    """A cell's text without blanks around it and without its quotes, and whether it had any."""
    while start < stop and at(data, stop - 1) <= SPACE:
        stop -= 1
    while start < stop and at(data, start) <= SPACE:
        start += 1
    if stop - start >= 2 and at(data, start) == QUOTE and at(data, stop - 1) == QUOTE:
        return start + 1, stop - 1, True
    return start, stop, False


@inline
def bounds(cells: Cells, row: int, column: int) -> tuple[int, int]:
    """A cell as it was written. Cells beyond the end of a short row are empty."""
    if column >= at(cells.counts, row):
        return 0, 0
    cell = at(cells.firsts, row) + column
    start, stop = np.int64(at(cells.starts, cell)), np.int64(at(cells.starts, cell + 1)) - 1
    return start, stop - (stop > start and at(cells.data, stop - 1) == RETURN)


@kernel
def split_cells(
    data: U8, separator: int, is_whole: bool, starts: I32, rows: I32x2, totals: I32
) -> None:
    """Fill `starts`, and for each row its first cell and its length without empty cells at the end.

    `totals` gets the numbers of cells and rows, even where the arrays were too short for them.
    """
    size = len(data) - PADDING
    position = n_cells = n_rows = 0
    while position < size:
        first, filled, byte = n_cells, 0, separator
        while byte == separator:
            start = position
            while at(data, position) == SPACE and separator != SPACE:
                position += 1
            is_empty = at(data, position) == QUOTE and at(data, position + 1) == QUOTE
            text = position + 2 * is_empty
            if at(data, position) == QUOTE:
                position = _past_quotes(data, position, separator, is_whole)
            position = _find(data, position, separator)
            if n_cells < len(starts):
                put(starts, n_cells, start)
            n_cells += 1
            filled = n_cells - first if position > text else filled
            byte = at(data, position)
            position += 1
        position += byte == RETURN and at(data, position) == FEED
        if n_rows < len(rows):
            rows[n_rows, 0], rows[n_rows, 1] = first, filled
        n_rows += 1
    if n_cells < len(starts):
        starts[n_cells] = position
    totals[0], totals[1] = n_cells, n_rows


@inline
def _word(data: U8, position: int, left: int, by_shape: bool) -> int:
    block = load(data, position, 8)
    if by_shape:
        block = select(block - ZERO < 10, ZERO, block)
    word = lane(reinterpret(block, np.int64), 0)
    return word if left >= 8 else word & ((1 << 8 * left) - 1)


@kernel
def code_cells(
    cells: Cells, column: int, likeness: int, slots: I32, kinds: I32x2, codes: I32, places: I32
) -> int:
    """Number a column's distinct texts as they first appear.

    `slots` is a hash table of -1, whose length is a power of two. `kinds` gets the first row and
    the length of each text, `places` where each cell's text starts. Returns how many there are, or
    -1 if `kinds` is too short.
    """
    data, count, by_shape = cells.data, 0, likeness == BY_SHAPE
    for row in range(len(codes)):
        start, stop = bounds(cells, row, column)
        if likeness != AS_WRITTEN:
            start, stop, _ = unwrapped(data, start, stop)
        length = slot = stop - start
        for offset in range(0, length, 8):
            slot = (
                slot ^ _word(data, start + offset, length - offset, by_shape)
            ) * 0x2545F4914F6CDD1D
            slot ^= (slot >> 32) & 0xFFFFFFFF
        slot = (slot * 0x2545F4914F6CDD1D) >> 34
        put(places, row, start)
        while True:
            slot = (slot + 1) & (len(slots) - 1)
            code = np.int64(at(slots, slot))
            if code < 0:
                if count == len(kinds):
                    return -1
                code = slots[slot] = count
                kinds[count, 0], kinds[count, 1] = row, length
                count += 1
                break
            if at(kinds, 2 * code + 1) == length:
                other, differs = at(places, at(kinds, 2 * code)), 0
                for offset in range(0, length, 8):
                    own = _word(data, start + offset, length - offset, by_shape)
                    differs |= own ^ _word(data, other + offset, length - offset, by_shape)
                if not differs:
                    break
        put(codes, row, code)
    return count


@kernel
def copy_cells(cells: Cells, low: int, high: int, out: U8) -> int:
    """Write the texts of columns `low` to `high`, row by row, each followed by a zero byte.

    Returns the bytes needed, even where `out` was too short for them.
    """
    data, size = cells.data, 0
    for row in range(len(cells.firsts)):
        for column in range(low, high):
            start, stop = bounds(cells, row, column)
            inner_start, inner_stop, quoted = unwrapped(data, start, stop)
            if quoted:
                start, stop = inner_start, inner_stop
            if size + stop - start >= len(out):
                size += stop - start + 1
                continue
            while start < stop:
                byte = at(data, start)
                put(out, size, byte)
                size += byte != 0
                start += 2 if quoted and byte == QUOTE and at(data, start + 1) == QUOTE else 1
            put(out, size, 0)
            size += 1
    return size
