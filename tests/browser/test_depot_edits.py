"""Pins, capacities and drags are the user's, and outlast failures and other changes."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect

from gestures import (
    add_table,
    asks_before_leaving,
    choose_file,
    drag,
    enter,
    idle,
    middle_of,
    press,
    saved,
)

PLACES = np.random.default_rng(0).uniform([48, 7], [54, 13], (120, 2)).round(3)
SITES = {"West": (51.0, 7.5), "North": (53.5, 10.0), "South": (48.5, 10.5), "East": (51.0, 12.5)}


def csv(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]).encode()


CUSTOMERS = csv("name,lat,lon,demand", [(f"C{i}", *at, 10) for i, at in enumerate(PLACES)])
TABLES = {
    "existing": csv("name,lat,lon", [(name, *at) for name, at in [*SITES.items()][:3]]),
    "candidates": csv("name,lat,lon", [(name, *at) for name, at in SITES.items()]),
    "matrix": csv(
        ",".join(["name", *SITES]),
        [(f"C{i}", *np.hypot(*(at - [*SITES.values()]).T).round(2)) for i, at in enumerate(PLACES)],
    ),
}


@pytest.fixture(scope="module")
def shared(open_shared_app):
    return open_shared_app("depots", reduced_motion="reduce")


@pytest.fixture
def page(shared):
    choose_file(shared, "customers.csv", CUSTOMERS)
    idle(shared)
    enter(shared, "Depots in all", 3)
    idle(shared)
    return shared


def add(page, name):
    add_table(page, name, TABLES[name])


def boxes(page, kind="number"):
    return page.locator(f".depots-details input[type={kind}]")


def planned(page, folder, field):
    return [
        depot[field] for depot in json.loads(saved(page, "Plan", folder).read_bytes())["depots"]
    ]


def marker(page, number):
    found = page.locator(".depots-map .stage-center rect").nth(number)
    found.scroll_into_view_if_needed()
    return middle_of(found)


def test_a_capacity_outlasts_the_plan_that_it_made_impossible(page, tmp_path):
    add(page, "existing")
    for box, capacity in zip(boxes(page).all(), (400, 400, 300), strict=True):
        box.fill(str(capacity))
        idle(page)
    expect(page.get_by_role("alert")).to_contain_text("No plan exists")
    expect(page.get_by_role("button", name="Plan", exact=True)).to_be_disabled()
    expect(page.get_by_text("Out of date").first).to_be_visible()
    boxes(page).first.fill("600")
    assert planned(page, tmp_path, "capacity") == [600, 400, 300]


@pytest.mark.parametrize("pause", [0, 600], ids=["quickly", "while plans arrive"])
def test_capacities_typed_down_the_column_are_all_kept(page, tmp_path, pause):
    boxes(page).first.focus()
    for capacity in ("450", "500", "550"):
        for digit in capacity:
            page.keyboard.press(digit)
            page.wait_for_timeout(pause)
        page.keyboard.press("Tab")
        page.keyboard.press("Tab")
    assert asks_before_leaving(page)
    assert planned(page, tmp_path, "capacity") == [450, 500, 550]
    assert not asks_before_leaving(page)
    press(page, "Undo")  # one whole number
    assert planned(page, tmp_path, "capacity") == [450, 500, None]


def test_a_capacity_and_then_a_pin_keep_their_rows(page, tmp_path):
    boxes(page).nth(2).press_sequentially("200")
    boxes(page, "checkbox").nth(1).click()
    assert planned(page, tmp_path, "capacity") == [None, None, 200]
    assert planned(page, tmp_path, "pinned") == [False, True, True]


def test_a_drag_outlasts_a_new_table_and_a_click_is_no_drag(page, tmp_path):
    before = planned(page, tmp_path, "position")
    drag(page, marker(page, 1), (1, 0))
    assert planned(page, tmp_path, "position") == before
    expect(page.locator(".depots-map .is-pinned")).to_have_count(0)
    drag(page, marker(page, 1), (40, 30))
    moved = planned(page, tmp_path, "position")
    assert [a == b for a, b in zip(before, moved, strict=True)] == [True, False, True]
    add(page, "candidates")
    assert planned(page, tmp_path, "position")[1] == moved[1]
    add(page, "matrix")
    assert planned(page, tmp_path, "pinned") == [False, True, False]
    for _ in range(3):
        press(page, "Undo")
    assert planned(page, tmp_path, "position") == before


def test_a_nudge_under_a_matrix_keeps_the_capacity_and_saves_nothing(page, tmp_path):
    add(page, "candidates")
    add(page, "matrix")
    boxes(page).first.fill("150")
    idle(page)
    figures = page.locator(".depots-headline .figures").inner_text()
    drag(page, marker(page, 0), (9, 0))
    assert planned(page, tmp_path, "capacity") == [150, None, None]
    expect(page.locator(".depots-headline")).to_contain_text("the same as the planned network")
    assert page.locator(".depots-headline .figures").inner_text() == figures


def test_todays_depots_go_with_their_customers(page):
    add(page, "existing")
    expect(page.locator(".depots-headline")).to_contain_text("Against today's")
    choose_file(page, "elsewhere.csv", csv("lat,lon", PLACES - [10, 100]))
    idle(page)
    expect(page.locator(".depots-headline")).not_to_contain_text("today's")
    expect(page.locator(".source")).to_contain_text(
        "depots: 3; today\N{RIGHT SINGLE QUOTATION MARK}s depots"
    )


def test_kept_work_survives_a_reload_until_it_is_forgotten(open_app, tmp_path):
    page = open_app("depots")
    choose_file(page, "customers.csv", CUSTOMERS)
    idle(page)
    assert page.evaluate("indexedDB.databases()") == []
    page.get_by_label("Keep my work in this browser").check()
    add(page, "existing")
    boxes(page).nth(1).fill("222")
    idle(page)
    assert not asks_before_leaving(page)
    page.reload()
    assert planned(page, tmp_path, "capacity") == [None, 222, None, None]
    press(page, "Forget my work")
    idle(page)
    page.reload()
    expect(page.locator(".source-summary")).to_contain_text("deliveries.csv")
    stored = """async () => {
        const done = (asked) => new Promise((give) => asked.onsuccess = () => give(asked.result));
        const [{ name }] = await indexedDB.databases();
        const database = await done(indexedDB.open(name));
        return done(database.transaction("work").objectStore("work").count());
    }"""
    assert page.evaluate(stored) == 0
