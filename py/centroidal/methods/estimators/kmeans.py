"""`KMeans`, and what the estimators whose centres are means have in common."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils import check_random_state

from centroidal.backends.choice import in_memory, is_elsewhere
from centroidal.kmeans.results import Clustering
from centroidal.kmeans.settings import RANDOM_STARTS, Settings
from centroidal.methods.estimators.base import Clusterer
from centroidal.methods.estimators.commentary import Commentary
from centroidal.methods.functions import predict, transform
from centroidal.methods.registry import METHODS, FitSettings, fit_method
from centroidal.methods.starts import drawn_rows, seed_of
from centroidal.rows.assign import assign_given
from centroidal.rows.checks import as_points, as_weights, is_narrow
from centroidal.rows.metric import metric_named
from centroidal.rows.sums import exact_sum
from centroidal.support.errors import warn
from centroidal.support.options import checked
from centroidal.work import finish, relaying


class MeansClusterer(Clusterer):
    """Runs the method `_method`, with the constructor's parameters as its options."""

    _method: ClassVar[str]
    _plain_starts: ClassVar[int] = RANDOM_STARTS  # by "random" or a function, unless n_init says
    init: Any
    verbose: int = 0
    metric: str
    n_threads: int | None

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster the rows of `X`. `y` is ignored."""
        rows = self._input(X, fitting=True)
        result = min(
            (self._run(rows, sample_weight, each) for each in self._runs(rows, sample_weight)),
            key=lambda found: found.inertia,
        )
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
        if is_narrow(X) and self._method == "k-means":
            self._rows(X[:1], fitting)
            return X
        if not is_elsewhere(X):
            return self._rows(X, fitting, keep_sparse=not fitting or self._method == "k-means")
        if fitting:
            self.__dict__.pop("feature_names_in_", None)
        else:
            self._require_fitted()
        return X

    def _settings(self) -> FitSettings:
        """With "random" in place of a function, since that is as plain a start."""
        given = vars(self)
        options = {name: given[name] for name in METHODS[self._method].options if name in given}
        options |= {"method": self._method, "random_state": self._seed()}
        settings = checked(
            FitSettings, options | ({"init": "random"} if callable(self.init) else {})
        )
        if settings.n_init == "auto" and settings.n_starts > 1:
            settings = replace(settings, n_init=self._plain_starts, refine=False)
        self._n_init = settings.n_starts
        return settings

    def _runs(self, rows: Any, weights: Any) -> Iterator[FitSettings]:
        """The engine tries the starts of a rule by itself. A function's are each a run."""
        settings = self._settings()
        if not callable(self.init):
            yield settings
            return
        draws = check_random_state(settings.random_state)
        for _ in range(settings.n_starts):
            start = self._init_centroids(rows, None, self.init, draws, weights, settings.n_clusters)
            yield replace(settings, init=start)

    def _init_centroids(
        self,
        X: Any,
        x_squared_norms: Any,
        init: Any,
        random_state: Any,
        sample_weight: Any,
        n_centroids: int,
    ) -> np.ndarray:
        """A start by a rule or a function, under scikit-learn's name for this."""
        if callable(init):
            return as_points(init(X, n_centroids, random_state=random_state), "init")
        seed = seed_of(random_state)
        return drawn_rows(X, sample_weight, init=init, n_clusters=n_centroids, random_state=seed)[0]

    def _run(self, rows: Any, weights: Any, settings: FitSettings, **own: Any) -> Clustering:
        work = fit_method(rows, weights, settings, bool(self.verbose), **own)
        return finish(relaying(work, Commentary()) if self.verbose else work)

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
        "auto" is off for a plain run: `init` is "random", an array or a function, or `n_init` is 1,
        or `max_iter` is below 100.
    metric : "euclidean" or "cosine"
    device : "cpu" or "gpu"
    n_threads : int or None
        None uses every core that `OMP_NUM_THREADS`, threadpoolctl and the container allow.
    random_state : int, None, RandomState or Generator
    effort : "thorough" or "quick"
        "quick" gives a good codebook soon. `labels_` is still each row's nearest centre.
    size_min, size_max : int or None
        Limits on the rows in each cluster. `labels_` keeps them, and `predict` does not.
    verbose : int
        Print each round.
    copy_x : bool
        Has nothing to do: `X` is never changed.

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
        verbose: int = 0,
        copy_x: bool = True,
        effort: str = "thorough",
        size_min: int | None = None,
        size_max: int | None = None,
    ) -> None:
        self.n_clusters, self.init, self.n_init = n_clusters, init, n_init
        self.max_iter, self.tol, self.algorithm = max_iter, tol, algorithm
        self.refine, self.metric, self.device = refine, metric, device
        self.n_threads, self.random_state = n_threads, random_state
        self.verbose, self.copy_x = verbose, copy_x
        self.effort, self.size_min, self.size_max = effort, size_min, size_max


def k_means(
    X: Any,
    n_clusters: int,
    *,
    sample_weight: Any = None,
    return_n_iter: bool = False,
    **options: Any,
) -> tuple[Any, ...]:
    """The centres, labels and inertia of `KMeans`, which takes the `options`."""
    model = KMeans(n_clusters, **options).fit(X, sample_weight=sample_weight)
    return model.cluster_centers_, model.labels_, model.inertia_, *[model.n_iter_] * return_n_iter
