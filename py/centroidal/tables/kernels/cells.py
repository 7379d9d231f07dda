"""Finds, compares and copies the cells of separated UTF-8 text.

The text ends with `PADDING` line feeds, which stop every search and make every load safe.
"""

from typing import NamedTuple

import numpy as np

from centroidal.support.compiler.arrays import I32, U8, I32x2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import (
    LANES,
    at,
    lane,
    load,
    lowest_bit,
    mask_bits,
    prefetch,
    put,
    reinterpret,
    select,
)

PADDING = 64
BYTES = 4 * LANES
FEED, RETURN, SPACE, QUOTE, ZERO = 10, 13, 32, 34, 48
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
def _past_quotes(data: U8, opening: int, separator: int, is_whole: bool) -> tuple[int, bool]:
    """Where a quoted cell closes, and whether it met a line end.

    A quote that would swallow rows and not close a cell is text.
    """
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
            return (position if closes or not crossed else opening), crossed
    return (opening if is_whole else size), True


@inline
def unwrapped(data: U8, start: int, stop: int) -> tuple[int, int, bool]:
    """A cell's text without blanks around it and without its quotes, and whether it had any."""
    if start < stop and at(data, start) > QUOTE and at(data, stop - 1) > QUOTE:
        return start, stop, False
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
    start, stop = at(cells.starts, cell) + 0, at(cells.starts, cell + 1) - 1
    return start, stop - (stop > start and at(cells.data, stop - 1) == RETURN)


@inline
def _ends(data: U8, position: int, separator: int) -> int:
    """A bit for each of the next 64 bytes that could end a cell."""
    found = 0
    for offset in range(0, 64, BYTES):
        block = load(data, position + offset, BYTES)
        found |= mask_bits((block == separator) | (block == FEED) | (block == RETURN)) << offset
    return found


@kernel
def split_cells(
    data: U8, separator: int, is_whole: bool, starts: I32, firsts: I32, filled: I32, totals: I32
) -> None:
    """Find each cell's start, and each row's first cell and length without empty cells at its end.

    `totals` gets the numbers of cells and rows, even where the arrays were too short for them;
    then how many cells span lines, and the first row with a quote that never closes, or 0.
    """
    size = len(data) - PADDING
    n_folded = unclosed_row = 0
    position = n_cells = n_rows = first = last_filled = base = 0
    ends = _ends(data, 0, separator)
    while position < size or n_cells > first:
        if n_cells < len(starts):
            put(starts, n_cells, position)
        n_cells += 1
        text = position
        if at(data, position) | 2 == QUOTE:  # or a space
            while at(data, position) == SPACE and separator != SPACE:
                position += 1
            text = position
            if at(data, position) == QUOTE:
                text += 2 * (at(data, position + 1) == QUOTE)
                closing, crossed = _past_quotes(data, position, separator, is_whole)
                if crossed and closing > position:
                    n_folded += 1
                elif crossed and not unclosed_row:
                    unclosed_row = n_rows + 1
                position = closing
            if position - base < 64:
                ends &= -1 << (position - base)
            else:
                base, ends = position, _ends(data, position, separator)
        while not ends:
            base += 64
            ends = _ends(data, base, separator)
        position = base + lowest_bit(ends) + 1
        ends &= ends - 1
        last_filled = n_cells if position > text + 1 else last_filled
        if at(data, position - 1) != separator:
            if at(data, position - 1) == RETURN and at(data, position) == FEED:
                position += 1
                base, ends = position, _ends(data, min(position, size), separator)
            if n_rows < len(firsts):
                put(firsts, n_rows, first)
                put(filled, n_rows, last_filled - first)
            n_rows += 1
            first = last_filled = n_cells
    if n_cells < len(starts):
        starts[n_cells] = position
    totals[0], totals[1], totals[2], totals[3] = n_cells, n_rows, n_folded, unclosed_row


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
        # One column touches a new cache line in each row, of the starts and then of the text.
        prefetch(cells.starts, at(cells.firsts, min(row + 24, len(codes) - 1)) + column)
        near = at(cells.firsts, min(row + 12, len(codes) - 1)) + column
        prefetch(data, at(cells.starts, min(near, len(cells.starts) - 1)))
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
            code = at(slots, slot) + 0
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
