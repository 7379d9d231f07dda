"""A plan as files: the customers' table with their depots, and GeoJSON."""

import json
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

from centroidal.depots.outputs.plan_file import write_plan
from centroidal.depots.outputs.report import write_report
from centroidal.depots.outputs.review import Review
from centroidal.depots.places.placing import METHODS
from centroidal.depots.study import Study
from centroidal.support.errors import InputError
from centroidal.tables.writing.added import Added, Coded
from centroidal.tables.writing.write import Format, write_table
from centroidal.work import Progress, Work

_BATCH = 4000


def check_kind(study: Study, kind: str) -> None:
    if kind == "geojson" and study.sketched != "nothing":
        raise InputError(
            "GeoJSON needs the coordinates of all customers and sites. Give them, or export a "
            "table."
        )
    if kind == "geojson" and not study.space.sphere:
        raise InputError("GeoJSON holds latitudes and longitudes, not x and y. Export a table.")


def export(review: Review, kind: str, stream: BinaryIO) -> Work[None]:
    """`kind` is a table's format, geojson, report or plan."""
    check_kind(review.intake.study, kind)
    match kind:
        case "csv" | "tsv" | "xlsx" | "parquet":
            yield from _write_assignments(review, stream, kind)
        case "geojson":
            yield from _write_geojson(review, stream)
        case "report":
            write_report(review, stream)
        case _:
            write_plan(review, stream)


def _write_assignments(review: Review, stream: BinaryIO, kind: Format) -> Work[None]:
    """Every row of the file. Those that were left out have blanks."""
    intake, plan = review.intake, review.plan

    def spread(values: np.ndarray, blank: float) -> np.ndarray:
        column = np.full(intake.table.n_rows, blank, values.dtype)
        column[intake.rows] = values
        return column

    labels, unit = spread(plan.labels, -1), "" if plan.units == "units" else f"_{plan.units}"
    added: dict[str, Added] = {
        "cluster": labels,
        "depot": Coded(labels, tuple(depot.name for depot in plan.depots)),
        f"distance{unit}": spread(
            np.where(np.isinf(plan.distances), np.nan, plan.distances), np.nan
        ),
    }
    if saved := review.saving:
        names = tuple(depot.name for depot in saved.today.depots)
        added["depot_today"] = Coded(spread(saved.today.labels, -1), names)
        added["changes_depot"] = Coded(spread(saved.changed.astype(np.int32), -1), ("no", "yes"))
    for name, other in review.scenarios:
        names = tuple(depot.name for depot in other.depots)
        added[f"depot_{name}"] = Coded(spread(other.labels, -1), names)
    if placed := intake.placed:
        # The table's own columns of coordinates stay as they were, with their blanks.
        lat, lon = ("placed_lat", "placed_lon") if intake.columns.get("lat") else ("lat", "lon")
        added[lat], added[lon] = np.round(placed.coordinates.T, 7)
        added["placed_by"] = Coded(
            np.where(placed.methods < 0, len(METHODS), placed.methods), (*METHODS, "not placed")
        )
        added["precision_km"] = np.round(placed.radii, 1)
    yield from write_table(intake.table, added, stream, kind)


def _write_geojson(review: Review, stream: BinaryIO) -> Work[None]:
    stream.write(b'{"type":"FeatureCollection","features":[')
    for batch, features in enumerate(_features(review)):
        text = json.dumps(features, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        stream.write(b",\n" * (batch > 0) + text[1:-1].encode())
        yield Progress("Writing GeoJSON")
    stream.write(b"]}\n")


def _features(review: Review) -> Iterator[list[dict[str, Any]]]:
    def point(lat: float, lon: float, **properties: Any) -> dict[str, Any]:
        geometry = {"type": "Point", "coordinates": [lon, lat]}
        return {"type": "Feature", "geometry": geometry, "properties": properties}

    plan, study, names = review.plan, review.intake.study, review.intake.names()
    depots = review.summary()["depots"]
    yield [point(kind="depot", cluster=number, **depot) for number, depot in enumerate(depots)]
    columns = {
        "lat": study.coordinates[:, 0],
        "lon": study.coordinates[:, 1],
        **({"name": np.array(names, object)} if names else {}),
        "cluster": plan.labels,
        "depot": np.array([depot.name for depot in plan.depots], object)[plan.labels],
        "demand": study.demand,
        "distance": np.where(np.isinf(plan.distances), np.array(None), plan.distances),
        **({"changes_depot": review.saving.changed} if review.saving else {}),
    }
    for start in range(0, len(plan.labels), _BATCH):
        rows = zip(
            *(values[start : start + _BATCH].tolist() for values in columns.values()), strict=True
        )
        yield [point(kind="customer", **dict(zip(columns, row, strict=True))) for row in rows]
