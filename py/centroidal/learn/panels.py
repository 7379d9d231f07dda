"""What stands under the stage: other starts, the other centre, other methods and other k."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from centroidal.comparisons.dbscan import dbscan
from centroidal.comparisons.methods import METHODS, TITLES, compare
from centroidal.kmeans.fit import fit_kmeans
from centroidal.kmeans.settings import Settings
from centroidal.learn.experiment import Experiment
from centroidal.learn.runs import START_RULES, Ending, best_of, optimal_medoids, run_seeds, solve
from centroidal.learn.scenario import OUTLIER
from centroidal.learn.scores import misassigned, numbers_like, shift
from centroidal.learn.watching import stage_setting
from centroidal.metrics.silhouette import silhouette
from centroidal.rows.assign import nearest
from centroidal.support.errors import InputError
from centroidal.work import Progress, Work, reporting

RUNS_A_RULE = 40
MOST_SKETCHED = 500
MOST_OPTIMAL = 2100
MOST_K = 12
_THUMBNAILS = 6
# Endings this close differ by a few border points, and would give the same picture.
_ALIKE = 0.01
_SILHOUETTE_ROWS = 2000
_RADII = 12
# k-means++ is drawn to outliers, which a medoid that starts on one never leaves.
_MIXED_STARTS = ("k-means++", "random")


@dataclass(frozen=True)
class Thumbnail:
    """An outcome as a thumbnail draws it. Labels are those of `sketched` points."""

    labels: np.ndarray
    centers: np.ndarray


def sketched(experiment: Experiment) -> np.ndarray:
    """The rows that thumbnails show: an even sample, and every outlier."""
    truth = experiment.sample.truth
    is_sampled = np.arange(len(truth)) % -(-len(truth) // MOST_SKETCHED) == 0
    return np.flatnonzero(is_sampled | (truth == OUTLIER))


def sketch(
    experiment: Experiment, labels: np.ndarray, centers: np.ndarray | None = None
) -> Thumbnail:
    """Clusters take the numbers of the true groups, so that thumbnails compare by colour."""
    drawn = np.empty((0, 2)) if centers is None else experiment.project(centers)
    count = max(int(labels.max()) + 1, len(drawn), 1)
    numbers = numbers_like(labels, experiment.sample.truth, count)
    renumbered = np.where(labels < 0, -1, numbers[labels])[sketched(experiment)]
    return Thumbnail(renumbered.astype(np.int16), drawn[np.argsort(numbers)[: len(drawn)]].ravel())


def _panel(experiment: Experiment, **content: Any) -> dict[str, Any]:
    return {
        "points": experiment.sample.points[sketched(experiment)].ravel(),
        "setting": stage_setting(experiment),
        **content,
    }


def other_starts(experiment: Experiment) -> Work[dict[str, Any]]:
    """Forty runs for each rule, and thumbnails of their different endings, from best to worst."""
    points, k, center = experiment.points, experiment.n_clusters, experiment.center
    seeds = run_seeds(RUNS_A_RULE * len(START_RULES))
    runs: list[dict[str, Any]] = []
    centers = []
    for index, seed in enumerate(seeds):
        start = list(START_RULES)[index // RUNS_A_RULE]
        progress = Progress(f"Start {index + 1} of {len(seeds)}", index / len(seeds))
        found = yield from reporting(solve(points, k, center, start, seed), progress)
        runs.append({"start": start, "run": index + 1, "objective": found.objective(center)})
        centers.append(found.centers)

    endings: list[dict[str, Any]] = []
    for run in sorted(runs, key=lambda run: run["objective"]):
        if not endings or run["objective"] > endings[-1]["objective"] * (1 + _ALIKE):
            endings.append(run | {"count": 0})
        endings[-1]["count"] += 1
        run["is_near_best"] = len(endings) == 1
    picks = sorted({(len(endings) - 1) * i // (_THUMBNAILS - 1) for i in range(_THUMBNAILS)})
    shown = [endings[pick] for pick in picks]
    for ending in shown:
        final = centers[ending["run"] - 1]
        ending["sketch"] = sketch(experiment, nearest(points, final), final)
    return _panel(experiment, runs=runs, endings=shown, n_endings=len(endings))


def mean_and_medoid(experiment: Experiment) -> Work[dict[str, Any]]:
    """Each the best of ten starts of either rule, and the p-median where the points are few."""
    points, k, truth = experiment.points, experiment.n_clusters, experiment.sample.truth
    clean = points[truth != OUTLIER]

    def find(name: str, rows: np.ndarray) -> Work[Ending]:
        if name == "exact":
            return (yield from optimal_medoids(rows, k))
        if name == "fasterpam":
            return (yield from best_of(rows, k, "medoid", search=name, starts=_MIXED_STARTS))
        return (yield from best_of(rows, k, name, starts=_MIXED_STARTS))

    names = ["mean", "medoid", "fasterpam", *(["exact"] if len(points) <= MOST_OPTIMAL else [])]
    results = []
    for done, name in enumerate(names):
        progress = Progress("Comparing the mean and the medoid", done / len(names))
        found, moved = (yield from reporting(find(name, points), progress)), None
        if len(clean) < len(points) and k <= len(np.unique(clean, axis=0)):
            unharmed = yield from reporting(find(name, clean), progress)
            moved = shift(found.centers, unharmed.centers)
        results.append(
            {
                "name": name,
                "sketch": sketch(experiment, found.labels, found.centers),
                "inertia": found.inertia,
                "distances": found.distances,
                "shift": moved,
                "misassigned": misassigned(found.labels, truth),
                "run": found.run,
                "start": found.start,
                "gap": found.gap,
            }
        )
    return _panel(experiment, results=results)


def _dense_regions(points: np.ndarray, k: int) -> Work[np.ndarray]:
    """The other methods are told k, so DBSCAN's radius shrinks until k sizeable regions appear."""
    usual = regions = yield from dbscan(points)
    for _ in range(_RADII):
        if np.count_nonzero(regions.labels == k - 1) >= len(points) / (4 * k):
            return regions.labels
        if not regions.radius:
            break
        regions = yield from dbscan(points, 0.9 * regions.radius)
    return usual.labels


def other_methods(experiment: Experiment) -> Work[dict[str, Any]]:
    """k-means at its best, beside the other methods."""
    points, k, truth = experiment.points, experiment.n_clusters, experiment.sample.truth

    def described(name: str, labels: np.ndarray, centers: np.ndarray | None) -> dict[str, Any]:
        return {
            "name": name,
            "sketch": sketch(experiment, labels, centers),
            "misassigned": misassigned(labels, truth),
            "n_clusters": int(labels.max()) + 1,
            "n_noise": int(np.count_nonzero(labels < 0)),
        }

    fit = yield from reporting(fit_kmeans(points, None, Settings(k)), Progress("k-means", 0))
    results = [described("k-means", fit.labels, fit.centers)]
    for name, title in TITLES.items():
        progress = Progress(title, len(results) / (len(TITLES) + 1))
        try:
            work = _dense_regions(points, k) if name == "dbscan" else compare(name, points, k)
            labels = yield from reporting(work, progress)
        except InputError as refusal:
            results.append({"name": name, "refusal": str(refusal)})
        else:
            most_rows = METHODS[name].most_rows if name in METHODS else None
            results.append(described(name, labels, None) | {"most_rows": most_rows})
    return _panel(experiment, results=results)


def other_k(experiment: Experiment) -> Work[dict[str, Any]]:
    """The least inertia found for each k, and its silhouette."""
    points, results = experiment.points, []
    for k in range(1, replace(experiment, k=MOST_K).n_clusters + 1):
        progress = Progress(f"Trying k = {k}", (k - 1) / MOST_K)
        fit = yield from reporting(fit_kmeans(points, None, Settings(k)), progress)
        score = None
        if 1 < k < len(points):
            measuring = silhouette(points, fit.labels, sample_size=_SILHOUETTE_ROWS)
            score = (yield from reporting(measuring, progress)).score
        results.append({"k": k, "inertia": fit.inertia, "silhouette": score})
    return {"results": results, "is_sampled": len(points) > _SILHOUETTE_ROWS}


PANELS = {
    "starts": other_starts,
    "centers": mean_and_medoid,
    "methods": other_methods,
    "k": other_k,
}
