"""The plan file: JSON with the study, its plan and its scenarios. See docs/depots.md."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from centroidal.depots.geometry import EARTH, PLANE
from centroidal.depots.inputs.arrays import as_array, as_study, site_record
from centroidal.depots.inputs.intake import Skipped, StudyIntake
from centroidal.depots.outputs.records import (
    Scenario,
    as_labels,
    plan_record,
    recorded_plan,
    recorded_scenarios,
)
from centroidal.depots.outputs.review import Review
from centroidal.depots.places.placing import METHODS, REASONS, Placed
from centroidal.depots.results import Plan
from centroidal.support.documents import DocumentFormat
from centroidal.support.errors import InputError
from centroidal.support.options import Option, check_options
from centroidal.tables.stored import stored_table, table_record
from centroidal.work import Work

_FORMAT = DocumentFormat("centroidal-plan", 2, "whole plan file")
_MATRIX_TERMS = (
    Option("matrix_unit", "text", "units"),
    Option("sketched", "choice", "nothing", choices=("nothing", "sites", "all")),
)


def write_plan(review: Review, stream: BinaryIO) -> None:
    intake, study, matrix = review.intake, review.intake.study, None
    if study.matrix is not None:
        costs = np.array([study.matrix[site.name] for site in study.existing + study.candidates]).T
        matrix = _with_nulls(costs)
    document = {
        "source": intake.table.name,
        "space": "sphere" if study.space.sphere else "plane",
        **_listed(review.plan),
        "existing": [site_record(site) for site in study.existing],
        "candidates": [site_record(site) for site in study.candidates],
        "coordinates": study.coordinates.tolist(),
        "demand": study.demand.tolist(),
        "current": None if study.current is None else study.current.tolist(),
        "matrix": matrix,
        **{option.name: getattr(study, option.name) for option in _MATRIX_TERMS},
        "scenarios": [{"name": name, **_listed(plan)} for name, plan in review.scenarios],
        "table": table_record(intake.table),
        "rows": intake.rows.tolist(),
        "columns": intake.columns,
        "country": intake.country,
        "placed": intake.placed and [_with_nulls(values) for values in intake.placed],
        "skipped": [asdict(part) for part in intake.skipped],
        "warnings": intake.warnings,
    }
    stream.write(_FORMAT.written(document))


def _listed(plan: Plan) -> dict[str, Any]:
    return plan_record(plan) | {"labels": plan.labels.tolist()}


def _with_nulls(values: np.ndarray) -> list[Any]:
    return np.where(np.isfinite(values), values, np.array(None)).tolist()


def read_plan(path: Path) -> Work[tuple[StudyIntake, Plan, tuple[Scenario, ...]]]:
    """Costs are measured anew, so a file that was edited still shows true figures."""
    document = _FORMAT.read(path)
    try:
        document = _from_version_1(document) if document["version"] == 1 else document
        intake = yield from _intake(document)
        plan = yield from recorded_plan(intake.study, document)
        return intake, plan, (yield from recorded_scenarios(intake.study, document["scenarios"]))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        detail = (
            error if isinstance(error, InputError) else "A part is missing or of the wrong kind."
        )
        raise InputError(f"The plan in {path.name} is damaged. {detail}") from error


def _from_version_1(document: dict[str, Any]) -> dict[str, Any]:
    """It kept no table, but only the customers' names, coordinates and demand."""
    axes = (EARTH if document["space"] == "sphere" else PLANE).axes
    coordinates = as_array(document["coordinates"], "coordinates", (None, 2))
    n = len(coordinates)
    numbers = zip(
        (*axes, "demand"),
        (*coordinates.T, as_array(document["demand"], "demand", (n,))),
        strict=True,
    )
    cells = {} if document["names"] is None else {"name": list(map(str, document["names"]))}
    if len(cells.get("name", coordinates)) != n:
        raise InputError("names has not one entry for each customer.")
    cells |= {name: [repr(x).removesuffix(".0") for x in own.tolist()] for name, own in numbers}
    return document | {
        "scenarios": [],
        "table": {"header": list(cells), "cells": list(cells.values())},
        "rows": list(range(n)),
        "columns": {axis: axis for axis in axes} | {"weight": "demand", "current": None},
        **dict.fromkeys(("country", "placed", "skipped", "warnings"), ""),
    }


def _intake(document: dict[str, Any]) -> Work[StudyIntake]:
    space = {"sphere": EARTH, "plane": PLANE}[document["space"]]
    parts = "coordinates", "demand", "existing", "candidates", "matrix"
    study = as_study(space, *(document[part] for part in parts))
    terms = {
        option.name: document[option.name] for option in _MATRIX_TERMS if option.name in document
    }
    n, current = len(study.demand), document["current"]
    if current is not None:
        current = as_labels(current, "current", n, range(-1, len(study.existing)))
    table = yield from stored_table(str(document["source"]), document["table"])
    placed = None
    if document["placed"]:
        coordinates, methods, radii = document["placed"]
        placed = Placed(
            as_array(coordinates, "placed", (table.n_rows, 2)),
            as_labels(methods, "placed", table.n_rows, range(min(REASONS), len(METHODS))),
            as_array(radii, "placed", (table.n_rows,)),
        )
    return StudyIntake(
        replace(study, current=current, **check_options(_MATRIX_TERMS, terms)),
        as_labels(document["rows"], "rows", n, range(table.n_rows)),
        {str(field): name and str(name) for field, name in document["columns"].items()},
        table,
        tuple(Skipped(**part) for part in document["skipped"]),
        tuple(map(str, document["warnings"])),
        placed=placed,
        country=str(document["country"]),
    )
