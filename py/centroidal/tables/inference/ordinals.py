"""Categories whose levels have an order become numbers, one for each step of their scale."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from reprlib import repr as shortened

import numpy as np

from centroidal.support.errors import Note
from centroidal.support.wording import listed
from centroidal.tables.columns import Column, Request, category_key
from centroidal.tables.inference.answers import Place, band_of, is_no_answer, numbered, places_of
from centroidal.tables.options import Answer

_FEWEST_STEPS, _MOST_STEPS = 3, 30
_OWN = ""  # the family of a scale that no other column shares


def with_scales(columns: Sequence[Column], requests: Sequence[Request]) -> list[Column]:
    """Columns of one family of answers share the steps that any of them has."""
    open_ones = {
        index: request
        for index, (column, request) in enumerate(zip(columns, requests, strict=True))
        if request.role == "ordinal" or (column.role == "category" and not request.role)
    }
    placed = {index: _placed(columns[index].levels) for index in open_ones}
    shared: dict[str, dict[str, Place]] = {}
    for family, places in filter(None, placed.values()):
        shared.setdefault(family, {}).update(places)
    found = list(columns)
    for index, request in open_ones.items():
        column, scale = columns[index], request.stated.scale or request.usual.scale
        if not scale and (own := placed[index]):
            steps = _numbered(column.levels) or _ranked(shared[own[0]] if own[0] else own[1])
            is_scale = len({step.value for step in steps}) >= _FEWEST_STEPS
            scale = steps if is_scale or request.role else None
        if not scale and request.role:
            scale = _ranked({level: Place(at) for at, level in enumerate(column.levels)})
            note = f"{column.name} has no known order, so it is taken from A to Z. Give its order."
            column = replace(column, notes=(*column.notes, Note(note, "order")))
        if scale is not None:
            found[index] = _on_scale(column, scale)
    return found


@functools.lru_cache(maxsize=256)
def _placed(levels: tuple[str, ...]) -> tuple[str, dict[str, Place]] | None:
    """The family that has all the answers, and their places in it."""
    answers = [level for level in levels[: _MOST_STEPS + 1] if not is_no_answer(level)]
    if len(answers) < 2 or len(levels) > _MOST_STEPS:
        return None
    if _numbered(levels):
        return _OWN, {}
    bands = {answer: band for answer in answers if (band := band_of(answer))}
    if len(bands) == len(answers):
        return (_OWN, bands) if any(band.lean for band in bands.values()) else None
    # Two letters, such as M and S, are likelier to be married and single than sizes.
    if len(answers) < _FEWEST_STEPS and max(map(len, answers)) <= 2:
        return None
    families = list(places_of(answers[0]))
    for answer in answers[1:]:
        families = [family for family in families if family in places_of(answer)]
    return next(((f, {each: places_of(each)[f] for each in answers}) for f in families), None)


def _numbered(levels: Sequence[str]) -> tuple[Answer, ...]:
    """For "1 - Never" and its like. Words that have no order, as in "1 - North", make no scale."""
    parts = {level: numbered(level) for level in levels if not is_no_answer(level)}
    steps = [Answer(level, number) for level, (number, _) in parts.items() if number is not None]
    named = [words for _, words in parts.values() if words]
    has_only_named_ends = 0 < len(named) <= 2 < len(parts) - 1
    if len(steps) < len(parts) or not (has_only_named_ends or any(map(places_of, named))):
        return ()
    return tuple(sorted(steps, key=lambda step: step.value))


def _ranked(places: dict[str, Place]) -> tuple[Answer, ...]:
    rising = sorted(set(places.values()))
    labels = sorted(places, key=lambda label: (places[label], label))
    distinct = {category_key(label): label for label in labels}.values()
    return tuple(Answer(label, float(rising.index(places[label]) + 1)) for label in distinct)


def _on_scale(column: Column, scale: tuple[Answer, ...]) -> Column:
    assert column.codes is not None
    known = {category_key(step.label): step.value for step in scale}
    values = np.array(
        [*(known.get(category_key(level), np.nan) for level in column.levels), np.nan]
    )
    notes = column.notes
    if others := [shortened(column.levels[at]) for at in np.flatnonzero(np.isnan(values[:-1]))]:
        note = f"In {column.name}, answers off the scale count as blank: {listed(others, 4)}."
        notes = (*notes, Note(note, "order"))
    values = values[column.codes]
    return replace(
        column.spelled(scale=scale),
        role="ordinal",
        values=values,
        codes=None,
        levels=(),
        n_missing=int(np.count_nonzero(np.isnan(values))),
        reason="answers that have an order",
        notes=notes,
    )
