import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from centroidal.learn.experiment import Experiment
from centroidal.learn.presets import PRESETS
from centroidal.learn.runs import run_seeds
from centroidal.learn.scenario import OUTLIER, SHAPES, UNGROUPED, Scenario, generate, group_sizes
from centroidal.support.errors import InputError


def test_the_outlier_preset_is_the_articles(data):
    published = np.loadtxt(data / "depot-demo-preset.csv", delimiter=",", skiprows=1)
    sample = Experiment(**PRESETS["outliers"].values).sample
    np.testing.assert_allclose(sample.points, published[:, :2], rtol=0, atol=1e-13)
    assert list(sample.truth) == list(published[:, 2])


def test_run_seeds_are_the_articles():
    assert run_seeds(2) == run_seeds(81)[:2] == [1016164991, 1099128568]


def test_three_unequal_moons_follow_the_formula():
    rng, expected = np.random.default_rng(5), []
    angles = 2 * np.pi * np.arange(3) / 3 + rng.uniform(-0.1, 0.1, 3)
    for angle, size, noise in zip(angles, (30, 10, 10), (1.5, 0.7, 0.7), strict=True):
        arc = np.exp(1j * angle) * (6.5 - 2.5 * np.exp(1j * rng.uniform(0, np.pi, size)))
        expected.append(np.c_[arc.real, arc.imag] + rng.normal(0, 0.75 * 0.2 * noise, (size, 2)))
    sample = generate(Scenario("moons", 50, 3, 0.2, imbalance=0.5, seed=5))
    np.testing.assert_allclose(sample.points, np.concatenate(expected), atol=1e-13)


def test_sizes_round_half_to_even():
    assert group_sizes(150, 5, 0.9) == [101, 12, 12, 12, 13]
    assert group_sizes(42, 4, 0) == [10, 10, 10, 12]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.sampled_from(list(SHAPES)), st.integers(20, 60), st.integers(1, 12), st.floats(0, 1))
def test_every_group_has_points(shape, n, groups, imbalance):
    truth = generate(Scenario(shape, n, groups, imbalance=imbalance, outliers=2)).truth
    assert len(truth) == n + 2
    assert set(truth) == {OUTLIER, *([UNGROUPED] if shape == "uniform" else range(groups))}


def test_edits_erase_paint_and_replace_outliers():
    plain = Experiment(outliers=3).sample
    x, y = plain.points[0]
    edited = Experiment(outliers=1, erased=f"{x},{y},1e-9", painted="1,2", strays="30,40").sample
    assert edited.points.tolist() == [*plain.points[1:300].tolist(), [1, 2], [30, 40]]
    assert list(edited.truth[-2:]) == [UNGROUPED, OUTLIER]


@pytest.mark.parametrize("text", ["1", "1,x", "1,nan", "1,1e99", "1;2", ",", "0," * 10_001 + "0"])
def test_bad_places_are_refused(text):
    with pytest.raises(InputError, match=r"painted is .* Give 2 numbers"):
        Experiment(painted=text).points  # noqa: B018
