"""Runs an encoder in workers of the page's (`web/engine/meaning/`)."""

import json
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

import js
import numpy as np

from centroidal.segments.topics.embedding.encoders import EncoderFiles, refusal
from centroidal.support.blocks import split_range
from centroidal.support.errors import InputError
from centroidal.work import Waiting, Work

_TEXTS_A_REQUEST, _TEXTS_A_WORKER, _MOST_WORKERS = 250, 100, 8
_QUEUED = 3  # requests for each worker, so that none stands idle between two looks


class PageRunner:
    def __init__(self, files: EncoderFiles, n_texts: int, n_threads: int | None) -> None:
        wanted = n_threads or min(js.navigator.hardwareConcurrency, _MOST_WORKERS)
        count = min(wanted, n_texts // _TEXTS_A_WORKER + 1)
        parts = (files.network, files.tokenizer, files.runtime or b"")
        self._files = files
        self._pool = js.openEncoders(count, [np.frombuffer(part, np.uint8) for part in parts])

    def _replies(
        self, requests: Iterator[np.ndarray], is_text: bool, take: Callable[[int, Any], None]
    ) -> Work[None]:
        """It polls, because not every browser lets Python wait for a promise."""
        numbered, open_requests = enumerate(requests), dict[int, Any]()
        while True:
            for place, request in islice(numbered, _QUEUED * self._pool.size - len(open_requests)):
                open_requests[place] = self._pool.ask(
                    request.ravel(), 0 if is_text else len(request)
                )
            if not open_requests:
                return
            yield Waiting("Starting the encoder")
            if self._pool.failure:
                raise (
                    InputError(self._pool.failure, "model")
                    if self._pool.isMissing
                    else refusal(self._files, self._pool.failure)
                )
            for place in [place for place, reply in open_requests.items() if reply.isDone]:
                take(place, open_requests.pop(place).value)

    def tokens(self, texts: list[str]) -> Work[list[list[int]]]:
        spans, parts = split_range(len(texts), _TEXTS_A_REQUEST), dict[int, list[list[int]]]()
        requests = (np.frombuffer(json.dumps(texts[span]).encode(), np.uint8) for span in spans)
        yield from self._replies(
            requests, True, lambda place, text: parts.__setitem__(place, json.loads(text))
        )
        return [ids for place in range(len(spans)) for ids in parts[place]]

    def states(
        self, batches: Sequence[np.ndarray], take: Callable[[int, np.ndarray], None]
    ) -> Work[None]:
        def receive(place: int, tensor: Any) -> None:
            states = np.frombuffer(tensor.data.to_memoryview(), np.float32)
            take(place, states.reshape([*tensor.dims]))

        return self._replies(iter(batches), False, receive)

    def close(self) -> None:
        self._pool.close()
