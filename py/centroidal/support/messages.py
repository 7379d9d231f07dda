"""Values as they cross a boundary: strict JSON, with arrays either beside it or as lists."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from pathlib import PurePath
from typing import Any

import numpy as np

# The element types that JavaScript's typed arrays hold as ordinary numbers.
_TYPED = {np.dtype(code) for code in ("i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8")}


def plain(value: Any, on_array: Callable[[np.ndarray], Any] | None = None) -> Any:
    """`value` in JSON's own types. NaN and infinity, which JSON lacks, become None.

    Numeric arrays and bytes become lists, or whatever `on_array` makes of them.
    """
    match value:
        case float():
            return float(value) if math.isfinite(value) else None
        case None | str() | int():
            return value
        case bytes() | bytearray() | memoryview():
            return plain(np.frombuffer(value, np.uint8), on_array)
        case np.ndarray() if on_array and value.ndim and value.dtype.kind in "biuf":
            return on_array(value)
        case np.ndarray() | np.generic():
            return plain(value.tolist(), on_array)
        case Mapping():
            return {str(key): plain(item, on_array) for key, item in value.items()}
        case tuple() if hasattr(value, "_asdict"):
            return plain(value._asdict(), on_array)
        case list() | tuple() | range():
            return [plain(item, on_array) for item in value]
        case PurePath():
            return str(value)
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name), on_array) for field in fields(value)}
    raise TypeError(f"{type(value).__name__} has no JSON form")


def pack(value: Any) -> tuple[str, list[np.ndarray]]:
    """JSON in which each array is `{"$array": index}`, and those arrays, flat and row-major."""
    arrays: list[np.ndarray] = []

    def set_aside(array: np.ndarray) -> dict[str, int]:
        fallback = np.uint8 if array.dtype == bool else np.float64
        dtype = array.dtype if array.dtype in _TYPED else fallback
        arrays.append(np.ascontiguousarray(array, dtype).reshape(-1))
        return {"$array": len(arrays) - 1}

    return json.dumps(plain(value, set_aside), separators=(",", ":")), arrays


def unpack(text: str, arrays: Sequence[np.ndarray]) -> Any:
    """The reverse of `pack`. A request may also hold NaN or infinity, for its task to refuse."""

    def put_back(item: dict[str, Any]) -> Any:
        match item:
            case {"$array": int(index), **rest} if not rest:
                return arrays[index]
            case {"$number": "NaN" | "Infinity" | "-Infinity" as word, **rest} if not rest:
                return float(word)
        return item

    return json.loads(text, object_hook=put_back)
