"""One cell of a database's row, read as `predict` reads it, or else NULL."""

import string
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from centroidal.segments.exporting.sql_dialects import Dialect
from centroidal.segments.preparing.features import (
    BLANK,
    CategoryFeature,
    NumberFeature,
    blanks_of,
    codes_of,
    values_of,
)
from centroidal.tables.columns import Column, category_key
from centroidal.tables.inference.blanks import MARKS_AMONG_WORDS, blank_numbers
from centroidal.tables.table import Table

# Every database's LOWER folds these letters, and some fold no others.
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
# An import may turn any of these into a truth value, which then reads as another of them.
_TRUTHS = ({"true", "1", "yes", "y", "t"}, {"false", "0", "no", "n", "f"})
_ORNAMENTS = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}'+<>"


def literal(value: float) -> str:
    """With an exponent, so that it is never taken for an integer."""
    text = repr(float(value))
    text += "" if "e" in text else "e0"
    return f"({text})" if text.startswith("-") else text


@dataclass(frozen=True)
class Cell:
    """`column` is of the training `table`, whose spellings of levels and blanks are all matched."""

    table: Table
    column: Column
    dialect: Dialect

    @cached_property
    def _stored(self) -> str:
        return self.dialect.column(self.column.name)

    @cached_property
    def _text(self) -> str:
        return self.dialect.sql("TRIM(CAST({0} AS TEXT))", self._stored)

    @cached_property
    def _folded(self) -> str:
        exact = self.dialect.exact.format(self._stored)
        if exact != self._stored:
            return f"LOWER(TRIM({exact}))"
        return f"LOWER({self._text})"

    def _written(self, rows: np.ndarray) -> set[str]:
        return set(self.table.texts(self.column, np.flatnonzero(rows)))

    def _is_among(self, spellings: set[str]) -> str:
        return f"{self._folded} IN ({self.dialect.texts(spellings)})"

    @cached_property
    def is_blank(self) -> str:
        blanks = _as_folded({"", *self._written(blanks_of(self.column))})
        marks = self.column.spelling.missing or ()
        codes = {text for code in blank_numbers(marks) for text in (f"{code:.15g}", repr(code))}
        blanks |= _as_folded({*marks, *codes})
        return f"{self._stored} IS NULL OR {self._is_among(blanks)}"

    def number(self, feature: NumberFeature) -> str:
        if scale := feature.spelling.scale:
            values = values_of(self.column)
            steps = {
                step.value: {each.label for each in scale if each.value == step.value}
                for step in scale
            }
            cases = (
                f"WHEN {self._is_among(_as_folded(labels | self._written(values == value)))} "
                f"THEN {literal(value)}"
                for value, labels in steps.items()
            )
            return f"CASE {' '.join(cases)} END"
        if self.column.unit == "time":
            return self.dialect.days.format(self.dialect.sql("('1970-01-01 ' || {0})", self._text))
        if feature.role == "date":
            return self.dialect.days.format(self._text)
        if self.column.unit == "duration":
            return self._duration()
        stored = self.dialect.sql("CAST({0} AS DOUBLE)", self._stored)
        is_text = self.dialect.is_text.format(self._stored)
        value = (
            f"CASE WHEN {is_text} THEN {self._parsed(feature.spelling.decimal)} ELSE {stored} END"
        )
        # A code for a blank, spelled as it never was in training, must not count as a number.
        for code in blank_numbers(feature.spelling.missing or ()):
            value = f"NULLIF({value}, {literal(code)})"
        return value

    def _parsed(self, decimal: str | None) -> str:
        """A text with the training file's marks and unit."""
        text, unit, sql = self._text, self.column.unit, self.dialect.sql
        cells = self.table.cells(self.column)
        seen = "".join(shape.text for shape in cells.shapes(self.column.position)) if cells else ""
        for part in filter(None, [unit, *(mark for mark in _ORNAMENTS if mark in seen)]):
            text = f"REPLACE({text}, {self.dialect.text(part)}, '')"
        group, mark = (".", ",") if decimal == "comma" else (",", ".")
        is_grouped = decimal == "comma" or group in seen
        plain = f"REPLACE({text}, '{group}', '')" if is_grouped else text
        number = self.dialect.number.format(
            f"REPLACE({plain}, ',', '.')" if decimal == "comma" else plain
        )
        if is_grouped:
            fits = sql(
                f"{{0}} NOT LIKE '%{group}%' OR ({{0}} || '{mark}') LIKE '%{group}___{mark}%' "
                f"AND {{0}} NOT LIKE '%{mark}%{group}%' AND {{0}} NOT LIKE '%{group}_{mark}%' "
                f"AND {{0}} NOT LIKE '0{group}%'",
                text,
            )
            number = f"CASE WHEN {fits} THEN {number} END"
        if unit == "%":
            has_sign = f"REPLACE({self._text}, '%', '') <> {self._text}"
            return (
                f"CASE WHEN {has_sign} THEN {number} / 100 WHEN ABS({number}) < 1 THEN {number} END"
            )
        return number

    def _duration(self) -> str:
        parts = ("1, LENGTH({0}) - 6", "LENGTH({0}) - 4, 2", "LENGTH({0}) - 1, 2")
        hours, minutes, seconds = (
            self.dialect.number.format(self.dialect.sql(f"SUBSTRING({{0}}, {part})", self._text))
            for part in parts
        )
        fits = f"{self._text} LIKE '_%:__:__' AND {self._text} NOT LIKE '-%'"
        return f"CASE WHEN {fits} THEN ({hours} * 3600 + {minutes} * 60 + {seconds}) / 86400 END"

    def level(self, feature: CategoryFeature) -> str:
        """Its place in the feature; -1 for a blank, or for what is surely no level of it."""
        places = feature.places(self.column)[codes_of(self.column)]
        levels = {
            place: _as_folded({level, category_key(level)} | self._written(places == place))
            for place, level in enumerate(feature.levels)
            if level != BLANK
        }
        taken = set().union(*levels.values())
        for truths in _TRUTHS:
            if len(own := [each for each in levels.values() if each & truths]) == 1:
                own[0] |= truths
        blank = feature.levels.index(BLANK) if BLANK in feature.levels else -1
        cases = [f"WHEN {self._is_among(each)} THEN {place}" for place, each in levels.items()]
        cases.append(f"WHEN {self.is_blank} THEN {blank}")
        if rare := _as_folded(self._written(places < 0)) - {""}:
            cases.append(f"WHEN {self._is_among(rare)} THEN -1")
        # SQLite takes the name of a column that is missing for a text.
        doubtful = (_as_folded({self.column.name}) | MARKS_AMONG_WORDS) - taken
        has_unusual = self.dialect.has_unusual.format(self._folded)
        cases.append(
            f"WHEN {self._is_among(doubtful)} OR {has_unusual} OR {self._folded} LIKE '%  %' "
            f"OR {self._folded} LIKE '0_%' THEN NULL"
        )
        return "CASE\n      " + "\n      ".join(cases) + "\n      ELSE -1 END"


def _as_folded(texts: set[str]) -> set[str]:
    """All that trimming and LOWER may make of them, in whatever type they are stored."""
    found = set()
    for written in texts:
        text = written.strip(" ").replace("\0", "")
        found |= {text.lower(), text.translate(_ASCII_LOWER)}
        if (whole := text.removesuffix(".0")).isdecimal() and len(whole) < 16:
            found |= {str(int(whole)), f"{int(whole)}.0"}
    return found
