"""Labels texts by a saved model of topics."""

from pathlib import Path
from typing import Any

import numpy as np

from centroidal.rows.assign import assign
from centroidal.rows.metric import COSINE
from centroidal.rows.sparse import AnyRows, SparseRows
from centroidal.segments.topics.by_words import SCALE, rows_for
from centroidal.segments.topics.embedding.meaning import centred, embed_texts, own_vectors
from centroidal.segments.topics.texts import Cleaning, texts_of
from centroidal.support.errors import InputError
from centroidal.tables.table import Table
from centroidal.work import Work

_DAMAGED = "The model's topics are damaged. Save it again."


def is_filled(rows: AnyRows) -> np.ndarray:
    return rows.lengths > 0 if isinstance(rows, SparseRows) else np.asarray(rows.any(axis=1))


def nearest_topics(rows: AnyRows, rounded: np.ndarray) -> Work[tuple[np.ndarray, np.ndarray]]:
    """Labels and distances, by centres as a model keeps them. An empty row gets neither."""
    found, has_words = (yield from assign(rows, COSINE.embed(rounded), COSINE)), is_filled(rows)
    return np.where(has_words, found.labels, np.int32(-1)), np.where(
        has_words, found.distances, np.nan
    )


def score_topics(
    model: dict[str, Any], table: Table, encoder: Path | None = None, vectors: Path | None = None
) -> Work[tuple[np.ndarray, np.ndarray, tuple[str, ...]]]:
    """Labels, distances and warnings."""
    if not isinstance(model.get("column"), str):
        raise InputError(_DAMAGED)
    texts = texts_of(table, table.column(model["column"]))
    if "cleaning" in model:  # which version 1 did without
        texts = yield from _cleaning(model["cleaning"]).apply(texts)
    if "vectors" not in model:
        labels, distances = yield from nearest_topics(*(yield from rows_for(model, texts)))
        return labels, distances, ()
    mean, centers, wanted = _vector_parts(model)
    if not wanted and not vectors:
        raise InputError(
            "vectors is missing, and this model was made from such. Give those of these rows.",
            "vectors",
        )
    if wanted and not encoder and not wanted.get("revision"):
        raise InputError(f"model is missing. Give the encoder {wanted.get('name')}.", "model")
    found = yield from (
        own_vectors(vectors, table) if vectors else embed_texts(texts, encoder, None)
    )
    is_other = wanted and found.encoder and found.encoder["checksum"] != wanted.get("checksum")
    if is_other or found.vectors.shape[1] != len(mean):
        source = wanted.get("name") if wanted else f"vectors of {len(mean)} numbers"
        raise InputError(
            f"These topics were made with {source}. Give the same.",
            "vectors" if vectors else "model",
        )
    labels, distances = yield from nearest_topics(centred(found.vectors, mean / SCALE), centers)
    return labels, distances, found.warnings


def _cleaning(saved: Any) -> Cleaning:
    match saved:
        case {"ignored": [*ignored], "boilerplate": [*endings]} if all(
            isinstance(each, str) for each in ignored + endings
        ):
            return Cleaning(tuple(ignored), tuple(endings))
    raise InputError(_DAMAGED)


def _vector_parts(model: dict[str, Any]) -> tuple[np.ndarray, np.ndarray, dict[str, Any] | None]:
    try:
        mean, centers = np.array(model["mean"], np.float64), np.array(model["vectors"], np.float64)
        is_sound = centers.ndim == 2 and centers.size and centers.shape[1:] == mean.shape
        if is_sound and max(np.abs(centers).max(), np.abs(mean).max()) <= SCALE:
            return mean, centers, model["encoder"] and dict(model["encoder"])
    except (KeyError, TypeError, ValueError, OverflowError):
        pass
    raise InputError(_DAMAGED)
