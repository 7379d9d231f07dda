"""Columns of words: categories, whose spellings are merged, and texts and identifiers."""

from dataclasses import replace

import numpy as np

from centroidal.tables.columns import Column, category_key
from centroidal.tables.grid import DistinctCells, Grid
from centroidal.tables.inference.blanks import MARKS_AMONG_WORDS
from centroidal.tables.inference.roles import MAX_LEVELS, word_role
from centroidal.tables.kernels.cells import BY_SHAPE
from centroidal.tables.options import Role

_PROBED_ROWS, _SAMPLED_TEXTS = 1024, 50


def read_words(grid: Grid, column: Column, role: Role | None) -> Column:
    marks = MARKS_AMONG_WORDS | {category_key(mark) for mark in column.spelling.missing or ()}
    counted = grid
    if role != "category" and len(grid) > 8 * _PROBED_ROWS:
        # Were there few enough values for a category, these rows would repeat many of them.
        probe = grid.spread(_PROBED_ROWS)
        if len(probe.distinct(column.position).lengths) > 0.8 * _PROBED_ROWS:
            counted = probe
    distinct = counted.distinct(column.position)
    if role == "category" or (counted is grid and len(distinct.lengths) <= 1.2 * MAX_LEVELS):
        column = _with_levels(grid, column, distinct, marks)
        n_levels = len(column.levels)
        sample = list(column.levels[:: n_levels // _SAMPLED_TEXTS + 1])
    else:
        column = replace(column, n_missing=_count_blanks(grid, column.position, marks))
        n_levels = len(distinct.lengths) if counted is grid else len(grid)
        sample = counted.take(distinct.first_rows).spread(_SAMPLED_TEXTS).texts(column.position)
    reason = ""
    if not role:
        role, reason = word_role(column.name, len(grid) - column.n_missing, n_levels, sample)
    if role == "category":
        return replace(column, role=role, reason=reason)
    return replace(column, role=role, reason=reason, codes=None, levels=(), notes=())


def _count_blanks(grid: Grid, position: int, marks: frozenset[str]) -> int:
    """Decodes only the commonest short cells, among which any mark for a blank would be."""
    short = grid.take(grid.lengths(position) <= max(map(len, marks)) + 2)
    if not len(short):
        return 0
    shapes = short.distinct(position, BY_SHAPE)
    counts = np.bincount(shapes.codes)
    common = np.argsort(-counts, kind="stable")[:_SAMPLED_TEXTS]
    texts = short.take(shapes.first_rows[common]).texts(position)
    return int(counts[common][[category_key(text) in marks for text in texts]].sum())


def _with_levels(
    grid: Grid, column: Column, distinct: DistinctCells, marks: frozenset[str]
) -> Column:
    counts = np.bincount(distinct.codes)
    texts = [text.strip() for text in grid.take(distinct.first_rows).texts(column.position)]
    keys = ["" if key in marks else key for key in map(category_key, texts)]
    if "NA" in texts and _are_place_codes([t for t, key in zip(texts, keys, strict=True) if key]):
        keys = ["na" if text == "NA" else key for text, key in zip(texts, keys, strict=True)]
    spellings: dict[str, dict[str, None]] = {}
    for _, text, key in sorted(zip((-counts).tolist(), texts, keys, strict=True)):
        if key:
            spellings.setdefault(key, {})[text] = None
    numbers = {key: number for number, key in enumerate(sorted(spellings))}
    codes = np.array([numbers.get(key, -1) for key in keys], np.int32)
    merged = [list(each) for each in spellings.values() if len(each) > 1]
    return replace(
        column,
        codes=codes.take(distinct.codes),
        levels=tuple(next(iter(spellings[key])) for key in numbers),
        n_missing=int(counts[codes < 0].sum()),
        notes=tuple(
            f"In {column.name}, spellings such as {first!r} and {second!r} count as one."
            for first, second, *_ in merged[:1]
        ),
    )


def _are_place_codes(texts: list[str]) -> bool:
    """Among these, NA is Namibia or North America."""
    n_codes = sum(len(text) == 2 and text.isalpha() and text.isupper() for text in texts)
    return 2 * n_codes > len(texts) or not {"EU", "EMEA", "APAC"}.isdisjoint(texts)
