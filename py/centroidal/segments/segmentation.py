"""The outcome of segmenting a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from centroidal.rows.metric import Metric
from centroidal.segments.choosing.verdict import Choice
from centroidal.segments.explaining.profiles import Profile
from centroidal.segments.labelling import Labelling
from centroidal.segments.model import Model
from centroidal.segments.preparing.encoding import Encoded
from centroidal.segments.preparing.learning import Prepared
from centroidal.support.errors import InputError


@dataclass(frozen=True)
class Segmentation:
    labelling: Labelling
    values: Mapping[str, Any]  # the options that it was made with
    columns: tuple[str, ...]  # those that formed it
    inertia: float
    encoded: Encoded  # for topics, a dense sketch of the texts
    centers: np.ndarray  # (k, d) among `encoded.points`; the means, if the method has no centres
    metric: Metric
    traits: list[list[str]]  # what sets each segment apart
    model: Model | None
    choice: Choice | None = None
    prepared: Prepared | None = None  # topics have none
    profiles: Sequence[Profile] = ()
    steps: Sequence[Any] = ()  # `Step`s, or the `Move`s of k-medoids
    device: str = "cpu"
    terms: Sequence[list[str]] = ()  # each topic's, the most typical first

    def named(self, names: Mapping[int, str]) -> "Segmentation":
        """With the user's own names, where those are not empty, in place of the suggested ones."""
        chosen = tuple(names.get(j) or name for j, name in enumerate(self.labelling.names))
        model = self.model and replace(self.model, names=chosen)
        return replace(self, labelling=replace(self.labelling, names=chosen), model=model)

    def require_model(self) -> Model:
        if self.model is None:
            raise no_model(self.values["method"])
        return self.model

    def summary(self) -> dict[str, Any]:
        summary = {**self.labelling.summary(), "columns": self.columns, "inertia": self.inertia}
        return summary | {"traits": self.traits, "choice": self.choice, "device": self.device}


def no_model(method: str) -> InputError:
    return InputError(
        f"The method {method} has no centres to score other rows by, so it gives no model and no "
        "SQL. Use k-means or another method with centres."
    )
