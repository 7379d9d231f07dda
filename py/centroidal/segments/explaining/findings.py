"""What the page and the report say about a segmentation, beyond its profiles."""

from dataclasses import dataclass

import numpy as np

from centroidal.rows.metric import COSINE
from centroidal.rows.sampling import highest
from centroidal.segments.explaining.silhouettes import Silhouettes
from centroidal.segments.preparing.encoding import Encoder
from centroidal.segments.segmentation import Segmentation
from centroidal.work import Progress, Work

_TYPICAL_ROWS, _ANOMALIES = 3, 10
_MOST_COLUMNS, _LONGEST_CELL = 8, 240


@dataclass(frozen=True)
class Example:
    """One row of the table, as it is written there."""

    line: int
    cluster: int
    distance: float
    cells: list[str]  # under `Findings.headings`
    oddest: str = ""  # the column in which it is farthest from its centre, and its value there


@dataclass(frozen=True)
class Findings:
    headings: list[str]
    typical: list[Example]
    anomalies: list[Example]
    silhouettes: Silhouettes | None  # one cluster has none


def find_out(segmentation: Segmentation) -> Work[Findings]:
    yield Progress("Finding typical and unusual rows")
    labelling = segmentation.labelling
    table, labels, distances = labelling.table, labelling.labels, labelling.distances
    names = [column.name for column in table.columns if column.role == "identifier"][:1]
    names += [
        profile.column for profile in segmentation.profiles if profile.forms
    ] or segmentation.columns
    columns = [table.column(name) for name in dict.fromkeys(names)][:_MOST_COLUMNS]

    def examples(rows: np.ndarray, oddest: list[str]) -> list[Example]:
        cells = zip(*(table.texts(column, rows) for column in columns), strict=True)
        return [
            Example(
                table.line(row), int(labels[row]), float(distances[row]), [*map(_cut, texts)], odd
            )
            for row, texts, odd in zip(rows.tolist(), cells, oddest, strict=True)
        ]

    # A row whose blanks were filled with averages is near its centre for that reason alone.
    typical = _nearest_rows(
        labels, np.where(labelling.notes > 0, np.inf, distances), len(labelling.names)
    )
    anomalies = _farthest_rows(distances)
    silhouettes = segmentation.silhouettes
    if segmentation.prepared and not silhouettes:
        silhouettes = yield from segmentation.measure_silhouettes()
    return Findings(
        [column.name for column in columns],
        examples(typical, [""] * len(typical)),
        examples(anomalies, _oddest_columns(segmentation, anomalies)),
        silhouettes,
    )


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 1] + "…"


def _nearest_rows(labels: np.ndarray, distances: np.ndarray, k: int) -> np.ndarray:
    """The rows nearest to each centre, by segment."""
    rows = np.flatnonzero(labels >= 0)
    labels, distances = labels[rows], distances[rows]
    found = []
    for _ in range(_TYPICAL_ROWS):
        least = np.full(k, np.inf)
        np.minimum.at(least, labels, distances)
        ties = np.flatnonzero((distances == least[labels]) & np.isfinite(distances))
        found.append(ties[np.unique(labels[ties], return_index=True)[1]])
        distances[found[-1]] = np.inf
    places = np.concatenate(found)
    return rows[places[np.argsort(labels[places], kind="stable")]]


def _farthest_rows(distances: np.ndarray) -> np.ndarray:
    distances = np.nan_to_num(distances)
    rows = highest(distances, _ANOMALIES)
    return rows[distances[rows] > 0]


def _oddest_columns(segmentation: Segmentation, rows: np.ndarray) -> list[str]:
    prepared = segmentation.prepared
    if prepared is None or segmentation.metric == COSINE:
        return [""] * len(rows)
    preparation, centers = (
        prepared.preparation,
        segmentation.centers[segmentation.labelling.labels[rows]],
    )
    if components := preparation.components:
        centers = components.mean + centers @ components.axes.T
    gaps = Encoder(preparation, prepared.selection.forming).coordinates(rows) - centers
    by_column = np.add.reduceat(gaps * gaps, [span.start for span in preparation.spans], axis=1)
    table, oddest = segmentation.labelling.table, by_column.argmax(axis=1).tolist()
    return [
        f"{column.name}: {_cut(table.texts(column, [row])[0]) or 'blank'}"
        for row, column in zip(
            rows, map(prepared.selection.forming.__getitem__, oddest), strict=True
        )
    ]
