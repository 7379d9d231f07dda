"""Mini-batch, bisecting and X-means. Parameters and attributes not listed are those of `KMeans`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state

from centroidal.backends.choice import in_memory
from centroidal.kmeans.results import Clustering
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.variants.minibatch import BatchClustering, BatchTerms, learn_batch
from centroidal.methods.estimators.kmeans import MeansClusterer
from centroidal.methods.registry import FitSettings
from centroidal.support.errors import warn
from centroidal.support.options import Option, check_options, checked
from centroidal.work import finish

_BATCH_OPTIONS = (
    Option("init_size", "integer", low=1),
    Option("reassignment_ratio", "number", 0.0, low=0),
    Option("compute_labels", "flag", True),
)


class MiniBatchKMeans(MeansClusterer):
    """K-means from random batches of rows. `labels_` and `inertia_` are over all rows.

    Parameters
    ----------
    max_iter : int
        The most passes over the data.
    batch_size : int
    max_no_improvement : int or None
        Stop after this many batches in which the smoothed inertia did not fall.
    refine : "auto", bool or float
        Improve the start, and end with one round over all rows.
    init_size : int or None
        The rows that the start is fitted on.
    reassignment_ratio : float
        A centre with less than this share of the heaviest one's rows starts anew.
    compute_labels : bool
        If false, there are no `labels_`, and `inertia_` is estimated from the batches.

    Attributes
    ----------
    n_steps_ : int
        The batches seen so far.
    """

    _method, _plain_starts = "mini-batch", 3

    def __init__(
        self,
        n_clusters: int = Settings.n_clusters,
        *,
        init: Any = "k-means++",
        n_init: int | str = "auto",
        max_iter: int = Settings.max_iter,
        tol: float = Settings.tol,
        batch_size: int = Settings.batch_size,
        max_no_improvement: int | None = Settings.max_no_improvement,
        refine: bool | float | str = "auto",
        metric: str = "euclidean",
        n_threads: int | None = None,
        random_state: Any = 0,
        verbose: int = 0,
        init_size: int | None = None,
        reassignment_ratio: float = 0.0,
        compute_labels: bool = True,
    ) -> None:
        self.verbose, self.init_size = verbose, init_size
        self.reassignment_ratio, self.compute_labels = reassignment_ratio, compute_labels
        self.n_clusters, self.init, self.n_init = n_clusters, init, n_init
        self.max_iter, self.tol, self.refine = max_iter, tol, refine
        self.batch_size, self.max_no_improvement = batch_size, max_no_improvement
        self.metric, self.n_threads, self.random_state = metric, n_threads, random_state

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Take `X` as one more batch. Clusters keep their numbers from call to call.

        Afterwards, `labels_` and `inertia_` are those of this batch.
        """
        is_first = not self.__sklearn_is_fitted__()
        rows = self._rows(X, fitting=is_first)
        if is_first:
            settings, earlier = next(self._runs(rows, sample_weight)), None
        else:
            settings = checked(FitSettings, self._measuring())
            earlier = self.cluster_centers_, self._memory, self.n_steps_
        result = finish(learn_batch(rows, sample_weight, settings, earlier, self._terms()))
        self._keep(result)
        warn(result.warnings)
        return self

    def _terms(self) -> BatchTerms:
        given = {option.name: getattr(self, option.name) for option in _BATCH_OPTIONS}
        return BatchTerms(**check_options(_BATCH_OPTIONS, given))

    def _run(self, rows: Any, weights: Any, settings: FitSettings, **own: Any) -> Clustering:
        rows, terms = finish(in_memory(rows, self._method)), self._terms()
        self._init_size = terms.start_rows(settings, len(rows))
        return super()._run(rows, weights, settings, terms=terms)

    def _keep(self, result: Clustering) -> None:
        assert isinstance(result, BatchClustering)
        super()._keep(result)
        if not self.compute_labels:
            del self.labels_
        self.n_steps_: int = result.n_steps
        self._memory: np.ndarray = result.memory


class BisectingKMeans(MeansClusterer):
    """Cuts one cluster in two until there are enough. Rows go to their nearest centre.

    Parameters
    ----------
    n_init : int or "auto"
        Starts to try for each split.
    bisecting_strategy : "biggest_inertia" or "largest_cluster"
        Which cluster to split next.
    refine : "auto" or bool
        Let Lloyd's loop move all centres after the last split.
    """

    _method = "bisecting"

    def __init__(
        self,
        n_clusters: int = Settings.n_clusters,
        *,
        init: Any = "k-means++",
        n_init: int | str = "auto",
        max_iter: int = Settings.max_iter,
        tol: float = Settings.tol,
        algorithm: str = "auto",
        bisecting_strategy: str = Settings.bisecting_strategy,
        refine: bool | str = "auto",
        metric: str = "euclidean",
        n_threads: int | None = None,
        random_state: Any = 0,
        verbose: int = 0,
        copy_x: bool = True,
    ) -> None:
        self.verbose, self.copy_x = verbose, copy_x
        self.n_clusters, self.init, self.n_init = n_clusters, init, n_init
        self.max_iter, self.tol, self.algorithm = max_iter, tol, algorithm
        self.bisecting_strategy, self.refine = bisecting_strategy, refine
        self.metric, self.n_threads, self.random_state = metric, n_threads, random_state

    def _runs(self, rows: Any, weights: Any) -> Iterator[FitSettings]:
        yield self._settings()

    def _run(self, rows: Any, weights: Any, settings: FitSettings, **own: Any) -> Clustering:
        draws = check_random_state(settings.random_state) if callable(self.init) else None

        def draw(members: np.ndarray) -> np.ndarray:
            start = self._init_centroids(members, None, self.init, draws, None, 2)
            return np.asarray(
                replace(settings, n_clusters=2, init=start).given_start(members.shape[1])
            )

        return super()._run(rows, weights, settings, draw=draws and draw)


class XMeans(MeansClusterer):
    """Chooses the number of clusters by the Bayesian information criterion.

    Parameters
    ----------
    min_clusters, max_clusters : int
        The range to search.
    n_init : int or "auto"
        Starts to try for each split.

    Attributes
    ----------
    n_clusters_ : int
    """

    _method = "x-means"

    def __init__(
        self,
        *,
        min_clusters: int = Settings.min_clusters,
        max_clusters: int = Settings.max_clusters,
        init: str = "k-means++",
        n_init: int | str = "auto",
        max_iter: int = Settings.max_iter,
        tol: float = Settings.tol,
        algorithm: str = "auto",
        metric: str = "euclidean",
        n_threads: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.min_clusters, self.max_clusters = min_clusters, max_clusters
        self.init, self.n_init, self.max_iter, self.tol = init, n_init, max_iter, tol
        self.algorithm, self.metric = algorithm, metric
        self.n_threads, self.random_state = n_threads, random_state

    def _keep(self, result: Clustering) -> None:
        super()._keep(result)
        self.n_clusters_ = len(result.centers)
