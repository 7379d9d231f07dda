import os
import subprocess
import sys

import numpy as np
import pytest

from centroidal.rows.kernels.distances import squared_to_labels
from centroidal.support.compiler import sources

FIT = """
import hashlib, numpy as np, centroidal
from centroidal.support.compiler.kernel import compile_listeners
compile_listeners.append(lambda name: print("compiling"))
for d in 2, 21:
    points = np.random.default_rng(0).normal(size=(700, d)).round(1)
    found = centroidal.fit(points, n_clusters=19, refine=0.1)
    print(hashlib.sha256(found.centers.tobytes() + found.labels.tobytes()).hexdigest())
"""


def run_fit(**environment):
    command = [sys.executable, "-c", FIT]
    return subprocess.check_output(command, env=os.environ | environment, text=True).split()


@pytest.mark.parametrize(
    "points",
    [np.ones((2, 4))[:, ::2], np.ones(2), np.ones((2, 2), np.int64), np.ones((2, 2), ">f8")],
)
def test_an_array_of_the_wrong_layout_never_reaches_compiled_code(points):
    with pytest.raises(TypeError, match="points must be a contiguous float64 array of rank 2"):
        squared_to_labels(points, np.ones((1, 2)), np.zeros(2, np.int32), np.empty(2))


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


def test_a_second_process_compiles_nothing_and_narrow_vectors_give_the_same_bits():
    run_fit()
    usual = run_fit()
    assert "compiling" not in usual
    assert run_fit(NUMBA_CPU_NAME="generic")[-1] == usual[-1]
