"""The ensemble beside Genie, BIRCH beside scikit-learn's, and all three through each interface."""

import harness  # isort: skip

import tempfile
from pathlib import Path

import numpy as np
from genieclust import Genie
from harness import (
    CENTROIDAL,
    DATA,
    duration,
    measured,
    ratio,
    side_by_side,
    table,
    timed,
    timed_in_page,
)
from sklearn import cluster
from sklearn.metrics import adjusted_rand_score

import centroidal
from centroidal.rows.assign import squared_to_own
from centroidal.rows.sums import labelled_means
from parity import blobs
from shapes import few_among_many, moons, public_sets


def agreement():
    makers = {
        "k-means": centroidal.KMeans,
        "Genie": Genie,
        **{
            f"ensemble, seed {seed}": lambda k, seed=seed: centroidal.EnsembleKMeans(
                k, random_state=seed
            )
            for seed in range(3)
        },
    }
    for name, make in makers.items():
        scores = [
            adjusted_rand_score(y[y > 0], make(int(y.max())).fit_predict(points)[y > 0])
            for _, points, y in public_sets(DATA)
        ]
        yield name, np.mean(scores)


def beside_genie(n):
    points, groups = moons(n)
    ours, theirs = side_by_side(
        {
            kind: lambda kind=kind: kind(2).fit_predict(points)
            for kind in (centroidal.EnsembleKMeans, Genie)
        }
    ).values()
    scores = (adjusted_rand_score(groups, each.result) for each in (ours, theirs))
    return f"{n:,}", duration(ours.seconds), ratio(theirs.seconds, ours.seconds), *scores


def beside_birch(n, d, k, spread):
    points = blobs(n, d, k, spread=spread)
    theirs = timed(lambda: cluster.Birch(n_clusters=k).fit_predict(points), 1)
    inertia = squared_to_own(
        points, labelled_means(points, theirs.result, None, k), theirs.result
    ).sum()
    cells = [f"{n:,} x {d}, {k}", duration(theirs.seconds)]
    for threshold in 0.5, None:
        ours = timed(lambda: centroidal.Birch(threshold=threshold, n_clusters=k).fit(points))
        cells += [ratio(theirs.seconds, ours.seconds), f"{ours.result.inertia_ / inertia - 1:+.1%}"]
    return cells


def interfaces(runtime, folder):
    jobs = [
        *(("ensemble", moons(n)[0], 2) for n in (1000, 1_000_000)),
        *(("subspace", few_among_many(n)[0], 3) for n in (300, 50_000)),
        *(("birch", blobs(n, 8, 10), 10) for n in (1000, 1_000_000)),
    ]
    for method, points, k in jobs:
        np.save(path := folder / "rows.npy", points)
        options = {"n_features": points.shape[1], "n_clusters": k, "method": method}
        runtime.put("job", {"points": points, "options": options})
        times = (
            timed(lambda: centroidal.fit(points, k, method=method)).seconds,
            timed_in_page(runtime.page, "centroidal.fit(job.points, job.options)"),
            measured([*CENTROIDAL, "cluster", path, "-k", k, "--method", method]).seconds,
        )
        yield method, f"{len(points):,} x {points.shape[1]}", *map(duration, times)


def main():
    if DATA:
        table("35 public shape sets, k given", ["method", "mean adjusted Rand index"], agreement())
    table(
        "Two moons",
        ["rows", "ensemble", "over Genie", "its index", "Genie's"],
        map(beside_genie, (1000, 100_000, 1_000_000)),
    )
    shapes = (
        (2000, 2, 5, 1),
        (100_000, 2, 20, 2),
        (20_000, 5, 10, 0.5),
        (50_000, 16, 10, 0.1),
        (8000, 100, 10, 1),
    )
    table(
        "BIRCH",
        ["rows x columns, k", "scikit-learn", "at its threshold", "inertia", "default", "inertia"],
        (beside_birch(*shape) for shape in shapes),
    )
    with harness.site() as site, tempfile.TemporaryDirectory() as folder:
        columns = ["method", "rows x columns", "Python", "JavaScript", "the command, with names"]
        table("Each interface", columns, interfaces(site.runtime(), Path(folder)))


if __name__ == "__main__":
    main()
