"""The control through which a table comes in, as the table view shows it."""

import pytest
import xlsxwriter
from playwright.sync_api import expect

ROWS = "".join(
    f"{n};{n % 7 + 1}.{n * 37 % 900 + 100};0{n % 3 + 1}/04/2024;{n * n % 11}\n"
    for n in range(1, 31)
)
TABLE = "Sales\n\nid;<b>price</b>;day;size\n" + ROWS


@pytest.fixture(scope="module")
def page(open_shared_app):
    return open_shared_app("table?k=2")


def drop(page, name, content):
    page.set_input_files(
        "input[name=table]", {"name": name, "mimeType": "text/plain", "buffer": content}
    )


def open_preview(page, name):
    expect(page.locator(".source-summary")).to_contain_text(name)
    page.locator("details:has(.source-preview)").evaluate("details => details.open = true")
    return page.locator(".source-preview")


def test_roles_change_and_ambiguities_are_settled(page, accessibility_faults):
    drop(page, "sales.csv", TABLE.encode())
    preview = open_preview(page, "sales.csv 30 rows, 4 columns")
    expect(preview.locator("th b")).to_have_text(["id", "<b>price</b>", "day", "size"])
    expect(page.locator(".source-findings")).to_contain_text("The table starts in row 3")
    expect(page.locator(".source .is-warning")).to_have_count(2)
    page.get_by_label("Read as").first.select_option("thousands, 2137")
    expect(page.locator(".source .is-warning")).to_have_count(1)
    expect(page.get_by_label("Read as").first).to_have_value("thousands, 2137")

    role = preview.get_by_label("Role of size")
    role.focus()
    role.select_option("category")
    expect(preview).to_contain_text("6 kinds")
    expect(role).to_be_focused()
    role.select_option("date")
    expect(page.get_by_role("alert")).to_contain_text("which are no dates")
    expect(role).to_have_value("category")
    assert accessibility_faults(page) == []


def test_the_encoding_is_shown_and_can_be_changed(page):
    drop(page, "towns.csv", "town,x,y\nBrno Líšeň,1,5\nCheb,2,9\nZlín,8,3\n".encode("cp1250"))
    preview = open_preview(page, "towns.csv")
    expect(preview.get_by_label("Encoding")).to_have_value("cp1250")
    preview.get_by_label("Encoding").select_option("cp1252")
    expect(preview).to_contain_text("Líšeò")
    preview.get_by_label("Encoding").select_option("cp1250")
    expect(preview.locator("td").first).to_have_text("Brno Líšeň")


def test_a_file_that_fails_offers_other_ways_to_read_it(page):
    drop(page, "wide.csv", b"a,b\n1,2\n3,4\n5,6,7\n8,9\n2,2\n")
    expect(page.get_by_role("alert")).to_contain_text("Row 4 of wide.csv has 3 cells")
    page.locator(".source-remedies").get_by_label("Separator").select_option("none")
    open_preview(page, "wide.csv 5 rows, 1 column")


def test_a_sheet_is_chosen(page, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        for name in ("North", "South"):
            book.add_worksheet(name).write_column(0, 0, [f"{name} sales", 4.5, 9, 1, 30])
    drop(page, path.name, path.read_bytes())
    preview = open_preview(page, "book.xlsx")
    preview.get_by_label("Sheet").select_option("South")
    expect(preview.locator("th b")).to_have_text(["South sales"])


def test_typed_cells(page):
    page.get_by_role("button", name="Paste cells").click()
    page.get_by_label("Cells, with their header row").fill("x\ty\n1,5\t9\n2\t4\n8\t1")
    page.get_by_role("button", name="Read these cells").click()
    expect(open_preview(page, "3 rows, 2 columns").get_by_label("Separator")).to_have_value("tab")
