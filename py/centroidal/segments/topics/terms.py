"""Texts in any script as sparse TF-IDF rows of length one."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from centroidal.rows.kernels.sparse import Entries
from centroidal.rows.sparse import SparseRows, starts_of
from centroidal.segments.topics.function_words import PLAIN_WORDS
from centroidal.support.blocks import split_range
from centroidal.support.kernels import portable
from centroidal.tables.grid import Grid, split_text
from centroidal.work import Progress, Work

MAX_TERMS = 100_000
_FUNCTION_WEIGHT = 0.4  # they still tell a question from a complaint, and a text of them has a row
_PLURAL_ENDINGS = (
    ("ies", "y"),
    ("ches", "ch"),
    ("shes", "sh"),
    ("sses", "ss"),
    ("xes", "x"),
    ("s", ""),
)
_SHORTEST_SINGULAR = 3
_BLOCK_CHARACTERS = 1 << 20
_HAN = "\u3400-\u9fff\U00020000-\U0003ffff"
# Thai, Lao, Myanmar, Khmer, kana, Hangul and Han: spaces do not mark off their words.
# Compiled when they are first used: their ranges would slow the start of every command.
_UNSPACED = f"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\uac00-\ud7a3{_HAN}]+"
_ASCII_WORDS = b"\n" + bytes(byte if chr(byte).isalnum() else 32 for byte in range(1, 256))
_SINGLE = f"[{_HAN}]"
_MARKUP = re.compile(
    r"</?[a-z][^<>\0]{0,200}>|&(?:[a-z]{2,6}|#\d{2,4});|\x1b\[[0-9;]*m|https?://[^\s\0]+"
)


@dataclass(frozen=True)
class Vocabulary:
    terms: list[str]  # sorted
    idf: np.ndarray  # inverse document frequencies
    plurals: dict[str, str]  # words that count as another


@dataclass(frozen=True)
class _Counts:
    """How often each text has each term, by text and then by term."""

    n_texts: int
    terms: list[str]
    plurals: dict[str, str]
    texts: np.ndarray
    codes: np.ndarray
    counts: np.ndarray


def _pairs(run: re.Match[str]) -> str:
    pairs = map("".join, pairwise(run[0])) if len(run[0]) > 1 else ()
    return f" {' '.join(pairs)} {' '.join(re.findall(_SINGLE, run[0]))} "


def spaced_words(texts: list[str]) -> bytes:
    """One line for each text, which holds its words and the spaces between them."""
    joined = unicodedata.normalize("NFKC", "\0".join(texts) + "\0").casefold()
    if any(mark in joined for mark in ("<", "&", "\x1b", "://")):
        joined = _MARKUP.sub(" ", joined)
    if joined.isascii():
        return joined.encode().translate(_ASCII_WORDS)
    joined = re.sub(_UNSPACED, _pairs, joined)
    points = np.frombuffer(joined.encode("utf-32-le"), np.int32)
    kept = np.full(points.max() + 1, ord(" "), np.int32)
    for point in np.flatnonzero(np.bincount(points)).tolist():
        if unicodedata.category(chr(point))[0] in "LNM":
            kept[point] = point
    kept[0] = ord("\n")
    return kept[points].tobytes().decode("utf-32-le").encode()


def _plurals_among(words: list[str]) -> dict[str, str]:
    """Each with its singular. Otherwise "fee" and "fees" would be two topics."""
    known = set(words) - PLAIN_WORDS
    return {
        word: singular
        for word in sorted(each for each in known if each[-1] == "s" and each[-2:] != "ss")
        for ending, instead in _PLURAL_ENDINGS
        if word.endswith(ending)
        and len(singular := word.removesuffix(ending) + instead) >= _SHORTEST_SINGULAR
        and singular in known
    }


def _count(texts: list[str], plurals: dict[str, str] | None = None) -> Work[_Counts]:
    blocks = split_range(len(texts), _BLOCK_CHARACTERS * len(texts) // (sum(map(len, texts)) + 1))
    spaced = bytearray()
    for block in blocks:
        spaced += spaced_words(texts[block])
        yield Progress("Finding the words", block.stop / len(texts))
    cells = split_text(spaced, ord(" ")).cells
    owners = np.repeat(np.arange(len(texts), dtype=np.int32), cells.counts)
    # Every word becomes a row of one cell. A single byte is a lone letter or digit.
    words = np.flatnonzero(np.diff(cells.starts[: len(owners) + 1]) > 2).astype(np.int32)
    ones, owners = np.ones(len(words), np.int32), owners[words]
    grid = Grid(cells._replace(firsts=words, counts=ones), ones, ones)
    codes, first_rows, *_ = grid.distinct(0)
    yield Progress("Counting the words")
    written = grid.take(first_rows).texts(0)
    plurals = _plurals_among(written) if plurals is None else plurals
    singulars = [plurals.get(word, word) for word in written]
    places = {term: place for place, term in enumerate(sorted(set(singulars)))}
    ranks = np.array([places[term] for term in singulars], np.int32)
    parts = []
    for block in blocks:
        own = slice(*np.searchsorted(owners, np.array([block.start, block.stop], np.int32)))
        keys = owners[own].astype(np.int64) << 32 | ranks[codes[own]]
        keys, counts = np.unique(keys, return_counts=True)
        parts.append(np.array([keys >> 32, keys & 0x7FFFFFFF, counts], np.int32))
        yield Progress("Counting the words", block.stop / len(texts))
    return _Counts(len(texts), [*places], plurals, *np.concatenate(parts, axis=1))


def _weighted(counted: _Counts, columns: np.ndarray, vocabulary: Vocabulary) -> SparseRows:
    """`columns` gives each counted term's place in the vocabulary, or -1."""
    columns = columns.astype(np.int32)[counted.codes]
    is_known = columns >= 0
    columns, counts = columns[is_known], counted.counts[is_known]
    damped = 1 + portable.log(np.arange(1, counts.max(initial=1) + 1))
    starts = starts_of(np.bincount(counted.texts[is_known], minlength=counted.n_texts))
    entries = Entries(starts, columns, damped[counts - 1] * vocabulary.idf[columns])
    return SparseRows(entries, len(vocabulary.terms)).units()


def learn_terms(texts: list[str]) -> Work[tuple[Vocabulary, SparseRows]]:
    """Keeps the terms that texts share, and all those of a text that shares none."""
    counted = yield from _count(texts)
    spread = np.bincount(counted.codes, minlength=len(counted.terms))
    is_kept = spread > 1
    has_shared = np.bincount(counted.texts, is_kept[counted.codes], len(texts)) > 0
    is_kept[counted.codes[~has_shared[counted.texts]]] = True
    is_kept[np.argsort(-spread * is_kept, kind="stable")[MAX_TERMS:]] = False
    idf = 1 + portable.log((1 + np.count_nonzero(has_shared)) / (1 + spread[is_kept])).clip(0)
    terms = [counted.terms[code] for code in np.flatnonzero(is_kept).tolist()]
    idf[[term in PLAIN_WORDS for term in terms]] *= _FUNCTION_WEIGHT
    vocabulary = Vocabulary(terms, idf.round(4), counted.plurals)
    return vocabulary, _weighted(counted, np.where(is_kept, is_kept.cumsum() - 1, -1), vocabulary)


def apply_terms(texts: list[str], vocabulary: Vocabulary) -> Work[SparseRows]:
    """Words outside the vocabulary are ignored."""
    counted = yield from _count(texts, vocabulary.plurals)
    places = {term: place for place, term in enumerate(vocabulary.terms)}
    return _weighted(
        counted, np.array([places.get(term, -1) for term in counted.terms]), vocabulary
    )
