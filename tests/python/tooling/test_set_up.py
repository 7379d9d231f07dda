import subprocess
import sys

import pytest

from tooling.paths import ROOT
from tooling.stamps import kept, once


def test_a_step_runs_again_only_after_a_change_or_a_failure(tmp_path):
    runs = []
    for key in ("a", "a", "b"):
        once(tmp_path / "stamp", key, lambda key=key: runs.append(key))
    with pytest.raises(ZeroDivisionError):
        once(tmp_path / "stamp", "c", lambda: 1 / 0)
    once(tmp_path / "stamp", "b", lambda: runs.append("b again"))
    assert runs == ["a", "b", "b again"]


def test_an_interrupted_step_leaves_nothing_in_the_cache(tmp_path):
    def fill(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        kept(tmp_path / "result", fill)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for Node is a shell script")
@pytest.mark.parametrize(
    ("version", "words"),
    [(None, "node is not on the PATH"), ("v18.2.0", "this is Node.js v18.2.0")],
)
def test_a_missing_prerequisite_gets_one_line(tmp_path, version, words):
    for name in ("node", "npm") if version else ():
        (tmp_path / name).write_text(f"#!/bin/sh\necho {version}\n")
        (tmp_path / name).chmod(0o755)
    command = [sys.executable, ROOT / "build.py"]
    done = subprocess.run(command, env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert words in done.stderr


def test_lock_files_name_no_registry():
    for lock in (ROOT / "package-lock.json", ROOT / "tests/benchmarks/package-lock.json"):
        assert '"resolved"' not in lock.read_text()
