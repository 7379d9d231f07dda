"""k-medoids with scikit-learn's interface."""

from typing import Any

import numpy as np

from centroidal.kmeans.settings import Settings
from centroidal.medoids.fit import fit_medoids
from centroidal.medoids.problem import Problem
from centroidal.methods.estimators.base import Clusterer
from centroidal.rows.angles import (
    are_radians,
    as_degrees,
    degree_warnings,
    look_like_radians,
)
from centroidal.rows.assign import Nearest, assign
from centroidal.rows.checks import as_weights
from centroidal.rows.distances import distance_table
from centroidal.rows.metric import HAVERSINE, PRECOMPUTED, metric_named, pairwise_rows
from centroidal.rows.sums import exact_sum
from centroidal.support.errors import InputError, warn
from centroidal.work import finish


class KMedoids(Clusterer):
    """Choose `n_clusters` of the rows, so that the distances to the nearest add up least.

    Parameters
    ----------
    metric : "euclidean", "manhattan", "cosine", "haversine" or "precomputed"
        Haversine rows are latitude, then longitude: in radians, as in scikit-learn, or in degrees
        if any value is too large for radians. Either way, distances are angles in radians.
        A precomputed matrix has a column for each candidate medoid, and need not be square.
    method : "fasterpam", "alternate" or "exact"
    init : "k-means++", or the row numbers to start from
    refine : bool
        Whether FasterPAM goes on from its first local optimum, by perturbations.
    max_iter : int
        The most rounds of alternating, or passes of FasterPAM.

    Attributes
    ----------
    medoid_indices_, labels_, n_iter_
    cluster_centers_ : the medoids' rows, or None for a precomputed matrix
    inertia_ : the weighted sum of distances; for haversine, times 6,371 gives kilometres
    angle_unit_ : "radians" or "degrees", as haversine rows were read; otherwise None
    lower_bound_ : with method="exact", the least that any choice of medoids can cost
    """

    def __init__(
        self,
        n_clusters: int = Settings.n_clusters,
        *,
        metric: str = "euclidean",
        method: str = "fasterpam",
        init: Any = "k-means++",
        refine: bool = True,
        max_iter: int = Settings.max_iter,
        n_threads: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.method = method
        self.init = init
        self.refine = refine
        self.max_iter = max_iter
        self.n_threads = n_threads
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.sparse = self.metric != "precomputed"
        return tags

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> "KMedoids":
        rows = self._table(X, fitting=True)
        self.angle_unit_ = None
        if self.metric == "haversine":
            self.angle_unit_ = "radians" if are_radians(rows) else "degrees"
        problem = Problem(self._as_given(rows), self.n_clusters, self.metric, weights=sample_weight)
        is_drawn = isinstance(self.init, str) and self.init == "k-means++"
        search = fit_medoids(
            problem,
            self.method,
            start=None if is_drawn else problem.site_list(self.init, "init"),
            refine=self.refine,
            max_iter=self.max_iter,
            seed=self._seed(),
            n_threads=self.n_threads,
        )
        plan = finish(search)
        self.medoid_indices_, self.labels_ = plan.sites, plan.labels
        self.inertia_, self.n_iter_ = plan.cost, max(1, plan.n_iter)
        self.cluster_centers_ = None if problem.is_matrix else rows[plan.sites].astype(np.float64)
        self._sites = plan.sites if problem.is_matrix else problem.candidates[plan.sites]
        self._n_features_out = len(plan.sites)
        self.__dict__.pop("lower_bound_", None)
        if plan.lower_bound is not None:
            self.lower_bound_ = plan.lower_bound
        warn(plan.warnings)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The nearest medoid of each row."""
        return self._nearest(X).labels

    def transform(self, X: Any) -> np.ndarray:
        """Each row's distance to each medoid."""
        rows = self._table(X, fitting=False)
        points = pairwise_rows(self._as_given(rows), metric := metric_named(self.metric))
        if metric == PRECOMPUTED:
            return points[:, self._sites]
        return distance_table(points, self._sites, metric, self.n_threads).astype(
            rows.dtype, copy=False
        )

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the weighted sum of distances to the nearest medoid."""
        distances = self._nearest(X).distances
        return -exact_sum(distances, as_weights(sample_weight, len(distances)))

    def _nearest(self, X: Any) -> Nearest:
        metric = metric_named(self.metric)
        points = pairwise_rows(self._as_given(self._table(X, fitting=False)), metric)
        return finish(assign(points, self._sites, metric, self.n_threads))

    def _table(self, X: Any, fitting: bool) -> np.ndarray:
        # A sparse matrix of distances goes on to be refused.
        return self._rows(X, fitting, keep_sparse=self.metric == "precomputed")

    def _as_given(self, rows: np.ndarray) -> np.ndarray:
        """Places in degrees, which is how the search takes them."""
        if self.angle_unit_ == "degrees":
            warn(degree_warnings(rows, HAVERSINE))
        if self.angle_unit_ != "radians":
            return rows
        if np.isfinite(rows).all() and not look_like_radians(rows):
            raise InputError(
                f"X holds angles up to {np.abs(rows).max():g}, but the model was fitted on "
                "radians. Convert them with numpy.radians."
            )
        return as_degrees(rows)
