"""Wrong files, interruptions and hostile text, across the views of one tab."""

import numpy as np
import pytest
from playwright.sync_api import expect

import image_files
from gestures import SHOWN, choose_file, enter, follow_link, idle, saved, visit

MARKUP = "<img src=x onerror=alert(1)>"
KINDS = ["W" * 99, MARKUP]
STOPS = "\n".join(
    [f"name,lat,lon,__proto__,{MARKUP}"]
    + [
        f"{KINDS[n % 2]}{n},{50 + n % 5 / 4},{8 + n % 7 / 4},{n % 4},{KINDS[n % 2]}"
        for n in range(40)
    ]
).encode()


@pytest.fixture(scope="module")
def page(open_shared_app):
    return open_shared_app("table", reduced_motion="reduce")


def open_stops(page, view):
    visit(page, view)
    choose_file(page, "stops.csv", STOPS)
    expect(page.locator(f"{SHOWN} .source-summary")).to_contain_text("stops.csv")
    idle(page)


@pytest.mark.parametrize("view", ["Table", "Depots"])
def test_cells_stay_text_and_within_a_narrow_screen(page, view):
    page.set_viewport_size({"width": 360, "height": 740})
    open_stops(page, view)
    page.locator(f"{SHOWN} .source summary").first.click()
    expect(page.locator(f"{SHOWN} .source-cells")).to_contain_text(MARKUP)
    expect(page.locator(f"{SHOWN} img")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.set_viewport_size({"width": 1280, "height": 860})


@pytest.mark.parametrize(("view", "own_file"), [("Table", "Model"), ("Depots", "Plan")])
def test_a_bad_file_gets_one_message_and_loses_nothing(page, tmp_path, view, own_file):
    open_stops(page, view)
    rows = saved(page, "Rows as CSV", tmp_path).read_bytes()
    files = {
        "empty.csv": b"",
        "cut.xlsx": saved(page, "Rows as XLSX", tmp_path).read_bytes()[:900],
        "paper.pdf": b"%PDF-1.4\n\0\1",
        "cut.json": saved(page, own_file, tmp_path).read_bytes()[:300],
    }
    for name, content in files.items():
        choose_file(page, name, content)
        expect(page.get_by_role("alert")).to_contain_text(f"{name} is ")
        expect(page.get_by_role("alert")).to_be_in_viewport()
    expect(page.locator(f"{SHOWN} .source-summary")).to_contain_text("stops.csv")
    assert saved(page, "Rows as CSV", tmp_path).read_bytes() == rows


def test_each_file_finds_its_own_view(page, tmp_path):
    open_stops(page, "Table")
    model = saved(page, "Model", tmp_path).read_bytes()
    open_stops(page, "Depots")
    plan = saved(page, "Plan", tmp_path).read_bytes()
    choose_file(page, "first.json", model)
    expect(page.get_by_text("the segments of first.json")).to_be_visible()
    choose_file(page, "second.json", plan)
    expect(page.locator("[data-view=depots] .source").get_by_text("second.json")).to_be_visible()
    choose_file(page, "dot.png", image_files.saved(np.full((1, 1, 3), 9, np.uint8)), "image/png")
    expect(page.locator(".palette-list code")).to_have_text(["#090909"])
    choose_file(page, "third.csv", STOPS)
    expect(page.get_by_text("third.csv goes to the model first.json")).to_be_visible()
    expect(page.locator(".scored")).to_contain_text("40 rows of third.csv scored")
    page.get_by_role("button", name="Segment it instead").click()
    expect(page.locator(f"{SHOWN} .source-summary")).to_contain_text("third.csv")


@pytest.mark.parametrize(
    ("view", "field"), [("Table", "Segments (k)"), ("Depots", "Depots in all")]
)
def test_a_k_above_the_rows_is_refused_and_stale_results_cannot_be_saved(page, view, field):
    open_stops(page, view)
    locked = page.get_by_role("button", name="Rows as XLSX", disabled=True)
    follow_link(page, f"#{view.lower()}?k=1e300&method=__proto__&seed=NaN&{MARKUP}=1")
    expect(page.get_by_role("alert")).to_contain_text("only 40")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    expect(locked).to_have_count(1)
    enter(page, field, 3)
    expect(locked).to_have_count(0)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_refused_optional_table_leaves_the_plan(page, tmp_path):
    open_stops(page, "Depots")
    rows = saved(page, "Rows as CSV", tmp_path).read_bytes()
    file = {"name": "leases.csv", "mimeType": "text/csv", "buffer": b"a,b\n1,2\n"}
    page.set_input_files("input[name=existing]", file)
    expect(page.get_by_role("alert")).to_contain_text("leases.csv")
    expect(page.locator("input[name=existing]")).to_be_attached()
    assert saved(page, "Rows as CSV", tmp_path).read_bytes() == rows


def test_a_message_names_no_flag_of_the_command(page):
    visit(page, "Depots")
    choose_file(page, "nowhere.csv", b"a,b\n1,2\n3,4\n")
    expect(page.get_by_role("alert")).to_contain_text("latitude")
    expect(page.get_by_role("alert")).not_to_contain_text("--")
    expect(page.get_by_label("Latitude or x")).to_be_in_viewport()


def test_a_run_in_one_view_neither_blocks_another_nor_is_lost(page, tmp_path):
    follow_link(page, "#table?k_max=200")
    np.save(noise := tmp_path / "noise.npy", np.random.default_rng(0).random((20_000, 60)))
    choose_file(page, noise.name, noise.read_bytes())
    expect(page.get_by_text("Trying k =")).to_be_visible()
    visit(page, "Image")
    choose_file(page, "dot.png", image_files.saved(np.full((1, 1, 3), 7, np.uint8)), "image/png")
    expect(page.locator(".palette-list code")).to_have_text(["#070707"])
    visit(page, "Table")
    enter(page, "Segments (k)", 2)
    expect(page.locator(".table-outcome dd")).to_contain_text(["2", "20,000"])


def test_the_keyboard_keeps_its_place_when_a_depot_is_pinned(page):
    open_stops(page, "Depots")
    pin = page.locator(".depots-details [type=checkbox]").last
    label = pin.get_attribute("aria-label")
    pin.press("Space")
    expect(page.locator(".depots-map .is-pinned")).to_have_count(1)
    expect(page.get_by_label(label, exact=True)).to_be_focused()


def test_an_error_leads_to_the_control_that_mends_it(page):
    open_stops(page, "Table")
    enter(page, "Segments (k)", 41)
    alert = page.get_by_role("alert")
    expect(alert).to_contain_text("Segments (k) is 41, but stops.csv has only 40 rows")
    alert.get_by_role("button", name="Go to").click()
    expect(page.locator(f"{SHOWN} [name=k]")).to_be_focused()
