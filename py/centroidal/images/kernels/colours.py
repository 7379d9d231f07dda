"""Colours as points: OKLab, pooling on a grid, error diffusion and the error that is left."""

from typing import Any

import numpy as np

from centroidal.support.compiler.arrays import F32, F64, I32, I64, U8, U32, F32x2, F64x2, Flags
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import (
    LANES,
    Vector,
    at,
    convert,
    gather,
    iota,
    lane,
    load,
    minimum,
    put,
    reinterpret,
    select,
    smallest,
    splat,
)

# Error beyond this comes from colours that no mixture of the palette reaches, and would smear.
LARGEST_CARRY = 0.5
# The share of the error that is passed on. A little loss keeps flat areas free of stray dots.
CARRIED = 15 / 16


@inline
def _cube_root(value: Vector) -> Vector:
    """Two Halley steps from a third of the exponent. A maths library's last bit would vary."""
    third = convert(convert(reinterpret(value, np.int32), np.float32) * (1 / 3), np.int32)
    root = reinterpret(third + 709_921_077, np.float32)
    for _ in range(2):
        cube = root * root * root
        root = root + root * (value - cube) / (cube + cube + value)
    return select(value > 0, root, 0)


@kernel
def place_colours(pixels: U32, linear: F32, with_alpha: bool, points: F32x2) -> None:
    """Write OKLab, with lightness centred on zero, into the first three columns of `points`.

    `linear` is the light of each sRGB level. A fourth column takes half of alpha, and the other
    three are then scaled by alpha, so that a squared distance is the mean of those seen on black
    and on white.
    """
    columns = points.shape[1]
    for start in range(0, pixels.size, LANES):
        if start + LANES <= pixels.size:
            packed = load(pixels, start, LANES)
        else:
            packed = gather(pixels, minimum(iota(LANES) + start, pixels.size - 1))
        red = gather(linear, convert(packed & 255, np.int32))
        green = gather(linear, convert(packed >> 8 & 255, np.int32))
        blue = gather(linear, convert(packed >> 16 & 255, np.int32))
        alpha = convert(convert(packed >> 24, np.int32), np.float32) / 255
        long = _cube_root(red * 0.4122214708 + green * 0.5363325363 + blue * 0.0514459929)
        medium = _cube_root(red * 0.2119034982 + green * 0.6806995451 + blue * 0.1073969566)
        short = _cube_root(red * 0.0883024619 + green * 0.2817188376 + blue * 0.6299787005)
        light = (long * 0.2104542553 + medium * 0.7936177850 - short * 0.0040720468 - 0.5) * alpha
        redness = (long * 1.9779984951 - medium * 2.4285922050 + short * 0.4505937099) * alpha
        yellowness = (long * 0.0259040371 + medium * 0.7827717662 - short * 0.8086757660) * alpha
        for offset in range(min(LANES, pixels.size - start)):
            place = (start + offset) * columns
            put(points, place, lane(light, offset))
            put(points, place + 1, lane(redness, offset))
            put(points, place + 2, lane(yellowness, offset))
            if with_alpha:
                put(points, place + 3, lane(alpha, offset) / 2)


@kernel
def pool_points(
    points: F32x2, weights: F64, cells_per_unit: float, slots: I32, keys: I64, sums: F64x2
) -> int:
    """Add up the points of each grid cell. Returns the count of cells, or -1 past `len(keys)`.

    `slots` is a zeroed hash table, whose length is a power of two above that of `keys`. A row of
    `sums` is the weighted sum of a cell's points, then their weight.
    """
    columns, count, scale = points.shape[1], 0, np.float32(cells_per_unit)
    for row in range(points.shape[0]):
        key = 0
        for column in range(columns):
            cell: Any = np.int32((at(points, row * columns + column) + np.float32(4)) * scale)
            key = key * 8_388_617 + cell
        slot = (key * 0x2545F4914F6CDD1D) >> 40 & (slots.size - 1)
        while at(slots, slot) and at(keys, at(slots, slot) - 1) != key:
            slot = (slot + 1) & (slots.size - 1)
        if at(slots, slot) == 0:
            if count == keys.size:
                return -1
            put(keys, count, key)
            count += 1
            put(slots, slot, count)
        place, weight = (at(slots, slot) - 1) * (columns + 1), at(weights, row)
        for column in range(columns):
            value = weight * at(points, row * columns + column)
            put(sums, place + column, at(sums, place + column) + value)
        put(sums, place + columns, at(sums, place + columns) + weight)
    return count


@inline
def _nearest_entry(target: F32, entries: F32x2, barred: F32, first: int) -> int:
    """`entries` is stored column by column; `barred[first:]` adds to each squared distance."""
    padded = entries.shape[1]
    least, chosen = splat(np.float32(np.inf), LANES), iota(LANES)
    for start in range(0, padded, LANES):
        squared = load(barred, first + start, LANES)
        for column in range(target.size):
            gap = load(entries, column * padded + start, LANES) - at(target, column)
            squared += gap * gap
        chosen = select(squared < least, iota(LANES) + start, chosen)
        least = minimum(least, squared)
    return smallest(select(least == smallest(least), chosen, padded))


@kernel
def diffuse_errors(
    points: F32x2,
    pixels: U32,
    settled: Flags,
    first_row: int,
    entries: F32x2,
    barred: F32,
    carry: F32x2,
    target: F32,
    indices: U8,
) -> None:
    """Floyd-Steinberg over whole rows, in alternating directions, correcting `indices`.

    `carry` holds two rows of error, each with a spare pixel at both ends. `barred` has a part for
    translucent pixels, then one for opaque ones. `settled` pixels keep their index, and end error.
    """
    columns, padded, channels = points.shape[1], entries.shape[1], carry.shape[1]
    width = carry.shape[0] // 2 - 2
    for row in range(pixels.size // width):
        is_odd = (first_row + row) & 1
        ahead = channels - 2 * channels * is_odd
        for step in range(width):
            x = width - 1 - step if is_odd else step
            position = row * width + x
            here = (is_odd * (width + 2) + x + 1) * channels
            below = ((1 - is_odd) * (width + 2) + x + 1) * channels
            for column in range(columns):
                put(target, column, at(points, position * columns + column))
            for column in range(channels):
                put(target, column, at(target, column) + at(carry, here + column))
                put(carry, here + column, 0)
            if at(settled, position):
                continue
            first = padded if at(pixels, position) >> 24 == 255 else 0
            entry = _nearest_entry(target, entries, barred, first)
            put(indices, position, entry)
            for column in range(channels):
                error = at(target, column) - at(entries, column * padded + entry)
                error = min(max(error, np.float32(-LARGEST_CARRY)), np.float32(LARGEST_CARRY))
                error *= np.float32(CARRIED / 16)
                _pass_on(carry, here + ahead + column, error, 7)
                _pass_on(carry, below - ahead + column, error, 3)
                _pass_on(carry, below + column, error, 5)
                _pass_on(carry, below + ahead + column, error, 1)


@inline
def _pass_on(carry: F32x2, place: int, error: Any, sixteenths: int) -> None:
    put(carry, place, at(carry, place) + error * np.float32(sixteenths))


@inline
def _premultiplied(pixel: int, shift: int) -> int:
    return (pixel >> shift & 255) * (pixel >> 24)


@kernel
def add_errors(
    pixels: U32,
    points: F32x2,
    weights: F64,
    labels: U8,
    palette: U32,
    entries: F32x2,
    totals: F64x2,
) -> None:
    """For each entry: weight, squared error in the space of `entries`, and 255**2 x that in RGB."""
    columns, channels = points.shape[1], entries.shape[1]
    for row in range(pixels.size):
        label, weight, squared = at(labels, row) & 255, at(weights, row), np.float32(0)
        for column in range(channels):
            gap = at(points, row * columns + column) - at(entries, label * channels + column)
            squared += gap * gap
        before, after, levels = at(pixels, row) & 0xFFFFFFFF, at(palette, label) & 0xFFFFFFFF, 0
        for shift in range(0, 24, 8):
            change = _premultiplied(before, shift) - _premultiplied(after, shift)
            levels += change * change
        put(totals, 3 * label, at(totals, 3 * label) + weight)
        put(totals, 3 * label + 1, at(totals, 3 * label + 1) + weight * squared)
        put(totals, 3 * label + 2, at(totals, 3 * label + 2) + weight * levels)
