"""Integer programmes for HiGHS: listed sites with capacities, and covering."""

import math

import numpy as np

from centroidal.depots.solvers.capacities.search import State
from centroidal.depots.solvers.capacities.transport import Sizes
from centroidal.depots.solvers.problem import Problem
from centroidal.depots.solvers.reach import Reach
from centroidal.medoids.highs import Model, solve

MOST_EXACT_PAIRS = 10_000  # customers x sites
_MOST_COVER_ENTRIES = 300_000


class _Rows:
    """Constraints, gathered block by block."""

    def __init__(self) -> None:
        self.blocks: list[list[np.ndarray]] = []
        self.limits: list[np.ndarray] = []
        self.count = 0

    def add(self, count: int, low: float, high: float, *terms: tuple[object, ...]) -> None:
        """Each term is rows within the block, columns and values, which broadcast together."""
        for term in terms:
            rows, columns, values = (
                np.ravel(part) for part in np.broadcast_arrays(*map(np.asarray, term))
            )
            self.blocks.append([rows + self.count, columns, values.astype(float)])
        self.limits.append(np.tile([float(low), high], (count, 1)))
        self.count += count

    def model(self, costs: np.ndarray, integer: np.ndarray) -> Model:
        rows, columns, values = (np.concatenate(part) for part in zip(*self.blocks, strict=True))
        low, high = np.concatenate(self.limits).T
        return Model(costs, rows, columns, values, low, high, integer)


def capacitated_exactly(problem: Problem, plan: State) -> tuple[State, float]:
    """The better of `plan` and the solver's, and a lower bound. New depots must be alike."""
    m, n, k, first = (
        len(problem.sites),
        len(problem.points),
        len(plan.layout.sites),
        problem.n_pinned,
    )
    everywhere, sizes = problem.at_sites(np.arange(m)), Sizes(problem.demand)
    room, unit = sizes.room(problem.capacities(everywhere)), sizes.total / n
    costs = problem.unit_costs(everywhere) * problem.demand
    opened, serves = np.arange(m), m + np.arange(m * n).reshape(m, n)
    rows = _Rows()
    rows.add(1, k, k, (0, opened, 1))
    rows.add(first, 1, 1, (opened[:first], opened[:first], 1))
    rows.add(n, 1, 1, (np.arange(n), serves, 1))
    rows.add(
        m,
        -np.inf,
        0,
        (opened[:, None], serves, sizes.values / unit),
        (opened, opened, -room / unit),
    )
    rows.add(m * n, -np.inf, 0, (serves - m, serves, 1), (serves - m, opened[:, None], -1))
    # The solver's tolerances are absolute, so costs are brought to one size whatever their unit.
    scale = 1e4 / plan.cost
    objective = np.concatenate([problem.fixed_costs, costs.ravel()]) * scale
    model = rows.model(objective, np.ones(len(objective), bool))
    answer = solve(model, node_limit=2_000_000 // (m * n) + 50, gap=1e-8, cutoff=1e4 * (1 - 1e-8))
    if answer.values is not None:
        sites = np.flatnonzero(answer.values[:m] > 0.5)
        labels = answer.values[serves[sites]].argmax(axis=0).astype(np.int32)
        cost = float(costs[sites[labels], np.arange(n)].sum() + problem.fixed_costs[sites].sum())
        fits = (np.bincount(labels, sizes.values, k) <= room[sites]).all()
        if fits and cost < plan.cost * (1 - 1e-9):
            plan = plan._replace(layout=problem.at_sites(sites), cost=cost, labels=labels)
    return plan, answer.bound / scale


def fewest_exactly(
    reach: Reach, sizes: np.ndarray, target: float, first: int, best: list[int], least: int
) -> tuple[list[int], int]:
    """`best` and `least`, each improved if the solver can within its limit."""
    if np.bitwise_count(reach.covers).sum(dtype=np.int64) > _MOST_COVER_ENTRIES:
        return best, least
    m, n = len(reach.options.sites), len(sizes)
    covers = np.unpackbits(reach.covers, axis=1, count=m, bitorder="little")
    customers, pinned, unit = np.arange(n), np.arange(first), sizes.mean()
    rows = _Rows()
    rows.add(first, 1, 1, (pinned, pinned, 1))
    rows.add(n, 0, np.inf, (*np.nonzero(covers), 1), (customers, m + customers, -1))
    rows.add(1, target / unit, np.inf, (0, m + customers, sizes / unit))
    is_site = np.arange(m + n) < m
    answer = solve(rows.model(is_site * 1.0, is_site), node_limit=300, gap=0)
    if answer.values is not None:
        sites = np.flatnonzero(answer.values[:m] > 0.5)
        if len(sites) < len(best) and sizes[covers[:, sites].any(axis=1)].sum() >= target:
            best = sites.tolist()
    proven = math.ceil(answer.bound - 1e-6) if math.isfinite(answer.bound) else least
    return best, min(max(least, proven), len(best))
