"""The page's table view. Each task works on the table that `source.load` left in the state."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

from centroidal.methods import registry as methods
from centroidal.segments import options as plan
from centroidal.segments.explaining.account import methods_paragraph
from centroidal.segments.explaining.continuity import History
from centroidal.segments.explaining.findings import find_out
from centroidal.segments.explaining.picture import draw
from centroidal.segments.exporting import exports
from centroidal.segments.exporting.model_file import read_model
from centroidal.segments.labelling import Labelling
from centroidal.segments.large import is_labelled_in_chunks, label_file
from centroidal.segments.memory import Memory
from centroidal.segments.model import predict
from centroidal.segments.preparing.selection import default_forming, objection
from centroidal.segments.recipes import rfm, topics
from centroidal.segments.recipes.choice import follow_recipe, may_be_transactions, usual_recipe
from centroidal.segments.segmentation import Segmentation
from centroidal.support.errors import InputError
from centroidal.support.options import Option
from centroidal.support.tasks import State, task
from centroidal.tables.options import READING_OPTIONS, Reading
from centroidal.tables.read import read_table
from centroidal.tables.task import preview
from centroidal.work import Work

_PART_BYTES = 64 << 20


def _kept(state: State, key: str) -> Any:
    if key not in state:
        raise InputError("There is nothing to work on yet. Drop a table, and let it be segmented.")
    return state[key]


def _named(state: State) -> Segmentation:
    return _kept(state, "segmentation").named(state["marks"].names)


def _saved(kind: str, write: Callable[[BinaryIO], Work[None]]) -> Work[memoryview]:
    """The file's last bytes. Those before leave as steps, so that the heap never holds them all."""
    stream = io.BytesIO()
    for progress in write(stream):
        yield progress
        if kind != "xlsx" and stream.tell() > _PART_BYTES:
            yield {"part": stream.getvalue()}
            stream.seek(0)
            stream.truncate()
    return stream.getbuffer()


@task()
def survey(state: State) -> dict[str, Any]:
    """What the controls offer for this table."""
    table = _kept(state, "table")
    forming, guesses = set(default_forming(table)), rfm.guess_parts(table)
    has_texts = any(column.role == "text" for column in table.columns)
    comparisons = {
        name: {
            "options": ["random_state", *(() if name in plan.FINDING_THEIR_K else ["n_clusters"])]
        }
        for name in plan.COMPARISONS
    }
    return {
        "columns": [
            {
                "name": column.name,
                "role": column.role,
                "objection": objection(table, column),
                "forms": column in forming,
            }
            for column in table.columns
        ],
        "is_array": table.array is not None,
        "recipe": usual_recipe(table),
        "recipes": ["rows", *["rfm"] * may_be_transactions(table), *["topics"] * has_texts],
        "guesses": guesses | {"text": topics.text_column(table).name if has_texts else None},
        "methods": methods.METHODS | comparisons,
    }


@task(*plan.OPTIONS)
def segment(state: State, **values: Any) -> Work[dict[str, Any]]:
    table = _kept(state, "table")
    memory, history = state.get("memory", Memory()), state.get("history")
    if history is None or history.table_name != table.name:
        history = History(table.name)
    segmentation = yield from follow_recipe(table, values, True, memory)
    picture, findings = (yield from draw(segmentation)), (yield from find_out(segmentation))
    marks = history.add(segmentation.labelling.labels, len(segmentation.centers))
    known = set(table.warnings)  # the page's preview shows these
    state.update(memory=memory, history=history, segmentation=segmentation, marks=marks)
    return {
        **segmentation.summary(),
        "warnings": [text for text in segmentation.labelling.warnings if text not in known],
        "own_names": [marks.names.get(j, "") for j in range(len(marks.colors))],
        "colors": marks.colors,
        "exports": exports.kinds_for(segmentation),
        "logged": segmentation.prepared.preparation.logged if segmentation.prepared else [],
        "profiles": segmentation.profiles,
        "picture": picture,
        "findings": findings,
        "methods": methods_paragraph(segmentation),
    }


@task(Option("names", "texts", required=True))
def rename(names: tuple[str, ...], state: State) -> None:
    """One name for each segment; an empty one brings the suggestion back."""
    _kept(state, "marks").rename(names)
    state["names"] = names  # so that a new worker is told of them


@task(Option("kind", "choice", "csv", choices=exports.KINDS))
def export(kind: str, state: State) -> Work[memoryview]:
    return _saved(
        kind, lambda stream: exports.export(_named(state), kind, stream, state["marks"].colors)
    )


@task(Option("file", "file", required=True))
def open_model(file: Path, state: State) -> dict[str, Any]:
    state["model"] = model = read_model(file)
    return {"names": model.names}


@task(
    Option("file", "file", required=True),
    Option("by_saved_model", "flag", False, "Use the opened model, and not the last segmentation."),
    *READING_OPTIONS,
)
def score(file: Path, by_saved_model: bool, state: State, **reading: Any) -> Work[dict[str, Any]]:
    model = _kept(state, "model") if by_saved_model else _named(state).require_model()
    labelling: Labelling
    if is_labelled_in_chunks(model, file):
        labelling = yield from label_file(model, file, Reading.among(reading), None, "csv")
    else:
        table = yield from read_table(file, Reading.among(reading))
        yield preview(table)  # first, so that another sheet can be chosen if this one is refused
        labelling = yield from predict(model, table)
    state["scored"] = labelling
    return labelling.summary()


@task(Option("kind", "choice", "csv", choices=exports.TABLE_KINDS))
def export_scored(kind: str, state: State) -> Work[memoryview]:
    return _saved(kind, lambda stream: _kept(state, "scored").write(stream, kind))
