"""The gradient of t-SNE. Far points repel in groups, as in Barnes and Hut's method."""

import math
from typing import NamedTuple

import numpy as np

from centroidal.support.compiler.arrays import F32, F64, I32, F32x2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import at, gather, lane, load, put, splat, total

LEAF, EDGES_AT_ONCE = 16, 8
# Of a node: its points' number and mean, and the box around them.
MASS, X, Y, LEFT, RIGHT, BOTTOM, TOP = range(7)
_OPENING = 0.45  # a node is opened if its squared width is over this share of its squared distance
_LONGEST_STEP, _LEAST_GAIN = 5.0, 0.01


class Tree(NamedTuple):
    """Node i has the children 2i and 2i + 1. The last half are leaves, of `LEAF` places each."""

    order: I32  # the row at each place
    placed: F32x2  # (3, places): x, y, and 1 where the place is taken
    nodes: F32x2


class Graph(NamedTuple):
    """Each row's edges, filled up to a multiple of `EDGES_AT_ONCE`."""

    starts: I32
    others: I32
    weights: F32


@kernel
def fit_tree(positions: F32x2, tree: Tree) -> None:
    """Bring the nodes up to date with the (2, n) `positions`."""
    n, n_leaves, nodes = positions.shape[1], len(tree.nodes) // 2, tree.nodes
    for leaf in range(n_leaves):
        node, count, sum_x, sum_y = n_leaves + leaf, min(max(n - leaf * LEAF, 0), LEAF), 0.0, 0.0
        left, right, bottom, top = math.inf, -math.inf, math.inf, -math.inf
        for place in range(leaf * LEAF, leaf * LEAF + count):
            x, y = at(positions, at(tree.order, place)), at(positions, n + at(tree.order, place))
            tree.placed[0, place], tree.placed[1, place], tree.placed[2, place] = x, y, 1
            sum_x, sum_y = sum_x + x, sum_y + y
            left, right, bottom, top = min(left, x), max(right, x), min(bottom, y), max(top, y)
        nodes[node, MASS], nodes[node, X], nodes[node, Y] = (
            count,
            sum_x / max(count, 1),
            sum_y / max(count, 1),
        )
        nodes[node, LEFT], nodes[node, RIGHT], nodes[node, BOTTOM], nodes[node, TOP] = (
            left,
            right,
            bottom,
            top,
        )
    for node in range(n_leaves - 1, 0, -1):
        first, second = nodes[2 * node, MASS], nodes[2 * node + 1, MASS]
        nodes[node, MASS] = first + second
        for axis in range(X, Y + 1):
            moment = first * nodes[2 * node, axis] + second * nodes[2 * node + 1, axis]
            nodes[node, axis] = moment / max(first + second, 1)
        for side in range(LEFT, TOP, 2):
            nodes[node, side] = min(nodes[2 * node, side], nodes[2 * node + 1, side])
            nodes[node, side + 1] = max(nodes[2 * node, side + 1], nodes[2 * node + 1, side + 1])


@inline
def _is_far(nodes: F32x2, node: int, own: int) -> bool:
    first, home = node * 8, own * 8
    x, y = at(nodes, first + X), at(nodes, first + Y)
    across = max(at(nodes, home + LEFT) - x, x - at(nodes, home + RIGHT), 0)
    up = max(at(nodes, home + BOTTOM) - y, y - at(nodes, home + TOP), 0)
    width = max(
        at(nodes, first + RIGHT) - at(nodes, first + LEFT),
        at(nodes, first + TOP) - at(nodes, first + BOTTOM),
    )
    # Within a distance of one, the kernel is all but flat.
    return width * width < _OPENING * (across * across + up * up + 0.25)


@kernel
def repel(tree: Tree, start: int, stop: int, pushes: F32x2, sums: F64) -> None:
    """For the rows of these leaves, the unscaled repulsion; for each leaf, its sum of kernels."""
    nodes, placed, n = tree.nodes, tree.placed, pushes.shape[1]
    n_leaves, size, ones = len(nodes) // 2, placed.shape[1], splat(np.float32(1), LEAF)
    for leaf in range(start, stop):
        xs, ys = load(placed, leaf * LEAF, LEAF), load(placed, size + leaf * LEAF, LEAF)
        push_x = push_y = kernels = splat(np.float32(0), LEAF)
        node = 1
        while node:
            mass = at(nodes, node * 8 + MASS)
            is_whole = mass == 0 or _is_far(nodes, node, n_leaves + leaf)
            if not is_whole and node < n_leaves:
                node *= 2
                continue
            first = (node - n_leaves) * LEAF
            for place in range(first, first + (int(mass > 0) if is_whole else int(mass))):
                across = xs - (at(nodes, node * 8 + X) if is_whole else at(placed, place))
                up = ys - (at(nodes, node * 8 + Y) if is_whole else at(placed, size + place))
                near = ones / (ones + across * across + up * up)
                weighted = near * (mass if is_whole else np.float32(1))
                kernels += weighted
                weighted *= near
                push_x, push_y = push_x + weighted * across, push_y + weighted * up
            while node & 1:
                node >>= 1
            node += node > 0
        sums[leaf] = total((kernels - ones) * load(placed, 2 * size + leaf * LEAF, LEAF))
        for i in range(min(LEAF, n - leaf * LEAF)):
            row = at(tree.order, leaf * LEAF + i)
            put(pushes, row, lane(push_x, i))
            put(pushes, n + row, lane(push_y, i))


@kernel
def attract(graph: Graph, positions: F32x2, start: int, stop: int, pulls: F32x2) -> None:
    n, ones = positions.shape[1], splat(np.float32(1), EDGES_AT_ONCE)
    for row in range(start, min(stop, n)):
        pull_x = pull_y = splat(np.float32(0), EDGES_AT_ONCE)
        for edge in range(at(graph.starts, row), at(graph.starts, row + 1), EDGES_AT_ONCE):
            others = load(graph.others, edge, EDGES_AT_ONCE)
            across = gather(positions, others) - at(positions, row)
            up = gather(positions, others + n) - at(positions, n + row)
            strength = load(graph.weights, edge, EDGES_AT_ONCE) / (ones + across * across + up * up)
            pull_x, pull_y = pull_x + strength * across, pull_y + strength * up
        put(pulls, row, total(pull_x))
        put(pulls, n + row, total(pull_y))


@kernel
def advance(
    pulls: F32x2,
    pushes: F32x2,
    push: float,
    momentum: float,
    gains: F32x2,
    speeds: F32x2,
    positions: F32x2,
) -> None:
    """One step, which grows for a coordinate that keeps its direction (Jacobs, 1988)."""
    for i in range(positions.size):
        force, speed = at(pulls, i) + push * at(pushes, i), at(speeds, i)
        gain = at(gains, i) + 0.2 if force * speed > 0 else max(at(gains, i) * 0.8, _LEAST_GAIN)
        speed = min(max(momentum * speed + gain * force, -_LONGEST_STEP), _LONGEST_STEP)
        put(gains, i, gain)
        put(speeds, i, speed)
        put(positions, i, at(positions, i) + speed)
