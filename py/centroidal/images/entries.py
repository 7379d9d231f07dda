"""From centres to palette entries: 8-bit colours that keep locks and opacity, and all get used."""

from dataclasses import dataclass

import numpy as np

from centroidal.images.oklab import to_pixels, to_points
from centroidal.images.pixels import OPAQUE, VISIBLE
from centroidal.images.pooling import Cloud
from centroidal.rows.assign import nearest, squared_to_own
from centroidal.rows.sampling import highest
from centroidal.support.blocks import map_spans
from centroidal.work import Work

_FULL_ALPHA = 0.5  # in the fourth column of a point


@dataclass(frozen=True)
class PaletteEntries:
    """The first `n_fixed` are the locked colours and, if needed, full transparency."""

    colours: np.ndarray  # (k,) uint32
    points: np.ndarray  # (k, d) float64: each colour's point, then any position
    n_fixed: int

    def assign(self, pixels: np.ndarray, points: np.ndarray) -> np.ndarray:
        """The nearest entry to each pixel, among those that keep it opaque or transparent."""
        labels = nearest(points, self.points).astype(np.uint8)
        if (is_opaque := self.colours >= OPAQUE).all():
            return labels
        if len(faded := np.flatnonzero((pixels >= OPAQUE) & ~is_opaque[labels])):
            solid = np.flatnonzero(is_opaque)
            labels[faded] = solid[nearest(points[faded], self.points[solid])]
        labels[pixels < VISIBLE] = np.argmin(self.colours)
        return labels

    def recoloured(
        self, which: np.ndarray, colours: np.ndarray, with_alpha: bool
    ) -> "PaletteEntries":
        changed, points = self.colours.copy(), self.points.copy()
        changed[which] = colours
        points[which, : 3 + with_alpha] = to_points(colours, with_alpha)
        return PaletteEntries(changed, points, self.n_fixed)


def to_entries(
    centers: np.ndarray, fixed: np.ndarray, with_alpha: bool, is_grey: bool = False
) -> PaletteEntries:
    """Round the centres to colours. Each `fixed` colour takes over the centre most like it."""
    channels = 3 + with_alpha
    order = list(range(len(centers)))
    for done, point in enumerate(to_points(fixed, with_alpha)):
        gaps = centers[order[done:], :channels] - point
        order.insert(done, order.pop(done + int((gaps * gaps).sum(axis=1).argmin())))
    points = centers[order]
    colours = to_pixels(points[:, :channels], is_grey)
    colours[: len(fixed)] = fixed
    points[:, :channels] = to_points(colours, with_alpha)
    return PaletteEntries(colours, points, len(fixed))


def made_opaque(centers: np.ndarray, cloud: Cloud) -> np.ndarray:
    """Give full alpha to the centres that opaque pixels cannot do without.

    A cluster's opaque members must either take their centre with them or leave for an opaque one,
    and the choice that adds less error is made.
    """
    points, weights = cloud
    labels, k = nearest(points, centers), len(centers)
    solid = np.flatnonzero(points[:, 3] == _FULL_ALPHA)
    if len(solid) == 0:
        return centers
    total, held = np.bincount(labels, weights, k), np.bincount(labels[solid], weights[solid], k)
    is_free = centers[:, 3] > _FULL_ALPHA / 512  # the transparent entry stays as it is
    is_opaque = is_free & (2 * held >= total)
    is_opaque[np.where(is_free, held + centers[:, 3], -1).argmax()] = True
    raised = centers.copy()
    raised[:, 3] = _FULL_ALPHA

    leaving = solid[~is_opaque[labels[solid]]]
    if len(leaving):
        members, homes = points[leaving], raised[is_opaque]
        added = squared_to_own(members, homes, nearest(members, homes))
        added -= squared_to_own(members, centers, labels[leaving])
        rise = _FULL_ALPHA - centers[:, 3]
        is_opaque |= is_free & (
            np.bincount(labels[leaving], added * weights[leaving], k) > total * rise * rise
        )
    return np.where(is_opaque[:, None], raised, centers)


def label_colours(
    entries: PaletteEntries, colours: np.ndarray, cloud: Cloud
) -> Work[tuple[PaletteEntries, np.ndarray]]:
    """Label the distinct `colours`, of which there are more than entries.

    Centres can round to the same colour. An entry that is left without pixels moves to the colour
    that is served worst, which lowers the error, so the loop ends.
    """
    k, with_alpha = len(entries.colours), cloud.points.shape[1] == 4
    labels = np.empty(len(colours), np.uint8)

    def match(span: slice) -> None:
        labels[span] = entries.assign(colours[span], cloud.points[span])

    while True:
        yield from map_spans(match, len(colours), max(k, 32) / 2, "Matching colours")
        is_idle = np.ones(k, bool)
        is_idle[labels] = is_idle[: entries.n_fixed] = False
        if not is_idle.any():
            return entries, labels
        idle = np.flatnonzero(is_idle)
        errors = squared_to_own(cloud.points, entries.points, labels.astype(np.int32))
        errors *= cloud.weights
        entries = entries.recoloured(idle, colours[highest(errors, len(idle))], with_alpha)
