"""Which of a file's first rows names the columns: not a title, a row of groups or one of units."""

import functools
import re
from collections import Counter
from itertools import pairwise

from centroidal.tables.grid import Grid, masked
from centroidal.tables.inference.blanks import is_blank
from centroidal.tables.inference.dates import is_date
from centroidal.tables.inference.numerals import is_symbol, take_apart

HEAD_ROWS = 60
# A comment, a code fence, Excel's separator line, a database's row count or a ruled line.
REMARK = re.compile(r"#|```|\"?sep=|\(\d+ rows?|[-+|=: ]{3,}$")
_JUDGED_COLUMNS, _JUDGED_ROWS, _LONGEST_PREAMBLE = 40, 9, 20

_NOTE = re.compile(
    r"(notes?|source|hinweis|quelle|stand|anmerkung) ?:|(exported|generated|created|erstellt) "
    r"(by|on|from|am|von) \S",
    re.IGNORECASE,
)
_UNLIKELY_RISE = 6  # so many measurements are in rising order once in 720 rows

Row = list[str]


def n_filled(row: Row) -> int:
    return len(row) - row.count("")


def first_text(row: Row) -> str:
    return next(filter(None, row), "")


def _unit(cell: str) -> str | None:
    """That of a number, "" for a date, and None for words."""
    return (
        ""
        if cell.lstrip("-").replace(".", "", 1).isdigit()
        else _shape_unit(masked(cell.encode()).decode())
    )


@functools.lru_cache(maxsize=1024)
def _shape_unit(cell: str) -> str | None:
    form = take_apart(cell)
    if form:
        return form.unit
    return (
        ""
        if is_date(cell)
        or re.fullmatch("0+(:00)+", cell)
        or cell.lower().lstrip("+-") in ("inf", "infinity")
        else None
    )


def _is_series(cells: Row) -> bool:
    """Whether cells such as 2021, 2022 or 0, 1, 2 could be names."""
    if len(cells) < 2:
        return False
    if not all(re.fullmatch("[0-9]{1,4}", cell) for cell in cells):
        return all(map(is_date, cells)) and len(set(cells)) == len(cells)
    numbers = list(map(int, cells))
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    are_years = min(numbers) >= 1800 and max(numbers) <= 2200 and min(steps) > 0
    is_even = len(steps) == 1 and min(steps) > 0
    return are_years or (is_even and (len(cells) > 3 or numbers[:2] in ([0, 1], [1, 2])))


def _rises(cells: Row) -> bool:
    amounts = [form.amount for form in map(take_apart, cells) if form]
    return len(amounts) >= 2 and all(earlier < later for earlier, later in pairwise(amounts))


class Top:
    """The first rows, and what the later of them say about the columns."""

    def __init__(self, grid: Grid) -> None:
        self.rows, self.numbers = grid.rows(), grid.numbers.tolist()
        self.lengths = grid.cells.counts.tolist()  # with the empty cells at their ends
        self._is_spaced = [text.startswith(" ") for text in grid.texts(1)]  # as prose is
        half = len(grid) // 2
        self.width = Counter(self.lengths[half:]).most_common(1)[0][0]
        self.typical = sorted(map(n_filled, self.rows[half:]))[(len(grid) - half) // 2]
        self.units: dict[int, set[str | None]] = {}  # of each column of numbers or dates
        for column in range(min(self.width, _JUDGED_COLUMNS)):
            cells = [row[column] for row in self.rows[half:][-_JUDGED_ROWS:] if column < len(row)]
            units = [_unit(cell) for cell in cells if not is_blank(cell)]
            if 2 * units.count(None) < len(units):
                self.units[column] = set(units) - {None}

    def _measures(self, index: int) -> tuple[Row, Row]:
        """A row's words and its values, in the columns that hold numbers and dates."""
        row, words, values = self.rows[index], Row(), Row()
        for column, units in self.units.items():
            if column < len(row) and not is_blank(row[column]):
                unit = _unit(row[column])
                is_value = unit in units or (unit is not None and is_symbol(unit))
                (values if is_value else words).append(row[column])
        return words, values

    def _is_wordy(self, index: int) -> bool:
        words, values = self._measures(index)
        return len(words) > len(values) or bool(words and _is_series(values))

    def find_header(self) -> tuple[int, bool]:
        """The index of the table's first row, and whether that holds names."""
        candidates = (index for index in range(len(self.rows) - 1) if self._is_in_table(index))
        first = next(candidates, 0)
        if not self.units or self._has_values_for_names(first):
            return first, True
        if not self._measures(first)[0] and n_filled(self.rows[first]) < self.typical:
            # A row of groups may have no word above any number.
            first += first + 2 < len(self.rows) and self._is_wordy(first + 1)
        words, values = self._measures(first)
        while words and first + 2 < len(self.rows) and self._is_group_row(first):
            first += 1
        is_above_index = not values and not self.rows[first][0] and list(self.units) == [0]
        return first, bool(words) or is_above_index

    def _is_in_table(self, index: int) -> bool:
        """Whether the row is no title and no detail of the export, however narrow the table is."""
        row, count = self.rows[index], n_filled(self.rows[index])
        if not count or (REMARK.match(row[0]) and self.lengths[index] < max(self.width, 3)):
            return False
        if 2 * count <= self.typical and not (len(row) >= self.width and self._is_wordy(index)):
            return False
        if row[0].startswith("#") and self._is_wordy(index + 1) and not self._is_units(index + 1):
            return False
        if self._is_note(index):
            return False
        if count > 2:
            return True
        if first_text(row).endswith(":") and not row[-1].endswith(":"):
            return False
        after_gaps = [
            later
            for later in range(index + 1, min(len(self.rows) - 1, _LONGEST_PREAMBLE))
            if self.numbers[later] > self.numbers[later - 1] + 1
        ]
        if not self.units:  # among words, only a lone phrase with a gap below it stands out
            return not (index == 0 and count == 1 and after_gaps == [1] and " " in first_text(row))
        return not any(
            self._is_wordy(later) and not self._is_units(later) for later in after_gaps[:2]
        )

    def _is_note(self, index: int) -> bool:
        """Whether the row is prose that its commas cut into cells, above a row of names."""
        row, below = self.rows[index], self.rows[index + 1]
        are_names = len(set(below) - {""}) >= max(self.typical, 2) and not self._is_units(index + 1)
        if not are_names or (self.units and not self._is_wordy(index + 1)):
            return False
        is_apart = self.numbers[index + 1] > self.numbers[index] + 1
        is_sentence = row[-1].endswith(".") and len(" ".join(row).split()) >= max(2 * len(row), 6)
        is_sentence |= self._is_spaced[index] and not self._is_spaced[index + 1]
        return bool(_NOTE.match(first_text(row))) or bool(
            self.units and (is_sentence or (is_apart and len(row) != self.width))
        )

    def _has_odd_label(self, index: int) -> bool:
        """As "shop" is above S0, S1 and S2, and "kind" above a few words that repeat."""
        label, *below = [row[0] if row else "" for row in self.rows[index:]]
        if 0 in self.units or len(below) < 5 or re.search(r"\d", label):
            return False
        is_coded = all(re.search(r"\d", cell) for cell in below)
        return is_coded or (label not in below and 8 * len(set(below)) <= len(below))

    def _has_values_for_names(self, index: int) -> bool:
        cells = self._measures(index)[1]
        below = [self._measures(later)[1] for later in range(index + 1, len(self.rows))[:10]]
        if _rises(cells) and 2 * sum(map(_rises, below)) < len(below):
            is_rare = len(cells) >= _UNLIKELY_RISE and not any(map(_rises, below))
            if is_rare or self._has_odd_label(index):
                return True
        if not _is_series(cells):
            return False
        if not below or any(map(_is_series, below)):
            return False
        if is_date(cells[0]):
            return not any(is_date(row[-1]) for row in below if row)
        if int(cells[0]) >= 1800:
            return not any(re.fullmatch(r"(18|19|20)\d\d", row[-1]) for row in below if row)
        has_fractions = any(not cell.isdigit() for row in below for cell in row)
        return len(cells) > 3 or (has_fractions and cells[0] == "0" and len(below) >= 10)

    def _is_group_row(self, index: int) -> bool:
        row, below = self.rows[index], self.rows[index + 1]
        has_gaps = len(set(row) - {""}) < len(set(below) - {""})
        return has_gaps and self._is_wordy(index + 1) and not self._is_units(index + 1)

    def _is_units(self, index: int) -> bool:
        return all(cell[0] in "([-" for cell in self.rows[index] if cell)

    def has_units(self, index: int) -> bool:
        """Whether the row below the header holds units, or dashes where there are none."""
        if index + 1 >= len(self.rows):
            return False
        row, (words, values) = self.rows[index], self._measures(index)
        if all(re.fullmatch("[-:=]*", cell) for cell in row):
            return True
        if not words or any(not cell.startswith("(") for cell in values):
            return False
        has_only_measures = not any(cell for at, cell in enumerate(row) if at not in self.units)
        return len(words) > 1 or self._is_units(index) or (has_only_measures and len(words[0]) < 5)
