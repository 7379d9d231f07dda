"""Lloyd's idea for medoids: assign, then move each to the member with the least sum of costs."""

import numpy as np

from centroidal.medoids.kernels.service import sum_within
from centroidal.medoids.search import EFFORT_COST, SEARCHING, Search
from centroidal.rows.kernels.costs import BLOCK
from centroidal.rows.sampling import highest
from centroidal.support.blocks import map_spans
from centroidal.work import Work


def _best_members(search: Search, stale: np.ndarray, ranks: np.ndarray) -> Work[np.ndarray]:
    """The open sites, with each `stale` slot's replaced by its best member."""
    layout, service = search.layout, search.service
    homes = service.nearest[layout.homes]
    homes[service.sites] = np.arange(layout.k)
    members = np.flatnonzero(stale[homes]).astype(np.int32)
    slots, sums = homes[members], np.empty(len(members))

    def measure(part: slice) -> None:
        sum_within(layout.costs, service, members[part], slots[part], sums[part])

    effort = len(service.first) / BLOCK * layout.block_effort * (2 / layout.k + 1 / BLOCK)
    yield from map_spans(
        measure, len(members), effort * EFFORT_COST, SEARCHING.message, search.n_threads
    )
    order = np.lexsort((ranks[members], sums + layout.fixed[members], slots))
    firsts = order[np.unique(slots[order], return_index=True)[1]]
    moved = service.sites.copy()
    moved[slots[firsts]] = members[firsts]
    return moved


def _refill(search: Search) -> Work[None]:
    """As in Lloyd's loop, an empty slot goes to the closed site whose customer is served worst."""
    layout, service = search.layout, search.service
    empty = np.flatnonzero(np.bincount(service.nearest, minlength=layout.k) == 0)
    empty = empty[empty >= len(layout.pinned)]
    # Under fixed costs, the empty site may be the cheapest way to have k of them.
    if len(empty) and not layout.fixed.any():
        costs, sites = service.first[layout.homes], service.sites.copy()
        costs[sites] = 0
        worst = highest(costs, min(len(empty), int(np.count_nonzero(costs))))
        sites[empty[: len(worst)]] = worst
        yield from search.open(sites)


def alternate(search: Search, max_iter: int, ranks: np.ndarray) -> Work[None]:
    """Stop when no customer changes its site. Of members that tie, the least in `ranks` wins."""
    layout = search.layout
    stale = np.ones(layout.k, bool)
    for _ in range(max_iter):
        before = search.service
        stale &= np.bincount(before.nearest, minlength=layout.k) > 0
        stale[: len(layout.pinned)] = False
        yield from search.open((yield from _best_members(search, stale, ranks)))
        yield from _refill(search)
        yield from search.record(before.sites, search.service.sites, search.cost)
        switched = before.nearest != search.service.nearest
        if not switched.any():
            return
        stale[:] = False
        stale[before.nearest[switched]] = stale[search.service.nearest[switched]] = True
        yield SEARCHING
