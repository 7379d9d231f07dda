"""Leave local optima by kicks, within a counted budget."""

import numpy as np

from centroidal.kernels.costs import BLOCK
from centroidal.kernels.kicks import DRAWS, NOISE, Pool, kick_about
from centroidal.kernels.service import EFFORT, Service
from centroidal.medoids.search import EFFORT_AT_ONCE, Search
from centroidal.work import Progress, Work

_KICKS_PER_SITE = 30
_MOST_EFFORT = 6e7
# At first a kick may keep up to this share of one site's cost as a loss. It falls to nothing.
_SLACK = 0.05


def escape(search: Search, sites: np.ndarray, patience: float = 1.0) -> Work[None]:
    """Kick among `sites`, and leave the search at the best plan that was seen."""
    layout, service = search.layout, search.service
    free = layout.k - len(layout.pinned)
    kept = Service._make(np.copy(x) if isinstance(x, np.ndarray) else x for x in service)
    reliefs = np.zeros(len(service.losses) + BLOCK)
    service.changed[:] = 0
    pool = Pool(sites, layout.homes[sites], np.zeros(len(sites)), np.zeros(len(sites)), reliefs)
    best, least = service.sites.copy(), search.cost
    most_kicks, most_effort = patience * _KICKS_PER_SITE * free, patience * _MOST_EFFORT
    service.totals[EFFORT], kicks, count, done = 1, 0, 1, 0.0
    while done < 1 and least > 0:
        slack = search.rng.random(count + 1) * _SLACK * (1 - done) * service.spent.sum() / layout.k
        before, slack[-1] = best.copy(), least
        draws = search.rng.random((count, DRAWS))
        cost = kick_about(layout.costs, service, kept, best, pool, draws, slack)
        if cost < least * (1 - NOISE):
            yield from search.record(before, best, cost)
        least, kicks, effort = cost, kicks + count, service.totals[EFFORT] * layout.block_effort
        done = max(kicks / most_kicks, effort / most_effort)
        count = max(1, int(min(EFFORT_AT_ONCE * kicks / effort, most_kicks / 16)))
        yield Progress("Trying other medoids", min(done, 1))
    yield from search.open(best)
