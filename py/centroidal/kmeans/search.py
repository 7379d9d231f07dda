"""Finds good centres for a coreset: a start, Lloyd's loop, then refinement; the best of several."""

from collections.abc import Callable

import numpy as np

from centroidal.kmeans.coreset import Coreset
from centroidal.kmeans.lloyd import Run, lloyd
from centroidal.kmeans.refine.swaps import refine
from centroidal.kmeans.seeding.starts import pick_start
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sweeps import LabelledSweep, memory_sweep
from centroidal.work import Progress, Work, reporting

# In counted work. Up to `_SMALL_ROWS` a search is thorough, and past them that fades quickly.
_SMALL_ROWS, _MOST_THOROUGH = 10_000, 600e6
_BASE_WORK, _WORK_A_CLUSTER, _THOROUGH_PASSES = 20e6, 2e6, 90
_WORK_A_PAIR, _WORK_A_PRODUCT = 26, 0.6  # of a few passes, which large data still gets
# A coreset that settles at once has plain clusters, and a few swaps mend any fault. So the budget
# follows the rounds that it took: it is the usual one at the first count, and grows to the second.
_USUAL_ROUNDS, _MOST_ROUNDS = 16, 28
# After this many looks at each row, the search would only fit the coreset's noise.
_MOST_LOOKS = 1200
_ROW_OVERHEAD = 16  # in columns


def refinement_budget(n: int, d: int, k: int) -> float:
    """Counted work: a few passes over large data, and a long search where that is still quick."""
    thorough = _BASE_WORK + _WORK_A_CLUSTER * k + _THOROUGH_PASSES * n * k * (d + _ROW_OVERHEAD)
    thorough = min(thorough, _MOST_THOROUGH) * min(1.0, _SMALL_ROWS / n) ** 2
    return max(n * k * (_WORK_A_PAIR + _WORK_A_PRODUCT * d), thorough)


def _descend(
    coreset: Coreset,
    sweep: LabelledSweep,
    start: np.ndarray,
    settings: Settings,
    budget: int,
    rng: np.random.Generator,
    watch: bool,
) -> Work[Run]:
    limits = settings.max_iter, settings.tol, watch, settings.space
    run = yield from lloyd(sweep, start, *limits)
    if not budget or len(start) == 1 or not run.inertia or not run.weights.all():
        return run
    labels = yield from sweep.read_labels()
    if not coreset.is_whole:
        budget = budget * min(run.n_iter + 2, _MOST_ROUNDS) // _USUAL_ROUNDS
        looks = settings.refinement * _MOST_LOOKS * len(labels)
        budget = min(budget, int(looks * (start.shape[1] + _ROW_OVERHEAD)))
    means = run.tally.means(run.centers).centers
    centers = yield from refine(coreset.points, coreset.weights, labels, means, budget, rng, watch)
    refined = yield from lloyd(sweep, centers, *limits)
    return (refined if refined.inertia <= run.inertia else run).after(run, refined)


def search_centers(
    coreset: Coreset,
    given: np.ndarray | None,
    settings: Settings,
    n_rows: int,
    rng: np.random.Generator,
    watch: bool,
) -> Work[Run]:
    points, weights, k = coreset.points, coreset.weights, settings.n_clusters
    sweep = memory_sweep(points, weights, k, settings.algorithm, settings.n_threads)
    budget = int(settings.refinement * refinement_budget(n_rows, points.shape[1], k))

    def attempt(draws: np.random.Generator, watched: bool) -> Work[Run]:
        start = given
        if start is None:
            start = points[(yield from pick_start(points, weights, k, str(settings.init), draws))]
        return (yield from _descend(coreset, sweep, start, settings, budget, draws, watched))

    return (yield from best_of(attempt, settings.n_starts, rng, watch))


def best_of(
    attempt: Callable[[np.random.Generator, bool], Work[Run]],
    count: int,
    rng: np.random.Generator,
    watch: bool,
) -> Work[Run]:
    """The best run. With several starts, a watcher sees only the steps of the winner."""
    seeds = rng.integers(2**31, size=count)
    if count == 1:
        return (yield from attempt(np.random.default_rng(seeds[0]), watch))
    best, winner = None, seeds[0]
    for number, seed in enumerate(seeds):
        progress = Progress(f"Start {number + 1} of {count}", number / count)
        run = yield from reporting(attempt(np.random.default_rng(seed), False), progress)
        if best is None or run.inertia < best.inertia:
            best, winner = run.after(run, *filter(None, [best])), seed
        else:
            best = best.after(best, run)
    assert best is not None
    if watch:
        yield from attempt(np.random.default_rng(winner), True)
    return best
