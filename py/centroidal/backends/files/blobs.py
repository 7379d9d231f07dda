"""A working file for Pyodide, made of blobs, which the browser moves to disk when they are many."""

import io
from typing import Any

import js
import numpy as np
from pyodide.ffi import to_js


class BlobFile(io.RawIOBase):
    """Written from start to end, then flushed, and then read anywhere."""

    def __init__(self) -> None:
        self._parts: list[Any] = []
        self._position = 0

    def write(self, data: Any) -> int:
        part = js.Uint8Array.new(data.nbytes)
        part.assign(np.frombuffer(data, np.uint8))
        self._parts.append(js.Blob.new(to_js([part])))
        return data.nbytes

    def flush(self) -> None:
        self._parts = [js.Blob.new(to_js(self._parts))]

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset
        return offset

    def readinto(self, buffer: Any) -> int:
        part = self._parts[0].slice(self._position, self._position + len(buffer))
        js.Uint8Array.new(js.FileReaderSync.new().readAsArrayBuffer(part)).assign_to(buffer)
        return len(buffer)
