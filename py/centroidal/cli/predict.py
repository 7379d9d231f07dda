"""`centroidal predict`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any, BinaryIO

from centroidal.cli.flags import add_flags, flag_values
from centroidal.cli.outputs import Outputs
from centroidal.cli.segments import OUT, closing_line, rows_output, segment_lines
from centroidal.cli.terminal import Outcome
from centroidal.segments import task as segments
from centroidal.segments.recipes.rfm import AS_OF
from centroidal.segments.topics.options import MODEL, VECTORS
from centroidal.support.tasks import State
from centroidal.tables.options import READ_OPTIONS
from centroidal.work import Work


def declare(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s MODEL FILE --out FILE [options]"
    parser.add_argument(
        "saved", type=Path, metavar="MODEL", help="From cluster --save-model, or the page."
    )
    parser.add_argument("file", type=Path, metavar="FILE", help="A table with the model's columns.")
    add_flags(parser, [OUT, AS_OF, MODEL, VECTORS])
    add_flags(parser, READ_OPTIONS, "reading")


def run(arguments: Namespace) -> Work[Outcome]:
    request = {
        "file": arguments.file,
        "by_saved_model": True,
        **flag_values(arguments, [AS_OF, MODEL, VECTORS, *READ_OPTIONS]),
    }
    out = flag_values(arguments, [OUT]).get("out")
    outputs = Outputs(
        [rows_output(out)],
        [arguments.saved, arguments.file, request.get("vectors"), request.get("model")],
    )
    state: State = {}
    yield from segments.open_model.run({"file": arguments.saved}, state)

    def score(kind: str, stream: BinaryIO | None) -> Work[dict[str, Any]]:
        return segments.score.run(request | {"kind": kind, "stream": stream}, state)

    summary = (yield from outputs.write(score))[0] if out else (yield from score("csv", None))
    paragraphs = summary["formula"], segment_lines(summary), closing_line(outputs)
    return Outcome(summary, "\n\n".join(filter(None, paragraphs)), summary["warnings"])
