"""A GPU through the `wgpu` package."""

import functools
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from centroidal.backends.gpu.device import (
    SHARED_MEMORY_BUDGET,
    WAITING,
    DeviceError,
    shader_source,
)
from centroidal.work import Work


@contextmanager
def _failures() -> Iterator[None]:
    import wgpu

    try:
        yield
    except (wgpu.GPUError, wgpu.GPUPipelineError, RuntimeError) as error:
        raise DeviceError(" ".join(str(error).split())) from error


@functools.cache
def _adapter() -> Any:
    import wgpu

    return wgpu.gpu.request_adapter_sync(power_preference="high-performance")


class NativeDevice:
    def __init__(self, adapter: Any) -> None:
        self._device, self._buffers = adapter.request_device_sync(), list[Any]()
        self._pipelines: dict[str, Any] = {}
        self.name, kind = adapter.info["device"], adapter.info["adapter_type"]
        self.is_software = kind == "CPU"
        self.largest_buffer = self._device.limits["max-storage-buffer-binding-size"]
        self.budget = math.inf if kind == "DiscreteGPU" else SHARED_MEMORY_BUDGET

    def allocate(self, size: int, usage: int) -> Work[Any]:
        yield from ()
        try:
            with _failures():
                self._buffers.append(self._device.create_buffer(size=size, usage=usage))
        except DeviceError:
            # `wgpu` may report a lack of memory as any kind of error.
            return None
        return self._buffers[-1]

    def write(self, buffer: Any, values: np.ndarray) -> None:
        with _failures():
            self._device.queue.write_buffer(buffer, 0, values)

    def run(self, shader: str, buffers: Sequence[Any], n_groups: int) -> None:
        device = self._device
        with _failures():
            if shader not in self._pipelines:
                stage = {"module": device.create_shader_module(code=shader_source(shader))}
                self._pipelines[shader] = device.create_compute_pipeline(
                    layout="auto", compute=stage
                )
            pipeline, encoder = self._pipelines[shader], device.create_command_encoder()
            entries = [{"binding": i, "resource": {"buffer": b}} for i, b in enumerate(buffers)]
            layout, work = pipeline.get_bind_group_layout(0), encoder.begin_compute_pass()
            work.set_pipeline(pipeline)
            work.set_bind_group(0, device.create_bind_group(layout=layout, entries=entries))
            work.dispatch_workgroups(n_groups)
            work.end()
            device.queue.submit([encoder.finish()])

    def read(self, buffer: Any, size: int) -> Work[np.ndarray]:
        yield WAITING
        with _failures():
            return np.frombuffer(self._device.queue.read_buffer(buffer, 0, size), np.uint8)

    def close(self) -> None:
        while self._buffers:
            self._buffers.pop().destroy()


def open_device() -> Work[NativeDevice]:
    yield from ()
    try:
        with _failures():
            return NativeDevice(_adapter())
    except ModuleNotFoundError:
        raise DeviceError('wgpu is missing (pip install "centroidal[gpu]")') from None
