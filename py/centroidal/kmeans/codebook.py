"""Many centres for wide rows, without ever comparing every row with every centre.

The start is hierarchical. Rounds then compare a row only with the centres near its own, on a sample
that grows. Where rows have so little structure that this misses, each round takes a fresh batch.
"""

from typing import NamedTuple

import numpy as np

from centroidal.kmeans.grouped import GroupedSweep
from centroidal.kmeans.refine.regrouping import regrouped
from centroidal.kmeans.seeding.hierarchical import hierarchical_start
from centroidal.kmeans.settings import Settings
from centroidal.rows.assigners.shortlists import shortlists_of
from centroidal.rows.checks import widened
from centroidal.rows.distinct import Distinct
from centroidal.work import Progress, Work, reporting


class _Plan(NamedTuple):
    rows_a_cluster: int
    n_rounds: int
    n_regroupings: int  # after every other round
    n_batches: int


_QUICK, _THOROUGH = _Plan(128, 6, 2, 9), _Plan(256, 18, 7, 12)
_START_ROWS, _ROWS_A_ROUND = 32, 24  # for each cluster
_MOMENTUM = 0.9
# Hartigan's rule: a row draws its own centre towards it, so it should leave sooner than it seems.
_OWN_PULL, _FEWEST_PULLING = 2, 8
# Batches grow. A centre overshoots a batch's mean, unless that rests on few rows.
_FIRST_BATCH, _GROWTH, _OVERSHOOT, _CONVINCING_ROWS = 32, 1.25, 2, 60
_FEWEST_CENTERS, _FEWEST_COLUMNS, _LEAST_PRODUCTS = 128, 16, 1 << 29
_FEWEST_ROWS_A_CLUSTER = 4
_PROBE_ROWS, _WIDTHS, _CELL_WIDTH = 512, (32, 64, 128, 256), 128
_ENOUGH_NEAR, _LEAST_NEAR = 0.93, 0.8  # shares of the probed rows
_PARTNERS = 6
_SEARCHING = "Moving the centres"


def is_codebook(n: int, d: int, k: int) -> bool:
    """Whether the usual search, which tries one swap at a time, would be too slow."""
    is_wide = k >= _FEWEST_CENTERS and d >= _FEWEST_COLUMNS
    return is_wide and n >= _FEWEST_ROWS_A_CLUSTER * k and n * d * k >= _LEAST_PRODUCTS


class CodebookSearch:
    def __init__(
        self, points: np.ndarray, distinct: Distinct, sweep: GroupedSweep, settings: Settings
    ) -> None:
        """`sweep` is over `points`, and gives one of equal rows the weight of all."""
        self._points, self._sweep, self._settings = points, sweep, settings
        self._k, self._rng = settings.n_clusters, np.random.default_rng(settings.random_state)
        order = self._rng.permutation(np.flatnonzero(distinct.weights))
        self._rows, self._weights = distinct.rows[order], distinct.weights[order]
        self._plan = _THOROUGH if settings.refinement else _QUICK
        self.n_iter = self.n_distances = self.n_possible = 0

    def centers(self) -> Work[np.ndarray]:
        count = _START_ROWS * self._k
        start = hierarchical_start(
            self._points, self._rows[:count], self._weights[:count], self._settings, self._rng
        )
        cells, centers = yield from reporting(start, Progress("Choosing starting centres"))
        if width := (yield from self._width(centers)):
            return (yield from self._among_neighbours(cells, centers, width))
        return (yield from self._in_batches(centers))

    def _near(self, places: np.ndarray, centers: np.ndarray, width: int) -> Work[np.ndarray]:
        return shortlists_of(places, centers, min(width, self._k), self._settings.n_threads)

    def _width(self, centers: np.ndarray) -> Work[int]:
        """How many neighbours hold a row's other likely centre, or 0 if no short list does."""
        pairs = yield from self._near(widened(self._points[self._rows[-_PROBE_ROWS:]]), centers, 2)
        for width in _WIDTHS:
            near = yield from self._near(centers[pairs[:, 0]], centers, width)
            share = (near == pairs[:, 1:]).any(axis=1).mean()
            if share >= _ENOUGH_NEAR:
                return width
        return width if share >= _LEAST_NEAR else 0

    def _round(
        self,
        centers: np.ndarray,
        rows: np.ndarray,
        groups: np.ndarray,
        shortlists: np.ndarray,
        handicaps: np.ndarray | None = None,
    ) -> Work[np.ndarray]:
        work = self._sweep.assign_among(centers, rows, groups, shortlists, handicaps)
        tally = yield from reporting(work, Progress(_SEARCHING))
        self.n_distances += len(rows) * shortlists.shape[1]
        self.n_possible += len(rows) * self._k
        return self._settings.space.project(tally.means(centers).centers, centers)

    def _enter(
        self, cells: np.ndarray, centers: np.ndarray, rows: np.ndarray, width: int
    ) -> Work[np.ndarray]:
        """Rows without a label find one by way of their cell."""
        own = yield from self._sweep.nearest_cells(cells, rows)
        return (
            yield from self._round(
                centers, rows, own, (yield from self._near(cells, centers, max(_CELL_WIDTH, width)))
            )
        )

    def _among_neighbours(
        self, cells: np.ndarray, centers: np.ndarray, width: int
    ) -> Work[np.ndarray]:
        plan, project, n_threads = (
            self._plan,
            self._settings.space.project,
            self._settings.n_threads,
        )
        self.n_iter = min(plan.n_rounds, self._settings.max_iter)
        rows = self._rows[: min(plan.rows_a_cluster, _ROWS_A_ROUND * self.n_iter) * self._k]
        centers = yield from self._enter(cells, centers, rows, width)
        groups, previous, lists = self._sweep.labels[rows], centers, None
        for turn in range(self.n_iter):
            lists = (yield from self._near(centers, centers, width)) if lists is None else lists
            sizes = np.bincount(groups, minlength=self._k)
            handicaps = 1 + (sizes > 2) * _OWN_PULL / np.maximum(sizes - 1, _FEWEST_PULLING)
            centers = means = yield from self._round(centers, rows, groups, lists, handicaps)
            groups = self._sweep.labels[rows]
            if turn == self.n_iter - 1:
                break
            if turn % 2 == 0 and turn < 2 * plan.n_regroupings:
                partners, weights = (
                    (yield from self._near(means, means, _PARTNERS)),
                    self._weights[: len(rows)],
                )
                centers, heirs = yield from regrouped(
                    self._points, rows, weights, groups, means, partners, n_threads
                )
                groups, lists, previous = heirs[groups], None, centers
            else:
                centers, previous = means + _MOMENTUM * (means - previous), means
            centers = project(centers)
        empty = np.flatnonzero(np.bincount(groups, minlength=self._k) == 0)
        centers[empty] = self._points[rows[: len(empty)]]
        return centers

    def _in_batches(self, centers: np.ndarray) -> Work[np.ndarray]:
        everywhere = np.arange(self._k, dtype=np.int32)[None]
        taken, size = 0, _FIRST_BATCH * self._k
        self.n_iter = min(self._plan.n_batches, self._settings.max_iter)
        for _ in range(self.n_iter):
            size = min(size, len(self._rows))
            rows = self._rows.take(np.arange(taken, taken + size), mode="wrap")
            self._sweep.forget()
            means = yield from self._round(centers, rows, np.zeros(size, np.int32), everywhere)
            sizes = np.bincount(self._sweep.labels[rows], minlength=self._k)
            # Once a batch is all the rows, its means have no noise to be wary of.
            steps = (
                _OVERSHOOT * sizes / (sizes + _CONVINCING_ROWS)
                if size < len(self._rows)
                else np.ones(self._k)
            )
            centers = self._settings.space.project(centers + (means - centers) * steps[:, None])
            taken, size = taken + size, int(size * _GROWTH)
        return centers
