"""Converts an image's levels to sRGB, by the colour profile or the gamma that it declares."""

import io
from collections.abc import Callable
from itertools import chain, product

from PIL import Image, ImageCms

Conversion = Callable[[Image.Image], Image.Image]

_MODES = {"RGB": "RGB", "GRAY": "L", "CMYK": "CMYK"}
# A grid of colours, which shows whether a profile is sRGB.
_PROBE = bytes(chain.from_iterable(product(range(0, 256, 17), repeat=3)))
_USUAL_GAMMA = 1 / 2.2


def to_srgb(image: Image.Image) -> Conversion:
    """A function from any 8-bit part of `image` to RGB."""
    if profile := image.info.get("icc_profile"):
        return _by_profile(profile, image.mode)
    gamma = image.info.get("gamma")
    if gamma and "srgb" not in image.info and abs(gamma / _USUAL_GAMMA - 1) > 0.05:
        table = [round(255 * _encoded((level / 255) ** (1 / gamma))) for level in range(256)]
        return lambda part: _as_is(part).point(table * 3)
    return _as_is


def _as_is(part: Image.Image) -> Image.Image:
    return part.convert("RGB")


def _by_profile(data: bytes, image_mode: str) -> Conversion:
    """As in browsers, a profile that is damaged, or is for other channels, is ignored."""
    try:
        profile = ImageCms.ImageCmsProfile(io.BytesIO(data))
        mode = _MODES[profile.profile.xcolor_space.strip()]
        transform = ImageCms.buildTransform(profile, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (OSError, KeyError, ImageCms.PyCMSError):
        return _as_is
    is_grey = Image.getmodebase(image_mode) == "L"
    if (mode == "CMYK") != (image_mode == "CMYK") or (mode == "L" and not is_grey):
        return _as_is
    # The many sRGB profiles differ by rounding, which would move exact colours by a level.
    if mode == "RGB":
        seen = transform.apply(Image.frombytes("RGB", (len(_PROBE) // 3, 1), _PROBE)).tobytes()
        if all(abs(before - after) <= 1 for before, after in zip(_PROBE, seen, strict=True)):
            return _as_is
    return lambda part: transform.apply(part.convert(mode))


def _encoded(light: float) -> float:
    return 12.92 * light if light <= 0.0031308 else 1.055 * light ** (1 / 2.4) - 0.055
