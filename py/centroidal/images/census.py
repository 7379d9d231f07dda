"""An image's distinct colours and their counts."""

from dataclasses import dataclass

import numpy as np

from centroidal.images.kernels.census import (
    ColourIndex,
    KeySet,
    count_pixels,
    label_pixels,
    mark_pixels,
    number_keys,
)
from centroidal.support.threads import run_parallel, split_range
from centroidal.work import Progress, Work

_BATCH = 1 << 23  # pixels between two reports
_SHARE = 1 << 20  # pixels that are worth a thread


@dataclass(frozen=True)
class Census:
    pixels: np.ndarray  # (height, width) uint32, as `pixels.packed` makes them
    colours: np.ndarray  # (n,) uint32, distinct
    counts: np.ndarray  # (n,) float64
    index: ColourIndex

    @property
    def is_opaque(self) -> bool:
        return self.index.shades.bits.size == 0

    def spread(self, labels: np.ndarray) -> Work[np.ndarray]:
        """Each pixel's label, from one label for each distinct colour."""
        indices = np.empty(self.pixels.shape, np.uint8)
        source, target = self.pixels.reshape(-1), indices.reshape(-1)

        def label(span: slice) -> None:
            label_pixels(source[span], self.index, labels, target[span])

        for start, stop in split_range(source.size, _BATCH):
            yield Progress("Mapping pixels", start / source.size)
            shares = split_range(stop - start, _SHARE)
            run_parallel(label, [slice(start + low, start + high) for low, high in shares])
        return indices


def take_census(pixels: np.ndarray) -> Work[Census]:
    flat = pixels.reshape(-1)
    batches = [flat[start:stop] for start, stop in split_range(flat.size, _BATCH)]
    progress = Progress("Counting colours")

    def mark(index: ColourIndex) -> Work[bool]:
        is_opaque = True
        for batch in batches:
            yield progress
            is_opaque &= mark_pixels(batch, index)
        return is_opaque

    index = ColourIndex(_empty_set(1 << 24), _empty_set(0))
    is_opaque = yield from mark(index)
    count = number_keys(index.colours)
    if not is_opaque:
        index = ColourIndex(index.colours, _empty_set(256 * count))
        yield from mark(index)
        count = number_keys(index.shades)
    found = np.zeros((count, 2), np.uint32)
    for batch in batches:
        yield progress
        count_pixels(batch, index, found.reshape(-1))
    return Census(pixels, found[:, 0].copy(), found[:, 1].astype(np.float64), index)


def _empty_set(n_keys: int) -> KeySet:
    return KeySet(np.zeros(n_keys // 64, np.uint64), np.empty(n_keys // 64, np.int32))
