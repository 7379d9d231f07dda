"""What a segmentation leaves behind for other files, and how it labels their rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from centroidal.methods.labelling import assign
from centroidal.segments.labelling import Labelling
from centroidal.segments.preparing.encoding import WORDLESS, Preparation, encode, find_columns
from centroidal.segments.recipes import rfm, topics
from centroidal.support.threads import split_range
from centroidal.tables.table import Table
from centroidal.work import Progress, Work

_PRODUCTS_AT_ONCE = 1 << 29

Metric = Literal["euclidean", "cosine", "manhattan", "haversine"]


@dataclass(frozen=True)
class CenterModel:
    """A row belongs to the nearest centre, once it is prepared as the training rows were."""

    names: tuple[str, ...]
    preparation: Preparation
    metric: Metric
    centers: np.ndarray  # (k, d) in prepared coordinates
    rfm: dict[str, str | None] | None = None  # the options that sum transactions up into customers


@dataclass(frozen=True)
class TopicModel:
    names: tuple[str, ...]
    topics: dict[str, Any]


Model = CenterModel | TopicModel


def assign_rows(
    points: np.ndarray, centers: np.ndarray, metric: str
) -> Work[tuple[np.ndarray, np.ndarray]]:
    """Each row's nearest centre and the distance to it, in steps that can be cancelled."""
    labels, distances = np.empty(len(points), np.int32), np.empty(len(points))
    longest = max(_PRODUCTS_AT_ONCE // (centers.shape[1] * (len(centers) + 64)), 4096)
    for start, stop in split_range(len(points), longest) if len(points) else ():
        labels[start:stop], distances[start:stop] = assign(points[start:stop], centers, metric)
        yield Progress("Labelling the rows", stop / len(points))
    return labels, distances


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
    labels, distances = yield from assign_rows(encoded.points, model.centers, model.metric)
    return Labelling.of(table, encoded, labels, distances, model.names, warnings)
