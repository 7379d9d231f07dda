"""A fit whose passes over all rows run on the GPU, and carry on on the processor if it fails."""

import dataclasses
import functools
import time
from typing import Any

import numpy as np

from centroidal.backends.gpu.device import Device, DeviceError
from centroidal.backends.gpu.passes import Passes
from centroidal.kmeans.fit import fit_kmeans
from centroidal.kmeans.results import Clustering
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sweeps import LabelledSweep, MakeSweep
from centroidal.kmeans.tally import Cost, Tally, measure_rows
from centroidal.rows.assign import nearest
from centroidal.rows.checks import Extent
from centroidal.support.compiler.target import IN_PYODIDE
from centroidal.support.errors import InputError
from centroidal.work import Work

# The processor skips most distances in later rounds, so the GPU must win a full pass by this much.
_LEAD = 2.0
_RACED_PRODUCTS = 1 << 28


class GpuSweep:
    """With `races`, the GPU is left if it proves slow. Time never changes the result."""

    def __init__(
        self,
        device: Device,
        on_processor: MakeSweep,
        races: bool,
        points: np.ndarray,
        weights: np.ndarray | None,
        n_clusters: int,
        algorithm: str,
        n_threads: int | None,
        *,
        extent: Extent,
    ) -> None:
        self._device, self._points, self._weights, self._races = device, points, weights, races
        self._passes = Passes(device, points, weights, n_clusters, extent, n_threads)
        self._n_threads = n_threads
        self._make_successor = functools.partial(
            on_processor, points, weights, n_clusters, algorithm, n_threads, extent=extent
        )
        self._centers: np.ndarray | None = None
        self._labels: np.ndarray | None = None
        self.successor: LabelledSweep | None = None
        self.failure: str | None = None

    def _hand_over(self, failure: DeviceError | None) -> Work[LabelledSweep]:
        """Repeating the last assignment gives the processor the labels that the GPU had."""
        self._device.close()
        self.failure = None if failure is None else str(failure)
        self.successor = self._make_successor()
        if self._centers is not None:
            yield from self.successor.assign(self._centers)
        return self.successor

    def _processor_seconds(self, centers: np.ndarray) -> float:
        """For a full pass, judged by a few rows."""
        rows, seconds = self._points[: max(1024, _RACED_PRODUCTS // centers.size)], []
        for _ in range(2):
            started = time.perf_counter()
            nearest(rows, centers, self._n_threads)
            seconds.append(time.perf_counter() - started)
        return min(seconds) * len(self._points) / len(rows)

    def assign(self, centers: np.ndarray) -> Work[Tally]:
        if self.successor:
            return (yield from self.successor.assign(centers))
        started, is_warm = time.perf_counter(), self._centers is not None
        try:
            tally = yield from self._passes.assign(centers)
        except DeviceError as error:
            return (yield from (yield from self._hand_over(error)).assign(centers))
        self._centers, self._labels = centers, None
        if self._races and is_warm:
            self._races = False
            if (time.perf_counter() - started) * _LEAD > self._processor_seconds(centers):
                yield from self._hand_over(None)
        return tally

    def read_labels(self) -> Work[np.ndarray]:
        if self.successor:
            return (yield from self.successor.read_labels())
        if self._labels is None:
            try:
                self._labels = yield from self._passes.read_labels()
            except DeviceError as error:
                return (yield from (yield from self._hand_over(error)).read_labels())
        return self._labels

    def measure(self, centers: np.ndarray, n_farthest: int = 0) -> Work[Cost]:
        """On the processor, because WGSL has no float64."""
        if self.successor:
            return (yield from self.successor.measure(centers, n_farthest))
        labels = yield from self.read_labels()
        return (
            yield from measure_rows(
                self._points, self._weights, labels, centers, n_farthest, self._n_threads
            )
        )


def open_device() -> Work[Device]:
    if IN_PYODIDE:
        from centroidal.backends.gpu import page

        return (yield from page.open_device())
    from centroidal.backends.gpu import native

    return (yield from native.open_device())


def fit_on_gpu(
    points: Any,
    weights: Any,
    settings: Settings,
    watch: bool,
    on_processor: MakeSweep,
    required: bool,
) -> Work[Clustering]:
    """Unless it is `required`, the GPU is used only if there is a real one and it is faster."""
    try:
        device = yield from open_device()
    except DeviceError as error:
        if required:
            raise InputError(
                f"The GPU cannot be used: {error}. Use device 'cpu'.", "device"
            ) from None
        return (yield from fit_kmeans(points, weights, settings, watch, on_processor))
    sweeps: list[GpuSweep] = []

    def make_sweep(*given: Any, extent: Extent) -> LabelledSweep:
        if device.is_software and not required:
            return on_processor(*given, extent=extent)
        sweeps.append(GpuSweep(device, on_processor, not required, *given, extent=extent))
        return sweeps[-1]

    try:
        result = yield from fit_kmeans(points, weights, settings, watch, make_sweep)
    finally:
        device.close()
    if sweeps and not sweeps[-1].successor:
        kind = "software gpu" if device.is_software else "gpu"
        return dataclasses.replace(result, device=f"{kind} ({device.name})")
    notes = [
        f"The GPU stopped ({sweep.failure}), so the processor finished, with the same result."
        for sweep in sweeps
        if sweep.failure
    ]
    return dataclasses.replace(result, warnings=(*result.warnings, *notes))
