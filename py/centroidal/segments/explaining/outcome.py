"""What each segment does on a column that had no part in forming it."""

import math
from dataclasses import dataclass

import numpy as np

from centroidal.segments.explaining.words import is_lack, is_yes
from centroidal.segments.labelling import Labelling
from centroidal.segments.preparing.features import blanks_of, cells_of, values_of
from centroidal.tables.columns import Column

_Z = 1.959964  # for 95 %


@dataclass(frozen=True)
class Estimate:
    value: float  # NaN where no row has the outcome, as is an interval that one row cannot give
    low: float
    high: float
    text: str  # "Churn 46%"
    interval: str  # "44% to 48%"

    @property
    def account(self) -> str:
        return self.text + (f" (95% interval {self.interval})" if self.interval else "")


@dataclass(frozen=True)
class OutcomeFigures:
    column: str
    overall: Estimate
    segments: list[Estimate]


def outcome_for(
    column: Column | None, labelling: Labelling, weight: Column | None = None
) -> OutcomeFigures | None:
    """Blanks are passed over."""
    if column is None:
        return None
    labels, k = labelling.labels, len(labelling.names)
    weights = np.nan_to_num(values_of(weight), posinf=0.0) if weight else None
    used = np.flatnonzero((labels >= 0) & ~blanks_of(column))
    used = used[np.argsort(labels[used], kind="stable")]
    is_category = column.role == "category"
    cells = cells_of(column)[used]
    shares = np.ones(len(used)) if weights is None else weights[used]
    is_flag = not is_category and not column.unit and bool(np.isin(cells, (0, 1)).all())
    levels = column.levels if is_category else ("0", "1")
    event = (
        _event(levels, np.bincount(cells.astype(np.intp), minlength=2))
        if is_category or is_flag
        else None
    )

    def estimate(part: slice) -> Estimate:
        own, own_weights = cells[part], shares[part]
        if not (total := math.fsum(own_weights.tolist()) if weights is not None else len(own)):
            return Estimate(math.nan, math.nan, math.nan, f"{column.name} is blank", "")
        # Kish's size, so that survey weights in the thousands claim no more than their rows do.
        size = 1 / float(np.square(own_weights / total).sum())
        if not is_category and not is_flag:
            return _mean(column, own, own_weights / total, size)
        totals = np.bincount(own.astype(np.intp), own_weights, len(levels))
        code = int(totals.argmax()) if event is None else event
        is_plain = event is not None and is_yes(levels[code])
        title = column.name if is_plain else f"{column.name} is {levels[code]}:"
        return _rate(title, min(float(totals[code] / total), 1.0), size)

    ends = np.searchsorted(labels[used], np.arange(k + 1)).tolist()
    return OutcomeFigures(
        column.name, estimate(slice(None)), [*map(estimate, map(slice, ends, ends[1:]))]
    )


def _event(levels: tuple[str, ...], counts: np.ndarray) -> int | None:
    """Of two levels, the yes or else the rarer. Of more, each segment shows its commonest."""
    if len(levels) != 2:
        return None
    return max(
        range(2),
        key=lambda code: (is_yes(levels[code]), not is_lack(levels[code], False), -counts[code]),
    )


def _rate(title: str, share: float, size: float) -> Estimate:
    """With Wilson's interval."""
    pull = _Z * _Z / size
    middle = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)
    low, high = max(middle - reach, 0.0), min(middle + reach, 1.0)
    digits = int(0 < min(share, 1 - share) < 0.1)
    return Estimate(
        share, low, high, f"{title} {share:.{digits}%}", f"{low:.{digits}%} to {high:.{digits}%}"
    )


def _mean(column: Column, values: np.ndarray, shares: np.ndarray, size: float) -> Estimate:
    mean = float((values * shares).sum())
    if (freedom := size - 1) < 1 - 1e-9:
        return Estimate(mean, math.nan, math.nan, f"{column.name} {column.spell(mean)}", "")
    reach = _student(freedom) * math.sqrt(
        float((np.square(values - mean) * shares).sum()) / freedom
    )
    low, high = mean - reach, mean + reach
    interval = f"{column.spell(low)} to {column.spell(high)}"
    return Estimate(mean, low, high, f"{column.name} {column.spell(mean)}", interval)


def _student(freedom: float) -> float:
    """The 97.5 % point of Student's t, by Fisher's expansion. That fails for the smallest two."""
    if freedom < 2.5:
        return 12.7062 if freedom < 1.5 else 4.30265
    return _Z + (2.37227 + (2.82250 + (2.55585 + 1.58953 / freedom) / freedom) / freedom) / freedom
