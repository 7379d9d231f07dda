import os
import subprocess
import sys

import pytest

from tooling.compiler import sources

SOURCE = """
import math, numpy as np
from centroidal.support.compiler.arrays import F64
from centroidal.support.compiler.kernel import kernel
from tooling.compiler.worker import Target, module_text, object_code
TABLE = np.arange(99.0) ** 2
@kernel
def sample(values: F64, i: int) -> float:
    {}
print(object_code("sample", module_text([sample]), Target("browser", "wasm"))[:4])
"""


def compiled(body):
    command = [sys.executable, "-c", SOURCE.format(body)]
    done = subprocess.run(
        command, env=os.environ | {"CENTROIDAL_KERNELS": "wasm"}, capture_output=True, text=True
    )
    return done.stdout + done.stderr


def test_a_pure_kernel_becomes_webassembly():
    assert compiled("return math.sqrt(values[i])").strip() == r"b'\x00asm'"


@pytest.mark.parametrize(
    "body", ["return TABLE[i]", "return math.exp(values[i])", "assert i; return 0.0"]
)
def test_static_data_libraries_and_raising_are_refused(body):
    assert "a kernel raises, holds static data or calls a library" in compiled(body)


def test_a_change_to_an_imported_module_changes_the_digest(tmp_path, monkeypatch):
    def digests(inner):
        (folder / "inner.py").write_text(inner)
        sources.digest.cache_clear()
        sources._source.cache_clear()
        return sources.digest("centroidal.outer"), sources.digest("centroidal.apart")

    monkeypatch.setattr(sources, "_ROOT", tmp_path)
    (folder := tmp_path / "centroidal").mkdir()
    (folder / "outer.py").write_text("from centroidal.middle import a\n")
    (folder / "middle.py").write_text("from centroidal import (\n    inner,\n)\n")
    (folder / "apart.py").write_text("")
    before, after = digests("a = 1"), digests("a = 2")
    sources.digest.cache_clear()
    sources._source.cache_clear()
    assert (before[0] != after[0], before[1] != after[1]) == (True, False)
