"""What the page draws: thumbnails, and the colour cloud with the centres of each round."""

import math
from collections.abc import Sequence

import numpy as np

from centroidal.images.census import Census
from centroidal.images.oklab import to_pixels
from centroidal.images.pixels import channels_of
from centroidal.images.results import Reduction
from centroidal.images.strips import sample_places
from centroidal.kmeans.results import Step
from centroidal.reports.frames import Recorder, Recording

_DOTS = 4000
_ROUNDED = "Stopped: each centre is rounded to an 8-bit colour, and joins the palette."
_NO_ROUNDS = "This image needs no rounds: its best colours are found directly."
# OKLab's hues, at each eighth of a turn from the a axis towards the b axis.
_HUES = ("pink", "orange", "yellow", "green", "teal", "sky blue", "blue", "purple")


def thumbnail(grid: np.ndarray, most: int) -> np.ndarray:
    """Every nth pixel each way. Averaging would make colours that the image does not have."""
    stride = math.ceil(math.sqrt(grid.size / most))
    height, width = grid.shape
    top, left = min(stride // 2, height - 1), min(stride // 2, width - 1)
    return np.ascontiguousarray(grid[top::stride, left::stride])


def recording(
    census: Census, reduction: Reduction, steps: Sequence[Step], position_weight: float
) -> Recording:
    """Lightness runs across. Upwards runs the direction of hue in which the colours differ most."""
    final, channels = reduction.centers, 4 - census.is_opaque
    dots = np.ascontiguousarray(sample_places(census, position_weight, _DOTS)[:, : final.shape[1]])
    angle = _widest_hue(dots)

    def drawn(values: np.ndarray, name: str) -> dict[str, np.ndarray]:
        points = values.reshape(-1, final.shape[1])
        chroma = points[:, 1] * math.cos(angle) + points[:, 2] * math.sin(angle)
        colours = channels_of(to_pixels(points[:, :channels]))[:, :3]
        return {name: np.column_stack([points[:, 0] + 0.5, chroma]), "rgb": colours}

    recorder, has_rounds = Recorder(dots), steps and steps[-1].moved.shape == final.shape
    if has_rounds:
        recorder.rounds(steps, final)
    else:
        recorder.assigned("palette", final, caption=_NO_ROUNDS)
    eighth = round(angle / (math.pi / 4))
    return drawn(dots, "points") | {
        "frames": [each | drawn(each["centers"], "centers") for each in recorder.frames],
        "stop": _ROUNDED if has_rounds else None,
        "hues": [_HUES[eighth - 4], _HUES[eighth]],
    }


def _widest_hue(points: np.ndarray) -> float:
    """The angle, from 0 to pi, of the main axis of a and b."""
    a, b = (points[:, 1:3] - points[:, 1:3].sum(axis=0) / max(len(points), 1)).T
    return math.atan2(2 * (a * b).sum(), (a * a - b * b).sum()) / 2 % math.pi
