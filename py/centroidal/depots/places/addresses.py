"""Finds the postcode, the town and the country in an address that stands in one cell."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from centroidal.depots.places.gazetteer import Country
from centroidal.depots.places.keys import PLATES, name_key

_CODE = re.compile(
    r"(?<![\w#/-])(?:"
    r"(?i:[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z][ -]?\d[A-Z]\d)"  # British and Canadian
    r"|[A-Z]\d[\dW] ?[A-Z][A-Z\d]{3}"  # Irish
    r"|(?:[A-Z]{1,3}-)?(?:\d{4}(?: ?[A-Z]{2}|[a-z]{2})(?<!st|nd|rd|th)"  # Dutch
    r"|\d{5}-\d{3,4}|\d{2,4}-\d{3,4}|\d{3} \d{2}|\d{4,9})"
    r")(?![\w/-])"
)
_BOX = re.compile(r"(?i)\b(box|postfach|postbus|bp|suite|ste|unit|apt|room)\.? *#?\d+")
_PARTS = re.compile(r"[,;\n|()]")
_MARKED = re.compile(r"\s*([A-Za-z]{1,3})\s?-\s?\d")
_MOST_WORDS = 5  # in a town's or a region's name
_SHORT_NAMES = ("us", "usa", "uk", "gb")  # other letters may be a state's
_ALSO_A_STATE = "georgia"


class Address(NamedTuple):
    code: str
    is_doubtful: bool  # a number that opens an address may be the house's
    rest: str


def split_address(text: str) -> Address:
    text = _BOX.sub("", text).strip()
    if not (found := list(_CODE.finditer(text))):
        return Address("", False, text)
    before, after = text[: found[-1].start()], text[found[-1].end() :]
    code = found[-1][0]
    return Address(code, not before and bool(after) and code.isdigit(), f"{before},{after}")


def country_in(text: str, country_keys: Mapping[str, str]) -> str:
    """The one that an address ends in, or that marks its code, as in D-80331."""
    _, comma, last = text.replace("\n", ",").rpartition(",")
    if comma and not any(map(str.isdigit, last)):
        key = name_key(last)
        if key in country_keys and (len(key) > 3 or key in _SHORT_NAMES) and key != _ALSO_A_STATE:
            return country_keys[key]
    if "-" in text and (mark := _MARKED.match(split_address(text).code or text)):
        return PLATES.get(mark[1].upper()) or country_keys.get(mark[1].lower(), "")
    return ""


def town_in(rest: str, country: Country, country_keys: Mapping[str, str]) -> tuple[str, str]:
    """A town and its region, sought from the end. A part between commas must be the whole name."""
    parts = [part.split() for part in _PARTS.split(rest) if part.strip()]
    if len(parts) > 1 and country_keys.get(name_key(" ".join(parts[-1]))) == country.code:
        parts.pop()

    def is_town(words: list[str]) -> bool:
        key = name_key(" ".join(words))
        return bool(country.towns.named(key) or country.added_towns.named(key))

    for own, region in _readings(parts, country):
        if len(own) > 1 and is_town(own[-2] + own[-1]):  # as Frankfurt (Oder)
            return " ".join(own[-2] + own[-1]), region
        for words in own[::-1][:3]:
            is_all = len(own) == 1 or words is own[-1]
            starts = range(max(len(words) - _MOST_WORDS, 0), len(words))
            for start in starts if is_all and _has_number(words) else [0]:
                if is_town(words[start:]):
                    return " ".join(words[start:]), region
    return "", ""


def _has_number(words: list[str]) -> bool:
    """Such a part may hold a street and then the town, with no comma between them."""
    return any(word[:1].isdigit() for word in words) or len(words[0]) <= 2


def _readings(parts: list[list[str]], country: Country) -> Iterator[tuple[list[list[str]], str]]:
    """The parts without a region that ends them, and then all of them."""
    *earlier, last = parts or [[]]
    for start in range(max(len(last) - _MOST_WORDS, 0), len(last)):
        region = " ".join(last[start:])
        if name_key(region) in country.region_keys and (start or earlier):
            yield earlier + [last[:start]] * bool(start), region
    yield parts, ""
