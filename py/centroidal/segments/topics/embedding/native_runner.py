"""Runs an encoder in this process."""

from collections.abc import Callable, Sequence

import numpy as np

from centroidal.segments.topics.embedding.encoders import MISSING_EXTRA, EncoderFiles, refusal
from centroidal.support.blocks import map_blocks, map_spans
from centroidal.support.errors import InputError
from centroidal.work import Work

_TEXT_COST, _TOKEN_COST = 20_000, 50_000


class NativeRunner:
    """Each thread takes whole batches, so that any number of threads gives the same bits."""

    def __init__(self, files: EncoderFiles, n_threads: int | None) -> None:
        try:
            import onnxruntime
            import tokenizers
        except ImportError:
            raise InputError(MISSING_EXTRA) from None
        onnxruntime.disable_telemetry_events()
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads, settings.log_severity_level = 1, 4
        self._files, self._n_threads = files, n_threads
        try:
            self._tokenizer = tokenizers.Tokenizer.from_str(files.tokenizer.decode()).compile()
            self._session = onnxruntime.InferenceSession(
                files.network, settings, ["CPUExecutionProvider"]
            )
        except Exception as error:  # neither library has a common kind
            raise refusal(files, error) from None

    def tokens(self, texts: list[str]) -> Work[list[list[int]]]:
        def split(span: slice) -> list[list[int]]:
            found = self._tokenizer.encode_batch(texts[span], padding=None, truncation=None)
            return [each.ids for each in found]

        parts = yield from map_spans(split, len(texts), _TEXT_COST, "Splitting the texts")
        return [ids for part in parts for ids in part]

    def states(
        self, batches: Sequence[np.ndarray], take: Callable[[int, np.ndarray], None]
    ) -> Work[None]:
        names = [each.name for each in self._session.get_inputs()]

        def run(place: int) -> None:
            ids = batches[place].astype(np.int64)
            feeds = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
            try:
                outputs = self._session.run(
                    None, {name: feeds.get(name, np.zeros_like(ids)) for name in names}
                )
            except Exception as error:
                raise refusal(self._files, error) from None
            take(place, outputs[0])

        cost = sum(batch.size for batch in batches) * _TOKEN_COST
        yield from map_blocks(run, range(len(batches)), cost, "Encoding", self._n_threads)

    def close(self) -> None:
        del self._session
