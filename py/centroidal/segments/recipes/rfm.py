"""The RFM recipe: from transactions to each customer's recency, frequency and monetary value."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from centroidal.segments.recipes.rfm_parts import PARTS, resolve_parts
from centroidal.support.errors import InputError
from centroidal.support.options import Option
from centroidal.support.wording import counted
from centroidal.tables.columns import Column
from centroidal.tables.inference.blanks import is_blank
from centroidal.tables.options import Spelling
from centroidal.tables.table import Table
from centroidal.work import Progress, Work

AS_OF = Option(
    "as_of",
    "text",
    None,
    "RFM: the day to count recency to, as 2025-12-31. Default: the last in the file.",
)
OPTIONS = (
    Option("customer", "text", None, "RFM: the column that says who bought."),
    Option("date", "text", None, "RFM: the column that says when."),
    Option("amount", "text", None, "RFM: the column with each row's value; returns are negative."),
    Option("quantity", "text", None, "RFM: with the price, in place of the amount."),
    Option("price", "text", None, "RFM: the column with the price of one unit."),
    Option("invoice", "text", None, "RFM: the column that groups rows into one purchase, or none."),
    AS_OF,
)
_UNLIKE_SPAN = 2  # times as long as the training file, or as short


def _keys(table: Table, column: Column) -> tuple[np.ndarray, list[str]]:
    """A code for each row, -1 if blank, and the sorted names of the codes.

    Unlike a category's, letter case tells keys apart, except in e-mail addresses.
    """
    if column.codes is not None:
        return column.codes, list(column.levels)
    if not (cells := table.cells(column)):
        raise InputError(f"{table.name} is an array, and RFM needs a table of transactions.")
    distinct = cells.distinct(column.position)
    texts = [text.strip().removesuffix(".0") for text in table.texts(column, distinct.first_rows)]
    keys = [
        "" if not text.isdigit() and is_blank(text) else text.lower() if "@" in text else text
        for text in texts
    ]
    names = sorted(set(keys) - {""}, key=lambda name: (len(name) * name.isdigit(), name))
    numbers = {name: number for number, name in enumerate(names)}
    return np.array([numbers.get(key, -1) for key in keys], np.int32)[distinct.codes], names


def _day(as_of: str) -> float:
    try:
        if re.fullmatch(r"\d{4}-\d\d-\d\d", as_of):
            return float(np.datetime64(as_of, "D").astype(np.int64))
    except ValueError:
        pass
    raise InputError(f"{as_of!r} is not a day. Give one such as 2025-12-31.", "as_of")


def _spelled(day: float) -> str:
    return str(np.datetime64(int(day), "D"))


def formula(options: Mapping[str, Any]) -> str:
    value = options["amount"] or f"{options['quantity']} times {options['price']}"
    visit = options["date" if options["invoice"].lower() == "none" else "invoice"]
    return (
        f"For each {options['customer']}, Recency is the days from the last {options['date']} to "
        f"{options['as_of']}, Frequency counts the different values of {visit}, and Monetary is "
        f"the sum of {value}."
    )


def customers_again(
    table: Table, saved: Mapping[str, Any], as_of: str | None
) -> Work[tuple[Table, dict[str, Any], list[str]]]:
    """As `customers`, by a model's options. A file that ends as the first did is dated as that."""
    given = {part: saved.get(part) for part in (*PARTS, "usual_order")}
    found, options, notes = yield from customers(table, as_of, **given)
    if not as_of and options["last_day"] == saved.get("last_day") != saved.get("as_of"):
        found, options, notes = yield from customers(table, saved["as_of"], **given)
    if all(map(saved.get, ("as_of", "first_day", "last_day"))):
        now, then = (
            _day(min(each["as_of"], each["last_day"])) - _day(each["first_day"]) + 1
            for each in (options, saved)
        )
        if not then / _UNLIKE_SPAN <= now <= then * _UNLIKE_SPAN:
            notes.append(
                f"{table.name} spans {counted(int(now), 'day')}, and the model's file spanned "
                f"{then:,.0f}. Frequency and Monetary grow with time, so score a like span."
            )
    return found, options, notes


def customers(
    table: Table, as_of: str | None = None, usual_order: str | None = None, **given: str | None
) -> Work[tuple[Table, dict[str, Any], list[str]]]:
    """One row for each customer, the options that do the same for a later file, and notes."""
    parts = resolve_parts(table, {part: given.get(part) for part in PARTS})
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
    latest, is_used = float(np.fmax.reduce(days)), np.ones(table.n_rows, bool)
    last_day = latest if as_of is None else _day(as_of)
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
    dates = {"as_of": last_day, "first_day": days[is_used].min(), "last_day": latest}
    unit = next((factor.unit for factor in factors[-1:]), "")
    columns = (
        Column(name, position, "number", values=values, unit=each)
        for position, (name, each, values) in enumerate(
            zip(("Recency", "Frequency", "Monetary"), ("days", "", unit), figures, strict=True), 1
        )
    )
    return (
        Table(table.name, len(active), (key, *columns)),
        parts
        | {"usual_order": date.spelling.date_order}
        | {key: _spelled(day) for key, day in dates.items()},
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
