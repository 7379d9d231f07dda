"""Swap one site at a time for as long as that lowers the cost."""

import numpy as np

from centroidal.medoids.kernels.pam import Ratings, rate_sites
from centroidal.medoids.kernels.perturbation import NOISE
from centroidal.medoids.kernels.service import swap
from centroidal.medoids.screen import Screen
from centroidal.medoids.search import EFFORT_AT_ONCE, SEARCHING, Search
from centroidal.rows.kernels.costs import BLOCK
from centroidal.rows.means import means_of
from centroidal.rows.nearest import squared_to_own
from centroidal.support.threads import run_parallel, split_range, thread_count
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
    if layout.screen:
        return len(layout.costs.weights) / BLOCK * (2 + layout.block_effort / 8)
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


def _try_swap(search: Search, slot: int, site: int) -> Work[bool]:
    costs, service, cost = search.layout.costs, search.service, search.cost
    before = service.sites.copy()
    if site in before:
        return False
    swap(costs, service, slot, site)
    # Beside huge costs, rounding can promise a saving that is not there.
    if search.cost >= cost:
        swap(costs, service, slot, int(before[slot]))
        return False
    yield from search.record(before, service.sites, search.cost)
    if (
        search.n_moves % (1 + int((1 << 22) / search.layout.block_effort) // len(service.first))
        == 0
    ):
        yield SEARCHING
    return True


def _take_in_turn(search: Search, sites: np.ndarray) -> Work[None]:
    """Swap in each of `sites` that still pays when its turn comes."""
    (reliefs, profits, slots), done = _ratings(search, len(sites)), 0
    while done < len(sites):
        enough, rest = NOISE * search.cost, Ratings(reliefs, profits[done:], slots[done:])
        rate_sites(search.layout.costs, search.service, sites[done:], rest, enough)
        done += int((rest.profits > enough).argmax())
        if not profits[done] > enough:
            return
        yield from _try_swap(search, int(slots[done]), int(sites[done]))
        done += 1


def _take_best(search: Search, sites: np.ndarray, screen: Screen) -> Work[None]:
    """Swap in the best of `sites` while one pays. Only those that might be best are rated."""
    sketch, ratings = screen.sketch(sites), _ratings(search, 1)
    while True:
        hopes = screen.hopes(search.service, sketch)
        hopes[np.isin(sites, search.service.sites)] = -np.inf
        best = (NOISE * search.cost, len(sites), 0)
        for place in np.argsort(-hopes).tolist():
            if hopes[place] < best[0]:
                break
            rate_sites(search.layout.costs, search.service, sites[place:][:1], ratings, -np.inf)
            best = max(best, (float(ratings.profits[0]), place, int(ratings.slots[0])))
        _, place, slot = best
        if place == len(sites) or not (yield from _try_swap(search, slot, int(sites[place]))):
            return


def descend(search: Search, sites: np.ndarray, most: float, shortlists: bool = False) -> Work[None]:
    """Go round `sites` until none pays, or `most` of them have been rated."""
    effort = effort_per_site(search)
    screen = search.layout.screen
    longest = min(max(32 if screen else 8, int(EFFORT_AT_ONCE / effort)), len(sites) // 8 + 64)
    place = quiet = rated = 0
    while quiet < len(sites) and rated < most:
        batch = sites[place : place + min(longest, len(sites) - quiet)]
        place, rated = (place + len(batch)) % len(sites), rated + len(batch)
        quiet += len(batch)
        moves = search.n_moves
        if screen:
            yield from _take_best(search, batch, screen)
        else:
            yield from _take_in_turn(search, _profitable(search, batch, effort))
        if search.n_moves > moves:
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


def _shortlist(search: Search, stale: np.ndarray) -> np.ndarray:
    """For each `stale` slot, the sites nearest to its own, and to the mean of its cluster."""
    layout, service = search.layout, search.service
    members = np.flatnonzero(stale[service.nearest[layout.homes]])
    if not len(members):
        return service.sites
    homes, is_wide = layout.homes[members], layout.costs.columns.shape[1] > 3
    slots = service.nearest[homes]
    count = max(2, min(_SHORTLISTED // (1 + 3 * is_wide), len(layout.homes) // (32 * layout.k)))
    found = _least_of_each(slots, np.abs(service.first[homes]), count)
    if is_wide:
        sites = layout.costs.sites if stale.all() else layout.costs.sites[members]
        means, _ = means_of(
            sites, layout.costs.weights[homes], slots, layout.costs.sites[service.sites]
        )
        found = np.union1d(found, _least_of_each(slots, squared_to_own(sites, means, slots), count))
    return members[found].astype(np.int32)


def polish(search: Search) -> Work[int]:
    """Try the likeliest sites until none pays, which spares most passes over all of them.

    Returns how many were tried.
    """
    tried, stale = 0, np.ones(search.layout.k, bool)
    for _ in range(50):
        before, sites = search.service.sites.copy(), _shortlist(search, stale)
        yield from descend(search, sites, len(sites))
        tried, moved = tried + len(sites), before != search.service.sites
        if not moved.any() and stale.all():
            break
        stale = moved if moved.any() else ~moved
    return tried


def promising_sites(search: Search, count: int) -> np.ndarray:
    """The open sites, then others at random, favouring the heavy and the ill served."""
    weights, homes = search.layout.costs.weights, search.layout.homes
    odds = np.full(len(homes), 1 / len(homes))
    for share in (weights[homes], (weights * search.service.first)[homes]):
        odds += share / (share.sum() or 1)
    return np.concatenate([search.service.sites, search.draw_closed(odds, count)])


def rough_out(search: Search) -> Work[None]:
    """Make the early swaps, which are many, among a few promising sites."""
    sites = np.sort(promising_sites(search, max(64, 8 * search.layout.k)))
    yield from descend(search, sites, 3 * len(sites))


def settle(search: Search, max_iter: int) -> Work[None]:
    """Reach a plan that no single swap improves. In a large problem, not every swap is tried."""
    yield from polish(search)
    m, affordable = len(search.layout.names), _MOST_EFFORT / effort_per_site(search)
    if affordable >= m:
        yield from descend(search, np.arange(m, dtype=np.int32), max_iter * m, shortlists=True)
    else:
        count = int(max(affordable / 8, 20 * search.layout.k))
        yield from descend(search, promising_sites(search, count), count, shortlists=True)
