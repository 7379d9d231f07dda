"""The ways into a segmentation: a table's own rows, its customers (RFM) or its texts (topics)."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from centroidal.rows.metric import COSINE
from centroidal.rows.sums import labelled_means
from centroidal.segments.choosing.sweep import choose_k
from centroidal.segments.explaining.cards import MOST_NAMED, Card
from centroidal.segments.explaining.naming import suggest_names
from centroidal.segments.fit import segment
from centroidal.segments.labelling import Labelling
from centroidal.segments.memory import Memory
from centroidal.segments.model import CenterModel, TopicModel
from centroidal.segments.options import OPTIONS
from centroidal.segments.preparing.encoding import WORDLESS, Encoded
from centroidal.segments.preparing.selection import objection
from centroidal.segments.recipes import rfm, topics
from centroidal.segments.recipes.customer_names import customer_names
from centroidal.segments.recipes.rfm_parts import guess_parts
from centroidal.segments.segmentation import Segmentation
from centroidal.support.errors import InputError
from centroidal.support.wording import counted
from centroidal.tables.columns import Column
from centroidal.tables.samples import TableSample
from centroidal.tables.table import Table
from centroidal.work import Work

_FEWEST_KINDS_OF_CUSTOMER = 4  # big and small spenders are seldom what was asked for
_FOR_TOPICS = ("k", "k_min", "k_max", "columns", "text", "recipe", "random_state")


def usual_recipe(table: Table) -> str:
    """Topics, if a table has texts and next to nothing else."""
    roles = [column.role for column in table.columns if not objection(table, column)]
    has_texts = any(column.role == "text" for column in table.columns)
    return "topics" if has_texts and roles in ([], ["category"], ["ordinal"]) else "rows"


def may_be_transactions(table: Table) -> bool:
    """It has dates, and is not plainly a list of customers, with one row for each."""
    parts = guess_parts(table)
    has_dates = bool(parts["date"]) or any(column.role == "date" for column in table.columns)
    if not (parts["customer"] and has_dates):
        return has_dates
    keys = table.texts(table.column(parts["customer"]), slice(10_000))
    return len(set(keys)) < len(keys)


def _recipe(table: Table, values: Mapping[str, Any]) -> str:
    given = {
        name: option.name
        for name, options in (("rfm", rfm.OPTIONS), ("topics", topics.OPTIONS))
        for option in options
        if values[option.name] is not None
    }
    recipe, columns = values["recipe"], values["columns"]
    if recipe == "auto" and given:
        recipe = next(iter(given))
    elif recipe == "auto" and columns is None:
        recipe = usual_recipe(table)
    elif recipe == "auto":
        recipe = "topics" if [table.column(name).role for name in columns] == ["text"] else "rows"
    for other in given.keys() - {recipe}:
        raise InputError(
            f"{given[other]} belongs to the recipe {other}, and not to {recipe}. Leave it out.",
            given[other],
        )
    return str(recipe)


def follow_recipe(
    table: Table, values: Mapping[str, Any], watch: bool = False, memory: Memory | None = None
) -> Work[Segmentation]:
    """`values` holds a checked value for every option in `OPTIONS`."""
    recipe, memory = _recipe(table, values), memory or Memory()
    if isinstance(table, TableSample) and (recipe, values["method"]) != ("rows", "k-means"):
        table = yield from memory.recall("whole", table, table.read_whole)
    if recipe == "topics":
        return (yield from _topics(table, values, memory))
    if recipe == "rfm":
        return (yield from _customers(table, values, watch, memory))
    return (yield from segment(table, values, watch, memory))


def _customers(
    table: Table, values: Mapping[str, Any], watch: bool, memory: Memory
) -> Work[Segmentation]:
    given = {option.name: values[option.name] for option in rfm.OPTIONS}
    customers, options, notes = yield from memory.recall(
        "customers", (table, given), lambda: rfm.customers(table, **given)
    )
    if values["log"] is None and values["columns"] is None and values["describe"] is None:
        values = {**values, "log": ("Frequency", "Monetary")}
    found = yield from segment(customers, values, watch, memory, _FEWEST_KINDS_OF_CUSTOMER)
    warnings = (*notes, *found.labelling.warnings)
    labelling = replace(found.labelling, warnings=warnings, formula=rfm.formula(options))
    model = replace(found.model, rfm=options) if isinstance(found.model, CenterModel) else None
    k = len(found.centers)
    names = (
        dict(enumerate(customer_names(customers, labelling.labels, k))) if k <= MOST_NAMED else {}
    )
    return replace(found, labelling=labelling, model=model).named(names)


def _topics(table: Table, values: Mapping[str, Any], memory: Memory) -> Work[Segmentation]:
    for option in OPTIONS:
        is_given = values[option.name] not in (option.default, "cosine")
        if is_given and option.name not in _FOR_TOPICS:
            raise InputError(
                f"{option.name} is not an option of the topics recipe. Leave it out.", option.name
            )
    names = {
        table.column(name).name for name in (values["text"], *(values["columns"] or ())) if name
    }
    if len(names) > 1:
        raise InputError(
            f"Topics come from one column of texts, but {len(names)} are named. Choose one."
        )
    column, seed = topics.text_column(table, *names), values["random_state"]
    sketch = yield from memory.recall("sketch", (table, column), lambda: _sketch(table, column))

    def choose() -> Work[Any]:
        worded = sketch[sketch.any(axis=1)]
        choice, _ = yield from choose_k(worded, None, values["k_min"], values["k_max"], seed)
        sampling = f"These figures are for a condensed form of the texts. {choice.sampling}"
        return replace(choice, sampling=sampling.strip())

    key = (table, column, values["k_min"], values["k_max"], seed)
    choice = (
        memory.peek("choice", key)
        if values["k"]
        else (yield from memory.recall("choice", key, choose))
    )
    k = values["k"] or choice.k
    found = yield from topics.find_topics(table, column, k, seed)

    rows = np.flatnonzero(found.labels >= 0)
    warnings = [*table.warnings_on([column]), *found.warnings]
    if n_wordless := table.n_rows - len(rows):
        warnings.append(
            f"Left out of the clusters, but kept in the output: {counted(n_wordless, 'row')} with "
            f"no usable words in {column.name} (first at row "
            f"{table.line(int(found.labels.argmin()))})."
        )
    encoded = Encoded(sketch[rows], rows, (found.labels < 0) * np.uint8(WORDLESS), ())
    titles = tuple(suggest_names(found.terms, 3))
    return Segmentation(
        Labelling(table, found.labels, found.distances, encoded.notes, titles, tuple(warnings)),
        values,
        (column.name,),
        found.inertia,
        encoded,
        labelled_means(encoded.points, found.labels[rows], None, k),
        COSINE,
        [
            Card(title, traits=[f"Top terms: {', '.join(terms)}"] * bool(terms))
            for title, terms in zip(titles, found.terms, strict=True)
        ],
        TopicModel(titles, found.model),
        choice,
        terms=found.terms,
    )


def _sketch(table: Table, column: Column) -> Work[np.ndarray]:
    sketch = yield from topics.sketch(table, column)
    # The picture needs two axes, even for texts of a single word.
    return COSINE.embed(np.pad(sketch, ((0, 0), (0, max(2 - sketch.shape[1], 0)))))
