"""`centroidal depots`: place depots among the customers of a table, or reopen a saved plan."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from centroidal.cli.flags import add_flags, flag_values
from centroidal.cli.outputs import Outputs
from centroidal.cli.terminal import Outcome
from centroidal.depots.options import COLUMN_OPTIONS, FILE_OPTIONS, RULE_OPTIONS
from centroidal.depots.spelling import amount, percent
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
    Option("report", "file", help="Write a report, as HTML."),
    Option(
        "save_plan", "file", help="Write a plan file (.json), which reopens here or in the page."
    ),
    Option("curve", "flag", False, "Also show the cost with other numbers of depots."),
)
_CUSTOMER_COLUMNS = {"weight", "lat", "lon", "x", "y", "postcode", "town", "region", "address"}
_STUDY_OPTIONS = (*COLUMN_OPTIONS, *FILE_OPTIONS)


def declare(parser: ArgumentParser) -> None:
    about = "Customers, a plan (.json), or several plans to compare. A matrix needs none."
    parser.add_argument("files", metavar="FILE", type=Path, nargs="*", help=about)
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
    if not arguments.files and "matrix" not in study:
        raise InputError("There is no file to work on. Give a table of customers, or a plan.")
    file, *more = arguments.files or [study["matrix"]]
    inputs = [
        file,
        *more,
        *(study.get(name) for name in ("existing", "candidates", "matrix", "postcodes")),
    ]
    kinds = {"geojson": "geojson", "report": "report", "save_plan": "plan"}
    targets = [(path, kinds.get(name) or format_of(path)) for name, path in outputs.items()]
    for path, kind in targets:
        if kind == "plan" and path.suffix.lower() != ".json":
            raise InputError(f"{path.name} would not reopen as a plan. End its name in .json.")
    files = Outputs(targets, inputs)

    pinned = None
    if more and (study or rules or any(path.suffix.lower() != ".json" for path in (file, *more))):
        raise InputError(
            "Several files must all be plans (.json), and are compared as they are. "
            "Give one table, or leave out the rules and tables."
        )
    if file.suffix.lower() == ".json":
        if reading or study.keys() & _CUSTOMER_COLUMNS:
            raise InputError(
                "A plan file holds its own customers. Leave out the flags for reading them."
            )
        reopened = yield from depots.reopen.run({"file": file, **study}, state)
        pinned = [site for site in reopened["plan"]["sites"] if site["pinned"]]
        if "existing" in study:
            today = reopened["customers"]["existing"]
            places = {tuple(site["position"]) for site in today}
            pinned = [site for site in today if site["pinned"]] + [
                site for site in pinned if tuple(site["position"]) not in places
            ]
        rules = (rules or study) and _saved_rules(state["review"], rules) | rules
        if more:
            state["review"] = yield from _compared(state["review"], [file, *more])
    else:
        yield from source.load.run({"file": file, **reading}, state)
        if study.get("matrix") == file:
            study |= {"matrix": None, "is_matrix": True}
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
        text += "\n\n" + _curve_table(summary["curve"])
    yield from files.write(
        lambda kind, stream: depots.export.run({"kind": kind, "stream": stream}, state)
    )
    return Outcome(summary, text, review.warnings)


def _compared(review: "Review", paths: list[Path]) -> Work["Review"]:
    """Each file's plan under the file's name, and its scenarios under theirs."""
    from centroidal.depots.outputs.plan_file import read_plan
    from centroidal.depots.outputs.scenarios import gathered

    opened = []
    for path in paths:
        intake, plan, scenarios = yield from read_plan(path)
        opened.append((path, intake.study, plan, scenarios))
    return replace(review, scenarios=gathered(opened))


def _curve_table(points: list[dict[str, Any]]) -> str:
    rows = [
        [str(point["k"]), amount(point["cost"], 5)]
        + ([percent(point["covered"], "down")] if "covered" in point else [])
        for point in points
    ]
    return _aligned([["Depots", "Cost", "Covered"][: len(rows[0])], *rows])


def _saved_rules(review: "Review", given: Mapping[str, Any]) -> dict[str, Any]:
    """A plan's rules, less those that the given ones replace."""
    saved = asdict(review.plan.rules)
    if saved["capacities"]:  # its pinned depots have kept theirs
        saved["capacities"] = [site.capacity for site in review.plan.sites if not site.pinned]
    if given.keys() & {"capacity", "capacities"}:
        saved |= {"capacity": None, "capacities": None}
    if saved["k"] is None and "k" in given:  # the share had decided the number
        saved["cover"] = None
    if "cover" in given:
        saved |= {"goal": None, "k": saved["k"] if saved["cover"] else None}
    if given.get("goal") == "cover":
        saved |= {"cover": None, "k": len(review.plan.sites)}
    return saved


def _describe(review: "Review") -> str:
    weight = review.intake.columns["weight"]
    title = f"{review.title()}, {f'weighted by {weight}' if weight else 'all of equal demand'}"
    figures = "\n".join(f"{name}: {value}" for name, value in review.figures())
    blocks = [title, _aligned(review.depot_table(), names=2), figures, "\n".join(review.findings())]
    if comparison := review.comparison:
        base = comparison.scenarios[comparison.against].name
        moves = [
            f"From {base} to {name}:\n{_aligned(rows, names=2)}"
            for number, (name, _) in enumerate(comparison.scenarios)
            if len(rows := comparison.moves(number)) > 1
        ]
        blocks += (_aligned(comparison.table(), names=1), *moves)
    return "\n\n".join(filter(None, blocks))


def _aligned(rows: list[list[str]], names: int = 0) -> str:
    """Numbers to the right, and the first `names` columns to the left."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(widths[j]) if j < names else cell.rjust(widths[j])
            for j, cell in enumerate(row)
        )
        for row in rows
    )
