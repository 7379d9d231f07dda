"""Whole customers within capacities: the generalised assignment problem, for depots that stand."""

from typing import NamedTuple

import numpy as np

from centroidal.depots.kernels.allocation import Choices, Packing, repack
from centroidal.depots.solvers.capacities.packing import pack
from centroidal.depots.solvers.capacities.transport import Transport
from centroidal.depots.solvers.sizes import Sizes
from centroidal.support.blocks import map_spans
from centroidal.work import Work

# Pairs that are searched besides each customer's own, and the most that ties may add up to.
_PAIRS, _MOST_PAIRS, _PAIRS_A_DEPOT = 300, 400, 10
_FIRST_PENALTY = 0.1  # for a unit of overload, as a share of what an average unit costs
_GOLDEN = 2654435761  # multiples of it are evenly spread below 2**32


class Assignment(NamedTuple):
    cost: float
    labels: np.ndarray


def cost_of(labels: np.ndarray, table: np.ndarray, sizes: Sizes) -> float:
    return float((table[labels, np.arange(len(labels))] * sizes.values).sum()) / sizes.per_demand


def assign_whole(
    table: np.ndarray, sizes: Sizes, room: np.ndarray, split: Transport, turns: int
) -> Work[Assignment]:
    """An assignment that fits, or else the error that says why there is none."""
    rounded = yield from round_off(table, sizes, room, split, turns)
    if rounded is not None:
        return rounded
    labels = yield from pack(sizes, room, table + split.prices[:, None])
    start = split._replace(labels=labels)
    improved = yield from round_off(table, sizes, room, start, turns)
    return improved or Assignment(cost_of(labels, table, sizes), labels)


def round_off(
    table: np.ndarray,
    sizes: Sizes,
    room: np.ndarray,
    split: Transport,
    turns: int,
    goal: float = np.inf,
) -> Work[Assignment | None]:
    """Search from `split.labels` for an assignment that fits and costs less than `goal`.

    An assignment costs what the split one does plus at least its pairs' reduced costs. So only
    the few hundred pairs with the least of those are searched, however many customers there are.
    """
    k, n = table.shape
    excess = np.bincount(split.labels, sizes.values, k) - room
    cost = cost_of(split.labels, table, sizes) if excess.max() <= 0 else np.inf
    if cost <= split.cost * (1 + 1e-9):
        return Assignment(cost, split.labels) if cost < goal else None
    reduced = table + split.prices[:, None]
    reduced -= reduced.min(axis=0)
    reduced *= sizes.values
    reduced[split.labels, np.arange(n)] = 0
    count = min(n + _PAIRS + _PAIRS_A_DEPOT * k, k * n) - 1
    limit = min(np.partition(reduced.ravel(), count)[count], (goal - split.cost) * sizes.per_demand)
    rows, choices, chosen = _choices(table, sizes, split.labels, reduced, limit)
    if not len(rows):
        return None
    penalties = np.full(k, _FIRST_PENALTY * split.cost * sizes.per_demand / sizes.total or 1.0)
    packing = Packing(chosen, chosen.copy(), np.zeros_like(chosen), excess, split.prices, penalties)
    record = np.inf

    def search(span: slice) -> None:
        nonlocal record
        record = repack(choices, packing, span.start, span.stop, record)

    yield from map_spans(
        search, turns, 3 * len(choices.costs) ** 2 / k, "Fitting whole customers in"
    )
    labels = split.labels.copy()
    labels[rows] = choices.depots[packing.best]
    cost = cost_of(labels, table, sizes)
    return Assignment(cost, labels) if record < np.inf and cost < goal else None


def _choices(
    table: np.ndarray, sizes: Sizes, labels: np.ndarray, reduced: np.ndarray, limit: float
) -> tuple[np.ndarray, Choices, np.ndarray]:
    """The customers who may move, their pairs, and each one's present pair."""
    k = len(table)
    depots, movers = np.nonzero(reduced <= limit)
    away = np.flatnonzero(depots != labels[movers])
    if len(away) > (
        most := _MOST_PAIRS + _PAIRS_A_DEPOT * k
    ):  # only ties lead here: keep an even spread of them
        ties = np.arange(len(away), dtype=np.int64) * _GOLDEN % 2**32
        away = away[np.lexsort((ties, reduced[depots[away], movers[away]]))[:most]]
    rows, positions = np.unique(movers[away], return_inverse=True)
    chosen = np.arange(len(rows), dtype=np.int32)
    customers = np.concatenate([chosen, positions]).astype(np.int32)
    depots = np.concatenate([labels[rows], depots[away]]).astype(np.int32)
    pair_sizes = sizes.values[rows[customers]]
    costs = table[depots, rows[customers]] * pair_sizes
    scratch = np.empty_like(customers), np.empty(k + 2, np.int32)
    return rows, Choices(customers, depots, costs, pair_sizes, *scratch), chosen
