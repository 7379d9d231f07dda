"""Names for RFM segments, where "high Recency" would suggest the opposite of what it means."""

from collections.abc import Sequence

import numpy as np

from centroidal.segments.explaining.naming import MOST
from centroidal.segments.preparing.features import values_of
from centroidal.support.wording import capitalised, numbered
from centroidal.tables.table import Table

# Where a segment's median customer ranks among all: up to each share, that word.
_RECENCY = ((0.5, "recent"), (0.6, ""), (0.8, "fading"), (1, "lapsed"))
_FREQUENCY = ((0.6, "occasional"), (0.8, "regular"), (1, "frequent"))
_MONETARY = ((0.2, "small spenders"), (0.7, "buyers"), (0.9, "big spenders"), (1, "top spenders"))


def customer_names(customers: Table, labels: np.ndarray, k: int) -> list[str]:
    figures = [values_of(customers.column(name)) for name in ("Recency", "Frequency", "Monetary")]
    ranked = [np.sort(values) for values in figures]
    names, medians = [], []
    for j in range(k):
        rows = np.flatnonzero(labels == j)
        medians.append([float(np.median(values[rows])) if len(rows) else 0.0 for values in figures])
        when, how_often, who = map(_word, (_RECENCY, _FREQUENCY, _MONETARY), ranked, medians[j])
        if np.count_nonzero(figures[1][rows] <= 1) >= MOST * len(rows):
            how_often = "one-time"
        names.append(capitalised(" ".join(filter(None, (when, how_often, who)))))
    return numbered(
        [
            f"{name}, about {medians[j][2]:,.0f} each" if names.count(name) > 1 else name
            for j, name in enumerate(names)
        ]
    )


def _word(scale: Sequence[tuple[float, str]], ranked: np.ndarray, value: float) -> str:
    rank = (np.searchsorted(ranked, value) + np.searchsorted(ranked, value, "right")) / 2
    return next(word for share, word in scale if rank <= share * len(ranked))
