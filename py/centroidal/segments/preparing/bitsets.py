"""Sets of a sample's rows, a bit for each."""

import numpy as np


def as_bits(marked: np.ndarray) -> np.ndarray:
    """Along the last axis, in words of 64."""
    room = np.zeros((*marked.shape[:-1], -(-marked.shape[-1] // 64) * 64), bool)
    room[..., : marked.shape[-1]] = marked
    return np.packbits(room, axis=-1).view(np.uint64)


def count_rows(bits: np.ndarray) -> np.ndarray:
    return np.bitwise_count(bits).sum(axis=-1, dtype=np.int32)
