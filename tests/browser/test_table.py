"""The table view, as an analyst uses it."""

import json
import re
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pytest
import xlsxwriter
from playwright.sync_api import expect
from pyarrow import parquet

from centroidal.cli import main
from gestures import choose_file, drop_table, enter, follow_link, idle, middle_of, press, saved
from segmenting import REAL_TABLES, customers, labels_in_sqlite, read_csv, write_csv
from shapes import as_columns, rings

DOWNLOAD = "Download rows with their clusters"


def settled(page, phase="done"):
    expect(page.locator(".view[data-view=table]")).to_have_attribute("data-phase", phase)


def drop(page, path):
    drop_table(page, path)
    settled(page)


def by_command(path, folder, *flags):
    assert main(["cluster", str(path), "--out", str(folder / "command.csv"), *flags]) == 0
    return (folder / "command.csv").read_bytes()


def names(page):
    return page.locator(".segment-card textarea").evaluate_all("all => all.map(one => one.value)")


def set_k(page, k):
    enter(page, "Segments (k)", k)
    settled(page)


@pytest.fixture(scope="module")
def shared_page(open_shared_app):
    return open_shared_app("table", reduced_motion="reduce")


@pytest.fixture
def page(shared_page):
    yield shared_page
    shared_page.evaluate("location.hash = '#table'")


@pytest.fixture
def january(tmp_path):
    table, _ = customers(400)
    for name in list(table)[1:5]:
        table[name][3] = None
    return write_csv(tmp_path / "january.csv", table)


def test_journey_segment_one_file_and_score_the_next(
    open_app, january, tmp_path, accessibility_faults
):
    page = open_app("table")
    settled(page)
    assert len(names(page)) == 5 and accessibility_faults(page) == []
    drop(page, january)
    for fold in ("How many segments?", "What sets them apart"):
        page.get_by_text(fold).click()
    expect(page.locator(".verdict")).to_contain_text("clear groups, and 5 fit best")
    expect(page.locator(".table-outcome")).to_contain_text("399 of 400")
    expect(page.locator(".table-notes")).to_contain_text("kept in the output: 1 row (row 5)")
    expect(page.locator(".stage:not(.row-map) figcaption")).to_contain_text("A projection")
    expect(page.locator(".choice-curves .curve")).to_have_count(5)
    assert saved(page, DOWNLOAD, tmp_path).read_bytes() == by_command(january, tmp_path)

    # A name and a colour stay with their rows, whatever number those get.
    card = page.locator(".segment-card").nth(4)
    colour = card.evaluate("card => card.style.getPropertyValue('--segment')")
    card.get_by_role("textbox").fill("<b>Loyal</b>")
    page.keyboard.press("Enter")
    expect(page.locator(".profiles").first).to_contain_text("<b>Loyal</b>")
    set_k(page, 10)
    expect(page).to_have_url(re.compile("k=10$"))
    assert len(names(page)) == 10
    moved = names(page).index("<b>Loyal</b>")
    assert moved != 4
    card = page.locator(".segment-card").nth(moved)
    assert card.evaluate("card => card.style.getPropertyValue('--segment')") == colour
    page.get_by_role("button", name="Recommend").click()
    settled(page)
    assert names(page)[4] == "<b>Loyal</b>"
    assert accessibility_faults(page) == []

    table, _ = customers(150, seed=1)
    table["Region 0"][0] = "Moon"
    february = write_csv(tmp_path / "february.csv", table)
    page.set_input_files("input[name=scored]", february)
    expect(page.locator(".scored")).to_contain_text("150 rows of february.csv scored")
    expect(page.locator(".scored")).to_contain_text("'Moon'")
    in_page = saved(page, "Scored rows as CSV", tmp_path)
    model, report, sql = (saved(page, kind, tmp_path) for kind in ("Model", "Report", "SQL"))
    assert main(["predict", str(model), str(february), "--out", str(tmp_path / "p.csv")]) == 0
    assert in_page.read_bytes() == (tmp_path / "p.csv").read_bytes()
    assert labels_in_sqlite(sql.read_text(), table) == [*map(int, read_csv(in_page)["cluster"])]
    assert "4. &lt;b&gt;Loyal" in report.read_text(encoding="utf-8")
    assert saved(page, "Rows as XLSX", tmp_path).read_bytes().startswith(b"PK")

    # Next month, in a new tab, the model is all that is needed.
    page.reload()
    page.set_input_files("input[name=model]", model)
    expect(page.get_by_text("the segments of january-model.json")).to_be_visible()
    page.set_input_files("input[name=scored]", february)
    assert (
        saved(page, "Scored rows as CSV", tmp_path).read_bytes()
        == (tmp_path / "p.csv").read_bytes()
    )


@pytest.mark.parametrize("name", REAL_TABLES)
def test_a_real_table_goes_from_drop_to_the_command_s_file(page, data, tmp_path, name):
    drop(page, path := data / "real" / name)
    assert saved(page, DOWNLOAD, tmp_path).read_bytes() == by_command(path, tmp_path)


def test_the_controls_mean_what_the_flags_do(page, january, tmp_path):
    drop(page, january)
    page.get_by_role("checkbox", name="Region 1").first.uncheck()
    page.get_by_text("Preparing", exact=True).click()
    page.get_by_label("Scaling").select_option("robust")
    page.get_by_label("Logarithm of Score 2").check()
    page.get_by_label("Weight of Score 1").fill("3")
    page.keyboard.press("Enter")
    page.get_by_label("Row weights").select_option("Score 3")
    set_k(page, 4)
    flags = ["-k", "4", "--describe", "Region 1", "--scale", "robust", "--log", "Score 2"]
    flags += ["--column-weights", "Score 1=3", "--weight", "Score 3"]
    assert saved(page, DOWNLOAD, tmp_path).read_bytes() == by_command(january, tmp_path, *flags)
    assert "Score" not in page.url


@pytest.mark.parametrize(
    "settings",
    [
        "init=random&n_init=3&algorithm=elkan&refine=false",
        "metric=cosine",
        "method=mini-batch&batch_size=64",
        "method=bisecting",
        "method=x-means",
        "method=k-medoids&metric=manhattan",
        "method=mixture",
        "method=dbscan",
        "method=ward",
        "method=spectral",
        "method=ensemble",
        "method=subspace",
        "method=birch&threshold=0.4",
        "effort=quick",
        "size_min=45&size_max=55",
    ],
)
def test_every_method_gives_the_command_s_file(page, tmp_path, request, settings):
    if "x-means" not in settings and "dbscan" not in settings:
        settings += "&k=4"
    follow_link(page, f"#table?{settings}")
    path = write_csv(
        tmp_path / f"{request.node.callspec.indices['settings']}.csv", customers(200)[0]
    )
    drop(page, path)
    flags = ("--" + settings).replace("&", " --").replace("_", "-").replace("--k=", "-k=")
    flags = flags.replace("refine=false", "no-refine").split()
    assert saved(page, DOWNLOAD, tmp_path).read_bytes() == by_command(path, tmp_path, *flags)
    has_centres = not any(name in settings for name in ("mixture", "dbscan", "ward", "spectral"))
    expect(page.get_by_role("button", name="SQL")).to_be_enabled(enabled=has_centres)


def test_two_columns_are_drawn_with_cells_and_can_be_stepped_through(page, tmp_path):
    table = {
        name: cells for name, cells in customers(200)[0].items() if name in ("Score 2", "Score 3")
    }
    drop(page, write_csv(tmp_path / "plane.csv", table))
    expect(page.locator(".stage .chart-title")).to_have_text(["Score 2", "Score 3"])
    ticks = page.locator(".stage .chart-axes > g").first.locator(".tick").all_text_contents()
    scores = np.array(table["Score 2"], float)
    assert len(ticks) > 1 and all(scores.min() <= float(tick) <= scores.max() for tick in ticks)
    expect(page.locator(".stage:not(.row-map) figcaption")).to_be_empty()
    player = page.locator(".player")
    player.get_by_role("slider").press("Home")
    expect(player).to_contain_text("starting places")
    player.get_by_role("slider").press("ArrowRight")
    expect(player).to_contain_text("Each row joins its nearest centre")
    player.get_by_role("slider").press("End")
    expect(player).to_contain_text("Stopped")


def test_the_samples_and_the_rfm_recipe(page, tmp_path):
    page.get_by_role("button", name="Orders (RFM)").click()
    expect(page.locator(".source-summary")).to_contain_text("made-up-orders.csv")
    settled(page)
    rows = read_csv(saved(page, DOWNLOAD, tmp_path))
    assert list(rows)[:5] == ["Customer", "Recency", "Frequency", "Monetary", "cluster"]
    assert len(rows["Customer"]) == 500
    assert json.loads(saved(page, "Model", tmp_path).read_bytes())["rfm"]["amount"] == "Amount"
    page.get_by_role("button", name="Penguins").click()
    expect(page.locator(".table-outcome")).to_contain_text("342 of 344")


def test_a_refusal_says_why_and_the_next_run_clears_it(page, january):
    drop(page, january)
    page.get_by_role("button", name="None", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("Choose at least one")
    expect(page.get_by_role("button", name=DOWNLOAD)).to_be_hidden()
    page.get_by_role("checkbox", name="Score 2").first.check()
    settled(page)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_long_run_shows_progress_and_gives_way_to_cancel_or_another_file(page, january, tmp_path):
    np.save(noise := tmp_path / "noise.npy", np.random.default_rng(0).random((9000, 60)))
    follow_link(page, "#table?k_max=200")
    page.set_input_files("input[name=table]", noise)
    expect(page.locator(".source-summary b")).to_have_text("noise.npy")
    expect(page.get_by_text("Trying k =")).to_be_visible()
    page.locator(".job.is-floating").get_by_role("button", name="Cancel").click()
    settled(page, "stopped")
    page.get_by_role("button", name="Find the segments").click()
    expect(page.locator(".job.is-floating").get_by_role("button", name="Cancel")).to_be_visible()
    page.evaluate("location.hash = '#table?k=3'")
    drop(page, january)
    assert saved(page, DOWNLOAD, tmp_path).read_bytes() == by_command(january, tmp_path, "-k", "3")


def test_a_narrow_screen_does_not_scroll_sideways(page, january):
    page.set_viewport_size({"width": 360, "height": 740})
    drop(page, january)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_names_follow_their_centres_to_another_sheet(page, tmp_path):
    rng = np.random.default_rng(0)
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        for name, ages in ("January", [25] * 50 + [70] * 30), ("February", [70] * 50 + [25] * 30):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["Age", "Spend"])
            for row, age in enumerate(ages, 1):
                sheet.write_row(row, 0, rng.normal([age, 10 * age], [2, 20]).round(1))
    drop(page, path)
    page.get_by_label("Name of segment 0").fill("Students")
    page.get_by_label("Name of segment 1").fill("Seniors")
    page.get_by_text("See how it was read").click()
    page.get_by_label("Sheet").select_option("February")
    idle(page)
    assert names(page) == ["Seniors", "Students"]
    rows = read_csv(saved(page, DOWNLOAD, tmp_path))
    assert [name == "Seniors" for name in rows["cluster_name"]] == [
        float(a) > 50 for a in rows["Age"]
    ]


def test_a_download_pressed_while_typing_has_the_name(page, january, tmp_path):
    drop(page, january)
    page.get_by_label("Name of segment 0").clear()
    page.keyboard.type("Big spenders", delay=60)
    assert "Big spenders" in read_csv(saved(page, "Rows as CSV", tmp_path))["cluster_name"]


def test_a_new_file_starts_from_the_defaults_and_offers_the_last_settings(page, january, tmp_path):
    drop(page, january)
    page.locator("details", has_text="Preparing").evaluate("(fold) => { fold.open = true }")
    page.get_by_label("Scaling").select_option("none")
    drop(page, february := write_csv(tmp_path / "february.csv", customers(200, seed=1)[0]))
    assert saved(page, DOWNLOAD, tmp_path).read_bytes() == by_command(february, tmp_path)
    press(page, "Use the previous settings")
    unscaled = by_command(february, tmp_path, "--scale", "none")
    assert saved(page, DOWNLOAD, tmp_path).read_bytes() == unscaled


def test_nothing_old_stays_after_a_cancel_and_a_refused_file(page, january, tmp_path):
    drop(page, january)
    np.save(noise := tmp_path / "noise.npy", np.random.default_rng(0).random((9000, 60)))
    follow_link(page, "#table?k_max=200")
    page.set_input_files("input[name=table]", noise)
    expect(page.locator(".source-summary b")).to_have_text("noise.npy")
    press(page, "Cancel")
    choose_file(page, "paper.pdf", b"%PDF-1.4\n\0\1")
    expect(page.get_by_role("alert")).to_contain_text("paper.pdf")
    expect(page.locator(".segment-card")).to_have_count(0)
    expect(page.get_by_label("Segments (k)")).to_have_attribute("placeholder", "Recommended")
    press(page, "Find the segments")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_parquet_goes_in_and_out_with_ordered_answers_and_sql_for_a_database(page, tmp_path):
    table = customers(200)[0] | {"Use": ["never", "often", "always", "rarely"] * 50}
    table |= {"Seen": [datetime(2025, 1, 1 + row % 28, tzinfo=UTC) for row in range(200)]}
    parquet.write_table(
        pa.table(table | {"Shape": [b"\xff"] * 200}), path := tmp_path / "t.parquet"
    )
    drop(page, path)
    page.locator("details:has(.source-preview)").evaluate("details => details.open = true")
    expect(page.locator(".source-preview").first).to_contain_text("never to always")
    page.get_by_text("The order of answers").click()
    order = "always | never | often | rarely"
    enter(page, "Order of Use", order)
    settled(page)
    page.get_by_label("The SQL is for").select_option("postgres")
    flags = [
        "--order",
        f"Use={order}",
        "--sql-dialect",
        "postgres",
        "--sql",
        str(tmp_path / "c.sql"),
    ]
    assert main(["cluster", str(path), *flags, "--out", str(tmp_path / "c.parquet")]) == 0
    assert saved(page, "SQL", tmp_path).read_text() == (tmp_path / "c.sql").read_text()
    in_page = parquet.read_table(saved(page, "Rows as Parquet", tmp_path))
    assert in_page.equals(parquet.read_table(tmp_path / "c.parquet"))


def test_rfm_states_its_formula_heeds_none_and_scores_up_to_a_day(page, tmp_path):
    rows = np.arange(300)
    orders = {"Customer": rows * 7 % 41 + 1000, "Date": np.datetime64("2025-01-01") + rows}
    orders |= {"Quantity": rows % 5 + 1, "Price": rows % 13 + 2.5}
    drop(page, path := write_csv(tmp_path / "orders.csv", orders))
    page.get_by_text("Customers (RFM)").click()
    expect(page.get_by_text("the sum of Quantity times Price.").first).to_be_visible()
    page.get_by_label("or Quantity").select_option("")
    expect(page.get_by_text("the sum of Price.").first).to_be_visible()
    page.set_input_files("input[name=scored]", path)
    enter(page, "Count that file\u2019s recency up to (its last day, if blank)", "2026-02-01")
    expect(page.locator(".scored")).to_contain_text("to 2026-02-01")


def test_the_workbench_merges_splits_and_shows_rows(open_app, tmp_path, accessibility_faults):
    table, kinds = customers(400)
    table["Churn"] = np.where(kinds == 2, "Yes", "No")
    page = open_app("table", reduced_motion="reduce")
    drop(page, path := write_csv(tmp_path / "t.csv", table))
    assert (
        page.locator(".segment-card").first.bounding_box()["y"] < page.viewport_size["height"] - 100
    )
    expect(page.locator(".segment-outcome").nth(2)).to_contain_text(re.compile(r"Churn 9\d.*% to "))
    expect(page.get_by_role("group", name="Other cuts").get_by_role("button")).to_have_count(3)

    page.get_by_label("Merge segment 0 with").select_option("3")
    expect(page.locator(".segment-card")).to_have_count(4)
    press(page, "Split segment 1")
    expect(page.locator(".segment-card")).to_have_count(5)
    edited = by_command(path, tmp_path, "--edits", "merge 0 3,split 1")
    assert saved(page, DOWNLOAD, tmp_path).read_bytes() == edited
    rows = read_csv(tmp_path / "command.csv")
    assert labels_in_sqlite(
        saved(page, "SQL", tmp_path).read_text(), table | {"Churn": rows["Churn"]}
    ) == [*map(int, rows["cluster"])]
    set_k(page, 3)
    assert len(names(page)) == 3
    press(page, "Undo")
    assert saved(page, DOWNLOAD, tmp_path).read_bytes() == edited

    press(page, "Rows of segment 2")
    own = [row for row, label in enumerate(rows["cluster"]) if label == "2"]
    expect(page.locator(".browser [role=status]")).to_have_text(f"1 to 50 of {len(own)} rows")
    press(page, "Score 2")
    lowest = table["Customer ID"][min(own, key=table["Score 2"].__getitem__)]
    expect(page.locator(".browser tbody tr").first).to_contain_text(lowest)
    enter(page, "Search the rows", table["Customer ID"][own[-1]].lower())
    expect(page.locator(".browser tbody td").first).to_have_text(str(own[-1] + 2))

    page.get_by_label("Horizontal axis").select_option("Score 3")
    page.get_by_label("Vertical axis").select_option("Region 0")
    expect(page.locator(".stage .chart-title")).to_have_text(["Score 3", "Region 0"])
    page.get_by_label("Vertical axis").select_option("Score 2")
    expect(page.locator(".stage .chart-title")).to_have_text(["Score 3", "Score 2"])
    page.locator(".stage:not(.row-map) .stage-plot").scroll_into_view_if_needed()
    page.mouse.click(*middle_of(page.locator(".stage-center").nth(2)))
    line = int(page.locator(".picked-row b").first.inner_text().removeprefix("Row "))
    expect(page.locator(".picked-row")).to_contain_text(table["Customer ID"][line - 2])
    assert accessibility_faults(page) == []

    page.get_by_label("Outcome", exact=True).select_option("")
    assert saved(page, DOWNLOAD, tmp_path).read_bytes() == by_command(
        path, tmp_path, "--outcome", "none"
    )


def test_advice_and_the_comparison_lead_to_another_method(page, tmp_path, accessibility_faults):
    points, groups = rings(600)
    drop(page, path := write_csv(tmp_path / "rings.csv", as_columns(points)))
    expect(page.locator(".table-cards .notice")).to_contain_text("The ensemble finds 2 stable")
    press(page, "Use these groups")
    idle(page)
    expect(page.locator(".table-cards .notice")).to_have_count(0)
    labels = read_csv(saved(page, DOWNLOAD, tmp_path))["cluster"]
    assert [*map(int, labels)] == (1 - groups).tolist()
    page.get_by_text("Compare methods").click()
    pictures = page.locator(".table-comparison .thumbnail")
    expect(pictures).to_have_count(5)
    expect(pictures.nth(1)).to_have_attribute("aria-current", "true")
    assert accessibility_faults(page) == []
    pictures.filter(has_text="Ward").click()
    idle(page)
    assert saved(page, DOWNLOAD, tmp_path).read_bytes() == by_command(
        path, tmp_path, "--method=ward", "-k=2"
    )
    page.get_by_text("Compare methods").click()
