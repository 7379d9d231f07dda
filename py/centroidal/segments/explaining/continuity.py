"""Which segment continues which, when the same rows are labelled twice."""

from collections.abc import Sequence
from itertools import count

import numpy as np

# Of the rows in either of two segments, the share in both from which they are one segment.
_SAME_SEGMENT = 0.4


def predecessors(
    before: np.ndarray, after: np.ndarray, least: float = _SAME_SEGMENT
) -> dict[int, int]:
    """For segments of `after`, the one of `before` that each continues. Label -1 is in none."""
    both = (before >= 0) & (after >= 0)
    old_sizes, new_sizes = np.bincount(before[before >= 0]), np.bincount(after[after >= 0])
    pairs, shared = np.unique(
        before[both].astype(np.int64) * len(new_sizes) + after[both], return_counts=True
    )
    olds, news = (part.astype(np.intp) for part in np.divmod(pairs, max(len(new_sizes), 1)))
    overlaps = shared / (old_sizes[olds] + new_sizes[news] - shared)
    found: dict[int, int] = {}
    taken = set()
    for pair in np.argsort(-overlaps, kind="stable"):
        old, new = int(olds[pair]), int(news[pair])
        if overlaps[pair] >= least and new not in found and old not in taken:
            found[new] = old
            taken.add(old)
    return found


def colors_after(before: np.ndarray, colors: Sequence[int], after: np.ndarray, k: int) -> list[int]:
    """Each segment keeps the colour of the one that it continues; new ones get spare colours."""
    heirs = predecessors(before, after, least=0)
    used = {colors[old] for old in heirs.values()}
    spare = (color for color in count() if color not in used)
    return [colors[heirs[j]] if j in heirs else next(spare) for j in range(k)]


def flows(labels: np.ndarray, others: np.ndarray) -> list[list[tuple[int, float]]]:
    """For each segment of `others`, the share of all rows that it has from each of `labels`.

    They are ordered so that those which continue one segment lie side by side.
    """
    labels, others = labels[labels >= 0], others[labels >= 0]
    k = int(labels.max()) + 1
    shares = np.bincount(others * k + labels, minlength=(int(others.max()) + 1) * k) / len(labels)
    parts = [row for row in shares.reshape(-1, k) if row.any()]
    parts.sort(
        key=lambda row: (int(row.argmax()), round(float((row * np.arange(k)).sum() / row.sum()), 9))
    )
    return [[(j, share) for j, share in enumerate(row.tolist()) if share] for row in parts]
