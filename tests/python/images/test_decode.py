import numpy as np
import pytest

from centroidal.images.formats import decode
from centroidal.images.pixels import channels_of
from centroidal.support.errors import InputError
from image_files import refusals, samples

SAMPLES, REFUSALS = samples(), refusals()


@pytest.mark.parametrize("name", SAMPLES)
def test_files_are_read_upright_and_in_srgb(name, tmp_path, monkeypatch):
    monkeypatch.setattr(decode, "_STRIP", 100)
    content, expected, tolerance = SAMPLES[name]
    (tmp_path / name).write_bytes(content)
    found = channels_of(decode.read_pixels(tmp_path / name))
    assert found.shape == expected.shape
    assert np.abs(found.astype(int) - expected).max() <= tolerance


@pytest.mark.parametrize("name", REFUSALS)
def test_bad_files_are_refused_by_name(name, tmp_path):
    content, message = REFUSALS[name]
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name} .*{message}"):
        decode.read_pixels(tmp_path / name)


@pytest.mark.parametrize("name", ["indexed.png", "p3.png", "turned.jpg", "lossless.webp"])
def test_any_damage_gives_pixels_or_a_message(name, tmp_path):
    random, path, outcomes = np.random.default_rng(0), tmp_path / name, set()
    for _ in range(150):
        content = np.frombuffer(SAMPLES[name][0], np.uint8).copy()
        content[random.integers(len(content), size=2)] = random.integers(256, size=2)
        path.write_bytes(content[: random.choice([len(content), random.integers(len(content))])])
        try:
            outcomes.add(decode.read_pixels(path).dtype.name)
        except InputError:
            outcomes.add("refused")
    assert "refused" in outcomes and outcomes <= {"refused", "uint32"}
