import subprocess

from tooling.checks import CHECKS, verdict

SKIPPING = """
import pytest

@pytest.fixture
def data():
    pytest.skip("no data: set it")

@pytest.mark.parametrize("seed", range(3))
def test_on_data(data, seed): ...

@pytest.mark.skip(reason="no browser")
def test_in_a_browser(): ...
"""


def test_skipped_tests_are_counted_by_their_reason(tmp_path):
    (tmp_path / "test_some.py").write_text(SKIPPING)
    output = subprocess.check_output(CHECKS["python"].command[:-1], cwd=tmp_path, text=True)
    assert verdict([], output).splitlines() == [
        "No check failed. Tests that were skipped: 4.",
        "    3  no data: set it",
        "    1  no browser",
    ]
    assert verdict(["mypy"], "") == "Failed: mypy."
