"""From cells to columns: which are numbers, dates or words."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from centroidal.support.blocks import map_blocks
from centroidal.tables.columns import Column, Request, Stored
from centroidal.tables.grid import Grid, masked
from centroidal.tables.inference.ambiguities import Habits, without_sentinels
from centroidal.tables.inference.blanks import is_blank
from centroidal.tables.inference.dates import SERIALS, find_pattern
from centroidal.tables.inference.durations import read_durations
from centroidal.tables.inference.measures import DateDraft, NumberDraft, finish_measures
from centroidal.tables.inference.numerals import Numerals, read_plain, take_apart
from centroidal.tables.inference.ordinals import with_scales
from centroidal.tables.inference.words import read_words
from centroidal.tables.kernels import numerals as counted
from centroidal.work import Progress, Work, finish, relaying

Result = TypeVar("Result")
_SAMPLE_ROWS, _CELL_COST = 48, 16
_THREADED_ROWS = 20_000  # with fewer, a column's work is mostly Python's, which holds its lock


def read_columns(grid: Grid, requests: Sequence[Request], habits: Habits) -> Work[list[Column]]:
    """Reads in two rounds, so that columns which settle a spelling can help those that do not."""
    sample, written = grid.spread(_SAMPLE_ROWS), [each for each in requests if not each.stored]
    _, tallies = yield from read_plain(sample, [request.position for request in written])
    plain = [
        request.position
        for request, tally in zip(written, tallies.tolist(), strict=True)
        if 2 * tally[counted.UNREAD] <= len(sample) - tally[counted.BLANK]
    ]
    values, tallies = yield from read_plain(grid, plain)
    parsed = dict(zip(plain, zip(values, tallies, strict=True), strict=True))
    n_threads = None if len(grid) > _THREADED_ROWS else 1

    def each(function: Callable[[int], Result], start: float) -> Work[list[Result]]:
        cost = len(requests) * len(grid) * _CELL_COST
        work = map_blocks(function, range(len(requests)), cost, "Reading columns", n_threads)
        return relaying(work, lambda part: Progress(part.message, start + part.fraction / 2))

    def draft(index: int) -> Callable[[], Column | None]:
        request = requests[index]
        if request.stored:
            return _stored_draft(grid, request, request.stored, habits)
        return _draft(grid, request, parsed.get(request.position), habits)

    def complete(index: int) -> Column:
        request = requests[index]
        return drafts.pop(index)() or _as_words(request.cells_in(grid), request)()

    drafts = dict(enumerate((yield from each(draft, 0))))
    columns = with_scales((yield from each(complete, 0.5)), requests)
    # What an earlier file settled is not looked into again.
    seeking = {each.name for each in requests if each.seeks_codes and each.usual.missing is None}
    return without_sentinels(columns, seeking)


def _stored_draft(
    body: Grid, request: Request, stored: Stored, habits: Habits
) -> Callable[[], Column | None]:
    if stored.role == "identifier" and not request.role:
        return lambda: replace(request.blank, role="identifier", reason="neither numbers nor text")
    fitting = (stored.role,) if stored.role else ("number", "date", "identifier", "constant")
    if stored.values is None or request.role not in (None, *fitting):
        return _draft(stored.cells(), request, None, habits)
    values = stored.values.copy()
    if stored.role:
        return partial(finish_measures, body, request, values, stored.role, stored.unit)
    is_text, tallies = np.isinf(values), np.zeros(counted.N_TALLIES, np.int64)
    if is_text.any():
        (values[is_text],), (tallies,) = finish(read_plain(body.take(is_text), [request.position]))
    tallies[counted.BLANK] = np.count_nonzero(np.isnan(values))
    return _draft(body, request, (values, tallies), habits, is_text)


def _draft(
    grid: Grid,
    request: Request,
    plain: tuple[np.ndarray, np.ndarray] | None,
    habits: Habits,
    is_text: np.ndarray | bool = True,
) -> Callable[[], Column | None]:
    """Does the first round, and returns the second, which gives None for a column of words."""
    if request.role in ("text", "ordinal"):
        return _as_words(grid, request)
    if plain is None:
        unread, n_plain = np.arange(len(grid)), 0
    else:
        has_unread = plain[1][counted.UNREAD] > 0
        unread = np.flatnonzero(np.isinf(plain[0])) if has_unread else np.empty(0, np.intp)
        n_plain = len(grid) - len(unread) - int(plain[1][counted.BLANK])
    may_last = plain is None and request.role in (None, "number")
    if may_last and (days := read_durations(grid, request)) is not None:
        return partial(finish_measures, grid, request, days, "number", "duration")
    if len(unread) and request.role != "number":
        dates, numbers, words = _kinds(grid if plain is None else grid.take(unread), request)
        if dates + numbers + n_plain < words and request.role != "date":
            return _as_words(grid, request)
        # Numbers beside written dates may be the days of a spreadsheet.
        has_serials = plain and n_plain and SERIALS[0] <= np.fmin.reduce(plain[0]) < SERIALS[1]
        if dates and (dates >= numbers + n_plain or has_serials or dates > n_plain / 4):
            return DateDraft(grid, request, habits).finish
    values, tallies = plain or (np.empty(len(grid)), np.zeros(counted.N_TALLIES, np.int64))
    return NumberDraft(
        Numerals(grid, request.position, values, tallies, is_text), unread, request, habits
    ).finish


def _as_words(grid: Grid, request: Request) -> Callable[[], Column]:
    """Words need no second round."""
    role = "category" if request.role == "ordinal" else request.role
    column = read_words(grid, request.blank, role)
    return lambda: column


def _kinds(rows: Grid, request: Request) -> tuple[float, float, float]:
    """About how many of the cells are dates, numbers and words."""

    def written(some: Grid) -> list[str]:
        return [text for text in some.texts(request.position) if not is_blank(text)]

    sample, share = written(rows.spread(_SAMPLE_ROWS)), max(len(rows) / _SAMPLE_ROWS, 1)
    if len(sample) < 5 and share > 1:
        different = rows.take(rows.distinct(request.position).first_rows)
        sample, share = written(different.spread(_SAMPLE_ROWS)), 1
    shapes = Counter(masked(text.encode()).decode() for text in sample)
    n_numbers = sum(count for shape, count in shapes.items() if take_apart(shape))
    n_dates = sum(count for shape, count in shapes.items() if find_pattern(shape))
    return n_dates * share, n_numbers * share, (len(sample) - n_dates - n_numbers) * share
