"""Topics and their map, as a support team uses them."""

import shutil

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.metrics import adjusted_rand_score

import centroidal
from gestures import drop_table, enter, idle, middle_of, press, saved
from segmenting import messages, read_csv, write_csv
from tooling.driving.driver import served, wait_until_ready
from tooling.paths import DIST


@pytest.fixture
def tickets(tmp_path):
    table, _ = messages(300)
    return write_csv(
        tmp_path / "tickets.csv", table | {"at": np.datetime64("2025-01-01") + np.arange(300)}
    )


def labels(page, folder, button="Rows as CSV"):
    return [*map(int, read_csv(saved(page, button, folder))["cluster"])]


def test_words_come_first_on_a_map_and_meaning_follows(
    encoder, open_app, watch, tickets, tmp_path, accessibility_faults
):
    page = open_app("table")
    drop_table(page, tickets)
    assert labels(page, tmp_path) == centroidal.segment(tickets).labels.tolist()
    enter(page, "Segments (k)", 3)
    expect(page.locator(".row-map figcaption")).to_contain_text("not to scale")
    expect(page.locator(".row-map text")).to_have_count(3)
    expect(page.locator(".segment-trend")).to_have_count(3)
    enter(page, "Search the map", "PARCEL")
    n_found = sum("parcel" in text for text in read_csv(tickets)["text"])
    expect(page.locator(".map-controls")).to_contain_text(f"{n_found} texts found")
    assert accessibility_faults(page) == []
    page.locator(".row-map").scroll_into_view_if_needed()
    x, y = middle_of(page.locator(".row-map text").first)
    for step in range(0, 60, 6):
        if not page.locator(".row-map .stage-tooltip").is_visible():
            page.mouse.move(x + step, y)
    expect(page.locator(".row-map .stage-tooltip")).to_contain_text(" was ")
    assert not any("encoder" in url or "onnx" in url for url in watch.requests)

    press(page, "Group by meaning")
    idle(page)
    in_page = labels(page, tmp_path)
    assert adjusted_rand_score(in_page, centroidal.segment(tickets, 3, meaning=True).labels) > 0.9
    workers = []
    page.on("worker", lambda worker: workers.append(worker))
    enter(page, "Segments (k)", 4)
    expect(page.locator(".segment-card")).to_have_count(4)
    assert not workers  # the vectors were kept
    press(page, "Undo")
    model = saved(page, "Model", tmp_path)
    page.reload()
    page.set_input_files("input[name=model]", model)
    page.set_input_files("input[name=scored]", tickets)
    assert labels(page, tmp_path, "Scored rows as CSV") == in_page


def test_once_fetched_the_encoder_works_offline(encoder, site, new_page, watch, tickets):
    with served() as address:
        watch.origins.append(address)
        page = new_page(service_workers="allow")
        page.goto(f"{address}#table")
        expect(page.get_by_text("Ready for offline use")).to_be_visible()
        drop_table(page, tickets)
        press(page, "Group by meaning")
        idle(page)
    page.reload()
    wait_until_ready(page)
    drop_table(page, tickets)
    press(page, "Group by meaning")
    idle(page)
    page.get_by_text("The methods, in a paragraph").click()
    expect(page.locator(".methods")).to_contain_text("embedded by Xenova")


def test_the_one_file_app_takes_a_dropped_encoder(
    encoder, site, new_page, watch, tickets, tmp_path
):
    app = tmp_path / "centroidal.html"
    shutil.copy(DIST / app.name, app)
    watch.origins.append(app.as_uri())
    page = new_page(offline=True)
    page.goto(f"{app.as_uri()}#table")
    drop_table(page, tickets)
    page.set_input_files("input[name=encoder]", DIST / "encoder.zip")
    expect(page.locator(".methods")).to_contain_text("embedded by Xenova")
    idle(page)


def test_a_wide_table_opens_on_its_map(open_app, tmp_path):
    rng = np.random.default_rng(0)
    np.save(
        path := tmp_path / "wide.npy",
        rng.normal(size=(400, 40)) + 3 * rng.integers(2, size=(400, 1)),
    )
    page = open_app("table")
    drop_table(page, path)
    expect(page.locator(".row-map text")).to_have_count(2)
    page.get_by_label("Show the run, and not the map").check()
    expect(page.locator(".playback figcaption")).to_contain_text("A projection")
