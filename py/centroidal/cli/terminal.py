"""What a command shows: progress and warnings on standard error, its outcome on standard output."""

import json
import re
import shutil
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from centroidal.cli.flags import with_flags
from centroidal.support.wording import LONGEST_MESSAGE, clipped
from centroidal.work import Progress, Result, Work, finish, relaying

# With the marks that turn the direction of text.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


@dataclass(frozen=True)
class Outcome:
    """`summary` is printed under `--json`; otherwise `text` is, with `warnings` beside it."""

    summary: Mapping[str, Any]
    text: str
    warnings: Sequence[str] = ()


def printable(line: str) -> str:
    """Users' text must neither steer the terminal nor flood it."""
    return _CONTROLS.sub(" ", clipped(line, 2 * LONGEST_MESSAGE))


def watch(work: Work[Result]) -> Result:
    """Run `work`, keeping one line of progress up to date if a terminal is watching."""
    with closing(line := _ProgressLine()):
        return finish(relaying(work, line.report))


def show_outcome(outcome: Outcome, as_json: bool, flags: Mapping[str, str]) -> None:
    from centroidal.support.messages import plain  # here, so that `--help` does not wait for NumPy

    if as_json:
        print(json.dumps(plain(outcome.summary)), flush=True)
        return
    for warning in outcome.warnings:
        print(printable(f"Warning: {with_flags(warning, flags)}"), file=sys.stderr)
    # A console that lacks a character in the user's data must not lose the whole outcome.
    encoding = sys.stdout.encoding or "utf-8"
    text = "\n".join(map(printable, outcome.text.split("\n")))
    print(text.encode(encoding, "replace").decode(encoding), flush=True)


class _ProgressLine:
    def __init__(self) -> None:
        self._shown = ""

    def report(self, report: Any) -> None:
        if isinstance(report, Progress):
            self.show(
                report.message + ("" if report.fraction is None else f" ({report.fraction:.0%})")
            )

    def show(self, text: str) -> None:
        if sys.stderr.isatty() and text != self._shown:
            text = printable(text)[: shutil.get_terminal_size().columns - 1]
            print(text.ljust(len(self._shown)), end="\r", file=sys.stderr, flush=True)
            self._shown = text

    def close(self) -> None:
        self.show("")
