"""Scores for a clustering. They equal scikit-learn's of the same names, and also take weights."""

import warnings
from typing import Any

import numpy as np

from centroidal.metrics.agreement import adjusted_rand_score
from centroidal.metrics.silhouette import silhouette as _silhouette
from centroidal.metrics.spread import calinski_harabasz_score, davies_bouldin_score
from centroidal.rows.angles import are_radians, as_degrees
from centroidal.rows.checks import as_points
from centroidal.support.errors import ClusteringWarning
from centroidal.work import finish

__all__ = [
    "adjusted_rand_score",
    "calinski_harabasz_score",
    "davies_bouldin_score",
    "silhouette_samples",
    "silhouette_score",
]


def _rows(X: Any, metric: str) -> Any:
    """Haversine rows may be in radians, as for `KMedoids`."""
    if metric == "haversine" and are_radians(places := as_points(X)):
        return as_degrees(places)
    return X


def silhouette_samples(
    X: Any,
    labels: Any,
    *,
    metric: str = "euclidean",
    sample_weight: Any = None,
    n_threads: int | None = None,
) -> np.ndarray:
    """Each row's silhouette: near 1 deep inside its cluster, and below 0 if another is nearer."""
    return finish(
        _silhouette(_rows(X, metric), labels, sample_weight, metric=metric, n_threads=n_threads)
    ).values


def silhouette_score(
    X: Any,
    labels: Any,
    *,
    metric: str = "euclidean",
    sample_weight: Any = None,
    sample_size: int | None = None,
    random_state: Any = 0,
    n_threads: int | None = None,
) -> float:
    """The mean silhouette. With `sample_size` it is an estimate, and a warning says so."""
    result = finish(
        _silhouette(
            _rows(X, metric),
            labels,
            sample_weight,
            metric=metric,
            sample_size=sample_size,
            seed=random_state,
            n_threads=n_threads,
        )
    )
    if result.sampled:
        warnings.warn(
            f"The silhouette is estimated from a sample of {len(result.rows):,} of "
            f"{len(labels):,} rows, drawn from every cluster.",
            ClusteringWarning,
            stacklevel=2,
        )
    return result.score
