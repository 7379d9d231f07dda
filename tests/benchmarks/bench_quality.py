"""How good the default answer is, and what it costs, beside scikit-learn."""

from harness import DATA, FULL, duration, ratio, side_by_side, table, timed  # isort: skip

import csv
from functools import partial

import numpy as np
from sklearn import cluster

import centroidal
from centroidal.kmeans.seeding.starts import pick_start
from centroidal.work import finish
from clouds import SHAPES, cloud, missed_clusters

SEEDS = 20


def read(name):
    return np.loadtxt(DATA / f"{name}.csv", delimiter=",", skiprows=1)


def published_rows():
    with (DATA / "best-known.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["objective"] == "sse"]
    cases = [(read(row["instance"]), int(row["k"]), float(row["value"])) for row in rows]
    seconds = {}
    for name, make, seeds in (
        (f"Centroidal, seeds 0 to {SEEDS - 1}", centroidal.KMeans, SEEDS),
        ("scikit-learn, default", cluster.KMeans, 1),
        ("scikit-learn, 100 starts", partial(cluster.KMeans, n_init=100), 1),
    ):
        runs = [
            [timed(partial(make(k, random_state=seed).fit, points), 1) for seed in range(seeds)]
            for points, k, _ in cases
        ]
        gaps = np.array([[run.result.inertia_ for run in case] for case in runs])
        gaps = gaps / np.array([[best] for *_, best in cases]) - 1
        seconds[name] = np.median([[run.seconds for run in case] for case in runs], axis=1)
        yield [name, f"{gaps.mean():.3%}", f"{gaps.max():.3%}", duration(seconds[name].sum())]
    ours, _, hundred = seconds.values()
    yield ["our time over that of 100 starts, at worst", "", "", f"{(ours / hundred).max():.2f}"]


def true_cluster_rows():
    for name in "s1", "s2", "s3", "s4", "a1", "a2", "a3", "unbalance", "birch1":
        rows = read(f"labelled/{name}")
        points, groups = rows[:, :-1], rows[:, -1]
        k, cells = len(set(groups)), [name]
        for make in centroidal.KMeans, cluster.KMeans:
            fits = (make(k, random_state=seed).fit(points) for seed in range(SEEDS))
            cells.append(sum(not missed_clusters(points, groups, m.cluster_centers_) for m in fits))
        yield cells


def large_rows():
    sizes = [(100_000, 2, 5), (300_007, 3, 40), (100_000, 12, 10), (100_000, 48, 30)]
    for n, d, k in sizes + FULL * [(2_000_000, 2, 16), (100_000, 128, 256)]:
        for shape in SHAPES:
            points = cloud(n, d, k, shape, np.float64, seed=7)
            ours, theirs = (
                timed(partial(make(k, random_state=0).fit, points), 2, 0.5)
                for make in (centroidal.KMeans, cluster.KMeans)
            )
            gap = f"{ours.result.inertia_ / theirs.result.inertia_ - 1:+.3%}"
            yield [
                f"{n:,} x {d}, {k}",
                shape,
                duration(ours.seconds),
                ratio(theirs.seconds, ours.seconds),
                gap,
            ]


def seeding_rows():
    for n, d, k in (1_000_000, 2, 16), (200_000, 16, 32), (48_000, 128, 256):
        points = cloud(n, d, k, "overlapping", np.float64)

        def start(rule, points=points, k=k):
            return finish(pick_start(points, None, k, rule, np.random.default_rng(0)))

        greedy, parallel, theirs = side_by_side(
            {
                "greedy": partial(start, "k-means++"),
                "parallel": partial(start, "k-means||"),
                "theirs": partial(cluster.kmeans_plusplus, points, k, random_state=0),
            },
            repeats=2,
        ).values()
        yield [
            f"{n:,} x {d}, {k}",
            duration(greedy.seconds),
            ratio(theirs.seconds, greedy.seconds),
            duration(parallel.seconds),
        ]


def main():
    size = "rows x columns, k"
    for d in 2, 12:
        centroidal.fit(cloud(100_000, d, 3, "separated", np.float64), 3)
    if DATA:
        table("Published optima", ["", "mean gap", "worst gap", "time for all"], published_rows())
        table(
            f"Seeds, of {SEEDS}, that find every true cluster",
            ["data", "Centroidal", "scikit-learn"],
            true_cluster_rows(),
        )
    table(
        "Default fits of large data",
        [size, "data", "ours", "over scikit-learn", "inertia against its"],
        large_rows(),
    )
    table(
        "Seeding all rows",
        [size, "greedy k-means++", "over scikit-learn", r"k-means\|\|"],
        seeding_rows(),
    )


if __name__ == "__main__":
    main()
