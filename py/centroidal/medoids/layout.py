"""A problem as the kernels take it, in an order that depends only on its values."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from centroidal.medoids.kernels.layout import (
    copy_table,
    fill_floors,
    find_homes,
    fingerprint,
    halve_spans,
)
from centroidal.medoids.problem import Problem
from centroidal.medoids.screen import Screen, is_worth_screening
from centroidal.rows.costs import by_blocks, costs_from, lay_out, padded, padded_weights
from centroidal.rows.distinct import distinct_rows
from centroidal.rows.kernels.costs import ARC, BLOCK, TABLE, Costs
from centroidal.rows.sampling import highest
from centroidal.support.blocks import map_spans
from centroidal.work import Progress, Work

_ARRANGING = Progress("Arranging the rows")
# Up to this many costs (32 MiB) are stored, where each is needed many times.
_MOST_STORED = 1 << 22
_LANDMARKS = 8
_MOST_ORDERING_COLUMNS, _MEASURED_ROWS = 32, 256


@dataclass(frozen=True)
class CostLayout:
    """Customers that carry weight, neighbours together, and the sites worth telling apart."""

    costs: Costs
    names: np.ndarray  # (m,) each site's index among the problem's candidates
    homes: np.ndarray  # (m,) int32: its nearest customer
    fixed: np.ndarray  # (m,)
    pinned: np.ndarray  # int32 sites
    k: int
    ceiling: float  # above every cost

    @property
    def block_effort(self) -> float:
        """The work of measuring one block, if looking one up is 1."""
        return 1 + self.costs.columns.shape[1] / 12 + (self.costs.kind == ARC)

    @cached_property
    def screen(self) -> Screen | None:
        return Screen(self.costs, self.ceiling) if is_worth_screening(self.costs) else None

    def stored(self) -> "CostLayout":
        """The same costs, in a table if that is small."""
        costs, m = self.costs, len(self.names)
        if costs.kind == TABLE or m * len(costs.weights) > _MOST_STORED:
            return self
        return replace(self, costs=_as_costs(costs_from(costs, np.arange(m)), costs.weights))

    def part(self, rows: np.ndarray, weights: np.ndarray, sites: np.ndarray) -> Work["CostLayout"]:
        """A table of some customers and `sites`, pinned first. Its names are this one's sites."""
        costs, rows, weights = self.costs, padded(rows), padded_weights(weights)
        if costs.kind == TABLE:
            table = costs.sites[np.ix_(sites, rows)]
        else:
            columns = by_blocks(costs.columns[rows // BLOCK, :, rows % BLOCK])
            table = costs_from(costs._replace(columns=columns, weights=weights), sites)
        costs, pinned = _as_costs(table, weights), np.arange(len(self.pinned), dtype=np.int32)
        homes = yield from _homes(costs)
        return CostLayout(costs, sites, homes, self.fixed[sites], pinned, self.k, self.ceiling)


def sites_named(names: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    order = np.argsort(names)
    return order[np.searchsorted(names, wanted, sorter=order)].astype(np.int32)


def arrange(problem: Problem, needed: np.ndarray) -> Work[CostLayout]:
    """The candidates in `needed` are kept even where another stands at the same place."""
    costs, names, homes, ceiling = yield from (
        _from_matrix(problem) if problem.is_matrix else _from_points(problem, needed)
    )
    if homes is None:
        homes = yield from _homes(costs)
    pinned, k = sites_named(names, problem.pinned), min(problem.k, len(names))
    return CostLayout(costs, names, homes, problem.fixed_costs[names], pinned, k, ceiling or 1.0)


def _homes(costs: Costs) -> Work[np.ndarray]:
    homes = np.empty(len(costs.sites), np.int32)

    def find(span: slice) -> None:
        find_homes(costs, span.start, span.stop, homes)

    yield from map_spans(find, len(homes), costs.columns.size / BLOCK, _ARRANGING.message)
    return homes


def _compact_order(points: np.ndarray) -> Work[np.ndarray]:
    if points.shape[1] > _MOST_ORDERING_COLUMNS:  # only the widest would ever be halved
        spans = np.ptp(points[:_MEASURED_ROWS], axis=0)
        points = points.take(highest(spans, _MOST_ORDERING_COLUMNS), axis=1)
    order = np.arange(len(points), dtype=np.int32)
    half = 1 << len(points).bit_length()
    while half >= BLOCK:
        halve_spans(points, order, half)
        half //= 2
        if points.size > 1 << 17:
            yield _ARRANGING
    return order


def _from_points(
    problem: Problem, needed: np.ndarray
) -> Work[tuple[Costs, np.ndarray, np.ndarray | None, float]]:
    customers = distinct_rows(problem.customers, problem.weights)
    live = np.flatnonzero(customers.weights)
    live = live[(yield from _compact_order(problem.customers[customers.rows[live]]))]
    own = problem.candidates is problem.customers
    groups = customers.groups if own else distinct_rows(problem.candidates).groups
    if problem.fixed_costs.any():
        names = np.lexsort((problem.fixed_costs, groups))
    else:
        # A customer of no weight is as good as absent.
        offered = np.flatnonzero(problem.weights) if own else np.arange(problem.n_sites)
        offered = np.concatenate([needed, offered])
        names = offered[np.unique(groups[offered], return_index=True)[1]]
        names = np.concatenate([names, needed[~np.isin(needed, names)]])
    points, sites = problem.customers[customers.rows[live]], problem.candidates[names]
    costs = lay_out(points, customers.weights[live], sites, problem.metric, problem.squared)
    homes = None
    if own and customers.weights[groups[names]].all():
        places = np.empty(len(customers.rows), np.int32)
        places[live] = np.arange(len(live))
        homes = places[groups[names]]
    sides = np.maximum(points.max(axis=0), sites.max(axis=0))
    sides -= np.minimum(points.min(axis=0), sites.min(axis=0))
    # The sum of the sides bounds any chord, and an arc is less than twice its chord.
    span = 2 * float(sides.sum())
    return costs, names, homes, span * span if costs.squared else span


def _from_matrix(problem: Problem) -> Work[tuple[Costs, np.ndarray, None, float]]:
    matrix, live = problem.customers, np.flatnonzero(problem.weights)
    of_rows, of_columns = (np.zeros(size, np.uint64) for size in matrix.shape)
    fingerprint(matrix, of_rows, of_columns)
    names = np.lexsort((problem.fixed_costs, of_columns))
    live = live[np.lexsort((problem.weights[live], of_rows[live]))]
    live = live[(yield from _compact_order(_coordinates(matrix, live, names)))]
    rows = padded(live).astype(np.int32)
    table = np.empty((len(names), len(rows)))
    copy_table(matrix, rows, np.argsort(names).astype(np.int32), table)
    yield _ARRANGING
    if problem.squared:
        table *= table
    costs = _as_costs(table, padded_weights(problem.weights[live]))
    return costs, names, None, 2 * float(table.max())


def _coordinates(matrix: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Each row's costs from a few sites that lie far apart, which place it well enough."""
    found, least, row = [], np.full(len(rows), np.inf), 0
    for _ in range(_LANDMARKS):
        found.append(matrix[rows, columns[matrix[rows[row], columns].argmin()]])
        least = np.minimum(least, found[-1])
        least[row] = -1
        row = int(least.argmax())
    return np.stack(found, axis=1, dtype=np.float64)


def _as_costs(table: np.ndarray, weights: np.ndarray) -> Costs:
    m, blocks = len(table), len(weights) // BLOCK
    floors = np.zeros((m, -(-blocks // BLOCK), BLOCK))
    fill_floors(table, floors)
    nothing = np.empty((0, 0, BLOCK))
    return Costs(TABLE, False, table, nothing, floors, nothing, weights)
