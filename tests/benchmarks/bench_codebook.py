"""Many centres for wide rows, beside each peer at its defaults, until every row has its label.

It also draws `docs/codebooks.svg`.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import faiss
import numpy as np
from embeddings import embedding_like, sentences, structureless
from harness import FULL, duration, measured, ratio, side_by_side, table, timed
from k_means_constrained import KMeansConstrained
from matplotlib import pyplot, ticker
from sklearn import cluster
from superkmeans import SuperKMeans

import centroidal
from centroidal.rows.assign import squared_to_own
from parity import blobs
from tooling.paths import ROOT

ROUNDS = 20
CASES = [
    ("sentences", partial(sentences, 80_000), 1024),
    ("structureless", partial(structureless, 1_000_000, 128), 1000),
    ("embedding-like", partial(embedding_like, 100_000, 768), 256),
]
HEAVY = [
    ("embedding-like", partial(embedding_like, 400_000, 384), 2048),
    ("embedding-like", partial(embedding_like, 200_000, 64), 16_384),
]
TEN_MILLION = """
import sys, time, numpy as np, centroidal
rows = np.load(sys.argv[1])
plain = {"init": rows[:1000], "max_iter": 20, "tol": 0}
for options in plain, {"effort": "quick"}:
    start = time.perf_counter()
    fit = centroidal.fit(rows, 1000, **options)
    print(time.perf_counter() - start, fit.inertia / len(rows), flush=True)
"""


def with_ours(points, k, **options):
    fit = centroidal.fit(points, k, **options)
    return fit.centers, fit.labels


def with_faiss(points, k, **options):
    model = faiss.Kmeans(points.shape[1], k, **{"niter": ROUNDS} | options)
    model.train(points)
    return model.centroids, model.assign(points)[1]


def with_super(points, k, **options):
    model = SuperKMeans(k, points.shape[1], **options)
    centers = model.train(points)
    return centers, model.assign_training_points(points, centers)


def with_scikit_learn(points, k, **options):
    model = cluster.KMeans(k, n_init=1, **options).fit(points)
    return model.cluster_centers_, model.labels_


def trial(fit, points, k, repeats=3, **options):
    """Seconds, and the mean squared error."""
    seconds, (centers, labels) = timed(lambda: fit(points, k, **options), repeats)
    return seconds, squared_to_own(points, centers, labels).mean()


def comparison(name, make, k):
    points = make()
    plain = {"init": points[:k], "max_iter": ROUNDS, "tol": 0}
    rounds, quick, default = (
        trial(with_ours, points, k, **each) for each in (plain, {"effort": "quick"}, {})
    )
    rival = trial(with_super, points, k)
    for count in 1, 2, 3, 4, 6, 9:
        if (matching := trial(with_ours, points, k, effort="quick", max_iter=count))[1] <= rival[1]:
            break
    runs = (
        rounds,
        trial(with_scikit_learn, points, k, 1, **plain),
        quick,
        default,
        trial(with_faiss, points, k, 1),
        rival,
        matching,
    )
    title = f"{name}, {len(points):,} x {points.shape[1]}, {k:,}"
    return title, *(f"{duration(seconds)} ({error:.5g})" for seconds, error in runs)


def draw_curves():
    points, k = CASES[0][1](), CASES[0][2]
    once, quick = partial(trial, points=points, k=k, repeats=2), {"effort": "quick"}
    ours = [quick | {"max_iter": count} for count in (1, 2, 4)] + [quick, {}]
    curves = {
        "Centroidal": [trial(with_ours, points, k, **options) for options in ours],
        "SuperKMeans": [trial(with_super, points, k, iters=count) for count in (2, 5, 10)]
        + [trial(with_super, points, k, iters=20, sampling_fraction=1.0)],
        "FAISS": [once(with_faiss, niter=count) for count in (1, 3, 8, 20)],
        "scikit-learn": [
            once(with_scikit_learn, init="random", max_iter=count, random_state=0)
            for count in (1, 3, 8, 20)
        ],
    }
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 11})
    figure, axes = pyplot.subplots(figsize=(7, 3.8), layout="constrained")
    colors = "#0072b2", "#e69f00", "#009e73", "#882255"
    for (name, curve), color, marker in zip(curves.items(), colors, "os^D", strict=True):
        axes.plot(*zip(*curve, strict=True), color=color, marker=marker, label=name)
    for name, place in zip(("quick", "default"), curves["Centroidal"][-2:], strict=True):
        axes.annotate(name, place, (0, -15), textcoords="offset points", ha="center")
    axes.set(
        xscale="log", xlabel="seconds until every row has its label", ylabel="mean squared error"
    )
    axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
    axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_minor_locator(ticker.NullLocator())
    axes.spines[["top", "right"]].set_visible(False)
    axes.margins(y=0.1)
    axes.legend(frameon=False)
    figure.savefig(ROOT / "docs/codebooks.svg", metadata={"Date": None, "Creator": None})


def limited_sizes(n, d, k):
    points, sizes = (
        blobs(n, d, k // 2, spread=3),
        {"size_min": n * 9 // (10 * k), "size_max": n * 11 // (10 * k)},
    )
    ours, theirs = side_by_side(
        {
            kind: lambda kind=kind: kind(k, random_state=0, **sizes).fit(points)
            for kind in (centroidal.KMeans, KMeansConstrained)
        }
    ).values()
    gap = ours.result.inertia_ / theirs.result.inertia_ - 1
    return (
        f"{n:,} x {d}, {k}",
        duration(ours.seconds),
        ratio(theirs.seconds, ours.seconds),
        f"{gap:+.2%}",
    )


def ten_million():
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder) / "rows.npy", structureless(10_000_000, 128))
        usage = measured([sys.executable, "-c", TEN_MILLION, path])
    for name, line in zip(("20 rounds", "quick"), usage.output.splitlines(), strict=True):
        seconds, error = map(float, line.split())
        yield name, duration(seconds), error, f"{usage.peak_mib:,.0f} MiB"


def main():
    table(
        "Time (and mean squared error)",
        [
            "rows, k",
            "20 rounds",
            "scikit-learn's",
            "quick",
            "default",
            "FAISS",
            "SuperKMeans",
            "quick, stopped at its error",
        ],
        (comparison(*case) for case in CASES + FULL * HEAVY),
    )
    table(
        "Sizes within a tenth of equal",
        ["rows x columns, k", "ours", "over k-means-constrained", "inertia against its"],
        (limited_sizes(*shape) for shape in ((1000, 2, 8), (5000, 10, 10), (10_000, 32, 20))),
    )
    if FULL:
        draw_curves()
        table("10,000,000 x 128, k = 1,000", ["fit", "time", "error", "peak"], ten_million())


if __name__ == "__main__":
    main()
