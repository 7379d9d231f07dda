"""`centroidal palette`: reduce an image to k colours."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any, BinaryIO

from centroidal.cli.flags import add_flags, flag_values
from centroidal.cli.outputs import Outputs
from centroidal.cli.terminal import Outcome
from centroidal.images.options import OPTIONS
from centroidal.support.errors import InputError
from centroidal.work import Progress, Work

_SUFFIXES = (".png", ".css", ".json", ".gpl")


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("image", type=Path, metavar="IMAGE", help="A PNG, JPEG or WebP file.")
    parser.add_argument(
        "--out",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="Write the indexed image (.png) or the palette (.css, .json, .gpl). Can be repeated.",
    )
    add_flags(parser, OPTIONS)


def run(arguments: Namespace) -> Work[Outcome]:
    from centroidal.images.formats.decode import read_pixels
    from centroidal.images.pixels import channels_of
    from centroidal.images.task import export, load, reduce

    values = flag_values(arguments, OPTIONS)
    outputs = Outputs(
        [(path, _format_of(path)) for path in dict.fromkeys(arguments.out)], [arguments.image]
    )

    yield Progress(f"Reading {arguments.image.name}")
    pixels = read_pixels(arguments.image)
    state: dict[str, Any] = {}
    request = {"pixels": channels_of(pixels), "width": pixels.shape[1], "height": len(pixels)}
    summary = yield from load.run(request, state)
    summary |= yield from reduce.run(values, state)

    def write(kind: str, stream: BinaryIO) -> Work[int]:
        return stream.write((yield from export.run({"format": kind}, state)))

    sizes = zip(outputs.kinds, (yield from outputs.write(write)), strict=True)
    summary["files"] = [{"path": path, "bytes": size} for path, size in sizes]
    return Outcome(summary, _in_words(summary))


def _format_of(path: Path) -> str:
    """A name without a suffix, such as a device's, gets the image."""
    suffix = path.suffix.lower() or ".png"
    if suffix not in _SUFFIXES:
        raise InputError(
            f"--out is {path}, but {suffix} cannot be written. End the name in .png for the "
            "image, or in .css, .json or .gpl for the palette."
        )
    return suffix[1:]


def _in_words(summary: dict[str, Any]) -> str:
    size = f"{summary['width']:,} x {summary['height']:,} pixels"
    if summary["error"]:
        headline = (
            f"{size}, from {summary['n_distinct']:,} colours to {summary['k']}. "
            f"Mean squared OKLab error {summary['error']:.3g}, RGB PSNR {summary['psnr']:.1f} dB."
        )
    else:
        headline = f"{size}, unchanged: the palette holds every colour."
    colours = [f"  {colour['hex']:9} {colour['share']:6.1%}" for colour in summary["palette"]]
    files = [f"Wrote {file['path']} ({file['bytes']:,} bytes)." for file in summary["files"]]
    return "\n".join([headline, *colours, *files])
