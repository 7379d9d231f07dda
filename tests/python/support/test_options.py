from pathlib import Path

import numpy as np
import pytest

from centroidal.support.errors import InputError
from centroidal.support.options import Option, check_options, checked
from centroidal.support.search_settings import SearchSettings
from centroidal.support.tasks import Task
from centroidal.work import finish

K = Option("k", "integer", 8, low=1, high=1000)
RESTARTS = Option("n_init", "integer", "auto", low=1, choices=("auto",))
RULE = Option("rule", "choice", "a", choices=("a", "b", "c"))


@pytest.mark.parametrize(
    ("option", "given", "taken"),
    [
        (K, 3.0, 3),
        (K, np.int32(1000), 1000),
        (RESTARTS, "auto", "auto"),
        (Option("tol", "number", low=0), 0, 0.0),
        (Option("columns", "texts"), ["a", "b"], ("a", "b")),
        (Option("source", "file"), "a.csv", Path("a.csv")),
    ],
)
def test_values_arrive_in_the_declared_type(option, given, taken):
    assert option.check(given) == taken
    assert type(option.check(given)) is type(taken)


@pytest.mark.parametrize("bad", [0, 1001, 2.5, True, "3", float("nan"), float("inf"), 10**400, [3]])
def test_a_bad_number_is_refused_with_its_range(bad):
    with pytest.raises(InputError, match=r"^k is .*, but must be a whole number from 1 to 1,000"):
        K.check(bad)


@pytest.mark.parametrize(
    ("option", "bad", "expected"),
    [
        (RULE, "d", "'a', 'b' or 'c'"),
        (RESTARTS, "many", "a whole number of at least 1 or 'auto'"),
        (Option("columns", "texts"), "ab", "a list of names"),
        (Option("points", "array"), [[1, 2], [3]], "an array of numbers"),
        (Option("points", "array"), ["1"], "an array of numbers"),
        (Option("dither", "flag"), 1, "true or false"),
    ],
)
def test_a_refusal_says_what_is_allowed(option, bad, expected):
    with pytest.raises(InputError, match=f"must be {expected}"):
        option.check(bad)


def test_none_is_the_default_in_json_and_a_value_in_python():
    assert finish(Task(lambda k: k, (K,)).run({"k": None})) == check_options([K], {})["k"] == 8
    assert checked(SearchSettings, {"random_state": None}).random_state is None
    with pytest.raises(InputError, match="n_clusters is None") as refusal:
        checked(SearchSettings, {"n_clusters": None})
    assert refusal.value.options == ("n_clusters",)


def test_a_misspelt_or_missing_option_is_named():
    with pytest.raises(InputError, match=r"no option 'ninit'\. Did you mean n_init\?"):
        check_options([K, RESTARTS], {"ninit": 2})
    with pytest.raises(InputError, match="points is missing"):
        check_options([Option("points", "array", required=True)], {})
