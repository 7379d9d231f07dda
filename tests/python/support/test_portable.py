import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from centroidal.support.kernels import portable

RNG = np.random.default_rng(0)
WIDE = np.ldexp(RNG.uniform(0.5, 1, 20_000), RNG.integers(-1073, 1024, 20_000))
UNIT = np.r_[RNG.uniform(-1, 1, 20_000), 1 - 0.5 ** np.arange(54), 0.5 ** np.arange(200)]
ANGLES = np.r_[UNIT * 7, UNIT * 1e5, np.arange(-8, 9) * np.pi / 2]


@pytest.mark.parametrize(
    ("ours", "reference", "values"),
    [
        (portable.log, np.log, np.r_[WIDE, UNIT + 1.5, 0, -1, np.inf, np.nan]),
        (portable.exp, np.exp, np.r_[UNIT, UNIT * 750, -np.inf, np.inf, np.nan]),
        (portable.asin, np.arcsin, np.r_[UNIT, -1, 2, np.nan]),
        (portable.sin, np.sin, np.r_[ANGLES, np.inf, np.nan]),
        (portable.cos, np.cos, ANGLES),
    ],
)
def test_agrees_with_the_maths_library(ours, reference, values):
    with np.errstate(all="ignore"):
        assert_allclose(ours(values), reference(values), rtol=7e-16, atol=1e-323)


def test_atan2_in_every_quadrant_and_on_the_axes():
    corners = np.array([-1, -0.0, 0.0, 1])
    y = np.r_[UNIT, np.repeat(corners, 4)]
    x = np.r_[RNG.permutation(UNIT), np.tile(corners, 4)]
    assert_allclose(portable.atan2(y, x), np.arctan2(y, x), rtol=9e-16)


def test_a_place_has_one_vector_however_it_is_written():
    vectors = portable.unit_vectors([90, 90, 12.5, 12.5], [0, 77, 180, -180])
    assert vectors[0].tobytes() == vectors[1].tobytes()
    assert vectors[2].tobytes() == vectors[3].tobytes()
    assert_array_equal(vectors[0], [0, 0, 1])


def test_coordinates_undo_unit_vectors():
    places = RNG.uniform(-89, 89, 1000), RNG.uniform(-180, 180, 1000)
    assert_allclose(portable.coordinates(3 * portable.unit_vectors(*places)), places, atol=1e-12)
