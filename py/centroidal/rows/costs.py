"""Rows laid out in blocks, for the kernels that measure costs under any metric."""

import math

import numpy as np

from centroidal.rows.kernels.costs import BLOCK, Costs, fill_costs
from centroidal.rows.metric import Metric

# In more columns, a box around a few rows is too loose to rule anything out.
_MOST_BOXED_COLUMNS = 8


def whole_blocks(count: int) -> int:
    return math.ceil(count / BLOCK) * BLOCK


def padded(values: np.ndarray) -> np.ndarray:
    """With the last entry repeated, up to whole blocks."""
    if len(values) % BLOCK == 0:
        return values
    return np.concatenate([values, values[-1:].repeat(-len(values) % BLOCK, axis=0)])


def padded_weights(weights: np.ndarray) -> np.ndarray:
    return np.concatenate([weights, np.zeros(-len(weights) % BLOCK)])


def by_blocks(rows: np.ndarray) -> np.ndarray:
    blocks = padded(rows).reshape(whole_blocks(len(rows)) // BLOCK, BLOCK, rows.shape[1])
    return np.ascontiguousarray(blocks.transpose(0, 2, 1))


def lay_out(
    points: np.ndarray,
    weights: np.ndarray,
    sites: np.ndarray,
    metric: Metric,
    squared: bool = False,
    boxed: bool = True,
) -> Costs:
    """Embedded `points` as customers, in the order given."""
    if metric.is_squared:
        points, sites = points * math.sqrt(0.5), sites * math.sqrt(0.5)
    columns = by_blocks(points)
    bounded = columns if boxed and points.shape[1] <= _MOST_BOXED_COLUMNS else columns[:, :0]
    return Costs(
        metric.kind,
        squared or metric.is_squared,
        np.ascontiguousarray(sites),
        columns,
        by_blocks(bounded.min(axis=2)),
        by_blocks(bounded.max(axis=2)),
        padded_weights(weights),
    )


def costs_from(costs: Costs, sites: np.ndarray) -> np.ndarray:
    """A row for each of `sites`, with the cost of every customer and of the padding."""
    table = np.empty((len(sites), len(costs.weights)))
    fill_costs(costs, np.ascontiguousarray(sites, np.int32), table)
    return table
