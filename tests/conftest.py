import json
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from centroidal.cli import main
from centroidal.segments.topics.embedding.encoders import download_usual
from centroidal.support.compiler.target import BUILT, build_name
from centroidal.support.errors import InputError

CHECKOUT = (BUILT.parents[3] / "tooling").exists()
# The same examples in every run, and no deadline: tests do not measure time.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_configure():
    """A kernel that was edited since the last build is compiled before it is tested."""
    if CHECKOUT:
        from tooling.compiler.libraries import build_here

        build_here([build_name()])


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which the repository does not hold."""
    if not os.environ.get("CENTROIDAL_DATA"):
        pytest.skip("CENTROIDAL_DATA names no folder of data sets")
    return Path(os.environ["CENTROIDAL_DATA"]).resolve()


@pytest.fixture(scope="session")
def encoder():
    """The folder of the usual sentence encoder."""
    try:
        return download_usual()[-1].parent
    except InputError:
        pytest.skip("the model hub cannot be reached")


@pytest.fixture
def command(capsys):
    """Runs the command, which must succeed, and gives its JSON."""

    def run(*arguments):
        assert main([*arguments, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run
