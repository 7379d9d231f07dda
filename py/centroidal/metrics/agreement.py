"""How far two clusterings of the same rows agree."""

from typing import Any

import numpy as np

from centroidal.metrics.groups import label_codes
from centroidal.rows.checks import as_weights
from centroidal.support.errors import InputError


def adjusted_rand_score(labels_true: Any, labels_pred: Any, sample_weight: Any = None) -> float:
    """Hubert and Arabie's index: 1 for the same partition, and about 0 for unrelated ones.

    A row of weight w counts as w rows.
    """
    first, second = label_codes(labels_true, "labels_true"), label_codes(labels_pred, "labels_pred")
    if len(first) != len(second):
        raise InputError(
            f"labels_true has {len(first)} rows, but labels_pred has {len(second)}. "
            "Label the same rows in both."
        )
    if not len(first):
        return 1.0
    weights = as_weights(sample_weight, len(first))
    cells = label_codes(first.astype(np.int64) * (int(second.max()) + 1) + second)
    both, in_first, in_second = (_squares(codes, weights) for codes in (cells, first, second))
    everything = _squares(np.zeros_like(first), weights)
    if both == in_first == in_second:
        return 1.0
    # A row is no pair with itself, nor is what falls short of one row.
    selves = len(first) if weights is None else float((weights * np.minimum(weights, 1)).sum())
    together, apart = both - selves, everything - in_first - in_second + both
    split, joined = in_first - both, in_second - both
    scale = (together + split) * (split + apart) + (together + joined) * (joined + apart)
    return 2 * (together * apart - split * joined) / scale


def _squares(codes: np.ndarray, weights: np.ndarray | None) -> float:
    """The sum of the groups' squared sizes. Counts give a Python integer, which cannot overflow."""
    sizes = np.bincount(codes, weights).astype(np.int64 if weights is None else np.float64)
    return (sizes * sizes).sum().item()
