import contextlib
import io
import random

import numpy as np
import pytest

from centroidal.support.errors import InputError
from centroidal.tables import read as reading_module
from centroidal.tables.chunks import read_chunks
from centroidal.tables.read import read_table
from centroidal.tables.writing.write import write_table
from centroidal.work import finish

HEADER, BODY = "name,size,price\n", "Zoë,1.5,20\nBob,2.25,35\nCy,7,-4\n"
CLEAN = HEADER + BODY


def content(table):
    return {
        each.name: table.texts(each) if each.values is None else each.values.tolist()
        for each in table.columns
    }


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("\n", ",,\n") + ",,,,\n,,,,\n",
        CLEAN.replace("\n", "\n\n"),
        "".join(f",{line}\n" for line in CLEAN.splitlines()),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Sales report\n\n" + CLEAN,
        "Sales report,,\n,,\n" + CLEAN,
        "Sales; north, south and east\n" + CLEAN.replace(",", ";"),
        "Exported:,2024-01-31\nRows,3\n\n" + CLEAN,
        "# made by a script, at noon, today\n" + CLEAN,
        ",Figures,\n" + CLEAN,
        "Who,What,What\n" + CLEAN,
        HEADER + ",cm,EUR\n" + BODY,
        HEADER + ",-,-\n" + BODY,
        CLEAN + "Total,10.75,51\n",
        CLEAN + ",10.75,51\n",
        CLEAN + "\nSource: our own books\n",
        "```csv\n" + CLEAN + "```\n",
        "| name | size | price |\n|---|---|---|\n"
        + "".join(f"| {row.replace(',', ' | ')} |\n" for row in BODY.split()),
        CLEAN.replace("Bob", HEADER + "Bob"),
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")),
    ],
)
def test_the_same_table_however_it_was_saved(read, saved):
    found = content(read(saved))
    assert [text.strip() for text in found.pop("name")] == ["Zoë", "Bob", "Cy"]
    assert found == {"size": [1.5, 2.25, 7], "price": [20, 35, -4]}


@pytest.mark.parametrize(
    ("text", "names", "n_rows"),
    [
        ("1.5,2\n3,4\n5,9\n", ["column 1", "column 2"], 3),
        ("0,1\n3,4\n5,9\n", ["column 1", "column 2"], 3),
        ("5.1,setosa\n4.9,setosa\n6,virginica\n", ["column 1", "column 2"], 3),
        ("  1.5   2\n 30.0   4\n", ["column 1", "column 2"], 2),
        ("0,1,2,3\n5,9,2,7\n8,1,1,3\n", ["0", "1", "2", "3"], 2),
        ("land,2019,2020\nPeru,5,7\nChad,1,9\n", ["land", "2019", "2020"], 2),
        ("1st,2nd\n5,7\n1,9\n", ["1st", "2nd"], 2),
        ("a,a,,a (2)\n1,5,3,4\n2,2,9,1\n", ["a", "a (3)", "column 3", "a (2)"], 2),
        ('"a","b"\n"1",5,7\n"2",1,9\n', ["column 1", "a", "b"], 2),
        ("x\n1,5\n2,75\n3\n", ["x"], 3),
        ("text\nyes, it came\nno\nlate, wet, and torn\n", ["text"], 3),
        ("a;b\n0,435;2,87", ["a", "b"], 1),
        ("firm,land,sales\nShell,UK,5\nBP,UK,4\nTotal,France,9\n", ["firm", "land", "sales"], 3),
        ("#,a,b\n1,5,7\n2,1,9\n", ["#", "a", "b"], 2),
        ("# x y\n1.5 2\n3 4\n", ["x", "y"], 2),
        ("a,b\nNA,NA\n1,2\n3,5\n", ["a", "b"], 3),
    ],
)
def test_headers(read, text, names, n_rows):
    table = read(text)
    assert ([each.name for each in table.columns], table.n_rows) == (names, n_rows)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("utf-8", "Raë Fâgä-Geçdégé 👨‍🔬"),
        ("utf-8", "Ã© Ã¼"),
        ("cp1252", "£5 für Crème brûlée"),
        ("cp1250", "Łódź Kraków Gdańsk"),
        ("cp1253", "Αθήνα Θεσσαλονίκη"),
        ("cp1254", "İstanbul Şanl\u0131urfa Muğla"),
        ("mac-roman", "Köln München Düsseldorf"),
        ("cp1251", "Москва столица России"),
        ("gb18030", "北京市的客户们都很满意"),
        ("cp932", "東京都のお客様はとても満足です"),
        ("cp949", "서울특별시 고객은 매우 만족합니다"),
    ],
)
def test_encodings(read, encoding, words):
    table = read(("a,b\n" + f"{words},1\nplain,2\n" * 20).encode(encoding))
    assert (table.source.encoding, table.texts(table.columns[0], [0])) == (encoding, [words])


def test_options_overrule_what_is_worked_out(read):
    table = read(
        "x\na;b,c\nŁódź;1,2\n".encode("cp1250"), encoding="cp1250", separator="comma", header_row=2
    )
    assert content(table) == {"a;b": ["Łódź;1"], "c": [2]}
    assert read(CLEAN, header_row=0).n_rows == 4


def test_a_short_row_is_kept_and_named(read):
    table = read(CLEAN + "Dee,3")
    assert table.n_rows == 4
    assert "row 5" in table.warnings[0]


@pytest.mark.parametrize(
    ("saved", "options", "message"),
    [
        ("", {}, "is empty"),
        (" \n\n", {}, "is empty"),
        (HEADER, {}, "no rows below"),
        (
            CLEAN + "Smith, J,1,2\n" + BODY,
            {},
            "Row 5 of table.csv has 4 cells, but the table has 3",
        ),
        ("a," * 20_000 + "\n1", {}, "20,000 columns, and the limit is 16,384"),
        (b"\x89PNG\r\n\x1a\n", {}, "an image"),
        ('[{"a": 1}]', {}, "JSON"),
        (b"PK\x03\x04 cut", {}, "not a workbook"),
        (bytes(range(256)) * 3, {}, "not text"),
        (CLEAN, {"encoding": "klingon"}, "no encoding"),
        (CLEAN, {"encoding": "ascii"}, "is not ascii"),
        (CLEAN.encode("cp1252"), {"encoding": "utf-8"}, "is not utf-8"),
        (CLEAN, {"header_row": 9}, "Row 9"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_name_the_cause(read, saved, options, message):
    with pytest.raises(InputError, match=message):
        read(saved, **options)


def test_a_missing_or_oversized_file(read, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="cannot be read"):
        finish(read_table(tmp_path / "absent.csv"))
    monkeypatch.setattr(reading_module, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="48 bytes, and the limit is 10"):
        read(CLEAN)


PIECES = [
    *',,,;;\t|\n\n\n\n\r"" -+.%$()#=\0',
    *("a", "id", "date", "Total", "NA", "0", "1", "12", "1,234", "2.5", "1e5", "1e999", "-999"),
    *("2024", "2024-01-31", "01/02/03", "12:30", "45352", "May", "é", "\u0663", "\u00b2", "9" * 30),
]


@pytest.mark.filterwarnings("error")
def test_any_text_gives_a_table_that_can_be_written_or_a_message(read):
    draw, n_tables = random.Random(0), 0

    def cell():
        return "".join(draw.choices(PIECES[draw.choice([0, 24]) :], k=draw.choice([1, 1, 1, 2, 3])))

    for _ in range(500):
        pools = [[cell() for _ in range(draw.randint(1, 4))] for _ in range(draw.randint(1, 3))]
        text = "\n".join(";".join(map(draw.choice, pools)) for _ in range(draw.randint(1, 8)))
        role = draw.choice([[], [], ["number"], ["date"], ["category"]])
        with contextlib.suppress(InputError):
            table = read(text, roles=role)
            for kind in ("csv", "xlsx"):
                finish(
                    write_table(table, {"cluster": np.zeros(table.n_rows, int)}, io.BytesIO(), kind)
                )
            for each in table.columns:
                assert each.values is None or not np.isinf(each.values).any()
                assert each.role not in ("number", "date") or len(each.values) == table.n_rows
            n_tables += 1
    assert n_tables > 150


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_chunks_add_up_to_the_whole_table(tmp_path, encoding):
    rows = [f'{i * 7 % 13},{i % 10}5;"Zoë\nline {i}";{i * 37 % 101}' for i in range(400)]
    path = tmp_path / "big.csv"
    path.write_bytes("\r\n".join(["Title", "a;b;c", *rows, "Total;;5"]).encode(encoding))
    chunks = list(read_chunks(path, chunk_bytes=1002))
    whole = finish(read_table(path))
    assert len(chunks) > 8
    for name, cells in content(whole).items():
        assert [cell for chunk in chunks for cell in content(chunk)[name]] == cells
    assert chunks[-1].line(-1) == whole.line(-1) == 402
