"""Starting centres alone, as scikit-learn's `kmeans_plusplus` gives them."""

from typing import Any

import numpy as np

from centroidal.kmeans.intake import Intake
from centroidal.kmeans.seeding.starts import pick_start
from centroidal.kmeans.settings import Settings
from centroidal.rows.sparse import SparseRows, dense_rows, is_sparse
from centroidal.support.errors import InputError
from centroidal.support.options import Option, checked
from centroidal.work import finish

_TRIALS = Option("n_local_trials", "integer", low=1)


def seed_of(random_state: Any) -> Any:
    """`random_state` as the engine takes it: a generator gives one draw."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31 - 1))
    return random_state


def drawn_rows(
    X: Any, weights: Any, n_trials: int | None = None, **options: Any
) -> tuple[np.ndarray, np.ndarray]:
    """The rows that the rule `init` draws, and their indices."""
    settings = checked(Settings, options)
    k, rng = settings.n_clusters, np.random.default_rng(settings.random_state)
    given = Intake(SparseRows.of(X) if is_sparse(X) else X, weights, settings, k)
    rows = finish(pick_start(given.points, given.weights, k, str(settings.init), rng, n_trials))
    return dense_rows(given.points, rows).astype(
        X.dtype if X.dtype == np.float32 else float
    ) if is_sparse(X) else given.points[rows], rows


def kmeans_plusplus(
    X: Any,
    n_clusters: int,
    *,
    sample_weight: Any = None,
    x_squared_norms: Any = None,
    random_state: Any = 0,
    n_local_trials: int | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The centres that greedy k-means++ draws, and their row numbers. The norms are not needed."""
    n_trials, seed = _TRIALS.check(n_local_trials), seed_of(random_state)
    if x_squared_norms is not None and len(x_squared_norms) != (n := np.shape(X)[0]):
        raise InputError(
            f"The length of x_squared_norms is {len(x_squared_norms)}, but should be equal to the "
            f"length of n_samples, {n}. Leave it out."
        )
    return drawn_rows(X, sample_weight, n_trials, n_clusters=n_clusters, random_state=seed)
