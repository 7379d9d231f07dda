"""Turns the steps of a run into the frames that the page's player shows."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from centroidal.kmeans.results import Step
from centroidal.metrics.matching import cheapest_matching
from centroidal.rows.nearest import nearest
from centroidal.work import Progress, Result, Work

# The fields of both are listed in web/charts/recording.js.
Frame: TypeAlias = dict[str, Any]
Recording: TypeAlias = dict[str, Any]

MOST_STEPS = 120


def collect_steps(work: Work[Result], kind: type = Step) -> Work[tuple[Result, list[Any]]]:
    """Run `work`, keeping its steps of this `kind` and passing its progress on."""
    steps: list[Any] = []
    try:
        while True:
            event = next(work)
            if isinstance(event, kind):
                steps.append(event)
            elif isinstance(event, Progress):
                yield event
    except StopIteration as end:
        return end.value, steps
    finally:
        work.close()


def record(
    steps: Sequence[Step],
    points: np.ndarray,  # (n, d) the rows to show, in the space that was clustered
    *,
    project: Callable[[np.ndarray], np.ndarray] = np.asarray,  # (m, d) -> (m, 2)
    assign: Callable[[np.ndarray, np.ndarray], np.ndarray] = nearest,  # points, centers -> labels
    final_centers: np.ndarray | None = None,  # (k, d) the result, whose numbering is followed
) -> Recording:
    """A start frame, then an assign and a move frame a round, ending on an assignment.

    Every frame but the start names its step by `index`, for callers that add to it.
    """
    order: np.ndarray | slice = slice(None)
    if final_centers is not None:
        order = _matching_order(final_centers, steps[-1].moved)

    def assigned(index: int, centers: np.ndarray, **fields: Any) -> Frame:
        labels = assign(points, centers)
        return frame("assign", project(centers), labels, index=index, **fields)

    frames = [frame("start", project(steps[0].centers[order]))]
    for index in _thinned(len(steps)):
        step = steps[index]
        centers, moved = step.centers[order], step.moved[order]
        common: dict[str, Any] = {"index": index, "iteration": step.iteration}
        if step.phase != "lloyd":
            frames.append(frame(step.phase, project(moved), **common))
            continue
        counts = {"objective": step.inertia, "n_changed": step.n_changed}
        frames.append(assigned(index, centers, iteration=step.iteration, **counts))
        if not np.array_equal(centers, moved):
            frames.append(frame("move", project(moved), **common))

    last = steps[-1].moved[order]
    result = last if final_centers is None else final_centers
    if frames[-1]["beat"] != "assign" or not np.allclose(last, result, rtol=1e-12, atol=0):
        frames.append(assigned(len(steps) - 1, result, iteration=steps[-1].iteration))
    shown = np.array(project(points), dtype=np.float64).ravel()
    return {"points": shown, "frames": frames, "stop": steps[-1].stop}


def frame(beat: str, centers: np.ndarray, labels: np.ndarray | None = None, **fields: Any) -> Frame:
    """One frame, with `centers` (k, 2) as drawn. Without `labels`, points keep those they had."""
    made: Frame = {"beat": beat, "centers": np.array(centers, dtype=np.float64).ravel()}
    if labels is not None:
        made["labels"] = labels.astype(np.int8 if len(centers) <= 128 else np.int32)
    return made | {name: value for name, value in fields.items() if value is not None}


def _thinned(n_steps: int) -> list[int]:
    """All of a short run. Of a long one the opening, where most happens, then a regular sample."""
    if n_steps <= MOST_STEPS:
        return list(range(n_steps))
    half = MOST_STEPS // 2
    rest = n_steps - 1 - half
    return [*range(half), *(half + rest * share // (half - 1) for share in range(half))]


def _matching_order(wanted: np.ndarray, found: np.ndarray) -> np.ndarray:
    """For each wanted centre, the found centre that stands for it."""
    costs = np.array([((found - center) ** 2).sum(axis=1) for center in wanted])
    return cheapest_matching(costs)[1]
