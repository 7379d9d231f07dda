"""What the page draws: thumbnails, and the colour cloud with the centres of each round."""

import math
from collections.abc import Sequence

import numpy as np

from centroidal.images.census import Census
from centroidal.images.oklab import to_pixels, to_points
from centroidal.images.pixels import channels_of
from centroidal.images.pooling import Cloud, pooled
from centroidal.images.results import Reduction
from centroidal.images.strips import sample_places
from centroidal.kmeans.results import Step
from centroidal.playback import Recording, frame, record
from centroidal.rows.nearest import nearest

_DOTS = 3000
_NO_ROUNDS = "This image needs no rounds: its best colours are found directly."
# OKLab's hues, at each eighth of a turn from the a axis towards the b axis.
_HUES = ("pink", "orange", "yellow", "green", "teal", "sky blue", "blue", "purple")


def thumbnail(grid: np.ndarray, most: int) -> np.ndarray:
    """Every nth pixel each way. Averaging would make colours that the image does not have."""
    stride = math.ceil(math.sqrt(grid.size / most))
    height, width = grid.shape
    top, left = min(stride // 2, height - 1), min(stride // 2, width - 1)
    return np.ascontiguousarray(grid[top::stride, left::stride])


def dots_of(census: Census, position_weight: float) -> Cloud:
    """The image's colours, as few enough points to draw."""
    if position_weight:
        return pooled(sample_places(census, position_weight), _DOTS)
    return pooled(Cloud(to_points(census.colours, not census.is_opaque), census.counts), _DOTS)


def recording(
    dots: Cloud, steps: Sequence[Step], reduction: Reduction, with_alpha: bool
) -> Recording:
    """Lightness runs across. Upwards runs the direction of hue in which the colours differ most."""
    angle, final = _widest_hue(dots), reduction.centers

    def project(points: np.ndarray) -> np.ndarray:
        chroma = points[:, 1] * math.cos(angle) + points[:, 2] * math.sin(angle)
        return np.column_stack([points[:, 0] + 0.5, chroma])

    if steps and steps[-1].moved.shape == final.shape:
        made = record(steps, dots.points, project=project, final_centers=final)
        made["stop"] = "Stopped: each centre is now rounded to the nearest 8-bit colour."
    else:
        only = frame("palette", project(final), nearest(dots.points, final), caption=_NO_ROUNDS)
        made = {"points": project(dots.points), "frames": [only]}
    eighth = round(angle / (math.pi / 4))
    return made | {
        "sizes": dots.weights,
        "point_colours": channels_of(to_pixels(dots.points[:, : 3 + with_alpha]))[:, :3],
        "hues": [_HUES[eighth - 4], _HUES[eighth]],
    }


def _widest_hue(dots: Cloud) -> float:
    """The angle, from 0 to pi, of the main axis of a and b."""
    chroma = dots.points[:, 1:3] - np.average(dots.points[:, 1:3], axis=0, weights=dots.weights)
    a, b = (chroma * np.sqrt(dots.weights)[:, None]).T
    return math.atan2(2 * (a * b).sum(), (a * a - b * b).sum()) / 2 % math.pi
