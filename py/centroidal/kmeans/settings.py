"""What a fit of the k-means family can be asked for."""

from dataclasses import dataclass

import numpy as np

from centroidal.kmeans.seeding.starts import RULES
from centroidal.rows.assigners.choice import ALGORITHMS
from centroidal.rows.checks import as_points, survey
from centroidal.rows.metric import METRICS, Metric
from centroidal.support.errors import InputError
from centroidal.support.options import declared
from centroidal.support.search_settings import SearchSettings

STRATEGIES = ("biggest_inertia", "largest_cluster")
MEANS_METRICS = tuple(name for name, metric in METRICS.items() if metric.has_means)
# Without refinement, a single random start is seldom good. scikit-learn tries as many.
RANDOM_STARTS = 10
_FEW_ROUNDS = 100  # whoever allows fewer wants to see where so many lead


@dataclass(frozen=True, kw_only=True)
class Settings(SearchSettings):
    """The parameters of the estimators, under the same names."""

    init: str | np.ndarray = declared(
        "array", RULES[0], "How the first centres are drawn.", choices=RULES, label="Start"
    )
    n_init: int | str = declared(
        "integer", "auto", "Starts to try.", low=1, choices=("auto",), label="Restarts"
    )
    tol: float = declared(
        "number",
        1e-4,
        "Stop when centres move less than this share of the variance.",
        low=0,
        label="Tolerance",
    )
    algorithm: str = declared("choice", "auto", "How the work is done.", choices=ALGORITHMS)
    metric: str = declared(
        "choice", "euclidean", "How distance is measured.", choices=MEANS_METRICS
    )
    effort: str = declared(
        "choice",
        "thorough",
        "K-means: quick gives good centres soon, in few rounds.",
        choices=("thorough", "quick"),
    )
    size_min: int | None = declared(
        "integer", None, "K-means: the fewest rows in a cluster.", low=0, label="Smallest cluster"
    )
    size_max: int | None = declared(
        "integer", None, "K-means: the most rows in a cluster.", low=1, label="Largest cluster"
    )
    batch_size: int = declared("integer", 1024, "Mini-batch: rows in a batch.", low=1)
    max_no_improvement: int | None = declared(
        "integer",
        10,
        "Mini-batch: stop after this many batches without gain.",
        low=0,
        takes_none=True,
    )
    bisecting_strategy: str = declared(
        "choice", STRATEGIES[0], "Bisecting: which cluster to split next.", choices=STRATEGIES
    )
    min_clusters: int = declared("integer", 1, "X-means: the fewest clusters.", low=1)
    max_clusters: int = declared("integer", 50, "X-means: the most clusters.", low=1)
    threshold: float | None = declared(
        "number",
        None,
        "BIRCH: the largest radius of a subcluster. Default: as memory allows.",
        low=0,
    )
    branching_factor: int = declared(
        "integer", 50, "BIRCH: the most entries in a node.", low=2, high=1000
    )

    @property
    def space(self) -> Metric:
        return METRICS[self.metric]

    @property
    def refinement(self) -> float:
        """The multiple of the usual refinement. Unless it is asked for, a plain run has none."""
        if self.refine != "auto":
            return float(self.refine)
        if self.effort == "quick":
            return 0.0
        is_plain_start = not isinstance(self.init, str) or self.init == "random"
        return float(not (is_plain_start or self.n_init == 1 or self.max_iter < _FEW_ROUNDS))

    @property
    def n_starts(self) -> int:
        if not isinstance(self.init, str):
            return 1
        if self.n_init != "auto":
            return int(self.n_init)
        return (
            RANDOM_STARTS
            if self.init == "random" and not self.refinement and self.effort != "quick"
            else 1
        )

    @property
    def has_sizes(self) -> bool:
        return bool(self.size_min or self.size_max)

    def given_start(self, n_columns: int) -> np.ndarray | None:
        """The centres that `init` holds, if it is an array."""
        if isinstance(self.init, str):
            return None
        start = as_points(self.init, "init").astype(np.float64)
        if start.shape != (self.n_clusters, n_columns):
            raise InputError(
                f"init has shape {start.shape}, but n_clusters is {self.n_clusters} and the data "
                f"has {n_columns} columns. Give one row for each cluster.",
                "init",
            )
        survey(start, "init")
        return self.space.project(start, start)
