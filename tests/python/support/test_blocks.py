import pytest

from centroidal.support.blocks import BATCH_COST, map_blocks, map_spans, split_range
from centroidal.support.threads import run_parallel
from centroidal.work import Progress, collect_steps, finish


def test_results_keep_their_order_even_when_calls_nest():
    def inner(i):
        return sum(run_parallel(lambda j: i * j, range(5), 2))

    assert run_parallel(inner, range(40), 2) == [10 * i for i in range(40)]


def test_an_error_in_any_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        run_parallel(lambda i: 1 / i, range(-20, 20), 3)


def test_spans_cover_the_range_in_a_multiple_of_the_parts():
    assert split_range(10, 4, 2) == [slice(0, 2), slice(2, 5), slice(5, 7), slice(7, 10)]
    assert split_range(1, 4, 2) == [slice(0, 1)]


def test_a_long_pass_reports_between_batches_and_keeps_its_order():
    work = map_spans(lambda span: span.start, 8, BATCH_COST / 2, "Working")
    starts, reports = finish(collect_steps(work, Progress))
    assert (starts, [report.fraction for report in reports]) == ([0, 2, 4, 6], [0.25, 0.5, 0.75])


@pytest.mark.parametrize("n_threads", [1, 3])
def test_results_are_added_in_order_whatever_the_threads(n_threads):
    work = map_blocks(str, range(10), 10 * BATCH_COST, "Working", n_threads, adding=True)
    assert finish(work) == ["0123456789"]
