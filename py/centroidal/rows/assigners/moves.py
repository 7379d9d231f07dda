"""What an assigner hands back: the rows that switch, and what finding them cost."""

from typing import NamedTuple

import numpy as np

from centroidal.rows.assigners.kernels import boxes
from centroidal.rows.kernels.sums import Moves


class Switches(NamedTuple):
    n_moves: int
    n_distances: int


def empty_moves(n_rows: int) -> Moves:
    # Kernels write a whole block of labels past the last move.
    return Moves(*np.empty((2, n_rows + boxes.BLOCK), np.int32))
