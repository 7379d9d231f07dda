"""What is said of topics: their cards, the themes above them, and their course over the months."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from centroidal.rows.algebra import multiply
from centroidal.rows.metric import COSINE
from centroidal.segments.explaining.cards import Card
from centroidal.segments.labelling import Labelling
from centroidal.segments.preparing.features import values_of
from centroidal.segments.topics.choosing import fit_topics
from centroidal.segments.topics.phrases import TRUE_OF_MOST, PhraseFinder, stem
from centroidal.support.wording import capitalised, numbered
from centroidal.work import Progress, Work

OTHER = "Other"
_LONGEST_EXAMPLE, _LONGEST_NAME, _FEWEST_WORDS = 200, 60, 4
# By meaning, texts may agree without sharing a word. They do if they are nearly as close as most.
_COHESIVE = 0.85
_TELLING = 0.5  # the precision below which a typical text says more than the phrase
_FEWEST_THEMED, _MOST_MONTHS = 9, 60


@dataclass(frozen=True)
class Theme:
    name: str
    topics: list[int]


@dataclass(frozen=True)
class Trend:
    column: str
    months: list[str]
    counts: list[list[int]]  # for each topic


def topic_cards(
    finder: PhraseFinder,
    texts: Sequence[str],
    labelling: Labelling,
    terms: Sequence[list[str]],
    by_meaning: bool,
) -> Work[list[Card]]:
    labels, distances = labelling.labels, labelling.distances
    order = np.lexsort((np.nan_to_num(distances), labels))
    groups = np.split(order, np.searchsorted(labels[order], np.arange(len(terms))))[1:]
    closeness = [1 - float(distances[own].sum() / max(len(own), 1)) for own in groups]
    cards, least = [], _COHESIVE * float(np.median(closeness))
    for j, own in enumerate(groups):
        yield Progress("Naming the topics", j / len(groups))
        phrase, traits = finder.find(own), [f"Top terms: {', '.join(terms[j])}"] * bool(terms[j])
        is_cohesive = by_meaning and closeness[j] >= least
        is_named = phrase.share >= TRUE_OF_MOST and (
            phrase.precision >= _TELLING or not is_cohesive
        )
        nearest = [texts[row] for row in (own[phrase.bearers] if is_named else own)[:10].tolist()]
        example = next(
            (text for text in nearest if len(text.split()) >= _FEWEST_WORDS), "".join(nearest[:1])
        )
        sentence = f"For example: “{_opening(example, _LONGEST_EXAMPLE)}”" * bool(example)
        if is_named:
            sentence += f" {math.floor(100 * phrase.share)}% have the key words of the name."
            cards.append(Card(capitalised(phrase.text), sentence, traits, share=phrase.share))
        elif is_cohesive and example:
            name = f"“{_opening(min(nearest[:4], key=len), _LONGEST_NAME)}”"
            cards.append(
                Card(name, f"{sentence} They agree in meaning more than in words.", traits)
            )
        else:
            cards.append(Card(OTHER, f"No words are common to most of these. {sentence}", traits))
    return _told_apart(cards, terms)


def _opening(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most].rsplit(" ", 1)[0] + "…"


def _told_apart(cards: list[Card], terms: Sequence[list[str]]) -> list[Card]:
    names = [card.name for card in cards]
    for j, card in enumerate(cards):
        twins = [at for at, other in enumerate(cards) if other.name == card.name and at != j]
        shared = {
            stem(word)
            for word in (
                *card.name.casefold().split(),
                *(term for at in twins for term in terms[at][:3]),
            )
        }
        own = [term for term in terms[j] if stem(term) not in shared]
        if twins and own:
            names[j] = f"{card.name} ({'some' if card.name == OTHER else 'also'} “{own[0]}”)"
    return [replace(card, name=name) for card, name in zip(cards, numbered(names), strict=True)]


def find_themes(
    finder: PhraseFinder,
    centers: np.ndarray,
    labels: np.ndarray,
    cards: Sequence[Card],
    terms: Sequence[list[str]],
    seed: int | None,
) -> Work[list[Theme]]:
    """Many topics under a few themes, the largest first. Leftovers come last."""
    real = np.flatnonzero(
        [card.share is not None or not card.name.startswith(OTHER) for card in cards]
    )
    if len(real) < _FEWEST_THEMED:
        return []
    # Topics share few words, so they are compared by which other topics they are near.
    units = COSINE.embed(centers[real])
    likeness = yield from multiply(units, units.T)
    np.fill_diagonal(likeness, 0)
    np.fill_diagonal(likeness, likeness.max(axis=1).clip(1e-6))
    fit = yield from fit_topics(
        COSINE.embed(likeness.clip(0)), round(math.sqrt(len(real))), seed, 0.3
    )
    sizes, themes = np.bincount(labels + 1, minlength=len(cards) + 1)[1:], list[Theme]()
    for own in sorted(
        (real[fit.labels == j] for j in np.unique(fit.labels)), key=lambda own: -sizes[own].sum()
    ):
        phrase = finder.find(np.flatnonzero(np.isin(labels, own)), 1)
        largest = own[np.argsort(-sizes[own], kind="stable")]
        leading = [*dict.fromkeys(word for j in largest for word in terms[j][:1])]
        name = phrase.text
        if phrase.share < TRUE_OF_MOST or capitalised(name) in (each.name for each in themes):
            name = ", ".join(leading[:3]) + " and more" * (len(leading) > 3)
        themes.append(Theme(capitalised(name), own.tolist()))
    rest = sorted({*range(len(cards))} - {*real.tolist()})
    return themes + [Theme(OTHER, rest)] * bool(rest)


def find_trend(labelling: Labelling) -> Trend | None:
    """By the first column of dates that spans two months or more; at most its last five years."""
    for column in labelling.table.columns:
        if column.role != "date" or column.unit:
            continue
        rows = np.flatnonzero(np.isfinite(values_of(column)) & (labelling.labels >= 0))
        days = np.floor(values_of(column)[rows]).astype(np.int64).astype("datetime64[D]")
        months = days.astype("datetime64[M]").astype(np.int64)
        if len(rows) and months.min() < (last := int(months.max())):
            first = max(int(months.min()), last - _MOST_MONTHS + 1)
            counts = np.zeros((len(labelling.names), last - first + 1), np.int64)
            kept = months >= first
            np.add.at(
                counts, (labelling.labels[rows[kept]], (months[kept] - first).astype(np.intp)), 1
            )
            names = np.arange(first, last + 1, dtype=np.int64).astype("datetime64[M]").astype(str)
            return Trend(column.name, names.tolist(), counts.tolist())
    return None
