"""Groups of any shape. Only a fixed number of pieces is voted on, as in U-SPEC (Huang, 2020)."""

from typing import Any

import numpy as np

from centroidal.comparisons.rows import by_pieces, cut_into_pieces, sampled
from centroidal.comparisons.votes import gather_votes
from centroidal.kmeans.intake import Intake
from centroidal.kmeans.results import Clustering
from centroidal.kmeans.settings import Settings
from centroidal.rows.pieces import Pieces
from centroidal.support.errors import InputError
from centroidal.work import Progress, Work, reporting

MOST_CLUSTERS = 200
_FEWEST_PIECES, _PIECES_A_CLUSTER, _ROWS_A_PIECE = 1024, 10, 32
_REPEATS = 6  # of each kind of vote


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
