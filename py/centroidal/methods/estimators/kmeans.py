"""`KMeans`, and what the estimators whose centres are means have in common."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils import check_random_state

from centroidal.backends.choice import in_memory, is_elsewhere
from centroidal.kmeans.results import Clustering
from centroidal.kmeans.settings import Settings
from centroidal.methods.estimators.base import Clusterer
from centroidal.methods.functions import predict, transform
from centroidal.methods.registry import METHODS, FitSettings, fit_method
from centroidal.rows.assign import assign_given
from centroidal.rows.checks import as_weights
from centroidal.rows.metric import metric_named
from centroidal.rows.sums import exact_sum
from centroidal.support.errors import InputError, warn
from centroidal.support.options import checked
from centroidal.work import finish


class MeansClusterer(Clusterer):
    """Runs the method `_method`, with the constructor's parameters as its options."""

    _method: ClassVar[str]
    metric: str
    n_threads: int | None

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster the rows of `X`. `y` is ignored."""
        rows = self._input(X, fitting=True)
        result = finish(fit_method(rows, sample_weight, self._settings(rows)))
        self._keep(result)
        warn(result.warnings)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The nearest centre of each row."""
        return predict(self._input(X), self.cluster_centers_, **self._measuring())

    def transform(self, X: Any) -> np.ndarray:
        """Each row's distance to each centre: Euclidean, or one minus the cosine."""
        return transform(self._input(X), self.cluster_centers_, **self._measuring())

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the inertia of `X` under the fitted centres."""
        rows, metric = finish(in_memory(self._input(X), "score")), metric_named(self.metric)
        found = finish(assign_given(rows, self.cluster_centers_, metric, self.n_threads))
        return -exact_sum(found.costs, as_weights(sample_weight, len(found.labels)))

    def _measuring(self) -> dict[str, Any]:
        return {"metric": self.metric, "n_threads": self.n_threads}

    def _input(self, X: Any, fitting: bool = False) -> Any:
        if not is_elsewhere(X):
            return self._rows(X, fitting, keep_sparse=not fitting or self._method == "k-means")
        if fitting:
            self.__dict__.pop("feature_names_in_", None)
        else:
            self._require_fitted()
        return X

    def _settings(self, rows: Any) -> FitSettings:
        given = vars(self)
        options = {name: given[name] for name in METHODS[self._method].options if name in given}
        options["random_state"] = seed = self._seed()
        if callable(draw := options["init"]):
            if "n_clusters" not in options:
                raise InputError(
                    "init is a function, but each split draws its own start. Name a rule."
                )
            options["init"] = draw(
                rows, options["n_clusters"], random_state=check_random_state(seed)
            )
        return checked(FitSettings, options | {"method": self._method})

    def _keep(self, result: Clustering) -> None:
        self.cluster_centers_, self.labels_ = result.centers, result.labels
        self.inertia_, self.n_iter_ = result.inertia, result.n_iter
        self.n_distances_, self.n_skipped_ = result.n_distances, result.n_skipped
        self.device_ = result.device
        self._n_features_out, self.n_features_in_ = result.centers.shape


class KMeans(MeansClusterer):
    """Exact k-means that searches past local optima.

    `X` is an array, a DataFrame, a sparse matrix, a Dask array or the path of a `.npy`, `.fvecs` or
    CSV file. The result does not depend on `algorithm`, `device` or `n_threads`.

    Parameters
    ----------
    n_clusters : int
    init : "k-means++", "classic", "k-means||", "random", array or callable
        An array of shape (n_clusters, n_features) means plain Lloyd from there, with cluster j
        grown from row j. Otherwise clusters are numbered from the heaviest down.
    n_init : int or "auto"
        Starts to try.
    max_iter : int
        The most rounds of one run.
    tol : float
        Stop when the centres' squared movement is below this share of the columns' mean variance.
    algorithm : "auto", "lloyd", "hamerly" or "elkan"
        How distances are skipped.
    refine : "auto", bool or float
        Whether to search past local optima. A number multiplies the usual budget of work.
    metric : "euclidean" or "cosine"
    device : "cpu" or "gpu"
    n_threads : int or None
        None uses every core.
    random_state : int, None, RandomState or Generator

    Attributes
    ----------
    cluster_centers_ : float64 array of shape (n_clusters, n_features)
    labels_ : int32 array of shape (n_samples,)
    inertia_ : float
        The weighted sum of squared distances, or of one minus the cosine.
    n_iter_ : int
    device_ : str
        "cpu", or "gpu" and its name.
    n_distances_, n_skipped_ : int
        Distances from rows to centres that were computed, and that bounds ruled out.
    n_features_in_, feature_names_in_
        As in scikit-learn.
    """

    _method = "k-means"

    def __init__(
        self,
        n_clusters: int = Settings.n_clusters,
        *,
        init: Any = "k-means++",
        n_init: int | str = "auto",
        max_iter: int = Settings.max_iter,
        tol: float = Settings.tol,
        algorithm: str = "auto",
        refine: bool | float | str = "auto",
        metric: str = "euclidean",
        device: str = "cpu",
        n_threads: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters, self.init, self.n_init = n_clusters, init, n_init
        self.max_iter, self.tol, self.algorithm = max_iter, tol, algorithm
        self.refine, self.metric, self.device = refine, metric, device
        self.n_threads, self.random_state = n_threads, random_state
