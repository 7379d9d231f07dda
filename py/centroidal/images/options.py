"""What a reduction can be asked for, in the page, the command and Python alike."""

from dataclasses import dataclass

from centroidal.support.options import Option

OPTIONS = (
    Option("k", "integer", 16, "The most colours to keep.", low=2, high=256, label="Colours"),
    Option(
        "locked",
        "texts",
        (),
        "Colours that the palette must hold, such as 0072b2,e69f00.",
        label="Locked colours",
        flag="--lock",
    ),
    Option("dither", "flag", False, "Spread each pixel's error over its neighbours."),
    Option(
        "position_weight",
        "number",
        0.0,
        "Keep each colour to one area. At 1, crossing the image counts as black against white.",
        low=0,
        high=2,
        step=0.05,
    ),
    Option("seed", "integer", 0, "Picks the starting colours.", low=0, high=2**32 - 1),
)


@dataclass(frozen=True)
class PaletteSettings:
    """Checked values of `OPTIONS`."""

    k: int
    locked: tuple[str, ...]
    dither: bool
    position_weight: float
    seed: int
