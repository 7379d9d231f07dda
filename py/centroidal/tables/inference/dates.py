"""Dates and times in any usual spelling, as days since 1970. Stated offsets are taken off."""

import functools
import re
import unicodedata
from typing import Any, NamedTuple

import numpy as np

from centroidal.tables.columns import DAY
from centroidal.tables.grid import Grid, Shape, masked
from centroidal.tables.inference.blanks import is_blank

# English, German, French, Spanish, Italian, Portuguese and Dutch, without accents.
_MONTHS = (
    "january januar janner janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_FILLER = re.compile(
    r"st|nd|rd|th|er|de|of|at|[年月日년월일]|(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?"
)
_CLOCK = re.compile(
    r"(?:^|(?<=0)t|[ ,_]+)(?P<clock>00?(?P<mark>[:.])00(?:(?P=mark)00(?:[.,]0+)?)?)"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?:z|utc|gmt)?"
    r" ?(?:(?P<sign>[-+])(?P<offset>00:?00|00))?(?: utc)?$"
)
SPREADSHEET_EPOCH = 25_569  # 1970-01-01 as a spreadsheet counts days
SERIALS = 10_000, 80_000  # such counts, from 1927 to 2119


class Pattern(NamedTuple):
    """What the runs of digits in a cell stand for."""

    fields: str  # "y", "m" and "d" in turn; "???" if the column must tell; "" for a time of day
    month: int  # if it is named
    clock: re.Match[str] | None
    has_year_last: bool = False  # after the clock, as in Wed Jan 31 15:04:05 2024


@functools.lru_cache(maxsize=4096)
def _month(word: str) -> int:
    found = [
        number
        for number, names in enumerate(_MONTHS, 1)
        if len(word) >= 3 and any(name.startswith(word) for name in names.split())
    ]
    return found[0] if len(found) == 1 else 0


def find_pattern(shape: str) -> Pattern | None:
    if len(shape) > 60 or "0" not in shape:
        return None
    plain = unicodedata.normalize("NFKD", shape.casefold()).strip()
    text = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", plain))
    if late := re.fullmatch(r"([a-z, ]+ 00?)( 00:00.*)( 0000)", text):
        text = late[1] + late[3] + late[2]
    clock = _CLOCK.search(text)
    if clock and clock["mark"] == "." and not clock.start():
        clock = None  # 18.00.00 is tried as a date first, and 18.00 is a number
    text = text[: clock.start()] if clock else text
    lengths = [len(run) for run in re.findall("0+", text)]
    words = [word for word in re.findall(r"[^\W\d_]+", text) if not _FILLER.fullmatch(word)]
    month = _month(words[0]) if len(words) == 1 else 0
    if (words and not month) or re.search(r"[^\w ,./'-]|^-|[^\D0]", text):
        return None
    sizes = "".join({1: "s", 2: "s", 4: "y"}.get(length, "!") for length in lengths)
    if month:
        fields = {"sy": "dy", "ys": "yd", "ss": "dy", "y": "y"}.get(sizes)
    elif len(sizes) == 2:
        fields = {"ys": "ym", "sy": "my"}.get(sizes) if re.search("0[-/年]0", text) else None
    else:
        fields = {"yss": "ymd", "ssy": "???", "sss": "???", "": ""}.get(sizes)
    is_date = fields is not None and not (sizes == "sss" and lengths[0] == lengths[2] == 1)
    return Pattern(fields or "", month, clock, bool(late)) if is_date else None


def is_date(text: str) -> bool:
    return find_pattern(masked(text.encode(errors="replace")).decode()) is not None


def civil_days(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    """Days since 1970, or infinity where there is no such date."""
    is_valid = (year >= 1000) & (year <= 9999) & (month >= 1) & (month <= 12) & (day >= 1)
    months = (year - 1970) * 12 + month - 1
    months = (months if is_valid.all() else np.where(is_valid, months, 0)).astype(np.intp)
    earliest = months.min()
    firsts = np.arange(earliest, months.max() + 2).astype("M8[M]").astype("M8[D]").astype(float)
    months -= earliest
    days = (firsts - 1).take(months) + day
    days[~is_valid | (days >= firsts[1:].take(months))] = np.inf
    return days


def _clock_days(runs: list[tuple[np.ndarray, int]], clock: re.Match[str] | None) -> np.ndarray:
    count = len(re.findall("0+", clock["clock"])) if clock else len(runs)
    parts: list[Any] = [*(run for run, _ in runs[:count]), 0, 0]
    hour, minute, second, fraction = parts[:4]
    is_valid = (hour <= 24) & (minute < 60) & (second <= 60)
    if clock and clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    seconds = (
        hour * 3600 + minute * 60 + second + (fraction / 10.0 ** runs[3][1] if count > 3 else 0)
    )
    if clock and clock["sign"]:
        (first, length), *rest = runs[count:]
        hours, minutes = divmod(first, 100) if length == 4 else (first, rest[0][0] if rest else 0)
        seconds = seconds + (hours * 3600 + minutes * 60) * (1 if clock["sign"] == "-" else -1)
    return np.where(is_valid, seconds / DAY, np.inf)


def _days(pattern: Pattern, runs: list[tuple[np.ndarray, int]], order: str) -> np.ndarray:
    if order == "time":
        return _clock_days(runs, pattern.clock)
    fields = order if pattern.fields == "???" else pattern.fields
    runs = [runs[0], runs[-1], *runs[1:-1]] if pattern.has_year_last else runs
    parts = dict(zip(fields, runs, strict=False))
    year, length = parts["y"]
    year = year + np.where(year < 50, 2000, 1900) if length == 2 else year
    ones = np.ones(len(year), np.int32)
    month = parts["m"][0] if "m" in parts else ones * pattern.month
    days = civil_days(year, month, parts["d"][0] if "d" in parts else ones)
    return days + _clock_days(runs[len(fields) :], pattern.clock) if pattern.clock else days


def read_dates(
    grid: Grid, position: int, only: str | None
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The column under each order that its cells leave open, or `only`; "time" is times of day.

    Blank cells are NaN, and those that do not fit are infinite. Also marks the cells whose
    order is open.
    """
    base, is_open = np.full(len(grid), np.inf), np.zeros(len(grid), bool)
    dated: list[tuple[Shape, Pattern]] = []
    for shape in grid.shapes(position):
        if pattern := find_pattern(shape.text):
            dated.append((shape, pattern))
            is_open[shape.rows] = pattern.fields == "???"
        elif re.fullmatch(r"0{5}([.,]0{1,20})?", shape.text):
            days = sum(
                run / 10.0 ** (at * size) for at, (run, size) in enumerate(shape.digit_runs())
            )
            is_serial = (days >= SERIALS[0]) & (days < SERIALS[1])
            base[shape.rows] = np.where(is_serial, days - SPREADSHEET_EPOCH, np.inf)
        elif is_blank(shape.text):
            base[shape.rows] = np.nan
    orders = [only or "ymd"] if only or not is_open.any() else ["dmy", "mdy", "ymd"]
    if all(not pattern.fields or shape.text.endswith(".00.00") for shape, pattern in dated):
        orders.append("time")
    readings = {order: base.copy() for order in orders}
    for shape, pattern in dated:
        runs = shape.digit_runs()
        for order, values in readings.items():
            if pattern.fields or order == "time":
                values[shape.rows] = _days(pattern, runs, order)
    return readings, is_open


def undo_swap(days: np.ndarray, is_open: np.ndarray) -> bool:
    """Repair, in place, a column that a spreadsheet took in the wrong order; tell if it was one.

    It has then converted just the dates with a day up to 12, and left all others as text.
    """
    stored, texts = np.isfinite(days) & ~is_open, np.isfinite(days) & is_open
    if min(np.count_nonzero(stored), np.count_nonzero(texts)) < 10:
        return False
    whole = np.floor(np.where(stored | texts, days, 0)).astype(np.int64).astype("M8[D]")
    months = whole.astype("M8[M]")
    day, (year, month) = (whole - months).astype(int) + 1, np.divmod(months.astype(int), 12)
    if np.any(day[stored] > 12) or np.any(day[texts] <= 12):
        return False
    days[stored] = (
        civil_days(year[stored] + 1970, day[stored], month[stored] + 1) + days[stored] % 1
    )
    return True


def counted_days(values: np.ndarray, is_known_date: bool) -> np.ndarray | None:
    """Numbers as dates, if all are of one kind: yyyymmdd, Unix time or a spreadsheet's days."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if 1900_00_00 < low <= high < 2200_00_00:
        days = civil_days(values // 10_000, values // 100 % 100, values % 100)
        days[np.isnan(values)] = np.nan
        return None if np.isinf(days).any() else days
    for per_second in (1, 1e3, 1e6, 1e9):
        if 3e8 <= low / per_second <= high / per_second < 4e9:
            return values / per_second / DAY
    earliest = 1 if is_known_date else SERIALS[0]
    return values - SPREADSHEET_EPOCH if earliest <= low <= high < SERIALS[1] else None
