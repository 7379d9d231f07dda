"""The sentence encoder, which the page fetches only when topics by meaning are asked for."""

import io
import zipfile
from collections.abc import Iterator

from centroidal.segments.topics.embedding import encoders
from centroidal.support.errors import InputError
from tooling.assets import Asset
from tooling.paths import NODE_MODULES

ENCODER = "encoder.zip"
_CREDIT = (
    f"The sentence encoder {encoders.USUAL_NAME}: all-MiniLM-L6-v2 by the Sentence Transformers "
    "project, converted to ONNX by Xenova, under the Apache License 2.0. It is run by ONNX Runtime "
    "Web, copyright Microsoft Corporation, under the MIT License."
)


def encoder_assets() -> Iterator[Asset]:
    runtime = NODE_MODULES / "onnxruntime-web/dist/ort-wasm-simd-threaded.wasm"
    yield Asset(encoders.RUNTIME, runtime.read_bytes(), _CREDIT, on_demand=True)
    try:
        files = {path.name: path.read_bytes() for path in encoders.download_usual()}
    except InputError as error:
        print(f"This build has no encoder, so topics by meaning will ask for one. {error}")
        print("Once the hub can be reached, delete dist/ and build again.")
        return
    yield Asset(ENCODER, _zipped(files, zipfile.ZIP_STORED), on_demand=True)


def with_runtime(archive: bytes, runtime: bytes) -> bytes:
    """For the one-file app, which has neither."""
    with zipfile.ZipFile(io.BytesIO(archive)) as package:
        files = {name: package.read(name) for name in package.namelist()}
    return _zipped(files | {encoders.RUNTIME: runtime}, zipfile.ZIP_DEFLATED)


def _zipped(files: dict[str, bytes], compression: int) -> bytes:
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as package:
        for name, content in files.items():
            package.writestr(zipfile.ZipInfo(name), content, compression)
    return stream.getvalue()
