"""Lloyd's idea for medoids: assign, then move each to the member with the least sum of costs."""

import numpy as np

from centroidal.medoids.kernels.service import sum_within
from centroidal.medoids.search import EFFORT_AT_ONCE, SEARCHING, Search
from centroidal.rows.kernels.costs import BLOCK
from centroidal.support.threads import run_parallel, split_range, thread_count
from centroidal.work import Work


def _best_members(search: Search, stale: np.ndarray, ranks: np.ndarray) -> Work[np.ndarray]:
    """The open sites, with each `stale` slot's replaced by its best member."""
    layout, service = search.layout, search.service
    homes = service.nearest[layout.homes]
    homes[service.sites] = np.arange(layout.k)
    members = np.flatnonzero(stale[homes]).astype(np.int32)
    slots, sums = homes[members], np.empty(len(members))

    def measure(span: tuple[int, int]) -> None:
        part = slice(*span)
        sum_within(layout.costs, service, members[part], slots[part], sums[part])

    effort = len(service.first) / BLOCK * layout.block_effort * (2 / layout.k + 1 / BLOCK)
    spans = split_range(len(members), int(EFFORT_AT_ONCE / effort))
    wave = thread_count(search.n_threads)
    for done in range(0, len(spans), wave):
        if done:
            yield SEARCHING
        run_parallel(measure, spans[done : done + wave], search.n_threads)
    order = np.lexsort((ranks[members], sums + layout.fixed[members], slots))
    firsts = order[np.unique(slots[order], return_index=True)[1]]
    moved = service.sites.copy()
    moved[slots[firsts]] = members[firsts]
    return moved


def alternate(search: Search, max_iter: int, ranks: np.ndarray) -> Work[None]:
    """Stop when no customer changes its site. Of members that tie, the least in `ranks` wins."""
    layout = search.layout
    stale = np.ones(layout.k, bool)
    for _ in range(max_iter):
        before = search.service
        stale &= np.bincount(before.nearest, minlength=layout.k) > 0
        stale[: len(layout.pinned)] = False
        yield from search.open((yield from _best_members(search, stale, ranks)))
        yield from search.record(before.sites, search.service.sites, search.cost)
        switched = before.nearest != search.service.nearest
        if not switched.any():
            return
        stale[:] = False
        stale[before.nearest[switched]] = stale[search.service.nearest[switched]] = True
        yield SEARCHING
