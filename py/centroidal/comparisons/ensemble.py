"""Groups of any shape. Only a fixed number of pieces is voted on, as in U-SPEC (Huang, 2020)."""

from typing import Any

import numpy as np

from centroidal.comparisons.rows import by_pieces, sampled
from centroidal.comparisons.votes import gather_votes
from centroidal.kmeans.intake import Intake
from centroidal.kmeans.lloyd import lloyd
from centroidal.kmeans.results import Clustering
from centroidal.kmeans.seeding.starts import pick_start
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sweeps import memory_sweep
from centroidal.rows.pieces import Pieces
from centroidal.support.errors import InputError
from centroidal.work import Progress, Work, reporting

MOST_CLUSTERS = 200
_FEWEST_PIECES, _PIECES_A_CLUSTER, _ROWS_A_PIECE, _ROUNDS = 1024, 10, 32, 4
_REPEATS = 6  # of each kind of vote


def cut_into_pieces(
    points: np.ndarray,
    weights: np.ndarray,
    count: int,
    rng: np.random.Generator,
    n_threads: int | None,
) -> Work[tuple[np.ndarray, np.ndarray]]:
    """Up to `count` centres that stand for distinct rows, and their weights."""
    if len(points) <= count:
        return points, weights
    start = points[(yield from pick_start(points, weights, count, "classic", rng))]
    run = yield from lloyd(
        memory_sweep(points, weights, count, n_threads=n_threads), start, _ROUNDS
    )
    return run.centers[run.weights > 0], run.weights[run.weights > 0]


def fit_ensemble(
    points: Any, weights: Any, settings: Settings, watch: bool = False
) -> Work[Clustering]:
    if (k := settings.n_clusters) > MOST_CLUSTERS:
        raise InputError(
            f"k is {k:,}, but the ensemble finds up to {MOST_CLUSTERS} clusters. "
            "Ask for fewer, or use k-means.",
            "n_clusters",
        )
    rows, rng = Intake(points, weights, settings, k), np.random.default_rng(settings.random_state)
    count, cutting = (
        max(_FEWEST_PIECES, _PIECES_A_CLUSTER * k),
        Progress("Cutting the rows into pieces"),
    )
    yield cutting
    sample = sampled(rows.points, rows.weights, _ROWS_A_PIECE * count)
    centers, sizes = yield from reporting(
        cut_into_pieces(*sample, count, rng, settings.n_threads), cutting
    )
    votes = yield from gather_votes(centers, sizes, k, _REPEATS, rng)
    clusters = yield from votes.cut(min(k, len(centers)), settings.random_state)
    return (
        yield from by_pieces(
            rows, Pieces(centers, clusters, confidence=votes.confidence(clusters)), settings
        )
    )
