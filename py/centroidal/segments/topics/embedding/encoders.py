"""The files of a sentence encoder, and what runs them."""

import zipfile
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from centroidal.support.compiler.target import IN_PYODIDE
from centroidal.support.errors import InputError, check_limit
from centroidal.support.wording import clipped
from centroidal.work import Progress, Work

USUAL_NAME, USUAL_REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
USUAL_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
USUAL_CHECKSUM = 3_746_372_616  # the network's CRC-32
RUNTIME = "onnxruntime.wasm"  # in the archive that the one-file app takes
_LARGEST_FILE = 1 << 30
MISSING_EXTRA = "Topics by meaning need the extra text: pip install 'centroidal[text]'."


@dataclass(frozen=True, eq=False)
class EncoderFiles:
    name: str
    network: bytes
    tokenizer: bytes
    runtime: bytes | None = None

    @cached_property
    def record(self) -> dict[str, Any]:
        """What a saved model says of its encoder."""
        if (checksum := zlib.crc32(self.network)) == USUAL_CHECKSUM:
            return {"name": USUAL_NAME, "revision": USUAL_REVISION, "checksum": checksum}
        return {"name": self.name, "revision": None, "checksum": checksum}


class Runner(Protocol):
    def tokens(self, texts: list[str]) -> Work[list[list[int]]]:
        """Each text's, in full."""

    def states(
        self, batches: Sequence[np.ndarray], take: Callable[[int, np.ndarray], None]
    ) -> Work[None]:
        """Gives `take` the place of each batch of tokens, and the network's output for it."""

    def close(self) -> None: ...


def encoder_files(place: Path | None) -> Work[EncoderFiles]:
    """From a folder or a .zip, or else the usual one from the hub."""
    if place is None:
        yield Progress("Fetching the encoder (23 MB, once)")
        return EncoderFiles(USUAL_NAME, *(path.read_bytes() for path in download_usual()))
    try:
        root: Any = place if place.is_dir() else zipfile.Path(place)
        found = {each.name: each for each in reversed([*_files_in(root, 3)])}
        networks = sorted((name for name in found if name.endswith(".onnx")), key=_preference)
        if networks and "tokenizer.json" in found:
            wanted = networks[0], "tokenizer.json", *[RUNTIME] * (RUNTIME in found and IN_PYODIDE)
            return EncoderFiles(place.stem, *(_read(found[name]) for name in wanted))
    except (OSError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"model is {place.name}, which cannot be read ({error}). Give a folder or a .zip.",
            "model",
        ) from None
    raise InputError(
        f"model is {place.name}, which lacks an .onnx file or tokenizer.json. Add both.", "model"
    )


def _files_in(folder: Any, depth: int) -> Iterable[Any]:
    for each in sorted(folder.iterdir(), key=lambda each: (each.is_dir(), each.name)):
        yield from (_files_in(each, depth - 1) if depth else ()) if each.is_dir() else [each]


def _preference(name: str) -> tuple[bool, bool, str]:
    return name != "model_quantized.onnx", name != "model.onnx", name


def _read(file: Any) -> bytes:
    with file.open("rb") as stream:
        content = stream.read(_LARGEST_FILE + 1)
    check_limit(file.name, len(content), _LARGEST_FILE, "bytes or more", "Use a smaller encoder.")
    return bytes(content)


def download_usual() -> list[Path]:
    """The hub's client keeps them, and for a pinned revision then asks nobody."""
    if IN_PYODIDE:
        raise InputError("These topics need their encoder. Drop it as a .zip.", "model")
    try:
        from huggingface_hub import hf_hub_download
    except ImportError:
        raise InputError(MISSING_EXTRA) from None
    try:
        return [
            Path(hf_hub_download(USUAL_NAME, name, revision=USUAL_REVISION)) for name in USUAL_FILES
        ]
    except Exception as error:  # its own kinds, and those of its HTTP library
        raise InputError(
            f"{USUAL_NAME} could not be fetched ({clipped(str(error), 200)}). Check the "
            "connection, "
            "or give a folder that has it.",
            "model",
        ) from None


def refusal(files: EncoderFiles, cause: object) -> InputError:
    return InputError(
        f"model is {files.name}, which cannot be run ({clipped(str(cause), 300)}). Give a "
        "sentence encoder.",
        "model",
    )


def open_runner(files: EncoderFiles, n_texts: int, n_threads: int | None) -> Runner:
    if IN_PYODIDE:
        from centroidal.segments.topics.embedding.page_runner import PageRunner

        return PageRunner(files, n_texts, n_threads)
    from centroidal.segments.topics.embedding.native_runner import NativeRunner

    return NativeRunner(files, n_threads)
