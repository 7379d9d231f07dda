"""The words and the numbers that people write for a missing value."""

import functools
import re
from collections.abc import Sequence

import numpy as np

from centroidal.tables.columns import category_key

MARKS_AMONG_WORDS = frozenset(
    {"", "na", "n/a", "n.a", "nan", "nat", "null", "(null)", "\\n", "<na>", "(blank)", "?", "."}
    | {"-", "--", "---", "\N{EN DASH}", "\N{EM DASH}", "..", "#n/a", "#na", "#nv"}
    | {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!"}
)
# Among words, these may be answers in their own right.
_MARKS_AMONG_NUMBERS = MARKS_AMONG_WORDS | {
    "none",
    "nil",
    "missing",
    "unknown",
    "undefined",
    "-nan",
    "n.d",
}


_FAR_CODES = {77, 88, 97, 98, 99, 997, 998, 999, 9999, -7, -8, -9, -77, -88, -98, -99, -999}
_NEAR_CODES = {-1, -2}
RATING_STEPS = range(-5, 11)
_RATINGS = {*RATING_STEPS, *_FAR_CODES}
_FEWEST_RATINGS, _MOST_RATINGS = 10, 16


@functools.lru_cache(maxsize=1024)
def _is_mark(text: str, among_numbers: bool) -> bool:
    return category_key(text) in (_MARKS_AMONG_NUMBERS if among_numbers else MARKS_AMONG_WORDS)


def is_blank(text: str, among_numbers: bool = True) -> bool:
    return len(text) < 40 and _is_mark(text, among_numbers)


def find_sentinel(values: np.ndarray) -> tuple[float, int] | None:
    """An extreme that looks like a code for "not measured", and how often it occurs."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    for value in (float(low), float(high)):
        has_nines = re.fullmatch(r"-99+(\.9+)?|999+(\.9+)?", f"{value:.12g}") is not None
        if low == high or not (has_nines or (value < 0 and value % 100 == 0)):
            continue
        others = values[(values != value) & ~np.isnan(values)]
        count = int(np.count_nonzero(values == value))
        least, most = others.min(), others.max()
        gap = least - value if value < 0 else value - most
        # Crossing zero is as telling as a wide gap: counts and amounts are not negative.
        stands_apart = gap > most - least or (value < 0 <= least)
        if stands_apart and len(others) >= 5 and (has_nines or count >= 2):
            return value, count
    return None


def rating_codes(values: np.ndarray) -> tuple[float, ...] | None:
    """For a column of ratings, the codes for "don't know" that lie outside its scale; else None."""
    if any(value not in _RATINGS and value == value for value in values[:64].tolist()):
        return None
    found, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    tally = dict(zip(found.tolist(), counts.tolist(), strict=True))
    if counts.sum() < _FEWEST_RATINGS or len(tally) > _MOST_RATINGS or np.any(found % 1):
        return None
    scale = [value for value in tally if value not in _FAR_CODES]
    if 9 in scale and (top := max((v for v in scale if v not in (8, 9)), default=9)) <= 7:
        # Counts thin out towards their largest value, where ratings stop at a step that is used.
        is_cut_off = top in tally and tally[top] >= counts.sum() / 25 and min(scale) >= 0
        if is_cut_off and top < 9 - (3 if 8 in scale else 1) and top != 6 and 10 not in scale:
            scale = [value for value in scale if value <= top]
    steps = [value for value in scale if value not in _NEAR_CODES]
    if steps and min(steps) >= 0 and max(steps) >= (3 if min(steps) else 4):
        # Without a 0, or with just -1 below it, the scale does not run on into the negatives.
        is_apart = min(steps) > 0 or [value for value in scale if value < 0] == [-1]
        scale = steps if is_apart else scale
    is_unbroken = len(scale) >= 2 and len(scale) >= (scale[-1] - scale[0]) / 2
    if not is_unbroken or scale[0] not in RATING_STEPS or scale[-1] not in RATING_STEPS:
        return None
    codes = tuple(value for value in tally if value not in scale)
    return codes if 2 * sum(tally[code] for code in codes) < counts.sum() else None


def blank_numbers(marks: Sequence[str]) -> list[float]:
    """Those of the marks for a blank that are numbers."""
    numeral = r"[-+]?[0-9]+([.,][0-9]+)?([eE][-+]?[0-9]+)?"
    return [float(mark.replace(",", ".")) for mark in marks if re.fullmatch(numeral, mark)]
