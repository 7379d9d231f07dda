"""Fits that must be the same on the GPU and the processor. The browser runs this source too."""

import sys
from contextlib import contextmanager

import numpy as np

from centroidal.backends.choice import run_kmeans
from centroidal.backends.gpu import fit as gpu_fit
from centroidal.kmeans.results import Step
from centroidal.kmeans.settings import Settings


def _case(name):
    """Points, weights and settings."""
    rng = np.random.default_rng(len(name))
    normal = rng.normal(size=(1501, 11))
    single = normal.astype(np.float32)
    wild = np.ldexp(normal[:, :3], rng.integers(-1070, 300, (1501, 3)))
    points, weights, k, options = {
        "float32": (single, None, 7, {}),
        "float64, several panels": (normal, None, 300, {}),
        "weights": (single, rng.lognormal(0, 9, 1501) * (rng.random(1501) < 0.9), 5, {}),
        "ties": (rng.integers(-2, 3, (900, 3)).astype(np.float32), None, 9, {}),
        "one decimal": (normal[:, :2].round(1), None, 40, {}),
        "map coordinates": (single[:, :2] * 5 + np.float32([5e5, 5.8e6]), None, 6, {}),
        "two scales": (normal[:, :2] + 1e9 * np.sign(normal[:, 2:3]), None, 6, {}),
        "every exponent": (wild, None, 4, {}),
        "subnormal float32": (single * np.float32(1e-39), None, 3, {}),
        "huge float32": (single * np.float32(5e37), None, 3, {}),
        "far start": (single[:, :1], None, 3, {"init": np.array([[1e60], [-1e40], [1e30]])}),
        "one cluster of zeros": (np.zeros((3, 2), np.float32), None, 1, {}),
        "cosine": (single, None, 5, {"metric": "cosine"}),
        "defaults": (single, None, 4, {"init": "k-means++"}),
    }[name]
    start = {"init": points[:k].astype(np.float64), "max_iter": 6}
    return np.ascontiguousarray(points), weights, Settings(k, **start | options)


NAMES = [
    *("float32", "float64, several panels", "weights", "ties", "one decimal", "map coordinates"),
    *("two scales", "every exponent", "subnormal float32", "huge float32", "far start"),
    *("one cluster of zeros", "cosine", "defaults"),
]


def _history(name, device):
    points, weights, settings = _case(name)
    work, steps = run_kmeans(points, weights, settings, device, watch=True), []
    try:
        while True:
            if isinstance(step := next(work), Step):
                steps.append((step.moved.tolist(), step.n_changed, step.inertia))
    except StopIteration as end:
        result = end.value
    return result, (steps, result.labels.tolist(), result.centers.tolist(), result.inertia)


def same_on_gpu(name):
    """The GPU's result, after checking every step against the processor's."""
    (result, found), expected = _history(name, "gpu"), _history(name, "cpu")[1]
    assert found == expected
    return result


@contextmanager
def altered_device(alter):
    """Each device that is opened is first passed to `alter`."""
    usual = gpu_fit.open_device

    def open_device():
        device = yield from usual()
        alter(device)
        return device

    gpu_fit.open_device = open_device
    try:
        yield
    finally:
        gpu_fit.open_device = usual


def cramped(budget):
    """Buffers of 8 kB, and room for `budget` bytes of rows."""
    return altered_device(lambda device: vars(device).update(largest_buffer=8192, budget=budget))


def _destroy(device):
    if sys.platform == "emscripten":
        device.close()
    else:
        # `wgpu` has no public call that does this.
        from wgpu.backends.wgpu_native._api import libf

        libf.wgpuDeviceDestroy(device._device._internal)


def lost_at_read(count):
    """The device is destroyed just before that read."""

    def alter(device):
        read, reads = device.read, []

        def failing(*given):
            reads.append(given)
            if len(reads) == count:
                _destroy(device)
            return read(*given)

        device.read = failing

    return altered_device(alter)
