"""Pixels as 32-bit numbers: red, green, blue and alpha, from the low byte up."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from centroidal.support.compiler.target import IN_PYODIDE
from centroidal.support.errors import InputError

MAX_PIXELS = 64_000_000 if IN_PYODIDE else 160_000_000
OPAQUE = np.uint32(0xFF000000)  # a pixel is opaque from this value up
VISIBLE = np.uint32(0x01000000)  # and fully transparent below this one

_LEVEL = re.compile(r"0|[1-9][0-9]{0,2}")
_HEX = re.compile(r"#?([0-9a-f]{3}|[0-9a-f]{6})", re.IGNORECASE)


def check_size(width: int, height: int, name: str = "The image") -> None:
    if width * height == 0:
        raise InputError(f"{name} is {width:,} x {height:,} pixels. Give at least one pixel.")
    if width * height > MAX_PIXELS:
        raise InputError(
            f"{name} is {width:,} x {height:,} pixels, and the limit is "
            f"{MAX_PIXELS // 1_000_000} megapixels. Scale it down first."
        )


def packed(levels: Any) -> np.ndarray:
    """(height, width) uint32, from 8-bit or 16-bit grey, grey and alpha, RGB or RGBA."""
    array = np.asarray(levels)
    channels = {2: 1, 3: array.shape[-1] if array.ndim else 0}.get(array.ndim, 0)
    if not 1 <= channels <= 4:
        raise InputError(
            f"The image has shape {array.shape}. Give (height, width) for grey, or "
            "(height, width, channels) with 1 to 4 channels."
        )
    if array.dtype.kind != "u" or array.itemsize > 2:
        raise InputError(
            f"The image has values of type {array.dtype}. Give uint8 or uint16; for values from "
            "0 to 1, use (image * 255).round().astype('uint8')."
        )
    height, width = array.shape[:2]
    check_size(width, height)
    if array.itemsize == 2:
        array = (array >> 8).astype(np.uint8)  # the high byte, as browsers take it
    array = np.ascontiguousarray(array).reshape(height * width, channels)
    if channels == 4:
        return array.view(np.uint32).reshape(height, width)
    if channels == 3:
        return _with_alpha(array).reshape(height, width)
    pixels = np.multiply(array[:, 0], 0x010101, dtype=np.uint32)
    pixels |= np.left_shift(array[:, 1], 24, dtype=np.uint32) if channels == 2 else OPAQUE
    return pixels.reshape(height, width)


def _with_alpha(rgb: np.ndarray) -> np.ndarray:
    """Overlapping four-byte reads are several times faster than copying three columns."""
    pixels = np.empty(len(rgb), np.uint32)
    overlapping = np.ndarray((len(rgb) - 1,), np.uint32, rgb, strides=(3,))
    np.bitwise_or(overlapping, OPAQUE, out=pixels[:-1])
    pixels[-1:].view(np.uint8)[:] = (*rgb[-1], 255)
    return pixels


def channels_of(pixels: np.ndarray) -> np.ndarray:
    """A view with one more axis: red, green, blue and alpha."""
    return pixels.view(np.uint8).reshape(*pixels.shape, 4)


def parse_colours(texts: Sequence[str]) -> list[int]:
    """Each once. Three numbers such as 255,102,100 are also three short hexadecimal colours."""
    words = [str(text).strip() for text in texts]
    for triple in zip(words, words[1:], words[2:], strict=False):
        if all(_LEVEL.fullmatch(word) and int(word) <= 255 for word in triple):
            raise InputError(
                f"The locked colours {', '.join(triple)} look like red, green and blue. Write that "
                f"colour as #{bytes(map(int, triple)).hex()}, or put a # before each.",
                "locked",
            )
    return list(dict.fromkeys(map(parse_colour, words)))


def parse_colour(text: str) -> int:
    if not (match := _HEX.fullmatch(str(text).strip())):
        raise InputError(
            f"The locked colour {text!r} is not a hexadecimal colour. Write it like #0072b2."
        )
    digits = match[1] if len(match[1]) == 6 else "".join(2 * digit for digit in match[1])
    return int.from_bytes(bytes.fromhex(digits + "ff"), "little")


def hex_code(colour: np.ndarray) -> str:
    """CSS's notation for red, green, blue and alpha, without alpha when it is full."""
    return "#" + bytes(colour[: 3 if colour[3] == 255 else 4]).hex()
