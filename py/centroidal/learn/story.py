"""The frames of one run on the stage, each scored on all points and captioned."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from centroidal.kmeans.results import Step
from centroidal.kmeans.variants.minibatch import BatchStep
from centroidal.kmeans.variants.splitting import SplitStep
from centroidal.learn.experiment import Experiment
from centroidal.learn.runs import Ending, scored
from centroidal.learn.scenario import OUTLIER
from centroidal.learn.scores import numbers_like
from centroidal.reports.frames import Recorder
from centroidal.rows.assign import nearest, squared_to_own


class Story(Recorder):
    """Centres are numbered from 1 in its captions, as on the stage."""

    def __init__(self, experiment: Experiment) -> None:
        super().__init__(experiment.points, experiment.project)
        self._experiment = experiment
        self._noun = "medoid" if experiment.center == "medoid" else "centre"
        self.latest = Ending(self.points[:0], np.empty(0, np.int32), 0.0, 0.0)

    def show(
        self, beat: str, centers: np.ndarray, labels: np.ndarray | None = None, **fields: Any
    ) -> None:
        if labels is not None and len(self.latest.labels):
            fields["n_changed"] = int(np.count_nonzero(labels != self.latest.labels))
        if labels is not None or beat == "move":
            kept = self.latest.labels if labels is None else labels
            self.latest = scored(self.points, centers, kept)
            fields["objective"] = self.latest.objective(self._experiment.center)
        super().show(beat, centers, labels, **fields)

    def opening(self, start: np.ndarray) -> None:
        rule, noun = self._experiment.start, self._noun
        if rule == "random":
            caption = f"The {noun}s start on points drawn at random, all equally likely."
        elif rule == "hand":
            caption = f"{self._by_hand(len(start))} Drag one to start elsewhere."
        else:
            return self._seeding(start)
        return self.show("start", start, caption=caption)

    def _by_hand(self, k: int) -> str:
        noun, placed = self._noun, len(self._experiment.placed)
        if not placed:
            return f"No {noun} has been placed yet, so they start on points drawn at random."
        where = "at the points nearest to where" if noun == "medoid" else "where"
        if placed < k:
            return f"Of the {k} {noun}s, you placed {placed}. The others are drawn at random."
        return f"The {noun}s start {where} you put them."

    def _seeding(self, start: np.ndarray) -> None:
        noun, is_outlier = self._noun, self._experiment.sample.truth == OUTLIER
        squared = np.full(len(self.points), np.inf)
        drawn = f"The first {noun} is any point, all equally likely."
        for count in range(1, len(start)):
            latest = squared_to_own(self.points, start, np.full(len(squared), count - 1))
            squared = np.minimum(squared, latest)
            chances = squared / squared.sum()
            caption = f"{drawn} The larger a dot, the likelier it is next."
            if is_outlier.any():
                caption += f" The outliers together: {_percent(chances[is_outlier].sum())}."
            top = float(chances.max())
            emphasis = (chances / top).astype(np.float32)
            self.show("seed", start[:count], caption=caption, emphasis=emphasis, top_chance=top)
            chance = chances[(self.points == start[count]).all(axis=1).argmax()]
            drawn = f"{noun.capitalize()} {count + 1} " + (
                "is the best of a few such draws."
                if self._experiment.start == "greedy"
                else f"was drawn with a chance of {_percent(chance)}."
            )
        self.show("seed", start, caption=f"{drawn} That completes the start.")

    def resume(self, steps: Sequence[Step]) -> None:
        """`rounds`, whose first assignment has been shown already."""
        first, order = len(self.frames), self._order_of(steps[0].centers)
        self.rounds([_renumbered(step, order) for step in steps])
        del self.frames[first]

    def _order_of(self, centers: np.ndarray) -> np.ndarray:
        """A search numbers its centres afresh. In this order, the fewest points change colour."""
        numbers = numbers_like(nearest(self.points, centers), self.latest.labels, len(centers))
        return np.argsort(numbers)

    def fields_of(self, step: Step, beat: str) -> dict[str, Any]:
        if beat == "move" and not step.weights.all():
            return {
                "caption": "Each centre moves to the mean of its points. One that has none jumps "
                "to the point furthest from its centre."
            }
        if beat != "assign" or step.row_distances is None:
            return {}
        skipped, name = step.row_distances == 0, self._experiment.method.capitalize()
        proof = (
            f"prove that {skipped.sum():,} of {len(skipped):,} points (faded) stay put, "
            "without measuring them"
            if skipped.any()
            else "can spare no point entirely in this round"
        )
        counts = f"{step.n_distances:,}, against Lloyd's {len(skipped) * len(step.moved):,}"
        return {"faded": skipped, "caption": f"{name}'s bounds {proof}. Distances: {counts}."}

    def batches(self, steps: Sequence[BatchStep]) -> None:
        for step in steps:
            left_out = np.ones(len(self.points), bool)
            left_out[step.rows] = False
            size = np.count_nonzero(~left_out)
            caption = (
                f"Only {size:,} points, drawn afresh, are assigned. The faded rest is not read."
            )
            self.assigned("batch", step.centers, faded=left_out, caption=caption)
            caption = (
                "Each centre edges towards its share of the batch, by less as it has seen more."
            )
            self.show("move", step.moved, faded=left_out, caption=caption)

    def splits(self, steps: Sequence[SplitStep]) -> None:
        mean = self.points.mean(axis=0, keepdims=True)
        self.assigned("start", mean, caption="All points form one cluster.")
        for step in steps:
            caption = (
                f"Cluster {step.parents[0] + 1} has the most inertia, so 2-means on its points "
                f"alone cuts cluster {len(step.moved)} from it."
            )
            self.show("split", step.moved, step.labels, caption=caption)

    def jump(self, centers: np.ndarray) -> None:
        """A change that the two steps could not have made, and the assignment that follows it."""
        centers = centers[self._order_of(centers)]
        before, labels = self.latest, nearest(self.points, centers)
        travelled = np.square(centers - before.centers).sum(axis=1)
        mover = int(travelled.argmax())
        stayed = (labels == mover)[before.labels == mover]
        if self._experiment.center == "medoid":
            caption = f"Medoid {mover + 1} is swapped for a point that lowers the sum of distances."
        elif 2 * stayed.sum() < len(stayed) or 4 * stayed.sum() < (labels == mover).sum():
            caption = f"Centre {mover + 1} jumps to where it is needed more, and the others adjust."
        else:
            caption = "Border points change sides, which pays only once the means have followed."
        self.show("escape", centers, caption=caption)
        self.show("assign", centers, labels)


def _renumbered(step: Step, order: np.ndarray) -> Step:
    return replace(
        step, centers=step.centers[order], moved=step.moved[order], weights=step.weights[order]
    )


def _percent(share: float) -> str:
    return f"{100 * share:.2g}%" if 1e-6 < share < 0.995 else f"{100 * share:.0f}%"
