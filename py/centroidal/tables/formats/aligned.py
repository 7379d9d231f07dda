"""Columns that are lined up with spaces, as programs print them."""

import re
from itertools import pairwise

import numpy as np

from centroidal.tables.grid import quoted
from centroidal.tables.inference.numerals import is_number
from centroidal.tables.structure.header import REMARK

_LONGEST_LINE, _LONGEST_PREAMBLE = 2000, 20
_WIDE_SPACE = re.compile("  +")


def find_cuts(lines: list[str]) -> tuple[int, list[int]]:
    """The table's first line, and where its columns after the first begin, if it has any."""
    longest, n_above = max(map(len, lines), default=0), min(len(lines) // 2, _LONGEST_PREAMBLE)
    if (
        len(lines) < 3
        or longest > _LONGEST_LINE
        or 2 * sum("  " in line.strip() for line in lines) < len(lines)
    ):
        return 0, []
    is_inked = np.zeros(longest, bool)
    for start in range(n_above, len(lines), 4096):
        is_inked |= _ink(lines[start : start + 4096], longest)
    first = n_above
    # A title above the table would close the gaps between its columns.
    while first:
        line, gaps = lines[first - 1], _gaps(is_inked)
        more = is_inked | _ink([line], longest)
        is_prose = "  " not in line.strip() and len(line.split()) > len(gaps) + 1
        if is_prose or any(more[start:stop].all() for start, stop in gaps if stop - start > 1):
            break
        is_inked, first = more, first - 1
    body = lines[n_above:][:50]
    gaps = [(0, 0), *_gaps(is_inked), (longest, longest)]

    def holds_numbers(left: int, right: int) -> bool:
        return bool(lines[first][left:right].strip()) and all(
            is_number(cell) or not cell for line in body for cell in [line[left:right].strip()]
        )

    # One space may just part the words of a name, or a date from its time.
    cuts = [
        stop
        for (_, left), (start, stop), (right, _) in zip(gaps, gaps[1:], gaps[2:], strict=False)
        if stop - start > 1
        or holds_numbers(stop, right)
        or (holds_numbers(left, start) and lines[first][stop:].strip())
    ]
    spans = list(pairwise([0, *cuts, None]))
    n_uncut = sum(any("  " in line[start:stop].strip() for start, stop in spans) for line in body)
    return first, cuts if 4 * n_uncut < len(body) else []


def has_wide_spaces(lines: list[str]) -> bool:
    """Whether runs of two spaces or more part the rows evenly, though in no fixed places."""
    counts = {
        len(_WIDE_SPACE.findall(line.strip()))
        for line in lines[min(len(lines) // 2, _LONGEST_PREAMBLE) :]
    }
    return len(lines) > 3 and len(counts) == 1 and min(counts) > 0


def _ink(lines: list[str], width: int) -> np.ndarray:
    letters = np.array(["" if REMARK.match(line) else line for line in lines], f"U{width}")
    return letters.view(np.uint32).reshape(len(lines), width).max(axis=0) > ord(" ")


def _gaps(is_inked: np.ndarray) -> list[tuple[int, int]]:
    return [gap.span() for gap in re.finditer(b"(?<=\1)\0+(?=\1)", is_inked.tobytes())]


def with_single_spaces(text: str) -> bytes | None:
    """The same cells, quoted and one space apart, if they are lined up."""
    lines = text.splitlines()
    filled = [number for number, line in enumerate(lines) if line.strip()]
    first, cuts = find_cuts([lines[number] for number in filled])
    if not cuts and not has_wide_spaces([lines[number] for number in filled]):
        return None
    spans = list(pairwise([0, *cuts, None]))
    rows = (
        [line]
        if number < filled[first]
        else [line[start:stop] for start, stop in spans]
        if cuts
        else _WIDE_SPACE.split(line.strip())
        for number, line in enumerate(lines)
    )
    return "\n".join(" ".join(quoted(cell.strip()) for cell in row) for row in rows).encode()
