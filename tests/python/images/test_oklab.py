import numpy as np
import pytest

from centroidal.images.oklab import to_pixels, to_points
from centroidal.images.pixels import OPAQUE, VISIBLE, channels_of
from pictures import oklab

PIXELS = np.random.default_rng(0).integers(VISIBLE, 2**32, 20_001, dtype=np.uint32)


def test_primaries_have_the_published_coordinates():
    white_red_green_blue = np.array([0xFFFFFF, 0xFF, 0xFF00, 0xFF0000], np.uint32) | OPAQUE
    published = [[1, 0, 0], [0.628, 0.225, 0.126], [0.866, -0.234, 0.179], [0.452, -0.032, -0.312]]
    points = to_points(white_red_green_blue, False) + np.array([0.5, 0, 0])
    assert points == pytest.approx(np.array(published), abs=6e-4)


def test_points_match_the_definition():
    pixels = np.concatenate([PIXELS, np.arange(256, dtype=np.uint32) * 0x010101]) | OPAQUE
    expected = oklab(channels_of(pixels)) - [0.5, 0, 0]
    assert np.abs(to_points(pixels, False) - expected).max() < 1e-6


@pytest.mark.parametrize("with_alpha", [False, True])
def test_a_colour_comes_back_from_its_point(with_alpha):
    pixels = PIXELS if with_alpha else PIXELS | OPAQUE
    assert np.array_equal(to_pixels(to_points(pixels, with_alpha)), pixels)
