"""A k-means fit from start to finish, wherever its rows lie."""

from abc import ABC, abstractmethod
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from centroidal.kmeans.intake import Survey
from centroidal.kmeans.lloyd import Effort, Run, lloyd
from centroidal.kmeans.results import Clustering, Step
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sweeps import LabelledSweep
from centroidal.rows.checks import refuse_few_rows
from centroidal.rows.metric import EUCLIDEAN, Metric
from centroidal.support.errors import Note
from centroidal.support.wording import counted
from centroidal.work import Progress, Work, relaying, reporting


class Start(NamedTuple):
    """From where Lloyd's loop ends the fit, on all rows."""

    sweep: LabelledSweep
    centers: np.ndarray
    search: Effort | None = None  # what found the centres, whose distances count towards the fit's
    shows_steps: bool = True  # not if the rounds would only repeat the end of the search
    n_done: int = 0  # rounds before an interruption
    to_rest: bool = False  # whether the rounds go on until no row switches, whatever `tol`
    most_rounds: int | None = None  # if fewer than the settings allow
    least_gain: float = 0.0  # of a round, in inertia


class RowSource(ABC):
    """Rows in memory, in a sparse matrix, in a file or on Dask's workers."""

    shape: tuple[int, int]
    survey: Survey  # by the time that `start` reports a step

    @abstractmethod
    def start(self, given: np.ndarray | None, watch: bool) -> Work[Start]:
        """From the `given` centres, if there are any, and as far as the settings ask to search."""

    def retell(self, report: Step | Progress) -> Step | Progress:
        """What is reported of the rounds after the start."""
        return report

    def finish(self, result: Clustering) -> Clustering:
        return result

    def close(self) -> None:  # noqa: B027
        """Called however the fit ends."""


def fit_source(source: RowSource, settings: Settings, watch: bool = False) -> Work[Clustering]:
    """Yields `Step` and `Progress`. Under the cosine, inertia sums one minus each row's cosine."""
    refuse_few_rows(source.shape[0], settings.n_clusters)
    given = settings.given_start(source.shape[1])

    def in_units(report: Any) -> Any:
        return source.survey.in_units(report) if isinstance(report, (Step, Clustering)) else report

    with closing(source):
        start = yield from relaying(source.start(given, watch), in_units)
        ending = _end(start, settings, watch and start.shows_steps, renumber=given is None)
        if not start.shows_steps:
            ending = reporting(ending, Progress("Clustering all rows"))
        result = yield from relaying(ending, lambda report: source.retell(in_units(report)))
    return source.finish(in_units(result))


def _end(start: Start, settings: Settings, watch: bool, renumber: bool) -> Work[Clustering]:
    max_iter, tol = settings.max_iter - start.n_done, 0.0 if start.to_rest else settings.tol
    most = max_iter if start.most_rounds is None else min(start.most_rounds, max_iter)
    run = yield from lloyd(
        start.sweep, start.centers, most, tol, watch, settings.space, start.least_gain
    )
    while run.can_refill and run.n_iter < max_iter and start.most_rounds is not None:
        more = yield from lloyd(start.sweep, run.centers, 1, metric=settings.space)
        run = replace(more.after(run, more), n_iter=run.n_iter + 1)
    run = replace(run, n_iter=start.n_done + run.n_iter)
    run = run.after(start.search, run) if start.search else run
    run = replace(run, n_iter=max(run.n_iter, 1))
    return (yield from conclude(start.sweep, run, renumber=renumber, metric=settings.space))


def numbering(centers: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The order in which clusters are numbered: the heaviest first, and ties by centre."""
    by_first = np.lexsort((centers[:, 0], -weights))
    is_tied = (np.diff(weights[by_first]) == 0) & (np.diff(centers[by_first, 0]) == 0)
    return np.lexsort((*centers.T[::-1], -weights)) if is_tied.any() else by_first


def conclude(
    sweep: LabelledSweep, run: Run, *, renumber: bool = True, metric: Metric = EUCLIDEAN
) -> Work[Clustering]:
    """The clustering at the end of the sweep's last run."""
    order = numbering(run.centers, run.weights) if renumber else np.arange(len(run.centers))
    centers, warnings, is_renumbered = run.centers[order], [], bool((np.diff(order) < 0).any())
    if is_renumbered and run.tally.may_tie:
        # Assigning anew, not permuting labels, keeps a tied row with its lowest centre.
        yield from sweep.assign(centers)
    if (found := int(np.count_nonzero(run.weights))) < len(centers):
        shortfall = f"Only {found} of the {len(centers)} clusters have rows, because"
        distinct = counted(found, "distinct row")
        if metric != EUCLIDEAN:
            distinct = f"{counted(found, 'direction')}, at the precision of its numbers"
        warnings.append(
            Note(
                f"{shortfall} the run stopped early. Allow more rounds, or lower the tolerance.",
                "max_iter",
                "tol",
            )
            if run.can_refill
            else f"{shortfall} the data has only {distinct}. Ask for fewer clusters."
        )
    labels = yield from sweep.read_labels()
    if is_renumbered and not run.tally.may_tie:
        labels = np.argsort(order).astype(np.int32)[labels]
    n_skipped = max(0, run.n_possible - run.n_distances)
    return Clustering(
        centers, labels, run.inertia, run.n_iter, run.stop, run.n_distances, n_skipped, (*warnings,)
    )
