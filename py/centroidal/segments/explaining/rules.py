"""A short rule for each segment, in the table's own units."""

import math
from dataclasses import dataclass, replace

import numpy as np

from centroidal.segments.explaining.conditions import IS_NOT, Condition, Conditions, Test
from centroidal.segments.preparing.bitsets import as_bits, count_rows, shared_rows
from centroidal.segments.preparing.features import cells_of

_MOST_CONDITIONS = 3
# In the F score: what a further condition must add, and what a rounder bound may cost.
_LEAST_GAIN, _ROUNDING_LOSS = 0.02, 0.005


@dataclass(frozen=True)
class Term:
    column: str
    test: Test
    value: str | float  # a level, with "" for a blank; a date counts days from 1970


@dataclass(frozen=True)
class Rule:
    text: str
    terms: tuple[Term, ...]
    catches: float  # the share of the segment that passes
    purity: float  # the share of those that pass that are in the segment
    account: str  # of those two


def find_conditions(conditions: Conditions, is_member: np.ndarray) -> list[Condition]:
    """Greedily, by the F score on the sample."""
    members, size = as_bits(is_member), int(is_member.sum())
    passing, score, chosen = as_bits(np.ones(len(is_member), bool)), 0.0, list[Condition]()
    while size and len(chosen) < _MOST_CONDITIONS and len(conditions.bits):
        n_caught, n_passing = shared_rows(conditions.bits, passing & members, passing)
        scores = 2 * n_caught / (n_passing + size)
        scores[conditions.tests == IS_NOT] -= _LEAST_GAIN  # "is" reads better
        if scores[best := int(scores.argmax())] < score + _LEAST_GAIN:
            break
        chosen.append(conditions[best])
        # A later condition often lets an earlier bound be wider.
        for at in reversed(range(len(chosen))):
            others = _passing(chosen[:at] + chosen[at + 1 :], conditions.rows)
            chosen[at] = _tightened(chosen[at], conditions.rows[others], is_member[others], size)
        passing = as_bits(_passing(chosen, conditions.rows))
        score = float(2 * count_rows(passing & members) / (count_rows(passing) + size))
    return chosen


def _passing(chosen: list[Condition], rows: np.ndarray) -> np.ndarray:
    passing = np.ones(len(rows), bool)
    for condition in chosen:
        passing &= condition.holds(rows)
    return passing


def _tightened(bound: Condition, rows: np.ndarray, is_member: np.ndarray, size: int) -> Condition:
    """The roundest bound that is about as good as the best."""
    if not bound.is_bound:
        return bound
    cells = cells_of(bound.column)[rows]
    known, own = np.sort(cells[np.isfinite(cells)]), np.sort(cells[np.isfinite(cells) & is_member])
    values = np.unique(known)
    if len(values) < 2:
        return bound
    n_passing, n_own = np.searchsorted(known, values[1:]), np.searchsorted(own, values[1:])
    if bound.test == "from":
        n_passing, n_own = len(known) - n_passing, len(own) - n_own
    scores = 2 * n_own / (n_passing + size)
    best = int(scores.argmax())
    poor = np.flatnonzero(scores < scores[best] - _ROUNDING_LOSS)
    low, high = poor[poor < best].max(initial=-1) + 1, poor[poor > best].min(initial=len(scores))
    if bound.column.role != "number" or bound.column.unit == "duration":
        value = float(values[best + 1])
        is_day = bound.column.role == "date" and not bound.column.unit
        return replace(bound, value=float(math.floor(value)) if is_day else value)
    return replace(bound, value=roundest(float(values[low]), float(values[high])))


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits above `low` and up to `high`, and near their middle."""
    middle, top = low / 2 + high / 2, math.ceil(math.log10(max(abs(low), abs(high))))
    for digits in range(-min(top, 307), min(10 - top, 300)):
        for value in (round(middle, digits), round(high, digits)):
            if low < value <= high:
                return value + 0.0
    return high


def rule_of(chosen: list[Condition], rows: np.ndarray, is_member: np.ndarray) -> Rule | None:
    """With its figures on all of `rows`."""
    if not chosen:
        return None
    passing = _passing(chosen, rows)
    caught = int(np.count_nonzero(passing & is_member))
    terms = tuple(
        Term(
            each.column.name,
            each.test,
            each.level if each.column.role == "category" else each.value,
        )
        for each in chosen
    )
    size, n_passing = (max(int(np.count_nonzero(each)), 1) for each in (is_member, passing))
    # Rounded down, so that 100% means all.
    account = f"catches {100 * caught // size}%, {100 * caught // n_passing}% pure"
    return Rule(_text(chosen), terms, caught / size, caught / n_passing, account)


def _text(chosen: list[Condition]) -> str:
    by_column: dict[str, list[Condition]] = {}
    for condition in chosen:
        by_column.setdefault(condition.column.name, []).append(condition)
    return " and ".join(
        f"{name} is {' and '.join(map(_phrase, sorted(own, key=lambda each: each.test)))}"
        for name, own in by_column.items()
    )


def _phrase(condition: Condition) -> str:
    role, level = condition.column.role, condition.level or "blank"
    upward, downward = {
        "date": ("{} or later", "before {}"),
        "ordinal": ("{} or higher", "below {}"),
    }.get(role, ("{} or more", "under {}"))
    return {"is": "{}", "is not": "not {}", "from": upward, "under": downward}[
        condition.test
    ].format(level)
