"""Swap one site at a time for as long as that lowers the cost."""

import numpy as np

from centroidal.kernels.costs import BLOCK, TABLE
from centroidal.kernels.kicks import NOISE
from centroidal.kernels.pam import Ratings, rate_sites
from centroidal.kernels.service import swap
from centroidal.medoids.search import EFFORT_AT_ONCE, SEARCHING, Search
from centroidal.metrics.groups import means_of
from centroidal.rows.nearest import squared_to_own
from centroidal.threads import run_parallel, split_range, thread_count
from centroidal.work import Progress, Work

# All sites are rated only while that takes less than this, so that time stays linear in the rows.
_MOST_EFFORT = 2e8
_WORTH_A_THREAD = 50_000
_SHORTLISTED = 64


def _ratings(search: Search, count: int) -> Ratings:
    reliefs = np.zeros(len(search.service.losses) + BLOCK)
    return Ratings(reliefs, np.full(count, -np.inf), np.zeros(count, np.int32))


def effort_per_site(search: Search) -> float:
    """Of rating one, judged by a few."""
    layout = search.layout
    sites = np.arange(min(16, len(layout.names)), dtype=np.int32)
    effort = rate_sites(layout.costs, search.service, sites, _ratings(search, len(sites)), np.inf)
    return effort / len(sites) * layout.block_effort


def _profitable(search: Search, sites: np.ndarray, effort: float) -> np.ndarray:
    """Those of `sites` that would lower the cost, best first. Threads cannot change this."""

    def rate(span: tuple[int, int]) -> np.ndarray:
        ratings = _ratings(search, span[1] - span[0])
        rate_sites(search.layout.costs, search.service, sites[slice(*span)], ratings, np.inf)
        return ratings.profits

    parts = min(thread_count(search.n_threads), 1 + int(effort * len(sites) / _WORTH_A_THREAD))
    spans = split_range(len(sites), len(sites), parts)
    profits = np.concatenate(run_parallel(rate, spans, search.n_threads))
    found = np.flatnonzero(profits > NOISE * search.cost)
    return sites[found[np.argsort(-profits[found], kind="stable")]]


def _take_swaps(search: Search, sites: np.ndarray) -> Work[bool]:
    """Swap in each of `sites` that still pays when its turn comes. Tells whether any did."""
    costs, service = search.layout.costs, search.service
    reliefs, profits, slots = _ratings(search, len(sites))
    done, moves = 0, search.n_moves
    while done < len(sites):
        cost, rest = search.cost, Ratings(reliefs, profits[done:], slots[done:])
        rate_sites(costs, service, sites[done:], rest, NOISE * cost)
        done += int((rest.profits > NOISE * cost).argmax())
        if not profits[done] > NOISE * cost:
            break
        before, slot, site = service.sites.copy(), int(slots[done]), int(sites[done])
        done += 1
        if site in before:
            continue
        swap(costs, service, slot, site)
        # Beside huge costs, rounding can promise a saving that is not there.
        if search.cost >= cost:
            swap(costs, service, slot, int(before[slot]))
            continue
        yield from search.record(before, service.sites, search.cost)
        if search.n_moves % (1 + (1 << 22) // len(service.first)) == 0:
            yield SEARCHING
    return search.n_moves > moves


def descend(search: Search, sites: np.ndarray, most: float, shortlists: bool = False) -> Work[None]:
    """Go round `sites` until none pays, or `most` of them have been rated."""
    effort = effort_per_site(search)
    longest = max(8, min(int(EFFORT_AT_ONCE / effort), len(sites) // 8 + 64))
    place = quiet = rated = 0
    while quiet < len(sites) and rated < most:
        batch = sites[place : place + min(longest, len(sites) - quiet)]
        place, rated = (place + len(batch)) % len(sites), rated + len(batch)
        quiet += len(batch)
        if (yield from _take_swaps(search, _profitable(search, batch, effort))):
            quiet = 0
            if shortlists:
                rated += yield from polish(search)
        yield Progress(SEARCHING.message, quiet / min(len(sites), most) if shortlists else None)


def _least_of_each(slots: np.ndarray, keys: np.ndarray, count: int) -> np.ndarray:
    """About the `count` least keys of each slot, found by one sort."""
    rough = keys.astype(np.float64).view(np.int64) >> 32
    ranked = np.sort(slots.astype(np.int64) << 32 | rough)
    sizes = np.bincount(slots)
    limits = ranked[np.cumsum(sizes) - sizes + np.minimum(sizes, count) - 1] & 0xFFFFFFFF
    return np.flatnonzero(rough <= limits[slots])[: 4 * count * len(sizes)]


def _shortlist(search: Search) -> np.ndarray:
    """The sites nearest to each open site, and to the mean of its cluster."""
    layout, service = search.layout, search.service
    slots = service.nearest[layout.homes]
    count = max(2, min(_SHORTLISTED, len(slots) // (32 * layout.k)))
    found = _least_of_each(slots, np.abs(service.first[layout.homes]), count)
    if layout.costs.kind != TABLE and layout.costs.sites.shape[1] > 3:
        sites, weights = layout.costs.sites, layout.costs.weights[layout.homes]
        means = means_of(sites, weights, slots, layout.k)
        found = np.union1d(found, _least_of_each(slots, squared_to_own(sites, means, slots), count))
    return found.astype(np.int32)


def polish(search: Search) -> Work[int]:
    """Try the likeliest sites until none pays, which spares most passes over all of them.

    Returns how many were tried.
    """
    tried = 0
    for _ in range(50):
        moves, sites = search.n_moves, _shortlist(search)
        yield from descend(search, sites, len(sites))
        tried += len(sites)
        if search.n_moves == moves:
            break
    return tried


def _promising_sites(search: Search, count: int) -> np.ndarray:
    """The open sites, then others at random, favouring the heavy and the ill served."""
    weights, homes = search.layout.costs.weights, search.layout.homes
    odds = np.full(len(homes), 1 / len(homes))
    for share in (weights[homes], (weights * search.service.first)[homes]):
        odds += share / (share.sum() or 1)
    return np.concatenate([search.service.sites, search.draw_closed(odds, count)])


def rough_out(search: Search, size: int) -> Work[np.ndarray]:
    """Descend among about `size` promising sites, and return them."""
    sites = np.sort(_promising_sites(search, size))
    yield from descend(search, sites, 3 * len(sites))
    return sites


def settle(search: Search, max_iter: int) -> Work[None]:
    """Reach a plan that no single swap improves. In a large problem, not every swap is tried."""
    yield from polish(search)
    m, affordable = len(search.layout.names), _MOST_EFFORT / effort_per_site(search)
    if affordable >= m:
        yield from descend(search, np.arange(m, dtype=np.int32), max_iter * m, shortlists=True)
    else:
        count = int(max(affordable / 8, 20 * search.layout.k))
        yield from descend(search, _promising_sites(search, count), count, shortlists=True)
