"""From an image's census to its palette and indices."""

import math

import numpy as np

from centroidal.images.census import Census
from centroidal.images.centers import fit_centers, fit_greys
from centroidal.images.entries import PaletteEntries, label_colours, made_opaque, to_entries
from centroidal.images.oklab import to_points
from centroidal.images.options import PaletteSettings
from centroidal.images.pixels import VISIBLE, channels_of, parse_colours
from centroidal.images.pooling import Cloud
from centroidal.images.results import Errors, Reduction
from centroidal.images.strips import STRIP_PIXELS, map_strips, sample_places
from centroidal.support.blocks import split_range
from centroidal.support.errors import InputError
from centroidal.work import Work

_SEGMENT_SAMPLE = 1 << 16  # pixels that stand for the image when their places count


def reduce_census(
    census: Census, settings: PaletteSettings, watch: bool = False
) -> Work[Reduction]:
    """With `watch`, the k-means steps are yielded too, in the space of `oklab.to_points`."""
    locks = np.array(parse_colours(settings.locked), np.uint32)
    colours, with_alpha = census.colours, not census.is_opaque
    cloud = Cloud(to_points(colours, with_alpha), census.counts)
    is_visible = colours >= VISIBLE if with_alpha else np.True_
    # Whatever colours lie under full transparency, one entry serves them all.
    fixed = locks if is_visible.all() else np.append(locks, np.uint32(0))
    _check_room(settings.k, len(locks), len(fixed))

    if exact := _unchanged(colours, locks, fixed, settings.k, with_alpha):
        return (yield from _by_colour(census, cloud, *exact))
    if settings.position_weight:
        entries = yield from _fit_segments(census, locks, fixed, settings, watch)
        indices = np.empty(census.pixels.shape, np.uint8)
    else:
        visible = cloud if is_visible.all() else Cloud(*(part[is_visible] for part in cloud))
        entries = yield from _fit_colours(census, visible, fixed, settings, watch)
        entries, labels = yield from label_colours(entries, colours, cloud)
        if not settings.dither:
            return (yield from _by_colour(census, cloud, entries, labels))
        indices = yield from census.spread(labels)
    errors = yield from map_strips(
        census, entries, indices, settings.position_weight, settings.dither
    )
    order, numbers = _numbering(entries, errors)
    for rows in split_range(len(indices), STRIP_PIXELS // census.pixels.shape[1]):
        indices[rows] = numbers[indices[rows]]
    return _reduction(census, indices, entries, order, errors)


def _check_room(k: int, n_locks: int, n_fixed: int) -> None:
    if n_fixed > k:
        also = ", and transparency takes one more" if n_fixed > n_locks else ""
        remedy = f"Raise k to {n_fixed} or lock fewer." if n_fixed <= 256 else "Lock fewer."
        raise InputError(f"{n_locks} colours are locked{also}, but k is {k}. {remedy}")


def _unchanged(
    colours: np.ndarray, locks: np.ndarray, fixed: np.ndarray, k: int, with_alpha: bool
) -> tuple[PaletteEntries, np.ndarray] | None:
    """The image's own colours as entries, if they fit beside the locks; hidden ones if possible."""
    if (np.count_nonzero(colours >= VISIBLE) if with_alpha else len(colours)) > k:
        return None
    for first, shown in (locks, colours), (fixed, np.where(colours >= VISIBLE, colours, 0)):
        palette = np.concatenate([first, np.setdiff1d(shown, first)])
        if len(palette) <= k:
            order = np.argsort(palette)
            labels = order[np.searchsorted(palette[order], shown)].astype(np.uint8)
            return PaletteEntries(palette, to_points(palette, with_alpha), len(first)), labels
    return None


def _fit_colours(
    census: Census, cloud: Cloud, fixed: np.ndarray, settings: PaletteSettings, watch: bool
) -> Work[PaletteEntries]:
    colours, with_alpha = census.colours, not census.is_opaque
    anchors = to_points(fixed, with_alpha)
    is_grey = len(colours) <= 1 << 16 and not ((colours ^ colours >> 8) & 0xFFFF).any()
    if len(fixed) == settings.k:
        centers = anchors.astype(np.float64)
    elif is_grey and not with_alpha and len(fixed) == 0:
        centers = yield from fit_greys(cloud, settings.k)
    else:
        centers = yield from fit_centers(cloud, settings.k, anchors, settings.seed, watch)
    if with_alpha:
        centers = made_opaque(centers, cloud)
    return to_entries(centers, fixed, with_alpha, is_grey)


def _fit_segments(
    census: Census, locks: np.ndarray, fixed: np.ndarray, settings: PaletteSettings, watch: bool
) -> Work[PaletteEntries]:
    """A lock has no position of its own, so it takes over the segment that is most like it."""
    places = sample_places(census, settings.position_weight, _SEGMENT_SAMPLE)
    cloud, n_clear = Cloud(places, np.ones(len(places))), len(fixed) - len(locks)
    origin = np.zeros((1, cloud.points.shape[1]))
    k = settings.k - n_clear
    centers = yield from fit_centers(cloud, k, origin[:0], settings.seed, watch)
    if not census.is_opaque:
        centers = made_opaque(centers, cloud)
    n_spare = max(n_clear, len(fixed) - len(centers))
    centers = np.concatenate([centers, origin.repeat(n_spare, axis=0)])
    return to_entries(centers, fixed, not census.is_opaque)


def _by_colour(
    census: Census, cloud: Cloud, entries: PaletteEntries, labels: np.ndarray
) -> Work[Reduction]:
    errors = Errors(entries.colours, not census.is_opaque)
    errors.add(census.colours, *cloud, labels)
    order, numbers = _numbering(entries, errors)
    indices = yield from census.spread(numbers.take(labels))
    return _reduction(census, indices, entries, order, errors)


def _numbering(entries: PaletteEntries, errors: Errors) -> tuple[np.ndarray, np.ndarray]:
    """The entries that stay, largest first, and each entry's place among them."""
    order = np.lexsort((entries.colours, -errors.counts))
    order = order[(errors.counts[order] > 0) | (order < entries.n_fixed)]
    numbers = np.zeros(len(entries.colours), np.uint8)
    numbers[order] = np.arange(len(order))
    return order, numbers


def _reduction(
    census: Census, indices: np.ndarray, entries: PaletteEntries, order: np.ndarray, errors: Errors
) -> Reduction:
    return Reduction(
        indices,
        channels_of(entries.colours[order]),
        errors.counts[order] / indices.size,
        entries.points[order],
        math.fsum(errors.squares) / indices.size,
        errors.psnr,
        len(census.colours),
    )
