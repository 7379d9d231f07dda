"""Whole fits of 20 rounds from one start, natively and in the browser, beside every peer."""

import harness  # isort: skip

import contextlib
import os
import tracemalloc

import faiss
import numpy as np
from harness import FULL, duration, ratio, side_by_side, table, timed, timed_in_page
from sklearn import cluster
from superkmeans import SuperKMeans
from threadpoolctl import threadpool_limits

import centroidal
from centroidal.rows.assign import squared_to_own
from clouds import SHAPES, cloud

ROUNDS = 20
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
GRID = [
    (30_011, 2, 16),
    (1_000_000, 2, 16),
    (400_009, 3, 12),
    (100_003, 3, 250),
    (100_003, 5, 19),
    (150_001, 11, 25),
    (30_011, 16, 16),
    (200_000, 16, 32),
    (50_021, 61, 70),
    (48_000, 128, 256),
    (40_009, 200, 40),
    (30_011, 768, 16),
]
SMALL = [
    (1000, 1, 2),
    (1000, 2, 8),
    (1000, 768, 3),
    (5003, 20, 5),
    (300_007, 1, 2),
    (99_991, 40, 2),
]
LARGE = [
    (5_000_000, 2, 16),
    (1_000_000, 1, 64),
    (200_000, 2, 1024),
    (30_011, 64, 1024),
    (30_011, 768, 1024),
]


def label(n, d, k):
    return f"{n:,} x {d}, {k:,}"


def contenders(points, k, threads):
    options = {"init": points[:k], "n_init": 1, "max_iter": ROUNDS, "tol": 0}

    def theirs():
        with threadpool_limits(threads) if threads < CORES else contextlib.nullcontext():
            return timed(lambda: cluster.KMeans(k, **options).fit(points), 5, 0.15)

    def ours():
        estimator = centroidal.KMeans(k, n_threads=threads, **options)
        return timed(lambda: estimator.fit(points), 9, 0.15)

    # Ours goes first: scikit-learn's threads go on spinning for a while after a fit.
    return ours(), theirs()


def in_browser(runtime, points, k):
    options = {"n_features": points.shape[1], "n_clusters": k, "max_iter": ROUNDS, "tol": 0}
    runtime.put(
        "job", {"points": points, "options": options | {"init": points[:k], "n_threads": 1}}
    )
    return timed_in_page(
        runtime.page, "centroidal.fit(job.points, job.options)", 3 if points.size * k < 3e8 else 2
    )


def grid_rows(runtime, sizes, shapes, dtype=np.float32):
    for n, d, k in sizes:
        for shape in shapes:
            points = cloud(n, d, k, shape, dtype)
            browser = in_browser(runtime, points, k)
            one, their_one = contenders(points, k, 1)
            every, their_every = contenders(points, k, CORES)
            # scikit-learn adds its own inertia up in float32, which is 1 % off at 5,000,000 rows.
            theirs = squared_to_own(
                points, their_one.result.cluster_centers_, their_one.result.labels_
            )
            gap = one.result.inertia_ / theirs.sum() - 1
            yield [
                label(n, d, k),
                shape,
                duration(one.seconds),
                ratio(their_one.seconds, one.seconds),
                ratio(their_every.seconds, every.seconds),
                f"{their_one.seconds / browser:.2f}x",
                f"{gap:+.0e}",
            ]


def other_native_peers():
    for n, d, k in (1_000_000, 2, 16), (200_000, 16, 32):
        points = cloud(n, d, k, "overlapping")

        def with_faiss(points=points, n=n, d=d, k=k):
            model = faiss.Kmeans(d, k, niter=ROUNDS, max_points_per_centroid=n)
            model.train(points, init_centroids=points[:k])

        def with_super(points=points, n=n, d=d, k=k):
            everything = {"sampling_fraction": 1.0, "max_points_per_cluster": n}
            SuperKMeans(k, d, False, iters=ROUNDS, early_termination=False, **everything).train(
                points
            )

        ours = contenders(points, k, CORES)[0].seconds
        peers = [timed(peer, 2, 1).seconds for peer in (with_faiss, with_super)]
        yield [label(n, d, k), duration(ours), *(ratio(seconds, ours) for seconds in peers)]


def browser_peers(runtime):
    sizes = [(1_000_000, 2, 16), (200_000, 16, 32)] + FULL * [(48_000, 128, 256)]
    for n, d, k in sizes:
        ours = in_browser(runtime, cloud(n, d, k, "structureless"), k)
        runtime.page.evaluate(f"() => {{ window.rows = peers.asRows(job.points, {d}) }}")
        options = f"{{initialization: rows.slice(0, {k}), maxIterations: {ROUNDS}, tolerance: 0}}"
        calls = f"peers.mlKmeans(rows, {k}, {options})", f"peers.kmeansWasm(rows, {k}, {ROUNDS})"
        peers = [timed_in_page(runtime.page, call, 1) for call in calls]
        yield [label(n, d, k), duration(ours), *(ratio(seconds, ours) for seconds in peers)]


def memory_rows():
    for n, d, k in (1_000_000, 2, 16), (200_000, 16, 32), (48_000, 128, 256), (30_011, 768, 1024):
        points = cloud(n, d, k, "structureless")
        tracemalloc.start()
        centroidal.KMeans(k, init=points[:k], max_iter=2).fit(points)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield [
            label(n, d, k),
            f"{peak / 1e6:.0f} MB",
            f"{(1.5 * points.nbytes + 32 * n) / 1e6:.0f} MB",
        ]


def machine_rows():
    with threadpool_limits(1):
        square, long = cloud(2048, 2048, 1, "structureless"), np.ones(1 << 26, np.float32)
        peak = 2 * 2048**3 / timed(lambda: square @ square).seconds
        bandwidth = long.nbytes / timed(long.max).seconds
    yield ["float32 matrix product, OpenBLAS", f"{peak / 1e9:.0f} GFLOP/s", ""]
    yield ["reading memory", f"{bandwidth / 1e9:.0f} GB/s", ""]
    for n, d, k in (48_000, 128, 256), (200_000, 768, 16):
        points = cloud(n, d, k, "structureless")
        model = centroidal.KMeans(
            k, init=points[:k], max_iter=ROUNDS, tol=0, algorithm="lloyd", n_threads=1
        )
        seconds = timed(lambda model=model, points=points: model.fit(points), 2).seconds / (
            ROUNDS + 1
        )
        rate, read = 2 * n * d * k / seconds, 2 * n * d / seconds
        yield [
            f"whole fit without bounds, {label(n, d, k)}",
            f"{rate / 1e9:.0f} GOP/s, {read / 1e9:.1f} GB/s",
            f"{rate / peak:.0%} of the product, {read / bandwidth:.0%} of reading",
        ]


def algorithm_rows():
    for n, d, k in (200_000, 2, 64), (50_000, 32, 64):
        points = cloud(n, d, k, "overlapping")
        options = {"init": points[:k], "max_iter": ROUNDS, "tol": 0}
        runs = side_by_side(
            {
                name: lambda name=name, k=k, points=points, options=options: centroidal.fit(
                    points, k, algorithm=name, **options
                )
                for name in ("auto", "lloyd", "hamerly", "elkan")
            }
        )
        elkan = timed(
            lambda k=k, points=points, options=options: cluster.KMeans(
                k, algorithm="elkan", **options
            ).fit(points),
            2,
        )
        shares = [run.result.n_skipped / (n * k * (ROUNDS + 1)) for run in runs.values()]
        cells = [
            f"{duration(run.seconds)}, {share:.0%}"
            for run, share in zip(runs.values(), shares, strict=True)
        ]
        yield [label(n, d, k), *cells, duration(elkan.seconds)]


def main():
    size = "rows x columns, k"
    columns = [
        size,
        "data",
        "1 thread",
        "over scikit-learn",
        f"both on {CORES}",
        "browser, over its 1 thread",
        "inertia gap",
    ]
    with harness.site() as site:
        runtime = site.runtime(peers=True)
        for d in 2, 16:
            for dtype in np.float32, np.float64:
                in_browser(runtime, warming := cloud(50_000, d, 16, "structureless", dtype), 16)
                contenders(warming, 16, CORES)
        shapes = SHAPES if FULL else SHAPES[::2]
        table("Twenty rounds, float32", columns, grid_rows(runtime, GRID + FULL * LARGE, shapes))
        table("Few rows or few clusters", columns, grid_rows(runtime, SMALL, SHAPES[2:]))
        table(
            "Twenty rounds, float64",
            columns,
            grid_rows(runtime, GRID[1::4], SHAPES[2:], np.float64),
        )
        table(
            "In the browser, structureless data",
            [size, "ours", "over ml-kmeans", "over kmeans-wasm"],
            browser_peers(runtime),
        )
    table(
        "Other native peers, overlapping data",
        [size, "ours", "over FAISS", "over SuperKMeans"],
        other_native_peers(),
    )
    table(
        "Time and distances skipped, by algorithm",
        [size, "auto", "lloyd", "hamerly", "elkan", "scikit-learn's elkan"],
        algorithm_rows(),
    )
    table("Extra memory", [size, "peak", "1.5 x input + 32 bytes a row"], memory_rows())
    table("One core's limits", ["what", "rate", "share"], machine_rows())


if __name__ == "__main__":
    main()
