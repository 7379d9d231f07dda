"""Spherical k-means: on rows of length one, the nearest centre is the one of greatest cosine."""

import numpy as np

from centroidal.kmeans.sweeps import LabelledSweep
from centroidal.kmeans.tally import Cost, Means, Tally
from centroidal.rows.kernels.distances import scale_to_unit
from centroidal.work import Work


def unit_rows(points: np.ndarray) -> np.ndarray:
    """A copy with every row scaled to length one. A row of zeros stays so."""
    units = np.empty_like(points)
    scale_to_unit(points, units)
    return units


class SphericalTally(Tally):
    def means(self, centers: np.ndarray) -> Means:
        means = super().means(centers)
        # Rows that cancel out have no direction, and any is as good as the old one.
        directed = means.centers.any(axis=1, keepdims=True)
        return means._replace(centers=np.where(directed, unit_rows(means.centers), centers))


class SphericalSweep:
    """Keeps the centres of another sweep on the unit sphere."""

    def __init__(self, sweep: LabelledSweep) -> None:
        self._sweep = sweep

    def assign(self, centers: np.ndarray) -> Work[Tally]:
        return SphericalTally(**vars((yield from self._sweep.assign(centers))))

    def measure(self, centers: np.ndarray, n_farthest: int = 0) -> Work[Cost]:
        return self._sweep.measure(centers, n_farthest)

    def read_labels(self) -> Work[np.ndarray]:
        return self._sweep.read_labels()
