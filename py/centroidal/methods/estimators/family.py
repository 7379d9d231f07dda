"""Mini-batch, bisecting and X-means. Parameters and attributes not listed are those of `KMeans`."""

from typing import Any, Self

import numpy as np

from centroidal.kmeans.results import Clustering
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.variants.minibatch import BatchClustering, learn_batch
from centroidal.methods.estimators.kmeans import MeansClusterer
from centroidal.methods.registry import FitSettings
from centroidal.support.errors import warn
from centroidal.support.options import checked
from centroidal.work import finish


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

    Attributes
    ----------
    n_steps_ : int
        The batches seen so far.
    """

    _method = "mini-batch"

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
    ) -> None:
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
            settings, earlier = self._settings(rows), None
        else:
            settings = checked(FitSettings, self._measuring())
            earlier = self.cluster_centers_, self._memory, self.n_steps_
        result = finish(learn_batch(rows, sample_weight, settings, earlier))
        self._keep(result)
        warn(result.warnings)
        return self

    def _keep(self, result: Clustering) -> None:
        assert isinstance(result, BatchClustering)
        super()._keep(result)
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
        init: str = "k-means++",
        n_init: int | str = "auto",
        max_iter: int = Settings.max_iter,
        tol: float = Settings.tol,
        algorithm: str = "auto",
        bisecting_strategy: str = Settings.bisecting_strategy,
        refine: bool | str = "auto",
        metric: str = "euclidean",
        n_threads: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters, self.init, self.n_init = n_clusters, init, n_init
        self.max_iter, self.tol, self.algorithm = max_iter, tol, algorithm
        self.bisecting_strategy, self.refine = bisecting_strategy, refine
        self.metric, self.n_threads, self.random_state = metric, n_threads, random_state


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
