import numpy as np
import pytest

from centroidal.support.errors import InputError
from centroidal.tables.read import read_table
from centroidal.work import finish

SPREAD = (np.arange(60) * 7919 % 1009).tolist()


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("CustomerID", SPREAD, "identifier"),
        ("customerid", SPREAD, "identifier"),
        ("account number", [n + 5000 for n in SPREAD], "identifier"),
        ("x", range(1, 61), "identifier"),
        ("x", [f"{n:05}" for n in SPREAD], "identifier"),
        ("x", [f"C{n}" for n in SPREAD], "identifier"),
        ("x", [f"{n}A" if n % 3 else f"{n}B" for n in SPREAD], "identifier"),
        ("paid", SPREAD, "number"),
        ("year", range(1960, 2020), "number"),
        ("x", [1, 2, 3, 4], "number"),
        ("children number", [0, 1, 2, 3] * 15, "number"),
        ("sales to date", [n + 40_000 for n in SPREAD], "number"),
        ("income", [*SPREAD, *["refused"] * 20], "number"),
        ("Region", [1, 2, 3] * 20, "category"),
        ("rooms", [1, 2, 3, "4+"] * 15, "number"),
        ("rooms", [1, 2, 3, "many"] * 15, "category"),
        ("x", ["1st", "2nd", "3rd"] * 20, "category"),
        ("x", ["true", "false"] * 20, "category"),
        ("x", ["red", "green", "blue", "red"], "category"),
        ("x", [f"My card number {n} has not come yet" for n in SPREAD], "text"),
        ("x", [f"我的第{n}张银行卡还没有寄到" for n in SPREAD], "text"),
        ("x", [7, 7.0, "", 7], "constant"),
        ("x", ["same", "Same"], "constant"),
        ("x", ["", "NA"], "constant"),
    ],
)
def test_roles(column, name, cells, role):
    assert column(cells, name).role == role


def test_spellings_of_a_level_are_merged_under_the_commonest(column):
    found = column(["Café", " café ", "CAFE\u0301", "Café.", "Café", "tea", "n/a", "None"])
    assert found.levels == ("Café", "None", "tea")
    assert found.codes.tolist() == [0, 0, 0, 0, 0, 2, -1, 1]


def test_na_is_namibia_among_country_codes(column):
    assert column(["NA", "DE", "FR"] * 2).levels == ("DE", "FR", "NA")
    assert column(["NA", "male", "female"] * 2).levels == ("female", "male")


def test_the_user_changes_a_role(column):
    found = column([1, "2.0", 2, ""], roles=["X = Category"])
    assert (found.levels, found.codes.tolist()) == (("1", "2"), [0, 1, 1, -1])
    assert column(range(1, 61), roles=["x=number"]).role == "number"
    with pytest.raises(InputError, match="no column 'whom'. Did you mean who"):  # noqa: RUF043
        column([1, 2], roles=["whom=text"])
    with pytest.raises(InputError, match="takes number, ordinal, category"):
        column([1, 2], roles=["x=float"])


def test_real_files(data):
    air = finish(read_table(data / "real/AirQualityUCI.csv"))
    assert (air.n_rows, len(air.columns), len(air.ambiguities)) == (9357, 15, 1)
    assert (air.column("T").values[0], air.column("T").sentinel) == (13.6, -200)
    spend = finish(read_table(data / "real/Wholesale customers data.csv"))
    assert [each.role for each in spend.columns] == ["category"] * 2 + ["number"] * 6
    text, book = (
        finish(read_table(data / f"real/marketing_campaign.{end}")) for end in ("csv", "xlsx")
    )
    for each in book.columns:
        assert each.role == text.column(each.name).role
    for name in ("Income", "Dt_Customer"):
        np.testing.assert_array_equal(book.column(name).values, text.column(name).values)


def test_a_year_is_spelled_without_a_thousands_mark(column):
    cells = [1950, 1987, 1961]
    assert column(cells, "Year_Birth").spell(1968.81) == "1968.8"
    assert column(cells, "Income").spell(1968.81) == "1,969"
