"""k-medoids and the scores of a clustering, beside `kmedoids` and scikit-learn."""

import harness  # isort: skip

import csv
import json
import sys
import warnings

import kmedoids
import numpy as np
from harness import DATA, FULL, duration, measured, ratio, side_by_side, table, timed
from sklearn import metrics as reference

from centroidal import KMedoids, metrics
from p_median import distance_matrix, published

IN_PAGE = """
import json, time
import numpy as np
from centroidal.medoids.fit import fit_medoids
from centroidal.medoids.problem import Problem
rng = np.random.default_rng(0)
places, weights = rng.uniform((47, 6), (55, 15), ({n}, 2)), rng.lognormal(size={n})
work = fit_medoids(Problem(places, {k}, "haversine", weights=weights), bound={bound})
times = [time.perf_counter()]
try:
    while True:
        next(work)
        times.append(time.perf_counter())
except StopIteration as end:
    plan = end.value
gap = plan.lower_bound and 1 - plan.lower_bound / plan.cost
json.dumps([time.perf_counter() - times[0], np.diff(times).max(), gap])
"""
AT_SCALE = """
import time, numpy as np, centroidal
points = np.random.default_rng(0).normal(size=({n}, {d}))
model = centroidal.KMedoids(20)
model.fit(points[:50])
start = time.perf_counter()
model.fit(points)
print(time.perf_counter() - start)
"""


def blobs(n, d, k):
    rng = np.random.default_rng(n + d)
    labels = rng.integers(k, size=n)
    return rng.normal(size=(n, d)) + 2 * rng.normal(size=(k, d))[labels], labels


def silhouettes():
    for n, d, k in [(500, 4, 3), (8000, 2, 8), (8000, 16, 3), (6000, 128, 20), (3000, 768, 10)]:
        points, labels = blobs(n, d, k)
        row = [f"{n:,} x {d}, k={k}"]
        for rows in (points, points.astype(np.float32)):
            ours, theirs = side_by_side(
                {
                    "ours": lambda: metrics.silhouette_score(rows, labels),
                    "theirs": lambda: reference.silhouette_score(rows, labels),
                }
            ).values()
            assert abs(ours.result - theirs.result) < 1e-5
            row += [duration(ours.seconds), ratio(theirs.seconds, ours.seconds)]
        yield row


def other_scores():
    points, labels = blobs(300_000, 16, 20)
    for name, first in [
        ("davies_bouldin_score", points),
        ("calinski_harabasz_score", points),
        ("adjusted_rand_score", labels // 2),
    ]:
        ours, theirs = side_by_side(
            {
                "ours": lambda: getattr(metrics, name)(first, labels),
                "theirs": lambda: getattr(reference, name)(first, labels),
            }
        ).values()
        yield name, duration(ours.seconds), ratio(theirs.seconds, ours.seconds)


def single_runs():
    shapes = [(1000, 2, 5), (6000, 2, 10), (6000, 3, 200), (5000, 16, 20), (5000, 64, 10)]
    for n, d, k in [*shapes, (4000, 256, 10), (3000, 784, 10)]:
        points = blobs(n, d, k)[0]

        def peer(dtype, n_cpu):
            matrix = reference.euclidean_distances(points.astype(dtype, copy=False))
            return kmedoids.fasterpam(matrix, k, random_state=0, n_cpu=n_cpu).loss

        times = side_by_side(
            {
                "ours": lambda: KMedoids(k, refine=False).fit(points).inertia_,
                "float64": lambda: peer(np.float64, -1),
                "float32": lambda: peer(np.float32, -1),
                "one thread": lambda: peer(np.float64, 1),
            },
            repeats=2,
        )
        ours, theirs = times.pop("ours"), min(times.values())
        seconds = [duration(ours.seconds), duration(theirs.seconds)]
        faster, dearer = ratio(theirs.seconds, ours.seconds), ours.result / theirs.result
        yield f"{n:,} x {d}, k={k}", *seconds, faster, dearer


def quality():
    for prefix in ("orlib", "benchmarks/rl1304", "benchmarks/fl1400"):
        ours, theirs, seconds = [], [], 0.0
        for instance, objective, k, value, _ in published(DATA, prefix):
            matrix = distance_matrix(DATA, instance, objective)
            run = timed(lambda: KMedoids(k, metric="precomputed").fit(matrix).inertia_, 1)
            ours.append(run.result / value - 1)
            theirs.append(kmedoids.fasterpam(matrix, k, random_state=0, n_cpu=1).loss / value - 1)
            seconds += run.seconds
        gaps = (f"{gap:.4%}" for gap in (np.mean(ours), max(ours), np.mean(theirs)))
        yield prefix, len(ours), *gaps, duration(seconds / len(ours))


def proofs():
    for instance, objective, k, value, _ in published(DATA, "orlib"):
        matrix = distance_matrix(DATA, instance, objective)
        if len(matrix) <= 400 or FULL:
            model = KMedoids(k, metric="precomputed", method="exact")
            seconds = timed(lambda: model.fit(matrix), 1).seconds
            yield (
                instance,
                len(matrix),
                k,
                int(value),
                model.inertia_ - value,
                model.lower_bound_ - value,
                duration(seconds),
            )


def growth():
    for n, d in [(20_000, 2), (200_000, 2), (10_000, 16), (100_000, 16)]:
        usage = measured([sys.executable, "-c", AT_SCALE.format(n=n, d=d)])
        yield f"{n:,} x {d}", duration(float(usage.output)), f"{usage.peak_mib:.0f} MiB"
    if DATA:
        with (DATA / "real" / "worldcities.csv").open(encoding="utf-8") as file:
            rows = [(r["lat"], r["lng"], r["population"] or 0) for r in csv.DictReader(file)]
        cities, model = np.array(rows, float), KMedoids(20, metric="haversine")
        run = timed(lambda: model.fit(cities[:, :2], sample_weight=cities[:, 2]), 1)
        yield f"{len(cities):,} cities, by population", duration(run.seconds), ""


def in_page():
    with harness.site() as site:
        runtime = site.runtime()
        for n, k, bound in [
            (100, 3, True),
            (6000, 10, True),
            (26_000, 20, False),
            (200_000, 20, False),
        ]:
            seconds, pause, gap = json.loads(runtime.python(IN_PAGE.format(n=n, k=k, bound=bound)))
            heap = f"{harness.heap_mib(runtime.page):.0f} MiB"
            yield (
                f"{n:,}",
                k,
                duration(seconds),
                f"{gap:.3%}" if bound else "",
                duration(pause),
                heap,
            )


def main():
    warnings.simplefilter("ignore")
    KMedoids(3, method="exact").fit(blobs(200, 5, 3)[0])
    parts = {
        silhouettes: (
            "Silhouette",
            ["rows", "float64", "over scikit-learn", "float32", "over scikit-learn"],
        ),
        other_scores: ("Other scores, 300,000 x 16", ["score", "time", "over scikit-learn"]),
        single_runs: (
            "One FasterPAM run from points",
            [
                "rows",
                "ours",
                "`kmedoids` with its matrix, at its best",
                "ratio",
                "our cost over its",
            ],
        ),
        quality: (
            "Default k-medoids, above the published values",
            ["set", "instances", "mean", "worst", "one `kmedoids` run, mean", "our mean time"],
        ),
        proofs: (
            "Exact k-medoids",
            ["instance", "nodes", "k", "optimum", "cost less that", "bound less that", "time"],
        ),
        growth: (
            "Default k-medoids at scale, k=20",
            ["rows", "time", "peak memory of the process"],
        ),
        in_page: (
            "Default k-medoids in the browser, weighted places",
            ["customers", "k", "time", "certified gap", "longest wait to cancel", "heap"],
        ),
    }
    for rows, (title, columns) in parts.items():
        chosen = [name for name in sys.argv[1:] if not name.startswith("-")]
        if (DATA or rows not in (quality, proofs)) and (not chosen or rows.__name__ in chosen):
            table(title, columns, rows())


if __name__ == "__main__":
    main()
