"""Sources that state their types: Parquet, DataFrames and workbooks."""

import io
import re
import shutil
import subprocess
import zipfile
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import parquet
from python_calamine import load_workbook

from centroidal.support.errors import InputError
from centroidal.tables.formats.frames import frame_source
from centroidal.tables.options import AUTOMATIC, ROLES
from centroidal.tables.read import understand
from centroidal.tables.writing.added import Coded
from centroidal.tables.writing.write import write_table
from centroidal.work import finish

TYPED = pa.table(
    {
        "n": [1.234, None, 950],
        "price": [Decimal("1.50"), Decimal("2.25"), None],
        "written": ["1,5", "2,5", None],
        "day": [date(1970, 1, 3), None, date(1971, 1, 1)],
        "moment": [datetime(1970, 1, day, 12, tzinfo=UTC) for day in (1, 2, 3)],
        "clock": [time(6), time(12), None],
        "driven": [timedelta(hours=36), None, timedelta(hours=6)],
        "kind": pa.array(["a", "b", "a"]).dictionary_encode(),
        "record": [{"x": 1.5}, None, {"x": 2.5}],
        "vector": [[1.5, 2.5], None, [3.5, 4.5]],
        "tags": [["a"], [], ["b", "c"]],
        "shape": [b"\xff\x00", b"\xfe", None],
    }
)
VALUES = {
    "n": [1.234, np.nan, 950],
    "price": [1.5, 2.25, np.nan],
    "written": [1.5, 2.5, np.nan],
    "day": [2, np.nan, 365],
    "moment": [0.5, 1.5, 2.5],
    "clock": [0.25, 0.5, np.nan],
    "driven": [1.5, np.nan, 0.25],
    "record.x": [1.5, np.nan, 2.5],
    "vector 2": [2.5, np.nan, 4.5],
}


def as_parquet(table):
    parquet.write_table(table, stream := io.BytesIO())
    return stream.getvalue()


def written(table, kind):
    added = {"cluster": np.array([0, -1, 1]), "name": Coded(np.array([0, -1, 1]), ["A", "=B"])}
    finish(write_table(table, added, stream := io.BytesIO(), kind))
    return io.BytesIO(stream.getvalue())


def book_of(fill):
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        fill(book, book.add_worksheet("Data"))
    return stream.getvalue()


def test_every_type_is_read_or_carried_along(read):
    table = read(as_parquet(TYPED))
    for name, values in VALUES.items():
        np.testing.assert_array_equal(table.column(name).values, values)
    assert [table.column(name).role for name in ("kind", "tags", "shape")] == [
        "category",
        "identifier",
        "identifier",
    ]
    assert table.read_as(table.column("n"), "category").levels == ("1.234", "950")
    back = parquet.read_table(written(table, "parquet"))
    assert back.drop(["cluster", "name"]).to_pylist() == TYPED.to_pylist()
    assert (back["cluster"].to_pylist(), back["name"].to_pylist()) == (
        [0, None, 1],
        ["A", None, "=B"],
    )
    for kind in ("csv", "xlsx"):
        again = read(written(table, kind).getvalue())
        assert again.texts(again.column("shape")) == ["ff00", "fe", ""]
        for name, values in VALUES.items():
            np.testing.assert_array_equal(again.column(name).values, values)


def test_a_data_frame_is_read_through_the_arrow_stream():
    frame = pd.DataFrame({"x": [0.5, np.nan, 2, 3], "use": ["never", "often", "always", "never"]})
    table = finish(understand("frame", frame_source("frame", frame), AUTOMATIC))
    assert (table.column("x").n_missing, table.column("use").values.tolist()) == (1, [1, 2, 3, 1])


def test_text_becomes_typed_parquet(read):
    table = read("id;x;day;n\n001;1,5;31.01.2024;1\n002;;;2\n003;2,5;01.02.2024;7\n")
    first = parquet.read_table(written(table, "parquet")).to_pylist()[0]
    assert first == {
        "id": "001",
        "x": 1.5,
        "day": date(2024, 1, 31),
        "n": 1,
        "cluster": 0,
        "name": "A",
    }


def test_one_long_cell_in_many_rows_is_refused(read):
    cells = pa.DictionaryArray.from_arrays(np.zeros(20_000, np.int32), ["x" * 30_000])
    parquet.write_table(pa.table({"a": cells}), stream := io.BytesIO(), store_schema=False)
    book = book_of(lambda _, sheet: sheet.write_column(0, 0, ["x" * 30_000] * 20_000))
    for content in (stream.getvalue(), as_parquet(pa.table({"a": cells})), book):
        with pytest.raises(InputError, match="the limit is 268,435,456"):
            read(content)


def test_a_workbooks_merges_zeros_and_durations_come_back(read):
    def fill(book, sheet):
        sheet.write_row(1, 1, ["region", "shop", "driven"])
        sheet.merge_range(2, 1, 3, 1, "North")
        sheet.write(4, 1, "South")
        sheet.write_column(2, 2, [1, 20, 7], book.add_format({"num_format": "000000"}))
        sheet.write_column(2, 3, [0.25, 0.5, 0.75], book.add_format({"num_format": "[h]:mm"}))

    table = read(book_of(fill))
    assert table.column("driven").role == "number"
    rows = (
        load_workbook(written(table, "xlsx"))
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    assert rows[2][:3] == ["North", "000020", timedelta(hours=12)]
    assert written(table, "csv").read().splitlines()[2] == b'"North","000020",12:00:00,,'


def test_a_workbook_is_refused_for_its_true_cause(read):
    book = book_of(lambda book, sheet: (sheet.write(0, 0, "x"), book.add_worksheet("Later")))
    with pytest.raises(InputError, match=r"sheet Later of .* is empty\. Choose another: Data"):
        read(book, sheet="Later")
    with pytest.raises(InputError, match="has a password"):
        read(b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le"))


def converted(folder, kind):
    """The folder's rows.xlsx, as LibreOffice saves it."""
    command = ["soffice", f"-env:UserInstallation={folder.as_uri()}", "--headless", "--convert-to"]
    subprocess.run([*command, kind, "rows.xlsx"], cwd=folder, check=True)
    return (folder / f"rows.{kind.partition(':')[0]}").read_bytes()


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is missing")
def test_libreoffice_opens_what_is_written(read, tmp_path):
    table = read("id,x,driven,note\n001,1.5,38:10:00,=1+1\n002,2,1:00:00,Köln\n003,7,2:00:00,<b>\n")
    (tmp_path / "rows.xlsx").write_bytes(written(table, "xlsx").getvalue())
    assert converted(
        tmp_path, "csv:Text - txt - csv (StarCalc):44,34,76"
    ).decode().splitlines() == [
        "id,x,driven,note,cluster,name",
        "001,1.5,38:10:00,=1+1,0,A",
        "002,2,1:00:00,Köln,,",
        "003,7,2:00:00,<b>,1,=B",
    ]


def test_only_the_text_among_a_workbooks_numbers_is_parsed(read):
    cells = ["x", 1.234, "1.200", "2.500,5", 7.5]
    table = read(book_of(lambda _, sheet: sheet.write_column(0, 0, cells)))
    assert table.column("x").values.tolist() == [1.234, 1200, 2500.5, 7.5]


@pytest.mark.parametrize("role", ROLES)
def test_any_role_can_be_asked_of_any_type(read, role):
    table, n_read = read(as_parquet(TYPED)), 0
    for column in table.columns:
        with suppress(InputError):
            found = table.read_as(column, role)
            assert found.role == role
            assert role not in ("number", "ordinal", "date") or len(found.values) == 3
            n_read += 1
    assert n_read >= 3


def test_damaged_parquet_gets_a_message(read):
    whole = as_parquet(TYPED)
    with pytest.raises(InputError, match="cut short"):
        read(whole[:-100])
    with pytest.raises(InputError, match="cannot be read as Parquet"):
        read(whole[:100] + whole[-100:])


def test_a_date_beyond_the_calendar_is_a_blank(read):
    table = read(as_parquet(pa.table({"until": pa.array([2**30, 3, 5], pa.date32())})))
    np.testing.assert_array_equal(table.column("until").values, [np.nan, 3, 5])


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is missing")
def test_merges_hold_in_the_other_workbooks_and_repeats_are_refused(read, tmp_path):
    def fill(_, sheet):
        sheet.write_row(2, 1, ["region", "sales"])
        sheet.merge_range(3, 1, 4, 1, "North")
        sheet.write(5, 1, "South")
        sheet.write_column(3, 2, [1, 20, 7])

    (tmp_path / "rows.xlsx").write_bytes(book_of(fill))
    for kind in ("xls", "ods"):
        table = read(converted(tmp_path, kind), name=f"rows.{kind}")
        assert table.texts(table.column("region")) == ["North", "North", "South"]
    with (
        zipfile.ZipFile(tmp_path / "rows.ods") as saved,
        zipfile.ZipFile(stream := io.BytesIO(), "w") as package,
    ):
        for part in saved.namelist():
            content, last_row = saved.read(part), rb"(?=(?:(?!<table:table-row).)*South)"
            content = re.sub(
                b"<table:table-row" + last_row,
                rb'\g<0> table:number-rows-repeated="20000"',
                content,
            )
            package.writestr(part, content.replace(b"South", b"x" * 30_000))
    with pytest.raises(InputError, match="the limit is 268,435,456"):
        read(stream.getvalue(), name="rows.ods")


def test_a_sheets_numbers_are_spelled_as_python_spells_them(read):
    rng = np.random.default_rng(0)
    numbers = [
        round(rng.normal() * 10.0 ** int(rng.integers(-6, 12)), int(rng.integers(9))) + 0.0
        for _ in range(2000)
    ]
    numbers = [float(f"{each:.15g}") for each in numbers]
    table = read(book_of(lambda _, sheet: sheet.write_column(0, 0, ['"\x01', *numbers])))
    assert table.texts(table.columns[0]) == [repr(each).removesuffix(".0") for each in numbers]
