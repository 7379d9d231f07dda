"""Settles what a column's own cells leave open, and names what the whole file leaves open."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from centroidal.tables.blanks import find_sentinel
from centroidal.tables.columns import Ambiguity, Column, category_key
from centroidal.tables.numerals import Numerals, take_apart

_ORDER_WORDS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


@dataclass
class Habits:
    """What the file's other columns show."""

    separator: str | None
    decimals: set[str] = field(default_factory=set)
    date_orders: set[str] = field(default_factory=set)


def _asking(column: Column, option: str, message: str, choices: dict[str, str]) -> Column:
    settings = {f"{column.name}={value}": meaning for value, meaning in choices.items()}
    other, meaning = list(settings.items())[1]
    remedy = f' For {meaning}, give --{option.replace("_", "-")} "{other}".'
    doubt = Ambiguity(message + remedy, option, settings, column.name)
    return replace(column, ambiguities=(*column.ambiguities, doubt))


def firm_decimal(votes: Counter[str]) -> str | None:
    return (
        max(("point", "comma"), key=votes.__getitem__) if votes["point"] or votes["comma"] else None
    )


def settle_decimal(column: Column, numerals: Numerals, habits: Habits, usual: str | None) -> Column:
    """For a column whose only marks are like that of 1,234. `usual` is what earlier files had."""
    rows = np.flatnonzero(~np.isnan(numerals.values))
    sample = numerals.grid.take(rows).spread(500)
    texts = sample.texts(column.position)
    found = [
        (index, mark)
        for index, text in enumerate(texts)
        if (mark := re.search(r"\d([.,])\d\d(\d)", text))
    ]
    if not found:
        sample = numerals.grid.take(rows)
        texts = sample.texts(column.position)
        found = [
            (index, mark)
            for index, text in enumerate(texts)
            if (mark := re.search(r"\d([.,])\d\d(\d)", text))
        ]
    if not found:
        return column
    index, mark = found[0]
    own, grouping = ("point", "comma") if mark[1] == "." else ("comma", "point")
    whole = [
        form.digits.lstrip("0")
        for text in texts
        if (form := take_apart(text)) and not any(form.decimals.values())
    ]
    has_long = any(len(digits) > 3 for digits in whole)
    has_short = any(whole) and not has_long
    # Nobody writes both 950 and 1,200 for fractions: one would be 950,000 or the other 1,2.
    if has_short and any(each[2] == "0" for _, each in found):
        decimal, is_sure = grouping, True
    elif len(habits.decimals) == 1 or usual:
        decimal, is_sure = (
            next(iter(habits.decimals)) if len(habits.decimals) == 1 else usual or "",
            True,
        )
    elif habits.separator == "semicolon":
        decimal, is_sure = "comma" if has_short or own == "comma" else "point", False
    else:
        decimal, is_sure = "point", own == "point"
    column = replace(column, spelling=replace(column.spelling, decimal=decimal))
    if is_sure:
        return column
    digits = re.sub(r"[^\d.,]", "", texts[index])
    meanings = {
        own: digits.replace(",", ".") + " (a fraction)",
        grouping: digits.replace(mark[1], ""),
    }
    choices = {decimal: meanings.pop(decimal), **meanings}
    message = f"In {column.name}, {texts[index].strip()!r} (row {sample.numbers[index]}) is ambiguous, and was read as {choices[decimal]}."
    return _asking(column, "decimal", message, choices)


def fitting_orders(readings: dict[str, np.ndarray]) -> list[str]:
    """The orders that read the most cells, and that give different dates."""
    misses = {order: np.count_nonzero(np.isinf(days)) for order, days in readings.items()}
    best = [order for order in readings if misses[order] == min(misses.values())]
    if len(best) > 1 and "ymd" in best:
        # Days taken for two-digit years scatter the dates over decades.
        spans = {
            order: np.ptp(
                np.append(
                    days := readings[order][np.isfinite(readings[order])],
                    days[:1] if len(days) else 0,
                )
            )
            for order in best
        }
        best.remove("ymd")
        if spans["ymd"] < spans[best[0]]:
            best.insert(0, "ymd")
    return [
        best[0],
        *(
            order
            for order in best[1:]
            if order != "time"
            and not np.array_equal(readings[order], readings[best[0]], equal_nan=True)
        ),
    ]


def settle_order(
    column: Column, orders: list[str], example: tuple[str, int], habits: Habits, usual: str | None
) -> Column:
    """For dates that fit several `orders`; `example` is one of them, and its row."""
    text, row = example
    known = [order for order in orders if order in habits.date_orders]
    has_dots = re.match(r"\d+\.", text) is not None
    if len(known) == 1 or usual in orders or (has_dots and "ymd" not in orders):
        order = known[0] if len(known) == 1 else usual if usual in orders else "dmy"
        return replace(column, spelling=replace(column.spelling, date_order=order))
    is_american = (
        re.search(r"^\d/|/\d/|[ap]m", text, re.IGNORECASE) and habits.separator != "semicolon"
    )
    if is_american and orders[:2] == ["dmy", "mdy"]:
        orders = ["mdy", "dmy"]
    column = replace(column, spelling=replace(column.spelling, date_order=orders[0]))
    message = f"In {column.name}, {text!r} (row {row}) is ambiguous, and was read {_ORDER_WORDS[orders[0]]}."
    return _asking(column, "date_order", message, {order: _ORDER_WORDS[order] for order in orders})


def without_sentinels(columns: list[Column]) -> list[Column]:
    """Blank out the numbers that surely mean "not measured", and point out those that may."""
    found = {
        column.name: suspect
        for column in columns
        if column.role == "number" and column.values is not None and column.spelling.missing is None
        if (suspect := find_sentinel(column.values))
    }
    shared = Counter(value for value, *_ in found.values())
    result = []
    for column in columns:
        if column.name in found:
            value, count, is_sure = found[column.name]
            is_sure = is_sure or (value < 0 and shared[value] >= 3)
            mark = f"{value:.12g}"
            choices = (
                {mark: "a blank", "none": "a number"}
                if is_sure
                else {"none": "a number", mark: "a blank"}
            )
            message = (
                f"In {column.name}, {mark} ({count:,} of the rows) looks like a code for a missing value"
                + (", and counts as blank." if is_sure else ", but counts as a number.")
            )
            column = _asking(
                blanked(column, (mark,)) if is_sure else column, "missing", message, choices
            )
        result.append(column)
    return result


def blanked(column: Column, marks: tuple[str, ...]) -> Column:
    """The column without the numbers among `marks`. Its values are changed in place."""
    assert column.values is not None
    sentinel = None
    for mark in marks:
        if re.fullmatch(r"[-+]?\d+([.,]\d+)?(e[-+]?\d+)?", category_key(mark)):
            sentinel = float(mark.replace(",", "."))
            column.values[column.values == sentinel] = np.nan
    n_missing = int(np.count_nonzero(np.isnan(column.values)))
    return replace(
        column,
        sentinel=sentinel,
        n_missing=n_missing,
        spelling=replace(column.spelling, missing=marks),
    )
