"""Iterated local search: force a few swaps in one neighbourhood, then repair around them."""

from typing import NamedTuple

import numpy as np

from centroidal.medoids.kernels.pam import rate_site
from centroidal.medoids.kernels.service import CLOCK, COST, EFFORT, LEAST_LOSS, Service, swap
from centroidal.rows.kernels.costs import Costs
from centroidal.support.compiler.arrays import F64, I32, F64x2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import at, put

MOST_FORCED = 3
# Uniform numbers for a perturbation: its strength, its kind and its slot, then one a site.
DRAWS = 3 + MOST_FORCED
# A saving below this share of the cost may be rounding.
NOISE = 1e-12
# Rounding beside huge costs could otherwise keep two swaps undoing each other.
_MOST_REPAIRS = 200


class Pool(NamedTuple):
    """The sites that take part."""

    sites: I32
    homes: I32  # each one's nearest customer
    rated: F64  # the clock's reading when it was last rated
    gains: F64  # what opening it would have saved then
    reliefs: F64  # as in `Ratings`


@inline
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for i in range(len(source)):
        put(target, i, at(source, i))


@inline
def _copy_service(source: Service, target: Service) -> None:
    _copy(source.sites, target.sites)
    _copy(source.nearest, target.nearest)
    _copy(source.first, target.first)
    _copy(source.second, target.second)
    _copy(source.owners, target.owners)
    _copy(source.reach, target.reach)
    _copy(source.spent, target.spent)
    _copy(source.margins, target.margins)
    _copy(source.losses, target.losses)
    target.totals[COST], target.totals[LEAST_LOSS] = source.totals[COST], source.totals[LEAST_LOSS]


@inline
def _is_open(service: Service, site: int) -> bool:
    count = 0
    for slot in range(len(service.sites)):
        count += at(service.sites, slot) == site
    return count > 0


@inline
def _is_disturbed(service: Service, pool: Pool, i: int) -> bool:
    return at(service.changed, at(pool.homes, i)) > at(pool.rated, i)


@inline
def _forced_place(service: Service, pool: Pool, draw: float, nearby: bool) -> int:
    """A random closed site of the pool, and if `nearby` a disturbed one. -1 if there is none."""
    size = len(pool.sites)
    count = 0 if nearby else size
    for i in range(size if nearby else 0):
        count += _is_disturbed(service, pool, i)
    skip = int(draw * count)
    for i in range(0 if nearby else skip, size):
        if nearby:
            if not _is_disturbed(service, pool, i):
                continue
            skip -= 1
            if skip >= 0:
                continue
        if not _is_open(service, pool.sites[i]):
            return i
    return -1


@inline
def _perturb(costs: Costs, service: Service, pool: Pool, draws: F64x2, turn: int) -> None:
    size, totals = len(pool.sites), service.totals
    strength, forced = 1 + int(draws[turn, 0] * MOST_FORCED), 0
    # The first site to be closed comes back only after all else has been tried.
    banned, place, quiet, swaps = -1, 0, 0, 0
    while quiet < size or banned >= 0:
        if quiet >= size:
            banned, quiet = -1, 0
        forcing = forced < strength
        if forcing:
            place = _forced_place(service, pool, draws[turn, 3 + forced], forced > 0)
            forced += 1
            if place < 0:
                place = 0
                continue
        else:
            place, quiet = (place + 1 if place + 1 < size else 0), quiet + 1
            tempting = at(pool.gains, place) > totals[LEAST_LOSS]
            if not (tempting or _is_disturbed(service, pool, place)):
                continue
        site = at(pool.sites, place)
        if site == banned:
            continue
        gain, loss, slot, effort = rate_site(costs, service, site, pool.reliefs)
        pool.rated[place], pool.gains[place] = totals[CLOCK], gain
        totals[EFFORT] += effort
        if forcing and forced == 1:
            if draws[turn, 1] < 0.5:  # half of them close a random site, and not the least missed
                slot = service.pinned + int(draws[turn, 2] * (len(service.sites) - service.pinned))
            banned = service.sites[slot]
        if forcing or (gain - loss > NOISE * totals[COST] and not _is_open(service, site)):
            swap(costs, service, slot, site)
            totals[EFFORT] += size >> 3
            quiet, swaps = 0, swaps + 1
            if swaps > _MOST_REPAIRS:
                return


@kernel
def perturb(
    costs: Costs, service: Service, kept: Service, best: I32, pool: Pool, draws: F64x2, slack: F64
) -> float:
    """Make one perturbation for each row of `draws`, and undo it if it costs more than its `slack`.

    `kept` starts as a copy of `service`. `slack` has one more entry: the cost of the sites in
    `best`. Both are kept up to date, and that cost is returned.
    """
    for turn in range(len(draws)):
        _perturb(costs, service, pool, draws, turn)
        cost = service.totals[COST]
        if cost < slack[len(draws)]:
            slack[len(draws)] = cost
            _copy(service.sites, best)
        accepted = cost <= kept.totals[COST] * (1 + NOISE) + slack[turn]
        _copy_service(service if accepted else kept, kept if accepted else service)
    return slack[len(draws)]
