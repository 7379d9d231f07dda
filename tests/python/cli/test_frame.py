import errno
import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

from centroidal import cli
from centroidal.cli.flags import add_flags, flag_values
from centroidal.cli.terminal import Outcome
from centroidal.support.options import Option
from centroidal.work import Progress

OPTIONS = (
    Option("k", "integer", low=1, help="Up to 100 % of the rows."),
    Option("columns", "texts"),
    Option("sites", "choice", "free", choices=("free", "customers")),
    Option("dither", "flag", False),
)


@pytest.fixture
def command(monkeypatch):
    """Stands in for `centroidal cluster`: it echoes its options, or raises `failure`."""

    def run(arguments):
        yield Progress("Working", 0.5)
        if module.failure:
            raise module.failure
        return Outcome(flag_values(arguments, OPTIONS), "Done.", ["Careful."])

    module = SimpleNamespace(declare=lambda parser: add_flags(parser, OPTIONS), run=run)
    module.failure = None
    monkeypatch.setitem(sys.modules, "centroidal.cli.cluster", module)
    return module


def test_flags_become_checked_values(command, capsys):
    flags = ["-k", "3", "--columns", 'a, "b, c"', "--sites", "Customers", "--dither", "--json"]
    assert cli.main(["cluster", *flags]) == 0
    expected = {"k": 3, "columns": ["a", "b, c"], "sites": "customers", "dither": True}
    assert json.loads(capsys.readouterr().out) == expected


def test_progress_shows_only_on_a_terminal(command, capsys, monkeypatch):
    cli.main(["cluster"])
    assert capsys.readouterr() == ("Done.\n", "Warning: Careful.\n")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    cli.main(["cluster"])
    assert capsys.readouterr().err.startswith("Working (50%)\r             \r")


@pytest.mark.parametrize(
    ("flags", "failure", "status", "words"),
    [
        (["-k", "0"], None, 2, "-k is 0, but must be a whole number of at least 1."),
        (["--what"], None, 2, "unrecognized arguments: --what"),
        ([], OSError(errno.ENOSPC, "No space left", "out.csv"), 2, "out.csv: No space left."),
        ([], MemoryError(), 2, "Out of memory"),
        ([], KeyboardInterrupt(), 130, "Interrupted"),
    ],
)
def test_a_failure_is_one_line(command, capsys, flags, failure, status, words):
    command.failure = failure
    assert cli.main(["cluster", *flags]) == status
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert words in err


def test_help_lists_the_commands_without_loading_numpy():
    line = [sys.executable, "-X", "importtime", "-m", "centroidal", "--help"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    assert all(name in done.stdout for name in cli.COMMANDS)
    assert "numpy" not in done.stderr
