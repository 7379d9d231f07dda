"""What a k-means fit can be asked for."""

import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from centroidal.kmeans.seeding.starts import RULES
from centroidal.rows.assigners.choice import ALGORITHMS
from centroidal.support.errors import InputError

METRICS = ("euclidean", "cosine")


def is_count(value: Any, least: int = 1) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least


def _is_amount(value: Any) -> bool:
    return isinstance(value, Real | np.bool_) and 0 <= float(value) < math.inf


def _is_among(value: Any, *names: str) -> bool:
    return isinstance(value, str) and value in names


@dataclass(frozen=True)
class Settings:
    """The parameters of `centroidal.KMeans`, under the same names."""

    n_clusters: int = 8
    init: str | np.ndarray = "k-means++"
    n_init: int | str = "auto"
    max_iter: int = 300
    tol: float = 1e-4
    algorithm: str = "auto"
    refine: bool | float | str = "auto"  # a number multiplies the usual budget of work
    metric: str = "euclidean"
    n_threads: int | None = None
    random_state: int | None = 0

    def __post_init__(self) -> None:
        whole = "a whole number from 1 up"
        self._require("n_clusters", is_count(self.n_clusters), whole)
        is_start = self.init in RULES if isinstance(self.init, str) else not callable(self.init)
        self._require("init", is_start, f"an array of centres or one of {', '.join(RULES)}")
        is_whole = is_count(self.n_init) or _is_among(self.n_init, "auto")
        self._require("n_init", is_whole, f"'auto' or {whole}")
        self._require("max_iter", is_count(self.max_iter), whole)
        self._require("tol", _is_amount(self.tol), "a number from 0 up")
        for name, choices in ("algorithm", ALGORITHMS), ("metric", METRICS):
            is_known = _is_among(getattr(self, name), *choices)
            self._require(name, is_known, f"one of {', '.join(choices)}")
        is_effort = _is_amount(self.refine) or _is_among(self.refine, "auto")
        self._require("refine", is_effort, "'auto', True, False or a multiple of the usual work")
        is_whole = self.n_threads is None or is_count(self.n_threads)
        self._require("n_threads", is_whole, f"None or {whole}")
        is_seed = self.random_state is None or is_count(self.random_state, 0)
        self._require("random_state", is_seed, "None or a whole number from 0 up")

    def _require(self, name: str, holds: bool, wanted: str) -> None:
        if not holds:
            raise InputError(f"{name} is {getattr(self, name)!r}. Give {wanted}.")

    @property
    def effort(self) -> float:
        """The multiple of the usual refinement. A given start means plain Lloyd, unless asked."""
        return float(isinstance(self.init, str) if self.refine == "auto" else self.refine)

    @property
    def n_starts(self) -> int:
        if self.n_init != "auto":
            return int(self.n_init)
        return 10 if _is_among(self.init, "random") and not self.effort else 1
