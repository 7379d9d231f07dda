"""The words and the numbers that people write for a missing value."""

import re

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


def is_blank(text: str, among_numbers: bool = True) -> bool:
    return len(text) < 40 and category_key(text) in (
        _MARKS_AMONG_NUMBERS if among_numbers else MARKS_AMONG_WORDS
    )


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
