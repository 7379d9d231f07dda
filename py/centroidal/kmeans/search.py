"""Finds good centres for a summary: a start, Lloyd's loop, then refinement; the best of several."""

import numpy as np

from centroidal.kmeans.coreset import Summary
from centroidal.kmeans.lloyd import Run, lloyd
from centroidal.kmeans.refine.swaps import refine
from centroidal.kmeans.seeding.starts import pick_start
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sphere import SphericalSweep, unit_rows
from centroidal.kmeans.sweeps import LabelledSweep, memory_sweep
from centroidal.kmeans.tally import Tally
from centroidal.work import Progress, Work, reporting


def refinement_budget(n: int, d: int, k: int) -> float:
    """Counted work: a few passes over large data, and a long search where that is still quick."""
    thorough = min(20e6 + 2e6 * k + 90 * n * k * (d + 16), 600e6)
    return max(n * k * (26 + 0.6 * d), thorough * min(1.0, 10_000 / n) ** 2)


def _descend(
    summary: Summary,
    sweep: LabelledSweep,
    start: np.ndarray,
    settings: Settings,
    budget: int,
    rng: np.random.Generator,
    watch: bool,
) -> Work[Run]:
    run = yield from lloyd(sweep, start, settings.max_iter, settings.tol, watch)
    if not budget or len(start) == 1 or not run.inertia or not run.weights.all():
        return run
    labels = yield from sweep.read_labels()
    if not summary.is_whole:
        # Large data that settles at once has plain clusters, and a few swaps mend any fault.
        budget = budget * min(run.n_iter + 2, 28) // 16
        # Longer than this, the search would only fit the summary's noise.
        budget = min(budget, int(settings.effort * 1200 * len(labels) * (start.shape[1] + 16)))
    means = Tally.means(run.tally, run.centers).centers  # not those on the sphere
    centers = yield from refine(summary.points, summary.weights, labels, means, budget, rng, watch)
    centers = unit_rows(centers) if settings.metric == "cosine" else centers
    refined = yield from lloyd(sweep, centers, settings.max_iter, settings.tol, watch)
    return (refined if refined.inertia <= run.inertia else run).after(run, refined)


def search_centers(
    summary: Summary,
    given: np.ndarray | None,
    settings: Settings,
    n_rows: int,
    rng: np.random.Generator,
    watch: bool,
) -> Work[Run]:
    """The best run. With several starts, a watcher sees only the steps of the winner."""
    points, weights, k = summary.points, summary.weights, settings.n_clusters
    sweep: LabelledSweep = memory_sweep(points, weights, k, settings.algorithm, settings.n_threads)
    sweep = SphericalSweep(sweep) if settings.metric == "cosine" else sweep
    budget = int(settings.effort * refinement_budget(n_rows, points.shape[1], k))
    seeds = rng.integers(2**31, size=1 if given is not None else settings.n_starts)

    def attempt(seed: int, watched: bool) -> Work[Run]:
        draws, start = np.random.default_rng(seed), given
        if start is None:
            start = points[(yield from pick_start(points, weights, k, str(settings.init), draws))]
        return (yield from _descend(summary, sweep, start, settings, budget, draws, watched))

    if len(seeds) == 1:
        return (yield from attempt(seeds[0], watch))
    best, winner = None, seeds[0]
    for number, seed in enumerate(seeds):
        progress = Progress(f"Start {number + 1} of {len(seeds)}", number / len(seeds))
        run = yield from reporting(attempt(seed, False), progress)
        if best is None or run.inertia < best.inertia:
            best, winner = run.after(run, *filter(None, [best])), seed
        else:
            best = best.after(best, run)
    assert best is not None
    if watch:
        yield from attempt(winner, True)
    return best
