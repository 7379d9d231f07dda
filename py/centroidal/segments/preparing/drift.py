"""Whether a later file's values still lie where a model's training values did."""

import math
from collections.abc import Sequence

import numpy as np

from centroidal.segments.preparing.features import Feature, NumberFeature, values_of
from centroidal.support.wording import listed
from centroidal.tables.columns import Column

# In the training rows' standard deviations: the mean's move, and what chance adds for one row.
_FAR, _CHANCE = 1.0, 4.0
_WIDER = 3.0


def drift_warnings(features: Sequence[Feature], columns: Sequence[Column]) -> list[str]:
    drifted = []
    for feature, column in zip(features, columns, strict=True):
        if not isinstance(feature, NumberFeature) or not feature.spread:
            continue
        values = values_of(column)
        with np.errstate(over="ignore", invalid="ignore"):
            scores = (feature.encode(values) - feature.fill) / feature.spread
            shift, width = abs(scores.mean()), math.sqrt(np.square(scores).mean())
        chance = _CHANCE / math.sqrt(len(scores))
        if shift > _FAR + chance or width > _WIDER + chance:
            drifted.append(column.name)
    if not drifted:
        return []
    return [
        f"The values of {listed(drifted)} lie far from those that the model was trained on. "
        "Check their units, or segment this file anew."
    ]
