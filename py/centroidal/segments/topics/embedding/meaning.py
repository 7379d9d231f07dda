"""Texts as vectors of their meaning."""

import re
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from centroidal.rows.metric import COSINE
from centroidal.segments.topics.embedding.encoders import USUAL_NAME, encoder_files, open_runner
from centroidal.support.blocks import split_range
from centroidal.support.errors import InputError, Note
from centroidal.support.wording import counted
from centroidal.tables.read import read_table
from centroidal.tables.table import Table
from centroidal.work import Progress, Work, relaying

_MOST_TOKENS = 256  # as the usual encoder was trained
_MOST_CHARACTERS = 16 * _MOST_TOKENS
_BATCH_TOKENS = 384
# English has about 1.1 tokens for each word or mark, and German, French or Spanish nearly 2.
_FOREIGN_TOKENS, _FEWEST_WORDS, _FOREIGN_SHARE = 1.5, 4, 0.25
_PIECES = re.compile(r"\w+|[^\w\s]")


class Meanings(NamedTuple):
    vectors: np.ndarray  # (texts, d) float32, of length one; zeros for a text without words
    encoder: dict[str, Any] | None  # as a saved model records it; None for the user's own vectors
    warnings: tuple[str, ...]


def embed_texts(texts: list[str], encoder: Path | None, n_threads: int | None) -> Work[Meanings]:
    """Each different text once. A batch holds texts of one length, so that none is padded."""
    files = yield from encoder_files(encoder)
    distinct = sorted({text for text in texts if any(map(str.isalnum, text))})
    with closing(open_runner(files, len(distinct), n_threads)) as runner:
        # The last keeps the width of the vectors known, even if no text has words.
        tokens = yield from runner.tokens([*(text[:_MOST_CHARACTERS] for text in distinct), "."])
        by_length: dict[int, list[int]] = {}
        for at, ids in enumerate(tokens):
            by_length.setdefault(min(len(ids), _MOST_TOKENS), []).append(at)
        members = [
            own[span]
            for length, own in sorted(by_length.items(), reverse=True)
            for span in split_range(len(own), _BATCH_TOKENS // length)
        ]
        batches = [np.array([_cut(tokens[at]) for at in own], np.int32) for own in members]
        pooled, clock = dict[int, np.ndarray](), _Clock(sum(batch.size for batch in batches))

        def take(place: int, states: np.ndarray) -> None:
            pooled[place] = states.mean(axis=1) if states.ndim == 3 else states
            clock.done += batches[place].size

        yield from relaying(runner.states(batches, take), clock.retell)
    vectors = np.empty((len(tokens), pooled[0].shape[1]), np.float32)
    for place, own in enumerate(members):
        vectors[own] = pooled.pop(place)
    vectors[-1], places = 0, {text: at for at, text in enumerate(distinct)}
    rows = np.array([places.get(text, -1) for text in texts], np.intp)
    warnings = _warnings(distinct, tokens[:-1], files.record["name"])
    return Meanings(COSINE.embed(vectors)[rows], files.record, warnings)


def _cut(ids: list[int]) -> list[int]:
    """The last token marks the end."""
    return ids if len(ids) <= _MOST_TOKENS else [*ids[: _MOST_TOKENS - 1], ids[-1]]


class _Clock:
    def __init__(self, total: int) -> None:
        self.done, self._total, self._began = 0, total, time.monotonic()

    def retell(self, report: Progress) -> Progress:
        share, spent = self.done / self._total, time.monotonic() - self._began
        left = spent / share - spent if share and spent > 1 else None
        amount = left and (f"{left + 0.5:.0f} s" if left < 90 else f"{left / 60:.0f} min")
        message = "Reading for meaning" + (f": about {amount} left" if amount else "")
        return replace(report, message=message, fraction=share)


def _warnings(texts: list[str], tokens: list[list[int]], encoder: str) -> tuple[str, ...]:
    warnings = []
    if n_cut := sum(len(ids) > _MOST_TOKENS for ids in tokens):
        warnings.append(
            f"{n_cut:,} of the texts were cut short: only their first {_MOST_TOKENS} tokens, "
            "about 200 words, count."
        )
    counts = [
        (len(ids) - 2, len(_PIECES.findall(text[:_MOST_CHARACTERS])))
        for text, ids in zip(texts, tokens, strict=True)
    ]
    foreign = [
        n_tokens > _FOREIGN_TOKENS * n_words
        for n_tokens, n_words in counts
        if n_tokens >= _FEWEST_WORDS
    ]
    if encoder == USUAL_NAME and foreign and sum(foreign) >= _FOREIGN_SHARE * len(foreign):
        warnings.append(
            Note(
                "Many of the texts do not look English, the only language that this encoder knows. "
                "Go by their words, or give a multilingual encoder.",
                "model",
            )
        )
    return tuple(warnings)


def own_vectors(path: Path, table: Table) -> Work[Meanings]:
    found = yield from read_table(path)
    numbers = [
        each.values
        for each in found.columns
        if each.role != "identifier" and each.values is not None
    ]
    if found.n_rows != table.n_rows or (found.array is None and len(numbers) < 2):
        raise InputError(
            f"vectors has {counted(found.n_rows, 'row')} of {counted(len(numbers), 'number')}, and "
            f"{table.name} has {counted(table.n_rows, 'row')}. Give one embedding for each row.",
            "vectors",
        )
    vectors = np.column_stack(numbers) if found.array is None else found.array
    vectors = np.where(np.isfinite(vectors).all(axis=1, keepdims=True), vectors, 0)
    return Meanings(COSINE.embed(np.ascontiguousarray(vectors)).astype(np.float32), None, ())


def centred(vectors: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """What all texts share, such as being about banking, tells no topic from another."""
    return COSINE.embed((vectors - mean.astype(np.float32)) * vectors.any(axis=1, keepdims=True))
