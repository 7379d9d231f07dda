import sys

import numpy as np
import pytest

from centroidal import KMeans
from centroidal.backends import choice
from centroidal.backends.gpu import fit as gpu_fit
from centroidal.backends.gpu import passes
from centroidal.backends.gpu.device import DeviceError
from centroidal.support.errors import ClusteringWarning, InputError
from centroidal.work import finish
from gpu_cases import NAMES, altered_device, cramped, lost_at_read, same_on_gpu

POINTS = np.random.default_rng(0).normal(size=(3000, 16)).astype(np.float32)


@pytest.fixture(scope="module")
def gpu():
    try:
        finish(gpu_fit.open_device()).close()
    except DeviceError as error:
        pytest.skip(f"No adapter, not even mesa-vulkan-drivers' software one: {error}")


def fitted(device):
    return KMeans(20, init=POINTS[:20], max_iter=5, device=device).fit(POINTS)


@pytest.mark.parametrize("name", NAMES)
def test_every_step_is_the_processors(gpu, name):
    assert "gpu" in same_on_gpu(name).device


@pytest.mark.parametrize("name", ["float32", "weights", "ties"])
@pytest.mark.parametrize("budget", [0, 40_000, 1e9])
def test_rows_span_many_buffers_and_stream_if_they_must(gpu, name, budget):
    with cramped(budget):
        assert "gpu" in same_on_gpu(name).device


def test_rows_go_up_once_and_few_come_back_as_near_ties(gpu, monkeypatch):
    tied, uploads, usual = [], [], passes.assign
    monkeypatch.setattr(passes, "assign", lambda *a, **k: tied.append(len(a[0])) or usual(*a, **k))
    monkeypatch.setattr(passes.Formats, "rows", lambda _, rows: uploads.append(len(rows)) or rows)
    assert "gpu" in fitted("gpu").device_
    assert sum(uploads) == 3000 and sum(tied) < 30


@pytest.mark.parametrize("count", [1, 2, 3, 8, 9, 10])
def test_a_lost_device_carries_on_on_the_processor(gpu, count):
    with lost_at_read(count):
        result = same_on_gpu("float32")
    assert result.device == "cpu" and "The GPU stopped" in result.warnings[0]


def test_centres_too_many_for_a_buffer(gpu):
    small = altered_device(lambda device: setattr(device, "largest_buffer", 1000))
    with small, pytest.warns(ClusteringWarning, match="too many"):
        assert fitted("gpu").device_ == "cpu"


@pytest.mark.parametrize(
    ("is_software", "seconds", "used"),
    [(True, np.inf, False), (False, np.inf, True), (False, 0, False)],
)
def test_auto_takes_only_a_real_gpu_that_is_faster(gpu, monkeypatch, is_software, seconds, used):
    monkeypatch.setattr(choice, "_WORTH_A_GPU", 0)
    monkeypatch.setattr(gpu_fit.GpuSweep, "_processor_seconds", lambda *_: seconds)
    with altered_device(lambda device: setattr(device, "is_software", is_software)):
        model = fitted("auto")
    assert model.device_.startswith("gpu" if used else "cpu")
    assert model.inertia_ == fitted("cpu").inertia_


def test_without_wgpu(monkeypatch):
    monkeypatch.setitem(sys.modules, "wgpu", None)
    monkeypatch.setattr(choice, "_WORTH_A_GPU", 0)
    with pytest.raises(InputError, match=r"centroidal\[gpu\]"):
        fitted("gpu")
    assert fitted("auto").device_ == "cpu"


def test_natively_no_size_opens_a_gpu_unasked():
    assert not choice._suits_a_gpu(np.broadcast_to(0.0, (10**7, 128)), 1000)
