"""k-medoids with scikit-learn's interface."""

from typing import Any

import numpy as np

from centroidal.kmeans.settings import Settings
from centroidal.medoids.fit import fit_medoids
from centroidal.medoids.labels import cheapest_sites
from centroidal.medoids.problem import Problem
from centroidal.methods.estimators.base import Clusterer
from centroidal.rows.angles import are_radians, as_degrees, doubts_on_degrees, look_like_radians
from centroidal.rows.checks import as_weights
from centroidal.rows.costs import distances_between, embed
from centroidal.rows.sums import exact_sum
from centroidal.support.errors import InputError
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
        Whether FasterPAM goes on from its first local optimum, by kicks.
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
        n_clusters: int = 8,
        *,
        metric: str = "euclidean",
        method: str = "fasterpam",
        init: Any = "k-means++",
        refine: bool = True,
        max_iter: int = 300,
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
        settings = Settings(
            max_iter=self.max_iter,
            refine=self.refine,
            n_threads=self.n_threads,
            random_state=self._seed(),
        )
        is_drawn = isinstance(self.init, str) and self.init == "k-means++"
        search = fit_medoids(
            problem,
            self.method,
            start=None if is_drawn else problem.site_list(self.init, "init"),
            refine=bool(settings.effort),
            max_iter=self.max_iter,
            seed=settings.random_state,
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
        self._warn(plan.warnings)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The nearest medoid of each row."""
        return self._nearest(X)[0]

    def transform(self, X: Any) -> np.ndarray:
        """Each row's distance to each medoid."""
        rows = self._table(X, fitting=False)
        points = embed(self._as_given(rows), self.metric)
        if self.metric == "precomputed":
            return points[:, self._sites]
        return distances_between(points, self._sites, self.metric).astype(rows.dtype, copy=False)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the weighted sum of distances to the nearest medoid."""
        distances = self._nearest(X)[1]
        return -exact_sum(distances, as_weights(sample_weight, len(distances)))

    def _nearest(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        points = embed(self._as_given(self._table(X, fitting=False)), self.metric)
        return finish(cheapest_sites(points, self._sites, self.metric))

    def _table(self, X: Any, fitting: bool) -> np.ndarray:
        # A sparse matrix of distances goes on to be refused.
        return self._rows(X, fitting, keep_sparse=self.metric == "precomputed")

    def _as_given(self, rows: np.ndarray) -> np.ndarray:
        """Places in degrees, which is how the search takes them."""
        if self.angle_unit_ == "degrees":
            self._warn(doubts_on_degrees(rows))
        if self.angle_unit_ != "radians":
            return rows
        if np.isfinite(rows).all() and not look_like_radians(rows):
            raise InputError(
                f"X holds angles up to {np.abs(rows).max():g}, but the model was fitted on "
                "radians. Convert them with numpy.radians."
            )
        return as_degrees(rows)
