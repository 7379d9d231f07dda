"""Columns of words: categories, whose spellings are merged, and texts and identifiers."""

from dataclasses import replace

import numpy as np

from centroidal.tables.blanks import is_blank
from centroidal.tables.columns import Column, category_key
from centroidal.tables.grid import Distinct, Grid
from centroidal.tables.reading import Role
from centroidal.tables.roles import MAX_LEVELS, word_role


def read_words(grid: Grid, column: Column, role: Role | None) -> Column:
    distinct = grid.distinct(column.position)
    counts = np.bincount(distinct.codes)
    if role == "category" or len(counts) <= 4 * MAX_LEVELS:
        column = _with_levels(grid, column, distinct, counts)
        sample, n_levels = list(column.levels[:: len(column.levels) // 50 + 1]), len(column.levels)
    else:  # too many to decode them all; a mark for a blank would be among the commonest
        common = np.argsort(-counts, kind="stable")[:20]
        texts = grid.take(distinct.first_rows[common]).texts(column.position)
        blanks = [
            code for code, text in zip(common, texts, strict=True) if _is_absent(text, column)
        ]
        column = replace(column, n_missing=int(counts[np.array(blanks, np.intp)].sum()))
        sample, n_levels = (
            grid.take(distinct.first_rows).spread(50).texts(column.position),
            len(counts),
        )
    found, reason = (
        (role, "")
        if role
        else word_role(column.name, len(grid) - column.n_missing, n_levels, sample)
    )
    if found == "category":
        return replace(column, role=found, reason=reason)
    return replace(column, role=found, reason=reason, codes=None, levels=(), notes=())


def _is_absent(text: str, column: Column) -> bool:
    marks = column.spelling.missing or ()
    return is_blank(text, among_numbers=False) or category_key(text) in map(category_key, marks)


def _with_levels(grid: Grid, column: Column, distinct: Distinct, counts: np.ndarray) -> Column:
    texts = [text.strip() for text in grid.take(distinct.first_rows).texts(column.position)]
    keys: list[str | None] = [
        None if _is_absent(text, column) else category_key(text) for text in texts
    ]
    # Among short capitals, NA is Namibia or North America.
    others = [text for text, key in zip(texts, keys, strict=True) if key]
    n_capitals = sum(len(text) == 2 and text.isalpha() and text.isupper() for text in others)
    if "NA" in texts and (2 * n_capitals > len(others) or {"EU", "EMEA", "APAC"} & set(others)):
        keys = ["na" if text == "NA" else key for text, key in zip(texts, keys, strict=True)]
    spellings: dict[str, list[str]] = {}
    for index in sorted(range(len(texts)), key=lambda index: (-counts[index], texts[index])):
        if key := keys[index]:
            spellings.setdefault(key, []).append(texts[index])
    numbers = {key: number for number, key in enumerate(sorted(spellings))}
    codes = np.array([numbers.get(key or "", -1) for key in keys], np.int32)
    merged = next(
        (list(dict.fromkeys(each)) for each in spellings.values() if len(set(each)) > 1), None
    )
    return replace(
        column,
        codes=codes[distinct.codes],
        levels=tuple(spellings[key][0] for key in numbers),
        n_missing=int(counts[codes < 0].sum()),
        notes=(
            f"In {column.name}, spellings such as {merged[0]!r} and {merged[1]!r} count as one.",
        )
        if merged
        else (),
    )
