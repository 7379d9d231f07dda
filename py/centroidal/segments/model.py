"""What a segmentation leaves behind for other files, and how it labels their rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from centroidal.rows.metric import METRICS
from centroidal.rows.pieces import Pieces
from centroidal.segments.edits import Edit, applied, divided
from centroidal.segments.labelling import Labelling
from centroidal.segments.preparing.drift import drift_warnings
from centroidal.segments.preparing.encoding import (
    UNKNOWN_WORDS,
    WORDLESS,
    Preparation,
    encode,
    find_columns,
    rows_at,
)
from centroidal.segments.recipes import rfm
from centroidal.support.errors import InputError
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
    edits: tuple[Edit, ...] = ()  # applied in turn; `names` are those of the result
    pieces: Pieces | None = None  # which then decide, in place of the centres


@dataclass(frozen=True)
class TopicModel:
    names: tuple[str, ...]
    topics: dict[str, Any]


Model = CenterModel | TopicModel


def predict(
    model: Model,
    table: Table,
    as_of: str | None = None,
    encoder: Path | None = None,
    vectors: Path | None = None,
) -> Work[Labelling]:
    """`as_of` is the day to count recency to. Topics by meaning may need the other two."""
    if as_of and not is_rfm(model):
        raise InputError("as_of is for models of the RFM recipe. Leave it out.", "as_of")
    if isinstance(model, TopicModel):
        return (yield from _by_topics(model, table, encoder, vectors))
    warnings: Sequence[str] = ()
    features, formula = model.preparation.features, ""
    if model.rfm is not None and not all(table.find(feature.column) for feature in features):
        table, options, warnings = yield from rfm.customers_again(table, model.rfm, as_of)
        formula = rfm.formula(options)
    columns = find_columns(features, table)
    encoded = yield from encode(model.preparation, table, columns)
    warnings = (*warnings, *table.warnings_on(columns), *drift_warnings(features, columns))
    parts = yield from divided(encoded.points, model.centers, METRICS[model.metric], model.pieces)
    for edit in model.edits:
        parts = yield from applied(edit, parts, encoded.points, METRICS[model.metric])
    labelling = Labelling.of(
        table, encoded, parts.labels, parts.distances, model.names, warnings, parts.confidence
    )
    return replace(labelling, formula=formula)


def is_rfm(model: Model | None) -> bool:
    return isinstance(model, CenterModel) and model.rfm is not None


def is_by_meaning(model: Model | None) -> bool:
    return isinstance(model, TopicModel) and "vectors" in model.topics


def _by_topics(
    model: TopicModel, table: Table, encoder: Path | None, vectors: Path | None
) -> Work[Labelling]:
    from centroidal.segments.topics.scoring import score_topics  # here, as start-up time counts

    labels, distances, cautions = yield from score_topics(model.topics, table, encoder, vectors)
    if labels.max(initial=0) >= len(model.names):
        raise InputError("The model has more topics than names, and is damaged. Save it again.")
    column, left_out = table.column(model.topics["column"]), np.flatnonzero(labels < 0)
    notes, warnings = np.zeros(table.n_rows, np.uint8), [*table.warnings_on([column]), *cautions]
    notes[left_out] = [
        UNKNOWN_WORDS if any(map(str.isalnum, text)) else WORDLESS
        for text in table.texts(column, left_out)
    ]
    for note, reason in ((WORDLESS, "no words"), (UNKNOWN_WORDS, "no known words")):
        if (rows := notes == note).any():
            warnings.append(
                f"Left out of the clusters, but kept in the output: {rows_at(table, rows)}, with "
                f"{reason} in {column.name}."
            )
    return Labelling(table, labels, distances, notes, model.names, tuple(warnings))
