"""The ways to measure distance. Each embeds rows in a space where kernels can measure them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from centroidal.rows.checks import as_points, refuse_vanishing, survey
from centroidal.rows.kernels.costs import ARC, STRAIGHT, TABLE, TAXICAB
from centroidal.rows.kernels.distances import scale_to_unit
from centroidal.rows.sparse import AnyRows, SparseRows, as_dense, is_sparse
from centroidal.support.errors import InputError
from centroidal.support.kernels.portable import unit_vectors
from centroidal.support.options import Option

# Scaling a centre that is this near to length one could only move its last bit, and a tie with it.
_UNIT_TOLERANCE = 1e-14


@dataclass(frozen=True)
class Metric:
    """Leaves rows as they are."""

    name: str
    kind: int = STRAIGHT  # how `kernels.costs` measures it
    is_squared: ClassVar[bool] = (
        False  # whether the distance is half the embedded rows' squared one
    )

    @property
    def has_means(self) -> bool:
        """Whether the mean is a cluster's best centre, so that k-means can use the metric."""
        return self.kind == STRAIGHT

    def embed(self, rows: Any, name: str = "X") -> Any:
        """Finite rows in the metric's space. They may be sparse if it `has_means`."""
        return rows

    def project(self, means: np.ndarray, fallback: np.ndarray | None = None) -> np.ndarray:
        """Means of embedded rows as centres. One that has no place there takes its `fallback`."""
        return means

    def blanks(self, rows: AnyRows) -> np.ndarray | None:
        """Which embedded rows have no place in the space, if any has none."""
        return None

    def costs(self, squared: np.ndarray, rows: AnyRows) -> np.ndarray:
        """What embedded `rows` add to the inertia, in place of their `squared` distances."""
        return squared


class _Cosine(Metric):
    """On rows of length one, the nearest centre is the one of greatest cosine.

    A row of zeros has no direction: it moves no centre, and its cosine with any counts as 0.
    """

    is_squared = True

    def embed(self, rows: Any, name: str = "X") -> Any:
        if isinstance(rows, SparseRows):
            return rows.units()
        scale_to_unit(rows, units := np.empty_like(rows))
        return units

    def project(self, means: np.ndarray, fallback: np.ndarray | None = None) -> np.ndarray:
        means = np.ascontiguousarray(means, np.float64)
        units = self.embed(means)
        is_unit = np.abs(np.square(means).sum(axis=1) - 1) < _UNIT_TOLERANCE
        units[is_unit] = means[is_unit]
        if (cancelled := self.blanks(units)) is not None:
            units[cancelled] = (
                np.eye(1, means.shape[1]) if fallback is None else fallback[cancelled]
            )
        return units

    def blanks(self, rows: AnyRows) -> np.ndarray | None:
        is_blank = rows.lengths == 0 if isinstance(rows, SparseRows) else ~rows.any(axis=1)
        return np.asarray(is_blank) if is_blank.any() else None

    def costs(self, squared: np.ndarray, rows: AnyRows) -> np.ndarray:
        squared /= 2
        if (is_blank := self.blanks(rows)) is not None:
            squared[is_blank] = 1
        return squared


class _Haversine(Metric):
    """Rows are latitude and longitude in degrees, and distances are angles in radians."""

    def embed(self, rows: Any, name: str = "X") -> Any:
        if rows.shape[1] != 2:
            raise InputError(
                f"{name} has {rows.shape[1]} columns, but haversine distance takes two. "
                "Give latitude, then longitude."
            )
        if (outside := (np.abs(rows) > (90, 360)).any(axis=1)).any():
            row = int(outside.argmax())
            raise InputError(
                f"Row {row} of {name} is ({rows[row, 0]:g}, {rows[row, 1]:g}), which is no place "
                "on Earth. Give latitude (-90 to 90 degrees), then longitude."
            )
        return unit_vectors(rows[:, 0], rows[:, 1])


class _Precomputed(Metric):
    """A row holds its distance to each candidate, and a centre is the number of a column."""

    def embed(self, rows: Any, name: str = "X") -> Any:
        if rows.min() < 0:
            row, column = divmod(int(rows.argmin()), rows.shape[1])
            raise InputError(
                f"Negative values in data: {name} holds {rows[row, column]:g} at row {row}, "
                f"column {column}. Give distances, which are zero or more."
            )
        return rows


EUCLIDEAN, COSINE = Metric("euclidean"), _Cosine("cosine")
MANHATTAN, HAVERSINE = Metric("manhattan", TAXICAB), _Haversine("haversine", ARC)
PRECOMPUTED = _Precomputed("precomputed", TABLE)
METRICS = {each.name: each for each in (EUCLIDEAN, MANHATTAN, COSINE, HAVERSINE, PRECOMPUTED)}
# Those under which a centre is a row of coordinates.
SPATIAL = tuple(name for name, metric in METRICS.items() if metric != PRECOMPUTED)


def metric_named(name: Any, among: Iterable[str] = METRICS) -> Metric:
    return METRICS[Option("metric", "choice", required=True, choices=tuple(among)).check(name)]


def pairwise_rows(values: Any, metric: Metric, name: str = "X") -> np.ndarray:
    """A user's rows, checked and embedded in float64, for distances between any two of them."""
    if metric == PRECOMPUTED and is_sparse(values):
        raise InputError(
            f"{name} is sparse, so its missing distances would count as zero. Give every distance."
        )
    points = as_points(as_dense(values, f"the {metric.name} metric"), name)
    extent = survey(points, name)
    if metric in (EUCLIDEAN, MANHATTAN):
        refuse_vanishing(extent)
    points = metric.embed(
        points if metric == PRECOMPUTED else points.astype(np.float64, copy=False), name
    )
    if (is_blank := metric.blanks(points)) is not None:
        raise InputError(
            f"Row {is_blank.argmax()} of {name} is all zeros, and so has no {metric.name} "
            "distance. Drop the row, or choose another metric."
        )
    return points


def comparable(
    values: Any, centers: Any, metric: Metric, keeps_narrow: bool = False
) -> tuple[AnyRows, np.ndarray]:
    """A user's rows and fitted centres, checked and embedded."""
    stays_sparse = is_sparse(values) and metric.has_means
    rows = (
        SparseRows.of(values)
        if stays_sparse
        else as_points(
            as_dense(values, f"the {metric.name} metric"),
            keeps_narrow=keeps_narrow and metric == EUCLIDEAN,
        )
    )
    centers = as_points(centers, "centers").astype(np.float64, copy=False)
    if rows.shape[1] != centers.shape[1]:
        raise InputError(
            f"X has {rows.shape[1]} columns, but the centres have {centers.shape[1]}. "
            "Give the same columns as in the fit."
        )
    survey(centers, "centers")
    if not metric.has_means:
        return pairwise_rows(rows, metric), pairwise_rows(centers, metric, "centers")
    # Euclidean rows are checked by the pass that measures them.
    if metric != EUCLIDEAN and isinstance(rows, np.ndarray):
        survey(rows)
    return metric.embed(rows), metric.project(centers, centers)
