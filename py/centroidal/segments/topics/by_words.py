"""Topics by words: TF-IDF rows under cosine k-means."""

from typing import Any

import numpy as np

from centroidal.rows.algebra import leading_eigenpairs
from centroidal.rows.kernels.sparse import Entries
from centroidal.rows.sparse import SparseRows, starts_of
from centroidal.segments.topics.function_words import PLAIN_WORDS
from centroidal.segments.topics.terms import Vocabulary, apply_terms
from centroidal.support.errors import InputError
from centroidal.work import Work

MAX_CENTER_VALUES = 25_000_000  # topics times terms, which a browser tab still holds
N_TOP_TERMS = 8
SCALE = 1_000_000  # a model keeps its centres in millionths
_NEGLIGIBLE_VARIANCE = 1e-6
_SKETCH_COLUMNS, _SKETCH_ROWS, _SKETCH_TERMS, _SKETCH_ROUNDS = 48, 10_000, 5_000, 3


def word_model(vocabulary: Vocabulary, rounded: np.ndarray) -> dict[str, Any]:
    """`rounded` has the centres in millionths."""
    return {
        "terms": vocabulary.terms,
        "rarities": vocabulary.idf.tolist(),
        "plurals": vocabulary.plurals,
        "centers": [
            {
                "terms": (used := np.flatnonzero(center)).tolist(),
                "weights": center[used].astype(int).tolist(),
            }
            for center in rounded
        ],
    }


def rows_for(model: dict[str, Any], texts: list[str]) -> Work[tuple[SparseRows, np.ndarray]]:
    """The texts in the model's terms, and its centres."""
    _, vocabulary, centers = _parsed(model)
    return (yield from apply_terms(texts, vocabulary)), centers


def top_terms(
    rows: SparseRows, labels: np.ndarray, k: int, vocabulary: Vocabulary
) -> list[list[str]]:
    """Heavy in the topic and light elsewhere, which passes over "the" in any language."""
    _, columns, values = rows.entries
    overall = np.bincount(columns, values, rows.n_columns)
    n_worded, found = np.count_nonzero(labels >= 0), []
    order = np.argsort(labels, kind="stable")
    for members in np.split(order, np.searchsorted(labels[order], np.arange(k)))[1:]:
        own_rows = rows.take(members).entries
        totals = np.bincount(own_rows.columns, own_rows.values, rows.n_columns)
        used = np.flatnonzero(totals)
        own = totals[used] / max(len(members), 1)
        others = (overall - totals)[used] / max(int(n_worded) - len(members), 1)
        scores = (own - others) * own / (own + others) * vocabulary.idf[used]
        n_telling = min(max(int(np.count_nonzero(scores > 0)), 1), 4 * N_TOP_TERMS)
        best = used[np.argsort(-scores, kind="stable")[:n_telling]]
        terms = [vocabulary.terms[term] for term in best.tolist()]
        terms = [term for term in terms if term not in PLAIN_WORDS] or terms
        # A single character says nothing beside a pair that holds it.
        found.append(
            [t for t in terms if len(t) > 1 or not any(t in u for u in terms if u != t)][
                :N_TOP_TERMS
            ]
        )
    return found


def _parsed(model: dict[str, Any]) -> tuple[str, Vocabulary, np.ndarray]:
    try:
        name, terms, centers = model["column"], model["terms"], model["centers"]
        plurals = dict(model.get("plurals", {}))
        idf = np.array(model["rarities"], np.float64).reshape(len(terms))
        columns = np.array([term for center in centers for term in center["terms"]], np.int32)
        weights = np.array(
            [weight for center in centers for weight in center["weights"]], np.float64
        )
        starts = starts_of(np.array([len(center["terms"]) for center in centers]))
        is_sound = (
            all(isinstance(text, str) for text in (name, *terms, *plurals.values()))
            and 0 < len(centers) * len(terms) <= MAX_CENTER_VALUES
            and np.all((idf > 0) & (idf < 100))
            and np.all((columns >= 0) & (np.abs(weights) <= SCALE))
        )
        if is_sound:
            return (
                name,
                Vocabulary(terms, idf, plurals),
                SparseRows(Entries(starts, columns, weights), len(terms)).dense(),
            )
    except (KeyError, TypeError, ValueError, IndexError, OverflowError):
        pass
    raise InputError(
        "The model's topics are damaged: terms and centres do not match. Save it again."
    )


def sketch(rows: SparseRows) -> Work[np.ndarray]:
    """The rows along the main directions of their commonest terms, for the map."""
    rng = np.random.default_rng(0)
    keys = (yield from rows.times(rng.random((rows.n_columns, 1))))[:, 0]
    order = np.argsort(keys, kind="stable")
    order = order[rows.lengths[order] > 0]
    by_term = rows.take(order[:: len(order) // _SKETCH_ROWS + 1]).transposed()
    common = np.argsort(-by_term.lengths, kind="stable")[:_SKETCH_TERMS]
    by_term = by_term.take(common)
    by_text = by_term.transposed()

    def times(basis: np.ndarray) -> Work[np.ndarray]:
        return (yield from by_term.times((yield from by_text.times(basis.T)))).T.copy()

    start = rng.normal(size=(len(common), min(len(common), _SKETCH_COLUMNS))).T.copy()
    values, vectors = yield from leading_eigenpairs(times, start, _SKETCH_ROUNDS)
    basis = vectors[values > values[0] * _NEGLIGIBLE_VARIANCE].T
    directions = np.zeros((rows.n_columns, basis.shape[1]))
    directions[common] = basis
    return (yield from rows.times(directions))
