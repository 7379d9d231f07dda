"""A segment's centre in its columns' own units, by which a name finds it in any later run."""

import math
from collections.abc import Mapping, Sequence
from typing import TypedDict

import numpy as np

from centroidal.segments.segmentation import Segmentation

_MOST_FEATURES = 24  # the most telling; more would only add noise
# A name goes to a centre within this share of the way to the old centre's nearest neighbour.
# Two equal segments that merge meet at a half, and then neither name fits.
_SHARE_OF_GAP = 0.45
_FURTHEST = 0.5  # in deviations, however far off that neighbour was


class Portrait(TypedDict):
    features: list[str]
    center: list[float]
    deviations: list[float]
    reach: float


class _Centers:
    """Every segment's value of each feature: a column's mean, a level's share or a term's rank."""

    def __init__(self, segmentation: Segmentation) -> None:
        self._k, self._terms = len(segmentation.centers), segmentation.terms
        self._values: dict[str, np.ndarray] = {}
        self._deviations: dict[str, float] = {}
        self._forming: list[str] = []
        for profile in segmentation.profiles:
            for measure in profile.measures:
                feature = profile.column + ("" if measure.level is None else f"={measure.level}")
                self._values[feature] = values = np.array(measure.values)
                known, span = values[np.isfinite(values)], float(np.ptp(measure.effects))
                self._deviations[feature] = (float(np.ptp(known)) / span if span else 0) or 1.0
                self._forming += [feature] * profile.forms
        for j, terms in enumerate(self._terms):
            for rank, term in enumerate(terms, 1):
                self._values.setdefault(term, np.zeros(self._k))[j] = 1 / math.sqrt(rank)

    def portrait(self, j: int) -> Portrait:
        offered = self._terms[j] if self._terms else self._forming
        features = [each for each in offered if np.isfinite(self._values[each][j])][:_MOST_FEATURES]
        portrait = Portrait(
            features=features,
            center=[float(self._values[each][j]) for each in features],
            deviations=[self._deviations.get(each, 1.0) for each in features],
            reach=0.0,
        )
        gap = np.delete(self.distances(portrait), j).min(initial=np.inf)
        portrait["reach"] = min(_SHARE_OF_GAP * float(gap), _FURTHEST)
        return portrait

    def distances(self, portrait: Portrait) -> np.ndarray:
        """Root mean squares, in deviations. Infinite if most of its features are unknown here."""
        absent = np.zeros(self._k) if self._terms else np.full(self._k, np.nan)
        values = np.array([self._values.get(each, absent) for each in portrait["features"]])
        gaps = (values.reshape(-1, self._k).T - portrait["center"]) / portrait["deviations"]
        known = np.isfinite(gaps).sum(axis=1)
        squares = np.nansum(gaps * gaps, axis=1) / np.maximum(known, 1)
        return np.where(2 * known >= gaps.shape[1], np.sqrt(squares), np.inf)


def portraits(segmentation: Segmentation, count: int) -> list[Portrait]:
    """Of the first `count` segments."""
    centers = _Centers(segmentation)
    return [centers.portrait(j) for j in range(min(count, len(segmentation.centers)))]


def recognised(
    segmentation: Segmentation, given: Sequence[Portrait]
) -> tuple[list[int | None], Mapping[int, int]]:
    """The segment that each portrait fits, if any; and for those segments, the best fit."""
    centers, fitted = _Centers(segmentation), list[int | None]()
    best: dict[int, tuple[float, int]] = {}
    for number, portrait in enumerate(given):
        distances = centers.distances(portrait)
        j = int(distances.argmin())
        fitted.append(j if distances[j] <= portrait["reach"] else None)
        if fitted[-1] is not None and distances[j] <= best.get(j, (np.inf,))[0]:
            best[j] = float(distances[j]), number
    return fitted, {j: number for j, (_, number) in best.items()}
