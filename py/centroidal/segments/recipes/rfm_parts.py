"""Which columns of a table of transactions say who bought, when, and for how much."""

import re
from typing import Any

import numpy as np

from centroidal.support.errors import InputError
from centroidal.support.wording import listed
from centroidal.tables.columns import Column, name_words
from centroidal.tables.inference.roles import names_a_date
from centroidal.tables.table import Table

_KEY = r"( ?(id|no|nr|number|nummer|num|code|key|ref|#))"
_PEOPLE = "(customer|cust|cliente?|kunden?|buyer|shopper|member|user|account|donor|guest|contact)"
_SUMS = (
    r"(amount|amt|total|subtotal|revenue|sales|spend|spent|value|payment|paid|montant|importe"
    r"|\w*(betrag|umsatz|summe|wert|erlös))"
)
_NO_MONEY = (
    r"(?!.*(tax|vat|mwst|steuer|discount|rabatt|shipping|freight|versand|unit|quantity|qty|items"
    r"|instal|raten|sequen|method|type|\bcount|points|days|terms|status|rank|weight|percent|%))"
)
# For each part, the names that it goes by, best first.
_NAMES = {
    "customer": (
        rf"{_PEOPLE} ?unique{_KEY}",
        rf"{_PEOPLE}{_KEY}|id {_PEOPLE}|debitor",
        rf"{_PEOPLE}( name| email)?",
        r".*e ?mail.*",
    ),
    "date": (
        r"(invoice|order|purchase|transaction|sale|txn) ?(date|time|timestamp|datetime)|date|datum",
        r"(?!.*(birth|dob|ship|deliver|due|sign|join)).*",
    ),
    "amount": (
        r"((line|order|net|grand|extended) ?)?(total|amount)"
        r"( ?(amount|price|value|paid|spent|sales))?"
        r"|(line|extended) ?(price|value)|price total"
        r"|(gesamt|positions) ?(preis|betrag|summe|wert)?"
        r"|preis gesamt|(prix|precio|prezzo) totale?",
        rf"{_NO_MONEY}.*\b{_SUMS}\b.*",
    ),
    "quantity": (r".*\b(quantity|qty|units|\w*menge|anzahl|stück(zahl)?|cantidad|quantité)\b.*",),
    "price": (
        r"unit ?price.*|price (each|per unit)|(einzel|stück)preis|prix unitaire|precio unitario",
        r".*(price|preis|prix|precio).*",
    ),
    "invoice": (
        rf"(invoice|order|receipt|transaction|basket|bill|txn|rechnungs?|bestell|beleg){_KEY}?",
    ),
}
_MONEY_PARTS = "amount", "quantity", "price"
PARTS = tuple(_NAMES)
_AGREEING = 0.25  # tax and discounts part a line's total from its quantity times its price
_FEWEST_TELLING = 10  # rows of several units


def _could_be(part: str, column: Column) -> bool:
    is_date = column.role == "date" or (column.role == "constant" and names_a_date(column.name))
    if part == "date" or is_date:
        return part == "date" and is_date and column.unit != "time"
    return part in ("customer", "invoice") or column.role in ("number", "constant")


def _candidates(table: Table) -> dict[str, list[Column]]:
    """For each part, the columns whose names fit it best."""
    found: dict[str, list[Column]] = {}
    for part, patterns in _NAMES.items():
        taken = {columns[0] for columns in found.values() if columns}
        fitting = {
            column: " ".join(name_words(column.name))
            for column in table.columns
            if column not in taken and column.n_missing < table.n_rows and _could_be(part, column)
        }
        matches = (
            [c for c, name in fitting.items() if re.fullmatch(each, name)] for each in patterns
        )
        found[part] = next(filter(None, matches), [])
    return found


def _rivals(candidates: dict[str, list[Column]]) -> list[str]:
    """The ways to a row's value, if they disagree."""
    ways = {each.name: each.values for each in candidates["amount"] if each.values is not None}
    quantity, price = (next(iter(candidates[part]), None) for part in ("quantity", "price"))
    if quantity and price and quantity.values is not None and price.values is not None:
        ways[f"{quantity.name} times {price.name}"] = quantity.values * price.values
    sums = [float(np.nansum(np.abs(values))) for values in ways.values()]
    return [*ways] if sums and min(sums) < (1 - _AGREEING) * max(sums) else []


def _is_line_total(price: Column, quantity: Column) -> bool:
    """Whether a column that is just called a price divides evenly by every quantity."""
    if price.values is None or quantity.values is None:
        return False
    several = (quantity.values > 1) & np.isfinite(price.values)
    each = np.round(price.values[several] * 100) / quantity.values[several]
    if len(each) < _FEWEST_TELLING or np.any(np.abs(each - np.round(each)) > 1e-6):
        return False
    # Round prices divide evenly too, but only totals grow with the quantity.
    single = price.values[(quantity.values == 1) & np.isfinite(price.values)]
    usual = np.median(single) if len(single) else np.inf
    return bool(np.median(price.values[several]) > 1.5 * usual)


def guess_parts(table: Table) -> dict[str, str | None]:
    """The column that each part most likely is. Where that is in doubt, none is."""
    return _likeliest(_candidates(table))


def _likeliest(candidates: dict[str, list[Column]]) -> dict[str, str | None]:
    if _rivals(candidates):
        candidates = candidates | {part: [] for part in _MONEY_PARTS}
    amount, quantity, price = (candidates[part] for part in _MONEY_PARTS)
    if quantity and price and not amount and _is_line_total(price[0], quantity[0]):
        candidates = candidates | {"amount": price, "price": []}
    return {part: columns[0].name if columns else None for part, columns in candidates.items()}


def resolve_parts(table: Table, given: dict[str, str | None]) -> dict[str, Any]:
    """A part that is given as "none" is not guessed."""
    refused = {part for part, name in given.items() if table.is_none(name)}
    given = {part: None if part in refused else name for part, name in given.items()}
    if given["amount"] and (given["quantity"] or given["price"]):
        raise InputError("Give either an amount or a quantity and a price, but not both.", "amount")
    candidates = _candidates(table)
    guessed = _likeliest(candidates)
    if any(given[part] or part in refused for part in _MONEY_PARTS):
        guessed |= {
            part: guessed[part] or next((c.name for c in candidates[part]), None)
            for part in ("quantity", "price")
        }
    elif rivals := _rivals(candidates):
        raise InputError(
            f"A purchase's value in {table.name} could be {' or '.join(rivals[:4])}, and they "
            "differ. Choose the amount, or the quantity and the price.",
            *_MONEY_PARTS,
        )
    parts = {part: None if part in refused else given[part] or guessed[part] for part in PARTS}
    is_chosen = (given["quantity"] or given["price"]) and "quantity" not in refused
    if is_chosen or (not parts["amount"] and parts["quantity"] and parts["price"]):
        parts["amount"], needed = None, ["quantity", "price"]
    else:
        numbers = [
            column.name
            for column in table.columns
            if column.role == "number" and column.name not in (parts["customer"], parts["invoice"])
        ]
        is_only = len(numbers) == 1 and not parts["quantity"] and "amount" not in refused
        amount = (
            given["price"] or parts["amount"] or parts["price"] or (numbers[0] if is_only else None)
        )
        parts, needed = parts | {"amount": amount, "quantity": None, "price": None}, ["amount"]
    for part in ("customer", "date", *needed):
        if not parts[part]:
            names = listed([column.name for column in table.columns], 30)
            raise InputError(
                f"RFM cannot tell which column of {table.name} is the {part}. "
                f"Name it; the columns are {names}.",
                part,
            )
    return parts | {"invoice": parts["invoice"] or "none"}
