"""A step of the build is skipped when its inputs are the same as before."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from tooling.paths import BUILD, ROOT


def digest(*inputs: str | bytes | Path) -> str:
    """A hash of text, and of the names and contents of the checkout's files and folders."""
    total = hashlib.sha256()
    for item in inputs:
        if not isinstance(item, Path):
            total.update(item.encode() if isinstance(item, str) else item)
            continue
        for path in sorted(item.rglob("*")) if item.is_dir() else [item]:
            if path.is_file() and not {"__pycache__", "built"} & {*path.relative_to(ROOT).parts}:
                total.update(path.relative_to(ROOT).as_posix().encode() + path.read_bytes())
    return total.hexdigest()[:16]


def hashed_name(name: str, content: bytes) -> str:
    """A name that changes with the content, so that no cache can mix two versions."""
    stem, _, suffix = name.rpartition(".")
    return f"{stem}.{digest(content)[:10]}.{suffix}"


def once(stamp: Path, key: str, action: Callable[[], None]) -> None:
    """Run `action` unless `stamp` says that it has succeeded for `key`."""
    if not stamp.exists() or stamp.read_text() != key:
        stamp.unlink(missing_ok=True)
        action()
        stamp.write_text(key)


def kept(folder: Path, fill: Callable[[Path], None]) -> Path:
    """`folder`, filled first if it does not exist. It appears whole or not at all."""
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
            draft = Path(temporary) / "draft"
            draft.mkdir()
            fill(draft)
            if not folder.exists():  # another checkout may have been quicker
                draft.rename(folder)
    return folder


def latest(name: str, key: str, fill: Callable[[Path], None]) -> Path:
    """Like `kept`, for what changes with every edit: it replaces the earlier version."""
    folder = BUILD / name / key
    if not folder.exists():
        shutil.rmtree(folder.parent, ignore_errors=True)
    return kept(folder, fill)
