"""Round values of a column, and where they lie once it is prepared."""

import math
from dataclasses import dataclass

import numpy as np

from centroidal.segments.preparing.features import CategoryFeature, Feature, values_of
from centroidal.tables.columns import Column

_MOST_TICKS = 6


@dataclass(frozen=True)
class Tick:
    at: float
    text: str


def ticks_of(feature: Feature, column: Column) -> list[Tick]:
    """For a feature of one coordinate."""
    if isinstance(feature, CategoryFeature):
        places = feature.positions()[:, 0].tolist()
        return [
            Tick(at, level or "blank") for at, level in zip(places, feature.levels, strict=False)
        ]
    if scale := {step.value: step.label for step in reversed(column.spelling.scale or ())}:
        steps = sorted(scale)[:: len(scale) // _MOST_TICKS + 1]
        return [*map(Tick, feature.encode(np.array(steps)).tolist(), map(scale.__getitem__, steps))]
    known = values_of(column)[np.isfinite(values_of(column))]
    low, high = float(known.min()), float(known.max())
    values = _even(low, high)
    if feature.log_unit and len(powers := _powers(low, high)) > 2:
        values = powers
    places = feature.encode(np.array(values)).tolist()
    ticks: list[Tick] = []
    for at, value in zip(places, values, strict=True):
        if not ticks or at - ticks[-1].at >= (places[-1] - places[0]) / (_MOST_TICKS + 1):
            ticks.append(Tick(at, column.spell_round(value)))
    return ticks


def _even(low: float, high: float) -> list[float]:
    if not 1e-300 < (least := high / _MOST_TICKS - low / _MOST_TICKS) < 1e300:
        return [low]
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= least)
    return [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _powers(low: float, high: float) -> list[float]:
    sizes = [float(f"1e{power}") for power in range(-9, 16)]
    return [
        each for each in sorted([0.0, *sizes, *(-size for size in sizes)]) if low <= each <= high
    ]
