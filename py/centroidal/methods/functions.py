"""The plain functions. They need no scikit-learn, so they also run in Pyodide."""

from functools import partial
from typing import Any

import numpy as np

from centroidal.backends.choice import in_memory, is_dask, located
from centroidal.kmeans.results import Clustering
from centroidal.methods.registry import FitSettings, fit_method
from centroidal.rows.angles import degree_warnings
from centroidal.rows.assign import assign_given
from centroidal.rows.checks import as_points, is_streamed, survey
from centroidal.rows.distances import distance_table
from centroidal.rows.metric import METRICS, SPATIAL, Metric, comparable, metric_named
from centroidal.rows.pieces import Pieces
from centroidal.rows.sparse import as_dense, is_sparse
from centroidal.support.errors import warn
from centroidal.support.options import checked
from centroidal.work import finish


def fit(
    X: Any, n_clusters: int = FitSettings.n_clusters, *, sample_weight: Any = None, **options: Any
) -> Clustering:
    """Cluster the rows of `X`, and return `centers`, `labels`, `inertia` and `n_iter`.

    `method` is "k-means", "mini-batch", "bisecting", "x-means", "k-medoids", "ensemble", "subspace"
    or "birch". Other options are named as in the estimator of that method.
    """
    settings = checked(FitSettings, {"n_clusters": n_clusters, **options})
    result = finish(fit_method(X, sample_weight, settings))
    warn(result.warnings)
    return result


def predict(
    X: Any, centers: Any, *, metric: str | None = None, n_threads: int | None = None
) -> Any:
    """The nearest of `centers` for each row, the lowest on a tie. `X` is as in `fit`.

    `centers` may be the result of `fit`, as it must be for the ensemble and subspace methods.
    `metric` is then by default the result's, and otherwise Euclidean.
    """
    if isinstance(centers, Clustering):
        centers, metric = centers.pieces or centers.centers, metric or centers.metric
    space, rows = metric_named(metric or "euclidean", SPATIAL), finish(located(X))
    if not isinstance(centers, Pieces):
        warn(degree_warnings(as_points(centers, "centers"), space))
    if is_dask(rows):
        from centroidal.backends.dask.blocks import lazy_labels

        return lazy_labels(rows, partial(_label, centers, space, 1))
    if not is_streamed(rows):
        return _label(centers, space, n_threads, rows)
    from centroidal.backends.files.blocks import FileBlocks

    blocks, labels = (
        FileBlocks.for_threads(rows, None, n_threads),
        np.empty(rows.shape[0], np.int32),
    )

    def label(span: slice) -> int:
        rows.check(points := rows.read(span), span.start)
        labels[span] = _label(centers, space, 1, points)
        return len(points)

    finish(blocks.fold(label, blocks.spans, "labelling rows"))
    return labels


def _label(centers: Any, metric: Metric, n_threads: int | None, points: Any) -> np.ndarray:
    if isinstance(centers, Pieces):
        return finish(centers.label(points, n_threads))[0]
    return finish(assign_given(points, centers, metric, n_threads)).labels


def transform(
    X: Any, centers: Any, *, metric: str = "euclidean", n_threads: int | None = None
) -> np.ndarray:
    """Each row's distance to each of `centers`. Cosine distance is one minus the cosine."""
    space, rows = metric_named(metric, SPATIAL), finish(in_memory(X, "transform"))
    warn(degree_warnings(as_points(centers, "centers"), space))
    table = distance_table(*comparable(rows, centers, space), space, n_threads)
    return table.astype(np.float32) if is_sparse(rows) and rows.dtype == np.float32 else table


def tsne(X: Any, **options: Any) -> np.ndarray:
    """The rows of `X` as (n, 2) points, among which near rows stay near.

    Options are `perplexity`, `max_iter`, `metric`, `n_threads` and `random_state`.
    """
    from centroidal.maps.tsne import MapSettings, lay_out_map

    settings, points = checked(MapSettings, options), as_points(as_dense(X, "t-SNE"))
    survey(points)
    return finish(lay_out_map(METRICS[settings.metric].embed(points), settings))
