"""Column names and levels as they would stand on a slide."""

import re
from typing import NamedTuple

from centroidal.support.wording import listed
from centroidal.tables.columns import split_name
from centroidal.tables.inference.answers import NO, YES

_LONGEST, _SPEND = 32, "spend on "
_IN_FULL = dict(
    pair.split("=")
    for pair in (  # noqa: SIM905
        "trx=transactions txn=transactions txns=transactions avg=average qty=quantity pct=share "
        "prc=share freq=frequency bal=balance cust=customer prod=product prods=products "
        "cmp=campaign amt=amount mnt=amount acct=account pmt=payment yrs=years mins=minutes"
    ).split()
)
_COUNTING = {"n", "num", "nb", "nr", "no", "number", "count", "cnt"}
_UNITS = {"mm", "cm", "km", "g", "kg", "ml", "usd", "eur", "gbp", "flag"}
_LACKING = NO | {"none"}
# The values of these speak for themselves.
_PLAIN = {
    *("sex", "gender", "genre", "geschlecht", "species", "country", "city", "state", "continent"),
    *("marital status", "occupation", "job", "profession", "payment method", "land", "stadt"),
}
_IN_FIGURES = {
    "age",
    "alter",
    "tenure",
    "year",
    "years",
    "born",
    "birth",
    "days",
    "months",
    "hours",
}


class Subject(NamedTuple):
    """What a column is about."""

    words: str
    is_count: bool  # of things, which are many or few
    is_told_in_figures: bool  # "Age 48-67" says more than "high age"


def brief(text: str) -> str:
    """Without a unit or a remark in brackets, and on one line."""
    words = " ".join((re.split(r" ?[(\[]", text)[0] or text).replace("_", " ").split())
    return words if len(words) <= _LONGEST else words[: _LONGEST - 1].rstrip() + "…"


def subject_of(name: str) -> Subject:
    parts = split_name(re.split(r" ?[(\[]", name)[0] or name) or [name]
    if len(name) <= 3 and name.isalpha() and not name.istitle():
        return Subject(name, False, name.lower() in _IN_FIGURES)
    # An acronym keeps its capitals, unless the whole name shouts.
    is_shouted = name.isupper() and max(map(len, parts)) > 3
    words = [
        _IN_FULL.get(part.lower())
        or (part if part.isupper() and len(part) < 5 and not is_shouted else part.lower())
        for part in parts
    ]
    if len(words) > 1 and words[-1].lower() in _UNITS:
        words.pop()
    is_count = len(words) > 1 and words[0].lower() in _COUNTING and words[1].isalpha()
    if is_count:
        words = words[1 + (words[1] == "of" and len(words) > 2) :]
    elif len(words) > 1 and parts[0].lower() in ("amt", "mnt"):
        words[0] = _SPEND.strip()
    elif len(words) > 1 and words[0] in ("is", "has"):
        words.pop(0)
    if {"birth", "born"} & set(words) and {"year", "date"} & set(words):
        words = ["born"]
    is_count |= words[-1] == "transactions"
    text = re.sub(r"(?<=[^\W\d]{3})(?=\d)", " ", " ".join(words))
    text = re.sub(r"\bcmp\b", "campaign", text)
    return Subject(
        brief(text), is_count, bool(_IN_FIGURES & set(words)) and not {"a", "per"} & set(words)
    )


def is_yes(level: str) -> bool:
    return level.casefold() in YES


def is_lack(level: str, is_answer: bool) -> bool:
    """`is_answer` if another level of the column is a yes, so that F is not taken for false."""
    folded = level.casefold()
    return folded.startswith("no ") or (folded in _LACKING and (is_answer or len(folded) > 1))


def level_words(column: str, level: str, levels: tuple[str, ...]) -> str:
    """Names the column wherever the level alone would be unclear."""
    subject, text = subject_of(column).words, brief(level)
    is_answer = any(map(is_yes, levels)) and any(is_lack(each, True) for each in levels)
    if not level:
        return f"{subject} blank"
    if is_answer and is_yes(level):
        return subject
    if is_lack(level, is_answer) and " " not in level:
        is_verb = re.match(r"\w{3,}ed\b|senior|active|married", subject)
        return f"{'not' if is_verb else 'no'} {subject}"
    is_word = sum(map(str.isalpha, text)) > 2 and text[0].isalpha()
    if not is_word or sum(map(str.isalpha, subject)) < 3:
        return f"{subject} {text}"
    is_vague = text.casefold() in ("other", "unknown")
    is_plain = (subject in _PLAIN and not is_vague) or subject.split()[-1] in text.casefold()
    return text if is_plain or is_lack(level, False) else f"{text} {subject}"


def joined(subjects: list[str]) -> str:
    """As in "income and spend on wines and fruit"."""
    bought = [each.removeprefix(_SPEND) for each in subjects if each.startswith(_SPEND)]
    others = [each for each in subjects if not each.startswith(_SPEND)]
    return listed(others + [_SPEND + listed(bought)] * bool(bought))
