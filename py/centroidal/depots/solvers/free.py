"""Depots that may stand anywhere: the multi-source Weber problem.

Alternation alone stops at the nearest local optimum. So one depot at a time jumps to a costly
customer, the network settles again, and the jump is kept if that lowers the cost. The search ends
when jumps have long gained nothing.
"""

import numpy as np

from centroidal.depots.kernels.siting import jump_costs, rank_depots
from centroidal.depots.solvers.coreset import coreset_of
from centroidal.depots.solvers.descent import Descent, converge
from centroidal.depots.solvers.problem import Placement, Round, SitingProblem
from centroidal.rows.sampling import independent_sample
from centroidal.work import Progress, Work

_TARGETS = 3  # customers looked at for each jump
_CORESET, _CORESET_A_DEPOT, _LARGEST_CORESET = 300, 60, 12_000
_SHOWN_ROUNDS, _FIRST_MOVES, _MOVES_A_JUMP = 7, 100, 60
_JUMPS, _JUMPS_A_DEPOT, _MOST_JUMPS = 100, 40, 3000
_GLOBAL_JUMPS = 30  # one median is found by descent, unless the customers lie all round the globe
_PATIENCE, _PATIENCE_A_DEPOT = 20, 10  # jumps without a notable gain
_LEAST_GAIN, _NOTABLE_GAIN = 1e-7, 1e-4
# Which depot jumps, in turn: the one that is missed least; or that, other than the customer's own,
# which would most often slide back to where it was; or any.
_CHOICES = ("least missed", "another", "another", "any")


def place_freely(problem: SitingProblem, k: int, rng: np.random.Generator) -> Work[Placement]:
    if k == problem.n_pinned:
        return problem.at_places(problem.sites[:k])
    coreset = yield from coreset_of(problem, min(_CORESET + _CORESET_A_DEPOT * k, _LARGEST_CORESET))
    descent = Descent(coreset, _start(coreset, k, rng)).run(0)
    for turn in range(_SHOWN_ROUNDS):
        yield Round(descent.places.copy(), descent.cost, "move" if turn else "start")
        if descent.run(1).settled:
            break
    descent = yield from _jump(descent.run(_FIRST_MOVES), rng)
    if coreset is not problem:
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


def _start(problem: SitingProblem, k: int, rng: np.random.Generator) -> np.ndarray:
    """Each new depot opens at a customer, drawn in proportion to what that customer costs."""
    places = np.empty((k, 3))
    nearest = np.ones(len(problem.points))
    for j in range(k):
        if j < problem.n_pinned:
            places[j] = problem.sites[j]
        else:
            places[j] = problem.points[independent_sample(problem.demand * nearest, 1, rng)[0]]
        distances = problem.space.distances(places[j : j + 1], problem.points)[0]
        nearest = np.minimum(nearest, distances) if j else distances
    return places


def _jump(descent: Descent, rng: np.random.Generator) -> Work[Descent]:
    problem, k = descent.problem, len(descent.places)
    n, movable = len(problem.points), k - problem.n_pinned
    trials = min(_JUMPS + _JUMPS_A_DEPOT * movable, _MOST_JUMPS)
    if k == 1:
        trials = _GLOBAL_JUMPS if problem.space.sphere else 0
    ranks, changes = np.empty((n, 3)), np.zeros((_TARGETS, k))
    ranked, last_gain, patience = None, 0, _PATIENCE + _PATIENCE_A_DEPOT * movable
    for trial in range(trials):
        if descent.cost == 0 or trial - last_gain > patience:
            break
        if ranked is not descent:
            rank_depots(problem.customers, descent.network, ranks)
            ranked, shares = descent, problem.demand * ranks[:, 0]
        rows = independent_sample(shares, _TARGETS, rng)
        choice = _CHOICES[trial % len(_CHOICES)]
        if movable == 1 or choice == "any":
            target, depot = 0, int(rng.integers(problem.n_pinned, k))
        else:
            jump_costs(problem.customers, descent.network.labels, ranks, rows, changes)
            changes[:, : problem.n_pinned] = np.inf
            if choice == "another":
                changes[np.arange(_TARGETS), descent.network.labels[rows]] = np.inf
            target, depot = divmod(int(changes.argmin()), k)
        jumped = descent.moved(depot, problem.points[rows[target]]).run(
            _MOVES_A_JUMP, goal=descent.cost
        )
        if jumped.cost < descent.cost * (1 - _LEAST_GAIN):
            if jumped.cost < descent.cost * (1 - _NOTABLE_GAIN):
                last_gain = trial
                yield Round(jumped.places.copy(), jumped.cost, "jump")
            descent = jumped
        if trial % 32 == 0:
            yield Progress("Trying other places", trial / trials)
    return descent
