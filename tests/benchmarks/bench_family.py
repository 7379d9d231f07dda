"""Beside scikit-learn: predict, transform, mini-batch, bisecting and one column."""

from functools import partial

import harness
import numpy as np
from harness import duration, ratio, side_by_side, table
from sklearn import cluster

import centroidal
from centroidal.kmeans.fit import fit_kmeans
from centroidal.kmeans.settings import Settings
from centroidal.work import finish
from parity import blobs

SHAPES = [(3_001, 5, 6), (300_007, 2, 16), (100_003, 17, 32), (30_011, 128, 100), (10_007, 768, 20)]
FITS = ["rows x columns, k", "ours", "scikit-learn", "speed-up", "inertia, ours / theirs"]


def rows_for(n, d, k):
    return blobs(n, d, k, seed=n, spread=3, dtype="float32")


def fits(name, shapes, **options):
    for n, d, k in shapes:
        points = rows_for(n, d, k)
        ours, theirs = side_by_side(
            {
                library: lambda library=library: getattr(library, name)(
                    k, random_state=0, **options
                ).fit(points)
                for library in (centroidal, cluster)
            },
            budget=0.8,
        ).values()
        times = (
            duration(ours.seconds),
            duration(theirs.seconds),
            ratio(theirs.seconds, ours.seconds),
        )
        yield f"{n:,} x {d}, {k}", *times, ours.result.inertia_ / theirs.result.inertia_


def uses(n, d, k, dtype):
    points = rows_for(n, d, k).astype(dtype)
    start = centroidal.fit(points, k, refine=False, max_iter=1).centers
    models = [
        kind(k, n_init=1, init=start, max_iter=5).fit(points)
        for kind in (centroidal.KMeans, cluster.KMeans)
    ]
    cells = [f"{n:,} x {d}, {k}", dtype]
    for method in "predict", "transform":
        ours, theirs = side_by_side(
            {model: partial(getattr(model, method), points) for model in models}, 5
        ).values()
        cells += [duration(ours.seconds), ratio(theirs.seconds, ours.seconds)]
    return cells


def partial_fits(n, d, k):
    batches = np.array_split(rows_for(n, d, k), n // 1024)

    def learn(library):
        model = library.MiniBatchKMeans(k, random_state=0)
        for batch in batches:
            model.partial_fit(batch)
        return model

    ours, theirs = side_by_side({1: lambda: learn(centroidal), 2: lambda: learn(cluster)}).values()
    quality = ours.result.score(np.vstack(batches)) / theirs.result.score(np.vstack(batches))
    times = duration(ours.seconds), duration(theirs.seconds), ratio(theirs.seconds, ours.seconds)
    return f"{n:,} x {d}, {k}", *times, quality


def overhead():
    points = rows_for(1000, 8, 8)
    options = {"n_clusters": 8, "init": points[:8], "max_iter": 20, "tol": 0}
    timings = side_by_side(
        {
            "engine": lambda: finish(fit_kmeans(points, None, Settings(**options))),
            "centroidal.fit": lambda: centroidal.fit(points, **options),
            "KMeans.fit": lambda: centroidal.KMeans(**options).fit(points),
            "scikit-learn": lambda: cluster.KMeans(**options, n_init=1).fit(points),
        },
        repeats=50,
    )
    return [(name, duration(timing.seconds)) for name, timing in timings.items()]


def x_means(n):
    points = blobs(n, 8, 20, dtype="float32")
    timing = harness.timed(lambda: centroidal.XMeans().fit(points), budget=1)
    return f"{n:,} x 8", duration(timing.seconds), timing.result.n_clusters_


def main():
    columns = ["rows x columns, k", "type", "predict", "speed-up", "transform", "speed-up"]
    rows = (uses(*shape, dtype) for dtype in ("float32", "float64") for shape in SHAPES)
    table("Predict and transform, beside scikit-learn", columns, rows)
    table("Mini-batch, defaults", FITS, fits("MiniBatchKMeans", SHAPES))
    table(
        "Mini-batch, partial_fit in batches of 1,024", FITS, (partial_fits(*s) for s in SHAPES[2:])
    )
    table("Bisecting, defaults", FITS, fits("BisectingKMeans", SHAPES))
    shapes = [(n, 1, k) for n in (100_000, 1_000_000) for k in (2, 16, 128)]
    table("One column, solved exactly", FITS, fits("KMeans", shapes))
    table(
        "X-means on 20 groups",
        ["rows x columns", "time", "k found"],
        map(x_means, (20_000, 200_000)),
    )
    table(
        "A small fit through each interface (1,000 x 8, k = 8)", ["interface", "time"], overhead()
    )


if __name__ == "__main__":
    main()
