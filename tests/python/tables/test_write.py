import csv
import io
import zipfile
from datetime import date
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import load_workbook

from centroidal.support.errors import InputError
from centroidal.tables.table import Table
from centroidal.tables.writing.added import Coded
from centroidal.tables.writing.write import format_of, write_table
from centroidal.work import finish
from flags import as_printed

FORMULAS = ["=1+1", "@SUM(A1)", "+cmd|' /c calc'!A0", "-2+3", "-A1", " =1", "+1-555-1234"]
NOT_FORMULAS = ["-5", "-1,5", "-1.5e-3", "-$5", "+7", "-5 kg", "-", "--", "a=b", "<b>&'"]


def written(table, added, kind="csv"):
    finish(write_table(table, added, stream := io.BytesIO(), kind))
    return stream.getvalue()


def csv_rows(content, **dialect):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), **dialect))


def sheet_rows(content):
    return (
        load_workbook(io.BytesIO(content))
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )


def test_rows_stay_as_they_were_written(read):
    table = read('id;note;x\r\n007;"a;b";1,50\r\n008; NA ;-2\r\n009;c\r\nTotal;;-0,5\r\n')
    added = {
        "cluster": np.array([1, 0, -1]),
        "name": Coded(np.array([1, 0, -1]), ["A;B", "Top"]),
        "distance": np.array([0.25, 2, np.nan]),
    }
    assert written(table, added).decode().split("\r\n") == [
        "id;note;x;cluster;name;distance",
        '007;"a;b";1,50;1;Top;0,25',
        '008; NA ;-2;0;"A;B";2',
        "009;c;;;;",
        "Total;;-0,5;;;",
        "",
    ]


@settings(max_examples=100)
@given(
    st.lists(st.text(st.sampled_from('ab ,;"\t\r\né<&_x1'), max_size=9), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
)
def test_any_cell_survives_every_format(read, cells, separator):
    rows = [["key", "text"], *([f"k{i}", f"t{cell}"] for i, cell in enumerate(cells))]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    name = {",": "comma", ";": "semicolon", "\t": "tab"}[separator]
    table = read(text.getvalue(), separator=name, header_row=1)
    added, expected = {"copy": [row[1] for row in rows[1:]]}, [[*row, row[1]] for row in rows]
    expected[0][2] = "copy"
    assert csv_rows(written(table, added), delimiter=separator.replace("\t", ",")) == expected
    assert csv_rows(written(table, added, "tsv"), delimiter="\t") == expected
    assert sheet_rows(written(table, added, "xlsx")) == expected


def test_formulas_stay_text_and_negative_numbers_stay_numbers(read):
    cells = FORMULAS + NOT_FORMULAS
    table = read("\n".join(f"k\t{cell}" for cell in ["=head", *cells]), header_row=1)
    rows = csv_rows(written(table, {"name": cells}))
    assert rows[0] == ["k", "'=head", "name"]
    expected = [f"'{cell}" for cell in FORMULAS] + NOT_FORMULAS
    assert [row[1] for row in rows[1:]] == [row[2] for row in rows[1:]] == expected
    book = written(table, {"name": cells}, "xlsx")
    assert [row[2] for row in sheet_rows(book)[1:]] == cells
    assert b"<f" not in zipfile.ZipFile(io.BytesIO(book)).read("xl/worksheets/sheet1.xml")


def test_a_workbook_gets_typed_cells_and_keeps_them(read):
    table = read("id;day;x;key\n007;31.01.2024;-1,5;12345678901234567\n008;01.02.2024;NA;5\n")
    book = written(table, {"cluster": np.array([1, -1])}, "xlsx")
    rows = [
        ["id", "day", "x", "key", "cluster"],
        ["007", date(2024, 1, 31), -1.5, "12345678901234567", 1],
        ["008", date(2024, 2, 1), "NA", 5, ""],
    ]
    assert sheet_rows(book) == rows
    assert sheet_rows(written(read(book), {}, "xlsx")) == rows


def test_an_old_cluster_column_gives_way(read):
    table = read("x,Cluster,Cluster_old\n1,5,6\n2,7,8\n")
    header = csv_rows(written(table, {"cluster": np.array([0, 1])}))[0]
    assert header == ["x", "Cluster_old_old", "Cluster_old", "cluster"]


def test_arrays_and_new_tables(read):
    np.save(stream := io.BytesIO(), np.array([[0.1, -2]], np.float32))
    rows = csv_rows(written(read(stream.getvalue()), {"cluster": np.array([0])}))
    assert np.array(rows[1], np.float32).tolist() == [np.float32(0.1), -2, 0]
    columns = {"lat": np.array([-1.5]), "town": ["=Ulm"]}
    finish(write_table(Table("", 1, ()), columns, stream := io.BytesIO()))
    assert stream.getvalue() == b"lat,town\n-1.5,'=Ulm\n"


def test_the_format_follows_the_name():
    assert [format_of(Path(name)) for name in ("a.XLSX", "a.tsv", "a")] == ["xlsx", "tsv", "csv"]
    with pytest.raises(InputError, match="cannot be written as"):
        format_of(Path("a.xls"))


@pytest.mark.parametrize("towns", [("Łódź", "Gdańsk"), ("Plzeň", "Šťáhlavy"), ("Győr", "Pécs")])
def test_cells_keep_their_bytes_whichever_encoding_was_guessed(read, towns):
    rows = [f"{towns[row % 2]},{row * row}" for row in range(9)]
    table = read("\n".join(["town,x", *rows]).encode("cp1250"))
    assert "--encoding" in as_printed(table.warnings[0])
    lines = written(table, {"cluster": np.zeros(9, int)}).decode("cp1250").splitlines()
    assert lines == ["town,x,cluster", *(f"{row},0" for row in rows)]


def test_a_name_that_the_sources_encoding_lacks_brings_utf_8(read):
    table = read("town,x\nKöln,1\nUlm,5\n".encode("cp1252"))
    rows = csv_rows(written(table, {"name": Coded(np.array([0, 0]), ["東京"])}))
    assert rows[1] == ["Köln", "1", "東京"]


def test_an_empty_row_of_one_column_is_a_blank_cell(read):
    table = read('\nx\n\n1.5\n\n""\n7\n\n')
    assert (table.n_rows, table.columns[0].n_missing) == (5, 3)
    rows = csv_rows(written(table, {"cluster": np.array([-1, 0, -1, -1, 1])}))
    assert rows[1:] == [["", ""], ["1.5", "0"], ["", ""], ["", ""], ["7", "1"]]
    assert read("x\r\r\n" + "1\r\r\n5\r\r\n" * 3).n_rows == 6


def test_a_stray_byte_does_not_spoil_a_workbook(read):
    table = read("a,b\nKöln,1\n".encode() + b"Ulm,5\n" * 40_000 + b"K\xf6ln,2\n")
    assert sheet_rows(written(table, {}, "xlsx"))[-1] == ["K\ufffdln", 2]
