"""What every estimator shares: scikit-learn's conventions for input, seeds and warnings."""

from typing import Any

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils.validation import check_is_fitted, validate_data

from centroidal.backends.choice import in_memory, is_elsewhere
from centroidal.methods.starts import seed_of
from centroidal.rows.sparse import as_dense
from centroidal.work import finish


class Clusterer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """A subclass has `random_state`, and its `fit` sets `labels_` and `_n_features_out`."""

    random_state: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_n_features_out")

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> np.ndarray:
        """Fit, and return the label of each row."""
        self.fit(X, sample_weight=sample_weight)
        return self.labels_ if hasattr(self, "labels_") else self.predict(X)

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        """Fit, and return each row's distance to each centre."""
        return self.fit(X, sample_weight=sample_weight).transform(X)

    def _rows(self, X: Any, fitting: bool, keep_sparse: bool = False) -> Any:
        """`X` as a C-ordered float32 or float64 table, with its columns recorded or compared.

        NaN is left for the engine to find, in a pass that it makes anyway.
        """
        if not fitting:
            self._require_fitted()
        if is_elsewhere(X):
            X = finish(in_memory(X, type(self).__name__))
        if _is_ready(X) and not hasattr(self, "feature_names_in_"):
            if fitting:
                self.n_features_in_ = X.shape[1]
            if X.shape[1] == self.n_features_in_:
                return X
        X = validate_data(
            self,
            X,
            reset=fitting,
            accept_sparse="csr",
            dtype=[np.float64, np.float32],
            order="C",
            ensure_all_finite=False,
        )
        return X if keep_sparse else as_dense(X, type(self).__name__)

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)

    def _seed(self) -> Any:
        return seed_of(self.random_state)


def _is_ready(X: Any) -> bool:
    """Whether scikit-learn's checks, which take a tenth of a small fit, would change nothing."""
    return (
        type(X) is np.ndarray
        and X.ndim == 2
        and X.size > 0
        and X.dtype in (np.float32, np.float64)
        and X.flags.c_contiguous
    )
