"""Lengths of time written as on a clock, which may pass 24 hours."""

import re

import numpy as np

from centroidal.tables.columns import DAY, Request, name_words
from centroidal.tables.grid import Grid, masked
from centroidal.tables.inference.blanks import is_blank

_CLOCK = re.compile(r"(?P<sign>-?)(?P<days>0+ days?,? )?0{1,6}:00(?P<seconds>:00)?([.,]0{1,9})?")
_NAMES = re.compile(
    r"duration|dauer|elapsed|length|spent|driven|worked|hours|stunden|pace|lap|wait|runtime"
    r"|(talk|handl(e|ing)|hold|finish|response|travel|run|session|total) time|(fahr|lauf)zeit"
)
_JUDGED_ROWS = 48


def read_durations(grid: Grid, request: Request) -> np.ndarray | None:
    """Days, NaN if blank and infinite if unread; or None for times of day and all else."""
    texts = grid.spread(_JUDGED_ROWS).texts(request.position)
    shapes = [masked(text.strip().encode()).decode() for text in texts if not is_blank(text)]
    if 2 * sum(bool(_CLOCK.fullmatch(shape)) for shape in shapes) <= len(shapes):
        return None
    clocks = [(shape, _CLOCK.fullmatch(shape.text)) for shape in grid.shapes(request.position)]
    # Beside 1:02:10, a cell such as 45:30 has minutes and seconds.
    lacks_hours = any(clock and (clock["seconds"] or clock[4]) for _, clock in clocks)
    days, is_past_a_day = np.full(len(grid), np.inf), False
    for shape, clock in clocks:
        if not clock:
            days[shape.rows] = np.nan if is_blank(shape.text) else np.inf
            continue
        runs = shape.digit_runs()
        digits, length = runs.pop() if clock[4] else (np.zeros(1), 0)
        whole_days = runs.pop(0)[0] if clock["days"] else 0
        units = (3600, 60, 1) if clock["seconds"] or not lacks_hours else (60, 1)
        seconds = sum(run * float(unit) for (run, _), unit in zip(runs, units, strict=False))
        length_in_days = whole_days + (seconds + digits / 10.0**length) / DAY
        days[shape.rows] = -length_in_days if clock["sign"] else length_in_days
        is_past_a_day |= bool(clock["days"] or clock["sign"] or runs[0][0].max() > 24)
    is_said = request.role == "number" or (request.stored and request.stored.unit == "duration")
    is_named = _NAMES.search(" ".join(name_words(request.name)))
    return days if is_said or is_named or is_past_a_day else None
