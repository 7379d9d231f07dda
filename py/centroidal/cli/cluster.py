"""`centroidal cluster`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from centroidal.cli.flags import add_flags, flag_values
from centroidal.cli.outputs import Outputs
from centroidal.cli.segments import OUT, closing_line, rows_output, segment_lines
from centroidal.cli.terminal import Outcome
from centroidal.segments import task as segments
from centroidal.segments.exporting.exports import SQL_DIALECT
from centroidal.segments.options import (
    COLUMN_OPTIONS,
    COMPARISONS,
    K_OPTIONS,
    METHOD_OPTIONS,
    OPTIONS,
    RECIPE_OPTIONS,
)
from centroidal.segments.segmentation import no_model
from centroidal.support.options import Option
from centroidal.support.tasks import State
from centroidal.support.wording import counted, listed
from centroidal.tables import task as source
from centroidal.tables.options import READ_OPTIONS
from centroidal.work import Work

_OUTPUT_OPTIONS = (
    OUT,
    Option("save_model", "file", help="Write a JSON model, for centroidal predict."),
    Option("sql", "file", help="Write the model as a SQL expression."),
    SQL_DIALECT,
    Option(
        "compare", "flag", False, "Also run the other methods that suit the table, and score them."
    ),
    Option("report", "file", help="Write an HTML report."),
    Option(
        "names", "texts", (), "Names for the clusters, in order, in place of the suggested ones."
    ),
    Option(
        "names_from",
        "file",
        help="An earlier model, whose names go to the clusters that continue its own.",
    ),
)
_MOST_COLUMNS = 200
_GROUPS = {
    "clusters": K_OPTIONS,
    "columns": COLUMN_OPTIONS,
    "output": _OUTPUT_OPTIONS,
    "recipes": RECIPE_OPTIONS,
    "method": METHOD_OPTIONS,
    "reading": READ_OPTIONS,
}


def declare(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [-k N] [--columns A,B] [--out FILE] [--save-model FILE] [options]"
    parser.add_argument("file", type=Path, metavar="FILE", help="A table, a workbook or an array.")
    for title, options in _GROUPS.items():
        add_flags(parser, options, title)


def run(arguments: Namespace) -> Work[Outcome]:
    values, reading, wanted = (
        flag_values(arguments, each) for each in (OPTIONS, READ_OPTIONS, _OUTPUT_OPTIONS)
    )
    if values.get("method") in COMPARISONS and wanted.keys() & {"save_model", "sql"}:
        raise no_model(values["method"])
    kinds = {"save_model": "model", "sql": "sql", "report": "report"}
    targets = [
        *((wanted.get(name), kind) for name, kind in kinds.items()),
        rows_output(wanted.get("out")),
    ]
    outputs = Outputs(
        targets,
        [arguments.file, wanted.get("names_from"), values.get("vectors"), values.get("model")],
    )

    dialect = flag_values(arguments, [SQL_DIALECT])
    state: State = {}
    yield from source.load.run({"file": arguments.file, "may_sample": True, **reading}, state)
    summary = yield from segments.segment.run(values | {"explain": False}, state)
    further = {"advice": (yield from segments.advise.run({}, state))}
    if wanted.get("compare"):
        further["comparison"] = yield from segments.compare.run({}, state)
    names = wanted.get("names")
    if "names_from" in wanted:
        inherited = yield from segments.names_from.run({"file": wanted["names_from"]}, state)
        names = (
            [own or inherited[j % len(inherited)] for j, own in enumerate(names)]
            if names
            else inherited
        )
    if names:
        summary = yield from segments.rename.run({"names": names}, state)
    yield from outputs.write(
        lambda kind, stream: segments.export.run({"kind": kind, "stream": stream, **dialect}, state)
    )
    summary |= further
    return Outcome(summary, _text(summary, outputs), summary["warnings"])


def _text(summary: dict[str, Any], outputs: Outputs) -> str:
    choice, device, advice = summary["choice"], summary["device"], summary["advice"]
    paragraphs = [
        summary["formula"],
        f"{choice.reason} {choice.sampling}".strip() if choice else "",
        "\n".join(f"-k {cut.k}: {cut.merit}." for cut in choice.cuts) if choice else "",
        " ".join(summary["remarks"]),
        f"{counted(summary['n_rows'], 'row')} in {counted(summary['k'], 'cluster')}, "
        f"by {listed(summary['columns'], _MOST_COLUMNS)}. Inertia: {summary['inertia']:,.6g}.",
        f"Clustered on the {device}." if device != "cpu" else "",
        segment_lines(summary),
        "\n".join(
            f"Theme “{each.name}”: {', '.join(map(str, each.topics))}" for each in summary["themes"]
        ),
        _comparison_lines(summary["comparison"]) if "comparison" in summary else "",
        f"{advice.text} Try --method {advice.method} -k {advice.k}." if advice else "",
        closing_line(outputs),
    ]
    return "\n\n".join(filter(None, paragraphs))


def _comparison_lines(comparison: Any) -> str:
    contenders = comparison.contenders
    lines = [
        "--method     k  silhouette  stability  agreement with"
        + "".join(f"{each.method:>10}" for each in contenders)
    ]
    for each in contenders:
        score = "" if each.silhouette is None else f"{each.silhouette:.2f}"
        agreements = "".join(f"{value:10.2f}" for value in each.agreements)
        noise = f"  ({each.noise_share:.0%} noise)" * bool(each.noise_share)
        lines.append(
            f"{each.method:10}{each.k:4}{score:>12}{each.stability:11.2f}{'':16}{agreements}{noise}"
        )
    return "\n".join([*lines, f"The silhouette favours round groups. {comparison.note}".strip()])
