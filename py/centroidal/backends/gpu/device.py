"""The little of WebGPU that a sweep needs. `native` and `page` each provide it."""

from collections.abc import Sequence
from importlib import resources
from typing import Any, Protocol

import numpy as np

from centroidal.work import Progress, Work

# From the WebGPU standard's GPUBufferUsage.
MAP_READ, COPY_SOURCE, COPY_TARGET, UNIFORM, STORAGE = 0x1, 0x4, 0x8, 0x40, 0x80
WAITING = Progress("Assigning rows on the GPU")
# Where the GPU shares the machine's memory, it would take all of it before it refused any.
SHARED_MEMORY_BUDGET = 2 << 30


class DeviceError(Exception):
    """There is no GPU, or it cannot go on. The message completes "The GPU cannot be used: "."""


class Device(Protocol):
    name: str
    is_software: bool
    largest_buffer: int
    budget: float  # the most bytes of rows to keep on it

    def allocate(self, size: int, usage: int) -> Work[Any]:
        """A buffer of zeros, or None if there is no room."""

    def write(self, buffer: Any, values: np.ndarray) -> None:
        """Queue a copy of a contiguous array to the buffer's start."""

    def run(self, shader: str, buffers: Sequence[Any], n_groups: int) -> None:
        """Queue a shader, with `buffers` as its bindings."""

    def read(self, buffer: Any, size: int) -> Work[np.ndarray]:
        """The first `size` bytes, as uint8, once all that is queued has run."""

    def close(self) -> None:
        """Free every buffer."""


def shader_source(name: str) -> str:
    return (resources.files(__package__) / f"{name}.wgsl").read_text(encoding="utf-8")
