"""Runs inside Pyodide, whose version of Python the bytecode must match: see `bytecode.mjs`."""

import py_compile
from pathlib import Path


def replace_sources(folder: str) -> None:
    """Replace each module under `folder` by bytecode, without its docstrings."""
    for source in list(Path(folder).rglob("*.py")):
        py_compile.compile(
            str(source),
            cfile=f"{source}c",
            dfile=source.relative_to(folder).as_posix(),
            doraise=True,
            optimize=2,
            invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,
        )
        source.unlink()
