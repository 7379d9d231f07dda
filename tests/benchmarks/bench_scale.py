"""Files larger than memory, and Dask. `--full` writes files of up to 8 GB, one at a time."""

import json
import sys
import tempfile
import time
import warnings
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import harness
import numpy as np
from harness import CENTROIDAL, FULL, duration, measured, ratio, side_by_side, table

import centroidal
from centroidal.backends.files.spool import working_folder
from centroidal.kmeans.results import Step
from centroidal.methods.registry import FitSettings, fit_method


@contextmanager
def npy_file(gigabytes, d, groups, spread):
    """Blobs, with one stretch of noise used again and again so that writing is quick."""
    rng, n = np.random.default_rng(0), int(gigabytes * 1e9) // (4 * d)
    centers = rng.uniform(-10, 10, (groups, d)).astype(np.float32)
    noise = rng.standard_normal(1 << 23, np.float32) * np.float32(spread)
    with tempfile.TemporaryDirectory(dir=working_folder()) as folder:
        with (path := Path(folder) / "rows.npy").open("wb") as file:
            header = {"descr": "<f4", "fortran_order": False, "shape": (n, d)}
            np.lib.format.write_array_header_1_0(file, header)
            for start in range(0, n, step := (1 << 21) // d):
                block = centers[rng.integers(groups, size=min(step, n - start))]
                block += noise[rng.integers(1 << 22) :][: block.size].reshape(block.shape)
                file.write(block)
        yield path


def by_command(path, k):
    out = path.with_name("labels.csv")
    usage = measured([*CENTROIDAL, "cluster", path, "-k", k, "--out", out, "--json"])
    summary = json.loads(usage.output)
    size = f"{path.stat().st_size / 1e9:.1f} GB {path.suffix}"
    shape = f"{summary['n_rows']:,} x {len(summary['columns'])}, {k}"
    return size, shape, duration(usage.seconds), f"{usage.peak_mib:.0f} MiB"


def rounds(rows, start):
    """The seconds of each of 20 rounds, and the result."""
    work = fit_method(rows, None, FitSettings(len(start), init=start, max_iter=20, tol=0))
    times = [time.perf_counter()]
    try:
        while True:
            if isinstance(next(work), Step):
                times.append(time.perf_counter())
    except StopIteration as end:
        return np.diff(times), end.value


def passes(path, k):
    points = np.load(path)
    ours, memory = side_by_side(
        {1: lambda: rounds(path, points[:k]), 2: lambda: rounds(points, points[:k])}, 1 + FULL, 5
    ).values()
    (streamed, result), (held, expected) = ours.result, memory.result
    return (
        f"{len(points):,} x {points.shape[1]}, {k}",
        f"{duration(streamed[1:].mean())} / {duration(held[1:].mean())}",
        ratio(streamed[1:].mean(), held[1:].mean()),
        f"{duration(ours.seconds)} / {duration(memory.seconds)}",
        ratio(ours.seconds, memory.seconds),
        np.array_equal(result.labels, expected.labels),
    )


def files():
    commands, timings = [], []
    for d, k, spread in (128, 64, 10), (16, 32, 3), (2, 16, 1):
        with npy_file(1.5 if FULL else 0.6, d, k, spread) as path:
            timings.append(passes(path, k))
            commands.append(by_command(path, k))
    columns = [
        "rows x columns, k",
        "a later pass",
        "ratio",
        "20 rounds in all",
        "ratio",
        "same labels",
    ]
    table("Streamed from a warm cache / in memory", columns, timings)
    table(
        "The command on large files", ["file", "rows x columns, k", "time", "peak memory"], commands
    )


def huge_files():
    with npy_file(8, 128, 64, 10) as path:
        rows = [by_command(path, 64)]
    with npy_file(0.01, 10, 8, 1) as small, (path := small.with_name("rows.csv")).open("w") as file:
        np.savetxt(small.with_suffix(".txt"), np.load(small), "%.3f", ",")
        file.writelines(["a,b,c,d,e,f,g,h,i,j\n", *[small.with_suffix(".txt").read_text()] * 60])
        file.flush()
        rows.append(by_command(path, 8))
    table("The command on larger files", ["file", "rows x columns, k", "time", "peak memory"], rows)


def page():
    with npy_file(5, 128, 16, 3) as path, harness.site() as site:
        app = site.app("table?k=16")
        began = time.perf_counter()
        with harness.longest_block(app) as blocked:
            app.locator("input[type=file]").first.set_input_files(path)
            app.wait_for_selector("[data-phase=done]", timeout=0)
        seconds = time.perf_counter() - began
        shown = app.locator(".table-outcome dd").nth(1).inner_text()
        row = (
            "5.0 GB .npy",
            shown,
            duration(seconds),
            f"{harness.heap_mib(app):.0f} MiB",
            duration(*blocked),
        )
    table(
        "The page on a large file, 128 columns, k = 16",
        ["file", "rows", "time", "heap", "longest block"],
        [row],
    )


def on_dask(n, d, k, block_rows):
    import dask.array as da
    from dask_ml.cluster import KMeans as PeerKMeans
    from distributed import wait

    from parity import blobs

    points = blobs(n, d, k, spread=8, dtype="float32")
    options = {"init": points[:k], "tol": 0, "max_iter": 10}
    with warnings.catch_warnings(action="ignore"):  # that the rows are sent from the client
        wait(array := da.from_array(points, (block_rows, d)).persist())
        contenders = {
            kind: partial(kind(k, **options).fit, array) for kind in (centroidal.KMeans, PeerKMeans)
        }
        for kind in contenders:  # so that no timing includes imports on the workers
            kind(k, **options | {"max_iter": 1}).fit(array)
        ours, theirs = side_by_side(contenders, repeats=1).values()
        labels = ours.result.labels_.compute()
    each = [timing.seconds / timing.result.n_iter_ for timing in (ours, theirs)]
    is_same = np.array_equal(labels, centroidal.fit(points, k, **options).labels)
    return f"{n:,} x {d}, {k}", *map(duration, each), ratio(*each[::-1]), is_same


def dask():
    from distributed import Client, LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster, Client(cluster):
        shapes = [
            (200_000, 16, 32, 25_000),
            (1_000_000, 16, 32, 125_000),
            (160_000, 128, 256, 20_000),
        ]
        columns = ["rows x columns, k", "ours", "dask-ml", "speed-up", "labels as on one machine"]
        note = (
            "A whole fit of 10 rounds, divided by its rounds. Two worker processes, eight blocks."
        )
        table("Dask", columns, (on_dask(*shape) for shape in shapes), note)


if __name__ == "__main__":
    parts = {"files": files, "dask": dask} | ({"huge": huge_files, "page": page} if FULL else {})
    for name in [name for name in parts if name in sys.argv] or parts:
        parts[name]()
