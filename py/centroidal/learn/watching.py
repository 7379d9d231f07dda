"""Runs an experiment on the real engine, and records it for the stage."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from centroidal.kmeans.fit import fit_kmeans
from centroidal.kmeans.results import Step
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sweeps import memory_sweep
from centroidal.kmeans.variants.bisecting import fit_bisecting
from centroidal.kmeans.variants.minibatch import BatchStep, fit_minibatch
from centroidal.kmeans.variants.splitting import SplitStep
from centroidal.learn import snippet
from centroidal.learn.experiment import COMPARISONS, Experiment
from centroidal.learn.runs import MOST_ROUNDS, START_RULES, plain_settings, run_seeds, start_rows
from centroidal.learn.scores import misassigned
from centroidal.learn.story import Story
from centroidal.medoids.fit import fit_medoids
from centroidal.medoids.problem import Move, Problem
from centroidal.reports.frames import Recorder, Recording, matching_order
from centroidal.support.wording import counted
from centroidal.work import Work, collect_steps

# A batch holds one point in this many.
_POINTS_A_DRAW = 8
_BATCH_PASSES = 3


@dataclass(frozen=True)
class Watched:
    """A run, and what the page says beside it."""

    recording: Recording
    setting: dict[str, Any]  # for the playback in web/charts
    truth: np.ndarray
    inertia: float = 0.0
    distances: float = 0.0
    misassigned: float | None = None
    n_frames_unaided: int = 1  # the frames before any escape
    python: str = ""


def watch(experiment: Experiment) -> Work[Watched]:
    truth, setting = experiment.sample.truth.astype(np.int8), stage_setting(experiment)
    if not len(truth):
        (story := Story(experiment)).show(
            "start", experiment.points, caption="There are no points yet. Paint some."
        )
        return Watched(story.recording(), setting, truth)

    if experiment.center == "mean" and experiment.method in COMPARISONS:
        return (yield from _compared(experiment, setting, truth))
    run = _Run(experiment)
    stop = yield from (run.medoids() if experiment.center == "medoid" else run.means())
    n_frames_unaided, stuck = len(run.story.frames), run.story.latest
    if experiment.escape:
        yield from (run.swap_medoids() if experiment.center == "medoid" else run.refine_means())
        before, after = (s.objective(experiment.center) for s in (stuck, run.story.latest))
        stop = (
            f"Escaped: {100 * (1 - after / before):.3g}% below where it had stopped."
            if len(run.story.frames) > n_frames_unaided
            else "Stopped, and no escape that was tried led lower."
        )
    end = run.story.latest
    return Watched(
        run.story.recording(stop) | {"points": experiment.sample.points.ravel()},
        setting,
        truth,
        end.inertia,
        end.distances,
        misassigned(end.labels, truth),
        n_frames_unaided,
        snippet.write(experiment, run.calls, end.objective(experiment.center)),
    )


def _compared(experiment: Experiment, setting: dict[str, Any], truth: np.ndarray) -> Work[Watched]:
    """A method without centres or rounds, whose one frame is its result."""
    from centroidal.comparisons.methods import TITLES, compare

    points, method = experiment.points, experiment.method
    labels = yield from compare(method, points, experiment.n_clusters)
    inside, sizes = labels >= 0, np.bincount(labels[labels >= 0])
    caption = f"{TITLES[method]} finds {counted(len(sizes), 'cluster')}."
    if not inside.all():
        caption += f" It leaves {counted(int((~inside).sum()), 'point')} (grey) as noise."
    recorder = Recorder(points, experiment.project)
    recorder.show("result", points[:0], caption=caption)
    recorder.frames[0]["labels"] = labels.astype(np.int32)
    sums = np.column_stack([np.bincount(labels[inside], column) for column in points[inside].T])
    squared = np.square(points[inside] - (sums / np.maximum(sizes, 1)[:, None])[labels[inside]])
    return Watched(
        recorder.recording(),
        setting | {"cells": False, "spokes": False},
        truth,
        float(squared.sum()),
        float(np.sqrt(squared.sum(axis=1)).sum()),
        misassigned(labels, truth),
        python=snippet.write_comparison(experiment, sizes.tolist()),
    )


def stage_setting(experiment: Experiment) -> dict[str, Any]:
    notes = []
    if experiment.unit != 1:
        notes.append(f"Distances were measured with x multiplied by {experiment.unit:g}.")
    if experiment.noise:
        notes.append(f"A projection: 2 of {experiment.noise + 2} columns. The others are noise.")
    if 0 < experiment.n_clusters < experiment.k:
        notes.append(f"k is {experiment.k}, but distinct points number {experiment.n_clusters}.")
    is_medoid = experiment.center == "medoid"
    nouns = {"center": "medoid", "middle": "most central"} if is_medoid else {"center": "centre"}
    return {
        "cells": experiment.is_planar,
        "spokes": True,
        "firstNumber": 1,
        "marker": "square" if is_medoid else "round",
        "nouns": {"point": "point", **nouns},
        "objective": "Sum of distances" if is_medoid else "Inertia",
        "note": " ".join(notes),
    }


class _Run:
    """Each method adds to the story, and notes the estimator call that repeats it."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment, self._points = experiment, experiment.points
        self._k, self._seed = experiment.n_clusters, run_seeds(experiment.run)[-1]
        self._sites = np.empty(0, np.intp)
        self._fitted: np.ndarray | None = None  # the estimator's centres, if the stage's differ
        self.story = Story(experiment)
        self.calls: list[snippet.Call] = []

    def _start_rows(self) -> Work[np.ndarray]:
        """Centres that were not placed by hand are drawn at random."""
        rule = "random" if self._experiment.start == "hand" else self._experiment.start
        return start_rows(self._points, self._k, rule, self._seed)

    def means(self) -> Work[str]:
        method = self._experiment.method
        if method == "bisecting":
            return (yield from self._bisecting())
        rows = yield from self._start_rows()
        start, written = self._points[rows], f"points[{rows.tolist()}]"
        if self._experiment.start == "hand":
            start[: len(self._experiment.placed)] = self._experiment.placed
            written = str(start.tolist())
        self.story.opening(start)
        if method == "mini-batch":
            return (yield from self._mini_batch(start, snippet.Code(written)))
        sweep = partial(memory_sweep, trace=method != "lloyd")
        fit = fit_kmeans(self._points, None, plain_settings(start, method), make_sweep=sweep)
        result, steps = yield from collect_steps(fit, Step)
        self.story.rounds(steps)
        named = {"max_iter": MOST_ROUNDS, "tol": 0, "algorithm": method}
        self.calls.append(("KMeans", {"init": snippet.Code(written), **named}))
        if method != "lloyd" and result.stop == "settled":
            share = result.n_skipped / (result.n_skipped + result.n_distances)
            return f"Stopped with Lloyd's very labels, and {100 * share:.0f}% fewer distances."
        return result.stop

    def _mini_batch(self, start: np.ndarray, written: snippet.Code) -> Work[str]:
        named: dict[str, Any] = {
            "batch_size": max(len(self._points) // _POINTS_A_DRAW, self._k),
            "max_iter": _BATCH_PASSES,
            "tol": 0,
            "random_state": self._seed,
        }
        fit = fit_minibatch(self._points, None, Settings(self._k, init=start, **named), True)
        result, steps = yield from collect_steps(fit, BatchStep)
        self.story.batches(steps)
        self.story.assigned(
            "assign", result.centers, caption="At the end, all points are assigned once."
        )
        self.calls.append(("MiniBatchKMeans", {"init": written, **named}))
        if result.stop == "max_iter":
            return f"Stopped after drawing {_BATCH_PASSES} times as many points as there are."
        return "Stopped: the batches no longer lowered the inertia."

    def _bisecting(self) -> Work[str]:
        rule = START_RULES.get(self._experiment.start, "random")
        named: dict[str, Any] = {"init": rule, "n_init": 1, "refine": False}
        named["random_state"] = self._seed
        fit = fit_bisecting(self._points, None, Settings(self._k, **named), True)
        result, steps = yield from collect_steps(fit, SplitStep)
        self._fitted = result.centers
        self.story.splits(steps)
        self.story.assigned("assign", self.story.latest.centers)
        self.calls.append(("BisectingKMeans", named))
        return "Stopped: there are k clusters. No split is ever undone."

    def refine_means(self) -> Work[None]:
        start = self.story.latest.centers if self._fitted is None else self._fitted
        settings = replace(plain_settings(start), refine=True)
        result, steps = yield from collect_steps(
            fit_kmeans(self._points, None, settings, True), Step
        )
        if result.inertia >= self.story.latest.inertia * (1 - 1e-9):
            return
        jumps = [index for index, step in enumerate(steps) if step.phase == "escape"]
        first, last = (jumps[0], jumps[-1] + 1) if jumps else (len(steps), len(steps))
        self._rounds_that_matter(steps[:first])
        for step in steps[first:last]:
            self.story.jump(step.moved)
        self._rounds_that_matter(steps[last:])
        named = {"init": snippet.Code("model.cluster_centers_"), "refine": True}
        self.calls.append(("KMeans", {**named, "max_iter": MOST_ROUNDS, "tol": 0}))

    def _rounds_that_matter(self, steps: list[Step]) -> None:
        if not steps:
            return
        shown, moved = self.story.latest.centers, steps[-1].moved
        if not np.allclose(moved[matching_order(shown, moved)], shown, rtol=1e-9):
            self.story.resume(steps)

    def _search(self, method: str, start: snippet.Code) -> Work[list[Move]]:
        problem = Problem(self._points, self._k)
        fit = fit_medoids(
            problem, method, start=self._sites, refine=False, max_iter=MOST_ROUNDS, watch=True
        )
        _, moves = yield from collect_steps(fit, Move)
        self._sites = moves[-1].moved if moves else self._sites
        named = {"method": method, "init": start, "refine": False, "max_iter": MOST_ROUNDS}
        self.calls.append(("KMedoids", named))
        return moves

    def medoids(self) -> Work[str]:
        self._sites = yield from self._start_rows()
        if self._experiment.start == "hand":
            self._sites = _snapped(self._experiment.placed, self._points, self._sites)
        points = self._points
        self.story.opening(points[self._sites])
        moves = yield from self._search("alternate", snippet.Code(self._sites.tolist()))
        weights = np.ones(self._k)
        steps = [Step(m.iteration, points[m.sites], points[m.moved], weights, 0, 0) for m in moves]
        self.story.rounds(steps)
        if len(moves) == MOST_ROUNDS:
            return "max_iter"
        return "Stopped: each medoid is already the most central of its points."

    def swap_medoids(self) -> Work[None]:
        for move in (yield from self._search("fasterpam", snippet.Code("model.medoid_indices_"))):
            if not np.array_equal(move.sites, move.moved):
                self.story.jump(self._points[move.moved])


def _snapped(placed: np.ndarray, points: np.ndarray, spare: np.ndarray) -> np.ndarray:
    """A medoid is a data point: each placed one takes the nearest point that is still free."""
    rows: list[int] = []
    for place in [*placed, *points[spare[len(placed) :]]]:
        squared = np.square(points - place).sum(axis=1)
        squared[rows] = np.inf
        rows.append(int(squared.argmin()))
    return np.array(rows, np.intp)
