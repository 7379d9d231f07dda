import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# The same examples in every run, and no deadline: a kernel's first call compiles it.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which the repository does not hold."""
    if not os.environ.get("CENTROIDAL_DATA"):
        pytest.skip("CENTROIDAL_DATA names no folder of data sets")
    return Path(os.environ["CENTROIDAL_DATA"]).resolve()
