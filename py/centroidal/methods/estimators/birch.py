"""BIRCH, with scikit-learn's parameters."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone

from centroidal.backends.choice import is_elsewhere, located
from centroidal.comparisons.birch import Tree, label_rows, sum_up
from centroidal.kmeans.settings import Settings
from centroidal.methods.estimators.base import Clusterer
from centroidal.methods.functions import predict, transform
from centroidal.rows.checks import is_streamed
from centroidal.support.errors import warn
from centroidal.support.options import checked
from centroidal.work import finish


class Birch(Clusterer):
    """One pass in bounded memory sums the rows up in subclusters, which k-means then groups.

    Parameters
    ----------
    threshold : float or None
        The largest radius of a subcluster. None takes it from the rows, whatever their unit.
    branching_factor : int
        The most entries in a node of the tree.
    n_clusters : int, None or a clusterer
        None keeps the subclusters apart, and a clusterer groups them in place of k-means.
    compute_labels : bool
        If false, the rows are not read a second time, and there are no `labels_` or `inertia_`.

    Attributes
    ----------
    subcluster_centers_, subcluster_labels_
        As in scikit-learn. `transform` gives the distances to these centres.
    threshold_ : float
    cluster_centers_, inertia_
        If `n_clusters` is a number. A row then belongs to the nearest of these centres.
    labels_
        Of the rows of the last `fit` or `partial_fit`.
    """

    def __init__(
        self,
        *,
        threshold: float | None = None,
        branching_factor: int = Settings.branching_factor,
        n_clusters: Any = 3,
        compute_labels: bool = True,
        n_threads: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.threshold, self.branching_factor = threshold, branching_factor
        self.n_clusters, self.compute_labels = n_clusters, compute_labels
        self.n_threads, self.random_state = n_threads, random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster the rows of `X`, which may be the path of a file of any size."""
        return self._learn(X, sample_weight, is_first=True)

    def partial_fit(self, X: Any = None, y: Any = None, sample_weight: Any = None) -> Self:
        """Take further rows, if there are any, and group the subclusters anew."""
        if X is None:
            self._require_fitted()
        return self._learn(X, sample_weight, is_first=not self.__sklearn_is_fitted__())

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each row."""
        return self._predict(self._input(X, fitting=False))

    def transform(self, X: Any) -> np.ndarray:
        """Each row's distance to each subcluster."""
        return transform(
            self._rows(X, fitting=False), self.subcluster_centers_, n_threads=self.n_threads
        )

    def _input(self, X: Any, fitting: bool) -> Any:
        rows = finish(located(X)) if is_elsewhere(X) else X
        if not is_streamed(rows):
            return self._rows(rows, fitting)
        self._rows(rows.read(slice(0, 1)), fitting)
        return rows

    def _predict(self, rows: Any) -> np.ndarray:
        if hasattr(self, "cluster_centers_"):
            return predict(rows, self.cluster_centers_, n_threads=self.n_threads)
        return self.subcluster_labels_[
            predict(rows, self.subcluster_centers_, n_threads=self.n_threads)
        ]

    def _learn(self, X: Any, weights: Any, is_first: bool) -> Self:
        rows = None if X is None else self._input(X, fitting=is_first)
        has_centers = not (self.n_clusters is None or hasattr(self.n_clusters, "fit_predict"))
        names = "threshold", "branching_factor", "n_threads", *["n_clusters"] * has_centers
        options = {name: getattr(self, name) for name in names} | {"random_state": self._seed()}
        settings = checked(Settings, options)
        tree: Tree = Tree(self.n_features_in_, settings) if is_first else self._tree
        if rows is not None:
            finish(sum_up(tree, rows, weights))
        for name in "cluster_centers_", "labels_", "inertia_":
            self.__dict__.pop(name, None)
        self._tree: Tree = tree
        order = np.lexsort((means := tree.subclusters().means).T[::-1])
        self.subcluster_centers_, self.threshold_ = means[order], tree.threshold
        self._n_features_out = len(self.subcluster_centers_)
        if has_centers:
            grouped = finish(tree.grouped(settings))
            self.cluster_centers_, self.subcluster_labels_ = grouped.centers, grouped.labels[order]
            warn(grouped.warnings)
        elif self.n_clusters is None:
            self.subcluster_labels_ = np.arange(self._n_features_out, dtype=np.int32)
        else:
            self.subcluster_labels_ = clone(self.n_clusters).fit_predict(self.subcluster_centers_)
        if rows is not None and self.compute_labels and has_centers:
            self.labels_, self.inertia_ = finish(
                label_rows(rows, weights, self.cluster_centers_, self.n_threads)
            )
        elif rows is not None and self.compute_labels:
            self.labels_ = self._predict(rows)
        return self
