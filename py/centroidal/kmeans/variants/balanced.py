"""K-means with limits on the clusters' sizes (Bradley et al., 2000).

Each round shares the rows out by the transportation problem, from the last round's prices.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from centroidal.kmeans.driver import conclude
from centroidal.kmeans.fit import fit_kmeans
from centroidal.kmeans.intake import Intake
from centroidal.kmeans.lloyd import Run, lloyd
from centroidal.kmeans.results import Clustering
from centroidal.kmeans.seeding.starts import pick_start
from centroidal.kmeans.settings import RANDOM_STARTS, Settings
from centroidal.kmeans.tally import Cost, Tally, measure_block
from centroidal.rows.assigners.transport import cheapest_flows
from centroidal.rows.checks import Extent
from centroidal.rows.distinct import distinct_rows
from centroidal.rows.kernels.distances import squared_to_all
from centroidal.rows.kernels.sums import Moves, move_rows
from centroidal.rows.sums import UNWEIGHTED, empty_sums, grid_of
from centroidal.support.blocks import map_spans
from centroidal.support.errors import InputError
from centroidal.work import Progress, Work, reporting

MOST_PAIRS = 100_000_000  # rows x clusters
_SHARING = "Sharing out the rows"
_FEWEST_PRICED, _THINNING = 4000, 6  # first prices come from a part of the rows, and so on down
_SEARCH_ROWS, _SEARCH_ROWS_A_CLUSTER = 3000, 60
_AGREEING, _ALIKE = 4, 1e-6  # so many starts that end at the same best are enough
_SEARCH_PAIRS, _MOST_STARTS, _FINALISTS = 1_000_000, 24, 2


class BalancedSweep:
    """Rows come in a random order, so that the first few are a sample."""

    def __init__(
        self,
        points: np.ndarray,
        weights: np.ndarray | None,
        extent: Extent,
        shares: tuple[float, float],
        settings: Settings,
    ) -> None:
        """`shares` are the least and the greatest part of the rows that a cluster may have."""
        k, (n, d) = settings.n_clusters, points.shape
        self._points, self._weights, self._shares, self._settings = (
            points,
            weights,
            shares,
            settings,
        )
        self._grid = grid_of(points, weights, extent)
        self._labels, self._sums = np.full(n, -1, np.int32), empty_sums(self._grid, k, d)
        self._prices: np.ndarray | None = None

    def _shared(
        self, table: np.ndarray, prices: np.ndarray | None
    ) -> Work[tuple[np.ndarray, np.ndarray]]:
        (k, n), (least, most) = table.shape, self._shares
        if prices is None and n > _FEWEST_PRICED:
            prices = (
                yield from self._shared(np.ascontiguousarray(table[:, : n // _THINNING]), None)
            )[1]
        low, high = np.floor(least * n + 1e-6), np.ceil(most * n - 1e-6)
        start = np.zeros(k) if prices is None else prices
        flows = yield from cheapest_flows(
            table, np.ones(n), np.full(k, high), start, _SHARING, high - low
        )
        labels = np.empty(n + 1, np.int32)
        for j in range(k):
            labels[flows.members[j, : flows.counts[j]]] = j
        return labels[:n], flows.prices - flows.prices.min()

    def assign(self, centers: np.ndarray) -> Work[Tally]:
        points, weights = self._points, self._weights
        table = np.empty((len(centers), len(points)))

        def fill(span: slice) -> None:
            squared_to_all(points, centers[span], table[span])

        yield from map_spans(
            fill, len(centers), points.size / 2, _SHARING, self._settings.n_threads
        )
        if weights is not None:
            table *= weights
        labels, self._prices = yield from self._shared(table, self._prices)
        rows = np.flatnonzero(labels != self._labels).astype(np.int32)
        shares = UNWEIGHTED if weights is None else weights
        move_rows(
            points,
            shares,
            self._labels,
            Moves(rows, labels[rows]),
            len(rows),
            self._grid,
            self._sums,
        )
        return Tally(self._sums.copy(), self._grid, len(rows), table.size, may_tie=False)

    def measure(self, centers: np.ndarray, n_farthest: int = 0) -> Work[Cost]:
        yield from ()
        return measure_block(self._points, self._weights, self._labels, centers, n_farthest)

    def read_labels(self) -> Work[np.ndarray]:
        yield from ()
        return self._labels


def _limits(settings: Settings, n: int) -> tuple[int, int]:
    k, low, high = settings.n_clusters, settings.size_min or 0, settings.size_max or n
    if low > high:
        raise InputError(
            f"size_min is {low:,}, above size_max of {high:,}. Change one.", "size_min", "size_max"
        )
    if low * k > n:
        raise InputError(
            f"size_min is {low:,}, so {k:,} clusters need {low * k:,} rows, but there are {n:,}. "
            f"Give at most {n // k:,}, or ask for fewer clusters.",
            "size_min",
        )
    if high * k < n:
        raise InputError(
            f"size_max is {high:,}, so {k:,} clusters hold only {high * k:,} of the {n:,} rows. "
            f"Give at least {-(-n // k):,}, or ask for more clusters.",
            "size_max",
        )
    if n * k > MOST_PAIRS:
        raise InputError(
            f"{n:,} rows in {k:,} clusters of limited size are past the limit of {MOST_PAIRS:,} "
            "pairs. Split the rows, or ask for fewer clusters."
        )
    return low, min(high, n)


def fit_balanced(
    points: Any, weights: Any, settings: Settings, watch: bool = False
) -> Work[Clustering]:
    """Sizes count rows, whatever their weights. A row's centre need not be its nearest."""
    given, k = Intake(points, weights, settings, settings.n_clusters), settings.n_clusters
    low, high = _limits(settings, n := len(given.points))
    unlimited = replace(settings, size_min=None, size_max=None)
    free = yield from reporting(
        fit_kmeans(points, weights, unlimited), Progress("Clustering without limits")
    )
    sizes = np.bincount(free.labels, minlength=k)
    if low <= sizes.min() and sizes.max() <= high:
        return free

    # The order depends only on the values, and equal rows are spread through it.
    groups, rng = distinct_rows(given.points).groups, np.random.default_rng(settings.random_state)
    order = np.lexsort((groups,) if given.weights is None else (given.weights, groups))[
        rng.permutation(n)
    ]

    def run(
        start: np.ndarray, count: int, watched: bool = False
    ) -> Work[tuple[Run, BalancedSweep]]:
        rows = order[:count]
        shares = None if given.weights is None else given.weights[rows]
        sweep = BalancedSweep(
            given.points[rows], shares, given.extent, (low / n, high / n), settings
        )
        return (
            yield from lloyd(sweep, start, settings.max_iter, settings.tol, watched, settings.space)
        ), sweep

    start = settings.given_start(given.points.shape[1])
    starts = [free.centers if start is None else start]
    if start is None:
        count = max(_SEARCH_ROWS, _SEARCH_ROWS_A_CLUSTER * k)
        count = n if n <= 2 * count else count
        n_starts = settings.n_starts
        if settings.n_init == "auto" and settings.refinement:
            n_starts = min(max(_SEARCH_PAIRS // (count * k), RANDOM_STARTS // 2), _MOST_STARTS)
        sample, tried = given.points[order[:count]], []
        for number in range(n_starts):
            first = (
                sample[(yield from pick_start(sample, None, k, str(settings.init), rng))]
                if number
                else starts[0]
            )
            progress = Progress(f"Start {number + 1} of {n_starts}", number / n_starts)
            tried.append((yield from reporting(run(first, count), progress))[0])
            least = min(each.inertia for each in tried) * (1 + _ALIKE)
            if (
                settings.n_init == "auto"
                and sum(each.inertia <= least for each in tried) >= _AGREEING
            ):
                break
        tried.sort(key=lambda each: each.inertia)
        starts = [each.centers for each in tried[: _FINALISTS if count < n else 1]]
    finals = []
    for first in starts:
        work = given.reported(run(first, n, watch and len(starts) == 1))
        finals.append(
            (yield from work if len(starts) == 1 else reporting(work, Progress(_SHARING)))
        )
    best, sweep = min(finals, key=lambda final: final[0].inertia)
    result = yield from given.reported(
        conclude(sweep, best, renumber=start is None, metric=settings.space)
    )
    labels = np.empty(n, np.int32)
    labels[order] = result.labels
    return replace(result, labels=labels)
