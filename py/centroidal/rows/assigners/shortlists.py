"""Roughly the nearest few of many centres, with the same answer in every runtime."""

import numpy as np

from centroidal.rows.assigners.choice import row_cost
from centroidal.rows.assigners.codes import empty_targets, empty_tile
from centroidal.rows.assigners.kernels.grouped import shortlist_targets
from centroidal.rows.assigners.kernels.tiles import ROWS
from centroidal.support.blocks import map_spans
from centroidal.support.compiler.lanes import LANES
from centroidal.work import Work

# With so many places, few of the nearest centres have to share one.
_FEWEST_PLACES, _PLACES_AN_ENTRY = 512, 16
_LONGEST_CODE = 1400  # so that three times its square, with the rounding, is exact in float32


def shortlists_of(
    places: np.ndarray, centers: np.ndarray, width: int, n_threads: int | None
) -> Work[np.ndarray]:
    """(places, width) int32."""
    (k, d), origin = centers.shape, centers.mean(axis=0)
    offsets = [each - origin for each in (places, centers)]
    longest = max(float(np.sqrt(np.square(each).sum(axis=1).max())) for each in offsets)
    own, theirs = (np.rint(each * (_LONGEST_CODE / (longest or 1))) for each in offsets)
    targets, codes = empty_targets(k, d), np.zeros((len(places) + LANES, (d + 1) // 2), np.int32)
    codes.view(np.int16)[: len(own), :d], targets.codes.view(np.int16)[:k, :d] = own, theirs
    targets.steps[:k], targets.squares[:k] = 1, np.square(theirs).sum(axis=1)
    found = np.empty((len(places), width), np.int32)
    n_places = min(k, max(_FEWEST_PLACES, _PLACES_AN_ENTRY * width))

    def fill(span: slice) -> None:
        rows = np.arange(span.start, span.stop + 2 * ROWS, dtype=np.int32).clip(0, len(own) - 1)
        filled, minima = np.empty(ROWS, np.int32), np.empty((n_places, ROWS), np.float32)
        shortlist_targets(codes, rows, targets, empty_tile(targets, d), filled, minima, found[span])

    yield from map_spans(fill, len(places), row_cost(d + 100, k), "Finding near centres", n_threads)
    return found
