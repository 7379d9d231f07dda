"""Turns the bytes of a text file into a grid, by whatever separates its cells."""

import codecs
import re
from collections import Counter

import numpy as np

from centroidal.support.errors import InputError
from centroidal.tables.formats.aligned import find_cuts, has_wide_spaces, with_single_spaces
from centroidal.tables.formats.encodings import encoding_notes, find_encoding, recoder
from centroidal.tables.formats.quotes import split_with_quotes
from centroidal.tables.grid import Grid, padded, split_padded, split_text
from centroidal.tables.inference.numerals import is_number
from centroidal.tables.kernels.cells import PADDING
from centroidal.tables.options import SEPARATORS, ReadOptions
from centroidal.tables.source import Source

_OTHER_FORMATS = {
    rb"%PDF": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a": "a compressed archive",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|table|\?xml)": "a web page or XML",
    rb'\s*(\[\s*)?\{\s*"[^"]*"\s*:': "JSON",
}
_ONE_NAME = re.compile(r"(?i)\w+ (code|number|no\.?)")  # whose cells may have a space in them too
_HEAD_BYTES, _HEAD_ROWS = 1 << 20, 100


def read_delimited(name: str, data: np.ndarray, reading: ReadOptions) -> Source:
    """`data` is the whole file, padded."""
    raw, opening = data[:-PADDING], data[:400].tobytes()
    for pattern, kind in _OTHER_FORMATS.items():
        if re.match(pattern, opening):
            raise InputError(f"{name} is {kind}, not a table. Give a CSV file or a workbook.")
    encoding = find_encoding(name, raw, reading.encoding)
    if encoding != "utf-8" or reading.encoding:
        data = padded(recoder(name, encoding)(raw.data))
    data = without_mark(data)
    separator = reading.separator or find_separator(data[:-PADDING])
    has_mark, notes = (
        opening.startswith(codecs.BOM_UTF8),
        encoding_notes(encoding, reading.encoding),
    )
    grid, faults = split_delimited(data, separator)
    return Source(grid, encoding, separator, has_mark, notes=(*notes, *faults))


def without_mark(data: np.ndarray) -> np.ndarray:
    return data[3:] if data[:3].tobytes() == codecs.BOM_UTF8 else data


def find_separator(text: np.ndarray) -> str:
    """The one that gives most rows the same number of cells; on a tie, the rarest in prose."""
    head = re.match(rb"(?:[\r\n]*[^\r\n]+){0,%d}" % _HEAD_ROWS, text[:_HEAD_BYTES].tobytes())[0]  # type: ignore[index]
    if stated := re.match(rb'"?sep=(.)', head, re.IGNORECASE):
        for name, byte in SEPARATORS.items():
            if stated[1][0] == byte:
                return name
    is_whole = len(head) + 2 >= len(text)
    names = [name for name in ("tab", "semicolon", "bar", "comma") if SEPARATORS[name] in head]
    shares = {name: _evenness(split_text(head, SEPARATORS[name], is_whole)) for name in names}
    best = max(names, key=shares.__getitem__, default="none")
    lines = [line.decode(errors="replace") for line in head.splitlines() if line.strip()]
    if not names and lines and _ONE_NAME.fullmatch(lines[0].strip()):
        return "none"
    is_in_numbers = best == "comma" and not re.search(rb"\D,|,\D", head) and shares[best] < 1
    if (best == "none" or shares[best] <= 0.3 or is_in_numbers) and (
        find_cuts(lines)[1] or has_wide_spaces(lines)
    ):
        return "space"
    if best == "comma" and _is_one_column(lines):
        return "none"
    if best != "none" and shares[best] > 0.3:
        return best
    spaced = [line.split() for line in lines[len(lines) // 2 :][-10:]]
    is_even = len({len(cells) for cells in spaced}) == 1
    has_numbers = all(sum(map(is_number, cells[:50])) >= 2 for cells in spaced)
    is_grouped = all(is_number(" ".join(cells)) for cells in spaced)
    return "space" if is_even and has_numbers and not is_grouped else "none"


def _evenness(grid: Grid) -> float:
    """The share of rows that split into the commonest number of cells, or half if into another."""
    counts = grid.cells.counts[grid.filled > 0].tolist()
    split = Counter(count for count in counts if count > 1)
    return (max(split.values()) + split.total()) / 2 / len(counts) if split else 0.0


def _is_one_column(lines: list[str]) -> bool:
    """Whether one name stands directly above numbers or sentences whose commas are their own."""
    if len(lines) < 2 or "," in lines[0] or len(lines[0].split()) > 3:
        return False
    rest = lines[1:]
    is_prose = all(", " in line or "," not in line for line in rest)
    is_ragged = len({line.count(",") for line in rest[len(rest) // 2 :]}) > 1
    is_unquoted = not any(line.startswith('"') for line in rest)
    return all(map(is_number, rest)) or (is_prose and is_ragged and is_unquoted)


def split_delimited(
    data: np.ndarray, separator: str, is_whole: bool = True
) -> tuple[Grid, list[str]]:
    """The cells, and notes on what was amiss."""
    if separator == "space":
        single = re.sub(rb"(?m)^[ \t]+|[ \t]+(?=[ \t\r\n])", b"", data.data)
        grid = split_padded(np.frombuffer(single, np.uint8), SEPARATORS[separator], is_whole)
        is_even = len(np.unique(grid.filled[grid.filled > 0])) <= 1
        text = "" if is_even or not is_whole else str(data[:-PADDING].data, "utf-8", "replace")
        aligned = with_single_spaces(text)
        return split_text(aligned, SEPARATORS[separator]) if aligned else grid, []
    return split_with_quotes(data, SEPARATORS[separator], is_whole)
