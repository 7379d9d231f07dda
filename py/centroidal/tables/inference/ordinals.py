"""Categories whose levels have an order become numbers, one for each step of their scale."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from reprlib import repr as shortened

import numpy as np

from centroidal.support.errors import Note
from centroidal.support.wording import listed
from centroidal.tables.columns import Column, Request, category_key
from centroidal.tables.inference.answers import Place, band_of, is_no_answer, numbered, places_of
from centroidal.tables.options import ScaleStep

_FEWEST_STEPS, _MOST_STEPS = 3, 30
_MOST_STRAYS = 0.05
_OWN = ""  # the family of a scale that no other column shares


def with_scales(columns: Sequence[Column], requests: Sequence[Request]) -> list[Column]:
    """Columns of one family of answers share the steps that any of them has."""
    open_ones = {
        index: request
        for index, (column, request) in enumerate(zip(columns, requests, strict=True))
        if request.role == "ordinal" or (column.role == "category" and not request.role)
    }
    levels = {index: _usual_levels(columns[index]) for index in open_ones}
    placed = {index: _placed(levels[index]) for index in open_ones}
    shared: dict[str, dict[str, Place]] = {}
    for family, places in filter(None, placed.values()):
        shared.setdefault(family, {}).update(places)
    found = list(columns)
    for index, request in open_ones.items():
        column, scale = columns[index], request.stated.scale or request.usual.scale
        if not scale and (own := placed[index]):
            steps = _numbered(levels[index]) or _ranked(shared[own[0]] if own[0] else own[1])
            is_scale = len({step.value for step in steps}) >= _FEWEST_STEPS
            scale = steps if is_scale or request.role else None
        if not scale and request.role:
            scale = _ranked({level: Place(at) for at, level in enumerate(column.levels)})
            note = f"{column.name} has no known order, so it is taken from A to Z. Give its order."
            column = replace(column, notes=(*column.notes, Note(note, "order")))
        if scale is not None:
            found[index] = _on_scale(column, scale)
    return found


def _usual_levels(column: Column) -> tuple[str, ...]:
    """Without the few cells, such as "other" or a slip of the pen, that are on no scale."""
    levels = column.levels
    if not _FEWEST_STEPS < len(levels) <= _MOST_STEPS or column.codes is None or _placed(levels):
        return levels
    is_known = [
        bool(places_of(level) or band_of(level) or places_of(numbered(level)[1]))
        for level in levels
    ]
    if sum(is_known) < _FEWEST_STEPS:
        return levels
    is_stray = [
        not (known or is_no_answer(level)) for known, level in zip(is_known, levels, strict=True)
    ]
    is_few = np.array([*is_stray, False])[column.codes].mean() <= _MOST_STRAYS
    return tuple(compress(levels, is_known)) if is_few else levels


@functools.lru_cache(maxsize=256)
def _placed(levels: tuple[str, ...]) -> tuple[str, dict[str, Place]] | None:
    """The family that has all the answers, and their places in it."""
    if len(levels) > _MOST_STEPS:
        return None
    answers = [level for level in levels if not is_no_answer(level)]
    if len(answers) < 2:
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


def _numbered(levels: Sequence[str]) -> tuple[ScaleStep, ...]:
    """For "1 - Never" and its like. Words that have no order, as in "1 - North", make no scale."""
    parts = {level: numbered(level) for level in levels if not is_no_answer(level)}
    steps = [ScaleStep(level, number) for level, (number, _) in parts.items() if number is not None]
    named = [words for _, words in parts.values() if words]
    has_only_named_ends = 0 < len(named) <= 2 < len(parts) - 1
    if len(steps) < len(parts) or not (has_only_named_ends or any(map(places_of, named))):
        return ()
    return tuple(sorted(steps, key=lambda step: step.value))


def _ranked(places: dict[str, Place]) -> tuple[ScaleStep, ...]:
    rising = sorted(set(places.values()))
    labels = sorted(places, key=lambda label: (places[label], label))
    distinct = {category_key(label): label for label in labels}.values()
    return tuple(ScaleStep(label, float(rising.index(places[label]) + 1)) for label in distinct)


def _on_scale(column: Column, scale: tuple[ScaleStep, ...]) -> Column:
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
