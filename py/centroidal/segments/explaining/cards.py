"""What is said of each segment: its name, a sentence, a rule and its strongest traits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from centroidal.rows.distinct import sample_rows
from centroidal.segments.explaining.conditions import Conditions
from centroidal.segments.explaining.naming import NOTABLE, Namer
from centroidal.segments.explaining.profiles import Measure, Profile
from centroidal.segments.explaining.rules import Rule, find_conditions, rule_of
from centroidal.segments.explaining.words import subject_of
from centroidal.segments.preparing.learning import Prepared
from centroidal.support.wording import capitalised, listed
from centroidal.work import Progress, Work

MOST_NAMED, _MOST_COLUMNS = 256, 32
_SAMPLED_ROWS, _FEWEST_SAMPLED = 3_000, 20  # in all, and of each segment
_MOST_TRAITS, _CLAUSES = 4, 2
_LEAST_LIFT, _PURE = 1.05, 0.95


@dataclass(frozen=True)
class Card:
    name: str
    sentence: str = ""
    traits: Sequence[str] = ()
    rule: Rule | None = None
    share: float | None = None  # of a topic's texts, that have the words of its name


def find_cards(
    prepared: Prepared, profiles: Sequence[Profile], labels: np.ndarray, k: int
) -> Work[list[Card]]:
    """For the prepared points' `labels`."""
    forming = {
        profile.column: profile for profile in profiles if profile.forms and profile.measures
    }
    if not forming or k > MOST_NAMED:
        return [Card(f"Cluster {j}") for j in range(k)]
    columns = {column.name: column for column in prepared.selection.forming}
    places, rows, neutral = (
        _sample(prepared, labels, k),
        prepared.encoded.rows,
        prepared.repeats.levels,
    )
    conditions = Conditions(
        [columns[name] for name in forming][:_MOST_COLUMNS], rows[places], neutral
    )
    effects = {name: profile.measures[0].effects for name, profile in forming.items()}
    namer = Namer(conditions, labels[places], effects)
    named = [namer.traits(j) for j in range(k)]
    cards = []
    for j, name in enumerate(namer.names(named) if k > 1 else ["All rows"]):
        yield Progress("Naming the segments", j / k)
        notable = _notable(forming, j, neutral)
        told = dict.fromkeys([*(conditions[each].column.name for each in named[j]), *notable])
        measures = [(each, notable.get(each, forming[each].measures[0])) for each in told]
        measures = [pair for pair in measures if pair[0] in notable or pair[1].level is None]
        chosen = find_conditions(conditions, labels[places] == j) if k > 1 else []
        rule = rule_of(chosen, rows, labels == j)
        # One that is no purer than the whole table says nothing.
        if rule and rule.purity < min(_LEAST_LIFT * np.mean(labels == j), _PURE):
            rule = None
        cards.append(
            Card(
                name,
                _sentence(dict(measures[: max(_CLAUSES, len(named[j]))]), j),
                [_trait(each, measure, j) for each, measure in notable.items()][:_MOST_TRAITS],
                rule,
            )
        )
    return cards


def _sample(prepared: Prepared, labels: np.ndarray, k: int) -> np.ndarray:
    parts = [prepared.sample[:_SAMPLED_ROWS]]
    if len(labels) > len(parts[0]):
        drawn = np.bincount(labels[parts[0]] + 1, minlength=k + 1)[1:]
        for j in np.flatnonzero(drawn < _FEWEST_SAMPLED).tolist():
            if len(own := np.flatnonzero(labels == j)):
                parts.append(own[sample_rows(prepared.encoded.points[own], None, _FEWEST_SAMPLED)])
    return np.concatenate(parts)


def _notable(
    forming: dict[str, Profile], segment: int, neutral: dict[str, list[str]]
) -> dict[str, Measure]:
    """The segment's departures from the average, the strongest first."""
    found: list[tuple[float, int, str, Measure]] = []
    for name, profile in forming.items():
        measure = max(profile.measures, key=lambda measure: round(measure.effects[segment], 9))
        effect = measure.effects[segment]
        strength = abs(effect) if measure.level is None else effect
        if strength >= NOTABLE and measure.level not in neutral.get(name, ()):
            found.append((-round(strength, 9), len(found), name, measure))
    return {name: measure for *_, name, measure in sorted(found)}


def _trait(column: str, measure: Measure, segment: int) -> str:
    subject = column if measure.level is None else f"{column} is {measure.level}"
    return f"{subject}: {measure.shown[segment]} (overall {measure.overall})"


def _sentence(measures: dict[str, Measure], segment: int) -> str:
    clauses, averages = [], []
    for column, measure in measures.items():
        subject, overall = subject_of(column).words, measure.overall.rpartition("≈ ")[2]
        _, is_answer, shown = measure.shown[segment].rpartition("≈ ")
        if measure.level is not None:
            clauses.append(f"{subject} is {measure.level} for {shown} ({overall} overall)")
        elif is_answer:
            clauses.append(f"{subject} is typically {shown} ({overall} overall)")
        else:
            averages.append(
                f"{shown} in {'birth' if subject == 'born' else subject} ({overall} overall)"
            )
    clauses += [f"they average {listed(averages)}"] * bool(averages)
    return capitalised("; ".join(clauses) + "." * bool(clauses))
