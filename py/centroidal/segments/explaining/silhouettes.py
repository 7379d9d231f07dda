"""How well the rows of each segment fit it."""

from dataclasses import dataclass

import numpy as np

from centroidal.metrics.silhouette import silhouette
from centroidal.rows.distinct import sample_rows
from centroidal.rows.metric import Metric
from centroidal.segments.choosing.sweep import SCORED_ROWS
from centroidal.work import Work

_DRAWN_ROWS = 100_000  # from which each segment, however small, gives its share


@dataclass(frozen=True)
class Silhouettes:
    score: float
    values: list[np.ndarray]  # for each segment, its rows' silhouettes from the greatest down
    note: str


def find_silhouettes(
    points: np.ndarray, labels: np.ndarray, weights: np.ndarray | None, metric: Metric, k: int
) -> Work[Silhouettes | None]:
    """One cluster has none. The sample ignores the order of the rows."""
    kept = labels >= 0 if weights is None else (labels >= 0) & (weights > 0)
    if (is_blank := metric.blanks(points)) is not None:
        kept &= ~is_blank
    rows = np.flatnonzero(kept)
    if (n_rows := len(rows)) > SCORED_ROWS:
        drawn = sample_rows(points, None, _DRAWN_ROWS)
        rows = drawn[kept[drawn]]
    if not 1 < np.count_nonzero(np.bincount(labels[rows])) < len(rows):
        return None
    found = yield from silhouette(
        points[rows],
        labels[rows],
        None if weights is None else weights[rows],
        metric=metric.name,
        sample_size=SCORED_ROWS,
    )
    own = labels[rows[found.rows]]
    values = [-np.sort(-found.values[own == j]) for j in range(k)]
    note = f"From a sample of {len(own):,} of the {n_rows:,} rows." * (len(own) < n_rows)
    return Silhouettes(found.score, values, note)
