import pytest

from parity import CASES, call_natively, outcome


@pytest.mark.parametrize("case", CASES)
def test_both_runtimes_give_one_answer(case, runtime, request):
    assert outcome(case, runtime.call, request) == outcome(case, call_natively, request)
