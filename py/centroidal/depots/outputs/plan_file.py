"""The plan file: JSON with the study, its rules and its plan. See docs/depots.md."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from centroidal.depots.geometry import EARTH, PLANE
from centroidal.depots.inputs.arrays import as_array, as_sites, as_study, site_record
from centroidal.depots.inputs.intake import Intake
from centroidal.depots.options import MOST_DEPOTS
from centroidal.depots.outputs.review import Review
from centroidal.depots.results import Plan, measure
from centroidal.depots.study import Rules, Study
from centroidal.support.errors import InputError
from centroidal.support.files import opened
from centroidal.support.options import Option, check_options
from centroidal.tables.columns import Column
from centroidal.tables.table import Table
from centroidal.work import Work

FORMAT, VERSION = "centroidal-plan", 1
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
        "format": FORMAT,
        "version": VERSION,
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
    lines = (f'"{key}": {json.dumps(value, allow_nan=False)}' for key, value in document.items())
    stream.write(("{\n" + ",\n".join(lines) + "\n}\n").encode())


def read_plan(path: Path) -> Work[tuple[Intake, Plan]]:
    """Costs are measured anew, so a file that was edited still shows true figures."""
    with opened(path) as stream:
        try:
            document = json.load(stream)
        except (ValueError, RecursionError):
            document = None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path.name} is not a whole plan file. Give one that Centroidal saved.")
    if document.get("version") != VERSION:
        raise InputError(
            f"{path.name} is a plan of version {document.get('version')!r}, and this release reads "
            f"version {VERSION}. Update Centroidal."
        )
    try:
        return (yield from _understood(document))
    except (InputError, KeyError, TypeError, AttributeError) as error:
        detail = (
            error if isinstance(error, InputError) else "A part is missing or of the wrong kind."
        )
        raise InputError(f"The plan in {path.name} is damaged. {detail}") from error


def _understood(document: dict[str, Any]) -> Work[tuple[Intake, Plan]]:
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
    plan = yield from measure(study, Rules.among(document["rules"]), sites, labels)
    proofs = check_options(_PROOFS, document["proofs"])
    # A plan below its own bound shows that the file was changed, and the bound with it.
    if (proofs["cost_bound"] or 0) <= plan.cost * (1 + 1e-9):
        plan = replace(plan, **proofs)
    table = _table(str(document["source"]), study, document["names"])
    columns = {axis: axis for axis in space.axes} | {"weight": "demand", "current": None}
    return Intake(study, np.arange(n), columns, table), plan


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
