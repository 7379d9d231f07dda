import pickle
import subprocess
import sys

import numpy as np
import pytest

from centroidal.rows.kernels.distances import squared_to_labels
from centroidal.support.compiler.target import CHECKED, build_name


def squared(points, labels=(0, 0)):
    squared_to_labels(points, np.ones((1, 2)), np.array(labels, np.int32), out := np.empty(2))
    return out.tolist()


@pytest.mark.parametrize(
    "points",
    [np.ones((2, 4))[:, ::2], np.ones(2), np.ones((2, 2), np.int64), np.ones((2, 2), ">f8")],
)
def test_an_array_of_the_wrong_layout_never_reaches_compiled_code(points):
    with pytest.raises(TypeError, match="points must be a contiguous float64 array of rank 2"):
        squared(points)


@pytest.mark.parametrize("labels", [None, 3.0, [0, 0]])
def test_what_is_no_array_is_refused(labels):
    with pytest.raises(TypeError, match="labels must be a contiguous int32 array"):
        squared_to_labels(np.ones((2, 2)), np.ones((1, 2)), labels, np.empty(2))


def test_a_subclass_and_a_copied_type_are_taken():
    points = np.array([[1.0, 3], [2, 1]])
    for same in points.view(np.recarray), pickle.loads(pickle.dumps(points)):
        assert squared(same) == [4, 1]


if build_name().endswith(CHECKED):

    def test_the_checked_build_stops_a_stray_index():
        with pytest.raises(IndexError, match="squared_to_labels"):
            squared(np.ones((2, 2)), labels=(0, 1))


def test_a_fit_imports_no_compiler():
    code = "import centroidal, sys; centroidal.fit([[0], [1]], 2); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "centroidal.support.compiler.native" in modules
    assert not {"numba", "llvmlite", "tooling"} & {*modules}
