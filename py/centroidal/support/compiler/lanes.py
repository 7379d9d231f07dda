"""Explicit vectors for kernels. LLVM lowers them to SIMD128, NEON, AVX2 or AVX-512.

Vectors take `+ - * / & | ^ << >>` and comparisons, with each other or with a scalar, which is
first cast to the vector's type. A `width` is a constant, or a vector to match; one wider than the
processor's registers is split over several. Indices are flat, whatever the array's rank, and
never negative. These functions exist only inside kernels: the build gives their code.
"""

from typing import Any, TypeAlias

import numpy as np

from centroidal.support.compiler.target import INSTRUCTIONS, instruction_set

Vector: TypeAlias = Any

# How many 32-bit values fill a register, and how many 64-bit values.
LANES = INSTRUCTIONS[instruction_set()].lanes
HALF_LANES = LANES // 2


def rolled() -> None:
    """Keeps the loop that holds it as written: for few rounds, unrolling costs time."""


def at(array: np.ndarray, index: int) -> Any:
    """`array.flat[index]`, without the test for a negative index."""


def put(array: np.ndarray, index: int, value: Any) -> None:
    """`array.flat[index] = value`, without the test for a negative index."""


def load(array: np.ndarray, index: int, width: int) -> Vector:
    """`width` values from `index` on."""


def store(array: np.ndarray, index: int, vector: Vector) -> None:
    """Write every lane from `index` on, cast to the array's type."""


def store_where(array: np.ndarray, index: int, vector: Vector, bits: int) -> Any:
    """Write the 32-bit lanes whose bit is set, close together, and return how many there are.

    A whole vector's room may be overwritten.
    """


def gather(array: np.ndarray, indices: Vector) -> Vector:
    """The value at each lane's index."""


def prefetch(array: np.ndarray, index: int) -> None:
    """Ask for a cache line early. Any index is safe."""


def splat(value: Any, width: int) -> Vector:
    """`value` in every lane, in its own type: write `np.float32(0)` for a float32 vector."""


def iota(width: int) -> Vector:
    """0, 1, 2 and so on, as int32."""


def lane(vector: Vector, index: int) -> Any:
    """One lane's value."""


def convert(vector: Vector, dtype: type) -> Vector:
    """Each lane's value in another type. Floats are cut towards zero, and must fit."""


def reinterpret(value: Any, dtype: type) -> Any:
    """The bits of a vector or a scalar, read as another type. A vector's width may change."""


def select(mask: Vector, then: Vector, otherwise: Vector) -> Vector:
    """`then` in the lanes where a comparison held. One of the two may be a scalar."""


def minimum(first: Vector, second: Vector) -> Vector:
    """Lane by lane; `first` if either is NaN."""


def maximum(first: Vector, second: Vector) -> Vector:
    """Lane by lane; `first` if either is NaN."""


def absolute(vector: Vector) -> Vector:
    """Of floats."""


def root(vector: Vector) -> Vector:
    """The square root, correctly rounded."""


def fma(first: Vector, second: Vector, addend: Vector) -> Vector:
    """`first * second + addend`, fused where possible. Its last bit differs between targets."""


def dot_pairs(first: Vector, second: Vector, addend: Vector) -> Vector:
    """Read each int32 lane as two int16, multiply them pairwise and add both to `addend`."""


def transpose(
    source: np.ndarray, starts: np.ndarray, offset: int, target: np.ndarray, index: int
) -> None:
    """Turn a square of `LANES` by `LANES` values on its side, within the registers.

    Row i is read at `starts[i] + offset` (int64), and column i is written at `index + 2 LANES i`.
    """


def total(vector: Vector) -> Any:
    """The sum, neighbours first. At a fixed width it has the same bits on every target."""


def smallest(vector: Vector) -> Any:
    """The least lane."""


def largest(vector: Vector) -> Any:
    """The greatest lane."""


def mask_bits(mask: Vector) -> Any:
    """An integer whose bit i is set where a comparison held in lane i."""


def lowest_bit(bits: int) -> Any:
    """The position of the lowest set bit; `bits & (bits - 1)` clears it."""


def count_bits(bits: int) -> Any:
    """How many bits are set."""
