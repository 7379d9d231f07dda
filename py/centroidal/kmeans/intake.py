"""Checked rows, in the space where a method clusters them."""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from centroidal.kmeans.results import Clustering, Step
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sphere import SphericalSweep, unit_rows
from centroidal.kmeans.sweeps import LabelledSweep
from centroidal.rows.checks import as_points, as_weights, refuse_few_rows, refuse_vanishing, survey
from centroidal.rows.sums import exact_sum
from centroidal.support.errors import InputError

Result = TypeVar("Result", bound=Clustering | Step)


class Intake:
    """Under the cosine metric, rows have length one.

    A row of zeros has no direction: it moves no centre, and its cosine with any counts as 0.
    """

    def __init__(self, points: Any, weights: Any, settings: Settings, fewest_rows: int) -> None:
        self.points = as_points(points)
        self.weights = as_weights(weights, len(self.points))
        refuse_few_rows(len(self.points), fewest_rows)
        self.extent = survey(self.points, n_threads=settings.n_threads)
        self._is_spherical, self._blank_weight = settings.metric == "cosine", 0.0
        if self._is_spherical:
            self._to_sphere()
        refuse_vanishing(self.extent)

    def _to_sphere(self) -> None:
        self.points = unit_rows(self.points)
        self.extent, is_blank = survey(self.points), ~self.points.any(axis=1)
        if is_blank.any():
            weights = np.ones(len(self.points)) if self.weights is None else self.weights
            self._blank_weight = exact_sum(weights[is_blank])
            self.weights = np.where(is_blank, 0.0, weights)
            if not self.weights.any():
                raise InputError(
                    "Every row is all zeros, and has no cosine. Use the Euclidean metric."
                )

    def centers(self, means: np.ndarray) -> np.ndarray:
        """Rows that cancel out have no direction, and any is as good."""
        if not self._is_spherical:
            return means
        units = unit_rows(np.ascontiguousarray(means, np.float64))
        units[~units.any(axis=1), 0] = 1
        return units

    def sweep(self, sweep: LabelledSweep) -> LabelledSweep:
        return SphericalSweep(sweep) if self._is_spherical else sweep

    def report(self, report: Any) -> Any:
        """What a method yields, with a step's inertia in the units of the result's."""
        return self.result(report) if isinstance(report, Step) else report

    def result(self, result: Result) -> Result:
        """On the sphere, inertia is the weighted sum of one minus each row's cosine."""
        if not self._is_spherical or result.inertia is None:
            return result
        return replace(result, inertia=result.inertia / 2 + self._blank_weight)
