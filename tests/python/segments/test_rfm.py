import re

import pandas as pd
import pytest

from centroidal.segments.recipes import rfm
from centroidal.support.errors import InputError
from centroidal.tables.read import read_table
from centroidal.work import finish
from flags import as_printed

SALES = """Order No,Client,Order Date,Qty,Unit Price
A1,ann,2024-01-01 09:00,2,$5.00
A1,ann,2024-01-01 09:00,1,$2.50
A2,ann,2024-01-21 10:00,1,$10.00
R1,ann,2024-01-30 10:00,-1,$10.00
A3,bob,2024-01-31 23:00,3,$1.10
A4,,2024-01-15 12:00,1,$99.00
A5,bob,,1,$7.00
R2,cy,2024-01-26 12:00,-1,$4.00
"""


@pytest.fixture
def summed(tmp_path):
    def run(text, **options):
        (tmp_path / "sales.csv").write_text(text)
        table, resolved, notes = finish(
            rfm.customers(finish(read_table(tmp_path / "sales.csv")), **options)
        )
        key, *figures = table.columns
        rows = zip(*(column.values.tolist() for column in figures), strict=True)
        return dict(zip(table.texts(key), rows, strict=True)), resolved, notes

    return run


def test_a_case_worked_by_hand(summed):
    customers, resolved, notes = summed(SALES)
    assert customers == {"ann": (10, 2, 12.5), "bob": (0, 1, 3.3), "cy": (5, 0, -4)}
    assert [note[:34] for note in notes[:3]] == [
        "1 of 8 transactions have no Client",
        "1 of 8 transactions have no Order ",
        "2 of the transactions are returns.",
    ]
    assert summed(SALES, **resolved)[0] == customers


def test_an_earlier_day_leaves_out_what_came_after(summed):
    assert summed(SALES, as_of="2024-01-11")[0] == {"ann": (10, 1, 12.5)}


def test_without_invoices_one_moment_is_one_purchase(summed):
    text = "user_id;when;Betrag\n7;31.01.2024;1,50\n7.0;31.01.2024;2\n"
    text += "7;01.01.2024;1\n12;30.01.2024;5\n"
    assert summed(text)[0] == {"7": (0, 2, 4.5), "12": (1, 1, 5)}


def test_keys_that_differ_in_case_or_in_their_last_digit_stay_apart(summed):
    keys = ["aB", "Ab", "12345678901234567", "12345678901234568"]
    text = "customer id,date,amount\n" + "".join(f"{key},2024-01-01,{len(key)}\n" for key in keys)
    assert sorted(summed(text)[0]) == sorted(keys)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (SALES.replace("Client", "Who"), {}, "is the customer. Name it; .* .--customer."),
        (SALES, {"amount": "Qty", "price": "Unit Price"}, "not both"),
        (SALES, {"date": "Client"}, "Client holds no dates"),
        (SALES, {"as_of": "31/01/2024"}, "such as 2025-12-31"),
        (SALES, {"as_of": "2020-01-01"}, "No transaction"),
    ],
    ids=range(5),
)
def test_refusals(summed, text, options, message):
    with pytest.raises(InputError) as refusal:
        summed(text, **options)
    assert re.search(message, as_printed(refusal.value))


def test_a_year_of_retail_agrees_with_pandas(data, summed):
    path = data / "real/online-retail-year-slice.csv"
    frame = pd.read_csv(path, parse_dates=["InvoiceDate"])
    frame["age"] = (frame.InvoiceDate.max().normalize() - frame.InvoiceDate.dt.normalize()).dt.days
    frame["amount"] = frame.Quantity * frame.UnitPrice
    money, bought = (
        frame.groupby("CustomerID").amount.sum(),
        frame[frame.Quantity > 0].groupby("CustomerID"),
    )
    customers = summed(path.read_text())[0]
    assert len(customers) == len(money)
    for key, rows in bought:
        assert customers[f"{key:.0f}"] == pytest.approx(
            (rows.age.min(), rows.InvoiceNo.nunique(), money[key])
        )
