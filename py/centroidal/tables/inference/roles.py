"""What a column is for, judged from its name and its values."""

import re

import numpy as np

from centroidal.tables.columns import Request, name_words
from centroidal.tables.inference.answers import places_of
from centroidal.tables.options import Role

Verdict = tuple[Role, str]  # with the reason, where there is one to give

_KEYS = {"id", "uid", "uuid", "guid", "idx", "sku", "isbn", "iban", "ssn", "ean", "fips", "email"}
_KEYS |= {"zip", "zipcode", "postcode", "plz", "unnamed", "rownames", "rowid", "identifier"}
_KEYS |= {"cep", "barcode", "gtin", "upc", "imei", "msisdn", "vin", "uprn", "debitor"}
_KEYS |= {"kreditor", "postleitzahl", "postalcode"}
# Against a name whose words are joined. In German, a "Nummer" is never a count.
_COMPOUND_KEY = re.compile(
    r".*(nummer|postleitzahl|plz|postalcode|postcode|zipcode)|(kunden|haus|filial|artikel|tel).*nr|.*snr"
    r"|.*(phone|mobile|fax|house|street|building|branch|store|shop|serial|card|policy|tracking"
    r"|reference|licen[cs]e|passport)(number|no|nr|num)"
)
_AMOUNTS = re.compile(
    r"amount|total|sum|price|cost|value|revenue|sales|income|salary|wage|spend|balance|budget"
    r"|profit|turnover|gdp|population|\bpop|\bcount\b|volume|views|followers|bytes|size|area|weight"
    r"|\bage\b|score|demand|\bcap\b|assets|umsatz|betrag|preis|kosten|wert|gehalt|einkommen|einwohner"
)
_COUNTS = re.compile(
    r"\b(n|num|count|number|size|visits|calls|years|days|months|hours|change|diff|delta|age)\b"
    r"|tenure|child|kids|rooms|persons|anzahl|kinder"
)
_QUANTITIES = re.compile(r"\b(qty|quantity|units|items|orders|purchases|demand)\b|menge")
_FEWEST_SUBJECTS = 30
_KEY_ENDINGS = {"no", "nr", "num", "number", "#", "code", "key", "ref", "phone", "telephone"}
_KEY_ENDINGS |= {"reference", "referenz", "mobile", "handy", "konto", "serial", "kennung"}
_KEY_ENDINGS |= {"telefon", "tel", "fax", "postal"}
_OWNERS = {"customer", "client", "cust", "user", "account", "invoice", "order", "member", "row"}
_OWNERS |= {"product", "item", "store", "employee", "patient", "transaction", "kunden", "kunde"}
_KINDS = {"type", "category", "class", "group", "segment", "cluster", "label", "status", "kind"}
_KINDS |= {"region", "channel", "gender", "sex", "country", "state", "zone", "code", "species"}
_DATES = {"date", "dt", "datum", "fecha", "timestamp", "datetime", "dob", "birthday", "birthdate"}
_DATE_ENDINGS = {"at", "on", "time", "ts", "day", "created", "updated", "joined", "since"}
_EVENTS = {"created", "updated", "modified", "joined", "since", "hired", "born", "registered"}
_EVENTS |= {
    "signup",
    "started",
    "start",
    "opened",
    "expires",
    "expiry",
    "seit",
    "eintritt",
    "beginn",
}
_EVENTS |= {"login", "seen", "hire", "birth", "end", "geburtstag", "geboren"}
_LIKELY_SERIALS = 14_000, 55_000  # a spreadsheet's days from 1938 to 2050
_FEWEST_JUDGED = 20  # rows, for a verdict on values alone
MAX_LEVELS = 1000


def names_a_key(name: str) -> bool:
    words = name_words(name) or [""]
    is_joined = any(
        words[-1].removesuffix(end) in _OWNERS - {words[-1]} for end in ("id", "no", "nr", "nummer")
    )
    return (
        words[-1] in _KEYS
        or words[0] in ("id", "unnamed")
        or is_joined
        or bool(_COMPOUND_KEY.fullmatch("".join(words)))
    )


def may_really_hold(name: str, value: float) -> bool:
    """A household may have 9 members but not 99, and an order either number of units."""
    words = " ".join(name_words(name))
    return bool(_QUANTITIES.search(words) or (abs(value) < 10 and _COUNTS.search(words)))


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


def names_counted_days(name: str, values: np.ndarray) -> bool:
    """Whether numbers under this name are dates. The vaguer the name, the more they must show."""
    last = (name_words(name) or [""])[-1]
    if last in _EVENTS and _LIKELY_SERIALS[0] < values.min() <= values.max() < _LIKELY_SERIALS[1]:
        return True
    return names_a_date(name) or (last in _DATE_ENDINGS | _EVENTS and values.min() > 1e9)


def number_role(request: Request, values: np.ndarray, n_padded: int) -> Verdict:
    """`values` has no blanks, and is not constant. `n_padded` of them had leading zeros."""
    head, name = values[:64], request.name
    if np.any(head != np.rint(head)) or np.any(values != np.rint(values)):
        return "number", ""
    count, low, high = len(values), float(values.min()), float(values.max())
    if names_a_key(name):
        return "identifier", "named like one"
    is_kind = (name_words(name) or [""])[-1] in _KINDS and 0 <= low < high < 1000
    if is_kind and len(np.unique(values)) <= min(30, count / 4):
        return "category", "a few codes under a name like a category's"
    is_range = high - low + 1 == count and len(np.unique(values)) == count
    # A count also ends in "number", but repeats its few small values.
    if _may_name_a_key(name) and (
        is_range or low >= 1000 or (low >= 0 and high >= 30 and 4 * len(np.unique(values)) > count)
    ):
        return "identifier", "named like one"
    if n_padded > count / 100 and high >= 100:
        return "identifier", "has leading zeros"
    if is_range and not 1800 <= low < high <= 2200:
        is_rising, is_first = bool(np.all(np.diff(values) == 1)), request.position == 0
        is_index = is_first and is_rising and not request.is_named and low <= 1
        if is_index or (count >= 20 and (is_first or (is_rising and low <= 1))):
            return "identifier", "numbers the rows"
    if request.position == 0 and 0 <= low <= 1 and _FEWEST_SUBJECTS <= high < count:
        # With runs of unequal length, it might be a count by which the rows are sorted.
        subjects = np.arange(low, high + 1)
        if np.array_equal(values, subjects.repeat(count // len(subjects))):
            return "identifier", "numbers the runs of rows"
    if request.is_index and low >= 0 and _is_mostly_distinct(values):
        return "identifier", "a saved index"
    is_open = count >= _FEWEST_JUDGED and not _AMOUNTS.search(" ".join(name_words(name)))
    if is_open and low >= 0 and _are_issued(values, low, high, request.position == 0):
        return "identifier", "numbers that look issued, not measured"
    return "number", ""


def _is_mostly_distinct(values: np.ndarray) -> bool:
    """Or else counting up anew, as in tables that were stacked."""
    return bool(np.mean(np.diff(values) == 1) > 0.5) or len(np.unique(values)) == len(values)


def _are_issued(values: np.ndarray, low: float, high: float, is_first: bool) -> bool:
    count, digits = len(values), len(f"{high:.0f}")
    is_one_length = len(f"{low:.0f}") == digits
    if digits >= 6 and np.mean(values[:1000] % 10 == 0) < 0.5:
        # Amounts spread over lengths, or crowd a part of one.
        fills_the_length = low < 2 * 10.0 ** (digits - 1) and high > 8 * 10.0 ** (digits - 1)
        if (is_one_length and (digits >= 8 or fills_the_length)) or 1e8 <= low < high < 1000 * low:
            return True
    # So many measurements in so narrow a range would have repeated one another.
    expected_repeats = count * count / (2 * (high - low + 1))
    if expected_repeats < 8 or count > high - low + 1 or 1800 <= low < high <= 2200:
        return False
    if not (is_first or (low >= 1000 and high < 2 * low)):
        return False
    steps = np.diff(np.sort(values))
    return bool(steps.min() == 1 < steps.max())


def word_role(name: str, n_cells: int, n_levels: int, sample: list[str]) -> Verdict:
    """`sample` holds some of the distinct texts."""
    if n_levels <= 1:
        return "constant", "" if n_levels else "empty"
    if names_a_key(name):
        return "identifier", "named like one"
    if (
        n_levels < n_cells
        and n_levels <= 12
        and 2 * sum(bool(places_of(text)) for text in sample) > n_levels
    ):
        return "category", ""
    if n_levels > 30 and not any(map(str.isalpha, "".join(sample))):
        return "identifier", "digits and marks, as in telephone numbers"
    # Scripts without spaces have about two characters to a word.
    words = sum(
        len(text.split()) + sum(c >= "\u2e80" or "\u0e00" <= c < "\u1100" for c in text) / 2
        for text in sample
    )
    n_words, repeats = words / len(sample), n_cells / n_levels
    if n_words >= 5 and (repeats < 10 or n_levels > 30):
        return "text", ""
    if n_levels <= 10 < 10 * repeats:
        return "category", ""
    if (n_levels <= 100 and repeats >= 1.5) or (n_levels <= MAX_LEVELS and repeats >= 15):
        is_many = n_levels > 100
        if not (is_many and (n_words >= 3 or _may_name_a_key(name))):
            return "category", ""
    if n_words >= 2.5:
        return "text", ""
    return "identifier", "too many different values for a category"
