"""The plan file: JSON with the study, its rules and its plan. See docs/depots.md."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from centroidal.depots.geometry import EARTH, PLANE
from centroidal.depots.inputs.arrays import as_array, as_sites, as_study, site_record
from centroidal.depots.inputs.intake import StudyIntake
from centroidal.depots.options import MOST_DEPOTS, Rules
from centroidal.depots.outputs.review import Review
from centroidal.depots.results import Plan, measure
from centroidal.depots.study import Study
from centroidal.support.documents import DocumentFormat
from centroidal.support.errors import InputError
from centroidal.support.options import Option, check_options, checked, without_nulls
from centroidal.tables.columns import Column
from centroidal.tables.table import Table
from centroidal.work import Work

_FORMAT = DocumentFormat("centroidal-plan", 1, "whole plan file")
_PROOFS = (
    Option("cost_bound", "number", low=0),
    Option("lower_bound", "number", low=0),
    Option("fewest", "integer", low=1),
)


def write_plan(review: Review, stream: BinaryIO) -> None:
    study, plan, matrix = review.intake.study, review.plan, None
    if study.matrix is not None:
        costs = np.array([study.matrix[site.name] for site in study.existing + study.candidates]).T
        matrix = np.where(np.isinf(costs), np.array(None), costs).tolist()
    document = {
        "source": review.intake.table.name,
        "space": "sphere" if study.space.sphere else "plane",
        "rules": asdict(plan.rules),
        "depots": [site_record(site) for site in plan.sites],
        "proofs": {option.name: getattr(plan, option.name) for option in _PROOFS},
        "existing": [site_record(site) for site in study.existing],
        "candidates": [site_record(site) for site in study.candidates],
        "names": review.intake.names(),
        "coordinates": study.coordinates.tolist(),
        "demand": study.demand.tolist(),
        "labels": plan.labels.tolist(),
        "current": None if study.current is None else study.current.tolist(),
        "matrix": matrix,
    }
    stream.write(_FORMAT.written(document))


def read_plan(path: Path) -> Work[tuple[StudyIntake, Plan]]:
    """Costs are measured anew, so a file that was edited still shows true figures."""
    document = _FORMAT.read(path)
    try:
        return (yield from _understood(document))
    except (InputError, KeyError, TypeError, AttributeError) as error:
        detail = (
            error if isinstance(error, InputError) else "A part is missing or of the wrong kind."
        )
        raise InputError(f"The plan in {path.name} is damaged. {detail}") from error


def _understood(document: dict[str, Any]) -> Work[tuple[StudyIntake, Plan]]:
    space = {"sphere": EARTH, "plane": PLANE}[document["space"]]
    parts = "coordinates", "demand", "existing", "candidates", "matrix"
    study = as_study(space, *(document[part] for part in parts))
    n, sites = len(study.demand), as_sites(document["depots"], "depots", space)
    if len(sites) > MOST_DEPOTS:
        raise InputError(f"It has {len(sites):,} depots, and the limit is {MOST_DEPOTS:,}.")
    if document["current"] is not None:
        study = replace(
            study, current=_labels(document, "current", n, range(-1, len(study.existing)))
        )
    labels = _labels(document, "labels", n, range(len(sites)))
    plan = yield from measure(
        study, checked(Rules, without_nulls(document["rules"])), sites, labels
    )
    proofs = check_options(_PROOFS, document["proofs"])
    # A plan below its own bound shows that the file was changed, and the bound with it.
    if (proofs["cost_bound"] or 0) <= plan.cost * (1 + 1e-9):
        plan = replace(plan, **proofs)
    table = _table(str(document["source"]), study, document["names"])
    columns = {axis: axis for axis in space.axes} | {"weight": "demand", "current": None}
    return StudyIntake(study, np.arange(n), columns, table), plan


def _labels(document: dict[str, Any], key: str, n: int, allowed: range) -> np.ndarray:
    labels = as_array(document[key], key, (n,))
    if not np.isin(labels, allowed).all():
        raise InputError(f"{key} names a depot that it does not have.")
    return labels.astype(np.int32)


def _table(source: str, study: Study, names: list[str] | None) -> Table:
    n, numbers = len(study.demand), (*study.coordinates.T, study.demand)
    columns = [
        Column(name, position, "number", values=values)
        for position, (name, values) in enumerate(
            zip((*study.space.axes, "demand"), numbers, strict=True), 1
        )
    ]
    if names is not None:
        if len(names) != n:
            raise InputError("names has not one entry for each customer.")
        codes = np.arange(n, dtype=np.int32)
        columns.insert(0, Column("name", 0, "category", codes=codes, levels=tuple(map(str, names))))
    return Table(source, n, tuple(columns))
