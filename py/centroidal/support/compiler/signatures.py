"""What a kernel takes, as its annotations declare it."""

import typing
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np


class Leaf(NamedTuple):
    """One array or scalar among a kernel's arguments; scalars have rank 0."""

    name: str
    dtype: str
    rank: int


def fields(owner: Any) -> dict[str, Any]:
    """The annotations of a kernel's parameters, or of a NamedTuple's fields."""
    hints = typing.get_type_hints(owner, include_extras=True)
    hints.pop("return", None)
    return hints


def is_record(hint: Any) -> bool:
    return isinstance(hint, type) and issubclass(hint, tuple)


def leaves(owner: Any) -> Iterator[Leaf]:
    for name, hint in fields(owner).items():
        if is_record(hint):
            yield from leaves(hint)
        elif hint in (int, float, bool):
            yield Leaf(name, np.dtype(np.int64 if hint is int else hint).name, 0)
        else:
            yield Leaf(name, *hint.__metadata__)


def record_places(owner: Any, first: int = 0) -> Iterator[int]:
    """Where each record stands among the arguments, once those before it have been spread out."""
    for hint in fields(owner).values():
        if is_record(hint):
            yield first
            yield from record_places(hint, first)
        first += len([*leaves(hint)]) if is_record(hint) else 1
