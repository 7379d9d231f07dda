"""The ensemble and subspace k-means, whose rows go by their nearest piece."""

from typing import Any, ClassVar, Self

import numpy as np

from centroidal.kmeans.results import Clustering
from centroidal.kmeans.settings import Settings
from centroidal.methods.estimators.base import Clusterer
from centroidal.methods.functions import fit, transform
from centroidal.rows.checks import survey
from centroidal.work import finish


class _PiecedClusterer(Clusterer):
    _method: ClassVar[str]

    def __init__(
        self,
        n_clusters: int = Settings.n_clusters,
        *,
        n_threads: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters, self.n_threads, self.random_state = n_clusters, n_threads, random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster the rows of `X`. `y` is ignored."""
        options = {
            "method": self._method,
            "n_threads": self.n_threads,
            "random_state": self._seed(),
        }
        self._keep(
            fit(
                self._rows(X, fitting=True), self.n_clusters, sample_weight=sample_weight, **options
            )
        )
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each row."""
        return self._label(X)[0]

    def transform(self, X: Any) -> np.ndarray:
        """Each row's distance to the nearest piece of each cluster, in the columns as weighted."""
        rows, pieces = self._rows(X, fitting=False), self._pieces
        survey(rows)
        distances = transform(
            pieces.scaled(rows), pieces.scaled(pieces.centers), n_threads=self.n_threads
        )
        nearest = [
            distances[:, pieces.clusters == j].min(axis=1) for j in range(self._n_features_out)
        ]
        return np.column_stack(nearest).astype(rows.dtype)

    def _label(self, X: Any) -> tuple[np.ndarray, Any]:
        rows = self._rows(X, fitting=False)
        return finish(self._pieces.label(rows, self.n_threads))

    def _keep(self, result: Clustering) -> None:
        assert result.pieces is not None
        self._pieces, self._n_features_out = result.pieces, len(result.centers)
        self.cluster_centers_, self.labels_, self.inertia_ = (
            result.centers,
            result.labels,
            result.inertia,
        )


class EnsembleKMeans(_PiecedClusterer):
    """Groups of any shape, by the votes of many small k-means fits.

    Attributes
    ----------
    labels_ : int32 array of shape (n_samples,)
    confidence_ : array of shape (n_samples,)
        Of the rows that the votes put with each row, the share in its own cluster.
    cluster_centers_, inertia_
        The clusters' means, which need not lie within them, and the squared distances to those.
    """

    _method = "ensemble"

    def predict_confidence(self, X: Any) -> np.ndarray:
        """As `confidence_`, for other rows."""
        return self._label(X)[1]

    def _keep(self, result: Clustering) -> None:
        super()._keep(result)
        self.confidence_ = result.confidence


class SubspaceKMeans(_PiecedClusterer):
    """Sparse k-means, which learns which columns matter, whatever their units.

    Attributes
    ----------
    labels_ : int32 array of shape (n_samples,)
    column_weights_ : array of shape (n_features,)
        Of length one. A column that tells no more than chance has 0.
    cluster_centers_, inertia_
        In all columns, as they were given.
    """

    _method = "subspace"

    def _keep(self, result: Clustering) -> None:
        super()._keep(result)
        self.column_weights_ = result.column_weights
