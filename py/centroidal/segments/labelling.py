"""Each row of a table with its cluster, and the file that holds both."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, BinaryIO, cast

import numpy as np

from centroidal.segments.preparing.encoding import NOISE, NOTES, Encoded
from centroidal.segments.preparing.selection import ADDED_COLUMNS
from centroidal.tables.table import Table
from centroidal.tables.writing.added import Coded
from centroidal.tables.writing.write import Format, write_table
from centroidal.work import Work


@dataclass(frozen=True, eq=False)
class Labelling:
    """Every array has an entry for every row of the table, used or not."""

    table: Table
    labels: np.ndarray  # int32; -1 for a row in no cluster
    distances: np.ndarray  # to the row's own centre, in prepared coordinates; NaN if it has none
    notes: np.ndarray  # into NOTES
    names: tuple[str, ...]
    warnings: tuple[str, ...]
    formula: str = field(default="", kw_only=True)  # by which a recipe made these rows of others
    confidence: np.ndarray | None = field(default=None, kw_only=True)  # of the ensemble

    @classmethod
    def of(
        cls,
        table: Table,
        encoded: Encoded,
        labels: np.ndarray,
        distances: np.ndarray,
        names: Sequence[str],
        warnings: Sequence[str] = (),
        confidence: np.ndarray | None = None,
    ) -> "Labelling":
        """Spread the labels of the encoded rows over the whole table."""
        all_labels, all_distances = (
            np.full(table.n_rows, -1, np.int32),
            np.full(table.n_rows, np.nan),
        )
        all_labels[encoded.rows], all_distances[encoded.rows] = labels, distances
        notes = encoded.notes.copy()
        notes[encoded.rows[labels < 0]] = NOISE
        if confidence is not None:
            known, confidence = confidence, np.full(table.n_rows, np.nan)
            confidence[encoded.rows] = known
        told = (*warnings, *encoded.warnings)
        return cls(
            table, all_labels, all_distances, notes, tuple(names), told, confidence=confidence
        )

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels + 1, minlength=len(self.names) + 1)[1:]

    @property
    def n_rows(self) -> int:
        return len(self.labels)

    def summary(self) -> dict[str, Any]:
        sizes = self.sizes.tolist()
        return {
            "n_rows": sum(sizes),
            "n_left_out": self.n_rows - sum(sizes),
            "k": len(sizes),
            "sizes": sizes,
            "names": self.names,
            "warnings": self.warnings,
            "formula": self.formula,
        }

    def write(
        self,
        stream: BinaryIO,
        file_format: str,
        is_continued: bool = False,
        has_notes: bool = False,
    ) -> Work[None]:
        """The table's own cells, then ours. The note is added only if some row has one."""
        if file_format == "npy":
            np.save(stream, self.labels)
            return
        added: list[Any] = [
            self.labels,
            Coded(self.labels, self.names),
            self.distances,
            self.confidence,
        ]
        if has_notes or self.notes.any():
            added.append(Coded(self.notes.astype(np.int32) - 1, NOTES[1:]))
        yield from write_table(
            self.table,
            {
                name: each
                for name, each in zip(ADDED_COLUMNS, added, strict=False)
                if each is not None
            },
            stream,
            cast(Format, file_format),
            is_continued,
        )
