"""Leave local optima by perturbations, within a counted budget."""

import numpy as np

from centroidal.medoids.fasterpam import FEW_PASSES, descend, polish, promising_sites
from centroidal.medoids.kernels.perturbation import DRAWS, NOISE, Pool, perturb
from centroidal.medoids.kernels.service import EFFORT, Service
from centroidal.medoids.search import EFFORT_AT_ONCE, Search
from centroidal.rows.kernels.costs import BLOCK
from centroidal.rows.sampling import systematic_sample
from centroidal.work import Progress, Work

_TURNS_PER_SITE = 30
_MOST_EFFORT = 6e7
_SAMPLE, _ROWS_PER_SITE = 3072, 24
# A perturbation may keep a loss of up to this share of one site's cost, falling to nothing.
_SLACK = 0.05


def escape(search: Search) -> Work[None]:
    """Perturb, in a large problem on a sample of it, and keep the result if it is cheaper."""
    layout, k = search.layout, search.layout.k
    if len(layout.costs.weights) <= _SAMPLE and len(layout.names) <= _SAMPLE:
        sites = np.arange(len(layout.names), dtype=np.int32)
    else:
        sites = promising_sites(search, max(_SAMPLE // 2, 4 * k))
    if len(layout.costs.weights) <= _SAMPLE or k * _ROWS_PER_SITE > _SAMPLE:
        yield from descend(search, sites, FEW_PASSES * len(sites))
        yield from _perturb(search, sites)
    else:
        part = yield from layout.part(*_sample(search), sites)
        small = yield from search.fork(np.arange(k), part)
        yield from _perturb(small, np.arange(len(sites), dtype=np.int32))
        trial = yield from search.fork(sites[small.service.sites])
        # A sample blurs small differences, which tell only once both plans are polished.
        if trial.cost > search.cost:
            yield from polish(trial)
            yield from polish(search)
        yield from search.adopt(trial)


def _sample(search: Search) -> tuple[np.ndarray, np.ndarray]:
    """Rows at even steps of weighted cost, and so spread over every neighbourhood, with weights."""
    weights, first = search.layout.costs.weights, search.service.first
    sizes = first + ((weights * first).sum() / weights.sum() or 1)
    totals = np.cumsum(weights * sizes)
    rows, counts = np.unique(systematic_sample(totals, _SAMPLE), return_counts=True)
    return rows, counts * (totals[-1] / _SAMPLE) / sizes[rows]


def _perturb(search: Search, sites: np.ndarray) -> Work[None]:
    """Leave the search at the best plan that was seen."""
    layout, service = search.layout, search.service
    free = layout.k - len(layout.pinned)
    kept = Service._make(np.copy(x) if isinstance(x, np.ndarray) else x for x in service)
    reliefs = np.zeros(len(service.losses) + BLOCK)
    service.changed[:] = 0
    pool = Pool(sites, layout.homes[sites], np.zeros(len(sites)), np.zeros(len(sites)), reliefs)
    best, least = service.sites.copy(), search.cost
    most_turns = _TURNS_PER_SITE * free
    service.totals[EFFORT], turns, count, done = 1, 0, 1, 0.0
    while done < 1 and least > 0:
        slack = search.rng.random(count + 1) * _SLACK * (1 - done) * service.spent.sum() / layout.k
        before, slack[-1] = best.copy(), least
        draws = search.rng.random((count, DRAWS))
        cost = perturb(layout.costs, service, kept, best, pool, draws, slack)
        if cost < least * (1 - NOISE):
            yield from search.record(before, best, cost)
        least, turns, effort = cost, turns + count, service.totals[EFFORT] * layout.block_effort
        done = max(turns / most_turns, effort / _MOST_EFFORT)
        count = max(1, int(min(EFFORT_AT_ONCE * turns / effort, most_turns / 16)))
        yield Progress("Trying other medoids", min(done, 1))
    yield from search.open(best)
