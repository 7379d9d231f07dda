"""The shaders, driven from Pyodide, on Chromium's software adapter."""

from pathlib import Path

import numpy as np
import pytest

import gpu_cases


@pytest.fixture(scope="module")
def in_page(runtime):
    source = Path(gpu_cases.__file__).read_text(encoding="utf-8")
    runtime.python(f"gpu_cases = {{}}\nexec({source!r}, gpu_cases)")
    return lambda code: runtime.python(f"exec({code!r}, gpu_cases)\ngpu_cases['answer']")


@pytest.mark.parametrize("name", gpu_cases.NAMES)
def test_every_step_is_the_processors(in_page, name):
    assert in_page(f"answer = same_on_gpu({name!r}).device").startswith("software gpu")


def test_rows_stream_through_small_buffers(in_page):
    assert "gpu" in in_page("with cramped(30_000): answer = same_on_gpu('weights').device")


@pytest.mark.parametrize("count", [1, 5])
def test_a_lost_device_carries_on_on_the_processor(in_page, count):
    code = f"with lost_at_read({count}): answer = same_on_gpu('float32').warnings[0]"
    assert "The GPU stopped" in in_page(code)


def test_fit_says_which_device_ran_and_never_picks_a_software_one(runtime):
    points = np.random.default_rng(0).normal(size=(1 << 16, 32)).astype(np.float32)
    large = {"points": points, "init": points[:1024], "n_clusters": 1024, "max_iter": 1}
    assert runtime.call("fit", large | {"n_features": 32})["device"] == "cpu"
    small = {"points": points[:500], "n_features": 32, "n_clusters": 3}
    on_gpu, usual = runtime.call("fit", small | {"device": "gpu"}), runtime.call("fit", small)
    assert "gpu" in on_gpu["device"] and on_gpu["inertia"] == usual["inertia"]
