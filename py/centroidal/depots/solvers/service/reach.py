"""Which sites reach which customers, as a table of bits, for the covering search."""

from typing import NamedTuple

import numpy as np

from centroidal.depots.geometry import nearest_sites
from centroidal.depots.solvers.problem import Placement, SitingProblem
from centroidal.support.blocks import map_spans
from centroidal.support.kernels import portable
from centroidal.work import Work

_PAIRS, _FEWEST_PLACES, _MOST_PLACES = 100_000_000, 1000, 4000
_NEIGHBOURS = 200  # of each customer, between whom further places are sought
# As shares of the reach. Up to the widest, a point reaches all that share its cell.
_CELL_WIDTHS = (0.02, 0.03, 0.045, 0.07, 0.1, 0.15, 0.25, 0.4, 0.57)
_DISTANCE_COST = 16


class Reach(NamedTuple):
    options: Placement  # where a depot may go, the pinned ones first
    covers: np.ndarray  # (n, options / 8) uint8, lowest bit first, in whole 64-bit words
    complete: bool  # whether every permitted site is among the options


def map_reach(problem: SitingProblem, reach: float) -> Work[Reach]:
    n = len(problem.points)
    most = min(max(_PAIRS // n, _FEWEST_PLACES), _MOST_PLACES)
    is_small = problem.matrix is not None or len(problem.sites) * n <= _PAIRS
    complete = not problem.free and is_small
    options = some_options(problem, reach, len(problem.sites) if complete else most)
    count = len(options.sites)
    covers = np.zeros((n, 8 * -(-count // 64)), np.uint8)

    def fill(octets: slice) -> None:
        part = Placement(*(values[8 * octets.start : 8 * octets.stop] for values in options))
        covers[:, octets] = np.packbits(
            problem.distances(part) <= reach, axis=0, bitorder="little"
        ).T

    yield from map_spans(
        fill, -(-count // 8), 8 * n * _DISTANCE_COST, "Finding which sites reach which customers"
    )
    return Reach(options, covers, complete)


def some_options(problem: SitingProblem, reach: float, most: int) -> Placement:
    """The pinned depots, and about `most` places for others, from all over."""
    first = problem.n_pinned
    if problem.free:
        spread = problem.points[_thinned(problem.points, problem.demand, reach, most * 3 // 4)]
        between = _between(problem, spread, reach, most - len(spread))
        return problem.at_places(np.concatenate([problem.sites, spread, between]))
    others = problem.sites[first:]
    kept = first + _thinned(others, np.ones(len(others)), reach, most)
    return problem.at_sites(np.concatenate([np.arange(first), kept]))


def _thinned(points: np.ndarray, weights: np.ndarray, reach: float, most: int) -> np.ndarray:
    """At most `most` rows, one from each cell of a grid that is as fine as that allows."""
    if len(points) <= most:
        return np.arange(len(points))
    for width in _CELL_WIDTHS:
        cells = np.floor(points / (width * reach))
        order = np.lexsort(cells.T)
        starts = np.flatnonzero(np.diff(cells[order], axis=0, prepend=np.nan).any(axis=1))
        if len(starts) <= most:
            break
    heaviest = np.argsort(-np.add.reduceat(weights[order], starts), kind="stable")[:most]
    return order[starts[heaviest]]


def _between(problem: SitingProblem, points: np.ndarray, reach: float, most: int) -> np.ndarray:
    """Places exactly in reach of two customers. Some best covering needs no others."""
    count = min(len(points), _NEIGHBOURS)
    near = nearest_sites(points, points, count)
    first, second = np.repeat(np.arange(len(points)), count), near.ravel()
    sphere, reach = problem.space.sphere, reach * (1 - 1e-10)
    chord = 2 * float(portable.sin(min(reach, np.pi / 2) / 2)) if sphere else reach
    halves = (points[first] - points[second]) / 2
    half2 = (halves * halves).sum(axis=1)
    limit = chord * chord * (1 - chord * chord / 4 if sphere else 1)
    pairs = np.flatnonzero((first != second) & (half2 > 0) & (half2 <= limit * (1 + 4e-10)))
    pairs = pairs[:: len(pairs) * 2 // most + 1]
    middles, halves, half2 = points[first[pairs]] - halves[pairs], halves[pairs], half2[pairs, None]
    sideways = np.cross(halves, middles if sphere else np.array([0.0, 0.0, 1.0]))
    sideways /= np.sqrt((sideways * sideways).sum(axis=1, keepdims=True))
    height2 = np.maximum(limit - half2, 0)
    if sphere:
        middles, height2 = middles * (1 - chord * chord / 2) / (1 - half2), height2 / (1 - half2)
    offsets = sideways * np.sqrt(height2)
    return problem.space.project(np.concatenate([middles + offsets, middles - offsets]))
