"""The RFM recipe: from transactions to each customer's recency, frequency and monetary value."""

import re
from typing import Any

import numpy as np

from centroidal.support.errors import InputError
from centroidal.support.options import Option
from centroidal.support.wording import listed
from centroidal.tables.columns import Column, name_words
from centroidal.tables.inference.blanks import is_blank
from centroidal.tables.inference.roles import names_a_date
from centroidal.tables.options import Spelling
from centroidal.tables.table import Table
from centroidal.work import Progress, Work

OPTIONS = (
    Option("customer", "text", None, "RFM: the column that says who bought."),
    Option("date", "text", None, "RFM: the column that says when."),
    Option("amount", "text", None, "RFM: the column with each row's value; returns are negative."),
    Option("quantity", "text", None, "RFM: with the price, in place of the amount."),
    Option("price", "text", None, "RFM: the column with the price of one unit."),
    Option("invoice", "text", None, "RFM: the column that groups rows into one purchase, or none."),
    Option(
        "as_of",
        "text",
        None,
        "RFM: the day to count recency to, as 2025-12-31. Default: the last in the file.",
    ),
)

_KEY = r"( ?(id|no|nr|number|num|code|key|ref|#))"
_PEOPLE = "(customer|cust|cliente?|kunden?|buyer|shopper|member|user|account|donor|guest|contact)"
_SUMS = "(amount|amt|total|revenue|sales|spend|spent|value|payment|paid|betrag|umsatz|montant)"
# For each part, the names that it goes by, best first.
_NAMES = {
    "customer": (
        rf"{_PEOPLE} ?unique{_KEY}",
        rf"{_PEOPLE}{_KEY}|id {_PEOPLE}|kundennummer",
        rf"{_PEOPLE}( name| email)?",
        r".*e ?mail.*",
    ),
    "date": (
        r"(invoice|order|purchase|transaction|sale|txn) ?(date|time|timestamp|datetime)|date|datum",
        r"(?!.*(birth|dob|ship|deliver|due|sign|join)).*",
    ),
    "amount": (
        r"(line |order |net |grand )?(total|amount)( amount| price| value| paid| spent| sales)?",
        rf"(?!.*(tax|vat|discount|shipping|unit|quantity|qty|items)).*\b{_SUMS}\b.*",
    ),
    "quantity": (r".*\b(quantity|qty|units|menge|anzahl|cantidad)\b.*",),
    "price": (r"unit ?price.*|price (each|per unit)", r".*(price|preis|prix|precio).*"),
    "invoice": (rf"(invoice|order|receipt|transaction|basket|bill|txn|rechnungs?){_KEY}?",),
}


def _could_be(part: str, column: Column) -> bool:
    is_date = column.role == "date" or (column.role == "constant" and names_a_date(column.name))
    if part == "date" or is_date:
        return part == "date" and is_date and column.unit != "time"
    return part in ("customer", "invoice") or column.role in ("number", "constant")


def guess_parts(table: Table) -> dict[str, str | None]:
    """The column that each part most likely is, by its name and its role."""
    found: dict[str, str | None] = {}
    for part, patterns in _NAMES.items():
        fitting = [
            column
            for column in table.columns
            if column.name not in found.values() and column.n_missing < table.n_rows
            if _could_be(part, column)
        ]
        matches = (
            c.name
            for pattern in patterns
            for c in fitting
            if re.fullmatch(pattern, " ".join(name_words(c.name)))
        )
        found[part] = next(matches, None)
    return found


def _resolved(table: Table, given: dict[str, str | None]) -> dict[str, Any]:
    guessed = guess_parts(table)
    if given["amount"] and (given["quantity"] or given["price"]):
        raise InputError("Give either an amount or a quantity and a price, but not both.", "amount")
    parts = {part: given[part] or guessed[part] for part in _NAMES}
    numbers = [
        column.name
        for column in table.columns
        if column.role == "number" and column.name not in (parts["customer"], parts["invoice"])
    ]
    if (
        given["quantity"]
        or given["price"]
        or (not parts["amount"] and parts["quantity"] and parts["price"])
    ):
        parts["amount"], needed = None, ("customer", "date", "quantity", "price")
    else:
        only = numbers[0] if len(numbers) == 1 and not parts["quantity"] else None
        parts |= {
            "amount": parts["amount"] or parts["price"] or only,
            "quantity": None,
            "price": None,
        }
        needed = ("customer", "date", "amount")  # type: ignore[assignment]
    for part in needed:
        if not parts[part]:
            names = listed([column.name for column in table.columns], 30)
            raise InputError(
                f"RFM cannot tell which column of {table.name} is the {part}. "
                f"Name it; the columns are {names}.",
                part,
            )
    return parts | {"invoice": parts["invoice"] or "none"}


def _keys(table: Table, column: Column) -> tuple[np.ndarray, list[str]]:
    """A code for each row, -1 if blank, and the sorted names of the codes.

    Unlike a category's, letter case tells keys apart, except in e-mail addresses.
    """
    if column.codes is not None:
        return column.codes, list(column.levels)
    if not table.layout:
        raise InputError(f"{table.name} is an array, and RFM needs a table of transactions.")
    distinct = table.layout.body.distinct(column.position)
    texts = [text.strip().removesuffix(".0") for text in table.texts(column, distinct.first_rows)]
    keys = [
        "" if not text.isdigit() and is_blank(text) else text.lower() if "@" in text else text
        for text in texts
    ]
    names = sorted(set(keys) - {""}, key=lambda name: (len(name) * name.isdigit(), name))
    numbers = {name: number for number, name in enumerate(names)}
    return np.array([numbers.get(key, -1) for key in keys], np.int32)[distinct.codes], names


def _last_day(as_of: str | None, days: np.ndarray) -> float:
    if as_of is None:
        return float(np.fmax.reduce(days))
    try:
        if re.fullmatch(r"\d{4}-\d\d-\d\d", as_of):
            return float(np.datetime64(as_of, "D").astype(np.int64))
    except ValueError:
        pass
    raise InputError(f"{as_of!r} is not a day. Give one such as 2025-12-31.", "as_of")


def customers(
    table: Table, as_of: str | None = None, usual_order: str | None = None, **given: str | None
) -> Work[tuple[Table, dict[str, Any], list[str]]]:
    """One row for each customer, the options that do the same for a later file, and notes."""
    parts = _resolved(table, {part: given.get(part) for part in _NAMES})
    customer = table.column(parts["customer"])
    date = table.read_as(
        table.column(parts["date"]),
        "date",
        Spelling(date_order=usual_order) if usual_order else None,
    )
    factors = [
        table.read_as(table.column(parts[part]), "number")
        for part in ("amount", "quantity", "price")
        if parts[part]
    ]
    assert date.values is not None
    who, names = _keys(table, customer)
    yield Progress("Summing up customers")
    amounts = np.prod([factor.values for factor in factors], axis=0)  # type: ignore[arg-type]
    days, notes = np.floor(date.values), table.warnings_on([customer, date, *factors])
    last_day, is_used = _last_day(as_of, days), np.ones(table.n_rows, bool)
    for is_out, why in (
        (who < 0, f"have no {customer.name}"),
        (np.isnan(days), f"have no {date.name}"),
        (~np.isfinite(amounts), f"have no {' or '.join(factor.name for factor in factors)}"),
        (days > last_day, f"are later than {as_of}"),
    ):
        if len(out := np.flatnonzero(is_out & is_used)):
            notes.append(
                f"{len(out):,} of {table.n_rows:,} transactions {why} "
                f"and are left out, first at row {table.line(out[0])}."
            )
            is_used[out] = False
    if not is_used.any():
        raise InputError(" ".join([f"No transaction of {table.name} can be used.", *notes[-4:]]))
    # Without invoices, the rows of one moment are one purchase.
    visits = np.unique(date.values, return_inverse=True)[1].astype(np.int64)
    if parts["invoice"].lower() != "none":
        invoices = _keys(table, table.column(parts["invoice"]))[0].astype(np.int64)
        visits = np.where(invoices < 0, visits, invoices + table.n_rows)
    yield Progress("Summing up customers")
    active = np.flatnonzero(np.bincount(who[is_used]))
    who = np.searchsorted(active, who[is_used])
    figures = _figures(who, last_day - days[is_used], amounts[is_used], visits[is_used], notes)
    key = Column(
        customer.name,
        0,
        "identifier",
        codes=np.arange(len(active), dtype=np.int32),
        levels=tuple(names[code] for code in active.tolist()),
    )
    unit = next((factor.unit for factor in factors[-1:]), "")
    columns = (
        Column(name, position, "number", values=values, unit=each)
        for position, (name, each, values) in enumerate(
            zip(("Recency", "Frequency", "Monetary"), ("days", "", unit), figures, strict=True), 1
        )
    )
    return (
        Table(table.name, len(active), (key, *columns)),
        parts | {"usual_order": date.spelling.date_order},
        notes,
    )


def _figures(
    who: np.ndarray, ages: np.ndarray, amounts: np.ndarray, visits: np.ndarray, notes: list[str]
) -> tuple[np.ndarray, ...]:
    """Returns lower the monetary value, and are no purchases."""
    count, is_purchase = who.max() + 1, amounts >= 0
    if not is_purchase.any():  # a ledger that books every sale as a debit
        notes.append("Every amount is negative, so their signs were turned.")
        amounts, is_purchase = -amounts, ~is_purchase
    purchases = np.unique(who[is_purchase].astype(np.int64) << 32 | visits[is_purchase])
    frequency = np.bincount((purchases >> 32).astype(np.intp), minlength=count)
    recency, counts_as_recent = np.full(count, np.inf), is_purchase | (frequency[who] == 0)
    np.minimum.at(recency, who[counts_as_recent], ages[counts_as_recent])
    # Whole millionths add exactly, so the order of the rows does not matter.
    monetary = np.bincount(who, np.rint(amounts * 1e6), count) / 1e6
    if n_returns := np.count_nonzero(~is_purchase):
        notes.append(
            f"{n_returns:,} of the transactions are returns. "
            "They lower Monetary, and are no purchases."
        )
    if n_idle := np.count_nonzero(frequency == 0):
        notes.append(
            f"{n_idle:,} of the customers only returned goods; "
            "their Recency is that of the last return."
        )
    return recency, frequency.astype(np.float64), monetary
