"""The Python function."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from centroidal.images.census import take_census
from centroidal.images.options import PaletteSettings
from centroidal.images.pixels import packed
from centroidal.images.reduce import reduce_census
from centroidal.images.results import Reduction
from centroidal.support.options import checked, without_nulls
from centroidal.work import finish


def reduce_colours(
    image: Any,
    k: int = PaletteSettings.k,
    *,
    locked: Iterable[str] = (),
    dither: bool = False,
    position_weight: float = 0.0,
    random_state: int = 0,
) -> Reduction:
    """Reduce an image to at most k colours, with the least error in OKLab that k-means finds.

    Args:
        image: A path, a Pillow image, or a uint8 or uint16 array in sRGB, of shape
            (height, width) or (height, width, channels): grey, grey and alpha, RGB or RGBA.
        k: From 2 to 256. Full transparency counts as one colour.
        locked: Colours that the palette must hold exactly, such as `["#0072b2"]`.
        dither: Spread each pixel's error over its neighbours.
        position_weight: From 0 to 2. Above 0, each colour keeps to one area of the image.
        random_state: Picks the starting colours.
    """
    locked = [locked] if isinstance(locked, str) else list(locked)
    values = {"k": k, "locked": locked, "dither": dither, "position_weight": position_weight}
    settings = checked(PaletteSettings, without_nulls(values | {"seed": random_state}))
    return finish(reduce_census(finish(take_census(_pixels_of(image))), settings))


def _pixels_of(image: Any) -> np.ndarray:
    is_path = isinstance(image, str | os.PathLike)
    if not is_path and not hasattr(image, "getexif"):
        return packed(image)
    from centroidal.images.formats.decode import image_pixels, read_pixels

    return read_pixels(Path(image)) if is_path else image_pixels(image)
