"""Where the rows of data begin and end."""

import io

import numpy as np
import pytest
from python_calamine import load_workbook

from centroidal.tables.writing.write import write_table
from centroidal.work import finish

ROWS = [f"S{row},{row * 7 % 23 + 20},{row * 5 % 17}.5" for row in range(30)]


def with_rows(*header, rows=ROWS):
    return "\n".join([*header, *rows]) + "\n"


@pytest.mark.parametrize("label", ["Summe {}", "{} Total", "Subtotal"])
def test_subtotals_are_set_aside_and_written_in_their_places(read, label):
    lines = ["shop;region;sales"]
    for region, sales in (("Nord", [1000, 200, 30]), ("Süd", [5, 6, 7000, 8])):
        lines += [f"{region}{at};{region};{each},5" for at, each in enumerate(sales)]
        lines.append(
            f"{label.format(region)};{region};{sum(sales) + len(sales) / 2}".replace(".", ",")
        )
    lines.append("Total of all regions;;8.252,50")
    table = read("\n".join(lines))
    added, labels = {"cluster": np.arange(7)}, ["cluster", *"012", "", *"3456", "", ""]
    finish(write_table(table, added, text := io.BytesIO()))
    assert text.getvalue().decode().splitlines() == [
        *map(";".join, zip(lines, labels, strict=True))
    ]
    finish(write_table(table, added, book := io.BytesIO(), "xlsx"))
    cells = (
        load_workbook(io.BytesIO(book.getvalue()))
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    assert [row[3] for row in cells[1:]] == [0, 1, 2, "", 3, 4, 5, 6, "", ""]


def test_a_firm_may_be_called_total(read):
    assert (
        read(with_rows("shop,a,b", rows=[*ROWS[:9], "Total Energy,31,2.5", *ROWS[9:]])).n_rows == 31
    )


def test_a_second_table_is_named_and_can_be_chosen(read):
    text = with_rows("shop,a,b", rows=[*ROWS, "", "Targets", "region,goal", "North,5", "South,7"])
    table = read(text)
    assert (table.n_rows, table.notes[0].values) == (30, {"header_row": "34"})
    assert "'Targets'" in table.notes[0]
    assert read(text, header_row=34).column("goal").values.tolist() == [5, 7]
    below = read(with_rows("region,goal,met", "North,5,1", "South,7,0", "", "shop,a,b"))
    assert (below.n_rows, below.columns[0].name) == (30, "shop")


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (["Confidential, do not share, internal", "shop,a,b"], ["shop", "a", "b"]),
        (["shop,36,38"], ["shop", "36", "38"]),
        (["Note: in euros, net, rounded", "shop,a,b"], ["shop", "a", "b"]),
        (["These are the figures, as agreed, for all our shops.", "shop,a,b"], ["shop", "a", "b"]),
    ],
)
def test_the_header_is_found(read, header, names):
    table = read(with_rows(*header))
    assert ([each.name for each in table.columns], table.n_rows) == (names, 30)


def test_aligned_columns(read):
    towns = ["New York", "Ulm", "San Luis Obispo"] * 4
    rows = [
        f"{town:<17}{at * 700:>7,}  {'' if at == 3 else at / 2:>5}" for at, town in enumerate(towns)
    ]
    table = read(
        with_rows(
            "Sales of all our shops in the last year", "home town          sales  share", rows=rows
        )
    )
    assert [each.name for each in table.columns] == ["home town", "sales", "share"]
    assert table.texts(table.columns[0]) == towns
    assert (table.column("sales").values[2], table.column("share").n_missing) == (1400, 1)


def test_ditto_marks_swallow_no_rows(read):
    rows = [row + (',"' if at in (4, 20) else ",") for at, row in enumerate(ROWS)]
    table = read(with_rows("shop,a,b,remark", rows=rows))
    assert (table.n_rows, table.texts(table.column("remark"), [4, 20])) == (30, ['"', '"'])
    assert "row 6" in table.notes[0]


def test_a_cell_may_still_span_lines(read):
    table = read("n,note\n" + '1,"Hello\nYes, thanks"\n2,fine\n' * 5)
    assert (table.n_rows, table.notes) == (10, ())


def test_an_unclosed_quote_is_reported(read):
    table = read(with_rows("shop,a,b", rows=[*ROWS[:3], '"' + ROWS[3], *ROWS[4:]]))
    assert table.n_rows == 30
    assert "row 5 is never closed" in table.notes[0]


@pytest.mark.parametrize(
    ("cell", "meant"),
    [
        ('"24\\", black"', '24", black'),
        ('"The \\"Oak\\" desk"', 'The "Oak" desk'),
        ('"C:\\dir\\"', "C:\\dir\\"),
    ],
)
def test_backslashes(read, cell, meant):
    table = read("n,item,x\n" + f'1,{cell},5\n2,"lamp",6\n' * 3)
    assert (table.n_rows, table.texts(table.column("item"), [0])) == (6, [meant])


def test_cells_two_spaces_apart(read):
    table = read("name  age\n" + "Ann Lee  31\nBo  45\nCy de la Cruz  7\n" * 3)
    assert table.column("age").values[:3].tolist() == [31, 45, 7]


def test_a_last_total_need_not_add_up(read):
    assert read(with_rows("shop,a,b", rows=[*ROWS, "Total 2025,1234,777"])).n_rows == 30
