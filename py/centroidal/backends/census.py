"""What one pass must learn about rows in blocks, before their sums can add exactly."""

from dataclasses import dataclass

import numpy as np

from centroidal.kmeans.sphere import unit_rows
from centroidal.rows.checks import Extent, refuse_vanishing, survey
from centroidal.rows.kernels.sums import Grid, bucket_total
from centroidal.rows.sums import grid_for, term_buckets
from centroidal.support.errors import InputError


@dataclass(frozen=True)
class Census:
    """Of rows as `prepared` gives them. Censuses add."""

    values: Extent
    weights: Extent
    blanks: np.ndarray  # the weight of rows without a direction, as `term_buckets`

    def __add__(self, other: "Census") -> "Census":
        return Census(
            self.values + other.values, self.weights + other.weights, self.blanks + other.blanks
        )

    def grid(self, n_rows: int, dtype: np.dtype, is_weighted: bool) -> Grid:
        if not self.weights.greatest:
            raise InputError("Every row is all zeros, and has no cosine. Use the Euclidean metric.")
        refuse_vanishing(self.values)
        is_weighted = is_weighted or bool(self.blanks.any())
        return grid_for(self.values, self.weights if is_weighted else None, n_rows, dtype)

    def cosine_inertia(self, squared: float) -> float:
        """From the inertia of unit rows. A row of zeros has a cosine of 0 with any centre."""
        return squared / 2 + bucket_total(self.blanks)


def prepared(
    points: np.ndarray, weights: np.ndarray | None, is_spherical: bool, is_weighted: bool = True
) -> tuple[np.ndarray, np.ndarray | None]:
    """A block as the sweep takes it. On the sphere, a row of zeros has no weight."""
    if not is_spherical:
        return points, weights
    units = unit_rows(points)
    if not is_weighted:
        return units, None
    return units, np.where(units.any(axis=1), 1.0 if weights is None else weights, 0.0)


def take_census(
    points: np.ndarray, weights: np.ndarray | None, extent: Extent, is_spherical: bool
) -> Census:
    """Of one block, whose survey gave `extent`."""
    blanks = np.empty(0)
    if is_spherical:
        given = np.ones(len(points)) if weights is None else weights
        points, weights = prepared(points, weights, is_spherical)
        extent, blanks = survey(points, n_threads=1), given[weights == 0]
    weight_extent = Extent(1.0, 1.0) if weights is None else survey(weights, n_threads=1)
    return Census(extent, weight_extent, term_buckets(blanks))
