"""Reducing an image's colours. The image is loaded once, and can then be reduced many times."""

from typing import Any

import numpy as np

from centroidal.images.census import take_census
from centroidal.images.display import recording, thumbnail
from centroidal.images.formats import palettes
from centroidal.images.formats.png import bit_depth, write_png
from centroidal.images.options import OPTIONS, PaletteSettings
from centroidal.images.pixels import MAX_PIXELS, check_size, packed
from centroidal.images.reduce import reduce_census
from centroidal.images.results import Reduction
from centroidal.kmeans.results import Step
from centroidal.support.errors import InputError
from centroidal.support.options import Option
from centroidal.support.tasks import State, kept, task
from centroidal.work import Work, collect_steps

_PREVIEW_PIXELS = 200_000
_SHOWN_PIXELS = 2_000_000
_REMEDY = "Open an image, and reduce it."


@task(
    Option("pixels", "array", help="Red, green, blue and alpha bytes, row by row.", required=True),
    Option("width", "integer", low=1, high=MAX_PIXELS, required=True),
    Option("height", "integer", low=1, high=MAX_PIXELS, required=True),
)
def load(pixels: np.ndarray, width: int, height: int, state: State) -> Work[dict[str, Any]]:
    check_size(width, height)
    if pixels.size != 4 * width * height:
        raise InputError(
            f"There are {pixels.size:,} values, but {width:,} x {height:,} pixels need "
            f"{4 * width * height:,}. Give four for each pixel."
        )
    census = yield from take_census(packed(pixels.reshape(height, width, 4)))
    state.clear()
    state.update(census=census, thumbnails={})
    return {"width": width, "height": height, "n_distinct": len(census.colours)}


@task(*OPTIONS)
def reduce(state: State, **values: Any) -> Work[dict[str, Any]]:
    """Reduce the loaded image, and keep the result for `export`."""
    state.pop("reduction", None)
    state["reduction"] = yield from reduce_census(
        kept(state, "census", _REMEDY), PaletteSettings(**values)
    )
    return _summary(state["reduction"])


@task(*OPTIONS, Option("preview", "flag", False, "Work on a thumbnail, which is quick."))
def show(preview: bool, state: State, **values: Any) -> Work[dict[str, Any]]:
    """Like `reduce`, with indices at the size of a screen. The steps are kept for `rounds`."""
    census, settings = kept(state, "census", _REMEDY), PaletteSettings(**values)
    if preview and not (made := state["thumbnails"]):
        made[_PREVIEW_PIXELS] = yield from take_census(thumbnail(census.pixels, _PREVIEW_PIXELS))
    state.pop("reduction", None)
    shown = state["thumbnails"][_PREVIEW_PIXELS] if preview else census
    work = reduce_census(shown, settings, watch=not preview)
    reduction, steps = yield from collect_steps(work, Step)
    if not preview:
        state.update(reduction=reduction, steps=steps, position_weight=settings.position_weight)
    picture = thumbnail(reduction.indices, _SHOWN_PIXELS)
    return _summary(reduction) | {
        "picture": {"indices": picture, "width": picture.shape[1], "height": len(picture)}
    }


@task()
def rounds(state: State) -> dict[str, Any]:
    """The colour cloud, and its centres in each round of what was last shown in full."""
    reduction, steps = kept(state, "reduction", _REMEDY), kept(state, "steps", _REMEDY)
    return recording(state["census"], reduction, steps, state["position_weight"])


@task(Option("format", "choice", "png", choices=("png", *palettes.FORMATS)))
def export(format: str, state: State) -> Work[bytes]:
    """The last reduction as an indexed image, or its palette as text."""
    reduction = kept(state, "reduction", _REMEDY)
    if format == "png":
        return (yield from write_png(reduction.indices, reduction.palette))
    return palettes.FORMATS[format](reduction).encode()


def _summary(reduction: Reduction) -> dict[str, Any]:
    return {
        "k": len(reduction.palette),
        "palette": palettes.described(reduction),
        "bit_depth": bit_depth(len(reduction.palette)),
        "error": reduction.error,
        "psnr": reduction.psnr,
    }
