"""Checked rows in the space where a method clusters them, whole or block by block."""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from centroidal.kmeans.results import Clustering, Step
from centroidal.kmeans.settings import Settings
from centroidal.rows.checks import (
    Extent,
    as_points,
    as_weights,
    refuse_few_rows,
    refuse_vanishing,
    survey,
)
from centroidal.rows.kernels.sums import SumGrid, bucket_total
from centroidal.rows.metric import Metric
from centroidal.rows.sparse import AnyRows, SparseRows
from centroidal.rows.sums import grid_for, term_buckets
from centroidal.support.errors import InputError
from centroidal.work import Result, Work, relaying

Block: TypeAlias = tuple[Any, np.ndarray | None]  # rows, and their weights if they have any


@dataclass(frozen=True)
class Survey:
    """What must be known of all embedded rows before their sums can add exactly. Surveys add."""

    metric: Metric
    values: Extent
    weights: Extent
    is_weighted: bool
    blanks: Any = 0  # the weight of rows without a place in the space, as `term_buckets`

    def __add__(self, other: "Survey") -> "Survey":
        extents = self.values + other.values, self.weights + other.weights
        is_weighted = self.is_weighted or other.is_weighted
        return Survey(self.metric, *extents, is_weighted, self.blanks + other.blanks)

    def check(self) -> None:
        """Of all rows."""
        if not self.weights.greatest:
            raise InputError(
                "Every row is all zeros, and has no cosine. Use the Euclidean metric.", "metric"
            )
        refuse_vanishing(self.values)

    def grid(self, n_rows: int, dtype: np.dtype) -> SumGrid:
        return grid_for(self.values, self.weights if self.is_weighted else None, n_rows, dtype)

    def in_units(self, report: Result) -> Result:
        """A step or a clustering with the metric's inertia, in place of the embedded rows'."""
        if (
            not self.metric.is_squared
            or not isinstance(report, Step | Clustering)
            or report.inertia is None
        ):
            return report
        blank = bucket_total(self.blanks) if np.any(self.blanks) else 0.0
        return replace(report, inertia=report.inertia / 2 + blank)


def embed_block(points: AnyRows, weights: np.ndarray | None, metric: Metric) -> Block:
    """A row without a place in the metric's space gets no weight."""
    points = metric.embed(points)
    if (is_blank := metric.blanks(points)) is not None:
        weights = np.where(is_blank, 0.0, 1.0 if weights is None else weights)
    return points, weights


def survey_block(
    points: AnyRows, weights: np.ndarray | None, metric: Metric, extent: Extent | None
) -> tuple[Block, Survey]:
    """Embeds finite rows. Their `extent`, if it is known, may save a pass."""
    embedded, kept = embed_block(points, weights, metric)
    if extent is None or embedded is not points:
        is_dense = isinstance(embedded, np.ndarray)
        extent = survey(embedded if is_dense else np.append(embedded.entries.values, 0.0))
    blanks: Any = 0
    if kept is not weights:
        blanks = term_buckets((np.ones(len(points)) if weights is None else weights)[kept == 0])
    spread = Extent(1.0, 1.0) if kept is None else survey(kept, n_threads=1)
    return (embedded, kept), Survey(metric, extent, spread, kept is not None, blanks)


class Intake:
    """A user's rows in memory."""

    def __init__(
        self,
        points: Any,
        weights: Any,
        settings: Settings,
        fewest_rows: int = 1,
        keeps_narrow: bool = False,
    ) -> None:
        points = (
            points
            if isinstance(points, SparseRows)
            else as_points(points, keeps_narrow=keeps_narrow)
        )
        weights = as_weights(weights, len(points))
        refuse_few_rows(len(points), fewest_rows)
        is_dense = isinstance(points, np.ndarray)
        extent = survey(points, n_threads=settings.n_threads) if is_dense else None
        block, self.survey = survey_block(points, weights, settings.space, extent)
        self.survey.check()
        (self.points, self.weights), self.extent = block, self.survey.values

    def reported(self, work: Work[Result]) -> Work[Result]:
        """`work` on these rows, with every inertia in the metric's units."""
        return self.survey.in_units((yield from relaying(work, self.survey.in_units)))
