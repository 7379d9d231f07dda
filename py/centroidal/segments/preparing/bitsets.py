"""Sets of a sample's rows, a bit for each."""

import numpy as np

from centroidal.segments.kernels.tallies import count_shared


def as_bits(marked: np.ndarray) -> np.ndarray:
    """Along the last axis, in words of 64."""
    room = np.zeros((*marked.shape[:-1], -(-marked.shape[-1] // 64) * 64), bool)
    room[..., : marked.shape[-1]] = marked
    return np.packbits(room, axis=-1).view(np.int64)


def count_rows(bits: np.ndarray) -> int:
    return int(shared_rows(bits[None], bits)[0, 0])


def shared_rows(sets: np.ndarray, *others: np.ndarray) -> np.ndarray:
    """For each of `others`, how many of its rows each of `sets` has."""
    counts = np.empty((len(others), len(sets)), np.int32)
    count_shared(np.array(others), sets, counts)
    return counts
