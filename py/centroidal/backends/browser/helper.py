"""How requests reach a helper among the page's workers, and how it answers."""

import pickle
from collections.abc import Iterable
from typing import Any

import numpy as np

from centroidal.backends.shards import forget_shards, serve
from centroidal.work import finish


def to_buffers(value: Any) -> list[np.ndarray]:
    """A pickle, then its arrays uncopied. Pickles pass only between one page's own workers."""
    arrays: list[pickle.PickleBuffer] = []
    head = pickle.dumps(value, 5, buffer_callback=arrays.append)
    parts = [memoryview(head), *(array.raw() for array in arrays)]
    return [np.frombuffer(part, np.uint8) for part in parts]


def from_buffers(buffers: Iterable[Any]) -> Any:
    head, *arrays = buffers
    return pickle.loads(head, buffers=arrays)


def answer(message: Iterable[Any]) -> list[np.ndarray]:
    """Takes the arguments of `serve`. Without a request, the helper forgets that fit."""
    request, key, block = from_buffers(message)
    if request:
        return to_buffers(finish(serve(request, key, block)))
    forget_shards(key[0])
    return []
