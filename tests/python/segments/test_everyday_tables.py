"""Tables that are ordinary to their owners."""

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from centroidal import segment
from centroidal.segments.topics.texts import Cleaning
from centroidal.tables.objects import table_of
from centroidal.tables.options import ReadOptions
from centroidal.work import finish

pytestmark = pytest.mark.filterwarnings("ignore::centroidal.ClusteringWarning")


def two_groups(n=200):
    rng, group = np.random.default_rng(0), np.arange(n) % 2
    return pd.DataFrame({name: (rng.normal(size=n) + 6 * group).round(2) for name in "xy"})


def test_customers_who_all_but_never_come_back():
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2026-01-01") + pd.to_timedelta(rng.integers(300, size=130), "D")
    orders = {"customer": [f"C{i % 120}" for i in range(130)], "date": days}
    found = segment(pd.DataFrame(orders | {"amount": rng.lognormal(3, 1, 130)}), 3, recipe="rfm")
    assert len(found.labels) == 120


def test_a_named_index_stays_with_its_rows_and_forms_nothing(tmp_path):
    frame = two_groups().rename_axis("who")
    frame.index = frame.index * 7.5 % 13
    (found := segment(frame, 2)).write(tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["who"].tolist() == frame.index.tolist()
    assert found.labels.tolist() == segment(two_groups(), 2).labels.tolist()


def test_a_flag_counts_beside_scores_up_to_100():
    rng, flag = np.random.default_rng(0), np.arange(400) % 2
    scores = (rng.normal(45, 25, (400, 4)) + 10 * flag[:, None]).clip(0, 100).round()
    frame = pd.DataFrame(scores, columns=[*"abcd"]).assign(member=flag)
    worded = frame.assign(member=np.where(flag, "yes", "no"))
    found, expected = (segment(each, 12, columns=[*frame]).labels for each in (frame, worded))
    purities = [pd.crosstab(labels, flag).max(axis=1).sum() for labels in (found, expected)]
    assert purities[0] > 0.95 * purities[1] > 300


def test_a_constant_code_keeps_its_zeros_in_a_workbook(tmp_path):
    two_groups().assign(store="0042").to_csv(tmp_path / "t.csv", index=False)
    segment(tmp_path / "t.csv", 2).write(tmp_path / "out.xlsx")
    assert (
        CalamineWorkbook.from_path(tmp_path / "out.xlsx").get_sheet_by_index(0).to_python()[1][2]
        == "0042"
    )


@pytest.mark.parametrize("missing", [["refused"], ["refused", "y=-5"]])
def test_a_further_mark_for_a_blank_does_not_bring_a_code_back(tmp_path, missing):
    frame = two_groups().abs().astype(object)
    frame.loc[:5, "x"], frame.loc[9, "y"] = -999, "refused"
    frame.to_csv(tmp_path / "t.csv", index=False)
    found, told = (
        segment(tmp_path / "t.csv", 2, missing=missing + more) for more in ([], ["-999"])
    )
    assert found.labels.tolist() == told.labels.tolist()
    assert min(np.bincount(found.labels[found.labels >= 0])) > 50


def test_a_greeting_takes_no_message_with_it():
    texts = [
        "Hi card not working!",
        "Hello payment failed, help",
        "Dear Mr. Lee, my card",
        "hi team: a",
    ]
    assert finish(Cleaning().apply(texts)) == [*texts[:2], "my card", "a"]


@pytest.mark.parametrize(
    ("first", "forms"), [(np.arange(200) // 4, False), (np.arange(200) ** 0.8 // 1, True)]
)
def test_the_number_of_a_subject_with_several_rows_forms_nothing(first, forms):
    frame = two_groups()
    frame.insert(0, "individual", first)
    assert (finish(table_of(frame, ReadOptions())).columns[0].role == "number") == forms
