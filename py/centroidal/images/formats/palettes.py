"""The palette as text: CSS variables, JSON and GIMP's format."""

import json
from collections.abc import Callable
from typing import Any

from centroidal.images.results import Reduction

JSON_VERSION = 1


def described(reduction: Reduction) -> list[dict[str, Any]]:
    columns = reduction.hex_codes, reduction.palette.tolist(), reduction.shares.tolist()
    return [
        {"hex": code, "rgba": rgba, "share": share}
        for code, rgba, share in zip(*columns, strict=True)
    ]


def to_css(reduction: Reduction) -> str:
    lines = [f"  --colour-{number}: {code};" for number, code in enumerate(reduction.hex_codes, 1)]
    return "\n".join([":root {", *lines, "}", ""])


def to_json(reduction: Reduction) -> str:
    colours = ",\n".join(f"    {json.dumps(colour)}" for colour in described(reduction))
    return f'{{\n  "version": {JSON_VERSION},\n  "colours": [\n{colours}\n  ]\n}}\n'


def to_gpl(reduction: Reduction) -> str:
    """The format has no alpha, which therefore shows only in a colour's name."""
    lines = [
        "{:3} {:3} {:3}\t{}".format(*colour["rgba"][:3], colour["hex"])
        for colour in described(reduction)
    ]
    return "\n".join(["GIMP Palette", "Name: Centroidal", "Columns: 8", "#", *lines, ""])


FORMATS: dict[str, Callable[[Reduction], str]] = {"css": to_css, "json": to_json, "gpl": to_gpl}
