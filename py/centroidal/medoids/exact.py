"""Finds and proves the optimum: the bound rules out what it can, and HiGHS the rest."""

import numpy as np

from centroidal.medoids import highs
from centroidal.medoids.bound import TOLERANCE, Certificate, Dual, Relaxation
from centroidal.medoids.fasterpam import descend
from centroidal.medoids.search import Search
from centroidal.rows.costs import costs_from
from centroidal.support.blocks import split_range
from centroidal.work import Progress, Work

# HiGHS gets no more pairs of a customer and a site than this: no node limit bounds its first node.
_MOST_PAIRS = 12_000
# Nor more nodes of its tree than this divided by the pairs.
_NODE_PAIRS = 3_000_000
_BRANCHING_EFFORT, _ROUNDS_PER_BRANCH, _STEP = 1e9, 30, 1.0
_SCALED_COST = 1e6  # HiGHS's tolerances are absolute, so costs are given a size that suits them
_HIGHS_START_EFFORT = 2e7  # what HiGHS takes on even the smallest model
_DESCENT_PASSES = 10  # more than a descent over so few sites needs
_COSTS_IN_MEMORY = 1 << 20
_CLOSING = Progress("Closing the gap")


def prove(search: Search) -> Work[Certificate]:
    """Leave the search at the best plan found. At a limit, the bound falls short of its cost."""
    if not (search.has_choice and search.cost):
        return Certificate(search.cost, True)
    relaxation = Relaxation(search)
    dual = yield from relaxation.solve()
    if dual.value <= relaxation.target and (yield from _try_chosen(search, dual)):
        dual = yield from relaxation.tighten(dual)
    if dual.value > relaxation.target or (yield from _branch(relaxation, dual)):
        return Certificate(search.cost, True)
    yield _CLOSING
    reduced = _reduce(relaxation, dual)
    if reduced is None:
        return relaxation.certificate(dual.value)
    sites, model, offset = reduced
    unit = search.cost / _SCALED_COST
    model.costs /= unit
    target, nodes = relaxation.target, _NODE_PAIRS // model.size
    answer = highs.solve(model, node_limit=nodes, gap=TOLERANCE, cutoff=(target - offset) / unit)
    if answer.values is not None:
        yield from _adopt(search, sites[answer.values[: len(sites)] > 0.5])
    if answer.status != "limit":
        return Certificate(search.cost, True)
    return relaxation.certificate(max(dual.value, min(target, (answer.bound - 1) * unit + offset)))


def _adopt(search: Search, sites: np.ndarray) -> Work[bool]:
    return (yield from search.adopt((yield from search.fork(sites))))


def _try_chosen(search: Search, dual: Dual) -> Work[bool]:
    """The best earners are often a better start than any that the perturbations found."""
    trial = yield from search.fork(dual.sites[dual.chosen])
    yield from descend(trial, dual.sites, _DESCENT_PASSES * len(dual.sites))
    return (yield from search.adopt(trial))


def _branching_effort(relaxation: Relaxation, root: Dual) -> float:
    """About what HiGHS would need, which grows faster than its model."""
    reduced = _reduce(relaxation, root)
    size = np.inf if reduced is None else reduced[1].size
    return min(_BRANCHING_EFFORT, _HIGHS_START_EFFORT + size * size)


def _branch(relaxation: Relaxation, root: Dual) -> Work[bool]:
    """Try a site open and closed, and so on. Tells whether that ruled out every better plan.

    With few sites to open, this is far quicker than HiGHS.
    """
    search, limit = relaxation.search, relaxation.effort + _branching_effort(relaxation, root)
    waiting = [root]
    while waiting and relaxation.effort < limit:
        dual = yield from relaxation.tighten(waiting.pop(), _ROUNDS_PER_BRANCH, _STEP)
        if dual.value > relaxation.target:
            continue
        yield from _adopt(search, dual.sites[dual.chosen])
        sites, n_forced = dual.narrowed(relaxation.target)
        if search.layout.k in (n_forced, len(sites)):
            continue
        place = n_forced + int(np.abs(dual.usage[sites[n_forced:]] - 0.5).argmin())
        closed = np.delete(sites, place)
        opened = np.insert(closed, n_forced, sites[place])
        waiting.append((yield from relaxation.evaluate(dual.prices, closed, n_forced)))
        waiting.append((yield from relaxation.evaluate(dual.prices, opened, n_forced + 1)))
        yield _CLOSING
    return not waiting


def _reduce(relaxation: Relaxation, dual: Dual) -> tuple[np.ndarray, highs.Program, float] | None:
    """The sites that a better plan may use, its model, and the cost that the model leaves out."""
    layout = relaxation.search.layout
    weights, room = layout.costs.weights, max(relaxation.target - dual.value, 0)
    sites, n_forced = dual.narrowed(relaxation.target)
    forced, penalties = np.arange(len(sites)) < n_forced, np.zeros(len(layout.names))
    penalties[dual.sites] = dual.penalties()
    spare = room - penalties[sites]
    # No customer passes a site that is sure to be open.
    farthest, found = np.full(len(weights), np.inf), []
    for site in sites[forced]:
        farthest = np.minimum(farthest, costs_from(layout.costs, site[None])[0])
    for span in split_range(len(sites), _COSTS_IN_MEMORY // len(weights)):
        costs = costs_from(layout.costs, sites[span])
        excess = (costs - dual.prices) * weights * (1 - TOLERANCE)
        usable = (excess <= spare[span, None]) & (costs <= farthest) & (weights > 0)
        places, customers = np.nonzero(usable)
        found.append((customers, places + span.start, costs[usable] * weights[customers]))
        if sum(len(part[0]) for part in found) > _MOST_PAIRS:
            return None
    customers, places, costs = map(np.concatenate, zip(*found, strict=True))
    return sites, *_model(customers, places, costs, layout.fixed[sites], forced, layout.k)


def _model(
    customers: np.ndarray,
    places: np.ndarray,
    costs: np.ndarray,
    fixed: np.ndarray,
    forced: np.ndarray,
    k: int,
) -> tuple[highs.Program, float]:
    """Elloumi's (2010) model. Each customer has a row for each cost at which it may be served.

    A variable for each but the highest says that no site up to that cost is open, and pays the
    step to the next. The sites' variables come first.
    """
    order = np.lexsort((costs, customers))
    customers, places, costs = customers[order], places[order], costs[order]
    rises = np.concatenate([[True], (customers[1:] != customers[:-1]) | (costs[1:] != costs[:-1])])
    owners, levels = customers[rises], costs[rises]
    lowest = np.concatenate([[True], owners[1:] != owners[:-1]])
    inner, m = np.flatnonzero(~lowest[1:]), len(fixed)
    sites, beyond = np.arange(m), m + np.arange(len(inner))
    steps = np.concatenate([fixed, levels[inner + 1] - levels[inner]])
    model = highs.Program(steps, np.arange(len(steps)) < m)
    opened = np.cumsum(rises) - 1, places, 1
    model.add(len(levels), lowest, np.inf, opened, (inner, beyond, 1), (inner + 1, beyond, -1))
    model.add(1, k, k, (0, sites, 1))
    model.add(int(forced.sum()), 1, 1, (sites[forced], sites[forced], 1))
    return model, float(levels[lowest].sum())
