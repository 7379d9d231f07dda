"""How far a clustering is from the truth."""

import numpy as np

from centroidal.metrics.matching import cheapest_matching
from centroidal.rows.distances import distance_table


def shift(centers: np.ndarray, others: np.ndarray) -> float:
    """The mean distance between two sets of centres, under their cheapest matching."""
    distances = distance_table(centers, others)
    return float(distances[cheapest_matching(distances)].mean())


def _shared(labels: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """How many points each cluster has of each group."""
    both = (labels >= 0) & (truth >= 0)
    counts = np.zeros((max(labels.max(), 0) + 1, max(truth.max(), 0) + 1))
    np.add.at(counts, (labels[both], truth[both]), 1)
    return counts


def misassigned(labels: np.ndarray, truth: np.ndarray) -> float | None:
    """The share of grouped points outside the best matching of clusters to groups, if any are."""
    if not (truth >= 0).any():
        return None
    counts = _shared(labels, truth)
    return float(1 - counts[cheapest_matching(-counts)].sum() / (truth >= 0).sum())


def numbers_like(labels: np.ndarray, model: np.ndarray, count: int) -> np.ndarray:
    """A new number for each of `count` clusters, which gives most points the label in `model`."""
    counts = np.zeros((count, count))
    shared = _shared(labels, model)[:, :count]
    counts[: shared.shape[0], : shared.shape[1]] = shared
    return cheapest_matching(-counts)[1]
