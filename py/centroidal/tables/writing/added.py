"""Columns that a job adds to a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from centroidal.tables.columns import category_key


@dataclass(frozen=True)
class Coded:
    """Row i holds `levels[codes[i]]`, or is blank if that code is negative."""

    codes: np.ndarray
    levels: Sequence[str]


# Negative integers, which are the labels of unused rows, and NaN are written as blanks.
Added: TypeAlias = np.ndarray | Coded | Sequence[str]


def spelled(
    column: Added, rows: slice, spell: Callable[[str], str], frame: str, decimal: str = "."
) -> list[str]:
    """The cells of `rows`. Texts and blanks go through `spell`, and numbers into `frame`."""
    if isinstance(column, Coded):
        used, codes = np.unique(column.codes[rows], return_inverse=True)
        texts = [spell(column.levels[code] if code >= 0 else "") for code in used.tolist()]
    elif not isinstance(column, np.ndarray) or column.dtype.kind not in "iuf":
        return [spell(str(text)) for text in column[rows]]
    elif column.dtype.kind != "f":
        used, codes = np.unique(column[rows], return_inverse=True)
        texts = [frame.format(number) if number >= 0 else spell("") for number in used.tolist()]
    else:
        values = column[rows]
        # Nine digits give a float32 back exactly, without the noise of widening it.
        each = frame.format("%.9g" if values.dtype.itemsize < 8 else "%r") + "\n"
        end = frame.partition("{}")[2] + "\n"
        text = (each * len(values) % tuple(values.tolist())).replace(".0" + end, end)
        texts = text.replace(".", decimal).split("\n")[:-1]
        for row in np.flatnonzero(~np.isfinite(values)).tolist():
            texts[row] = spell("")
        return texts
    return np.array(texts, object)[codes].tolist()


def given_way(header: list[str], added: Sequence[str]) -> list[str]:
    """A column gives way to an added one of its name, as "cluster_old"."""
    wanted, taken = {category_key(name) for name in added}, {category_key(name) for name in header}
    for position, name in enumerate(header):
        if category_key(name) in wanted:
            while category_key(name) in taken | wanted:
                name += "_old"
            header[position] = name
            taken.add(category_key(name))
    return header
