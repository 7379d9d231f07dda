"""Depots that may stand anywhere: the multi-source Weber problem.

Alternation alone stops at the nearest local optimum. So one depot at a time jumps to a costly
customer, the network settles again, and the jump is kept if that lowers the cost. The search ends
when jumps have long gained nothing.
"""

import numpy as np

from centroidal.depots.kernels.siting import jump_costs, rank_depots
from centroidal.depots.solvers.coreset import summarise
from centroidal.depots.solvers.descent import Descent, converge
from centroidal.depots.solvers.problem import Layout, Problem, Round, draw_rows
from centroidal.work import Progress, Work

_TARGETS = 3  # customers looked at for each jump


def place_freely(problem: Problem, k: int, rng: np.random.Generator) -> Work[Layout]:
    if k == problem.n_pinned:
        return problem.at_places(problem.sites[:k])
    summary = yield from summarise(problem, min(300 + 60 * k, 12_000))
    descent = Descent(summary, _start(summary, k, rng)).run(0)
    for turn in range(7):
        yield Round(descent.places.copy(), descent.cost, "move" if turn else "start")
        if descent.run(1).settled:
            break
    descent = yield from _jump(descent.run(100), rng)
    if summary is not problem:
        descent = Descent(problem, descent.places)
    descent = yield from converge(descent)
    return problem.at_places(_centred(descent))


def _centred(descent: Descent) -> np.ndarray:
    """Between two equal customers every place is a median. The middle is the one people expect."""
    problem, labels, k = descent.problem, descent.network.labels, len(descent.places)
    sums = [np.bincount(labels, axis * problem.demand, k) for axis in problem.points.T]
    with np.errstate(invalid="ignore"):  # no customers, or ones that cancel across the globe
        means = np.column_stack(sums) / np.bincount(labels, problem.demand, k)[:, None]
        means = problem.space.project(means)
    costs = Descent(problem, means, labels).run(0).network.costs
    tied = (costs <= descent.network.costs * (1 + 1e-12)) & (costs > 0)
    tied[: problem.n_pinned] = False
    return np.where(tied[:, None], means, descent.places)


def _start(problem: Problem, k: int, rng: np.random.Generator) -> np.ndarray:
    """Each new depot opens at a customer, drawn in proportion to what that customer costs."""
    places = np.empty((k, 3))
    nearest = np.ones(len(problem.points))
    for j in range(k):
        if j < problem.n_pinned:
            places[j] = problem.sites[j]
        else:
            places[j] = problem.points[draw_rows(problem.demand * nearest, 1, rng)[0]]
        distances = problem.space.distances(places[j : j + 1], problem.points)[0]
        nearest = np.minimum(nearest, distances) if j else distances
    return places


def _jump(descent: Descent, rng: np.random.Generator) -> Work[Descent]:
    problem, k = descent.problem, len(descent.places)
    n, movable = len(problem.points), k - problem.n_pinned
    # One median is found by descent, unless the customers are spread round the globe.
    trials = 30 * problem.space.sphere if k == 1 else min(100 + 40 * movable, 3000)
    ranks, changes = np.empty((n, 3)), np.zeros((_TARGETS, k))
    ranked, last_gain, patience = None, 0, 20 + 10 * movable
    for trial in range(trials):
        if descent.cost == 0 or trial - last_gain > patience:
            break
        if ranked is not descent:
            rank_depots(problem.customers, descent.network, ranks)
            ranked, shares = descent, problem.demand * ranks[:, 0]
        rows = draw_rows(shares, _TARGETS, rng)
        if movable == 1 or trial % 4 == 3:
            target, depot = 0, int(rng.integers(problem.n_pinned, k))
        else:
            jump_costs(problem.customers, descent.network.labels, ranks, rows, changes)
            changes[:, : problem.n_pinned] = np.inf
            # A customer's own depot would most often slide back to where it was.
            if trial % 4:
                changes[np.arange(_TARGETS), descent.network.labels[rows]] = np.inf
            target, depot = divmod(int(changes.argmin()), k)
        jumped = descent.moved(depot, problem.points[rows[target]]).run(60, goal=descent.cost)
        if jumped.cost < descent.cost * (1 - 1e-7):
            if jumped.cost < descent.cost * (1 - 1e-4):
                last_gain = trial
                yield Round(jumped.places.copy(), jumped.cost, "jump")
            descent = jumped
        if trial % 32 == 0:
            yield Progress("Trying other places", trial / trials)
    return descent
