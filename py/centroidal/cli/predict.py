"""`centroidal predict`."""

from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from pathlib import Path

from centroidal.cli.flags import add_flags, flag_values
from centroidal.cli.segments import output_format, segment_lines
from centroidal.cli.terminal import Outcome
from centroidal.segments.exporting.model_file import read_model
from centroidal.segments.labelling import Labelling
from centroidal.segments.large import is_labelled_in_chunks, label_file
from centroidal.segments.model import predict
from centroidal.support.files import atomic_output, check_output
from centroidal.tables.options import READING_OPTIONS, Reading
from centroidal.tables.read import read_table
from centroidal.work import Work


def declare(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s MODEL FILE --out FILE [options]"
    parser.add_argument(
        "model", type=Path, metavar="MODEL", help="From cluster --save-model, or the page."
    )
    parser.add_argument("file", type=Path, metavar="FILE", help="A table with the model's columns.")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FILE",
        help="Write the rows with their clusters, as .csv, .tsv or .xlsx; or labels as .npy.",
    )
    add_flags(parser.add_argument_group("reading"), READING_OPTIONS)  # type: ignore[arg-type]


def run(arguments: Namespace) -> Work[Outcome]:
    reading = Reading.among(flag_values(arguments, READING_OPTIONS))
    out, inputs = arguments.out, [arguments.model, arguments.file]
    file_format = output_format(out) if out else "csv"
    if out:
        check_output(out, inputs)
    model = read_model(arguments.model)
    labelling: Labelling
    with atomic_output(out, inputs) if out else nullcontext() as stream:
        if is_labelled_in_chunks(model, arguments.file):
            labelling = yield from label_file(model, arguments.file, reading, stream, file_format)
        else:
            labelling = yield from predict(model, (yield from read_table(arguments.file, reading)))
            if stream:
                yield from labelling.write(stream, file_format)
    closing = f"Wrote {out}." if out else "Add --out FILE to save each row's cluster."
    return Outcome(
        labelling.summary(), f"{segment_lines(labelling)}\n\n{closing}", labelling.warnings
    )
