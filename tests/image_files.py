"""Image files as cameras and editors save them, each with the pixels that it should show."""

import io
import struct
import zlib

import numpy as np
from PIL import Image, ImageCms

LEVELS = np.random.default_rng(0).integers(0, 256, (12, 20, 4), dtype=np.uint8)
OPAQUE = LEVELS | np.array([0, 0, 0, 255], np.uint8)
GREY = OPAQUE[..., [0, 0, 0, 3]]
# Display P3's primaries, as columns, in the D50 XYZ of ICC profiles; then sRGB's.
P3 = np.array([[0.5151, 0.2920, 0.1571], [0.2412, 0.6922, 0.0666], [-0.0011, 0.0419, 0.7841]])
SRGB = np.array([[0.4361, 0.3851, 0.1431], [0.2225, 0.7169, 0.0606], [0.0139, 0.0971, 0.7141]])


def saved(levels, format="PNG", **options):
    image = levels if isinstance(levels, Image.Image) else Image.fromarray(levels)
    image.save(stream := io.BytesIO(), format, **options)
    return stream.getvalue()


def png_of(width, height, depth, colour_type, rows, *extras):
    chunks = [
        (b"IHDR", struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)),
        *extras,
        (b"IDAT", zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows))),
        (b"IEND", b""),
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        for kind, body in chunks
    )


def profile(primaries=None):
    """sRGB's profile, with other primaries if they are given."""
    data = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    for tag, xyz in zip((b"rXYZ", b"gXYZ", b"bXYZ"), () if primaries is None else primaries.T):  # noqa: B905
        (place,) = struct.unpack_from(">I", data, data.index(tag) + 4)
        struct.pack_into(">3i", data, place + 8, *np.rint(xyz * 65536).astype(int))
    return bytes(data)


def encoded(light, alpha=OPAQUE):
    light = light.clip(0, 1)
    levels = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.dstack([np.rint(255 * levels), alpha[..., 3]])


def turned(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


def samples():
    """For each name: the file, its pixels, and by how many levels a decoder may differ."""
    level = LEVELS[..., :3] / 255
    light = np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)
    in_srgb = light @ (np.linalg.inv(SRGB) @ P3).T
    deep = (LEVELS.astype(np.uint16) << 8 | LEVELS[::-1]).astype(">u2")
    indexed = Image.fromarray(LEVELS[..., 0] % 20)
    indexed.putpalette(LEVELS[0].tobytes(), "RGBA")
    blocks = GREY[:2, :3].repeat(8, axis=0).repeat(8, axis=1)
    keyed = OPAQUE.copy()
    keyed[0, 0, 3] = 0
    return {
        "rgb.png": (saved(OPAQUE[..., :3]), OPAQUE, 0),
        "rgba.png": (saved(LEVELS), LEVELS, 0),
        "grey.png": (saved(LEVELS[..., 0]), GREY, 0),
        "grey-alpha.png": (saved(LEVELS[..., [0, 3]]), LEVELS[..., [0, 0, 0, 3]], 0),
        "one-bit.png": (saved(LEVELS[..., 0] > 127), (GREY > 127) * 255, 0),
        "indexed.png": (saved(indexed), LEVELS[0][LEVELS[..., 0] % 20], 0),
        "colour-key.png": (
            saved(OPAQUE[..., :3], transparency=tuple(LEVELS[0, 0, :3].tolist())),
            keyed,
            0,
        ),
        "grey-16.png": (png_of(20, 12, 16, 0, deep[..., 0]), GREY, 0),
        "grey-alpha-16.png": (
            png_of(20, 12, 16, 4, deep[..., [0, 3]]),
            LEVELS[..., [0, 0, 0, 3]],
            0,
        ),
        "rgba-16.png": (png_of(20, 12, 16, 6, deep), LEVELS, 0),
        "srgb-profile.png": (saved(LEVELS, icc_profile=profile()), LEVELS, 0),
        "broken-profile.png": (saved(LEVELS, icc_profile=b"nonsense" * 30), LEVELS, 0),
        "p3.png": (saved(LEVELS, icc_profile=profile(P3)), encoded(in_srgb, LEVELS), 2),
        "usual-gamma.png": (
            png_of(20, 12, 8, 6, LEVELS, (b"gAMA", struct.pack(">I", 45455))),
            LEVELS,
            0,
        ),
        "linear.png": (
            png_of(20, 12, 8, 6, OPAQUE, (b"gAMA", struct.pack(">I", 100_000))),
            encoded(level),
            1,
        ),
        "turned.png": (saved(OPAQUE, exif=turned(8)), np.rot90(OPAQUE), 0),
        "turned.jpg": (
            saved(blocks[..., :3], "JPEG", quality=100, exif=turned(6)),
            np.rot90(blocks, -1),
            1,
        ),
        "cmyk.jpg": (
            saved(Image.fromarray(blocks).convert("CMYK"), "JPEG", quality=100),
            blocks,
            1,
        ),
        "lossless.webp": (saved(LEVELS, "WEBP", lossless=True, exact=True), LEVELS, 0),
        "png-named.jpg": (saved(LEVELS), LEVELS, 0),
    }


def refusals():
    """For each name: a file that must be refused, and words of the message."""
    noise = np.random.default_rng(0).integers(0, 256, (200, 200, 3), dtype=np.uint8)
    flipped = bytearray(saved(noise))
    flipped[5000] ^= 1
    return {
        "empty.png": (b"", "not a PNG, JPEG or WebP"),
        "table.png": (b"a,b\n1,2\n", "not a PNG, JPEG or WebP"),
        "cut.png": (saved(noise)[:60_000], "damaged"),
        "cut.jpg": (saved(noise, "JPEG")[:9000], "damaged"),
        "cut.webp": (saved(noise, "WEBP")[:9000], "damaged"),
        "flipped.png": (bytes(flipped), "damaged"),
        "large.png": (png_of(13_000, 13_000, 8, 6, []), "megapixels"),
        "vast.png": (png_of(60_000, 60_000, 8, 6, []), "megapixels"),
    }
