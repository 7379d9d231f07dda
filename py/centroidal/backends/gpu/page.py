"""A GPU through the browser's WebGPU."""

from collections.abc import Sequence
from typing import Any

import js
import numpy as np
from pyodide.ffi import JsException, create_proxy, to_js

from centroidal.backends.browser.waiting import awaited, can_wait
from centroidal.backends.gpu.device import (
    COPY_TARGET,
    MAP_READ,
    SHARED_MEMORY_BUDGET,
    WAITING,
    DeviceError,
    shader_source,
)
from centroidal.work import Work

_MAP_TO_READ = 1
# Until it is popped, a scope keeps the first error, which WebGPU would otherwise only log.
_SCOPES = ("validation", "out-of-memory", "internal")


def _wait(promise: Any) -> Work[Any]:
    try:
        return (yield from awaited(promise, WAITING))
    except JsException as error:
        raise DeviceError(error.message) from error


class PageDevice:
    def __init__(self, info: Any, device: Any) -> None:
        self._device, self._pipelines = device, dict[str, Any]()
        self.name = info.description or f"{info.vendor} {info.architecture}".strip() or "WebGPU"
        self.is_software = bool(getattr(info, "isFallbackAdapter", False))
        self.largest_buffer = device.limits.maxStorageBufferBindingSize
        self.budget: float = SHARED_MEMORY_BUDGET
        self._watch()

    def _watch(self) -> None:
        for scope in _SCOPES:
            self._device.pushErrorScope(scope)

    def allocate(self, size: int, usage: int) -> Work[Any]:
        self._device.pushErrorScope("out-of-memory")
        buffer = self._device.createBuffer(size=size, usage=usage)
        return None if (yield from _wait(self._device.popErrorScope())) else buffer

    def write(self, buffer: Any, values: np.ndarray) -> None:
        # Only `getBuffer` is right above the 2 GiB address line. `to_js` is not.
        proxy = create_proxy(values.reshape(-1).view(np.uint8), roundtrip=False)
        view = proxy.getBuffer("u8")
        try:
            self._device.queue.writeBuffer(buffer, 0, view.data)
        finally:
            view.release()
            proxy.destroy()

    def run(self, shader: str, buffers: Sequence[Any], n_groups: int) -> None:
        device = self._device
        if shader not in self._pipelines:
            stage = to_js({"module": device.createShaderModule(code=shader_source(shader))})
            self._pipelines[shader] = device.createComputePipeline(layout="auto", compute=stage)
        pipeline, encoder = self._pipelines[shader], device.createCommandEncoder()
        entries = to_js([{"binding": i, "resource": {"buffer": b}} for i, b in enumerate(buffers)])
        layout, work = pipeline.getBindGroupLayout(0), encoder.beginComputePass()
        work.setPipeline(pipeline)
        work.setBindGroup(0, device.createBindGroup(layout=layout, entries=entries))
        work.dispatchWorkgroups(n_groups)
        work.end()
        device.queue.submit(to_js([encoder.finish()]))

    def read(self, buffer: Any, size: int) -> Work[np.ndarray]:
        device = self._device
        copy = device.createBuffer(size=size, usage=MAP_READ | COPY_TARGET)
        encoder = device.createCommandEncoder()
        encoder.copyBufferToBuffer(buffer, 0, copy, 0, size)
        device.queue.submit(to_js([encoder.finish()]))
        pending = to_js([*(device.popErrorScope() for _ in _SCOPES), copy.mapAsync(_MAP_TO_READ)])
        self._watch()
        for error in (yield from _wait(js.Promise.all(pending))):
            if error:
                raise DeviceError(error.message)
        values = np.empty(size, np.uint8)
        js.Uint8Array.new(copy.getMappedRange()).assign_to(values)
        copy.destroy()
        return values

    def close(self) -> None:
        self._device.destroy()


def open_device() -> Work[PageDevice]:
    if not (hasattr(js.navigator, "gpu") and can_wait()):
        raise DeviceError("this browser lacks WebGPU, or JavaScript Promise Integration")
    adapter = yield from _wait(js.navigator.gpu.requestAdapter(powerPreference="high-performance"))
    if not adapter:
        raise DeviceError("the browser offers none")
    return PageDevice(adapter.info, (yield from _wait(adapter.requestDevice())))
