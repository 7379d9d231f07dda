"""Pixel by pixel, a strip of rows at a time, for when a pixel's place matters to its entry."""

from collections.abc import Iterator

import numpy as np

from centroidal.images.census import Census
from centroidal.images.entries import PaletteEntries
from centroidal.images.kernels.colours import diffuse_errors
from centroidal.images.oklab import to_points
from centroidal.images.pixels import OPAQUE, VISIBLE
from centroidal.images.results import Errors
from centroidal.support.blocks import split_range
from centroidal.work import Progress, Work

STRIP_PIXELS = 1 << 17
_WIDEST_VECTOR = 16


def sample_places(census: Census, position_weight: float, count: int) -> np.ndarray:
    """About `count` evenly spaced visible pixels, as points of colour and position."""
    flat = census.pixels.reshape(-1)
    stride = int(census.counts[census.colours >= VISIBLE].sum()) // count | 1
    places = np.concatenate(
        [
            span.start + np.flatnonzero(flat[span] >= VISIBLE)[::stride]
            for span in split_range(flat.size, 32 * STRIP_PIXELS)
        ]
    )
    rows, columns = np.divmod(places, census.pixels.shape[1])
    return _located(census, flat[places], columns, rows, position_weight)


def map_strips(
    census: Census,
    entries: PaletteEntries,
    indices: np.ndarray,
    position_weight: float,
    dither: bool,
) -> Work[Errors]:
    """Label by position, dither, or both. Without position, `indices` comes in undithered."""
    errors = Errors(entries.colours, not census.is_opaque)
    ditherer = _Ditherer(entries, census) if dither else None
    for top, pixels, points in _strips(census, position_weight):
        yield Progress("Dithering" if dither else "Mapping pixels", top / len(indices))
        start = top * indices.shape[1]
        labels = indices.reshape(-1)[start : start + len(pixels)]
        if position_weight:
            labels[:] = entries.assign(pixels, points)
            # However far a locked colour lies from its segment, it stays as it is.
            for entry, colour in enumerate(entries.colours[: entries.n_fixed]):
                labels[pixels == colour] = entry
        if ditherer:
            ditherer.correct(top, pixels, points, labels)
        errors.add(pixels, points, np.ones(len(pixels)), labels)
    return errors


def _strips(census: Census, position_weight: float) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    height, width = census.pixels.shape
    for span in split_range(height, STRIP_PIXELS // width):
        strip = census.pixels[span]
        if position_weight:
            rows = np.arange(span.start, span.stop)[:, None]
            points = _located(census, strip, np.arange(width), rows, position_weight)
        else:
            points = to_points(strip.reshape(-1), not census.is_opaque)
        yield span.start, strip.reshape(-1), points


def _located(
    census: Census, pixels: np.ndarray, x: np.ndarray, y: np.ndarray, position_weight: float
) -> np.ndarray:
    """Points with two more columns, in which the image's longer side is `position_weight` long."""
    points = to_points(pixels.reshape(-1), not census.is_opaque, spare_columns=2)
    grid = points.reshape(*pixels.shape, points.shape[1])
    scale = position_weight / max(census.pixels.shape)
    grid[..., -2], grid[..., -1] = (x * scale).astype(np.float32), (y * scale).astype(np.float32)
    return points


class _Ditherer:
    """Keeps the error that passes from one strip to the next."""

    def __init__(self, entries: PaletteEntries, census: Census) -> None:
        k, columns = entries.points.shape
        self._colours = entries.colours
        self._entries = np.zeros((columns, k + -k % _WIDEST_VECTOR), np.float32)
        self._entries[:, :k] = entries.points.T
        self._barred = np.full((2, self._entries.shape[1]), np.inf, np.float32)
        self._barred[0, :k] = 0
        self._barred[1, :k][entries.colours >= OPAQUE] = 0
        self._carry = np.zeros((2 * census.pixels.shape[1] + 4, 4 - census.is_opaque), np.float32)

    def correct(self, top: int, pixels: np.ndarray, points: np.ndarray, labels: np.ndarray) -> None:
        # Pixels that are already right stay so, which keeps dots out of logos and backgrounds.
        settled = (pixels == self._colours[labels]) | (pixels < VISIBLE)
        target = np.empty(points.shape[1], np.float32)
        barred = self._barred.reshape(-1)
        diffuse_errors(
            points, pixels, settled, top, self._entries, barred, self._carry, target, labels
        )
