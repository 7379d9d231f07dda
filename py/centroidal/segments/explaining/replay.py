"""The frames that replay a fit, whichever method made it."""

from collections.abc import Callable

import numpy as np

from centroidal.kmeans.results import Step
from centroidal.methods.labelling import label_rows
from centroidal.reports.frames import MOST_STEPS, Frame, Recording, frame, record
from centroidal.segments.segmentation import Segmentation
from centroidal.support.wording import counted

Projection = Callable[[np.ndarray], np.ndarray]

_BATCH_CAPTIONS = {
    "assign": "A random batch of rows is read, and each joins its nearest centre.",
    "move": "Each centre edges towards its rows in the batch.",
}


def replay(segmentation: Segmentation, drawn: np.ndarray, project: Projection) -> Recording:
    """For the prepared points `drawn`. The last frame is the result."""
    points, centers = segmentation.encoded.points[drawn], segmentation.centers
    method, steps = segmentation.values["method"], segmentation.steps

    def nearest(points: np.ndarray, centers: np.ndarray) -> np.ndarray:
        return label_rows(points, centers, segmentation.metric)

    if steps and method in ("k-means", "mini-batch"):
        recording = record(steps, points, project=project, assign=nearest, final_centers=centers)
        if method == "mini-batch":
            for each in recording["frames"][1:-1]:
                each["caption"] = _BATCH_CAPTIONS.get(each["beat"])
            recording["stop"] = "Stopped: more batches brought no gain, or the rounds ran out."
        return recording

    frames: list[Frame] = []
    for step in steps[:MOST_STEPS]:
        if not isinstance(step, Step):
            before, after = (segmentation.encoded.points[at] for at in (step.sites, step.moved))
            beat, objective = "swap", step.cost
            caption = "Medoids give way to other rows, which lower the sum of distances."
        elif step.phase == "split":
            before, after, beat, objective = step.centers, step.moved, "split", step.inertia
            caption = f"Cutting in two makes {counted(len(after), 'cluster')} of {len(before)}."
        else:
            before, after, beat, objective = step.centers, step.moved, "move", step.inertia
            caption = None
        if not frames:
            frames.append(frame("start", project(before), nearest(points, before)))
        labels = nearest(points, after)
        frames.append(frame(beat, project(after), labels, caption=caption, objective=objective))

    caption = "The finished clusters, numbered by size."
    objective = segmentation.inertia if frames else None
    labels = segmentation.labelling.labels[segmentation.encoded.rows[drawn]]
    result = frame("result", project(centers), labels, caption=caption, objective=objective)
    return {"points": project(points).astype(np.float64).ravel(), "frames": [*frames, result]}
