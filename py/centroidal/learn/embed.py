"""An author's own table, as the points of an embedded figure."""

from pathlib import Path
from typing import Any

import numpy as np

from centroidal.learn.experiment import MOST_PAINTED
from centroidal.support.errors import InputError
from centroidal.support.options import Option
from centroidal.support.tasks import task
from centroidal.tables.read import read_table
from centroidal.work import Work

# The stage has one scale for both axes, so beyond this ratio of spreads it would show a line.
_LOPSIDED = 4
_STANDARDIZE = Option("standardize", "flag", "auto", "Scale both columns alike.", choices=("auto",))


@task(
    Option("file", "file", required=True),
    Option("columns", "texts", help="The two to draw; the first two of numbers unless given."),
    _STANDARDIZE,
)
def points(
    file: Path, columns: tuple[str, ...] | None, standardize: bool | str
) -> Work[dict[str, Any]]:
    table = yield from read_table(file)
    numeric = [column for column in table.columns if column.role == "number"]
    chosen = [table.column(name) for name in columns] if columns else numeric[:2]
    values = [column.values for column in chosen if column.values is not None]
    if len(chosen) != 2 or len(values) != 2:
        on_offer = ", ".join(column.name for column in numeric) or "none"
        raise InputError(f"A figure needs two columns of numbers. {table.name} has {on_offer}.")

    rows = np.column_stack(values)
    rows = rows[np.isfinite(rows).all(axis=1)]
    if not len(rows):
        raise InputError(f"No row of {table.name} has a number in both columns.")
    notes = []
    if n_blank := table.n_rows - len(rows):
        notes.append(f"Rows left out for a blank: {n_blank:,}.")
    if len(rows) > MOST_PAINTED:
        notes.append(f"A sample of {MOST_PAINTED:,} of {len(rows):,} rows.")
        rows = np.random.default_rng(0).choice(rows, MOST_PAINTED, replace=False)

    return _drawable(rows, standardize) | {
        "names": [column.name for column in chosen],
        "notes": notes,
    }


@task(Option("points", "array", required=True), _STANDARDIZE)
def scaled(points: np.ndarray, standardize: bool | str) -> dict[str, Any]:
    """The same for points that the author gives directly."""
    return _drawable(points.reshape(-1, 2), standardize)


def _drawable(rows: np.ndarray, standardize: bool | str) -> dict[str, Any]:
    """With `units`, each column's own value is its `origin` plus `step` times the point's."""
    means, spreads = rows.mean(axis=0), rows.std(axis=0)
    is_lopsided = spreads.max() > _LOPSIDED * spreads.min() > 0
    if not (is_lopsided if standardize == "auto" else standardize):
        return {"points": rows}
    steps = np.where(spreads > 0, spreads, 1)
    units = [{"origin": mean, "step": step} for mean, step in zip(means, steps, strict=True)]
    return {"points": (rows - means) / steps, "units": units}
