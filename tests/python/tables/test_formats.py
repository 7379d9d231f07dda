import io
import zipfile
from datetime import date
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter

from centroidal.support.errors import InputError
from centroidal.tables.formats import workbooks

ROWS = [
    ["name", "share", "joined"],
    ["Zoë", 1.234, date(2024, 3, 1)],
    ["Bob", 2.345, date(2024, 3, 2)],
]


def workbook(**sheets):
    with xlsxwriter.Workbook(stream := io.BytesIO(), {"default_date_format": "d/m/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number + 2, 1, row)
    return stream.getvalue()


def saved(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


def test_a_workbook_is_known_by_its_bytes_and_its_data_found(read):
    table = read(workbook(Notes=[["Read me"]], Data=ROWS), name="mislabelled.csv")
    assert (table.source.sheet, table.source.sheets, table.line(0)) == (
        "Data",
        ("Notes", "Data"),
        4,
    )
    assert table.column("share").values.tolist() == [1.234, 2.345]
    assert table.column("joined").values.tolist() == [19783, 19784]


def test_stored_numbers_are_never_taken_for_thousands(read):
    table = read(workbook(Data=[["a", "b"], [1.234, "1,5"], [950, "2,5"], [2.345, "3,5"]]))
    assert [each.values.tolist() for each in table.columns] == [
        [1.234, 950, 2.345],
        [1.5, 2.5, 3.5],
    ]


def test_choosing_a_sheet(read):
    book = workbook(First=ROWS, Second=[["z"], [5], [9]])
    assert [read(book, sheet=sheet).columns[0].name for sheet in (None, "second", "2")] == [
        "name",
        "z",
        "z",
    ]
    with pytest.raises(InputError, match="no sheet 'Third'. Its sheets are First, Second"):  # noqa: RUF043
        read(book, sheet="Third")


def test_an_xls_file(read):
    """The file holds a sheet of notes, and then `ROWS`."""
    table = read(Path(__file__).with_name("people.xls").read_bytes(), name="a.xls")
    assert table.source.sheet == "Data"
    assert table.texts(table.column("name")) == ["Zoë", "Bob"]
    assert table.column("share").values.tolist() == [1.234, 2.345]
    assert table.column("joined").values.tolist() == [19783, 19784]


def test_an_ods_file(read):
    cells = "".join(
        "<table:table-row>"
        + "".join(
            f'<table:table-cell office:value-type="float" office:value="{cell}"/>'
            if isinstance(cell, float)
            else f'<table:table-cell office:value-type="string">'
            f"<text:p>{cell}</text:p></table:table-cell>"
            for cell in row[:2]
        )
        + "</table:table-row>"
        for row in ROWS
    )
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as package:
        package.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        package.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        package.writestr("content.xml", f'<table:table table:name="One">{cells}</table:table>')
    assert read(stream.getvalue(), name="a.ods").column("share").values.tolist() == [1.234, 2.345]


def test_a_workbook_that_unpacks_too_large_is_refused(read, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="bytes when unpacked, and the limit is 1,000"):
        read(workbook(Data=ROWS))


def test_damaged_workbooks_get_a_message(read):
    book = workbook(Data=ROWS)
    for damaged in (
        book[: len(book) // 2],
        book[:4] + bytes(3000) + book[3004:],
        b"\xd0\xcf\x11\xe0" + bytes(600),
    ):
        with pytest.raises(InputError, match="not a workbook"):
            read(damaged)


@pytest.mark.parametrize("dtype", ["f4", ">f8", "i8", "u1"])
def test_arrays(read, dtype):
    array = np.asfortranarray(np.arange(12).reshape(4, 3).astype(dtype))
    table = read(saved(array), name="a.npy")
    np.testing.assert_array_equal(table.array, array)
    assert {each.role for each in table.columns} == {"number"}


def test_fvecs(read):
    records = np.array([[0, 1.5, 2], [0, 3, 4]], "<f4")
    records.view("<i4")[:, 0] = 2
    assert read(records.tobytes(), name="a.fvecs").array.tolist() == [[1.5, 2], [3, 4]]
    with pytest.raises(InputError, match="not a whole"):
        read(records.tobytes()[:-4], name="a.fvecs")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (saved(np.array([[1, 2], [3, np.nan]])), "nan in row 2, column 2"),
        (saved(np.ones((9, 9)))[:-8], "cut short"),
        (saved(np.array([{}, []], object)), "object values"),
        (saved(np.ones((2, 2, 2))), "shape"),
    ],
    ids=range(4),
)
def test_unusable_arrays(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content, name="a.npy")


def test_parquet(read):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    columns = dict(zip(ROWS[0], zip(*ROWS[1:], strict=True), strict=True))
    parquet.write_table(
        pyarrow.table({**columns, "v": [[0.1, 2.0], [1 / 3, None]]}), stream := io.BytesIO()
    )
    table = read(stream.getvalue(), name="a.parquet")
    assert table.column("share").values.tolist() == [1.234, 2.345]
    assert table.column("joined").values.tolist() == [19783, 19784]
    assert (table.column("v 1").values.tolist(), table.column("v 2").n_missing) == ([0.1, 1 / 3], 1)
