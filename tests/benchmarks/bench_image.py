"""Colour reduction beside libimagequant, the library behind pngquant. Neither dithers."""

import harness  # isort: skip

import sys
import tempfile
from importlib.metadata import distribution
from pathlib import Path

import imagequant
import numpy as np
from harness import CENTROIDAL, FULL, duration, measured, ratio, side_by_side, table, timed
from PIL import Image, ImageDraw, ImageFont

from centroidal import reduce_colours
from centroidal.images.formats.png import write_png
from centroidal.work import finish
from pictures import artwork, oklab_error, photograph, psnr

COUNTS = (8, 16, 64, 256)
PHOTOGRAPHS = ["astronaut.png", "chelsea.png", "coffee.png", "ihc.png", "rocket.jpg", "camera.png"]
# Nothing was tuned on these.
PHOTOGRAPHS += ["motorcycle_left.png", "hubble_deep_field.jpg", "coins.png"]
PHOTOGRAPHS += ["retina.jpg", "moon.png", "grass.png"] if FULL else []
# What a user of libimagequant runs to do the command's job.
PEER_COMMAND = """
import sys, imagequant
from PIL import Image
image = Image.open(sys.argv[1]).convert("RGBA")
indices, palette = imagequant.quantize_raw_rgba_bytes(image.tobytes(), *image.size, 0.0, 16)
result = Image.frombytes("P", image.size, indices)
result.putpalette(palette[:64], "RGBA")
result.save(sys.argv[2])
"""


def stock(name):
    path = distribution("scikit-image").locate_file(f"skimage/data/{name}")
    return np.asarray(Image.open(path).convert("RGBA"))


def poster():
    image = Image.fromarray(artwork(1200, 800, "#fbf7ee", 40, seed=1))
    for line in range(16):
        font, colour = ImageFont.load_default(18 + 3 * line), f"hsl({47 * line}, 70%, 35%)"
        ImageDraw.Draw(image).text((30, 48 * line), "Fast, exact k-means " * 3, colour, font)
    return np.asarray(image)


def camera_picture(width, height):
    """Four photographs side by side, enlarged, with a sensor's noise."""
    parts = [photograph(), stock("coffee.png"), stock("astronaut.png"), photograph("flower.jpg")]
    halves = [np.asarray(Image.fromarray(part).resize((width // 2, height // 2))) for part in parts]
    pixels = np.vstack([np.hstack(halves[:2]), np.hstack(halves[2:])])
    noise = np.random.default_rng(0).integers(-3, 4, (height // 10, width, 3), np.int16)
    for strip in pixels.reshape(10, -1, width, 4):
        strip[..., :3] = (strip[..., :3] + noise).clip(0, 255)
    return pixels


def race(pixels, k):
    content, (height, width) = pixels.tobytes(), pixels.shape[:2]
    contenders = {
        "ours": lambda: reduce_colours(pixels, k),
        "peer": lambda: imagequant.quantize_raw_rgba_bytes(content, width, height, 0.0, k),
    }
    return side_by_side(contenders, repeats=3, budget=1.0 if FULL else 0.15).values()


def judged(pixels, indices, palette):
    """Error, PSNR and file size, with one judge and one PNG writer for both."""
    size = len(finish(write_png(indices, palette[: int(indices.max()) + 1])))
    return oklab_error(pixels, palette[indices]), psnr(pixels, palette[indices]), size


def compare(title, images):
    errors, speeds = [], []

    def rows():
        for name, pixels in images.items():
            for k in COUNTS:
                ours, peer = race(pixels, k)
                indices = np.frombuffer(peer.result[0], np.uint8).reshape(pixels.shape[:2])
                theirs = judged(pixels, indices, np.uint8(peer.result[1]).reshape(-1, 4))
                mine = judged(pixels, ours.result.indices, ours.result.palette)
                # Where the image has at most k colours, neither has any error.
                errors.extend([mine[0] / theirs[0]] if theirs[0] else [])
                speeds.append(peer.seconds / ours.seconds)
                yield [
                    *(name, k, f"{errors[-1]:.2f}" if theirs[0] else f"{mine[0]:g} / 0"),
                    f"{mine[1]:.1f} / {theirs[1]:.1f}",
                    f"{mine[2] / 1000:.1f} / {theirs[2] / 1000:.1f}",
                    f"{duration(ours.seconds)} / {duration(peer.seconds)}",
                    ratio(peer.seconds, ours.seconds),
                ]

    columns = ["image", "k", "OKLab error ratio", "RGB PSNR, dB", "PNG, kB", "time", "speed-up"]
    table(title, columns, rows(), "Pairs are Centroidal / libimagequant. Pixels to indexed pixels.")
    print(
        f"\nError ratio: mean {np.mean(errors):.3f}, worst {max(errors):.3f}. "
        f"Speed-up: median {np.median(speeds):.1f}x, worst {min(speeds):.1f}x."
    )


def growth(pictures):
    for pixels in pictures:
        ours, peer = race(pixels, 16)
        extras = [
            timed(lambda: reduce_colours(pixels, **mode), 2, 0.2).seconds
            for mode in ({"dither": True}, {"position_weight": 1})
        ]
        yield [
            f"{pixels.shape[1]} x {len(pixels)}",
            *map(duration, (ours.seconds, peer.seconds)),
            ratio(peer.seconds, ours.seconds),
            *map(duration, extras),
        ]


def commands(paths):
    for path in paths:
        out = path.with_name("out.png")
        ours = measured([*CENTROIDAL, "palette", path, "-k", 16, "--out", out])
        peer = measured([sys.executable, "-c", PEER_COMMAND, path, out])
        yield [path.stem, *(f"{duration(u.seconds)}, {u.peak_mib:.0f} MiB" for u in (ours, peer))]


def until_shown(page, act):
    """Seconds from an input event until the frame that shows a preview, the result and the file."""
    page.evaluate("""() => {
        const view = document.querySelector(".view[data-view=image]");
        window.marks = {};
        addEventListener("input", () => { marks.start = performance.now(); }, { once: true });
        window.observer?.disconnect();
        window.observer = new MutationObserver(() => {
            const stage = view.dataset.shows;
            requestAnimationFrame(() => { marks[stage] ??= performance.now(); });
        });
        observer.observe(view, { attributeFilter: ["data-shows"] });
    }""")
    with harness.longest_block(page) as longest:
        act()
        page.wait_for_function("marks.file", polling=100)
        page.wait_for_selector("html[data-work=idle]", state="attached")
    marks = page.evaluate("marks")
    stages = [marks.get("preview", marks["result"]), marks["result"], marks["file"]]
    times = [duration((mark - marks["start"]) / 1000) for mark in stages]
    return [*times, duration(longest[0]) if longest[0] else "under 50 ms"]


def in_the_page(paths):
    with harness.site() as site:
        page = site.app("image")
        page.wait_for_selector("html[data-work=idle]", state="attached")
        chooser, slider = page.locator("input[type=file]"), page.locator("input[name=k]")
        for path in paths:
            acts = {f"open {path.stem}, k = 16": lambda path=path: chooser.set_input_files(path)}
            acts |= {f"slide to k = {k}": lambda k=k: slider.fill(f"{k}") for k in (256, 64, 16)}
            for name, act in acts.items():
                yield [name, *until_shown(page, act), f"{harness.heap_mib(page):.0f}"]


def main():
    photographs = {name.partition(".")[0]: stock(name) for name in PHOTOGRAPHS}
    photographs |= {"china": photograph(), "flower": photograph("flower.jpg")}
    flat = {"logo": stock("logo.png"), "poster": poster(), "shapes": artwork(800, 600)}
    flat |= {"cut-out": artwork(800, 600, (0, 0, 0, 0)), "phantom": stock("phantom.png")}
    for pixels in (*flat.values(), photographs["camera"]):  # compiles
        reduce_colours(pixels[::4, ::4], 4, dither=True)
    compare("Palettes of photographs", photographs)
    compare("Palettes of flat artwork", flat)

    sizes = [(64, 60), (1264, 940), (4000, 3000), *([(12_000, 9000)] if FULL else [])]
    pictures = [camera_picture(*size) for size in sizes]
    columns = ["pixels", "Centroidal", "libimagequant", "speed-up", "dithered", "by position"]
    table("Palettes: growth with size, at k = 16", columns, growth(pictures))
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{width} x {height}.jpg") for width, height in sizes[1:]]
        for path, pixels in zip(paths, pictures[1:], strict=True):
            Image.fromarray(pixels[..., :3]).save(path, quality=92)
        columns = ["JPEG", "centroidal palette", "Pillow and libimagequant"]
        table("Palettes: the command, from file to file", columns, commands(paths))
        columns = ["action", "preview", "every pixel", "PNG ready", "longest block", "heap, MiB"]
        table("Palettes: the page", columns, in_the_page(paths[:2]), "Decoding is included.")


if __name__ == "__main__":
    main()
