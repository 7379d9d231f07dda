"""BIRCH's tree (Zhang et al., 1996). An entry is a weight, a mean and the scatter about that mean,
which unlike sums of squares lose nothing to an offset (Lang and Schubert, 2020)."""

import math
from typing import NamedTuple

import numpy as np

from centroidal.comparisons.kernels.neighbors import WIDTH
from centroidal.support.compiler.arrays import F64, I32, F64x2, F64x3, I32x2, Realx2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import (
    at,
    convert,
    iota,
    load,
    minimum,
    put,
    select,
    smallest,
    splat,
    store,
)

ROOT, N_NODES, N_SUBCLUSTERS, HEIGHT = range(4)  # places in `Nodes.state`


class Nodes(NamedTuple):
    means: F64x3  # (nodes, d, slots), infinite in a free slot
    weights: F64x2  # (nodes, slots), like the next two
    scatters: F64x2  # only in leaves
    children: I32x2
    counts: I32  # (nodes,) of the slots in use
    path: I32x2  # (nodes, 2) scratch: the node and slot taken at each depth
    state: I32


@inline
def _nearest_slot(nodes: Nodes, node: int, point: F64) -> tuple[int, float]:
    _, d, slots = nodes.means.shape
    least, places = splat(math.inf, WIDTH), splat(0.0, WIDTH)
    for first in range(0, at(nodes.counts, node), WIDTH):
        squared = splat(0.0, WIDTH)
        for f in range(d):
            gaps = load(nodes.means, (node * d + f) * slots + first, WIDTH) - at(point, f)
            squared += gaps * gaps
        places = select(squared < least, convert(iota(WIDTH) + first, np.float64), places)
        least = minimum(least, squared)
    best = smallest(least)
    return int(smallest(select(least == best, places, math.inf))), best


@inline
def _absorb(nodes: Nodes, node: int, slot: int, point: F64, weight: float) -> None:
    _, d, slots = nodes.means.shape
    total = at(nodes.weights, node * slots + slot) + weight
    put(nodes.weights, node * slots + slot, total)
    share = weight / total
    for f in range(d):
        mean = at(nodes.means, (node * d + f) * slots + slot)
        put(nodes.means, (node * d + f) * slots + slot, mean + (at(point, f) - mean) * share)


@inline
def _fill(
    nodes: Nodes, node: int, slot: int, point: F64, weight: float, scatter: float, child: int
) -> None:
    for f in range(len(point)):
        nodes.means[node, f, slot] = point[f]
    nodes.weights[node, slot], nodes.scatters[node, slot] = weight, scatter
    nodes.children[node, slot] = child
    nodes.counts[node] = max(nodes.counts[node], slot + 1)


@inline
def _read(nodes: Nodes, node: int, slot: int, point: F64) -> None:
    for f in range(len(point)):
        point[f] = nodes.means[node, f, slot]


@inline
def _summarise(nodes: Nodes, child: int, parent: int, slot: int, point: F64) -> None:
    for each in range(nodes.counts[child]):
        _read(nodes, child, each, point)
        if each:
            _absorb(nodes, parent, slot, point, nodes.weights[child, each])
        else:
            _fill(nodes, parent, slot, point, nodes.weights[child, 0], 0.0, child)


@inline
def _apart(nodes: Nodes, node: int, slot: int, squared: F64x2, line: int) -> None:
    """The squared distances from one entry to all slots of its node."""
    _, d, slots = nodes.means.shape
    for first in range(0, slots, WIDTH):
        sums = splat(0.0, WIDTH)
        for f in range(d):
            start = (node * d + f) * slots
            gaps = load(nodes.means, start + first, WIDTH) - at(nodes.means, start + slot)
            sums += gaps * gaps
        store(squared, line * slots + first, sums)


@inline
def _split(nodes: Nodes, node: int, point: F64, squared: F64x2) -> int:
    """The two entries that lie furthest apart share the others out. Returns the new node."""
    count, first, second, widest = nodes.counts[node], 0, 1, 0.0
    for slot in range(count):
        _apart(nodes, node, slot, squared, 0)
        for other in range(slot + 1, count):
            if squared[0, other] > widest:
                first, second, widest = slot, other, squared[0, other]
    _apart(nodes, node, first, squared, 0)
    _apart(nodes, node, second, squared, 1)
    sibling, n_kept = nodes.state[N_NODES], 0
    nodes.state[N_NODES] += 1
    for slot in range(count):
        _read(nodes, node, slot, point)
        stays = slot == first or squared[0, slot] < squared[1, slot]
        target, place = (node, n_kept) if stays else (sibling, slot - n_kept)
        weight, scatter = nodes.weights[node, slot], nodes.scatters[node, slot]
        _fill(nodes, target, place, point, weight, scatter, nodes.children[node, slot])
        n_kept += stays
    for f in range(len(point)):
        for slot in range(n_kept, count):
            nodes.means[node, f, slot] = math.inf
    nodes.counts[node] = n_kept
    return sibling


@kernel
def insert_rows(
    points: Realx2,
    weights: F64,
    scatters: F64,
    squared_radius: float,
    branching: int,
    most_subclusters: int,
    nodes: Nodes,
    point: F64,
    squared: F64x2,
) -> int:
    """Returns how many rows were taken before the nodes or the subclusters ran out."""
    (n, d), state, path = points.shape, nodes.state, nodes.path
    for row in range(n):
        if state[N_SUBCLUSTERS] > most_subclusters or state[N_NODES] + state[HEIGHT] + 2 > len(
            path
        ):
            return row
        weight, node = at(weights, row), state[ROOT]
        if weight == 0:
            continue
        for f in range(d):
            put(point, f, at(points, row * d + f))
        for depth in range(state[HEIGHT]):
            slot, _ = _nearest_slot(nodes, node, point)
            _absorb(nodes, node, slot, point, weight)
            path[depth, 0], path[depth, 1], node = node, slot, nodes.children[node, slot]
        if nodes.counts[node] and squared_radius >= 0:
            slot, gap = _nearest_slot(nodes, node, point)
            total = nodes.weights[node, slot] + weight
            scatter = nodes.scatters[node, slot] + gap * (
                nodes.weights[node, slot] * weight / total
            )
            if scatter <= squared_radius * total:
                nodes.scatters[node, slot] = scatter
                _absorb(nodes, node, slot, point, weight)
                continue
        _fill(nodes, node, nodes.counts[node], point, weight, at(scatters, row), -1)
        state[N_SUBCLUSTERS] += 1
        depth = state[HEIGHT]
        while nodes.counts[node] > branching:
            sibling, depth = _split(nodes, node, point, squared), depth - 1
            if depth < 0:
                parent, slot = state[N_NODES], 0
                state[ROOT], state[N_NODES], state[HEIGHT] = parent, parent + 1, state[HEIGHT] + 1
            else:
                parent, slot = path[depth, 0], path[depth, 1]
            _summarise(nodes, node, parent, slot, point)
            _summarise(nodes, sibling, parent, nodes.counts[parent], point)
            node = parent
    return n
