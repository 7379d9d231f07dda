"""Numbers as people write them: decimal commas, grouped thousands, currencies, units, brackets."""

import functools
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from centroidal.support.blocks import map_spans
from centroidal.tables.grid import Grid, Shape
from centroidal.tables.inference.blanks import is_blank
from centroidal.tables.kernels import numerals as counted
from centroidal.work import Work

_CURRENCY = (
    r"(?:[A-Z]{0,3}[$¢£¥€₹₩₽₺₪₫₴₦₱฿]|USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN"
    r"|CZK|HUF|BRL|MXN|ZAR|SGD|HKD|Rs\.?|Rp|kr\.?|Fr\.|%)"
)
_LETTER = r"[^\W\d_]"
_WRITTEN = re.compile(
    rf"(?P<open>\()? ?(?P<sign>[-+])? ?(?P<before>{_CURRENCY})? ?(?(open)|(?P<late>\()?)"
    r"(?P<inner>-)? ?(?P<core>\d(?:[\d.,' ]*\d)?[.,]?|[.,]\d+)(?P<exponent>[eE][-+]?\d{1,4})?"
    r"(?P<trailing>-)?(?P<early>\))? ?"
    rf"(?P<after>{_CURRENCY}|(?:°|{_LETTER})(?:{_LETTER}|[/°.]){{0,9}}[23]?)? ?(?P<close>\))?"
)
_CORES = {
    name: re.compile(
        rf"(?:\d*|\d{{1,3}}([{other}' ])(?:\d{{2,3}}\1)*\d{{3}})(?:[{mark}](?P<fraction>\d*))?"
    )
    for name, mark, other in (("point", ".", ","), ("comma", ",", "."))
}
_PLAINER = str.maketrans(
    {"\N{MINUS SIGN}": "-", "\N{EN DASH}": "-", "\N{RIGHT SINGLE QUOTATION MARK}": "'"}
)
_MAGNITUDES = {"k": 3, "K": 3, "M": 6, "m": 6, "B": 9, "bn": 9}
_OPEN_ENDS = {
    -1: re.compile(
        r"(?:[<≤]=?|under|below|(?:less|fewer) than|up to|unter|weniger als|bis(?: zu)?) ?(.+)"
        r"|(.+) (?:or|and|oder|und) (?:less|fewer|under|below|younger|weniger|jünger)",
        re.IGNORECASE,
    ),
    1: re.compile(
        r"(?:[>≥]=?|over|above|more than|at least|über|mehr als|ab )\s?(.+)"
        r"|(.+?) ?(?:\+(?: ?(?:years|jahre))?|plus"
        r"|(?:or|and|oder|und) (?:more|over|above|older|up|mehr|älter))",
        re.IGNORECASE,
    ),
}
_CELL_COST = 4


class Form(NamedTuple):
    """One cell taken apart."""

    digits: str
    exponent: int
    is_negative: bool
    unit: str
    decimals: dict[str, int]  # digits after the mark, for each decimal mark that fits the cell
    side: int = 0  # -1 in "<5" and 1 in "10+", where the number is only a bound

    @property
    def amount(self) -> float:
        """By itself, where a mark that could be either groups thousands."""
        return float(
            f"{'-' * self.is_negative}{self.digits}e{self.exponent - min(self.decimals.values())}"
        )


def take_apart(text: str) -> Form | None:
    if len(text) > 400:
        return None
    found = _WRITTEN.fullmatch(
        unicodedata.normalize("NFKC", text).translate(_PLAINER).strip(" \t\0").removeprefix("'")
    )
    if not found:
        return _open_ended(text.strip())
    is_bracketed = bool(found["open"] or found["late"])
    fits = {name: core.fullmatch(found["core"]) for name, core in _CORES.items()}
    decimals = {name: len(fit["fraction"] or "") for name, fit in fits.items() if fit}
    if not decimals or is_bracketed != bool(found["early"] or found["close"]):
        return None
    before, after, power = found["before"] or "", found["after"] or "", 0
    is_joined = found.start("after") == found.end("core") <= 6  # 300 K is a temperature
    if after in _MAGNITUDES and (before or (is_joined and after in "kKM")):
        after, power = "", _MAGNITUDES[after]
    return Form(
        re.sub(r"\D", "", found["core"]),
        int((found["exponent"] or "e0")[1:]) + power - 2 * ("%" in before + after),
        is_bracketed or "-" in (found["sign"], found["inner"], found["trailing"]),
        before + after,
        decimals,
    )


def _open_ended(text: str) -> Form | None:
    for side, pattern in _OPEN_ENDS.items():
        if (found := pattern.fullmatch(text)) and (form := take_apart(found[1] or found[2])):
            return None if form.side else form._replace(side=side)
    return None


def is_number(text: str) -> bool:
    """Whether `text` is a number by itself; "1st" and "5 km" need a column of their kind."""
    form = take_apart(text)
    return form is not None and is_symbol(form.unit) and not form.side


def is_symbol(unit: str) -> bool:
    return not unit or re.fullmatch(_CURRENCY, unit) is not None


@functools.cache
def _powers_of_ten() -> np.ndarray:
    pairs = []
    for power in range(-counted.MAX_POWER, counted.MAX_POWER + 1):
        top, bottom = 10 ** max(power, 0), 10 ** max(-power, 0)
        near_top, near_bottom = (top / bottom).as_integer_ratio()
        pairs += [top / bottom, (top * near_bottom - near_top * bottom) / (bottom * near_bottom)]
    return np.array(pairs)


def read_plain(grid: Grid, positions: list[int]) -> Work[tuple[np.ndarray, np.ndarray]]:
    """The values (columns, rows) and the tallies (columns, N_TALLIES) of `read_numerals`."""
    columns, tens = np.array(positions, np.int32), _powers_of_ten()
    values = np.empty((len(columns), len(grid)))

    def read(span: slice) -> np.ndarray:
        tallies = np.zeros((len(columns), counted.N_TALLIES), np.int64)
        scratch = np.empty((2, counted.BLOCK), np.int64)
        counted.read_numerals(
            grid.cells, columns, span.start, span.stop, tens, scratch, values, tallies
        )
        return tallies

    parts = yield from map_spans(
        read, len(grid), len(columns) * _CELL_COST, "Reading numbers", None
    )
    return values, np.sum(parts, axis=0)


@dataclass
class Numerals:
    """A column's plain numerals, and the shapes of its other cells."""

    grid: Grid
    position: int
    values: np.ndarray
    tallies: np.ndarray
    is_text: np.ndarray | bool = True  # other cells were stored as numbers
    forms: list[tuple[np.ndarray, Shape, Form]] = field(default_factory=list)

    def survey(self, rows: np.ndarray) -> None:
        """Take apart the cells of `rows`. They stay infinite until `settle`, unless blank."""
        self.forms, self.values[rows] = [], np.inf
        for shape in self.grid.take(rows).shapes(self.position):
            if form := take_apart(shape.text):
                self.forms.append((rows[shape.rows], shape, form))
            elif is_blank(shape.text):
                self.values[rows[shape.rows]] = np.nan

    def open_ended(self) -> np.ndarray:
        """The rows that give only a bound."""
        return np.concatenate(
            [np.empty(0, np.intp), *(r for r, _, form in self.forms if form.side)]
        )

    def evidence(self) -> Counter[str]:
        """How many cells fit only one decimal mark; and, as "either", both with other values."""
        votes = Counter(
            point=int(self.tallies[counted.POINTS]),
            comma=int(self.tallies[counted.COMMAS]),
            either=int(self.tallies[[counted.AMBIGUOUS_POINTS, counted.AMBIGUOUS_COMMAS]].sum()),
        )
        for rows, shape, form in self.forms:
            if len(form.decimals) == 1:
                votes[next(iter(form.decimals))] += len(rows)
            elif len(set(form.decimals.values())) == 2:
                runs = shape.digit_runs()
                below_one = (
                    int(np.count_nonzero(runs[0][0] == 0)) if runs else 0
                )  # 0,125 is no group
                votes[max(form.decimals, key=form.decimals.__getitem__)] += below_one
                votes["either"] += len(rows) - below_one
        return votes

    def settle(self, decimal: str, is_strict: bool) -> str:
        """Fill in the cells that have the column's unit, which is returned.

        Unless `is_strict`, a cell that fits only the other decimal mark is read with that.
        """
        other = counted.COMMAS if decimal == "point" else counted.POINTS
        if self.tallies[other : other + 2].any():
            self.survey(np.flatnonzero(~np.isnan(self.values) & self.is_text))
        units: Counter[str] = Counter()
        for rows, _, form in self.forms:
            units[form.unit.casefold()] += len(rows) if form.unit else 0
        commonest, count = max(units.items(), key=lambda item: item[1], default=("", 0))
        unit = next((form.unit for *_, form in self.forms if form.unit.casefold() == commonest), "")
        # Letters after a few numbers, as in 85123A, are no unit.
        if not is_symbol(unit) and 2 * count <= np.count_nonzero(~np.isnan(self.values)):
            unit = ""
        if not self.forms:
            return unit
        is_bare = np.isfinite(self.values)
        for rows, shape, form in self.forms:
            mark = decimal if is_strict or decimal in form.decimals else next(iter(form.decimals))
            if mark in form.decimals and form.unit.casefold() in ("", unit.casefold()):
                self.values[rows] = self._values(rows, shape, form, mark)
                is_bare[rows] = not form.unit
        # Beside 12%, a bare 7 lacks its sign, and a bare 0.07 is already a share.
        if unit == "%" and np.any(np.abs(self.values[is_bare]) > 1):
            self.values[is_bare] /= 100
        return unit

    def _values(self, rows: np.ndarray, shape: Shape, form: Form, decimal: str) -> np.ndarray:
        shift = form.decimals[decimal]
        if shape.raw.count(b"0") == len(form.digits) <= 15 and form.digits.strip("0") == "":
            whole = np.zeros(len(rows))
            for run, length in shape.digit_runs():
                whole = whole * 10**length + run
            # Both operands are exact, so the result is rounded correctly.
            power = form.exponent - shift
            values = whole * 10**power if power > 0 else whole / 10**-power
        else:
            forms = filter(None, map(take_apart, self.grid.take(rows).texts(self.position)))
            values = np.array([float(f"{each.digits}e{each.exponent - shift}") for each in forms])
        return np.where(np.isinf(values), np.inf, -values if form.is_negative else values)
