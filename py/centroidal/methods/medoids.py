"""K-medoids with the options, steps and result of the other methods."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from centroidal.kmeans.fit import numbering
from centroidal.kmeans.results import Clustering
from centroidal.kmeans.settings import Settings
from centroidal.medoids.fit import fit_medoids
from centroidal.medoids.problem import Problem
from centroidal.methods.labelling import label_rows
from centroidal.rows.angles import doubts_on_degrees
from centroidal.rows.checks import as_points, as_weights, refuse_few_rows
from centroidal.work import Work


def fit_as_clustering(
    points: Any, weights: Any, options: Mapping[str, Any], watch: bool
) -> Work[Clustering]:
    """The centres are rows, and inertia is the sum of distances. If watched, yields `Move`s."""
    metric, algorithm = options["metric"], options["algorithm"]
    settings = Settings(**{**options, "metric": "euclidean", "algorithm": "auto"})
    points = as_points(points)
    weights = as_weights(weights, len(points))
    refuse_few_rows(len(points), settings.n_clusters)
    plan = yield from fit_medoids(
        Problem(points, settings.n_clusters, metric=metric, weights=weights),
        "fasterpam" if algorithm == "auto" else algorithm,
        refine=bool(settings.effort),
        max_iter=settings.max_iter,
        seed=settings.random_state,
        watch=watch,
        n_threads=settings.n_threads,
    )
    centers = points[plan.sites].astype(np.float64)
    centers = centers[numbering(centers, np.bincount(plan.labels, weights, len(centers)))]
    labels = label_rows(points, centers, metric, settings.n_threads)
    doubts = doubts_on_degrees(points) if metric == "haversine" else ()
    return Clustering(centers, labels, plan.cost, plan.n_iter, warnings=plan.warnings + doubts)
