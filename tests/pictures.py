"""Images for tests and benchmarks, and OKLab written plainly from its definition."""

import numpy as np
from PIL import Image, ImageDraw
from sklearn.datasets import load_sample_image

CONES = [
    [0.4122214708, 0.5363325363, 0.0514459929],
    [0.2119034982, 0.6806995451, 0.1073969566],
    [0.0883024619, 0.2817188376, 0.6299787005],
]
LAB = [
    [0.2104542553, 0.7936177850, -0.0040720468],
    [1.9779984951, -2.4285922050, 0.4505937099],
    [0.0259040371, 0.7827717662, -0.8086757660],
]
BRAND = ["#0072b2", "#e69f00", "#009e73", "#882255", "#222222"]


def oklab(colours):
    level = np.arange(256) / 255
    light = np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)
    return np.cbrt(light[np.asarray(colours)[..., :3]] @ np.transpose(CONES)) @ np.transpose(LAB)


def oklab_error(before, after):
    """The mean squared distance, averaged over a black and a white background."""
    first, second = (rgba[..., 3:] / 255 for rgba in (before, after))
    on_black = oklab(before) * first - oklab(after) * second
    on_white = on_black + (second - first) * [1, 0, 0]
    return (np.square(on_black).sum() + np.square(on_white).sum()) / (2 * first.size)


def psnr(before, after):
    first, second = (rgba[..., :3] * (rgba[..., 3:] / 255) for rgba in (before, after))
    squared = np.square(first - second).mean()
    return 10 * np.log10(255**2 / squared) if squared else np.inf


def photograph(name="china.jpg", stride=1):
    rgb = load_sample_image(name)[::stride, ::stride]
    return np.dstack([rgb, np.full(rgb.shape[:2], 255, np.uint8)])


def artwork(width=300, height=200, background="white", n_shapes=24, seed=0):
    """Flat shapes in the brand's colours, with smooth edges."""
    random = np.random.default_rng(seed)
    large = Image.new("RGBA", (4 * width, 4 * height), background)
    draw = ImageDraw.Draw(large)
    for number in range(n_shapes):
        x, y, radius = random.random(3) * [4 * width, 4 * height, height / 2] + [0, 0, 20]
        colour = BRAND[number % len(BRAND)]
        if number % 2:
            draw.circle((x, y), radius, colour)
        else:
            draw.regular_polygon((x, y, radius), 3 + number % 4, 17 * number, colour)
    return np.asarray(large.reduce(4))
