"""The cheapest way to cut sorted values into runs, when every run costs its inertia plus a penalty.

Position j is the gap before value j. A later cut that beats an earlier one at some position beats
it from there on, so the cuts that may still win form a queue (Galil and Giancarlo). No inertia is
taken from a sum of squares, which would cancel far from zero: each is built up from the cost of
joining two neighbouring runs, which needs only their weights and means.
"""

from typing import NamedTuple

from centroidal.rows.kernels.sums import two_sum
from centroidal.support.compiler.arrays import F64, I32, I64, F64x2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import at, put


class Cuts(NamedTuple):
    """The search so far. All but the last two have an entry for each position."""

    inertia: F64  # of the best runs up to here
    runs: I32  # how many those are
    previous: I32  # where the last of them starts
    queue: I32  # cuts that may still win
    wins_from: I32  # for each queued cut, the position at which it overtakes the one before
    between: F64  # for each queued cut, the inertia of the values since the one before
    ends: I64  # (2,) the queue's front and back
    open_runs: F64  # (2,) the inertia of the values since the front cut, and since the back one


@inline
def _accumulate(totals: F64x2, source: int, target: int, column: int, term: float) -> None:
    """Add `term` to a sum that is kept with its rounding error."""
    high, low = two_sum(at(totals, 4 * source + column), at(totals, 4 * source + column + 1), term)
    put(totals, 4 * target + column, high)
    put(totals, 4 * target + column + 1, low)


@kernel
def running_totals(values: F64, weights: F64, totals: F64x2) -> None:
    """Fill zeroed `totals` (n + 1, 4) with the weight and the moment up to each position.

    They run outwards from the median, so that an outlier spoils no total but its own.
    """
    middle = len(values) // 2
    origin = values[middle]
    for i in range(middle, len(values)):
        _accumulate(totals, i, i + 1, 0, at(weights, i))
        _accumulate(totals, i, i + 1, 2, at(weights, i) * (at(values, i) - origin))
    for i in range(middle - 1, -1, -1):
        _accumulate(totals, i + 1, i, 0, -at(weights, i))
        _accumulate(totals, i + 1, i, 2, at(weights, i) * (origin - at(values, i)))


@inline
def _span(totals: F64x2, start: int, stop: int, column: int) -> float:
    first, last = 4 * start + column, 4 * stop + column
    return (at(totals, last) - at(totals, first)) + (at(totals, last + 1) - at(totals, first + 1))


@inline
def _joining(totals: F64x2, start: int, cut: int, stop: int) -> float:
    """How much inertia grows when the runs on both sides of `cut` become one."""
    if start == cut or cut == stop:
        return 0.0
    left, right = _span(totals, start, cut, 0), _span(totals, cut, stop, 0)
    apart = _span(totals, cut, stop, 2) * left - _span(totals, start, cut, 2) * right
    return apart * apart / (left * right * (left + right))


@inline
def _wins(totals: F64x2, cut: int, stop: int, left: float, mean: float, handicap: float) -> bool:
    """Whether joining a run of weight `left` to the one from `cut` to `stop` costs `handicap`."""
    right = _span(totals, cut, stop, 0)
    apart = _span(totals, cut, stop, 2) - mean * right
    return left * apart * apart >= handicap * (left + right) * right


@inline
def _first_win(
    totals: F64x2, cut: int, losing: int, left: float, mean: float, handicap: float
) -> int:
    """Doubling steps and then halving ones, because the answer is usually close to `losing`."""
    last, stride = len(totals) - 1, 1
    winning = losing + 1
    while not _wins(totals, cut, winning, left, mean, handicap):
        losing, stride = winning, 2 * stride
        winning = min(losing + stride, last)
    while winning - losing > 1:
        middle = (losing + winning) >> 1
        if _wins(totals, cut, middle, left, mean, handicap):
            winning = middle
        else:
            losing = middle
    return winning


@kernel
def extend_cuts(totals: F64x2, penalty: float, start: int, stop: int, cuts: Cuts) -> None:
    """Solve the positions after `start` up to `stop`. At `start` 0, `cuts` is all zeros."""
    inertia, runs, previous, queue, wins_from, between, ends, open_runs = cuts
    last = len(totals) - 1
    front, back, since_front, since_back = ends[0], ends[1], open_runs[0], open_runs[1]
    for here in range(start + 1, stop + 1):
        # The front moves on before the next value joins, which may be far enough to swamp the rest.
        while front < back and at(wins_from, front + 1) <= here:
            front += 1
            since_front -= at(between, front)
            since_front -= _joining(totals, at(queue, front - 1), at(queue, front), here - 1)
        best = at(queue, front)
        since_back += _joining(totals, at(queue, back), here - 1, here)
        since_front += _joining(totals, best, here - 1, here)
        if front == back:
            since_front = since_back
        put(inertia, here, at(inertia, best) + since_front)
        put(runs, here, at(runs, best) + 1)
        put(previous, here, best)

        while here < last:
            rival = at(queue, back)
            left = _span(totals, rival, here, 0)
            mean = _span(totals, rival, here, 2) / left
            handicap = at(inertia, here) - at(inertia, rival) - since_back
            handicap += penalty * (at(runs, here) - at(runs, rival))
            position = max(at(wins_from, back), here + 1)
            if not _wins(totals, here, position, left, mean, handicap):
                if not _wins(totals, here, last, left, mean, handicap):
                    break
                position = _first_win(totals, here, position, left, mean, handicap)
            elif back > front:
                since_back += at(between, back) + _joining(totals, at(queue, back - 1), rival, here)
                back -= 1
                continue
            back += 1
            put(queue, back, here)
            put(wins_from, back, position)
            put(between, back, since_back)
            since_back = 0.0
            break
    ends[0], ends[1], open_runs[0], open_runs[1] = front, back, since_front, since_back
