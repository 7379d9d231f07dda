"""Postcodes and names in one spelling. A list is handled as one text, which is far quicker."""

import re
import unicodedata
from collections.abc import Sequence

_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "æ": "a", "œ": "o", "\u0131": "i"}
)
_MARKS = re.compile("[\u0300-\u036f]")
_SHORTENED = {
    "saint": "st",
    "sainte": "st",
    "ste": "st",
    "sankt": "st",
    "fort": "ft",
    "mount": "mt",
}
_SHORTENABLE = re.compile(rf"\b({'|'.join(_SHORTENED)})\b")
_UMLAUT_TAIL = re.compile("(?<=[aou])e")
_PUNCTUATION = re.compile(r"[^\w\n]|_")
# What a spreadsheet or the post adds: 1067.0 and 75008 CEDEX 08.
_CODE_TAIL = re.compile(r"\.0+ *$|CEDEX.*", re.MULTILINE)
_NO_PART_OF_A_CODE = re.compile(r"[^A-Z0-9\n]")
_BRITISH = r"(?<=\w\w)\d[A-Z][A-Z]$"
# The end of a code that is finer than GeoNames knows, or than a planner needs.
_TOO_FINE = {
    **dict.fromkeys(("GB", "GG", "IM", "JE"), _BRITISH),
    "US": r"(?<=\d{3})\d{4}$",
    "NL": r"[A-Z][A-Z]$",
    "CA": r"(?<=^[A-Z]\d[A-Z])\w{3}$",
    "IE": r"(?<=^[A-Z]\d\w)\w{4}$",
    "MT": r"(?<=^[A-Z]{3})\d+$",
    "PT": r"(?<=^\d{4})\d{3}$",
    "SG": r"(?<=^\d{3})\d{3}$",
    "AR": r"^[A-Z](?=\d{4})|[A-Z]{3}$",
    "FR": r"(?<=^\d{5})[A-Z]\w*$",
}
# Before a code, the letters of number plates were long used in place of the country's ISO code.
PLATES = {"D": "DE", "A": "AT", "F": "FR", "I": "IT", "B": "BE", "L": "LU", "E": "ES", "P": "PT"}
PLATES |= {"S": "SE", "N": "NO", "H": "HU", "FL": "LI", "FIN": "FI", "SLO": "SI", "UK": "GB"}
_LETTERED = ("GB", "GG", "IM", "JE", "CA", "IE", "MT", "BM")


def _joined(texts: Sequence[str]) -> str:
    text = "\n".join(texts)
    if text.count("\n") >= len(texts):
        text = "\n".join(each.replace("\n", " ") for each in texts)
    return text


def name_keys(names: Sequence[str]) -> list[str]:
    """Equal for München, Muenchen and MUNCHEN, and for St. Louis and Saint Louis."""
    text = _joined(names).casefold()
    if not text.isascii():
        text = _MARKS.sub("", unicodedata.normalize("NFKD", text)).translate(_LETTERS)
    text = _SHORTENABLE.sub(lambda word: _SHORTENED[word[0]], text)
    return _PUNCTUATION.sub("", _UMLAUT_TAIL.sub("", text)).split("\n")[: len(names)]


def name_key(name: str) -> str:
    return name_keys([name])[0]


def code_keys(codes: Sequence[str], country: str) -> list[str]:
    """Capitals and digits alone, without the country's letters before them."""
    text = _NO_PART_OF_A_CODE.sub("", _CODE_TAIL.sub("", _joined(codes).upper()))
    marks = "|".join([country, *(plate for plate, own in PLATES.items() if own == country)])
    follows = "[A-Z]" if country in _LETTERED else r"\d"
    return re.sub(rf"(?m)^({marks})(?={follows})", "", text).split("\n")[: len(codes)]


def district_keys(keys: Sequence[str], country: str) -> list[str]:
    """SW1A for SW1A2AA, and 62704 for 627041234."""
    if country not in _TOO_FINE:
        return list(keys)
    return re.sub(f"(?m){_TOO_FINE[country]}", "", "\n".join(keys)).split("\n")[: len(keys)]
