"""Names for segments, from traits that each tell something new."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from centroidal.segments.explaining.conditions import IS, IS_NOT, UNDER, Condition, Conditions
from centroidal.segments.explaining.rules import roundest
from centroidal.segments.explaining.words import is_lack, joined, level_words, subject_of
from centroidal.segments.preparing.bitsets import as_bits, count_rows, shared_rows
from centroidal.segments.preparing.features import cells_of
from centroidal.support.wording import capitalised, numbered
from centroidal.tables.columns import Column

NOTABLE, EXTREME = 0.3, 1.5  # deviations
_USUAL_PARTS, _MOST_PARTS = 2, 4
# A trait is true of most of its segment. Its worth is that share, less the share of the others
# that have it too: those whom the earlier traits have not yet ruled out.
MOST, _LEAST_WORTH, _WORTH_A_THIRD = 0.7, 0.15, 0.5
# A third trait is added while the name fits this many outsiders for each member.
_CONFUSED, _TOLD_APART = 0.5, 0.05
# A level says more than a bound, and what a segment has more than what it lacks. A bound that
# most rows pass says least.
_HIGH, _LOW, _LACKING, _COMMON = 0.8, 0.72, 0.75, 0.6
_HALF, _MOSTLY = 0.55, 0.8  # a level that fewer have is told with "mostly", and liked less
_FEW_VALUES, _WIDER = 6, 1.1


@dataclass(frozen=True)
class _Part:
    lead: str  # "high"; the parts of a name share it
    words: str


class Namer:
    """`labels` are those of the conditions' rows, and `effects` has each segment's, by column."""

    def __init__(
        self, conditions: Conditions, labels: np.ndarray, effects: dict[str, list[float]]
    ) -> None:
        self._conditions, self._labels, self._effects = conditions, labels, effects
        self._liking = np.where(conditions.tests == UNDER, _LOW, _HIGH)
        self._liking[
            shared_rows(conditions.bits, as_bits(np.ones(len(labels), bool)))[0]
            > MOST * len(labels)
        ] = _COMMON
        self._liking[conditions.tests == IS_NOT] = 0
        for place in np.flatnonzero(conditions.tests == IS).tolist():
            level = conditions[place].level
            self._liking[place] = _LACKING if not level or is_lack(level, level == "0") else 1

    def _best(
        self, segment: int, others: np.ndarray, chosen: list[int], least: float
    ) -> tuple[int | None, float]:
        """The trait that best tells the segment from `others`, and how many of those are left."""
        conditions, members = self._conditions, as_bits(self._labels == segment)
        n_members, n_others = max(count_rows(members), 1), max(count_rows(others), 1)
        shares, elsewhere = shared_rows(conditions.bits, members, others) / [
            [n_members],
            [n_others],
        ]
        worths = (shares - elsewhere) * self._liking
        worths[shares < MOST] *= (
            _MOSTLY * ((shares > _HALF) & (conditions.tests == IS))[shares < MOST]
        )
        for place in chosen:  # a column comes again only to close a range
            is_again = conditions.tests == conditions.tests[place]
            worths[(conditions.owners == conditions.owners[place]) & is_again] = 0
        while worths.max(initial=0) >= least:
            if not self._is_vague(segment, best := int(worths.argmax())):
                return best, n_others / n_members
            worths[conditions.owners == conditions.owners[best]] = 0
        return None, n_others / n_members

    def _is_vague(self, segment: int, place: int) -> bool:
        """A range that most of all rows lie in says nothing of a segment that has few of them."""
        condition = self._conditions[place]
        cells = cells_of(condition.column)[self._conditions.rows]
        if (
            not condition.is_bound
            or np.count_nonzero(self._labels == segment) > MOST * len(cells)
            or abs(self._effects[condition.column.name][segment]) >= 2 * NOTABLE
        ):
            return False
        low, _, high = _tenths(cells[self._labels == segment])
        return int(np.count_nonzero((cells >= low) & (cells <= high))) > MOST * len(cells)

    def traits(self, segment: int) -> list[int]:
        """Places among the conditions."""
        conditions, chosen = self._conditions, list[int]()
        everyone = others = as_bits(self._labels != segment)
        while (n_parts := len({conditions.owners[each] for each in chosen})) <= _USUAL_PARTS:
            is_third = n_parts == _USUAL_PARTS
            best, left = self._best(
                segment, others, chosen, _WORTH_A_THIRD if is_third else _LEAST_WORTH
            )
            if is_third and left < _CONFUSED:
                break
            if n_parts == 1 and (best is None or left < _TOLD_APART):
                best, _ = self._best(segment, everyone, chosen, _WORTH_A_THIRD)
            if best is None:
                break
            chosen.append(best)
            others = others & conditions.bits[best]
        return chosen

    def names(self, traits: list[list[int]]) -> list[str]:
        """Twins get a trait that tells them apart, or figures in place of "high" and "low"."""
        names = [self._name(j, each, False) for j, each in enumerate(traits)]
        for in_figures in (False, True):
            for twins in _twins(names):
                for j in twins:
                    others = as_bits(np.isin(self._labels, [each for each in twins if each != j]))
                    best, _ = self._best(j, others, traits[j], _WORTH_A_THIRD)
                    traits[j] += [best] if best is not None and not in_figures else []
                    names[j] = self._name(j, traits[j], in_figures)
        return numbered(names)

    def _name(self, segment: int, places: list[int], in_figures: bool) -> str:
        by_column = {self._conditions.owners[each]: each for each in places[::-1]}
        chosen = [self._conditions[each] for each in places if each in by_column.values()]
        leads: dict[str, list[str]] = {}
        for condition in chosen[:_MOST_PARTS]:
            part = self._part(segment, condition, in_figures)
            leads.setdefault(part.lead or f"\0{part.words}", []).append(part.words)
        return capitalised(
            ", ".join(
                words[0] if lead[0] == "\0" else f"{lead} {joined(words)}"
                for lead, words in leads.items()
            )
            or ("all round the others" if self._surrounds(segment) else "near the average")
        )

    def _surrounds(self, segment: int) -> bool:
        """Whether it is more widely spread than all rows are, as an outer ring is."""
        ratios = []
        for column in self._conditions.columns:
            if column.role == "number":
                cells = cells_of(column)[self._conditions.rows]
                is_known = np.isfinite(cells)
                offsets = np.abs(cells[is_known] - cells[is_known].mean())
                own = offsets[self._labels[is_known] == segment]
                ratios += [own.mean() / offsets.mean()] if len(own) and offsets.any() else []
        return bool(ratios) and float(np.mean(ratios)) > _WIDER

    def _part(self, segment: int, condition: Condition, in_figures: bool) -> _Part:
        column, subject = condition.column, subject_of(condition.column.name)
        cells = cells_of(column)[self._conditions.rows]
        values = np.unique(cells[np.isfinite(cells)])
        if not condition.is_bound:
            levels = column.levels or tuple(map(column.spell_round, values.tolist()))
            share = condition.holds(self._conditions.rows[self._labels == segment]).mean()
            return _Part(
                "mostly" * bool(share < MOST), level_words(column.name, condition.level, levels)
            )
        own = np.sort(cells[(self._labels == segment) & np.isfinite(cells)])
        low, middle, high = _tenths(own)
        effect = self._effects[column.name][segment] * (1 if condition.test == "from" else -1)
        if column.spelling.scale:
            return _Part("", f"{subject.words}: {column.spell_round(middle)}")
        if own[len(own) * 3 // 4] == 0 == values[0]:
            return _Part("", f"no {subject.words}")
        is_counted = len(values) <= _FEW_VALUES and not (values % 1).any()
        if is_counted and not in_figures:
            if values[0] == 0 and (condition.test, condition.value) == ("from", values[1]):
                return _Part("with", subject.words)
            low, high = own[[len(own) // 5, -1 - len(own) // 5]].tolist()
        is_told = subject.is_told_in_figures or column.role == "date" or is_counted
        if in_figures or is_told or effect <= -NOTABLE:
            return _Part("", f"{subject.words} {_span(column, low, high)}")
        if effect < NOTABLE:
            return _Part("mid-range", subject.words)
        down, up = ("few", "many") if subject.is_count else ("low", "high")
        return _Part(
            "very " * (effect >= EXTREME) + (up if condition.test == "from" else down),
            subject.words,
        )


def _tenths(values: np.ndarray) -> list[float]:
    """The first, the fifth and the ninth."""
    known = np.sort(values[np.isfinite(values)])
    return [*known[[len(known) // 10, len(known) // 2, -1 - len(known) // 10]].tolist()]


def _span(column: Column, low: float, high: float) -> str:
    """Where four fifths of the segment lie, rounded outwards."""
    if column.role == "number" and column.unit != "duration" and (slack := (high - low) / 16):
        is_whole = high - low < 100 and low % 1 == high % 1 == 0
        low, high = (
            (low, high)
            if is_whole
            else (-roundest(-low - slack, -low + slack), roundest(high - slack, high + slack))
        )
    ends = dict.fromkeys(map(column.spell_round, (low + 0.0, high)))
    return (" to " if low < 0 or column.role == "date" else "\N{EN DASH}").join(ends)


def _twins(names: Sequence[str]) -> list[list[int]]:
    places: dict[str, list[int]] = {}
    for j, name in enumerate(names):
        places.setdefault(name, []).append(j)
    return [each for each in places.values() if len(each) > 1]
