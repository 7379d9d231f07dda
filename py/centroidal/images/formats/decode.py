"""Reads an image with Pillow as a browser would show it: upright and in sRGB. Not for the page."""

import io
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from centroidal.images.formats.profiles import to_srgb
from centroidal.images.pixels import MAX_PIXELS, OPAQUE, check_size, packed
from centroidal.support.blocks import split_range
from centroidal.support.errors import InputError

# Some of Pillow's other readers start programs, or are little tested on damaged files.
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "AVIF")
_STRIP = 1 << 22  # pixels that are converted at once, so that the image exists only twice


def read_pixels(path: Path) -> np.ndarray:
    """(height, width) uint32. Of an animation, the first frame."""
    with path.open("rb") as file, warnings.catch_warnings():
        # Pillow warns of sizes that are within our limit, and of damaged metadata that it skips.
        warnings.simplefilter("ignore")
        try:
            # The header's size, and a PNG's checksums, are checked before any pixel has memory.
            source = file if file.seekable() else io.BytesIO(file.read())
            header = Image.open(source, formats=_FORMATS)
            check_size(*header.size, name=str(path))
            header.verify()
            image = Image.open(source, formats=_FORMATS)
            ImageOps.exif_transpose(image, in_place=True)
            return _in_srgb(image)
        except InputError:
            raise
        except Image.DecompressionBombError:
            raise InputError(
                f"{path} is over the limit of {MAX_PIXELS // 1_000_000} megapixels. "
                "Scale it down first."
            ) from None
        except UnidentifiedImageError:
            raise InputError(
                f"{path} is not a PNG, JPEG or WebP image, or its header is damaged. "
                "Save it again in one of those formats."
            ) from None
        except (OSError, SyntaxError, ValueError, EOFError) as error:
            raise InputError(f"{path} is damaged ({error}). Save or copy it again.") from None


def image_pixels(image: Image.Image) -> np.ndarray:
    """Like `read_pixels`, for an image that the caller keeps."""
    check_size(*image.size)
    return _in_srgb(ImageOps.exif_transpose(image))


def _in_srgb(image: Image.Image) -> np.ndarray:
    convert = to_srgb(image)
    pixels = np.empty((image.height, image.width), np.uint32)
    for span in split_range(image.height, _STRIP // image.width):
        top, bottom = span.start, span.stop
        strip = _eight_bit(image.crop((0, top, image.width, bottom)))
        if strip.has_transparency_data:
            strip = strip.convert("LA" if strip.mode in ("1", "L", "LA") else "RGBA")
        pixels[top:bottom] = packed(np.asarray(convert(strip)))
        if strip.has_transparency_data:
            alpha = np.asarray(strip.getchannel("A")).astype(np.uint32) << 24
            pixels[top:bottom] = pixels[top:bottom] & ~OPAQUE | alpha
    return pixels


def _eight_bit(image: Image.Image) -> Image.Image:
    """Pillow itself would clip 16-bit grey to white."""
    if not image.mode.startswith("I"):
        return image
    levels = np.asarray(image)
    grey = Image.fromarray((levels.clip(0, 65535) >> 8).astype(np.uint8))
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(levels != image.info["transparency"]))
    return grey
