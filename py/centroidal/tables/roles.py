"""What a column is for, judged from its name and its values."""

import numpy as np

from centroidal.tables.columns import name_words
from centroidal.tables.reading import Role

Verdict = tuple[Role, str]  # with the reason, where there is one to give

_KEYS = {"id", "uid", "uuid", "guid", "idx", "sku", "isbn", "iban", "ssn", "ean", "fips", "email"}
_KEYS |= {"zip", "zipcode", "postcode", "plz", "unnamed", "rownames", "rowid", "identifier"}
_KEY_ENDINGS = {"no", "nr", "num", "number", "#", "code", "key", "ref", "phone", "telephone"}
_OWNERS = {"customer", "client", "cust", "user", "account", "invoice", "order", "member", "row"}
_OWNERS |= {"product", "item", "store", "employee", "patient", "transaction", "kunden", "kunde"}
_KINDS = {"type", "category", "class", "group", "segment", "cluster", "label", "status", "kind"}
_KINDS |= {"region", "channel", "gender", "sex", "country", "state", "zone", "code", "species"}
_DATES = {"date", "dt", "datum", "fecha", "timestamp", "datetime", "dob", "birthday", "birthdate"}
_DATE_ENDINGS = {"at", "on", "time", "ts", "day", "created", "updated", "joined", "since"}
MAX_LEVELS = 1000


def names_a_key(name: str) -> bool:
    words = name_words(name) or [""]
    is_joined = any(
        words[-1].removesuffix(end) in _OWNERS - {words[-1]} for end in ("id", "no", "nr", "nummer")
    )
    return words[-1] in _KEYS or words[0] in ("id", "unnamed") or is_joined


def _may_name_a_key(name: str) -> bool:
    words = name_words(name) or [""]
    is_owner = len(words) == 1 and words[0] in _OWNERS | {"index"}
    return is_owner or (words[-1] in _KEY_ENDINGS and words[0] not in ("total", "avg", "count"))


def names_a_date(name: str) -> bool:
    words = name_words(name) or [""]
    is_running_total = words[-2:] == ["to", "date"]
    is_joined = words[-1].endswith(("date", "datum")) and not words[-1].endswith(
        ("update", "idate", "mandate")
    )
    return not is_running_total and bool(_DATES & set(words) or is_joined)


def may_name_a_date(name: str) -> bool:
    return (name_words(name) or [""])[-1] in _DATE_ENDINGS


def number_role(
    name: str, values: np.ndarray, n_padded: int, is_first: bool, is_named: bool
) -> Verdict:
    """`values` has no blanks, and is not constant."""
    head = values[:64]
    if np.any(head != np.rint(head)) or np.any(values != np.rint(values)):
        return "number", ""
    count, low, high = len(values), values.min(), values.max()
    if names_a_key(name):
        return "identifier", "named like one"
    words = name_words(name) or [""]
    if (
        words[-1] in _KINDS
        and 0 <= low < high < 1000
        and len(np.unique(values)) <= min(30, count / 4)
    ):
        return "category", "a few codes under a name like a category's"
    if _may_name_a_key(name) and low >= 0:
        # A count also ends in "number", but repeats its few small values.
        if low >= 1000 or (
            len(np.unique(values)) > max(count / 4, 1) and (high >= 30 or high - low + 1 == count)
        ):
            return "identifier", "named like one"
    if n_padded > count / 100 and high >= 100:
        return "identifier", "has leading zeros"
    is_years = low >= 1800 and high <= 2200
    if high - low + 1 == count and not is_years and len(np.unique(values)) == count:
        is_rising = bool(np.all(np.diff(values) == 1))
        if (count >= 20 and (is_first or (is_rising and low <= 1))) or (
            is_first and is_rising and not is_named
        ):
            return "identifier", "numbers the rows"
    return "number", ""


def word_role(name: str, n_cells: int, n_levels: int, sample: list[str]) -> Verdict:
    """`sample` holds some of the distinct texts."""
    if n_levels <= 1:
        return "constant", "" if n_levels else "empty"
    if names_a_key(name):
        return "identifier", "named like one"
    # Scripts without spaces have about two characters to a word.
    words = sum(
        len(text.split()) + sum(c >= "\u2e80" or "\u0e00" <= c < "\u1100" for c in text) / 2
        for text in sample
    )
    n_words, repeats = words / len(sample), n_cells / n_levels
    if n_words >= 5 and (repeats < 10 or n_levels > 30):
        return "text", ""
    if (n_levels <= 100 and repeats >= 1.5) or (n_levels <= MAX_LEVELS and repeats >= 15):
        is_many = n_levels > 100
        if not (is_many and (n_words >= 3 or _may_name_a_key(name))):
            return "category", ""
    if n_words >= 2.5:
        return "text", ""
    return "identifier", "too many different values for a category"
