"""Segmenting and scoring. Each task works on the table that `source.load` left in the state."""

import io
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from centroidal.methods.registry import METHODS
from centroidal.rows.metric import EUCLIDEAN
from centroidal.segments.browsing import RowPage, matching_rows, page_of
from centroidal.segments.choosing.rivals import Advice, advice_on, find_rival
from centroidal.segments.drawing.maps import has_map, map_rows, mapped_places
from centroidal.segments.drawing.picture import Picture, draw
from centroidal.segments.drawing.planes import draw_columns
from centroidal.segments.explaining.account import methods_paragraph
from centroidal.segments.explaining.continuity import colors_after, flows, predecessors
from centroidal.segments.explaining.findings import find_out
from centroidal.segments.explaining.portraits import portraits, recognised
from centroidal.segments.exporting import exports
from centroidal.segments.exporting.model_file import read_model
from centroidal.segments.labelling import Labelling
from centroidal.segments.large import is_labelled_in_chunks, label_file
from centroidal.segments.memory import Memory
from centroidal.segments.model import is_by_meaning, is_rfm, predict
from centroidal.segments.options import COMPARISONS, FINDING_THEIR_K, OPTIONS
from centroidal.segments.preparing.relations import MOST_COMPARED
from centroidal.segments.preparing.selection import (
    MEASURABLE,
    default_forming,
    named_outcomes,
    objection,
    unrelated_columns,
)
from centroidal.segments.recipes import rfm
from centroidal.segments.recipes.choice import follow_recipe, may_be_transactions, usual_recipe
from centroidal.segments.recipes.rfm_parts import guess_parts
from centroidal.segments.segmentation import Segmentation
from centroidal.segments.topics.options import MODEL, VECTORS
from centroidal.segments.topics.texts import text_column
from centroidal.support.errors import InputError
from centroidal.support.options import Option, among
from centroidal.support.tasks import STREAM, State, kept, task
from centroidal.support.wording import clipped, counted
from centroidal.tables.options import READ_OPTIONS, ReadOptions
from centroidal.tables.read import read_table
from centroidal.tables.task import preview
from centroidal.work import Work

_PART_BYTES = 64 << 20
_LONGEST_HOVER = 400
_MOST_PORTRAYED = 200  # as many as the page has cards for
_MOST_ADVISED = 40  # more clusters are a codebook, and no search for groups
_WINDING_COLUMNS = 3  # in so few, even the pieces of two rings can pass for clear groups
_REMEDY = "Drop a table, and let it be segmented."


def named(state: State) -> Segmentation:
    return kept(state, "segmentation", _REMEDY).named(state["own_names"])


def _saved(kind: str, write: Callable[[BinaryIO], Work[None]]) -> Work[memoryview]:
    """The file's last bytes. Those before leave as steps, so that the heap never holds them all."""
    stream = io.BytesIO()
    for progress in write(stream):
        yield progress
        if kind not in ("xlsx", "parquet") and stream.tell() > _PART_BYTES:
            yield {"part": stream.getvalue()}
            stream.seek(0)
            stream.truncate()
    return stream.getbuffer()


@task()
def survey(state: State) -> dict[str, Any]:
    """What the controls offer for this table."""
    table = kept(state, "table", _REMEDY)
    outcomes, unrelated = named_outcomes(table), unrelated_columns(table)
    forming, guesses = set(default_forming(table, unrelated)), guess_parts(table)
    has_texts = any(column.role == "text" for column in table.columns)
    comparisons = {
        name: {"options": ["random_state", *(() if name in FINDING_THEIR_K else ["n_clusters"])]}
        for name in COMPARISONS
    }
    return {
        "columns": [
            {
                "name": column.name,
                "role": column.role,
                "objection": "unrelated to the rest"
                if column in unrelated
                else objection(table, column),
                "forms": column in forming,
                "is_outcome": column in outcomes,
            }
            for column in table.columns
        ],
        "is_array": table.array is not None,
        "recipe": usual_recipe(table),
        "recipes": ["rows", *["rfm"] * may_be_transactions(table), *["topics"] * has_texts],
        "guesses": guesses | {"text": text_column(table).name if has_texts else None},
        "methods": METHODS | comparisons,
    }


@task(*OPTIONS, Option("explain", "flag", True, "Also draw the run, and find examples."))
def segment(explain: bool, state: State, **values: Any) -> Work[dict[str, Any]]:
    table = kept(state, "table", _REMEDY)
    memory = state.get("memory", Memory())
    segmentation = yield from follow_recipe(table, values, explain, memory)
    explanation = (yield from _explanation(segmentation, memory)) if explain else {}
    colors = _colors(segmentation, state)
    state.update(memory=memory, segmentation=segmentation, colors=colors, own_names={})
    if not explain:
        return segmentation.summary()
    known = {*table.warnings, segmentation.choice and segmentation.choice.caveat}  # shown elsewhere
    warnings = [text for text in segmentation.labelling.warnings if text not in known]
    return segmentation.summary() | explanation | {"warnings": warnings, "colors": colors}


def _colors(segmentation: Segmentation, state: State) -> list[int]:
    after, k = segmentation.labelling, len(segmentation.centers)
    before = state["segmentation"].labelling if "segmentation" in state else None
    if before and before.table is after.table:
        return colors_after(before.labels, state["colors"], after.labels, k)
    return list(range(k))


def _explanation(segmentation: Segmentation, memory: Memory) -> Work[dict[str, Any]]:
    return {
        "exports": exports.kinds_for(segmentation),
        "logged": segmentation.prepared.preparation.logged if segmentation.prepared else [],
        "profiles": segmentation.profiles,
        "portraits": portraits(segmentation, _MOST_PORTRAYED),
        "flows": _flows(segmentation),
        "axes": [
            each.name for each in segmentation.labelling.table.columns if each.role in MEASURABLE
        ][:MOST_COMPARED],
        "method": segmentation.values["method"],
        "can_compare": segmentation.prepared is not None and segmentation.metric == EUCLIDEAN,
        "can_edit": segmentation.prepared is not None,
        "picture": (yield from draw(segmentation, memory)) if segmentation.prepared else None,
        "has_map": has_map(segmentation),
        "is_by_meaning": is_by_meaning(segmentation.model),
        "findings": (yield from find_out(segmentation)),
        "methods": methods_paragraph(segmentation),
    }


def _flows(segmentation: Segmentation) -> dict[int, Any]:
    """How the segments on show fall into those of each alternative."""
    if not (scan := segmentation.scan):
        return {}
    labels = segmentation.labelling.labels[segmentation.encoded.rows[scan.rows]]
    shown = {} if segmentation.values["edits"] else {len(segmentation.centers): labels}
    return {k: flows(labels, shown.get(k, others)) for k, others in scan.labels.items()}


@task()
def advise(state: State) -> Work[Advice | None]:
    """Whether another method finds groups that these segments miss."""
    segmentation = kept(state, "segmentation", _REMEDY)
    prepared, values = segmentation.prepared, segmentation.values
    if prepared is None or segmentation.metric != EUCLIDEAN or values["method"] != "k-means":
        return None
    if len(segmentation.centers) > _MOST_ADVISED or values["edits"]:
        return None
    points, seed, choice = prepared.encoded.points, values["random_state"], segmentation.choice
    if points.shape[1] > _WINDING_COLUMNS and choice and choice.is_beyond_doubt:
        return None
    rivals = yield from state["memory"].recall(
        "rivals", (prepared.encoded, seed), lambda: find_rival(points, prepared.weights, seed)
    )
    return advice_on(rivals, points, segmentation.centers)


@task()
def compare(state: State) -> Work[Any]:
    from centroidal.segments.comparing import compare_methods  # here, as start-up time counts

    advice = yield from advise.run({}, state)
    return (yield from compare_methods(state["segmentation"], advice))


@task()
def map_out(state: State) -> Work[dict[str, Any]]:
    """The map. Its steps are the labels, and then the points as they settle."""
    segmentation = kept(state, "segmentation", _REMEDY)
    rows = segmentation.encoded.rows[mapped_places(segmentation)]
    labelling, key = segmentation.labelling, (segmentation.encoded, segmentation.metric)
    yield {"labels": labelling.labels[rows]}
    found = yield from state["memory"].recall("map", key, lambda: map_rows(segmentation, True))
    texts = [
        clipped(segmentation.texts[row], _LONGEST_HOVER)
        for row in rows.tolist()
        if segmentation.texts
    ]
    return vars(found) | {"lines": labelling.table.lines_of(rows), "texts": texts}


@task(Option("x", "text", required=True), Option("y", "text", required=True))
def plot(x: str, y: str, state: State) -> Picture:
    return draw_columns(kept(state, "segmentation", _REMEDY), x, y)


@task(
    Option("segment", "integer", low=0),
    Option("row", "integer", help="Just this one, by its place in the table.", low=0),
    Option("search", "text", ""),
    Option("sort", "text"),
    Option("descending", "flag", False),
    Option("start", "integer", 0, low=0),
)
def rows(row: int | None, start: int, state: State, **query: Any) -> Work[RowPage]:
    labelling = kept(state, "segmentation", _REMEDY).labelling
    if row is not None:
        return page_of(labelling, np.arange(len(labelling.labels))[row : row + 1], 0)
    key = labelling, query
    found = yield from state["memory"].recall(
        "rows", key, lambda: matching_rows(labelling, **query)
    )
    return page_of(labelling, found, start)


@task(Option("names", "texts", required=True))
def rename(names: tuple[str, ...], state: State) -> dict[str, Any]:
    """One name for each segment; an empty one brings the suggestion back."""
    if len(names) != (k := len(kept(state, "segmentation", _REMEDY).centers)):
        raise InputError(
            f"names has {counted(len(names), 'name')}, but k is {k}. Give one for each.", "names"
        )
    state["own_names"] = dict(enumerate(names))
    return named(state).summary()


@task(Option("given", "any", (), "Each a name, and the portrait of the segment that it was for."))
def recognise(given: Any, state: State) -> dict[str, Any]:
    """Give each name to the segment that has its centre, if one has."""
    segmentation = kept(state, "segmentation", _REMEDY)
    fitted, best = recognised(segmentation, [each["portrait"] for each in given])
    state["own_names"] = {j: given[number]["name"] for j, number in best.items()}
    return {"names": named(state).labelling.names, "fitted": fitted}


@task(Option("file", "file", required=True))
def names_from(file: Path, state: State) -> Work[list[str]]:
    """For each segment, the name of the one in an earlier model that it continues, if any."""
    before, after = (yield from predict(read_model(file), state["table"])), named(state).labelling
    if len(before.labels) != len(after.labels):
        raise InputError(
            f"{file.name} is of another recipe. Use the same one, or give the names.", "names"
        )
    heirs = predecessors(before.labels, after.labels)
    return [before.names[heirs[j]] if j in heirs else "" for j in range(len(after.names))]


@task(Option("kind", "choice", "csv", choices=(*exports.KINDS, "npy")), exports.SQL_DIALECT, STREAM)
def export(kind: str, sql_dialect: str, stream: BinaryIO | None, state: State) -> Work[Any]:
    write = partial(
        exports.export, named(state), kind, colors=state["colors"], sql_dialect=sql_dialect
    )
    return write(stream) if stream else _saved(kind, write)


@task(Option("file", "file", required=True))
def open_model(file: Path, state: State) -> dict[str, Any]:
    state["model"] = model = read_model(file)
    return {"names": model.names, "is_rfm": is_rfm(model), "is_by_meaning": is_by_meaning(model)}


@task(
    Option("file", "file", required=True),
    Option("by_saved_model", "flag", False, "Use the opened model, and not the last segmentation."),
    Option(
        "kind",
        "choice",
        "csv",
        "Of what is written to the stream.",
        choices=(*exports.TABLE_KINDS, "npy"),
    ),
    STREAM,
    rfm.AS_OF,
    MODEL,
    VECTORS,
    *READ_OPTIONS,
)
def score(
    file: Path,
    by_saved_model: bool,
    kind: str,
    stream: BinaryIO | None,
    as_of: str | None,
    model: Path | None,
    vectors: Path | None,
    state: State,
    **reading: Any,
) -> Work[dict[str, Any]]:
    scorer = kept(state, "model", _REMEDY) if by_saved_model else named(state).require_model()
    labelling: Labelling
    if is_labelled_in_chunks(scorer, file):
        labelling = yield from label_file(scorer, file, among(ReadOptions, reading), stream, kind)
    else:
        table = yield from read_table(file, among(ReadOptions, reading))
        yield preview(table)  # first, so that another sheet can be chosen if this one is refused
        labelling = yield from predict(scorer, table, as_of, model, vectors)
        if stream:
            yield from labelling.write(stream, kind)
    state["scored"] = labelling
    return labelling.summary()


@task(Option("kind", "choice", "csv", choices=exports.TABLE_KINDS))
def export_scored(kind: str, state: State) -> Work[memoryview]:
    return _saved(kind, lambda stream: kept(state, "scored", _REMEDY).write(stream, kind))
