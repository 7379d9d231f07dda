"""A reduced image, and how far it is from its original."""

import math
from dataclasses import dataclass

import numpy as np

from centroidal.images.formats.png import write_png
from centroidal.images.kernels.colours import add_errors
from centroidal.images.oklab import to_points
from centroidal.images.pixels import hex_code
from centroidal.work import finish


@dataclass(frozen=True)
class Reduction:
    """An indexed image. The colour that covers most pixels comes first in `palette`."""

    indices: np.ndarray  # (height, width) uint8
    palette: np.ndarray  # (k, 4) uint8: sRGB and alpha
    shares: np.ndarray  # (k,) of all pixels
    centers: np.ndarray  # (k, d): each entry in the space that was clustered
    error: float  # mean squared OKLab distance of a pixel from its original
    psnr: float  # in decibels, over red, green and blue as seen on black; infinite if unchanged
    n_distinct: int  # colours in the original

    @property
    def hex_codes(self) -> list[str]:
        return [hex_code(colour) for colour in self.palette]

    def to_rgba(self) -> np.ndarray:
        """(height, width, 4) uint8."""
        return self.palette[self.indices]

    def to_png(self) -> bytes:
        """An indexed PNG, at the smallest bit depth that holds the palette."""
        return finish(write_png(self.indices, self.palette))


class Errors:
    """Running totals, for each entry of a palette, over the pixels that were given to it."""

    def __init__(self, palette: np.ndarray, with_alpha: bool) -> None:
        self._palette, self._points = palette, to_points(palette, with_alpha)
        self._totals = np.zeros((len(palette), 3))

    def add(
        self, pixels: np.ndarray, points: np.ndarray, weights: np.ndarray, labels: np.ndarray
    ) -> None:
        add_errors(pixels, points, weights, labels, self._palette, self._points, self._totals)

    @property
    def counts(self) -> np.ndarray:
        return self._totals[:, 0]

    @property
    def squares(self) -> np.ndarray:
        """Each entry's sum of squared OKLab distances."""
        return self._totals[:, 1]

    @property
    def psnr(self) -> float:
        levels = math.fsum(self._totals[:, 2]) / (3 * self.counts.sum())
        return 10 * math.log10(255**4 / levels) if levels else math.inf
