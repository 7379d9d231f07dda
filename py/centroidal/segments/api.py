"""The Python functions."""

import io
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from centroidal.segments import task as tasks
from centroidal.segments.exporting.exports import SQL_DIALECT
from centroidal.segments.exporting.model_file import model_json, read_model
from centroidal.segments.model import Model, predict
from centroidal.segments.options import OPTIONS
from centroidal.segments.recipes.rfm import AS_OF
from centroidal.segments.topics.options import MODEL, VECTORS
from centroidal.support.errors import warn
from centroidal.support.files import atomic_output
from centroidal.support.options import Option, among, check_options, without_nulls
from centroidal.support.tasks import State
from centroidal.tables.objects import table_of
from centroidal.tables.options import READ_OPTIONS, ReadOptions
from centroidal.tables.writing.write import format_of
from centroidal.work import finish

_NAMES = Option("names", "texts", ())


def segment(
    data: Any,
    k: int | None = None,
    *,
    columns: Iterable[str] | None = None,
    outcome: str | None = None,
    meaning: bool = False,
    **options: Any,
) -> "Segments":
    """Find named segments in a table, just as `centroidal cluster` does.

    Args:
        data: A pandas or Polars frame, an Arrow table, a NumPy array, or the path of a file.
        k: How many segments. Without it, a range is tried and one is recommended.
        columns: Those that form the segments. Default: numbers and small categories.
        outcome: A column to compare the segments by, which never forms them.
        meaning: Group texts by their meaning. This needs the extra `text`.
        options: The command's other flags, such as `scale="robust"` or `names=["A", "B"]`.
    """
    given = {"k": k, "columns": columns, "outcome": outcome, "meaning": meaning, **options}
    values = _checked((*OPTIONS, *READ_OPTIONS, _NAMES), given)
    state: State = {"table": finish(table_of(data, among(ReadOptions, values)))}
    state["file"] = Path(data) if isinstance(data, str | os.PathLike) else None
    request = {option.name: values[option.name] for option in OPTIONS}
    finish(tasks.segment.run(request | {"explain": False}, state))
    if values["names"]:
        finish(tasks.rename.run({"names": values["names"]}, state))
    found = Segments(state)
    warn(found.warnings)
    if advice := found.advice:
        warn([f'{advice.text} Try k={advice.k}, method="{advice.method}".'])
    return found


def load_model(path: str | os.PathLike[str]) -> "SegmentModel":
    """A model that the page, the command or `Segments.save` has written."""
    return SegmentModel(read_model(Path(path)))


def _checked(options: tuple[Option, ...], given: dict[str, Any]) -> dict[str, Any]:
    """A list of names may be any collection, a dictionary for NAME=VALUE, or a single name."""
    values = without_nulls(given)
    for name in (option.name for option in options if option.kind == "texts"):
        match values.get(name):
            case str() as one:
                values[name] = [one]
            case dict() as pairs:
                values[name] = [f"{key}={value}" for key, value in pairs.items()]
            case Iterable() as many:
                values[name] = [*map(str, many)]
    return check_options(options, values)


class SegmentModel:
    """Labels new rows."""

    def __init__(self, model: Model) -> None:
        self._model, self.names, self.k = model, list(model.names), len(model.names)

    def predict(self, data: Any, **options: Any) -> np.ndarray:
        """Each row's segment, or -1. After the RFM recipe, each customer's, by rising key."""
        values = _checked((*READ_OPTIONS, AS_OF, MODEL, VECTORS), options)
        table = finish(table_of(data, among(ReadOptions, values)))
        labelling = finish(
            predict(self._model, table, values["as_of"], values["model"], values["vectors"])
        )
        warn(labelling.warnings)
        return labelling.labels

    def save(self, path: str | os.PathLike[str]) -> None:
        with atomic_output(Path(path)) as stream:
            stream.write(model_json(self._model))

    def __repr__(self) -> str:
        return f"SegmentModel(names={self.names!r})"


class Segments:
    """`labels` has each row's segment, or -1 for a row that was left out."""

    def __init__(self, state: State) -> None:
        self._state, found = state, tasks.named(state)
        self._found, labelling = found, found.labelling
        self.labels, self.names, self.k = (
            labelling.labels,
            list(labelling.names),
            len(labelling.names),
        )
        self.sizes, self.columns = labelling.sizes, list(found.columns)
        self.sentences = [card.sentence for card in found.cards]
        self.themes, self.trend = found.themes, found.trend
        self.rules = [card.rule for card in found.cards]
        self.outcome, self.choice, self.warnings = found.outcome, found.choice, labelling.warnings
        self.confidence, self.column_weights = labelling.confidence, dict(found.column_weights)
        self.advice = finish(tasks.advise.run({}, state))

    @property
    def profiles(self) -> dict[str, list[float]]:
        """Each segment's mean of a column, or its share of a level, as `pandas.DataFrame` takes."""
        return {
            profile.column + ("" if measure.level is None else f"={measure.level}"): measure.values
            for profile in self._found.profiles
            for measure in profile.measures
        }

    def predict(self, data: Any, **options: Any) -> np.ndarray:
        """As `SegmentModel.predict`."""
        options = {"model": self._found.values["model"], **options}
        return SegmentModel(self._found.require_model()).predict(data, **options)

    def compare(self) -> Any:
        """The methods that suit the table, as `contenders`, with their scores and agreement."""
        return finish(tasks.compare.run({}, self._state))

    def to_sql(self, dialect: str = SQL_DIALECT.default) -> str:
        """One expression that gives a row's segment."""
        request = {"kind": "sql", "sql_dialect": dialect, "stream": (stream := io.BytesIO())}
        finish(tasks.export.run(request, self._state))
        return stream.getvalue().decode()

    def save(self, path: str | os.PathLike[str]) -> None:
        """The model, for `load_model`, the command and the page."""
        SegmentModel(self._found.require_model()).save(path)

    def write(self, path: str | os.PathLike[str]) -> None:
        """The rows with their segments, as .csv, .tsv, .xlsx or .parquet; or an .html report."""
        kind = "report" if Path(path).suffix.lower() == ".html" else format_of(Path(path))
        with atomic_output(Path(path), [self._state.get("file")]) as stream:
            finish(tasks.export.run({"kind": kind, "stream": stream}, self._state))

    def __repr__(self) -> str:
        return f"Segments(k={self.k}, names={self.names!r})"

    def _repr_html_(self) -> str:
        from centroidal.reports.html import cluster_color, fragment
        from centroidal.segments.exporting.report import overview

        return fragment(finish(overview(self._found, [*map(cluster_color, range(self.k))])))
