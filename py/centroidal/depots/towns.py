"""Names for places, from the towns of 15,000 people or more in GeoNames (CC BY 4.0)."""

import functools
import gzip
from pathlib import Path

import numpy as np

from centroidal.depots.geometry import EARTH, nearest_sites

DATA = Path(__file__).with_name("data")
_IN_TOWN_KM, _NEAR_KM = 6, 40


class Towns:
    def __init__(self, packed: bytes) -> None:
        """From data/towns.tsv.gz, which the page fetches only when it needs it."""
        cells = gzip.decompress(packed).decode().replace("\n", "\t").split("\t")[4:-1]
        self._names = cells[::4]
        self._points = EARTH.embed(np.array([cells[1::4], cells[2::4]], float).T)

    def name(self, coordinates: np.ndarray, units: str, per_km: float) -> list[str]:
        """Each place's nearest town, with the distance where that is far."""
        places, names = EARTH.embed(coordinates), []
        for place, row in zip(places, nearest_sites(places, self._points)[:, 0], strict=True):
            km = EARTH.distances(place[None], self._points[[row]])[0, 0] * EARTH.radius
            way = f"{km * per_km:,.0f} {units} from " if km > _NEAR_KM else "Near "
            names.append((way if km > _IN_TOWN_KM else "") + self._names[row])
        return names


@functools.cache
def bundled_towns() -> Towns:
    return Towns((DATA / "towns.tsv.gz").read_bytes())
