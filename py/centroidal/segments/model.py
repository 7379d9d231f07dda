"""What a segmentation leaves behind for other files, and how it labels their rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from centroidal.rows.assign import assign_given
from centroidal.rows.metric import METRICS
from centroidal.segments.labelling import Labelling
from centroidal.segments.preparing.encoding import WORDLESS, Preparation, encode, find_columns
from centroidal.segments.recipes import rfm, topics
from centroidal.tables.table import Table
from centroidal.work import Work


@dataclass(frozen=True)
class CenterModel:
    """A row belongs to the nearest centre, once it is prepared as the training rows were."""

    names: tuple[str, ...]
    preparation: Preparation
    metric: Literal["euclidean", "cosine", "manhattan", "haversine"]
    centers: np.ndarray  # (k, d) in prepared coordinates
    rfm: dict[str, str | None] | None = None  # the options that sum transactions up into customers


@dataclass(frozen=True)
class TopicModel:
    names: tuple[str, ...]
    topics: dict[str, Any]


Model = CenterModel | TopicModel


def predict(model: Model, table: Table) -> Work[Labelling]:
    if isinstance(model, TopicModel):
        labels, distances = yield from topics.score(model.topics, table)
        notes = np.where(labels < 0, WORDLESS, 0).astype(np.uint8)
        return Labelling(table, labels, distances, notes, model.names, ())
    warnings: Sequence[str] = ()
    features = model.preparation.features
    if model.rfm is not None and not all(table.find(feature.column) for feature in features):
        table, _, warnings = yield from rfm.customers(table, **model.rfm)
    columns = find_columns(features, table)
    encoded = yield from encode(model.preparation, table, columns)
    warnings = (*warnings, *table.warnings_on(columns))
    found = yield from assign_given(encoded.points, model.centers, METRICS[model.metric])
    return Labelling.of(table, encoded, found.labels, found.distances, model.names, warnings)
