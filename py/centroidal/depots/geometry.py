"""The two spaces that customers live in: the Earth as a sphere, and a plane."""

from dataclasses import dataclass

import numpy as np

from centroidal.depots.kernels.siting import distance_table, shortlist_sites
from centroidal.rows.metric import EUCLIDEAN, HAVERSINE, Metric
from centroidal.support.kernels import portable


@dataclass(frozen=True)
class Space:
    """Users give *coordinates* (n, 2). Searches work on *points* (n, 3), where both are alike."""

    sphere: bool
    axes: tuple[str, str]
    radius: float  # turns a distance between points into km, or into the plane's own unit

    @property
    def metric(self) -> Metric:
        return HAVERSINE if self.sphere else EUCLIDEAN

    def embed(self, coordinates: np.ndarray) -> np.ndarray:
        if self.sphere:
            return portable.unit_vectors(*coordinates.T)
        return np.column_stack([coordinates, np.zeros(len(coordinates))])

    def coordinates(self, points: np.ndarray) -> np.ndarray:
        """Degrees are rounded to a tenth of a millimetre, which gives a customer's own back."""
        if not self.sphere:
            return points[:, :2].copy()
        return np.round(np.column_stack(portable.coordinates(points)), 9) + 0.0

    def project(self, points: np.ndarray) -> np.ndarray:
        """Bring averages of points back into the space."""
        if not self.sphere:
            return points
        return points / np.sqrt((points * points).sum(axis=1, keepdims=True))

    def distances(self, places: np.ndarray, points: np.ndarray) -> np.ndarray:
        """A row for each place. On the sphere they are angles."""
        table = np.empty((len(places), len(points)))
        distance_table(places, points, self.sphere, table)
        return table


EARTH = Space(True, ("lat", "lon"), 6371.0088)  # the mean radius
PLANE = Space(False, ("x", "y"), 1.0)


def nearest_sites(places: np.ndarray, sites: np.ndarray, count: int = 1) -> np.ndarray:
    """For each place, the rows of its `count` nearest sites, nearest first."""
    shortlists = np.empty((len(places), min(count, len(sites))), np.int32)
    shortlist_sites(places, sites, np.empty(shortlists.shape[1]), shortlists)
    return shortlists


def nearest_on_earth(places: np.ndarray, sites: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each place's nearest site, and its distance in km."""
    rows = nearest_sites(places, sites)[:, 0]
    return rows, EARTH.distances(places, sites[rows]).diagonal() * EARTH.radius
