"""Which sites reach which customers, as a table of bits, for the covering search."""

from typing import NamedTuple

import numpy as np

from centroidal.depots.geometry import nearest_sites
from centroidal.depots.solvers.problem import FREE, Layout, Problem
from centroidal.support.kernels import portable
from centroidal.work import Progress, Work

_PAIRS, _MOST_PLACES = 100_000_000, 4000


class Reach(NamedTuple):
    options: Layout  # where a depot may go, the pinned ones first
    covers: np.ndarray  # (n, options / 8) uint8, lowest bit first, in whole 64-bit words
    complete: bool  # whether every permitted site is among the options


def map_reach(problem: Problem, reach: float) -> Work[Reach]:
    n, first = len(problem.points), problem.n_pinned
    most = min(max(_PAIRS // n, 1000), _MOST_PLACES)
    is_small = problem.matrix is not None or len(problem.sites) * n <= _PAIRS
    complete = not problem.free and is_small
    if complete:
        options = problem.at_sites(np.arange(len(problem.sites)))
    elif problem.free:
        spread = problem.points[_thinned(problem.points, problem.demand, reach, most * 3 // 4)]
        between = _between(problem, spread, reach, most - len(spread))
        places = np.concatenate([problem.sites, spread, between])
        sites = np.arange(len(places))
        options = Layout(places, np.where(sites < first, sites, FREE))
    else:
        others = problem.sites[first:]
        kept = first + _thinned(others, np.ones(len(others)), reach, most)
        options = problem.at_sites(np.concatenate([np.arange(first), kept]))
    count, batch = len(options.sites), 8 * max(1, 250_000 // n)
    covers = np.zeros((n, 8 * -(-count // 64)), np.uint8)
    for start in range(0, count, batch):
        yield Progress("Finding which sites reach which customers", start / count)
        part = Layout(*(values[start : start + batch] for values in options))
        bits = np.packbits(problem.distances(part) <= reach, axis=0, bitorder="little")
        covers[:, start // 8 : start // 8 + len(bits)] = bits.T
    return Reach(options, covers, complete)


def _thinned(points: np.ndarray, weights: np.ndarray, reach: float, most: int) -> np.ndarray:
    """At most `most` rows, one from each cell of a grid that is as fine as that allows."""
    if len(points) <= most:
        return np.arange(len(points))
    # Up to the widest cell, a point reaches all that share its cell.
    for width in 0.02, 0.03, 0.045, 0.07, 0.1, 0.15, 0.25, 0.4, 0.57:
        cells = np.floor(points / (width * reach))
        order = np.lexsort(cells.T)
        starts = np.flatnonzero(np.diff(cells[order], axis=0, prepend=np.nan).any(axis=1))
        if len(starts) <= most:
            break
    heaviest = np.argsort(-np.add.reduceat(weights[order], starts), kind="stable")[:most]
    return order[starts[heaviest]]


def _between(problem: Problem, points: np.ndarray, reach: float, most: int) -> np.ndarray:
    """Places exactly in reach of two customers. Some best covering needs no others."""
    count = min(len(points), 200)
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
