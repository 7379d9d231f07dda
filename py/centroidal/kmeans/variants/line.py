"""Exact k-means for one column.

Optimal clusters are runs of the sorted values. Their inertia is convex in k, so there is a
penalty per cluster at which the cheapest cutting has exactly k runs (Aggarwal, Schieber and
Tokuyama; applied to k-means by Grønlund and others). Trying one takes one pass, whatever k is.
"""

import math
from typing import NamedTuple

import numpy as np

from centroidal.kmeans.kernels.line import Cuts, extend_cuts, running_totals
from centroidal.rows.checks import within_limit
from centroidal.support.blocks import map_spans
from centroidal.work import Progress, Work, reporting

_POSITION_COST = 64
# A penalty found on every 32nd position nearly always suits all of them.
_THINNING = 32
# A guess that brings nothing new is followed by one this many times further out.
_STRIDE = 4
_FEW_RUNS = 4  # between two cuttings that differ by fewer, the chord is the better guess
_PROGRESS = Progress("Finding the best cuts")


class _Cutting(NamedTuple):
    """The cheapest cutting at one penalty."""

    penalty: float
    inertia: float
    edges: np.ndarray  # (runs + 1,) positions, from 0 to n

    @property
    def runs(self) -> int:
        return len(self.edges) - 1


def line_centers(values: np.ndarray, weights: np.ndarray | None, k: int) -> Work[np.ndarray]:
    """The (k, 1) rising centres of least inertia for finite `values` (n,), in any order.

    If fewer than k distinct values have weight, each of them is a centre, and there are no more.
    """
    values, weights = _distinct(values, weights)
    if len(values) <= k:
        return values[:, None]
    # Powers of two scale exactly, and these keep products of three weights and two values in range.
    shift = 200 - math.frexp(max(-values[0], values[-1]))[1]
    values = np.ldexp(values, shift, out=values)
    weights = within_limit(weights)
    totals = np.zeros((len(values) + 1, 4))
    # A lighter value would vanish from the running totals, and its run would have no mean.
    running_totals(values, np.maximum(weights, 2.0**-80 * len(values)), totals)
    edges = np.array([0, len(values)]) if k == 1 else (yield from _search(totals, values, k)).edges

    firsts = values[edges[:-1]]
    values -= np.repeat(firsts, np.diff(edges))
    values *= weights
    means = firsts + np.add.reduceat(values, edges[:-1]) / np.add.reduceat(weights, edges[:-1])
    return np.ldexp(means, -shift)[:, None]


def _distinct(values: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """New float64 arrays of the sorted values that have weight, and the weight of each."""
    if weights is None:
        values = np.sort(values)
    else:
        values, weights = values[weights > 0], weights[weights > 0]
        order = np.argsort(values)
        values, weights = values[order], weights[order]
    firsts = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))
    if weights is None:
        weights = np.diff(firsts, append=len(values))
    elif len(firsts) < len(values):
        # A fixed order of addition keeps the order of the rows out of the last bits.
        weights = np.add.reduceat(weights[np.lexsort((weights, values))], firsts)
    return values[firsts].astype(np.float64, copy=False), weights.astype(np.float64, copy=False)


def _search(totals: np.ndarray, values: np.ndarray, k: int) -> Work[_Cutting]:
    """Close in on the penalty that gives k runs, for 1 < k < n."""
    n = len(values)
    fewer: _Cutting | None = None
    more = _Cutting(0.0, 0.0, np.arange(n + 1))
    penalty = yield from _first_penalty(totals, values, k)
    on_chord = False
    while True:
        found = yield from _cut(totals, penalty)
        if found.runs == k:
            return found
        is_new = (fewer.runs if fewer else 0) < found.runs < more.runs
        if fewer and on_chord and not is_new:
            return _Cutting(penalty, math.nan, _splice(fewer.edges, more.edges, k))
        fewer, more = (found, more) if found.runs < k else (fewer, found)

        # Inertia falls as 1 / k^2 on smooth data, so the gain from one more cluster as 1 / k^3.
        ratio = found.runs / k
        penalty *= ratio * ratio * ratio
        if fewer is None:
            penalty *= 1 if is_new else _STRIDE
            continue
        # At the chord's slope both ends cost the same, so any cheaper cutting lies between them.
        chord = (fewer.inertia - more.inertia) / (more.runs - fewer.runs)
        if more.penalty == 0:
            on_chord = not is_new and chord <= penalty
        else:
            on_chord = (
                not (is_new and more.penalty < penalty < fewer.penalty)
                or more.runs - fewer.runs < _FEW_RUNS
            )
        if on_chord:
            penalty = min(max(chord, more.penalty), fewer.penalty)
        elif more.penalty == 0 and not is_new:
            penalty /= _STRIDE


def _first_penalty(totals: np.ndarray, values: np.ndarray, k: int) -> Work[float]:
    n = len(values)
    count = n // _THINNING
    if count > 4 * k:
        # Steps even in rank follow the crowd, and steps even in value follow the tails.
        by_value = np.searchsorted(values, np.linspace(values[0], values[-1], count // 2))
        starts = np.union1d(np.arange(0, n, _THINNING), by_value[by_value < n])
        return (yield from _search(totals[np.append(starts, n)], values[starts], k)).penalty
    spread = float(values[n - 1 - n // 8] - values[n // 8])
    return max(float(totals[-1, 0] - totals[0, 0]) * spread * spread / (2 * k**3), 2.0**-900)


def _cut(totals: np.ndarray, penalty: float) -> Work[_Cutting]:
    n = len(totals) - 1
    runs, previous, queue, wins_from = np.zeros((4, n + 1), np.int32)
    inertia, between = np.zeros((2, n + 1))
    ends, open_runs = np.zeros(2, np.int64), np.zeros(2)
    cuts = Cuts(inertia, runs, previous, queue, wins_from, between, ends, open_runs)

    def extend(span: slice) -> None:
        extend_cuts(totals, penalty, span.start, span.stop, cuts)

    yield _PROGRESS
    yield from reporting(map_spans(extend, n, _POSITION_COST, _PROGRESS.message), _PROGRESS)
    edges = [n]
    while edges[-1]:
        edges.append(previous.item(edges[-1]))
    return _Cutting(penalty, float(inertia[n]), np.array(edges[::-1]))


def _splice(fewer: np.ndarray, more: np.ndarray, k: int) -> np.ndarray:
    """k runs from two cuttings that are equally cheap at one penalty, as evenly spaced values give.

    Where a run of `more` lies inside one of `fewer`, swapping their tails costs nothing.
    """
    extra = k - (len(fewer) - 1)
    inside = int(np.argmax(more[extra + 1 : k + 1] <= fewer[1:]))
    return np.concatenate([more[: inside + extra + 1], fewer[inside + 1 :]])
