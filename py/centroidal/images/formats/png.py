"""Writes indexed PNG. Pyodide has no Pillow, and both runtimes should write the same file."""

import struct
import zlib

import numpy as np

from centroidal.support.blocks import map_spans
from centroidal.work import Work

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PIXEL_COST = 512  # at the highest level, and at worst
# On large photographs, the highest level takes far longer than the usual one, and saves little.
_MOST_PIXELS_FOR_BEST_LEVEL = 1 << 20


def bit_depth(n_colours: int) -> int:
    return next(depth for depth in (1, 2, 4, 8) if n_colours <= 1 << depth)


def write_png(indices: np.ndarray, palette: np.ndarray) -> Work[bytes]:
    """`indices` is (height, width) uint8, and `palette` is (k, 4) uint8 in sRGB."""
    height, width = indices.shape
    depth = bit_depth(len(palette))
    compressor = zlib.compressobj(9 if indices.size <= _MOST_PIXELS_FOR_BEST_LEVEL else 6)

    def compress(rows: slice) -> bytes:
        return compressor.compress(_scanlines(indices[rows], depth).data)

    compressed = yield from map_spans(compress, height, width * _PIXEL_COST, "Compressing the PNG")
    alphas = palette[:, 3].tobytes().rstrip(b"\xff")
    return b"".join(
        [
            _SIGNATURE,
            _chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, 3, 0, 0, 0)),
            _chunk(b"PLTE", palette[:, :3].tobytes()),
            _chunk(b"tRNS", alphas) if alphas else b"",
            _chunk(b"IDAT", b"".join([*compressed, compressor.flush()])),
            _chunk(b"IEND", b""),
        ]
    )


def _scanlines(indices: np.ndarray, depth: int) -> np.ndarray:
    """Each row starts with a zero, for no filter: differences between indices mean nothing."""
    per_byte = 8 // depth
    lines = np.zeros((len(indices), 1 + -(-indices.shape[1] // per_byte)), np.uint8)
    for place in range(per_byte):
        part = indices[:, place::per_byte]
        lines[:, 1 : 1 + part.shape[1]] |= part * np.uint8(1 << 8 - depth * (place + 1))
    return lines


def _chunk(kind: bytes, body: bytes) -> bytes:
    checksum = zlib.crc32(body, zlib.crc32(kind))
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", checksum)
