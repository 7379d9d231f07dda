"""The arrays that kernels take. Every array is C-contiguous; the suffix gives its rank."""

from typing import Annotated

import numpy as np

# All `Real` arrays of one call share a type, float32 or float64.
REAL, STORED = "real", "stored"
NARROW = ("float16", "int8", "uint8")
# These may natively be `NARROW` too, which `at` and `load` read as float32, and nothing else reads.
Stored = Annotated[np.ndarray, STORED, 1]
Storedx2 = Annotated[np.ndarray, STORED, 2]
Real = Annotated[np.ndarray, REAL, 1]
Realx2 = Annotated[np.ndarray, REAL, 2]
Realx3 = Annotated[np.ndarray, REAL, 3]

F32 = Annotated[np.ndarray, "float32", 1]
F32x2 = Annotated[np.ndarray, "float32", 2]
F32x3 = Annotated[np.ndarray, "float32", 3]
F64 = Annotated[np.ndarray, "float64", 1]
F64x2 = Annotated[np.ndarray, "float64", 2]
F64x3 = Annotated[np.ndarray, "float64", 3]
I16x2 = Annotated[np.ndarray, "int16", 2]
I32 = Annotated[np.ndarray, "int32", 1]
I32x2 = Annotated[np.ndarray, "int32", 2]
I32x3 = Annotated[np.ndarray, "int32", 3]
I64 = Annotated[np.ndarray, "int64", 1]
I64x2 = Annotated[np.ndarray, "int64", 2]
U8 = Annotated[np.ndarray, "uint8", 1]
U32 = Annotated[np.ndarray, "uint32", 1]
U64 = Annotated[np.ndarray, "uint64", 1]
Flags = Annotated[np.ndarray, "bool", 1]

_CACHE_LINE = 64


def aligned(n_rows: int, n_columns: int, dtype: type) -> np.ndarray:
    """Empty. Vectors that straddle two cache lines take twice as long to load."""
    size = n_rows * n_columns * np.dtype(dtype).itemsize
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    skip = -memory.__array_interface__["data"][0] % _CACHE_LINE
    return memory[skip : skip + size].view(dtype).reshape(n_rows, n_columns)
