"""The methods that suit a table, side by side on a sample of its rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from centroidal.comparisons.ensemble import MOST_CLUSTERS
from centroidal.comparisons.methods import METHODS, WEIGHTED, compare
from centroidal.methods.registry import FitSettings, fit_method
from centroidal.metrics.agreement import adjusted_rand_score
from centroidal.rows.distinct import sample_rows
from centroidal.rows.metric import EUCLIDEAN
from centroidal.rows.pca import principal_components
from centroidal.segments.choosing.rivals import Advice
from centroidal.segments.choosing.sweep import SCORED_ROWS
from centroidal.segments.drawing.picture import jitter
from centroidal.segments.explaining.silhouettes import find_silhouettes
from centroidal.segments.options import COMPARISONS
from centroidal.segments.segmentation import Segmentation
from centroidal.support.errors import InputError
from centroidal.work import Progress, Work, reporting

_DRAWN_ROWS = 800
_FEWEST_WEIGHED_COLUMNS, _ROWS_WORTH_ONE_PASS = 4, 100_000


@dataclass(frozen=True)
class Contender:
    method: str
    k: int  # the clusters that it found
    noise_share: float
    silhouette: float | None  # in the columns as it weighs them
    stability: float  # adjusted Rand index between two fits that share half of the rows
    agreement: float  # the same, with the segments on show
    agreements: list[float]  # and with each contender
    points: np.ndarray  # (m, 2)
    labels: np.ndarray  # (m,)


@dataclass(frozen=True)
class Comparison:
    contenders: list[Contender]
    note: str


def _suited(n: int, d: int, k: int, is_weighted: bool) -> list[str]:
    wanted = {
        "ensemble": k <= MOST_CLUSTERS,
        "subspace": d >= _FEWEST_WEIGHED_COLUMNS,
        "birch": n >= _ROWS_WORTH_ONE_PASS,
    }
    for name in "mixture", "ward", "dbscan":
        wanted[name] = METHODS[name].admits(n, d) and (name in WEIGHTED or not is_weighted)
    return ["k-means", *filter(wanted.get, wanted)]


def _run(method: str, points: np.ndarray, k: int, seed: int) -> Work[tuple[np.ndarray, np.ndarray]]:
    """The labels, and the rows as the method sees them."""
    if method in COMPARISONS:
        return (yield from compare(method, points, k, None, seed)), points
    fit = yield from fit_method(points, None, FitSettings(k, method=method, random_state=seed))
    return fit.labels, fit.pieces.scaled(points) if fit.pieces else points


def _flat(points: np.ndarray) -> Work[np.ndarray]:
    if points.shape[1] > 2:
        return (yield from principal_components(points, None, 2)).project(points)
    return points if points.shape[1] == 2 else np.c_[points, jitter(points)]


def _contend(
    method: str, points: np.ndarray, k: int, seed: int
) -> Work[tuple[np.ndarray, dict[str, Any]]]:
    (labels, seen), quarter = (yield from _run(method, points, k, seed)), len(points) // 4
    front = (yield from _run(method, points[: len(points) - quarter], k, seed))[0][quarter:]
    back = (yield from _run(method, points[quarter:], k, seed))[0][: len(front)]
    n_found = int(labels.max()) + 1
    silhouettes = yield from find_silhouettes(seen, labels, None, EUCLIDEAN, n_found)
    return labels, {
        "method": method,
        "k": n_found,
        "noise_share": float(np.mean(labels < 0)),
        "silhouette": silhouettes and silhouettes.score,
        "stability": adjusted_rand_score(front, back),
        "points": (yield from _flat(seen[:_DRAWN_ROWS])),
        "labels": labels[:_DRAWN_ROWS],
    }


def compare_methods(segmentation: Segmentation, advice: Advice | None) -> Work[Comparison]:
    """All look for as many clusters as are on show, or else as the advice says."""
    prepared, values = segmentation.prepared, segmentation.values
    if prepared is None or segmentation.metric != EUCLIDEAN:
        raise InputError(
            "Methods are compared on a table's own columns, by Euclidean distance. "
            "Topics and other metrics have no other methods."
        )
    every, k = (
        prepared.encoded.points,
        advice.k if advice and values["k"] is None else len(segmentation.centers),
    )
    rows = sample_rows(every, prepared.weights, SCORED_ROWS)
    points, shown = (
        every[rows].astype(np.float64),
        segmentation.labelling.labels[prepared.encoded.rows[rows]],
    )
    methods, ran = _suited(len(every), every.shape[1], k, prepared.weights is not None), []
    notes = [f"On a sample of {len(rows):,} of the {len(every):,} rows."] * (len(rows) < len(every))
    for done, method in enumerate(methods):
        progress = Progress(f"Comparing methods: {method}", done / len(methods))
        try:
            ran.append(
                (
                    yield from reporting(
                        _contend(method, points, k, values["random_state"] or 0), progress
                    )
                )
            )
        except InputError as refusal:
            notes.append(f"Without {method}: {refusal}")
    contenders = [
        Contender(
            agreement=adjusted_rand_score(labels, shown),
            agreements=[adjusted_rand_score(labels, others) for others, _ in ran],
            **facts,
        )
        for labels, facts in ran
    ]
    return Comparison(contenders, " ".join(notes))
