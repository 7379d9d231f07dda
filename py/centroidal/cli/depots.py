"""`centroidal depots`: place depots among the customers of a table, or reopen a saved plan."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from centroidal.cli.flags import add_flags, flag_values
from centroidal.cli.outputs import Outputs
from centroidal.cli.terminal import Outcome
from centroidal.depots.options import COLUMN_OPTIONS, FILE_OPTIONS, RULE_OPTIONS
from centroidal.depots.spelling import amount
from centroidal.support.errors import InputError
from centroidal.support.options import Option
from centroidal.support.tasks import State
from centroidal.tables.options import READ_OPTIONS
from centroidal.work import Work

if TYPE_CHECKING:
    from centroidal.depots.outputs.review import Review

_OUTPUT_OPTIONS = (
    Option(
        "out", "file", help="Write the customers with their depots: .csv, .tsv, .xlsx or .parquet."
    ),
    Option("geojson", "file", help="Write the depots and customers as GeoJSON."),
    Option("report", "file", help="Write a one-page report, as HTML."),
    Option(
        "save_plan", "file", help="Write a plan file (.json), which reopens here or in the page."
    ),
    Option("curve", "flag", False, "Also show the cost with other numbers of depots."),
)
_STUDY_OPTIONS = (*COLUMN_OPTIONS, *FILE_OPTIONS)


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="Customers, or a plan (.json).")
    add_flags(parser, (*RULE_OPTIONS, *_STUDY_OPTIONS, *_OUTPUT_OPTIONS, *READ_OPTIONS))


def run(arguments: Namespace) -> Work[Outcome]:
    from centroidal.depots import task as depots
    from centroidal.depots.outputs.exports import check_kind
    from centroidal.tables import task as source
    from centroidal.tables.writing.write import format_of

    rules, study, reading, outputs = (
        flag_values(arguments, options)
        for options in (RULE_OPTIONS, _STUDY_OPTIONS, READ_OPTIONS, _OUTPUT_OPTIONS)
    )
    has_curve = outputs.pop("curve", False)
    state: State = {}
    inputs = [arguments.file, *(study.get(option.name) for option in FILE_OPTIONS)]
    kinds = {"geojson": "geojson", "report": "report", "save_plan": "plan"}
    targets = [(path, kinds.get(name) or format_of(path)) for name, path in outputs.items()]
    for path, kind in targets:
        if kind == "plan" and path.suffix.lower() != ".json":
            raise InputError(f"{path.name} would not reopen as a plan. End its name in .json.")
    files = Outputs(targets, inputs)

    pinned = None
    if arguments.file.suffix.lower() == ".json":
        if study or reading:
            raise InputError(
                "A plan file holds its own tables. Leave out the flags for reading them."
            )
        reopened = yield from depots.reopen.run({"file": arguments.file}, state)
        pinned = [site for site in reopened["plan"]["sites"] if site["pinned"]]
        rules = rules and _saved_rules(state["review"], rules) | rules
    else:
        yield from source.load.run({"file": arguments.file, **reading}, state)
        yield from depots.load.run(study, state)
    for _, kind in targets:
        check_kind(state["intake"].study, kind)
    if rules or pinned is None:
        try:
            yield from depots.plan.run(rules | {"pinned": pinned}, state)
        except InputError as error:  # rows that were left out may be its cause
            raise InputError(
                " ".join([str(error), *state["intake"].warnings]), *error.options
            ) from None

    review = state["review"]
    summary, text = review.summary(), _describe(review)
    if has_curve:
        summary["curve"] = yield from depots.curve.run({}, state)
        rows = [[str(point["k"]), amount(point["cost"], 5)] for point in summary["curve"]]
        text += "\n\n" + _aligned([["Depots", "Cost"], *rows])
    yield from files.write(
        lambda kind, stream: depots.export.run({"kind": kind, "stream": stream}, state)
    )
    return Outcome(summary, text, review.warnings)


def _saved_rules(review: "Review", given: Mapping[str, Any]) -> dict[str, Any]:
    """A plan's rules, less those that the given ones replace."""
    saved = asdict(review.plan.rules)
    if saved["capacities"]:  # its pinned depots have kept theirs
        saved["capacities"] = [site.capacity for site in review.plan.sites if not site.pinned]
    for rivals in ("k", "cover"), ("capacity", "capacities"):
        if given.keys() & rivals:
            saved |= dict.fromkeys(rivals)
    return saved


def _describe(review: "Review") -> str:
    weight = review.intake.columns["weight"]
    title = f"{review.title()}, {f'weighted by {weight}' if weight else 'all of equal demand'}"
    figures = "\n".join(f"{name}: {value}" for name, value in review.figures())
    blocks = title, _aligned(review.depot_table(), names=1), figures, "\n".join(review.findings())
    return "\n\n".join(filter(None, blocks))


def _aligned(rows: list[list[str]], names: int | None = None) -> str:
    """Numbers to the right, and the column of `names` to the left."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(widths[j]) if j == names else cell.rjust(widths[j])
            for j, cell in enumerate(row)
        )
        for row in rows
    )
