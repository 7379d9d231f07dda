"""The outcome of segmenting a table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from centroidal.rows.metric import Metric
from centroidal.rows.pieces import Pieces
from centroidal.segments.choosing.sweep import Scan
from centroidal.segments.choosing.verdict import Choice
from centroidal.segments.explaining.cards import Card
from centroidal.segments.explaining.outcome import OutcomeFigures
from centroidal.segments.explaining.profiles import Profile
from centroidal.segments.explaining.silhouettes import Silhouettes, find_silhouettes
from centroidal.segments.labelling import Labelling
from centroidal.segments.model import CenterModel, Model
from centroidal.segments.preparing.encoding import Encoded
from centroidal.segments.preparing.learning import Prepared
from centroidal.segments.topics.describing import Theme, Trend
from centroidal.support.errors import InputError
from centroidal.support.wording import counted, listed
from centroidal.work import Work

_MOST_WEIGHTS = 30


@dataclass(frozen=True)
class Segmentation:
    labelling: Labelling
    values: Mapping[str, Any]  # the options that it was made with
    columns: tuple[str, ...]  # those that formed it
    inertia: float
    encoded: Encoded  # topics have no `points`
    centers: np.ndarray  # (k, d) among `encoded.points`; the means, if the method has no centres
    metric: Metric
    cards: Sequence[Card]
    model: Model | None
    choice: Choice | None = None
    scan: Scan | None = None  # behind the choice
    silhouettes: Silhouettes | None = None  # if they have been measured
    outcome: OutcomeFigures | None = None
    prepared: Prepared | None = None  # topics have none
    profiles: Sequence[Profile] = ()
    steps: Sequence[Any] = ()  # `Step`s, or the `Move`s of k-medoids
    device: str = "cpu"
    terms: Sequence[list[str]] = ()  # each topic's, the most typical first
    themes: Sequence[Theme] = ()
    trend: Trend | None = None
    sketch: Callable[[np.ndarray], Work[np.ndarray]] | None = None  # these texts, as dense rows
    texts: Sequence[str] = ()  # as written, for every row of the table
    column_weights: Mapping[str, float] = field(default_factory=dict)  # that the method learnt

    @property
    def traits(self) -> list[Sequence[str]]:
        return [card.traits for card in self.cards]

    @property
    def pieces(self) -> Pieces | None:
        return self.model.pieces if isinstance(self.model, CenterModel) else None

    def as_seen(self, points: np.ndarray) -> np.ndarray:
        """Prepared rows or centres, in the columns as the method weighs them."""
        return self.pieces.scaled(points) if self.pieces else points

    @property
    def remarks(self) -> list[str]:
        """Why a column counts for less than its user may expect."""
        remarks = column_remarks(self.prepared) if self.prepared else []
        if kept := [
            f"{name} ({weight:.2f})" for name, weight in self.column_weights.items() if weight
        ]:
            remarks.append(
                f"Of {counted(len(self.column_weights), 'column')}, these tell the segments apart, "
                f"with their weights: {listed(kept, _MOST_WEIGHTS)}."
            )
        return remarks

    def measure_silhouettes(self) -> Work[Silhouettes | None]:
        labels, weights = (
            self.labelling.labels[self.encoded.rows],
            self.prepared.weights if self.prepared else None,
        )
        return find_silhouettes(
            self.as_seen(self.encoded.points), labels, weights, self.metric, len(self.centers)
        )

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
        return summary | {
            "traits": self.traits,
            "sentences": [card.sentence for card in self.cards],
            "rules": [card.rule for card in self.cards],
            "outcome": self.outcome,
            "remarks": self.remarks,
            "column_weights": self.column_weights,
            "themes": self.themes,
            "trend": self.trend,
            "name_shares": [card.share for card in self.cards],
            "choice": self.choice,
            "device": self.device,
        }


def column_remarks(prepared: Prepared) -> list[str]:
    remarks, selection, repeats = [], prepared.selection, prepared.repeats
    if names := selection.unrelated:
        verbs = ("describes", "it is") if len(names) == 1 else ("describe", "they are")
        remarks.append(
            f"{listed(names)} only {verbs[0]} the segments: {verbs[1]} unrelated to the other "
            "columns, and would just cut every segment into pieces."
        )
    if repeats.copies:
        remarks.append(
            f"{listed([*repeats.copies])} repeat one another, so each fact among them counts once."
        )
    if repeats.levels:
        levels = listed(
            [*dict.fromkeys(f"“{each}”" for own in repeats.levels.values() for each in own)]
        )
        remarks.append(f"The rows with {levels} are marked in several columns, and count once.")
    return remarks


def no_model(method: str) -> InputError:
    return InputError(
        f"The method {method} has no centres to score other rows by, so it gives no model and no "
        "SQL. Use k-means or another method with centres."
    )
