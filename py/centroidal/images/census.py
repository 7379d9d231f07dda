"""An image's distinct colours and their counts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from centroidal.images.kernels.census import (
    ColourIndex,
    KeySet,
    count_pixels,
    label_pixels,
    mark_pixels,
    number_keys,
)
from centroidal.support.blocks import map_spans
from centroidal.work import Work

_PIXEL_COST = 4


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

        yield from map_spans(label, source.size, _PIXEL_COST, "Mapping pixels", None)
        return indices


def take_census(pixels: np.ndarray) -> Work[Census]:
    flat = pixels.reshape(-1)

    def each(function: Callable[..., Any], *arguments: Any) -> Work[list[Any]]:
        return map_spans(
            lambda span: function(flat[span], *arguments),
            flat.size,
            _PIXEL_COST,
            "Counting colours",
        )

    index = ColourIndex(_empty_set(1 << 24), _empty_set(0))
    is_opaque = all((yield from each(mark_pixels, index)))
    count = number_keys(index.colours)
    if not is_opaque:
        index = ColourIndex(index.colours, _empty_set(256 * count))
        yield from each(mark_pixels, index)
        count = number_keys(index.shades)
    found = np.zeros((count, 2), np.uint32)
    yield from each(count_pixels, index, found.reshape(-1))
    return Census(pixels, found[:, 0].copy(), found[:, 1].astype(np.float64), index)


def _empty_set(n_keys: int) -> KeySet:
    return KeySet(np.zeros(n_keys // 64, np.uint64), np.empty(n_keys // 64, np.int32))
