import numpy as np
import pandas as pd
import pytest

from centroidal.rows.assign import nearest, squared_to_own
from centroidal.rows.checks import Extent, as_points, as_weights, refuse_vanishing, survey
from centroidal.support.errors import InputError


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (-np.inf, "infinity")])
def test_a_bad_value_is_found_in_every_place(value, word, dtype):
    for row, column in np.ndindex(13, 3):
        points = np.ones((13, 3), dtype)
        points[row, column] = value
        with pytest.raises(InputError, match=f"{word} at row {row}, column {column}"):
            survey(points)


def test_the_extent_leaves_out_zeros():
    assert survey(np.array([[0, -0.25, 3, -8] * 9])) == Extent(0.25, 8)


def test_values_whose_squares_leave_float64_are_refused():
    with pytest.raises(InputError, match=r"1e\+200 at row 1, column 0"):
        survey(np.array([[1], [1e200]]))
    with pytest.raises(InputError, match="1e-200"):
        refuse_vanishing(survey(np.array([[1e-200], [0]])))


@pytest.mark.parametrize("values", [[1, 2], [[1], [2, 3]], [["a"]], np.empty((0, 2)), [[1j]]])
def test_what_is_no_table_of_numbers_is_refused(values):
    with pytest.raises(InputError, match=r"^X "):
        as_points(values)


@pytest.mark.parametrize(
    ("weights", "message"),
    [([1, -2], "row 1 is -2"), ([np.nan, 1], "row 0 is nan"), ([0, 0], "zero"), ([1], "2 rows")],
)
def test_bad_weights_are_named(weights, message):
    with pytest.raises(InputError, match=message):
        as_weights(weights, 2)


def test_mismatched_centres_never_reach_a_kernel():
    with pytest.raises(InputError, match="2 columns, but the centres have 3"):
        nearest(np.ones((4, 2)), np.ones((1, 3)))
    with pytest.raises(ValueError, match="label"):
        squared_to_own(np.ones((1, 2)), np.ones((1, 2)), np.array([-1]))


@pytest.mark.parametrize(
    "values",
    [
        np.ma.masked_equal([[1, 2], [-999, 4]], -999),
        np.array([["2020-01-01", "2020-01-02"], ["NaT", "2020-01-03"]], "datetime64[D]"),
        pd.DataFrame({"a": pd.array([1, None], "Int64"), "b": [2.5, 4]}),
    ],
)
def test_every_mark_of_a_missing_value_is_found(values):
    with pytest.raises(InputError, match="NaN at row 1, column 0"):
        survey(as_points(values))
