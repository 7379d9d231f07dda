"""The topics recipe: from a column of texts to named groups."""

import zlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from centroidal.kmeans.driver import numbering
from centroidal.kmeans.fit import fit_kmeans
from centroidal.kmeans.results import Clustering
from centroidal.kmeans.settings import Settings
from centroidal.rows.metric import COSINE
from centroidal.rows.sparse import AnyRows, SparseRows
from centroidal.rows.sums import exact_sum, labelled_means
from centroidal.segments.choosing.sweep import Scan
from centroidal.segments.explaining.outcome import outcome_for
from centroidal.segments.explaining.profiles import Members, describe_columns
from centroidal.segments.explaining.silhouettes import Silhouettes
from centroidal.segments.labelling import Labelling
from centroidal.segments.memory import Memory
from centroidal.segments.model import TopicModel
from centroidal.segments.options import OPTIONS, ColumnOptions
from centroidal.segments.preparing.encoding import WORDLESS, Encoded, rows_at
from centroidal.segments.preparing.selection import MEASURABLE, outcomes_of
from centroidal.segments.segmentation import Segmentation
from centroidal.segments.topics.by_words import (
    MAX_CENTER_VALUES,
    SCALE,
    sketch,
    top_terms,
    word_model,
)
from centroidal.segments.topics.choosing import (
    SAMPLED_TEXTS,
    choose_topics,
    cosine_silhouettes,
    explained,
    fit_topics,
    taken,
)
from centroidal.segments.topics.describing import find_themes, find_trend, topic_cards
from centroidal.segments.topics.embedding.meaning import centred, embed_texts, own_vectors
from centroidal.segments.topics.options import TOPIC_OPTIONS
from centroidal.segments.topics.phrases import PhraseFinder
from centroidal.segments.topics.scoring import is_filled, nearest_topics
from centroidal.segments.topics.steady import hierarchy_of
from centroidal.segments.topics.terms import Vocabulary, learn_terms
from centroidal.segments.topics.texts import Cleaning, learn_cleaning, text_column, texts_of
from centroidal.support.errors import InputError
from centroidal.support.messages import plain
from centroidal.support.options import among
from centroidal.tables.columns import Column
from centroidal.tables.table import Table
from centroidal.work import Progress, Work, reporting

_TAKEN = {
    "k",
    "k_min",
    "k_max",
    "columns",
    "describe",
    "outcome",
    "recipe",
    "random_state",
    "n_threads",
}
_MOST_CARDS, _MOST_STEADY, _TEXTS_A_TOPIC = 1_000, 300, 60


class _Corpus(NamedTuple):
    written: list[str]
    cleaning: Cleaning
    texts: list[str]
    vocabulary: Vocabulary
    terms: SparseRows
    finder: PhraseFinder


class _Space(NamedTuple):
    """The rows that are clustered, one for each row of the table."""

    rows: AnyRows
    encoded: Encoded  # says which of them have words
    order: np.ndarray  # places among those, shuffled by their texts alone
    model: dict[str, Any]  # what a saved model needs to make such rows
    warnings: tuple[str, ...]

    @property
    def sample(self) -> np.ndarray:
        return self.order[:SAMPLED_TEXTS]


def find_topics(table: Table, values: Mapping[str, Any], memory: Memory) -> Work[Segmentation]:
    column, seed = _column(table, values), values["random_state"]
    reading = table, column, values["ignore_words"]
    corpus = yield from memory.recall("corpus", reading, lambda: _corpus(*reading))
    by_meaning = bool(values["meaning"] or values["model"] or values["vectors"])
    spacing = reading, by_meaning, values["model"], values["vectors"]
    # Each kind is kept, so that going back to words does not lose the vectors.
    stage = "meanings" if by_meaning else "words"
    space = yield from memory.recall(
        stage, spacing, lambda: _space(table, corpus, values, by_meaning)
    )
    if not len(used := space.encoded.rows):
        raise InputError(f"{column.name} of {table.name} holds no words. Choose another column.")
    sample, sweep = taken(space.rows, used[space.sample]), (values["k_min"], values["k_max"], seed)

    def choose() -> Work[Scan]:
        rows = used[space.sample].tolist()
        n_distinct = len(rows) if values["vectors"] else len({corpus.texts[row] for row in rows})
        choice, cuts = yield from choose_topics(
            sample, n_distinct, *sweep, corpus.finder.named_share_of(used[space.sample])
        )
        sampling = f"These figures come from {len(rows):,} of the {len(used):,} texts."
        return Scan(
            replace(choice, sampling=sampling * (len(rows) < len(used))), space.sample, cuts
        )

    scan = memory.peek("scan", (spacing, sweep))
    if values["k"] is None:
        scan = yield from memory.recall("scan", (spacing, sweep), choose)
    k = values["k"] or scan.choice.k
    if k > (most := min(len(used), MAX_CENTER_VALUES // space.rows.shape[1])):
        raise InputError(
            f"k is {k:,}, but {column.name} has {len(used):,} texts with "
            f"{len(corpus.vocabulary.terms):,} "
            f"terms. Ask for at most {most:,} topics.",
            "k",
        )
    fit = yield from reporting(_fit(space, k, seed), Progress("Finding the topics"))
    # The labels come from the rounded centres, so that the model gives exactly these again.
    rounded = np.rint(np.asarray(fit.centers, np.float64) * SCALE)
    labels, distances = yield from nearest_topics(space.rows, rounded)
    warnings = (
        *table.warnings_on([column]),
        *space.warnings,
        *fit.warnings,
        *_left_out(table, column, labels),
    )
    labelling = Labelling(table, labels, distances, space.encoded.notes, ("",) * k, warnings)
    terms = top_terms(corpus.terms, labels, k, corpus.vocabulary)
    cards = yield from topic_cards(corpus.finder, corpus.texts, labelling, terms, by_meaning)
    names = tuple(card.name for card in cards)
    labelling = replace(labelling, names=names)
    centers = (
        {"vectors": rounded.astype(int).tolist()}
        if by_meaning
        else word_model(corpus.vocabulary, rounded)
    )
    model = {"column": column.name, "cleaning": plain(corpus.cleaning), **space.model, **centers}
    silhouettes = yield from _silhouettes(sample, labels[used[space.sample]], k, len(used))
    choice = scan and scan.choice
    if choice and silhouettes and k == choice.k:
        choice = explained(choice, silhouettes.score)
    options = among(ColumnOptions, values)
    others = [table.column(name) for name in options.describe or ()] or table.columns
    describing = [each for each in others if each.role in MEASURABLE and each is not column]
    return Segmentation(
        labelling,
        values,
        (column.name,),
        exact_sum(distances[used]),
        space.encoded,
        np.zeros((k, 0)),
        COSINE,
        cards,
        TopicModel(names, model),
        choice,
        scan,
        silhouettes,
        outcome_for(next(iter(outcomes_of(table, options)), None), labelling),
        profiles=(
            yield from describe_columns(
                (), describing, Members(used, labels[used].astype(np.intp), None, k), {}
            )
        ),
        terms=terms,
        themes=(yield from find_themes(corpus.finder, rounded, labels, cards, terms, seed))
        if k <= _MOST_CARDS
        else (),
        trend=find_trend(labelling),
        sketch=lambda rows: _dense(taken(space.rows, rows)),
        texts=corpus.written,
    )


def _column(table: Table, values: Mapping[str, Any]) -> Column:
    for option in OPTIONS:
        is_given = values[option.name] not in (option.default, "cosine")
        if is_given and option.name not in _TAKEN and option not in TOPIC_OPTIONS:
            raise InputError(
                f"{option.name} is not an option of the topics recipe. Leave it out.", option.name
            )
    names = {
        table.column(name).name for name in (values["text"], *(values["columns"] or ())) if name
    }
    if len(names) > 1:
        raise InputError(
            f"Topics come from one column of texts, but {len(names)} are named. Choose one."
        )
    return text_column(table, *names)


def _corpus(table: Table, column: Column, ignored: tuple[str, ...]) -> Work[_Corpus]:
    cleaning = learn_cleaning(written := texts_of(table, column), ignored)
    texts = yield from cleaning.apply(written)
    vocabulary, terms = yield from learn_terms(texts)
    return _Corpus(
        written, cleaning, texts, vocabulary, terms, PhraseFinder(terms, vocabulary, texts)
    )


def _space(
    table: Table, corpus: _Corpus, values: Mapping[str, Any], by_meaning: bool
) -> Work[_Space]:
    rows: AnyRows = corpus.terms
    model, warnings = {}, tuple[str, ...]()
    if by_meaning:
        given = values["vectors"]
        vectors, encoder, warnings = yield from (
            own_vectors(given, table)
            if given
            else embed_texts(corpus.texts, values["model"], values["n_threads"])
        )
        # Shrunk a little, so that even equal texts keep a direction.
        mean = np.rint(0.99 * SCALE * labelled_means(vectors, is_filled(vectors) - 1, None, 1)[0])
        rows, model = (
            centred(vectors, mean / SCALE),
            {"encoder": encoder, "mean": mean.astype(int).tolist()},
        )
    used = np.flatnonzero(is_filled(rows))
    keys = np.array(
        [zlib.crc32(corpus.texts[row].encode(errors="replace")) for row in used.tolist()], np.int64
    )
    notes = ~is_filled(rows) * np.uint8(WORDLESS)
    encoded = Encoded(np.zeros((len(used), 0)), used, notes, ())
    return _Space(rows, encoded, np.argsort(keys, kind="stable"), model, warnings)


def _fit(space: _Space, k: int, seed: int | None) -> Work[Clustering]:
    rows = taken(space.rows, space.encoded.rows)
    if isinstance(rows, SparseRows) or k > _MOST_STEADY:
        return (yield from fit_topics(rows, k, seed))
    order = np.random.default_rng(seed).permutation(
        space.order[: max(SAMPLED_TEXTS, _TEXTS_A_TOPIC * k)]
    )
    start = yield from (yield from hierarchy_of(rows[order], k)).centers(k)
    fit = yield from fit_kmeans(rows, None, Settings(k, init=start, metric="cosine"))
    return replace(
        fit, centers=fit.centers[numbering(fit.centers, np.bincount(fit.labels, minlength=k))]
    )


def _left_out(table: Table, column: Column, labels: np.ndarray) -> list[str]:
    if labels.min() >= 0:
        return []
    rows = rows_at(table, labels < 0)
    return [
        f"Left out of the clusters, but kept in the output: {rows}, with no usable words in "
        f"{column.name}."
    ]


def _silhouettes(
    sample: AnyRows, labels: np.ndarray, k: int, n_texts: int
) -> Work[Silhouettes | None]:
    if not 1 < len(np.unique(labels)) < len(labels):
        return None
    values = yield from cosine_silhouettes(sample, labels, k)
    note = f"From a sample of {len(labels):,} of the {n_texts:,} texts." * (len(labels) < n_texts)
    return Silhouettes(
        float(values.sum() / len(values)), [-np.sort(-values[labels == j]) for j in range(k)], note
    )


def _dense(rows: AnyRows) -> Work[np.ndarray]:
    if not isinstance(rows, SparseRows):
        return rows
    directions = yield from reporting(sketch(rows), Progress("Finding the main directions"))
    return COSINE.embed(np.ascontiguousarray(directions))
