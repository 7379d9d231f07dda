"""The frames that replay a fit, whichever method made it."""

from collections.abc import Callable

import numpy as np

from centroidal.kmeans.results import Step
from centroidal.reports.frames import MOST_STEPS, Recorder, Recording, thinned
from centroidal.rows.assign import squared_to_own
from centroidal.segments.segmentation import Segmentation
from centroidal.support.wording import counted

Projection = Callable[[np.ndarray], np.ndarray]

_BATCH_CAPTIONS = {
    "assign": "A random batch of rows is read, and each joins its nearest centre.",
    "move": "Each centre edges towards its rows in the batch.",
}


def _within(points: np.ndarray, labels: np.ndarray, means: np.ndarray) -> np.ndarray:
    """The row nearest to each mean, since that of a ring lies outside it."""
    squared, places = squared_to_own(points, means, np.maximum(labels, 0)), means.copy()
    for label in np.unique(labels[labels >= 0]):
        places[label] = points[np.where(labels == label, squared, np.inf).argmin()]
    return places


def replay(segmentation: Segmentation, drawn: np.ndarray, project: Projection) -> Recording:
    """For the prepared points `drawn`. The last frame is the result."""
    points, centers = segmentation.encoded.points, segmentation.centers
    method, steps = segmentation.values["method"], segmentation.steps
    recorder = Recorder(points[drawn], project, segmentation.metric)
    if steps and method in ("k-means", "mini-batch"):
        recorder.rounds(steps, centers)
        if method == "k-means":
            return recorder.recording(steps[-1].stop)
        for each in recorder.frames[1:-1]:
            each["caption"] = _BATCH_CAPTIONS.get(each["beat"])
        return recorder.recording("Stopped: more batches brought no gain, or the rounds ran out.")

    for step in thinned(steps, MOST_STEPS):
        if not isinstance(step, Step):
            before, after, beat, objective = (
                points[step.sites],
                points[step.moved],
                "swap",
                step.cost,
            )
            caption = "Medoids give way to other rows, which lower the sum of distances."
        elif step.phase == "split":
            before, after, beat, objective = step.centers, step.moved, "split", step.inertia
            caption = f"Cutting in two makes {counted(len(after), 'cluster')} of {len(before)}."
        else:
            before, after, beat, objective = step.centers, step.moved, "move", step.inertia
            caption = None
        if not recorder.frames:
            recorder.assigned("start", before)
        recorder.assigned(beat, after, caption=caption, objective=objective)
    labels = segmentation.labelling.labels[segmentation.encoded.rows[drawn]]
    caption, objective = (
        "The finished clusters, numbered by size.",
        segmentation.inertia if steps else None,
    )
    if method in ("ensemble", "dbscan", "spectral"):
        centers = _within(points[drawn], labels, centers)
    recorder.show("result", centers, labels, caption=caption, objective=objective)
    return recorder.recording()
