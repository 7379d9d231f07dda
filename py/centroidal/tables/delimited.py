"""Turns the bytes of a text file into a grid: its encoding, then its separator."""

import codecs
import re
from collections import Counter
from typing import Any

from centroidal.errors import InputError
from centroidal.tables.grid import Grid, split_text
from centroidal.tables.numerals import is_number
from centroidal.tables.reading import SEPARATORS

# Those that people really save, each with a head start on charset-normalizer's measure of mess.
# Text that is valid Unicode is hardly ever anything else.
ENCODINGS = {
    "utf_8": 3,
    "utf_16": 3,
    "cp1252": 0.05,
    "cp1251": 0,
    "gb18030": 0,
    "cp932": 0,
    "cp949": -0.05,  # it decodes most Japanese too, as clean nonsense
    "utf_16_le": 0,
    "utf_16_be": 0,
}
_HEAD_BYTES = 1 << 18
_HEAD_ROWS = 100


def find_encoding(name: str, raw: bytearray, chosen: str | None) -> str:
    if chosen:
        try:
            "".encode(chosen)
        except (LookupError, ValueError):
            raise InputError(f"There is no encoding {chosen!r}. Try utf-8 or cp1252.") from None
        return codecs.lookup(chosen).name
    from charset_normalizer import from_bytes

    matches = from_bytes(
        raw, cp_isolation=list(ENCODINGS), threshold=2.5, preemptive_behaviour=False
    )
    mess = {same: match.chaos for match in matches for same in match.could_be_from_charset}
    usable = [encoding for encoding in ENCODINGS if encoding in mess]
    if not usable:
        raise InputError(
            f"{name} is not text in a usual encoding, and no workbook. Save it as CSV in UTF-8, "
            "or give its encoding (--encoding)."
        )
    return codecs.lookup(min(usable, key=lambda each: mess[each] - ENCODINGS[each])).name


def as_utf8(name: str, raw: bytearray, encoding: str | None, decoder: Any = None) -> bytearray:
    """`raw`, recoded and without a byte-order mark. An incremental `decoder` may be given."""
    try:
        if encoding:
            raw = bytearray(decoder.decode(raw) if decoder else raw.decode(encoding), "utf-8")
    except UnicodeError as error:
        raise InputError(
            f"{name} is not {encoding} text ({error}). Choose another encoding (--encoding)."
        ) from None
    if raw.startswith(codecs.BOM_UTF8):
        del raw[:3]
    return raw


def find_separator(text: bytearray) -> str:
    """The one that gives most rows the same number of cells; on a tie, the rarest in prose."""
    if stated := re.match(rb'"?sep=(.)', text, re.IGNORECASE):
        for name, byte in SEPARATORS.items():
            if stated[1][0] == byte:
                return name
    head = text[:_HEAD_BYTES]
    lines = [line for line in head.splitlines()[:_HEAD_ROWS] if line.strip()]
    is_whole = len(head) == len(text)
    names = [name for name in ("tab", "semicolon", "bar", "comma") if SEPARATORS[name] in head]
    shares = {name: _evenness(split_text(head[:], SEPARATORS[name], is_whole)) for name in names}
    # A title or a line of notes may hold any mark, so a rarer separator may fall a little short.
    best = max(names, key=lambda name: shares[name] + 0.001 * -names.index(name), default="none")
    if best == "comma" and _is_one_column(lines):
        return "none"
    if best != "none" and shares[best] > 0.3:
        return best
    spaced = [bytes(line).decode(errors="replace").split() for line in lines[len(lines) // 2 :]]
    numbers = [sum(map(is_number, cells)) for cells in spaced]
    is_grouped = all(is_number(" ".join(cells)) for cells in spaced)
    is_even = len({len(cells) for cells in spaced}) == 1
    return "space" if is_even and min(numbers) >= 2 and not is_grouped else "none"


def _evenness(grid: Grid) -> float:
    """The share of rows that split into the commonest number of cells, or half if into another."""
    counts = grid.cells.counts[grid.filled > 0][:_HEAD_ROWS].tolist()
    split = Counter(count for count in counts if count > 1)
    return (max(split.values()) + split.total()) / 2 / len(counts) if split else 0.0


def _is_one_column(lines: list[bytearray]) -> bool:
    """Whether one name stands directly above numbers or sentences whose commas are their own."""
    if len(lines) < 2 or b"," in lines[0] or len(lines[0].split()) > 3:
        return False
    rest = [line.decode(errors="replace") for line in lines[1:]]
    is_prose = all(", " in line or "," not in line for line in rest)
    is_ragged = len({line.count(",") for line in rest[len(rest) // 2 :]}) > 1
    return all(map(is_number, rest)) or (is_prose and is_ragged and '"' not in "".join(rest))


def split_delimited(text: bytearray, separator: str, is_whole: bool = True) -> Grid:
    if separator == "space":
        return split_text(
            bytearray(re.sub(rb"(?m)^[ \t]+|[ \t]+(?=[ \t\r\n])", b"", text)), 32, is_whole
        )
    return split_text(text, SEPARATORS[separator], is_whole)
