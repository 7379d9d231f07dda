"""Names and colours stay with the same rows when a table is segmented again."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np

# Of the rows in either of two segments, the share in both from which they are one segment.
_SAME_SEGMENT = 0.4
_RUNS_REMEMBERED = 8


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


@dataclass
class Marks:
    """How the segments of one run were shown."""

    labels: np.ndarray
    colors: list[int]
    names: dict[int, str] = field(
        default_factory=dict
    )  # the user's; empty where one was taken back
    is_edited: bool = False  # whether any was given during this run

    def rename(self, names: Sequence[str]) -> None:
        self.names = {j: name for j, name in enumerate(names) if name or j in self.names}
        self.is_edited = True


class History:
    """The runs on one table. A name outlasts a run in which its segment was merged or split."""

    def __init__(self, table_name: str) -> None:
        self.table_name = table_name
        self._runs: list[Marks] = []

    def add(self, labels: np.ndarray, k: int) -> Marks:
        runs = [run for run in self._runs if len(run.labels) == len(labels)]
        colors: dict[int, int] = {}
        names: dict[int, str] = {}
        if runs:
            heirs = predecessors(runs[-1].labels, labels, least=0)
            colors = {new: runs[-1].colors[old] for new, old in heirs.items()}
        used = set(colors.values())
        spare = (color for color in count() if color not in used)
        # Later runs speak last, so a name that was changed or cleared stays so.
        for run in runs:
            if run.is_edited:
                for new, old in predecessors(run.labels, labels).items():
                    if old in run.names:
                        names = {key: name for key, name in names.items() if name != run.names[old]}
                        names[new] = run.names[old]
        marks = Marks(labels, [colors[j] if j in colors else next(spare) for j in range(k)], names)
        self._runs = [*(run for run in runs if run.is_edited), marks][-_RUNS_REMEMBERED:]
        return marks
