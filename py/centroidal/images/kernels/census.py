"""Numbers an image's distinct colours without sorting or hashing its pixels.

A pixel is red, green, blue and alpha, from the low byte up. A set of keys is one bit for each
possible key, and a key's number is the count of set bits before it. All 2**24 colours take 2 MiB,
which stays in the processor's cache.
"""

from typing import NamedTuple

import numpy as np

from centroidal.support.compiler.arrays import I32, U8, U32, U64
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import at, count_bits, load, lowest_bit, mask_bits, put

# Flat artwork is mostly runs of one colour, which are handled this many pixels at a time.
RUN = 16


class KeySet(NamedTuple):
    bits: U64
    before: I32  # for each word that is not zero, the count of set bits in earlier words


class ColourIndex(NamedTuple):
    """`shades` has the keys 256 x colour number + alpha, and is empty for an opaque image."""

    colours: KeySet
    shades: KeySet


@inline
def _pixel(pixels: U32, position: int) -> int:
    return at(pixels, position) & 0xFFFFFFFF


@inline
def _bit(key: int) -> np.uint64:
    return np.uint64(1) << np.uint64(key & 63)


@inline
def _number(keys: KeySet, key: int) -> int:
    earlier = at(keys.bits, key >> 6) & (_bit(key) - np.uint64(1))
    return at(keys.before, key >> 6) + count_bits(earlier)


@inline
def _key(index: ColourIndex, pixel: int) -> int:
    if index.shades.bits.size == 0:
        return pixel & 0xFFFFFF
    return _number(index.colours, pixel & 0xFFFFFF) << 8 | pixel >> 24


@inline
def _last_set(index: ColourIndex) -> KeySet:
    return index.shades if index.shades.bits.size else index.colours


@inline
def _stride(pixels: U32, start: int) -> int:
    if start + RUN > pixels.size:
        return 1
    return 1 if mask_bits(load(pixels, start, RUN) != at(pixels, start)) else RUN


@kernel
def mark_pixels(pixels: U32, index: ColourIndex) -> bool:
    """Add the pixels to the index's last set. True if all of them are opaque."""
    bits, common = _last_set(index).bits, 0xFFFFFFFF
    for start in range(0, pixels.size, RUN):
        position, stop, stride = start, min(start + RUN, pixels.size), _stride(pixels, start)
        while position < stop:
            pixel = _pixel(pixels, position)
            key = _key(index, pixel)
            put(bits, key >> 6, at(bits, key >> 6) | _bit(key))
            common &= pixel
            position += stride
    return common >> 24 == 255


@kernel
def number_keys(keys: KeySet) -> int:
    """Fill `keys.before`, and return the size of the set."""
    count = 0
    for start in range(0, keys.bits.size, 4):
        filled = mask_bits(load(keys.bits, start, 4) != 0)
        while filled:
            word = start + lowest_bit(filled)
            put(keys.before, word, count)
            count += count_bits(at(keys.bits, word))
            filled &= filled - 1
    return count


@kernel
def count_pixels(pixels: U32, index: ColourIndex, found: U32) -> None:
    """`found` holds pairs: each distinct pixel, and how often it has been seen."""
    keys = _last_set(index)
    for start in range(0, pixels.size, RUN):
        position, stop, stride = start, min(start + RUN, pixels.size), _stride(pixels, start)
        while position < stop:
            pixel = _pixel(pixels, position)
            place = 2 * _number(keys, _key(index, pixel))
            put(found, place, pixel)
            put(found, place + 1, at(found, place + 1) + stride)
            position += stride


@kernel
def label_pixels(pixels: U32, index: ColourIndex, labels: U8, indices: U8) -> None:
    """Give each pixel the label of its distinct colour."""
    keys = _last_set(index)
    for start in range(0, pixels.size, RUN):
        if _stride(pixels, start) == RUN:
            label = at(labels, _number(keys, _key(index, _pixel(pixels, start))))
            for offset in range(RUN):
                put(indices, start + offset, label)
        else:
            for position in range(start, min(start + RUN, pixels.size)):
                key = _key(index, _pixel(pixels, position))
                put(indices, position, at(labels, _number(keys, key)))
