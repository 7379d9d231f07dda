"""`centroidal cluster`."""

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path

from centroidal.cli.flags import add_flags, flag_values
from centroidal.cli.segments import output_format, segment_lines
from centroidal.cli.terminal import Outcome
from centroidal.segments import options as plan
from centroidal.segments.explaining.continuity import predecessors
from centroidal.segments.exporting.exports import export
from centroidal.segments.model import predict
from centroidal.segments.recipes.choice import follow_recipe
from centroidal.segments.segmentation import Segmentation, no_model
from centroidal.support.errors import InputError
from centroidal.support.files import atomic_output, check_output
from centroidal.support.options import Option, check_options
from centroidal.support.wording import counted, listed
from centroidal.tables.options import READING_OPTIONS, Reading
from centroidal.tables.samples import read_or_sample
from centroidal.tables.table import Table
from centroidal.work import Work

_OUTPUT_OPTIONS = (
    Option(
        "out",
        "file",
        help="Write the rows with their clusters, as .csv, .tsv or .xlsx; or labels as .npy.",
    ),
    Option("save_model", "file", help="Write a JSON model, for centroidal predict."),
    Option("sql", "file", help="Write the model as a SQL expression."),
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
_GROUPS = {
    "clusters": (*plan.K_OPTIONS, *plan.COLUMN_OPTIONS),
    "output": _OUTPUT_OPTIONS,
    "preparing": plan.PREPARING_OPTIONS,
    "recipes": plan.RECIPE_OPTIONS,
    "method": plan.METHOD_OPTIONS,
    "reading": READING_OPTIONS,
}
_OPTIONS = [option for group in _GROUPS.values() for option in group]


def declare(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [-k N] [--columns A,B] [--out FILE] [--save-model FILE] [options]"
    parser.add_argument("file", type=Path, metavar="FILE", help="A table, a workbook or an array.")
    for title, options in _GROUPS.items():
        add_flags(parser.add_argument_group(title), options)  # type: ignore[arg-type]


def run(arguments: Namespace) -> Work[Outcome]:
    values = check_options(_OPTIONS, flag_values(arguments, _OPTIONS))
    inputs = [arguments.file, values["names_from"]]
    outputs = {"model": values["save_model"], "sql": values["sql"], "report": values["report"]}
    if values["method"] in plan.COMPARISONS and (outputs["model"] or outputs["sql"]):
        raise no_model(values["method"])
    if values["out"]:
        outputs[output_format(values["out"])] = values["out"]
    outputs = {kind: path for kind, path in outputs.items() if path}
    for kind, path in outputs.items():
        check_output(path, [*inputs, *(outputs[other] for other in outputs if other != kind)])

    table = yield from read_or_sample(arguments.file, Reading.among(values))
    segmentation = yield from follow_recipe(table, values)
    if values["names_from"]:
        segmentation = yield from _named_after(segmentation, table, values["names_from"])
    if names := values["names"]:
        if len(names) != (k := len(segmentation.centers)):
            raise InputError(
                f"--names has {counted(len(names), 'name')}, but k is {k}. Give one for each."
            )
        segmentation = segmentation.named(dict(enumerate(names)))

    # No file takes its place until all of them are written.
    with ExitStack() as files:
        for kind, path in outputs.items():
            yield from export(segmentation, kind, files.enter_context(atomic_output(path, inputs)))
    text = _text(segmentation, [str(path) for path in outputs.values()])
    return Outcome(segmentation.summary(), text, segmentation.labelling.warnings)


def _named_after(segmentation: Segmentation, table: Table, path: Path) -> Work[Segmentation]:
    from centroidal.segments.exporting.model_file import read_model

    before, after = (yield from predict(read_model(path), table)), segmentation.labelling
    if len(before.labels) != len(after.labels):
        raise InputError(f"{path.name} is of another recipe. Use the same one, or --names.")
    heirs = predecessors(before.labels, after.labels)
    return segmentation.named({new: before.names[old] for new, old in heirs.items()})


def _text(segmentation: Segmentation, written: list[str]) -> str:
    labelling, choice = segmentation.labelling, segmentation.choice
    paragraphs = [
        f"{choice.reason} {choice.sampling}".strip() if choice else "",
        f"{counted(int(labelling.sizes.sum()), 'row')} in "
        f"{counted(len(labelling.names), 'cluster')}, "
        f"by {listed(segmentation.columns, 12)}. Inertia: {segmentation.inertia:,.6g}.",
        f"Clustered on the {segmentation.device}." * (segmentation.device != "cpu"),
        segment_lines(labelling, segmentation.traits),
        f"Wrote {listed(written)}." if written else "Add --out FILE to save each row's cluster.",
    ]
    return "\n\n".join(filter(None, paragraphs))
