"""A column's texts, less what is written around a message: handles, signatures, boilerplate."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from centroidal.support.blocks import map_spans
from centroidal.support.errors import InputError
from centroidal.tables.columns import Column
from centroidal.tables.inference.blanks import is_blank
from centroidal.tables.table import Table
from centroidal.work import Work

_MESSAGE = "Cleaning the texts"
_CLOSING = (
    r"(?:(?:best|kind|warm|warmest|many) )?(?:regards|wishes|thanks)|thank you|sincerely|cheers"
    r"|best|yours (?:truly|sincerely|faithfully)"
    r"|(?:mit freundlichen|viele|beste|liebe) grü(?:ß|ss)en?"
    r"|cordialement|saludos"
)
_GREETED = "team|there|all|everyone|guys|folks|support|customer|service|sir|madam|or|und|zusammen"
_FLAGS = re.IGNORECASE | re.MULTILINE
_GREETING = re.compile(
    r"\s*(?:dear|hi|hello|hey|hallo|sehr geehrter?)"
    rf"(?: (?:(?-i:[A-ZÀ-Þ])[\w.]*|{_GREETED})){{1,3}}[,!:](?=\s*\S)",
    _FLAGS,
)
_INITIALS = re.compile(r"\s[\^*~/-][a-z]{2,3}\Z", _FLAGS)  # of an agent
# Each pattern is slow, and so is tried only on texts that hold its mark.
_AROUND = {
    mark: re.compile(pattern, _FLAGS)
    for mark, pattern in {
        "@": r"(?<![\w.+-])[\w.+-]{0,64}@[\w.-]+",
        "://": r"https?://\S+",
        ">": r"</?[a-z][^<>]{0,200}>|^>.*",  # markup, and quoted replies
        "\n--": r"\n-- ?\r?\n[\s\S]*",
        "ent from my": r"sent from my (?:iphone|ipad|android|samsung|galaxy|phone|mobile).{0,30}",
        # A closing, a name and an address.
        ",": rf"(?:\n|[.!?] )(?:{_CLOSING}),\s+(?-i:[A-ZÀ-Þ][a-zà-ÿ])"
        r".{0,40}(?:\n.{0,80}){0,8}\Z",
    }.items()
}
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\s*\n\s*")
# Boilerplate ends so many texts, or this share of them, and nearly all of those differ.
_FEWEST_ENDINGS, _ENDING_SHARE, _VARIED, _MOST_LAYERS = 10, 0.02, 0.5, 4
_DIGITS = re.compile(r"\d+")
_CHARACTER_COST = 100


@dataclass(frozen=True)
class Cleaning:
    """What a saved model remembers, so that later texts are cleaned alike."""

    ignored: tuple[str, ...] = ()
    boilerplate: tuple[str, ...] = ()  # closing sentences, as `_key` has them

    def apply(self, texts: list[str]) -> Work[list[str]]:
        words = "|".join(map(re.escape, sorted(filter(None, self.ignored), key=len, reverse=True)))
        ignored = re.compile(rf"(?<!\w)(?:{words})(?!\w)", re.IGNORECASE) if words else None
        endings = set(self.boilerplate)

        def clean(text: str) -> str:
            text = _bare(text)
            while endings and (parts := _last_apart(text))[0] and _key(parts[1]) in endings:
                text = parts[0]
            return " ".join((ignored.sub(" ", text) if ignored else text).split())

        cost = _CHARACTER_COST * (sum(map(len, texts)) / max(len(texts), 1) + 10)
        parts = yield from map_spans(
            lambda span: [*map(clean, texts[span])], len(texts), cost, _MESSAGE
        )
        return [text for part in parts for text in part]


def learn_cleaning(texts: list[str], ignored: Sequence[str]) -> Cleaning:
    """From at most a few thousand texts, whatever their order."""
    distinct = sorted(set(texts))
    sample, found = [*map(_bare, distinct[:: len(distinct) // 3000 + 1])], list[str]()
    for _ in range(_MOST_LAYERS):
        pairs = [(before, _key(last)) for before, last in map(_last_apart, sample)]
        uses = Counter(last for before, last in pairs if before)
        varied = Counter(
            last for _, last in {(_key(before), last) for before, last in pairs if before}
        )
        least = max(_FEWEST_ENDINGS, _ENDING_SHARE * len(sample))
        endings = {
            last
            for last, count in uses.items()
            if count >= least and varied[last] >= _VARIED * count
        }
        if not endings:
            break
        found += sorted(endings)
        sample = [
            before if before and last in endings else text
            for text, (before, last) in zip(sample, pairs, strict=True)
        ]
    return Cleaning(tuple(word.strip() for word in ignored), tuple(dict.fromkeys(found)))


def _bare(text: str) -> str:
    text = text.strip()
    for mark, pattern in _AROUND.items():
        if mark in text:
            text = pattern.sub(" ", text).strip()
    greeting, initials = _GREETING.match(text), _INITIALS.search(text, len(text) - 5)
    return text[greeting.end() if greeting else 0 : initials.start() if initials else None].strip()


def _last_apart(text: str) -> tuple[str, str]:
    """All before the last sentence, and that."""
    ends = [*_SENTENCE_END.finditer(text, max(len(text) - 400, 0))]
    return (text[: ends[-1].start()], text[ends[-1].end() :]) if ends else ("", text)


def _key(sentence: str) -> str:
    return _DIGITS.sub("0", sentence.casefold())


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


def texts_of(table: Table, column: Column) -> list[str]:
    """With "" for such as n/a."""
    texts = table.texts(column)
    short = {text for text in texts if len(text) < 9}
    marks = {text for text in short if text and is_blank(text, among_numbers=False)}
    return ["" if text in marks else text for text in texts] if marks else texts
