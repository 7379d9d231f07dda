"""Rows of cells that stay in their UTF-8 text. Every kind of file becomes one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from centroidal.support.errors import check_limit
from centroidal.tables.kernels.cells import (
    BY_SHAPE,
    BY_TEXT,
    PADDING,
    Cells,
    code_cells,
    copy_cells,
    split_cells,
)
from centroidal.tables.limits import MAX_CELLS

_GUESS_BYTES = 1 << 16


class DistinctCells(NamedTuple):
    codes: np.ndarray  # (rows,) int32
    first_rows: np.ndarray  # (distinct,)
    lengths: np.ndarray  # (distinct,) in bytes
    places: np.ndarray  # (rows,) where each cell's text starts


@dataclass(frozen=True)
class Shape:
    """The cells of a column that differ only in their digits, which so lie at the same offsets."""

    text: str  # with every digit as 0
    rows: np.ndarray
    raw: bytes
    data: np.ndarray
    places: np.ndarray

    def digit_runs(self) -> list[tuple[np.ndarray, int]]:
        """The value in every cell, and the length, of each run of digits."""
        # Cells are copied whole, as single items, and then turned so that each offset is a row.
        size = len(self.raw)
        whole = np.ndarray((len(self.data) - size + 1,), f"V{size}", self.data.data, strides=(1,))
        digits = whole[self.places].view(np.uint8).reshape(-1, size).T
        runs = []
        for run in re.finditer(b"0+", self.raw):
            value: np.ndarray = np.zeros(
                len(self.rows), np.int32 if len(run[0]) < 10 else np.float64
            )
            for offset in range(*run.span()):
                value *= 10
                value += digits[offset]
                value -= ord("0")
            runs.append((value, len(run[0])))
        return runs


@dataclass(frozen=True)
class Grid:
    cells: Cells
    filled: np.ndarray  # (rows,) cells up to the last that is not empty
    numbers: np.ndarray  # (rows,) as a spreadsheet would number them
    # Of the whole text, as it was split.
    n_folded: int = 0  # quoted cells that span lines
    unclosed_row: int = 0  # the first whose opening quote had to be taken for text

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: Any) -> "Grid":
        if isinstance(rows, np.ndarray) and rows.dtype == bool:
            rows = slice(None) if rows.all() else np.flatnonzero(rows)
        arrays = self.cells.firsts, self.cells.counts, self.filled, self.numbers
        firsts, counts, filled, numbers = [np.ascontiguousarray(array[rows]) for array in arrays]
        return Grid(self.cells._replace(firsts=firsts, counts=counts), filled, numbers)

    def spread(self, count: int) -> "Grid":
        """At most `count` rows from all over, at uneven steps so that no period is followed."""
        if len(self) <= count:
            return self
        return self.take(np.sort(np.arange(count) * 0.6180339887 % 1 * len(self)).astype(np.intp))

    def shifted(self, position: int) -> "Grid":
        """A grid of one column, as if that stood at `position`. No other column may be read."""
        _, _, firsts, counts = self.cells
        return replace(
            self, cells=self.cells._replace(firsts=firsts - position, counts=counts + position)
        )

    def renumbered(self, before: int) -> "Grid":
        return replace(self, numbers=self.numbers.astype(np.int64) + before)

    def sizes(self) -> np.ndarray:
        """The bytes in each row."""
        _, starts, firsts, counts = self.cells
        return starts[firsts + counts] - starts[firsts]

    def as_written(self) -> bytes:
        """The rows' own bytes, each with its line end."""
        data, starts, firsts, counts = self.cells
        spans = zip(starts[firsts].tolist(), starts[firsts + counts].tolist(), strict=True)
        return b"".join(data.data[start:stop] for start, stop in spans)

    def lengths(self, column: int) -> np.ndarray:
        """The bytes in each cell of a column, as it was written."""
        _, starts, firsts, counts = self.cells
        cells = firsts + np.minimum(column, counts - 1)
        return np.where(column < counts, starts[1:].take(cells) - starts.take(cells) - 1, 0)

    def texts(self, column: int, width: int = 1) -> list[str]:
        """The cells of `width` columns from `column` on, row by row, without their quotes."""
        out = np.empty(len(self) * width * 12, np.uint8)
        size = copy_cells(self.cells, column, column + width, out)
        if size > len(out):
            out = np.empty(size, np.uint8)
            size = copy_cells(self.cells, column, column + width, out)
        return str(out[:size].data, "utf-8", "replace").split("\0")[:-1]

    def rows(self) -> list[list[str]]:
        """Each row's cells, stripped, up to its last that is not empty."""
        width = int(self.filled.max(initial=0))
        texts = list(map(str.strip, self.texts(0, width)))
        return [
            texts[row * width : row * width + count]
            for row, count in enumerate(self.filled.tolist())
        ]

    def distinct(self, column: int, likeness: int = BY_TEXT) -> DistinctCells:
        codes, places = np.empty(len(self), np.int32), np.empty(len(self), np.int32)
        # Most columns have few values, and a small hash table stays in the cache.
        for room in (min(len(self), 2048), len(self)):
            slots = np.full(2 << room.bit_length(), -1, np.int32)
            kinds = np.empty((room, 2), np.int32)
            count = code_cells(self.cells, column, likeness, slots, kinds, codes, places)
            if count >= 0:
                break
        return DistinctCells(codes, kinds[:count, 0], kinds[:count, 1], places)

    def shapes(self, column: int) -> Iterator[Shape]:
        codes, first_rows, lengths, places = self.distinct(column, BY_SHAPE)
        order, ends = np.arange(len(self)), [len(self)] * len(lengths)
        if len(lengths) > 1:
            small = codes.astype(np.uint16) if len(lengths) < 1 << 16 else codes  # sorts by radix
            order, ends = np.argsort(small, kind="stable"), np.bincount(codes).cumsum().tolist()
        data, start = self.cells.data, 0
        for place, length, end in zip(
            places[first_rows].tolist(), lengths.tolist(), ends, strict=True
        ):
            raw = masked(data[place : place + length].tobytes())
            rows, start = order[start:end], end
            yield Shape(raw.decode(errors="replace"), rows, raw, data, places[rows])


_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)


def masked(raw: bytes) -> bytes:
    return raw.translate(_ZEROS)


def padded(text: bytes | bytearray) -> np.ndarray:
    return np.frombuffer(text + b"\n" * PADDING, np.uint8)


def split_text(text: bytes | bytearray, separator: int, is_whole: bool = True) -> Grid:
    return split_padded(padded(text), separator, is_whole)


def split_padded(data: np.ndarray, separator: int, is_whole: bool = True) -> Grid:
    """Find the cells of a text. Without `is_whole` it may end within quotes."""
    head, totals = data[:_GUESS_BYTES], np.empty(4, np.int32)
    growth = 1.1 * len(data) / len(head)
    n_rows = int(max(np.count_nonzero(head == byte) for byte in b"\r\n") * growth) + 2
    n_cells = min(int(np.count_nonzero(head == separator) * growth) + n_rows, MAX_CELLS)
    while True:
        starts = np.empty(n_cells + 1, np.int32)
        firsts, filled = np.empty((2, min(n_rows, n_cells) + 1), np.int32)
        split_cells(data, separator, is_whole, starts, firsts, filled, totals)
        n_cells, n_rows, n_folded, unclosed_row = totals.tolist()
        check_limit("The table", n_cells, MAX_CELLS, "cells", "Leave out rows or columns.")
        if n_cells < len(starts) and n_rows < len(firsts):
            break
    firsts[n_rows] = n_cells
    cells = Cells(data, starts, firsts[:n_rows], np.diff(firsts[: n_rows + 1]))
    return Grid(
        cells, filled[:n_rows], np.arange(1, n_rows + 1, dtype=np.int32), n_folded, unclosed_row
    )


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def protected(text: str) -> str:
    return quoted(text) if any(mark in text for mark in '\t\r\n"') else text


def grid_of(columns: Sequence[Sequence[str]]) -> Grid:
    """A grid of cells that are already quoted where they hold a tab, a line end or a quote."""
    lines = "\n".join(map("\t".join, zip(*columns, strict=True)))
    return split_text((lines + "\n" if columns[0] else "").encode(errors="replace"), 9)
