from datetime import datetime, timedelta

import numpy as np
import pytest

from centroidal.tables.options import Spelling

MOMENTS = [datetime(2024, 1, 31, 15, 4, 5), datetime(1999, 12, 1, 0, 30), datetime(2020, 2, 29, 12)]


def days(*moments):
    return [(moment - datetime(1970, 1, 1)) / timedelta(days=1) for moment in moments]


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m/%d/%y"),
        *("%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%A, %d %B %Y", "%Y年%m月%d日", "%Y-%m", "%b %Y"),
        *("%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S.%fZ", "%m/%d/%Y %I:%M %p", "%d.%m.%Y %H.%M.%S"),
        *("%a, %d %b %Y %H:%M:%S GMT", "%Y%m%d", "%d%b%Y", "%a %b %d %H:%M:%S %Y"),
    ],
)
def test_spellings_agree_with_strptime(column, form):
    cells = [moment.strftime(form) for moment in MOMENTS]
    found = column(cells, "date")
    assert (found.role, found.ambiguities) == ("date", ())
    expected = days(*(datetime.strptime(cell, form) for cell in cells))
    assert found.values.tolist() == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    "cell",
    [
        *("1. März 2024", "1er mars 2024", "1 de marzo de 2024", "March 1st, 2024", "45352"),
        *("2024-03-01T05:30:00+05:30", "2024-02-29T19:00:00-0500", "2024-03-01 01:00+01"),
    ],
)
def test_other_languages_offsets_and_serials_in_one_column(column, cell):
    found = column([cell, "2024-03-02", "13/03/2024"])
    assert found.values.tolist() == pytest.approx([19783, 19784, 19795], abs=1e-9)


@pytest.mark.parametrize(
    "cells", [[45352, 45353.5], [1709251200, 1709380800], [1709251200000, 1709380800000]]
)
def test_numbers_count_time_only_under_the_name_of_a_date(column, cells):
    assert column(cells, "order_date").values.tolist() == [19783, 19784.5]
    assert column(cells, "income").role == "number"
    assert column(cells, "x", roles=["x=date"]).values.tolist() == [19783, 19784.5]


def test_an_open_order_is_named_and_can_be_settled(column, read):
    cells = ["01/02/2024", "03/04/2024"]
    assert "01/02/2024 (row 2)" in column(cells).ambiguities[0].message
    assert column(cells, date_order=["mdy"]).values[0] == days(datetime(2024, 1, 2))[0]
    table = read("a,b\n01/02/2024,12/31/2024\n03/04/2024,01/01/2025")
    assert (table.columns[0].values[0], table.warnings) == (days(datetime(2024, 1, 2))[0], [])
    table = read("a,b\n01/02/2024,x\n03/04/2024,y")
    earlier = table.read_as(table.columns[0], "date", Spelling(date_order="mdy"))
    assert earlier.values[0] == days(datetime(2024, 1, 2))[0]


def test_an_impossible_date_is_blank_and_named(column):
    found = column(["2023-02-28", "2023-02-29", "2023-03-01", "2023-03-02"])
    assert np.isnan(found.values).tolist() == [False, True, False, False]
    assert "'2023-02-29' in row 3" in found.notes[0]


@pytest.mark.parametrize(
    "cells", [["06:00", "18:00"], ["06.00.00", "18.00.00"], ["6:00 AM", "6:00 PM"]]
)
def test_times_of_day(column, cells):
    found = column(cells)
    assert (found.role, found.unit, found.values.tolist()) == ("date", "time", [0.25, 0.75])
    assert found.spell(0.75) == "18:00"


@pytest.mark.parametrize(
    "cells", [["1.2.3", "2.0.1"], ["10-20", "20-30"], ["555-12-3456", "555-13-3457"]]
)
def test_what_only_resembles_a_date(column, cells):
    assert column(cells * 3).role == "category"


def test_dates_that_a_spreadsheet_half_converted_are_repaired(column):
    truth = [datetime(2023, 1, 1) + timedelta(days=5 * step) for step in range(70)]
    cells = [day.strftime("%d-%m-%Y" if day.day > 12 else "%Y-%d-%m") for day in truth]
    found = column(cells)
    assert found.values.tolist() == days(*truth)
    stored = column(cells, date_order=list(found.ambiguities[0].choices[1].items))
    assert stored.values[1] == days(datetime(2023, 6, 1))[0]
