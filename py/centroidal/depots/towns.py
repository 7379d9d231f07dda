"""Names for places, from the towns of 15,000 people or more in GeoNames (CC BY 4.0)."""

import functools
import gzip
from pathlib import Path

import numpy as np

from centroidal.depots.geometry import EARTH, nearest_on_earth

DATA = Path(__file__).with_name("data")
_IN_TOWN_KM, _NEAR_KM = 6, 40


class Towns:
    def __init__(self, table: bytes) -> None:
        """From towns.tsv, which the page fetches only when it needs it."""
        cells = table.decode().replace("\n", "\t").split("\t")[4:-1]
        self._names, self._regions = cells[::4], cells[3::4]
        self._points = EARTH.embed(np.array([cells[1::4], cells[2::4]], float).T)

    def nearest(self, coordinates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each place's nearest town, and its distance in km."""
        return nearest_on_earth(EARTH.embed(coordinates), self._points)

    def name(self, coordinates: np.ndarray, units: str, per_km: float) -> list[str]:
        """The nearest town with its region, and with the distance where that is far."""
        names = []
        for row, km in zip(*self.nearest(coordinates), strict=True):
            way = f"{km * per_km:,.0f} {units} from " if km > _NEAR_KM else "Near "
            town, region = self._names[row], self._regions[row]
            is_repeated = town in region and len(region) <= len(town) + len("State of ")
            place = f"{town}, {region}" if region and not is_repeated else town
            names.append((way if km > _IN_TOWN_KM else "") + place)
        return names


@functools.cache
def bundled_towns() -> Towns | None:
    """None in the page, whose Python starts without them."""
    path = DATA / "towns.tsv.gz"
    return Towns(gzip.decompress(path.read_bytes())) if path.exists() else None
