"""Swap one site at a time for as long as that lowers the cost."""

import numpy as np

from centroidal.medoids.kernels.pam import Ratings, rate_sites
from centroidal.medoids.kernels.perturbation import NOISE
from centroidal.medoids.kernels.service import swap
from centroidal.medoids.screen import Screen
from centroidal.medoids.search import EFFORT_AT_ONCE, SEARCHING, Search
from centroidal.rows.assign import squared_to_own
from centroidal.rows.kernels.costs import BLOCK
from centroidal.rows.sums import means_of
from centroidal.support.blocks import map_spans
from centroidal.work import Progress, Work

# All sites are rated only while that takes less than this, so that time stays linear in the rows.
_MOST_EFFORT = 2e8
_SHORTLISTED, _MOST_SHORTLISTS = 64, 50  # sites for each slot, and rounds of them
_SHORTLISTED_IF_WIDE = 16  # rating is dear in many columns, and the mean is a good guide there
_MEMBERS_A_SHORTLISTED = 32
_ROUGH_SITES, _ROUGH_SITES_A_SLOT = 64, 8
FEW_PASSES = 3  # over some sites, where a later stage goes on from the result
# Where not all sites are affordable, this share of the effort goes on the promising ones.
_SAMPLED_SHARE, _FEWEST_SAMPLED_A_SLOT = 1 / 8, 20
# A batch must repay its call, yet be a small part of a pass: a swap outdates its ratings.
_LEAST_BATCH, _LEAST_SCREENED_BATCH, _SMALL_BATCH, _BATCHES = 8, 32, 64, 8
_TIMED_SITES = 16  # enough to judge the effort of rating one
RATING_COST = 5  # of one unit of effort, natively
_SWAPS_COST = 1 << 22  # the effort of the swaps between two reports


def _ratings(search: Search, count: int) -> Ratings:
    reliefs = np.zeros(len(search.service.losses) + BLOCK)
    return Ratings(reliefs, np.full(count, -np.inf), np.zeros(count, np.int32))


def effort_per_site(search: Search) -> float:
    """Of rating one, judged by a few."""
    layout = search.layout
    if layout.screen:
        return len(layout.costs.weights) / BLOCK * (2 + layout.block_effort / 8)
    sites = np.arange(min(_TIMED_SITES, len(layout.names)), dtype=np.int32)
    effort = rate_sites(layout.costs, search.service, sites, _ratings(search, len(sites)), np.inf)
    return effort / len(sites) * layout.block_effort


def _profitable(search: Search, sites: np.ndarray, effort: float) -> Work[np.ndarray]:
    """Those of `sites` that would lower the cost, best first. Threads cannot change this."""

    def rate(span: slice) -> np.ndarray:
        ratings = _ratings(search, span.stop - span.start)
        rate_sites(search.layout.costs, search.service, sites[span], ratings, np.inf)
        return ratings.profits

    rating = map_spans(rate, len(sites), effort * RATING_COST, SEARCHING.message, search.n_threads)
    profits = np.concatenate((yield from rating))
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
        search.n_moves % (1 + int(_SWAPS_COST / search.layout.block_effort) // len(service.first))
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
    sketch, ratings = (yield from screen.sketch(sites, search.n_threads)), _ratings(search, 1)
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
    least = _LEAST_SCREENED_BATCH if screen else _LEAST_BATCH
    longest = min(max(least, int(EFFORT_AT_ONCE / effort)), len(sites) // _BATCHES + _SMALL_BATCH)
    place = quiet = rated = 0
    while quiet < len(sites) and rated < most:
        batch = sites[place : place + min(longest, len(sites) - quiet)]
        place, rated = (place + len(batch)) % len(sites), rated + len(batch)
        quiet += len(batch)
        moves = search.n_moves
        if screen:
            yield from _take_best(search, batch, screen)
        else:
            yield from _take_in_turn(search, (yield from _profitable(search, batch, effort)))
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
    most = _SHORTLISTED_IF_WIDE if is_wide else _SHORTLISTED
    count = max(2, min(most, len(layout.homes) // (_MEMBERS_A_SHORTLISTED * layout.k)))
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
    for _ in range(_MOST_SHORTLISTS):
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
    sites = np.sort(
        promising_sites(search, max(_ROUGH_SITES, _ROUGH_SITES_A_SLOT * search.layout.k))
    )
    yield from descend(search, sites, FEW_PASSES * len(sites))


def settle(search: Search, max_iter: int) -> Work[None]:
    """Reach a plan that no single swap improves. In a large problem, not every swap is tried."""
    yield from polish(search)
    m, affordable = len(search.layout.names), _MOST_EFFORT / effort_per_site(search)
    if affordable >= m:
        yield from descend(search, np.arange(m, dtype=np.int32), max_iter * m, shortlists=True)
    else:
        count = int(max(affordable * _SAMPLED_SHARE, _FEWEST_SAMPLED_A_SLOT * search.layout.k))
        yield from descend(search, promising_sites(search, count), count, shortlists=True)
