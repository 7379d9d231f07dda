"""Makes a study of the user's tables. Rows that cannot be used are listed, with the reason."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from centroidal.depots.geometry import PLANE
from centroidal.depots.inputs.addressing import Atlas
from centroidal.depots.inputs.cost_matrix import attach_matrix, cost_columns
from centroidal.depots.inputs.doubts import doubtful_places, examples, uncertainties
from centroidal.depots.inputs.fields import (
    find_demand,
    numbers,
    usual_columns,
)
from centroidal.depots.inputs.locating import Located, NoPlaces, locate
from centroidal.depots.inputs.site_tables import read_sites
from centroidal.depots.inputs.sketch import sketched
from centroidal.depots.options import LARGEST_NUMBER
from centroidal.depots.places.placing import GIVEN, Placed
from centroidal.depots.spelling import percent
from centroidal.depots.study import Study
from centroidal.depots.towns import Towns
from centroidal.support.errors import InputError
from centroidal.support.wording import counted, listed
from centroidal.tables.columns import Column, category_key
from centroidal.tables.inference.blanks import is_blank
from centroidal.tables.table import Table

_SHARED = ("lat", "lon", "x", "y", "postcode", "town", "region", "address", "country")
_MOST_LISTED = 10_000  # for each reason


@dataclass(frozen=True)
class Skipped:
    reason: str
    count: int
    lines: list[int]
    share: float = 0.0  # of the demand

    def first_rows(self) -> str:
        rest = [f"{self.count - 10:,} more"] * (self.count > 10)
        return f"row{'s' * (self.count > 1)} {listed([*map(str, self.lines[:10]), *rest], 11)}"


@dataclass(frozen=True, eq=False)
class StudyIntake:
    study: Study
    rows: np.ndarray  # each customer's row in `table`
    columns: dict[str, str | None]  # the ones used
    table: Table
    skipped: tuple[Skipped, ...] = ()
    warnings: tuple[str, ...] = ()
    reading: tuple[str, ...] = ()  # the reader's warnings, which the page shows with the table
    placed: Placed | None = None  # for each row of `table`, if any was looked up
    doubts: tuple[dict[str, Any], ...] = ()  # see `doubtful_places`
    country: str = ""  # of the rows that name none
    choices: Mapping[str, list[str]] = field(default_factory=dict)  # other tables' amounts

    def names(self) -> list[str] | None:
        """What the table calls the customers, if it does."""
        found = usual_columns(self.table, "customer")
        return self.table.texts(found[0], self.rows) if found else None


def take_in(
    table: Table,
    given: Mapping[str, str | None],
    others: Mapping[str, Table],
    towns: Towns | None,
    atlas: Atlas,
) -> StudyIntake:
    """`given` holds the column options; `others` may hold existing, candidates and matrix."""
    located = _located(table, given, towns, atlas, "matrix" in others)
    is_unplaced = located is None
    located = located or Located(PLANE, (), np.zeros((table.n_rows, 2)), {}, [])
    weight, demand, notes = _demand(table, given.get("weight"))
    faults = located.faults | {
        "the demand is blank or no number": np.isnan(demand),
        "the demand is negative": demand < 0,
        "the demand is beyond 1e15": demand > LARGEST_NUMBER,
    }
    sound = np.where((demand >= 0) & (demand <= LARGEST_NUMBER), demand, 0)
    usable, skipped, left_out = np.ones(table.n_rows, bool), [], []
    for reason, marked in faults.items():
        if len(rows := np.flatnonzero(marked & usable)):
            share = float(sound[rows].sum() / (sound.sum() or 1))
            part = Skipped(reason, len(rows), table.lines_of(rows[:_MOST_LISTED]).tolist(), share)
            texts = examples(located, rows) if reason in located.faults else ""
            left_out.append(
                f"{counted(part.count, 'row')} of {table.name} left out, because {reason}: "
                f"{part.first_rows()}{f' ({texts})' if texts else ''}."
                + f" That is {percent(share)} of the demand."
                * (share > 0)
            )
            skipped.append(part)
            usable[rows] = False
    rows = np.flatnonzero(usable)
    if not demand[rows].any():
        problem = "has no demand above 0" if len(rows) else "has no usable row"
        message = " ".join([f"{table.name} {problem}.", *left_out, "Check its columns."])
        raise InputError(message, *["country"] * bool(located.addressed))

    read = [weight] if located.space.sphere else [weight, *located.columns]
    used = dict(zip(located.space.axes, located.columns, strict=False), weight=weight)
    used |= located.addressed.columns if located.addressed else {}
    study = Study(located.space, located.coordinates[rows], demand[rows])
    intake = StudyIntake(
        replace(study, sketched="all") if is_unplaced else study,
        rows,
        {name: column.name if column else None for name, column in used.items()},
        table,
        tuple(skipped),
        (*located.warnings, *notes, *left_out, *uncertainties(table, located, sound)),
        tuple(table.warnings_on(filter(None, read))),
        located.placed if located.placed and (located.placed.methods > GIVEN).any() else None,
        tuple(doubtful_places(table, located, sound)),
        located.addressed.country.strip("?") if located.addressed else "",
    )
    return with_tables(intake, given, others, towns, atlas)


def with_tables(
    intake: StudyIntake,
    given: Mapping[str, str | None],
    others: Mapping[str, Table],
    towns: Towns | None,
    atlas: Atlas,
) -> StudyIntake:
    """The tables of sites and the matrix, in place of any that `intake` has."""
    study, warnings = intake.study, list(intake.warnings)
    columns, choices = dict(intake.columns), dict(intake.choices)
    has_matrix = "matrix" in others or study.matrix is not None
    for kind in "existing", "candidates":
        if table := others.get(kind):
            shared = {name: own for name in _SHARED if (own := given.get(name)) and table.find(own)}
            shared |= (
                {"country": given.get("country") or ""}
                if not intake.table.find(given.get("country") or "")
                else {}
            )
            located = None
            if study.sketched != "all":
                located = _sites_located(table, shared, towns, atlas, has_matrix, intake)
            read = read_sites(table, located, given, kind)
            study = replace(study, **{kind: read.sites})  # type: ignore[arg-type]
            warnings += read.warnings + (uncertainties(table, located, None) if located else [])
            columns, choices[kind] = columns | read.columns, read.choices
    if matrix := others.get("matrix"):
        study, notes = attach_matrix(study, matrix, intake.table, intake.rows, given)
        choices["matrix"] = cost_columns(matrix)
        warnings += notes
    elif study.matrix is not None:
        study = _within_matrix(study, intake.study)
    if any(np.isnan(site.position[0]) for site in study.existing + study.candidates):
        study = sketched(study, has_customers=study.sketched != "all")
    if "existing" in others or "current" not in columns:
        current, study, notes = _with_current(
            replace(study, current=None), intake.table, intake.rows
        )
        columns["current"] = current.name if current else None
        warnings += notes
    return replace(intake, study=study, columns=columns, warnings=tuple(warnings), choices=choices)


def _within_matrix(study: Study, saved: Study) -> Study:
    """A plan file's matrix holds only for the sites that it was saved with."""
    assert study.matrix is not None
    if absent := [s.name for s in study.existing + study.candidates if s.name not in study.matrix]:
        raise InputError(
            f"The plan's cost matrix has no costs for {listed(absent)}. Give a matrix that has.",
            "matrix",
        )
    today = {site.name for site in study.existing}
    others = study.candidates + tuple(replace(site, pinned=False) for site in saved.existing)
    return replace(
        study,
        candidates=tuple({s.name: s for s in others[::-1] if s.name not in today}.values())[::-1],
    )


def _located(
    table: Table,
    given: Mapping[str, str | None],
    towns: Towns | None,
    atlas: Atlas,
    has_matrix: bool,
) -> Located | None:
    """A matrix needs no places, so with one they are used only if no row would be lost to them."""
    try:
        located = locate(table, given, towns, atlas)
    except InputError as error:
        if has_matrix and (isinstance(error, NoPlaces) or error.options == ("country",)):
            return None
        raise
    is_partial = located.placed and not located.columns and (located.placed.methods < 0).any()
    return None if has_matrix and is_partial else located


def _sites_located(
    table: Table,
    given: Mapping[str, str | None],
    towns: Towns | None,
    atlas: Atlas,
    has_matrix: bool,
    customers: StudyIntake,
) -> Located | None:
    """A few sites seldom tell their country, so it is the customers'."""
    space = customers.study.space
    if not given.get("country") and space.sphere:
        atlas = replace(atlas, home=customers.country, neighbours=customers.study.coordinates)
    located = _located(table, given, towns, atlas, has_matrix)
    if located and located.space != space:
        raise InputError(
            f"{table.name} has {' and '.join(located.space.axes)}, but the customers have "
            f"{' and '.join(space.axes)}. Give both in the same coordinates."
        )
    return located


def _demand(table: Table, given: str | None) -> tuple[Column | None, np.ndarray, list[str]]:
    column, notes = None, list[str]()
    if given is None:
        column, notes = find_demand(table)
    elif not table.is_none(given):
        column = table.column(given)
    if column is None:
        return None, np.ones(table.n_rows), notes
    # A 9 among loads of 1 to 5 is the largest customer, and no code for "not answered".
    is_guessed = any(each.option == "missing" for each in column.ambiguities)
    read = numbers(table, column) if is_guessed or column.role != "number" else column
    return read, np.asarray(read.values), notes


def _with_current(
    study: Study, table: Table, rows: np.ndarray
) -> tuple[Column | None, Study, list[str]]:
    """Today's depot of each customer, if a column names the existing ones."""
    numbers_of = {category_key(site.name): j for j, site in enumerate(study.existing) if site.name}
    for column in usual_columns(table, "current") if numbers_of else ():
        texts = table.texts(column, rows)
        known = {text: numbers_of.get(category_key(text), -1) for text in set(texts)}
        current = np.array([known[text] for text in texts])
        if (current >= 0).any():
            unknown = sorted(
                repr(text) for text, number in known.items() if number < 0 and not is_blank(text)
            )
            note = (
                f"{column.name} names depots that are not among today's: {listed(unknown)}. "
                "Those customers are taken to use the nearest today."
            )
            return column, replace(study, current=current), [note] if unknown else []
    return None, study, []
