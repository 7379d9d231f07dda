"""What a reduction can be asked for, in the page, the command and Python alike."""

from dataclasses import dataclass

from centroidal.support.options import declared, options_of


@dataclass(frozen=True)
class PaletteSettings:
    k: int = declared("integer", 16, "The most colours to keep.", low=2, high=256, label="Colours")
    locked: tuple[str, ...] = declared(
        "texts",
        (),
        "Colours that the palette must hold, such as 0072b2,e69f00.",
        label="Locked colours",
        flag="--lock",
    )
    dither: bool = declared("flag", False, "Spread each pixel's error over its neighbours.")
    position_weight: float = declared(
        "number",
        0.0,
        "Keep each colour to one area. At 1, crossing the image counts as black against white.",
        low=0,
        high=2,
        step=0.05,
    )
    seed: int = declared("integer", 0, "Picks the starting colours.", low=0, high=2**32 - 1)


OPTIONS = options_of(PaletteSettings)
