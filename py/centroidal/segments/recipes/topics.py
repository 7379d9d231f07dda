"""The topics recipe: a column of texts, through TF-IDF and cosine k-means, to named groups."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sparse import fit_sparse
from centroidal.rows.algebra import leading_eigenpairs
from centroidal.rows.assign import assign
from centroidal.rows.kernels.sparse import Entries
from centroidal.rows.metric import COSINE
from centroidal.rows.sparse import SparseRows, starts_of
from centroidal.rows.sums import exact_sum
from centroidal.segments.recipes.function_words import FUNCTION_WORDS
from centroidal.segments.recipes.terms import Vocabulary, apply_terms, learn_terms
from centroidal.support.errors import InputError
from centroidal.support.options import Option
from centroidal.tables.columns import Column
from centroidal.tables.inference.blanks import is_blank
from centroidal.tables.table import Table
from centroidal.work import Progress, Work, reporting

OPTIONS = (Option("text", "text", None, "Topics: the column of texts.", label="Text column"),)

MAX_CENTER_VALUES = 25_000_000  # topics times terms, which a browser tab still holds
N_TOP_TERMS = 8
_NEGLIGIBLE_VARIANCE = 1e-6
_SCALE = 1_000_000  # a model keeps its centres in millionths
_SKETCH_COLUMNS, _SKETCH_ROWS, _SKETCH_TERMS, _SKETCH_ROUNDS = 32, 10_000, 5_000, 4

# Choosing k, the picture and the fit all start from the same rows.
_learned: WeakKeyDictionary[Table, tuple[str, Vocabulary, SparseRows]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Topics:
    labels: np.ndarray  # (table rows,) int32, -1 for a text without words
    distances: np.ndarray  # one minus the cosine with the own centre, NaN without words
    inertia: float
    terms: list[list[str]]  # what sets each topic apart, most telling first
    model: dict[str, Any]
    warnings: tuple[str, ...] = ()


def text_column(table: Table, name: str | None = None) -> Column:
    """The column of that name, or else the one with the most writing in it."""
    if name:
        return table.column(name)
    wordy = [column for column in table.columns if column.role == "text"] or [
        column for column in table.columns if column.values is None and column.role != "constant"
    ]
    if not wordy:
        raise InputError(f"{table.name} has no column of texts. Name one.", "text")
    sample = slice(0, None, table.n_rows // 500 + 1)
    return max(wordy, key=lambda column: sum(map(len, set(table.texts(column, sample)))))


def _texts(table: Table, column: Column) -> list[str]:
    texts = table.texts(column)
    marks = {
        text
        for text in {text for text in texts if len(text) < 9}
        if text and is_blank(text, among_numbers=False)
    }
    return ["" if text in marks else text for text in texts] if marks else texts


def _rows(table: Table, column: Column | str) -> Work[tuple[str, Vocabulary, SparseRows]]:
    column = table.column(column) if isinstance(column, str) else column
    if table not in _learned or _learned[table][0] != column.name:
        _learned[table] = column.name, *(yield from learn_terms(_texts(table, column)))
    if not _learned[table][1].terms:
        raise InputError(f"{column.name} of {table.name} holds no words. Choose another column.")
    return _learned[table]


def find_topics(table: Table, column: Column | str, k: int, seed: int | None = 0) -> Work[Topics]:
    name, vocabulary, rows = yield from _rows(table, column)
    worded = rows.take(np.flatnonzero(rows.lengths))
    if k > (most := min(len(worded), MAX_CENTER_VALUES // rows.n_columns)):
        raise InputError(
            f"k is {k:,}, but {name} has {len(worded):,} texts with {rows.n_columns:,} terms. "
            f"Ask for at most {most:,} topics."
        )
    fit = fit_sparse(worded, None, Settings(k, metric="cosine", random_state=seed))
    result = yield from fit
    # The labels come from the rounded centres, so that the model gives exactly these again.
    rounded = np.rint(result.centers * _SCALE)
    model = {
        "column": name,
        "terms": vocabulary.terms,
        "rarities": vocabulary.idf.tolist(),
        "centers": [
            {
                "terms": (used := np.flatnonzero(center)).tolist(),
                "weights": center[used].astype(int).tolist(),
            }
            for center in rounded
        ],
    }
    labels, distances = yield from _nearest(rows, rounded)
    terms = _top_terms(rows, labels, k, vocabulary)
    return Topics(
        labels, distances, exact_sum(distances[labels >= 0]), terms, model, result.warnings
    )


def _nearest(rows: SparseRows, centers: np.ndarray) -> Work[tuple[np.ndarray, np.ndarray]]:
    found, has_words = (yield from assign(rows, COSINE.embed(centers), COSINE)), rows.lengths > 0
    return np.where(has_words, found.labels, np.int32(-1)), np.where(
        has_words, found.distances, np.nan
    )


def _top_terms(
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
        terms = [term for term in terms if term not in FUNCTION_WORDS] or terms
        # A single character says nothing beside a pair that holds it.
        found.append(
            [t for t in terms if len(t) > 1 or not any(t in u for u in terms if u != t)][
                :N_TOP_TERMS
            ]
        )
    return found


def score(model: dict[str, Any], table: Table) -> Work[tuple[np.ndarray, np.ndarray]]:
    """Labels and distances. A text that has none of the model's terms gets no label."""
    name, vocabulary, centers = _parsed(model)
    rows = yield from apply_terms(_texts(table, table.column(name)), vocabulary)
    return (yield from _nearest(rows, centers))


def _parsed(model: dict[str, Any]) -> tuple[str, Vocabulary, np.ndarray]:
    try:
        name, terms, centers = model["column"], model["terms"], model["centers"]
        idf = np.array(model["rarities"], np.float64).reshape(len(terms))
        columns = np.array([term for center in centers for term in center["terms"]], np.int32)
        weights = np.array(
            [weight for center in centers for weight in center["weights"]], np.float64
        )
        starts = starts_of(np.array([len(center["terms"]) for center in centers]))
        is_sound = (
            all(isinstance(text, str) for text in (name, *terms))
            and 0 < len(centers) * len(terms) <= MAX_CENTER_VALUES
            and np.all((idf > 0) & (idf < 100))
            and np.all((columns >= 0) & (np.abs(weights) <= _SCALE))
        )
        if is_sound:
            return (
                name,
                Vocabulary(terms, idf),
                SparseRows(Entries(starts, columns, weights), len(terms)).dense(),
            )
    except (KeyError, TypeError, ValueError, IndexError, OverflowError):
        pass
    raise InputError(
        "The model's topics are damaged: terms and centres do not match. Save it again."
    )


def sketch(table: Table, column: Column | str) -> Work[np.ndarray]:
    """(table rows, up to 32): the texts along the main directions of their commonest terms."""
    *_, rows = yield from _rows(table, column)
    return (yield from reporting(_project(rows), Progress("Finding the main directions")))


def _project(rows: SparseRows) -> Work[np.ndarray]:
    """Latent semantic analysis, by subspace iteration on a sample."""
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
