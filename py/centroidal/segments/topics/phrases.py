"""A topic's name: a phrase whose words most of its texts have."""

import functools
import operator
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from centroidal.rows.sampling import highest
from centroidal.rows.sparse import SparseRows, starts_of
from centroidal.segments.topics.function_words import FUNCTION_WORDS, VAGUE_WORDS
from centroidal.segments.topics.terms import Vocabulary, spaced_words
from centroidal.support.wording import listed

Places = list[list[str]]  # for each place in a phrase, the stems that may stand there

TRUE_OF_MOST = 0.5
_LEAST_PRECISION = 0.25
_CANDIDATES, _LEADERS, _MOST_PLACES, _MOST_ALTERNATIVES = 12, 5, 3, 3
# A phrase's worth is an F score that leans to precision, plus for a second place, less for an "or".
_BY_PRECISION, _FULLER, _LONGER = 0.6, 0.1, 0.1
_APART, _RECURRING, _ATTACHED = 0.7, 0.2, 0.7  # shares of the texts
_OPENERS, _PARTICLES = (
    {"how", "where", "why", "when", "not", "no"},
    {"on", "up", "out", "off", "in"},
)
_LONGEST_PHRASE, _EXAMPLES, _MOST_TRIED = 5, 80, 12
_ENDING = re.compile(r"(?<=\w{3})(?:(?<=([bdgmnprt]))\1(?:ing|ed)|ings?|i?ed|ies?|es|(?<!s)s|e|y)$")


def stem(word: str) -> str:
    """Enough to take card and cards, or decline and declined, for one word."""
    return _ENDING.sub("", word)


@dataclass(frozen=True)
class Phrase:
    """A text bears it out if it has one key word of each of its places, in any form and order."""

    text: str
    bearers: np.ndarray  # of the topic's texts
    share: float
    precision: float  # of all texts that bear it out, the share in the topic


class PhraseFinder:
    """Sets of texts are the bits of integers."""

    def __init__(self, rows: SparseRows, vocabulary: Vocabulary, texts: Sequence[str]) -> None:
        stems = [
            "" if term in FUNCTION_WORDS or any(map(str.isdigit, term)) else stem(term)
            for term in vocabulary.terms
        ]
        self._stems = ["", *sorted(set(stems) - {""})]
        numbers = {each: number for number, each in enumerate(self._stems)}
        self._of_term = np.array([numbers[each] for each in stems], np.intp)
        self._vague = {*map(stem, VAGUE_WORDS.intersection(vocabulary.terms))}
        self._is_telling = np.array(
            [bool(each) and each not in self._vague for each in self._stems]
        )
        codes = self._of_term[rows.entries.columns]
        self._rows, self._texts, self._overall = (
            rows,
            texts,
            np.bincount(codes, minlength=len(self._stems)),
        )
        self._holders, self._starts = (
            rows.owners()[np.argsort(codes, kind="stable")],
            starts_of(self._overall),
        )

    def _bits(self, texts: np.ndarray) -> int:
        marked = np.zeros(len(self._texts), bool)
        marked[texts] = True
        return int.from_bytes(np.packbits(marked, bitorder="little").tobytes(), "little")

    def named_share_of(self, texts: np.ndarray) -> Callable[[np.ndarray], float]:
        """For any labels of these texts, the share that is in a topic which one word would name."""
        rows, n_stems = self._rows.take(texts), len(self._stems)
        codes = self._of_term[rows.entries.columns]
        is_telling, holders = self._is_telling[codes], np.bincount(codes)
        owners, codes = rows.owners()[is_telling], codes[is_telling]

        def share(labels: np.ndarray) -> float:
            sizes, keys = np.bincount(labels), labels[owners].astype(np.int64) * n_stems + codes
            keys, counts = np.unique(keys, return_counts=True)
            topics, words = (each.astype(np.intp) for each in np.divmod(keys, n_stems))
            is_name = counts >= TRUE_OF_MOST * sizes[topics]
            is_name &= counts >= _LEAST_PRECISION * holders[words]
            return float(sizes[np.unique(topics[is_name])].sum() / len(labels))

        return share

    def find(self, members: np.ndarray, n_places: int = _MOST_PLACES) -> Phrase:
        counts = np.bincount(
            self._of_term[self._rows.take(members).entries.columns], minlength=len(self._stems)
        )
        counts[0] = 0
        codes = [
            code
            for code in highest(
                counts * np.sqrt(counts / np.maximum(self._overall, 1)), _CANDIDATES
            ).tolist()
            if counts[code]
        ]
        if not self._is_telling[codes].any():
            return Phrase("", np.zeros(len(members), bool), 0.0, 0.0)
        has = {
            self._stems[code]: self._bits(
                self._holders[self._starts[code] : self._starts[code + 1]]
            )
            for code in codes
        }
        own = self._bits(members)
        lines = _lines(
            [self._texts[row] for row in members[:: len(members) // _EXAMPLES + 1].tolist()]
        )
        offers = [
            offer
            for offer in _offers(has, own, n_places, self._vague)
            if not self._vague.issuperset(word for place in offer[0] for word in place)
        ]
        offers.sort(key=lambda offer: _worth(offer, own), reverse=True)
        offers[_MOST_TRIED:] = [offer for offer in offers[_MOST_TRIED:] if len(offer[0]) == 1]
        text, found = next(
            (text, found) for places, found in offers if (text := _worded(places, lines))
        )
        marked = np.frombuffer(found.to_bytes(len(self._texts) // 8 + 1, "little"), np.uint8)
        bearers = np.unpackbits(marked, bitorder="little")[members] > 0
        caught = (found & own).bit_count()
        return Phrase(text, bearers, caught / len(members), caught / found.bit_count())


def _offers(
    has: dict[str, int], own: int, n_places: int, vague: set[str]
) -> Iterator[tuple[Places, int]]:
    """A few words together, of which the last may have others in its stead."""
    words, most = [*has], TRUE_OF_MOST * own.bit_count()
    for size in range(n_places):
        for fixed in combinations(words, size):
            base = functools.reduce(operator.and_, map(has.__getitem__, fixed), -1)
            if (base & own).bit_count() < most:
                continue
            free = [word for word in words if word not in fixed and has[word] & base & own]
            if not fixed:
                free = [word for word in free if word not in vague]
            for first in free[:_LEADERS]:
                place, found = [first], has[first] & base
                for _ in range(2 if fixed else _MOST_ALTERNATIVES):
                    yield [*([word] for word in fixed), [*place]], found
                    # A word stands in another's stead if they seldom come together.
                    gains = {word: has[word] & base & ~found for word in free}
                    instead = [
                        word
                        for word, added in gains.items()
                        if (added & own).bit_count()
                        > max(
                            _APART * (has[word] & base & own).bit_count(), added.bit_count() / 2, 1
                        )
                    ]
                    if not instead:
                        break
                    place.append(max(instead, key=lambda word: (gains[word] & own).bit_count()))
                    found |= gains[place[-1]]


def _worth(offer: tuple[Places, int], own: int) -> tuple[bool, float]:
    places, found = offer
    caught, n_words = (found & own).bit_count(), sum(map(len, places))
    share, precision = caught / own.bit_count(), caught / found.bit_count()
    score = share * precision / (_BY_PRECISION * share + (1 - _BY_PRECISION) * precision)
    return share >= TRUE_OF_MOST, score + _FULLER * min(len(places), 2) - _LONGER * (
        n_words - len(places)
    )


def _lines(texts: list[str]) -> list[list[tuple[str, str]]]:
    """Each text's words, with their stems."""
    lines = [line.split() for line in spaced_words(texts).decode().split("\n")[:-1]]
    stems = {word: stem(word) for word in {word for line in lines for word in line}}
    return [[(word, stems[word]) for word in line] for line in lines]


def _worded(places: Places, lines: list[list[tuple[str, str]]]) -> str:
    """In its commonest form, with the small words that recur. Empty if people do not write so."""
    place_of = {each: at for at, place in enumerate(places) for each in place}
    forms, befores, afters = Counter[tuple[str, str]](), Counter[str](), Counter[str]()
    shapes, n_bearers = dict[tuple[int | str, ...], list[str]](), 0
    for line in lines:
        firsts = {
            place_of[each]: at for at, (_, each) in reversed([*enumerate(line)]) if each in place_of
        }
        if len(firsts) == len(places):
            start, stop, n_bearers = min(firsts.values()), max(firsts.values()) + 1, n_bearers + 1
            forms.update(line[at] for at in firsts.values())
            if stop - start <= _LONGEST_PHRASE:
                shape = tuple(place_of.get(each, word) for word, each in line[start:stop])
                shapes.setdefault(shape, []).append(line[firsts[len(places) - 1]][1])
            befores.update(word for word, _ in line[:start][-1:])
            afters.update(word for word, _ in line[stop:][:1])
    shape = max(shapes, key=lambda each: len(shapes[each]), default=(0,))
    uses = shapes.get(shape, [])
    if len(places) > 1 and (len(uses) < max(_RECURRING * n_bearers, 2) or {*places[-1]} - {*uses}):
        return ""
    if len(places) > 1 and isinstance(shape[-1], int) and _OPENERS.intersection(places[shape[-1]]):
        return ""
    usual = {each: word for (word, each), _ in reversed(forms.most_common())}
    words = [
        listed([usual.get(each, each) for each in place]).replace(" and ", " or ")
        for place in places
    ]
    before, after = (
        [
            word
            for word, count in seen.most_common(1)
            if word in allowed and count >= _ATTACHED * n_bearers
        ]
        for seen, allowed in ((befores, _OPENERS), (afters, _PARTICLES))
    )
    middle = (words[each] if isinstance(each, int) else each for each in shape)
    return re.sub(r" (?=[ts]\b)", "'", " ".join([*before, *middle, *after]))
