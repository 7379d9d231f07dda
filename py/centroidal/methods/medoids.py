"""K-medoids with the options, steps and result of the other methods."""

from typing import Any

import numpy as np

from centroidal.kmeans.driver import numbering
from centroidal.kmeans.results import Clustering
from centroidal.kmeans.settings import Settings
from centroidal.medoids.fit import search_medoids
from centroidal.medoids.problem import SEARCHES, Problem
from centroidal.rows.angles import degree_warnings
from centroidal.rows.assign import assign_given
from centroidal.rows.checks import as_points, refuse_few_rows
from centroidal.work import Work


def fit_as_clustering(
    points: Any, weights: Any, settings: Settings, watch: bool
) -> Work[Clustering]:
    """The centres are rows, and inertia is the sum of distances. If watched, yields `Move`s."""
    points, metric = as_points(points), settings.space
    refuse_few_rows(len(points), settings.n_clusters)
    problem = Problem(points, settings.n_clusters, metric.name, weights=weights)
    method = SEARCHES[0] if settings.algorithm == "auto" else settings.algorithm
    plan = yield from search_medoids(problem, method, settings, watch=watch)
    centers = points[plan.sites].astype(np.float64)
    centers = centers[numbering(centers, np.bincount(plan.labels, problem.weights, len(centers)))]
    found = yield from assign_given(points, centers, metric, settings.n_threads)
    warnings = plan.warnings + degree_warnings(points, metric)
    return Clustering(centers, found.labels, plan.cost, plan.n_iter, warnings=warnings)
