"""Between pixels and points in OKLab (Björn Ottosson, 2020), with the same bits in any runtime."""

import itertools

import numpy as np

from centroidal.images.kernels.colours import place_colours

# Rounding to float32 removes the last bits, in which maths libraries differ.
_LINEAR = np.array(
    [v / 12.92 if v <= 0.04045 else ((v + 0.055) / 1.055) ** 2.4 for v in np.arange(256) / 255],
    np.float32,
)
_CONES_FROM_LAB = np.array(
    [
        [1, 0.3963377774, 0.2158037573],
        [1, -0.1055613458, -0.0638541728],
        [1, -0.0894841775, -1.2914855480],
    ]
)
_LIGHT_FROM_CONES = np.array(
    [
        [4.0767416621, -3.3077115913, 0.2309699292],
        [-1.2684380046, 2.6097574011, -0.3413193965],
        [-0.0041960863, -0.7034186147, 1.7076147010],
    ]
)
_CORNERS = np.array([r | g << 8 | b << 16 for r, g, b in itertools.product((0, 1), repeat=3)])


def to_points(pixels: np.ndarray, with_alpha: bool, spare_columns: int = 0) -> np.ndarray:
    """(n, 3) or (n, 4) float32: see `place_colours`. A transparent pixel is at the origin."""
    points = np.empty((len(pixels), 3 + with_alpha + spare_columns), np.float32)
    place_colours(pixels, _LINEAR, with_alpha, points)
    return points


def to_pixels(points: np.ndarray, is_grey: bool = False) -> np.ndarray:
    """For each point, the closest in OKLab of the eight 8-bit colours, or two greys, around it."""
    with_alpha = points.shape[1] == 4
    lab, alpha = points[:, :3].astype(np.float64), np.full(len(points), 255.0)
    if with_alpha:
        alpha = np.clip(np.rint(points[:, 3] * 510.0), 1, 255)
        lab /= alpha[:, None] / 255
    lab[:, 0] += 0.5
    cones = _transformed(lab, _CONES_FROM_LAB)
    light = _transformed(cones * cones * cones, _LIGHT_FROM_CONES)
    below = np.searchsorted(_LINEAR[1:255], light, side="right").astype(np.int64)
    below, steps = (below[:, [1, 1, 1]], _CORNERS[::7]) if is_grey else (below, _CORNERS)
    corner = below[:, 0] | below[:, 1] << 8 | below[:, 2] << 16 | alpha.astype(np.int64) << 24
    around = (corner[:, None] + steps).astype(np.uint32)
    gaps = to_points(around.reshape(-1), with_alpha).reshape(*around.shape, points.shape[1])
    gaps = gaps - points[:, None]
    return around[np.arange(len(points)), (gaps * gaps).sum(axis=2).argmin(axis=1)]


def _transformed(rows: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """`rows @ matrix.T`, whose last bits would depend on the BLAS."""
    return rows[:, :1] * matrix[:, 0] + rows[:, 1:2] * matrix[:, 1] + rows[:, 2:] * matrix[:, 2]
