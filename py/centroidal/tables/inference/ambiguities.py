"""Settles what a column's own cells leave open, and names what the whole file leaves open."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from centroidal.support.wording import listed
from centroidal.tables.columns import Ambiguity, Column, Interpretation
from centroidal.tables.inference.blanks import (
    RATING_STEPS,
    blank_numbers,
    find_sentinel,
    rating_codes,
)
from centroidal.tables.inference.numerals import Numerals, take_apart
from centroidal.tables.inference.roles import may_really_hold

_ORDER_WORDS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_AMBIGUOUS = re.compile(r"\d+([.,])\d\d(\d)")


@dataclass
class Habits:
    """What the file's other columns show."""

    separator: str | None
    decimals: set[str] = field(default_factory=set)
    date_orders: set[str] = field(default_factory=set)


def _question(names: list[str], option: str, finding: str, meanings: dict[str, str]) -> Ambiguity:
    choices = (
        Interpretation(meaning, tuple(f"{name}={value}" for name in names))
        for value, meaning in meanings.items()
    )
    return Ambiguity(finding, option, tuple(choices))


class AmbiguousMark(NamedTuple):
    """A cell such as 1,234, in a column that has no other kind of mark."""

    text: str
    row: int
    fraction: str  # the decimal mark under which it is one
    grouping: str
    has_hundreds: bool  # the cells without a mark reach three digits, and never four
    is_grouping: bool  # for certain


def ambiguous_mark(numerals: Numerals) -> AmbiguousMark | None:
    present = numerals.grid.take(~np.isnan(numerals.values) & numerals.is_text)
    for sample in (present.spread(200), present):
        texts = sample.texts(numerals.position)
        if found := {
            row: hit for row, text in enumerate(texts) if (hit := _AMBIGUOUS.search(text))
        }:
            break
    else:
        return None
    row, mark = next(iter(found.items()))
    others = filter(None, map(take_apart, {t for at, t in enumerate(texts) if at not in found}))
    longest = max((len(form.digits.lstrip("0")) for form in others), default=0)
    # Nobody writes both 950 and 1,200 for fractions: one would be 950,000 or the other 1,2.
    ends_in_zero = any(hit[2] == "0" for hit in found.values())
    is_grouping = (0 < longest < 4 and ends_in_zero) or (longest == 3 and len(found) >= 10)
    fraction, grouping = ("point", "comma") if mark[1] == "." else ("comma", "point")
    return AmbiguousMark(
        mark[0], sample.numbers[row], fraction, grouping, longest == 3, is_grouping
    )


def settle_decimal(
    column: Column, ambiguity: AmbiguousMark, habits: Habits, usual: str | None
) -> Column:
    """`usual` is what earlier files had."""
    if known := next(iter(habits.decimals)) if len(habits.decimals) == 1 else usual:
        return column.spelled(decimal=known)
    is_continental = habits.separator == "semicolon" or "comma" in habits.decimals
    if ambiguity.fraction == "point" and not is_continental and not ambiguity.has_hundreds:
        return column.spelled(decimal="point")
    is_fraction = not ambiguity.has_hundreds and (is_continental or ambiguity.fraction == "point")
    is_fraction |= ambiguity.fraction == "point" and habits.separator == "comma"
    likelier = ambiguity.fraction if is_fraction else ambiguity.grouping
    meanings = {
        ambiguity.fraction: f"a fraction, {ambiguity.text.replace(',', '.')}",
        ambiguity.grouping: f"thousands, {re.sub('[.,]', '', ambiguity.text)}",
    }
    meanings = {likelier: meanings.pop(likelier), **meanings}
    finding = f"In {column.name}, the mark in {ambiguity.text} (row {ambiguity.row}) is ambiguous."
    question = _question([column.name], "decimal", finding, meanings)
    return replace(column.spelled(decimal=likelier), ambiguities=(question,))


def swap_question(name: str, order: str) -> Ambiguity:
    finding = (
        f"In {name}, a spreadsheet seems to have swapped day and month wherever it could: "
        "only the dates that it could not swap are still text."
    )
    repaired, stored = (
        Interpretation("swapped back", ()),
        Interpretation("the stored dates", (f"{name}={order}",)),
    )
    return Ambiguity(finding, "date_order", (repaired, stored))


def _span(days: np.ndarray) -> float:
    known = days[np.isfinite(days)]
    return float(np.ptp(known)) if len(known) else 0.0


def fitting_orders(readings: dict[str, np.ndarray]) -> list[str]:
    """The orders that read the most cells and give different dates, the likeliest first."""
    misses = {order: np.count_nonzero(np.isinf(days)) for order, days in readings.items()}
    best = [order for order in readings if misses[order] == min(misses.values())]
    if "time" in best:
        return ["time"]
    if len(best) > 1 and "ymd" in best:
        # Days taken for two-digit years scatter the dates over decades.
        best.remove("ymd")
        if _span(readings["ymd"]) < _span(readings[best[0]]):
            best.insert(0, "ymd")
    first, *rest = best
    return [first, *(o for o in rest if not np.array_equal(readings[o], readings[first], True))]


def settle_order(
    column: Column, orders: list[str], example: tuple[str, int], habits: Habits, usual: str | None
) -> Column:
    """For dates that fit several `orders`; `example` is one of them, and its row."""
    text, row = example
    known = [order for order in orders if order in habits.date_orders]
    if len(known) == 1 or usual in orders:
        return column.spelled(date_order=known[0] if len(known) == 1 else usual)
    if orders == ["dmy", "mdy"] and re.match(r"\d+\.", text):
        return column.spelled(date_order="dmy")
    looks_american = re.search(r"^\d/|/\d/|[ap]m", text, re.IGNORECASE)
    if orders == ["dmy", "mdy"] and looks_american and habits.separator != "semicolon":
        orders = ["mdy", "dmy"]
    finding = f"In {column.name}, {text} (row {row}) may be one of several dates."
    meanings = {order: _ORDER_WORDS[order] for order in orders}
    ambiguity = _question([column.name], "date_order", finding, meanings)
    return replace(column.spelled(date_order=orders[0]), ambiguities=(ambiguity,))


def without_sentinels(columns: list[Column], seeking: set[str]) -> list[Column]:
    """Blank out the numbers that surely mean "not measured", and point out those that may.

    Columns with stated marks are left alone, unless they are `seeking` more.
    """

    def is_open(column: Column) -> bool:
        is_unmarked = column.spelling.missing is None or column.name in seeking
        return column.role == "number" and is_unmarked

    columns = _without_rating_codes(columns, is_open)
    suspects: dict[float, dict[int, int]] = {}
    for index, column in enumerate(columns):
        if (
            is_open(column)
            and column.values is not None
            and (found := find_sentinel(column.values))
        ):
            suspects.setdefault(found[0], {})[index] = found[1]
    for value, counts in suspects.items():
        mark, names = f"{value:.12g}", [columns[index].name for index in counts]
        # A refund of -100 or a price of 999 may be real, but not -999, nor -200 in many columns.
        is_sure = value < 0 and (mark.startswith("-99") or len(names) >= 3)
        meanings = (
            {mark: "a blank", "none": "a number"}
            if is_sure
            else {"none": "a number", mark: "a blank"}
        )
        finding = (
            f"In {listed(names, 3)}, {mark} looks like a code for a missing value "
            f"({sum(counts.values()):,} of the cells)."
        )
        ambiguity = _question(names, "missing", finding, meanings)
        for index in counts:
            column = blanked(columns[index], (mark,)) if is_sure else columns[index]
            columns[index] = replace(column, ambiguities=(*column.ambiguities, ambiguity))
    return columns


def _without_rating_codes(columns: list[Column], is_open: Callable[[Column], bool]) -> list[Column]:
    """Ratings that have no code yet get the far ones too, for the sake of later files."""
    ratings = {
        index: ([code for code in outside if not may_really_hold(column.name, code)], column.values)
        for index, column in enumerate(columns)
        if is_open(column) and not column.unit
        if column.values is not None and (outside := rating_codes(column.values)) is not None
    }
    coded = [index for index, (codes, _) in ratings.items() if codes]
    every = sorted({code for index in coded for code in ratings[index][0]})
    if not every:
        return list(columns)
    names, marks = [columns[index].name for index in coded], [f"{code:g}" for code in every]
    count = sum(int(np.isin(ratings[index][1], ratings[index][0]).sum()) for index in coded)
    finding = (
        f"In {listed(names, 3)}, {listed(marks)} {'lies' if len(marks) == 1 else 'lie'} outside "
        f"the scale, like a code for no answer ({count:,} of the cells)."
    )
    # Each column has its own codes, so the first choice is to leave them to be found.
    number = Interpretation("a number", tuple(f"{name}=none" for name in names))
    question = Ambiguity(finding, "missing", (Interpretation("a blank", ()), number))
    found = list(columns)
    for index, (codes, _) in ratings.items():
        far = (code for code in every if code not in RATING_STEPS)
        if own := sorted(
            {*codes, *(c for c in far if not may_really_hold(columns[index].name, c))}
        ):
            column = blanked(columns[index], tuple(f"{code:g}" for code in own))
            found[index] = replace(
                column, ambiguities=column.ambiguities + (question,) * bool(codes)
            )
    return found


def blanked(column: Column, marks: tuple[str, ...]) -> Column:
    """The column without the numbers among `marks`. Its values are changed in place."""
    assert column.values is not None
    sentinel = None
    for sentinel in blank_numbers(marks):
        column.values[column.values == sentinel] = np.nan
    n_missing = int(np.count_nonzero(np.isnan(column.values)))
    marks = tuple(dict.fromkeys((*(column.spelling.missing or ()), *marks)))
    return replace(column.spelled(missing=marks), sentinel=sentinel, n_missing=n_missing)
