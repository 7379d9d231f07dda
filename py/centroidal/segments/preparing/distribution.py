"""Summaries of one column's values, in which neither the order of rows nor their size shows."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Distribution:
    """A row of weight 3 counts as three rows."""

    values: np.ndarray  # (n,) finite and rising, so that every sum has one order
    weights: np.ndarray | None  # (n,) at least 1

    @classmethod
    def of(cls, values: np.ndarray, weights: np.ndarray | None) -> "Distribution":
        values = values.astype(np.float64, copy=False)
        known = np.isfinite(values)
        if weights is None:
            return cls(np.sort(values[known]), None)
        known &= weights > 0
        values, weights = values[known], weights[known]
        order = np.lexsort((weights, values))
        return cls(values[order], weights[order] / weights.min(initial=1.0))

    @cached_property
    def _unit(self) -> float:
        """A power of two, which divides exactly, and keeps the cubes of any values in range."""
        return math.ldexp(0.5, math.frexp(max(-self.values[0], self.values[-1]))[1])

    def _average(self, terms: np.ndarray) -> float:
        if self.weights is None:
            return float(terms.sum() / len(terms))
        return float((terms * self.weights).sum() / self.weights.sum())

    @cached_property
    def mean(self) -> float:
        return self._average(self.values / self._unit) * self._unit

    @cached_property
    def _residuals(self) -> np.ndarray:
        return self.values / self._unit - self.mean / self._unit

    @cached_property
    def deviation(self) -> float:
        if self.values[0] == self.values[-1]:
            return 0.0
        return math.sqrt(self._average(self._residuals * self._residuals)) * self._unit

    @cached_property
    def n_distinct(self) -> int:
        return int(np.count_nonzero(self.values[1:] != self.values[:-1])) + 1

    @property
    def skewness(self) -> float:
        scores = self._residuals / (self.deviation / self._unit or 1.0)
        return self._average(scores * scores * scores)

    def quantile(self, share: float) -> float:
        ends = None if self.weights is None else np.cumsum(self.weights)
        rank = share * ((len(self.values) if ends is None else ends[-1]) - 1)
        ranks = np.array([math.floor(rank), math.ceil(rank)], np.float64)
        places = ranks.astype(np.intp) if ends is None else np.searchsorted(ends, ranks, "right")
        low, high = self.values[np.minimum(places, len(self.values) - 1)]
        return float(low + (high - low) * (rank - ranks[0]))

    def among(self, kept: np.ndarray) -> "Distribution":
        return Distribution(self.values[kept], None if self.weights is None else self.weights[kept])
