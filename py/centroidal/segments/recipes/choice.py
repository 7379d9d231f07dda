"""The ways into a segmentation: a table's own rows, its customers (RFM) or its texts (topics)."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from centroidal.segments.explaining.cards import MOST_NAMED
from centroidal.segments.fit import segment
from centroidal.segments.memory import Memory
from centroidal.segments.model import CenterModel
from centroidal.segments.preparing.selection import named_outcomes, objection
from centroidal.segments.recipes import rfm
from centroidal.segments.recipes.customer_names import customer_names
from centroidal.segments.recipes.rfm_parts import guess_parts
from centroidal.segments.segmentation import Segmentation
from centroidal.segments.topics.options import TOPIC_OPTIONS
from centroidal.segments.topics.texts import text_column
from centroidal.support.errors import InputError, Note
from centroidal.tables.samples import TableSample
from centroidal.tables.table import Table
from centroidal.work import Work

_SENTENCE_WORDS, _FEW_NUMBERS, _FEW_COLUMNS = 6, 3, 8
_FEWEST_KINDS_OF_CUSTOMER = 4  # big and small spenders are seldom what was asked for


def usual_recipe(table: Table) -> str:
    """Topics, if texts are the table's substance: sentences beside little else, or all there is."""
    texts = [column for column in table.columns if column.role == "text"]
    outcomes = named_outcomes(table)
    roles = [
        each.role for each in table.columns if not objection(table, each) and each not in outcomes
    ]
    if not texts or roles in ([], ["category"], ["ordinal"]):
        return "topics" if texts else "rows"
    cells = table.texts(text_column(table), np.arange(0, table.n_rows, table.n_rows // 500 + 1))
    has_sentences = np.median([len(cell.split()) for cell in cells]) >= _SENTENCE_WORDS
    is_beside_little = roles.count("number") <= _FEW_NUMBERS and len(roles) <= _FEW_COLUMNS
    return "topics" if has_sentences and is_beside_little else "rows"


def _offers(table: Table) -> list[str]:
    """Of the recipes that a table of rows would also suit."""
    offers, parts = [], guess_parts(table)
    if any(column.role == "text" for column in table.columns):
        offers.append(
            Note(
                f"The texts in {text_column(table).name} were not used. They can be grouped by "
                "topic.",
                recipe="topics",
            )
        )
    if parts["customer"] and parts["date"] and may_be_transactions(table):
        offers.append(
            Note(
                "These rows look like transactions. They can be summed up for each "
                f"{parts['customer']}.",
                recipe="rfm",
            )
        )
    return [*offers]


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
        for name, options in (("rfm", rfm.OPTIONS), ("topics", TOPIC_OPTIONS))
        for option in options
        if values[option.name] != option.default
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
    streams = recipe == "rows" and values["method"] in ("k-means", "birch")
    if isinstance(table, TableSample) and not streams:
        table = yield from memory.recall("whole", table, table.read_whole)
    if recipe == "topics":
        from centroidal.segments.topics.fit import find_topics  # here, as start-up time counts

        return (yield from find_topics(table, values, memory))
    if recipe == "rfm":
        return (yield from _customers(table, values, watch, memory))
    found = yield from segment(table, values, watch, memory)
    if values["recipe"] != "auto" or values["columns"] or table.array is not None:
        return found
    warnings = (*found.labelling.warnings, *_offers(table))
    return replace(found, labelling=replace(found.labelling, warnings=warnings))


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
