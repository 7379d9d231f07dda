"""The plain functions. They need no scikit-learn, so they also run in Pyodide."""

import warnings
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from centroidal.backends.choice import in_memory, is_dask, is_streamed, located
from centroidal.kmeans.results import Clustering
from centroidal.methods.labelling import distance_table, label_rows
from centroidal.methods.registry import fit_method
from centroidal.rows.checks import as_points
from centroidal.support.errors import ClusteringWarning
from centroidal.work import finish


def _warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, ClusteringWarning, stacklevel=3)


def _doubts(centers: Any, metric: str) -> tuple[str, ...]:
    if metric != "haversine":
        return ()
    from centroidal.rows.angles import doubts_on_degrees

    return doubts_on_degrees(as_points(centers, "centers"))


def fit(X: Any, n_clusters: int = 8, *, sample_weight: Any = None, **options: Any) -> Clustering:
    """Cluster the rows of `X`, and return `centers`, `labels`, `inertia` and `n_iter`.

    `method` is "k-means", "mini-batch", "bisecting", "x-means" or "k-medoids". Other options are
    named as in the estimator of that method.
    """
    result = finish(fit_method(X, sample_weight, {"n_clusters": n_clusters, **options}))
    _warn(result.warnings)
    return result


def predict(
    X: Any, centers: Any, *, metric: str = "euclidean", n_threads: int | None = None
) -> Any:
    """The nearest of `centers` for each row, the lowest on a tie. `X` is as in `fit`."""
    _warn(_doubts(centers, metric))
    rows = finish(located(X))
    if is_dask(rows):
        from centroidal.backends.dask.source import lazy_labels

        return lazy_labels(rows, partial(label_rows, centers=centers, metric=metric, n_threads=1))
    if is_streamed(rows):
        from centroidal.backends.files.blocks import Blocks

        blocks = Blocks.for_threads(rows, None, n_threads)
        labels = np.empty(rows.shape[0], np.int32)

        def label(span: slice) -> int:
            rows.check(points := rows.read(span), span.start)
            labels[span] = label_rows(points, centers, metric, 1)
            return len(points)

        finish(blocks.fold(label, blocks.spans, "labelling rows"))
        return labels
    return label_rows(rows, centers, metric, n_threads)


def transform(
    X: Any, centers: Any, *, metric: str = "euclidean", n_threads: int | None = None
) -> np.ndarray:
    """Each row's distance to each of `centers`. Cosine distance is one minus the cosine."""
    _warn(_doubts(centers, metric))
    return distance_table(finish(in_memory(X, "transform")), centers, metric, n_threads)
