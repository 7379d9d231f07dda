"""The fewest depots that have a share of the demand within reach."""

import copy

import numpy as np

from centroidal.depots.geometry import nearest_sites
from centroidal.depots.kernels.allocation import toggle_site
from centroidal.depots.options import MOST_DEPOTS
from centroidal.depots.solvers.exact import fewest_exactly
from centroidal.depots.solvers.problem import ImpossiblePlan, Placement, PlanNotFound, SitingProblem
from centroidal.depots.solvers.service.reach import Reach, map_reach
from centroidal.depots.solvers.sizes import Sizes
from centroidal.work import Progress, Work

_TRIALS, _TRIALS_A_DEPOT, _FEWEST_TRIALS = 400, 150, 100
_BUDGET, _TOGGLE_OVERHEAD = 300_000_000, 20_000
_MOST_CLOSED = 3  # neighbours, in one trial
_FIRST_TOLERANCE = 0.5  # of the unreached demand for each depot, which a trial may add to at first


class _Covering:
    def __init__(self, reach: Reach, sizes: np.ndarray) -> None:
        self.covers, self.sizes, self.n_options = reach.covers, sizes, len(reach.options.sites)
        self.counts, self.gains = np.zeros(len(sizes), np.int32), np.zeros(8 * self.covers.shape[1])
        for start in range(0, len(sizes), 512):
            bits = np.unpackbits(self.covers[start : start + 512], axis=1, bitorder="little")
            self.gains += sizes[start : start + 512] @ bits  # whole numbers, so exact in any order
        self.reached, self.sites = 0.0, list[int]()

    def open(self, site: int) -> None:
        self.reached += self.gains[site]
        self.sites.append(site)
        toggle_site(self.covers.view(np.int64), site, 1, self.sizes, self.counts, self.gains)

    def close(self, site: int) -> None:
        toggle_site(self.covers.view(np.int64), site, -1, self.sizes, self.counts, self.gains)
        self.sites.remove(site)
        self.reached -= self.gains[site]

    def copy(self) -> "_Covering":
        twin = copy.copy(self)
        twin.counts, twin.gains, twin.sites = self.counts.copy(), self.gains.copy(), self.sites[:]
        return twin

    def best(self, barred: list[int]) -> int:
        gains = self.gains[: self.n_options].copy()
        gains[barred] = -1
        gains[self.sites] = -2
        return int(gains.argmax())


def fewest_depots(
    problem: SitingProblem,
    share: float,
    reach: float,
    at_least: int,
    exact: bool,
    rng: np.random.Generator,
) -> Work[tuple[Placement, int]]:
    """A placement that covers, and a number of depots below which none does. It ignores capacities,
    but stops at `at_least`, the number that they need.
    """
    sizes, first = Sizes(problem.demand), problem.n_pinned
    target = sizes.total * share * (1 - 1e-12 * (share < 1))
    mapped = yield from map_reach(problem, reach)
    reachable = float(sizes.values[mapped.covers.any(axis=1)].sum())
    if reachable < target and mapped.complete:
        raise ImpossiblePlan(
            f"No plan exists: even with every site open, only {reachable / sizes.total:.2%} of the "
            "demand is within that distance. Lower the share, allow more distance, or add sites."
        )
    covering = _Covering(mapped, sizes.values)
    for site in range(first):
        covering.open(site)
    while covering.reached < target and reachable >= target and len(covering.sites) < MOST_DEPOTS:
        covering.open(covering.best([]))
        yield Progress("Opening depots", covering.reached / target)
    if covering.reached < target:
        raise PlanNotFound(
            f"No plan of up to {MOST_DEPOTS:,} depots was found, though one may exist. "
            "Lower the share, or allow more distance."
        )
    best, least = covering.sites.copy(), max(first + (len(covering.sites) > first), 1)
    least = max(least, at_least)
    while len(best) > least:
        covering = yield from _one_fewer(covering, mapped, first, target, rng)
        if covering.reached < target:
            break
        best = covering.sites.copy()
    if exact and mapped.complete and len(best) > least:
        yield Progress("Proving that no fewer will do")
        best, least = fewest_exactly(mapped, sizes.values, target, first, best, least)
    return Placement(*(values[best] for values in mapped.options)), least


def _one_fewer(
    covering: _Covering, mapped: Reach, first: int, target: float, rng: np.random.Generator
) -> Work[_Covering]:
    """Close a depot, then swap sites, a few neighbours at a time, until the rest cover again."""
    losses = []
    for site in covering.sites[first:]:
        covering.close(site)
        losses.append((covering.gains[site], site))
        covering.open(site)
    covering.close(min(losses)[1])
    places, movable = mapped.options.places, len(covering.sites) - first
    n, k = len(covering.sizes), len(covering.sites)
    work = (
        n // k * (len(places) // k + len(places) // 32) + 4 * n + _TOGGLE_OVERHEAD
    )  # of one toggle
    trials = min(_TRIALS + _TRIALS_A_DEPOT * movable, max(_BUDGET // work, _FEWEST_TRIALS))
    for trial in range(trials):
        if covering.reached >= target:
            break
        if trial % 32 == 0:
            yield Progress(f"Trying to cover with {len(covering.sites)} depots", trial / trials)
        before, others = covering.copy(), np.array(covering.sites[first:])
        unreached = np.flatnonzero(covering.counts == 0)
        reaching = np.unpackbits(covering.covers[rng.choice(unreached)], bitorder="little")
        # Half of the moves force a site on a customer who is left out, and close its neighbours.
        forced = [int(rng.choice(np.flatnonzero(reaching)))] if trial % 2 and reaching.any() else []
        around = places[forced or [rng.choice(others)]]
        closed = others[
            nearest_sites(around, places[others], 1 + trial // 2 % _MOST_CLOSED)[0]
        ].tolist()
        for site in closed:
            covering.close(site)
        for _ in closed:
            covering.open(forced.pop() if forced else covering.best(closed[:1]))
        allowance = (
            _FIRST_TOLERANCE
            * (covering.sizes.sum() - before.reached)
            / movable
            * (1 - trial / trials)
        )
        if covering.reached < before.reached - allowance * rng.random():
            covering = before
    return covering
