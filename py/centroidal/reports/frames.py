"""Records a run as the frames that the page's player shows."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from centroidal.kmeans.results import Step
from centroidal.metrics.matching import cheapest_matching
from centroidal.rows.assign import assign_given
from centroidal.rows.metric import EUCLIDEAN, Metric
from centroidal.work import Result, finish

# The fields of both are listed in web/charts/recording.js.
Frame: TypeAlias = dict[str, Any]
Recording: TypeAlias = dict[str, Any]

MOST_STEPS = 120


class Recorder:
    def __init__(
        self,
        points: np.ndarray,  # (n, d) the rows to show, in the space that was clustered
        project: Callable[[np.ndarray], np.ndarray] = np.asarray,  # (m, d) -> (m, 2)
        metric: Metric = EUCLIDEAN,
    ) -> None:
        self.points, self._project, self._metric = points, project, metric
        self.frames: list[Frame] = []

    def show(
        self, beat: str, centers: np.ndarray, labels: np.ndarray | None = None, **fields: Any
    ) -> None:
        """One frame. Without `labels`, points keep those they had."""
        frame: Frame = {
            "beat": beat,
            "centers": np.array(self._project(centers), np.float64).ravel(),
        }
        if labels is not None:
            frame["labels"] = labels.astype(np.int8 if len(centers) <= 128 else np.int32)
        self.frames.append(
            frame | {name: value for name, value in fields.items() if value is not None}
        )

    def assigned(self, beat: str, centers: np.ndarray, **fields: Any) -> None:
        """One frame, in which every point has its nearest centre."""
        found = finish(assign_given(self.points, centers, self._metric))
        self.show(beat, centers, found.labels, **fields)

    def rounds(self, steps: Sequence[Step], result: np.ndarray | None = None) -> None:
        """An assign and a move frame a round, ending on an assignment to the `result`'s centres.

        Their numbering is followed throughout. A recording's first frame is the start.
        """
        order = slice(None) if result is None else matching_order(result, steps[-1].moved)
        if not self.frames:
            self.show("start", steps[0].centers[order])
        for step in thinned(steps, MOST_STEPS):
            centers, moved = step.centers[order], step.moved[order]
            if step.phase != "lloyd":
                self.show(step.phase, moved, **self.fields_of(step, step.phase))
                continue
            self.assigned("assign", centers, **self.fields_of(step, "assign"))
            if not np.array_equal(centers, moved):
                self.show("move", moved, **self.fields_of(step, "move"))
        last = steps[-1].moved[order]
        result = last if result is None else result
        if self.frames[-1]["beat"] != "assign" or not np.allclose(last, result, rtol=1e-12, atol=0):
            self.assigned("assign", result, **self.fields_of(steps[-1], "end"))

    def fields_of(self, step: Step, beat: str) -> dict[str, Any]:
        """What a frame of `rounds` says of its step. The last assignment has the beat "end"."""
        counts = (
            {"objective": step.inertia, "n_changed": step.n_changed} if beat == "assign" else {}
        )
        return {"iteration": step.iteration, **counts}

    def recording(self, stop: str | None = None) -> Recording:
        points = np.array(self._project(self.points), np.float64).ravel()
        return {"points": points, "frames": self.frames, "stop": stop}


def thinned(steps: Sequence[Result], most: int) -> list[Result]:
    """All of a short run. Of a long one the opening, where most happens, then a regular sample."""
    if len(steps) <= most:
        return list(steps)
    half, rest = most // 2, len(steps) - 1 - most // 2
    return [*steps[:half], *(steps[half + rest * share // (half - 1)] for share in range(half))]


def matching_order(wanted: np.ndarray, found: np.ndarray) -> np.ndarray:
    """For each wanted centre, the found centre that stands for it."""
    costs = np.array([((found - center) ** 2).sum(axis=1) for center in wanted])
    return cheapest_matching(costs)[1]
