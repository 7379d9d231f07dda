"""Whether latitudes and longitudes are in degrees, or in radians as scikit-learn takes them.

Radians that were read as degrees would all lie in the open sea off West Africa.
"""

import numpy as np

from centroidal.rows.metric import HAVERSINE, Metric
from centroidal.support.errors import InputError

# A quarter, a half and a whole turn, with room for rounding to a few decimals.
_QUARTER, _HALF, _WHOLE = 1.571, 3.142, 6.284


def _is_within(places: np.ndarray, limits: tuple[float, float]) -> bool:
    return places.shape[1] == 2 and bool((np.abs(places) <= limits).all())


def look_like_radians(places: np.ndarray) -> bool:
    return _is_within(places, (_QUARTER, _WHOLE))


def are_radians(places: np.ndarray) -> bool:
    """As `look_like_radians`, after refusing radians whose longitude comes first."""
    if look_like_radians(places):
        return True
    if _is_within(places, (_HALF, _QUARTER)):
        row = int(np.abs(places[:, 0]).argmax())
        raise InputError(
            f"X seems to be in radians, but the latitude in row {row}, {places[row, 0]:g}, is past "
            "the pole. Give latitude, then longitude."
        )
    return False


def as_degrees(radians: np.ndarray) -> np.ndarray:
    degrees = radians.astype(np.float64) / np.pi * 180
    return np.where(np.isfinite(degrees), degrees.clip((-90, -360), (90, 360)), degrees)


def degree_warnings(places: np.ndarray, metric: Metric) -> tuple[str, ...]:
    """A warning for places that are read as degrees, if they look like radians."""
    if not (metric == HAVERSINE and look_like_radians(places) and places.any()):
        return ()
    return (
        "These places were read as degrees, and so lie in the sea off West Africa. If they are in "
        "radians, convert them to degrees.",
    )
