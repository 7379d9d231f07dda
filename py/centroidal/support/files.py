"""Opening users' files. Ours are written whole or not at all, and never over an input."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO

from centroidal.support.errors import InputError


def check_output(path: Path, inputs: Iterable[Path | None] = ()) -> None:
    """Refuse a place that cannot or must not be written. Call it before long work."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist. Create it, or choose another.")
    for source in filter(None, inputs):
        both_exist = path.exists() and source.exists()
        if path.samefile(source) if both_exist else path.resolve() == source.resolve():
            raise InputError(f"Writing {path} would replace {source}. Choose another name.")


@contextmanager
def atomic_output(path: Path, inputs: Iterable[Path | None] = ()) -> Iterator[BinaryIO]:
    """A stream whose bytes appear at `path` only if the block ends without an error."""
    check_output(path, inputs)
    try:
        if path.exists() and not path.is_file():  # a pipe or a device cannot be swapped
            with path.open("wb") as stream:
                yield stream
            return
        target = path.resolve()
        draft = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.part")
        try:
            with draft.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"{path} could not be written ({error.strerror or error}), and is as it was. "
            "Make room or close the file, or choose another place."
        ) from error


@contextmanager
def opened(path: Path) -> Iterator[BufferedReader]:
    try:
        with path.open("rb") as stream:
            yield stream
    except OSError as error:
        raise InputError(
            f"{path} cannot be read ({error.strerror or error}). Check the name."
        ) from None
