"""Clusters and labels every row of a large file. Its sample has decided how rows are prepared."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from centroidal.backends.files.spool import spool
from centroidal.kmeans.results import Clustering
from centroidal.methods.registry import FitSettings, fit_method
from centroidal.segments.labelling import Labelling
from centroidal.segments.model import CenterModel, Model, is_by_meaning, is_rfm, predict
from centroidal.segments.preparing.encoding import NOTES, encode, find_columns, is_as_stored
from centroidal.segments.preparing.features import values_of
from centroidal.segments.preparing.learning import Prepared
from centroidal.support.errors import InputError
from centroidal.support.wording import counted
from centroidal.tables.formats.row_file import RowFile, identity_of
from centroidal.tables.options import ReadOptions
from centroidal.tables.samples import TableSample, is_streamable, table_chunks
from centroidal.tables.table import Table
from centroidal.tables.writing.labels import LabelWriter, count_labels
from centroidal.work import Progress, Work, reporting

_MOST_REMARKS = 10


@dataclass
class Totals:
    """What is worth saying of all the chunks of a file."""

    n_rows: int = 0
    sizes: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    noted: dict[int, tuple[int, int]] = field(default_factory=dict)  # by note: rows, first line
    remarks: dict[str, None] = field(default_factory=dict)

    def add(self, chunk: Table, notes: np.ndarray) -> None:
        for note in np.unique(notes[notes > 0]).tolist():
            rows = np.flatnonzero(notes == note)
            count, line = self.noted.get(note, (0, chunk.line(int(rows[0]))))
            self.noted[note] = count + len(rows), line
        if len(self.remarks) < _MOST_REMARKS:
            self.remarks |= dict.fromkeys(chunk.notes)
        self.n_rows += chunk.n_rows

    @property
    def warnings(self) -> list[str]:
        return [
            *self.remarks,
            *(
                f"{NOTES[note].capitalize()}: {counted(count, 'row')} (first at row {line})."
                for note, (count, line) in sorted(self.noted.items())
            ),
        ]


@dataclass(frozen=True, eq=False)
class WholeLabelling(Labelling):
    """The arrays are those of a sample. The sizes, and what is written, are of the whole file."""

    path: Path
    reading: ReadOptions
    model: Model
    totals: Totals

    @property
    def sizes(self) -> np.ndarray:
        return self.totals.sizes

    @property
    def n_rows(self) -> int:
        return self.totals.n_rows

    def write(
        self,
        stream: BinaryIO,
        file_format: str,
        is_continued: bool = False,
        has_notes: bool = False,
    ) -> Work[None]:
        model = replace(self.model, names=self.names)
        yield from label_file(model, self.path, self.reading, stream, file_format, self.totals)


def fit_whole(
    sample: TableSample, prepared: Prepared, settings: FitSettings, totals: Totals
) -> Work[Clustering]:
    """An array that needs no preparing is streamed as it is. Anything else is spooled first."""
    preparation, weight = prepared.preparation, prepared.selection.weight
    parts: list[np.ndarray] = []

    def blocks() -> Iterator[np.ndarray | Progress]:
        for chunk in table_chunks(sample.path, sample.reading):
            encoding = encode(preparation, chunk, find_columns(preparation.features, chunk))
            progress = Progress("Preparing the rows", totals.n_rows / sample.n_whole)
            encoded = yield from reporting(encoding, progress)
            totals.add(chunk, encoded.notes)
            if weight:
                column = chunk.read_as(chunk.column(weight.name), "number", weight.spelling)
                parts.append(np.nan_to_num(values_of(column)[encoded.rows], posinf=0.0))
            yield encoded.points

    if weight is None and is_as_stored(preparation, sample, prepared.selection.forming):
        rows, totals.n_rows = RowFile.open(sample.path), sample.n_whole
    else:
        identity = f"{identity_of(sample.path)} {sample.reading} {preparation}"
        rows = yield from spool(sample.name, blocks(), identity)
    fit = yield from fit_method(rows, np.concatenate(parts) if weight else None, settings)
    totals.sizes = count_labels(fit.labels, len(fit.centers))
    return replace(fit, labels=fit.labels[:0].copy())


def of_whole(
    labelling: Labelling,
    sample: TableSample,
    model: CenterModel,
    totals: Totals,
    warnings: list[str],
) -> Work[WholeLabelling]:
    if model.edits:
        counted_anew = yield from label_file(
            model, sample.path, sample.reading, None, "csv", totals
        )
        totals = replace(totals, sizes=counted_anew.sizes)
    account = (
        f"All {sample.n_whole:,} rows were clustered. The file is large, so the scaling, the start "
        f"and the descriptions come from a sample of {sample.n_rows:,}."
    )
    fields: dict[str, Any] = vars(labelling) | {"warnings": (account, *warnings, *totals.warnings)}
    return WholeLabelling(
        **fields, path=sample.path, reading=sample.reading, model=model, totals=totals
    )


def is_labelled_in_chunks(model: Model, path: Path) -> bool:
    """A customer's transactions may lie in any chunk, and vectors are for the whole table."""
    return is_streamable(path) and not is_rfm(model) and not is_by_meaning(model)


def label_file(
    model: Model,
    path: Path,
    reading: ReadOptions,
    stream: BinaryIO | None,
    file_format: str,
    known: Totals | None = None,
) -> Work[WholeLabelling]:
    """Each chunk is written as soon as it has labels. An array's values are not repeated."""
    if file_format in ("xlsx", "parquet"):
        kind = "a workbook" if file_format == "xlsx" else "Parquet"
        raise InputError(f"{path.name} is too large for {kind}. Write a .csv file instead.")
    totals, writer = Totals(sizes=np.zeros(len(model.names), np.int64)), None
    for chunk in table_chunks(path, reading):
        progress = Progress(
            f"Labelling: {totals.n_rows:,} rows so far",
            totals.n_rows / known.n_rows if known else None,
        )
        yield progress
        labelling = yield from reporting(predict(model, chunk), progress)
        if stream and (chunk.array is not None or file_format == "npy"):
            writer = writer or LabelWriter(stream, len(model.names), file_format == "npy")
            writer.write(labelling.labels)
        elif stream:
            has_notes = not known or bool(known.noted)
            yield from reporting(
                labelling.write(stream, file_format, totals.n_rows > 0, has_notes), progress
            )
        totals.add(chunk, labelling.notes)
        totals.sizes += labelling.sizes
    if writer:
        writer.end()
    fields: dict[str, Any] = vars(labelling) | {"warnings": tuple(totals.warnings)}
    return WholeLabelling(**fields, path=path, reading=reading, model=model, totals=totals)
