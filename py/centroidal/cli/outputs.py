"""The files that a command writes."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from centroidal.support.files import atomic_output, check_output
from centroidal.work import Result, Work


class Outputs:
    """They are checked before the work, and none takes its place until all are written."""

    def __init__(
        self, kinds: Iterable[tuple[Path | None, str]], inputs: Sequence[Path | None]
    ) -> None:
        self.kinds: dict[Path, str] = {}
        for path, kind in kinds:
            if path:
                check_output(path, [*inputs, *self.kinds])
                self.kinds[path] = kind

    def write(self, export: Callable[[str, BinaryIO], Work[Result]]) -> Work[list[Result]]:
        results = []
        with ExitStack() as files:
            for path, kind in self.kinds.items():
                results.append((yield from export(kind, files.enter_context(atomic_output(path)))))
        return results
