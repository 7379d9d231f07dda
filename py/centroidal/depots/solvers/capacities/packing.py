"""Whether whole customers fit into the depots at all, whatever the cost."""

import numpy as np

from centroidal.depots.solvers.problem import ImpossiblePlan, PlanNotFound
from centroidal.depots.solvers.sizes import Sizes
from centroidal.depots.spelling import amount
from centroidal.support.wording import counted
from centroidal.work import Progress, Work

_REMEDY = "Add a depot, raise a capacity, or split large customers into several rows."
_DEAD_ENDS = 150_000


def check_room(demand: np.ndarray, sizes: Sizes, capacities: np.ndarray) -> None:
    """Refuse what counting shows to be impossible."""
    depots, room = counted(len(capacities), "depot"), sizes.room(capacities)
    if capacities.sum() * (1 + 1e-10) < demand.sum():
        raise ImpossiblePlan(
            f"No plan exists: the demand is {amount(demand.sum())}, but {depots} can hold at most "
            f"{amount(capacities.sum())}. Add a depot or raise a capacity."
        )
    if sizes.values.max() > room.max() and demand.max() > capacities.max():
        raise ImpossiblePlan(
            f"No unsplit plan exists: one customer needs {amount(demand.max())}, and the largest "
            f"capacity is {amount(capacities.max())}. Raise it, or split that customer's row."
        )
    falling = np.sort(sizes.values)[::-1]
    places = np.zeros(len(falling))
    for size, count in zip(*np.unique(room, return_counts=True), strict=True):
        places += count * np.floor(size / falling)
    if len(short := np.flatnonzero(places <= np.arange(len(falling)))):
        least = falling[short[0]]
        raise ImpossiblePlan(
            f"No unsplit plan exists: {counted((falling >= least).sum(), 'customer')} each need "
            f"{amount(least / sizes.per_demand)} or more, and {depots} can hold only "
            f"{int(places[short[0]]):,} of them whole. {_REMEDY}"
        )
    if room.sum() < sizes.total:
        raise ImpossiblePlan(
            f"No unsplit plan exists: whole customers can fill only "
            f"{amount(room.sum() / sizes.per_demand)} of the capacity of {depots}, and the demand "
            f"is {amount(demand.sum())}. {_REMEDY}"
        )


def pack(sizes: Sizes, room: np.ndarray, preferences: np.ndarray) -> Work[np.ndarray]:
    """Labels that fit, by backtracking from the largest customer down. This can prove that none do.

    A customer first tries the depots by rising `preferences` (k, n), and in a second search, which
    packs tighter, by rising room.
    """
    order = np.argsort(-sizes.values, kind="stable")
    falling = sizes.values[order].tolist()
    favourites = np.argsort(preferences[:, order].T, axis=1, kind="stable")
    for ranking, patience in (favourites, _DEAD_ENDS // 10), (None, _DEAD_ENDS):
        found = yield from _backtrack(falling, room.tolist(), ranking, patience)
        if found is not None:
            labels = np.empty(len(order), np.int32)
            labels[order] = found
            return labels
    raise PlanNotFound(
        "No unsplit plan was found, though one may exist: the depots would be "
        f"{sizes.total / room.sum():.2%} full, and the search for a packing reached its limit. "
        + _REMEDY
    )


def _backtrack(
    sizes: list[float], room: list[float], ranking: np.ndarray | None, patience: int
) -> Work[list[int] | None]:
    spare, smallest = sum(room) - sum(sizes), sizes[-1]
    patience = patience * 10 // max(len(room), 10)
    labels: list[int] = []
    untried: list[list[int]] = []
    hopeless: set[tuple[float, ...]] = set()  # the room that is left implies the customers left

    def choices(row: int) -> list[int]:
        if sum(left for left in room if left < smallest) > spare or tuple(sorted(room)) in hopeless:
            return []
        tightest = sorted(range(len(room)), key=room.__getitem__)
        # Depots with equal room are alike from here on, so the first stands for them all.
        depots = (tightest if ranking is None else ranking[row].tolist())[::-1]
        alike = {room[depot]: depot for depot in depots}
        return [
            depot for depot in depots if alike[room[depot]] == depot and room[depot] >= sizes[row]
        ]

    turns = 0
    while len(labels) < len(sizes):
        if len(untried) == len(labels):
            untried.append(choices(len(labels)))
        if untried[-1]:
            depot = untried[-1].pop()
            room[depot] -= sizes[len(labels)]
            labels.append(depot)
        elif not labels:
            raise ImpossiblePlan(
                f"No unsplit plan exists: the capacities add up, but every way of dealing out the "
                f"{len(sizes):,} customers whole overloads a depot. {_REMEDY}"
            )
        elif (patience := patience - 1) < 0:
            return None
        else:
            hopeless.add(tuple(sorted(room)))
            untried.pop()
            depot = labels.pop()
            room[depot] += sizes[len(labels)]
        if (turns := turns + 1) % 4096 == 0:
            yield Progress("Looking for a way to fit the customers in")
    return labels
