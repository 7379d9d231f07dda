import os
import subprocess
import sys

import pytest

from tooling.runtime.wasm import ENVIRONMENT

SOURCE = """
import math, numpy as np
from centroidal.support.compiler.arrays import F64
from centroidal.support.compiler.kernel import kernel
from tooling.runtime.retarget import compile_kernels
TABLE = np.arange(99.0) ** 2
@kernel
def sample(values: F64, i: int) -> float:
    {}
print(compile_kernels("sample", [sample])[:4])
"""


def compiled(body):
    command = [sys.executable, "-c", SOURCE.format(body)]
    done = subprocess.run(command, env=os.environ | ENVIRONMENT, capture_output=True, text=True)
    return done.stdout + done.stderr


def test_a_pure_kernel_becomes_webassembly():
    assert compiled("return math.sqrt(values[i])").strip() == r"b'\x00asm'"


@pytest.mark.parametrize(
    "body", ["return TABLE[i]", "return math.exp(values[i])", "assert i; return 0.0"]
)
def test_static_data_libraries_and_raising_are_refused(body):
    assert "a kernel raises, holds static data or calls a library" in compiled(body)
