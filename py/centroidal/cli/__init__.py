"""The `centroidal` command.

Each command is a module here, imported only when it is chosen. It has `declare(parser)`, which adds
its arguments, and `run(arguments) -> Work[Outcome]`.
"""

import atexit
import gc
import os
import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from centroidal.cli.flags import with_bare_efforts, with_flags
from centroidal.cli.terminal import printable, show_outcome, watch
from centroidal.support.errors import InputError

COMMANDS = {
    "cluster": "Group the rows of a table, or of an array, into clusters.",
    "predict": "Label the rows of a file with a saved model.",
    "depots": "Place depots among customers.",
    "palette": "Reduce an image to k colours.",
}
BAD_INPUT = 2
INTERRUPTED = 130  # 128 + SIGINT, as shells report it
PIPE_CLOSED = 141  # 128 + SIGPIPE


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    if argv is None:
        # The process is ours. Imports make few cycles, and searching for them, now and again at
        # exit, takes a part of a short run.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        # The heavy work is our kernels', and BLAS's threads are slow to start.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # Python would die of these at once, and leave its drafts behind.
        for name in ("SIGTERM", "SIGHUP"):
            if (ending := getattr(signal, name, None)) and signal.getsignal(
                ending
            ) == signal.SIG_DFL:
                signal.signal(ending, lambda number, _: sys.exit(128 + number))
    arguments = Namespace(flags={})
    try:
        arguments = _parse(sys.argv[1:] if argv is None else list(argv))
        show_outcome(watch(arguments.run(arguments)), arguments.json, arguments.flags)
    except InputError as error:
        return _fail(with_flags(error, arguments.flags), BAD_INPUT)
    except BrokenPipeError:
        _drop_output()
        return PIPE_CLOSED
    except OSError as error:
        _drop_output()
        place = f"{error.filename}: " if error.filename else ""
        return _fail(f"{place}{error.strerror or error}.", BAD_INPUT)
    except MemoryError:
        return _fail("Out of memory. Use fewer rows, columns or clusters.", BAD_INPUT)
    except KeyboardInterrupt:
        return _fail("Interrupted.", INTERRUPTED)
    return 0


def _parse(argv: list[str]) -> Namespace:
    parser = _Parser(prog="centroidal", description="Fast, exact k-means.")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if argv[:1] == [name]:
            module = import_module(f"{__name__}.{name}")
            module.declare(command)
            command.add_argument("--json", action="store_true", help="Print the result as JSON.")
            command.set_defaults(run=module.run)
            argv = with_bare_efforts(argv, command)
    return parser.parse_args(argv or ["--help"])


def _drop_output() -> None:
    """Python flushes standard output at exit, and would report the same failure again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str, status: int) -> int:
    print(printable(f"centroidal: {message}"), file=sys.stderr)
    return status
