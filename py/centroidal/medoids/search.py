"""The state that every search works on: the open sites, and who is served by which."""

import numpy as np

from centroidal.medoids.kernels.perturbation import NOISE
from centroidal.medoids.kernels.service import COST, Service, serve_blocks
from centroidal.medoids.layout import CostLayout
from centroidal.medoids.problem import Move
from centroidal.rows.costs import whole_blocks
from centroidal.rows.kernels.costs import BLOCK
from centroidal.rows.sampling import priority_sample
from centroidal.support.blocks import BATCH_COST, map_spans
from centroidal.work import Progress, Work

# Effort is counted in blocks looked up. A browser gets through this many in about 50 ms.
EFFORT_AT_ONCE = 1_500_000
EFFORT_COST = BATCH_COST / EFFORT_AT_ONCE
SEARCHING = Progress("Searching for medoids")


def empty_service(layout: CostLayout, sites: np.ndarray) -> Service:
    rows = len(layout.costs.weights)
    blocks = whole_blocks(rows // BLOCK)
    return Service(
        pinned=len(layout.pinned),
        ceiling=layout.ceiling,
        fixed=layout.fixed,
        sites=np.array(sites, np.int32),
        nearest=np.zeros(rows, np.int32),
        first=np.zeros(rows),
        second=np.zeros(rows),
        owners=np.zeros(blocks, np.int32),
        reach=np.full(blocks, -1.0),
        spent=np.zeros(blocks),
        margins=np.zeros(blocks),
        losses=np.full(whole_blocks(len(sites)), np.inf),
        changed=np.zeros(rows),
        totals=np.zeros(4),
    )


class Search:
    def __init__(
        self, layout: CostLayout, rng: np.random.Generator, watch: bool, n_threads: int | None
    ) -> None:
        self.layout, self.rng, self.watch, self.n_threads = layout, rng, watch, n_threads
        self.service = empty_service(layout, layout.pinned)
        self.n_moves = 0

    @property
    def cost(self) -> float:
        return float(self.service.totals[COST])

    @property
    def has_choice(self) -> bool:
        return len(self.layout.pinned) < self.layout.k < len(self.layout.names)

    def open(self, sites: np.ndarray) -> Work[None]:
        """Serve every customer afresh, from `sites`."""
        layout, self.service = self.layout, empty_service(self.layout, sites)

        def serve(span: slice) -> None:
            serve_blocks(layout.costs, self.service, span.start, span.stop)

        cost = len(sites) * layout.block_effort * EFFORT_COST
        yield from map_spans(serve, len(layout.costs.weights) // BLOCK, cost, SEARCHING.message)

    def record(self, before: np.ndarray, after: np.ndarray, cost: float) -> Work[None]:
        self.n_moves += 1
        if self.watch:
            yield Move(self.n_moves, self.layout.names[before], self.layout.names[after], cost)

    def adopt(self, other: "Search") -> Work[bool]:
        """Take over another search's plan if it is cheaper, and tell whether it was."""
        if other.cost >= self.cost * (1 - NOISE):
            return False
        before, self.service = self.service.sites, other.service
        yield from self.record(before, self.service.sites, self.cost)
        return True

    def fork(self, sites: np.ndarray, layout: CostLayout | None = None) -> Work["Search"]:
        """An unwatched search from `sites`."""
        other = Search(layout or self.layout, self.rng, False, self.n_threads)
        yield from other.open(sites)
        return other

    def draw_closed(self, odds: np.ndarray, count: int) -> np.ndarray:
        """Up to `count` closed sites at random, those with the higher `odds` likelier to lead."""
        odds = odds.copy()
        odds[self.service.sites] = -1
        count = min(count, len(odds) - len(self.service.sites))
        return priority_sample(odds, self.rng.random(len(odds)), count)[0].astype(np.int32)

    def choose_start(self, given: np.ndarray) -> Work[None]:
        """Add sites to `given` as k-means++ would, but a growing batch at a time."""
        layout, sites = self.layout, given
        self.service = empty_service(layout, sites)
        self.service.first[:] = 1
        while True:
            if len(sites):
                yield from self.open(sites)
            if len(sites) == layout.k:
                return
            odds = (layout.costs.weights * self.service.first)[layout.homes]
            count = min(layout.k - len(sites), max(1, len(sites) // 2))
            sites = np.concatenate([sites, self.draw_closed(odds, count)])
