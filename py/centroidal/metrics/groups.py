"""Labels of any kind, as the numbers of groups that carry weight."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from centroidal.rows.checks import as_weights
from centroidal.support.errors import InputError


@dataclass(frozen=True)
class Groups:
    codes: np.ndarray  # (n,) int32; -1 for a row whose whole group weighs nothing
    weights: np.ndarray  # (n,)
    totals: np.ndarray  # (k,) each above zero


def label_codes(labels: Any, name: str = "labels") -> np.ndarray:
    """Numbers from 0 up, in the order of the labels. Some numbers may go unused."""
    labels = np.asarray(labels)
    if labels.ndim != 1:
        raise InputError(f"{name} has shape {labels.shape}. Give one label for each row.")
    if (
        labels.dtype.kind in "iu"
        and len(labels)
        and 0 <= labels.min() <= labels.max() < len(labels)
    ):
        return labels.astype(np.intp, copy=False)
    if labels.dtype.kind == "f" and np.isnan(labels).any():
        raise InputError(f"{name} has NaN at row {np.isnan(labels).argmax()}. Label or drop it.")
    try:
        return np.unique(labels, return_inverse=True)[1]
    except TypeError as error:
        raise InputError(f"{name} has blanks or mixed types ({error}). Label every row.") from None


def group_rows(labels: Any, weights: Any, n_rows: int) -> Groups:
    """For scores that compare clusters, and so need two of them."""
    codes = label_codes(labels)
    if len(codes) != n_rows:
        raise InputError(f"There are {len(codes)} labels for {n_rows} rows. Give one for each row.")
    checked = as_weights(weights, n_rows)
    checked = np.ones(n_rows) if checked is None else checked
    totals = np.bincount(codes, checked)
    used = totals > 0
    if used.sum() < 2 or (weights is None and used.sum() == n_rows):
        raise InputError(
            f"Number of labels is {used.sum()}, for {n_rows} rows. This score needs at least two "
            "clusters, and fewer clusters than rows."
        )
    numbers = np.where(used, np.cumsum(used) - 1, -1).astype(np.int32)
    return Groups(numbers[codes], checked, totals[used])
