"""What is asked of a k-medoids search, and what it reports."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from centroidal.rows.checks import LARGEST_VALUE, as_weights
from centroidal.rows.metric import PRECOMPUTED, metric_named, pairwise_rows
from centroidal.support.errors import InputError
from centroidal.support.options import checked
from centroidal.support.search_settings import SearchSettings

SEARCHES = ("fasterpam", "alternate", "exact")


class Problem:
    """Open `k` candidates, so that the fixed costs and each customer's weighted cost add up least.

    Without `candidates`, the customers are the candidates. Haversine rows are latitude and
    longitude in degrees, and their distance is an angle in radians. A precomputed matrix has a row
    for each customer and a column for each candidate. `pinned` candidates count towards `k`.
    """

    def __init__(
        self,
        customers: Any,
        k: int,
        metric: str = "euclidean",
        *,
        weights: Any = None,
        candidates: Any = None,
        squared: bool = False,
        pinned: Any = None,
        fixed_costs: Any = None,
    ) -> None:
        self.metric, self.squared = metric_named(metric), squared
        self.customers, self.is_matrix = (
            pairwise_rows(customers, self.metric),
            self.metric == PRECOMPUTED,
        )
        if squared and self.metric.is_squared:
            raise InputError("Cosine distance is a square already. Leave squared out.")
        self.candidates = self.customers if candidates is None else self._embed(candidates)
        self.n_sites = self.customers.shape[1] if self.is_matrix else len(self.candidates)
        given = as_weights(weights, len(self.customers))
        self.weights = np.ones(len(self.customers)) if given is None else given
        self.k, m = checked(SearchSettings, {"n_clusters": k}).n_clusters, self.n_sites
        if k > m:
            noun = "n_samples" if candidates is None and not self.is_matrix else "candidates"
            raise InputError(f"n_clusters={k} is more than {noun}={m}. Ask for {m} or fewer.")
        self.pinned = self.site_list(() if pinned is None else pinned, "pinned")
        self.fixed_costs = self._fixed(fixed_costs)

    def _embed(self, candidates: Any) -> np.ndarray:
        if self.is_matrix:
            raise InputError("The columns of a matrix are its candidates. Leave candidates out.")
        sites = pairwise_rows(candidates, self.metric, "candidates")
        if sites.shape[1] != self.customers.shape[1]:
            raise InputError(
                f"The candidates have {sites.shape[1]} columns, but the customers have "
                f"{self.customers.shape[1]}. Give the same columns for both."
            )
        return sites

    def _fixed(self, fixed_costs: Any) -> np.ndarray:
        fixed = np.asarray(0 if fixed_costs is None else fixed_costs, np.float64)
        if fixed.shape not in ((), (self.n_sites,)):
            raise InputError(
                f"fixed_costs has shape {fixed.shape}, but there are {self.n_sites} candidates. "
                "Give one cost for each."
            )
        fixed = np.broadcast_to(fixed, self.n_sites)
        if not (usable := (fixed >= 0) & (fixed <= LARGEST_VALUE)).all():
            raise InputError(
                f"The fixed cost of candidate {usable.argmin()} is {fixed[usable.argmin()]}. "
                "Use a finite cost of zero or more."
            )
        return fixed

    def site_list(self, values: Any, name: str) -> np.ndarray:
        """At most k different candidates' indices, checked."""
        sites = np.asarray(values)
        if sites.ndim != 1 or (sites.size and sites.dtype.kind not in "iu"):
            raise InputError(f"{name} is {values!r:.60}. Give a list of row numbers.")
        if (outside := (sites < 0) | (sites >= self.n_sites)).any():
            raise InputError(
                f"{name} holds {sites[outside][0]}. Use row numbers from 0 to {self.n_sites - 1}."
            )
        if len(np.unique(sites)) < len(sites) or len(sites) > self.k:
            raise InputError(
                f"{name} has {len(sites)} entries, of which {len(np.unique(sites))} differ. "
                f"Name each site once, and at most n_clusters={self.k} of them."
            )
        return sites.astype(np.intp)


@dataclass(frozen=True)
class Move:
    """One round of alternating, or one improvement: the open `sites` gave way to `moved`."""

    iteration: int
    sites: np.ndarray  # (k,) candidates' indices
    moved: np.ndarray  # (k,)
    cost: float  # of `moved`


@dataclass(frozen=True)
class MedoidPlan:
    """Pinned sites come first. The rest keep the order of a given start, or else fall in size."""

    sites: np.ndarray  # (k,) candidates' indices
    labels: np.ndarray  # (n,) int32: each customer's cheapest site, the first on a tie
    distances: np.ndarray  # (n,) its cost per unit of weight
    cost: float  # with the fixed costs
    n_iter: int  # rounds of alternating, or improvements
    lower_bound: float | None = None  # no k of these candidates cost less
    proven: bool = False  # the bound meets the cost
    warnings: tuple[str, ...] = ()
