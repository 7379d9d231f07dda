import pytest

from centroidal.support.threads import run_parallel, split_range


def test_results_keep_their_order_even_when_calls_nest():
    def inner(i):
        return sum(run_parallel(lambda j: i * j, range(5), 2))

    assert run_parallel(inner, range(40), 2) == [10 * i for i in range(40)]


def test_an_error_in_any_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        run_parallel(lambda i: 1 / i, range(-20, 20), 3)


def test_spans_cover_the_range_in_a_multiple_of_the_parts():
    assert split_range(10, 4, 2) == [(0, 2), (2, 5), (5, 7), (7, 10)]
    assert split_range(1, 4, 2) == [(0, 1)]
