"""Writes indexed PNG. Pyodide has no Pillow, and both runtimes should write the same file."""

import struct
import zlib

import numpy as np

from centroidal.support.blocks import map_blocks, split_range
from centroidal.work import Work

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_ZLIB_HEADER = b"\x78\x9c"
_PART_BYTES, _BYTE_COST = 1 << 16, 256
# On large photographs, the highest level takes far longer than the usual one, and saves little.
_MOST_PIXELS_FOR_BEST_LEVEL = 1 << 20


def bit_depth(n_colours: int) -> int:
    return next(depth for depth in (1, 2, 4, 8) if n_colours <= 1 << depth)


def write_png(indices: np.ndarray, palette: np.ndarray) -> Work[bytes]:
    """`indices` is (height, width) uint8, and `palette` is (k, 4) uint8 in sRGB."""
    height, width = indices.shape
    depth = bit_depth(len(palette))
    level = 9 if indices.size <= _MOST_PIXELS_FOR_BEST_LEVEL else 6
    stream = yield from _deflated(_scanlines(indices, depth).reshape(-1).data, level)
    alphas = palette[:, 3].tobytes().rstrip(b"\xff")
    return b"".join(
        [
            _SIGNATURE,
            _chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, 3, 0, 0, 0)),
            _chunk(b"PLTE", palette[:, :3].tobytes()),
            _chunk(b"tRNS", alphas) if alphas else b"",
            _chunk(b"IDAT", stream),
            _chunk(b"IEND", b""),
        ]
    )


def _deflated(data: memoryview, level: int) -> Work[bytes]:
    """One zlib stream, from parts that threads compress apart, each knowing what came before it."""

    def compress(part: slice) -> bytes:
        before = data[max(part.start - (1 << zlib.MAX_WBITS), 0) : part.start]
        compressor = zlib.compressobj(level, wbits=-zlib.MAX_WBITS, zdict=before)
        ending = zlib.Z_FINISH if part.stop == len(data) else zlib.Z_SYNC_FLUSH
        return compressor.compress(data[part]) + compressor.flush(ending)

    parts, cost = split_range(len(data), _PART_BYTES), len(data) * _BYTE_COST
    compressed = yield from map_blocks(compress, parts, cost, "Compressing the PNG", None)
    return b"".join([_ZLIB_HEADER, *compressed, struct.pack(">I", zlib.adler32(data))])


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
