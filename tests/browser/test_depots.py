import json
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from centroidal.cli import main
from depot_references import SAMPLE
from gestures import enter, idle, saved

LEASED = "name,lat,lon,capacity\nNorth <i>lease</i>,53.5,10.0,9000\nWest lease,51.2,6.8,14000\n"


def total_distance(page):
    return page.locator(".depots-headline dt", has_text=re.compile("^(Demand|Total)")).locator(
        "+ dd"
    )


def number(locator):
    return float(re.sub(r"[^\d.]", "", locator.inner_text()))


def written(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def test_a_study_with_pinned_sites_and_capacities(open_app, tmp_path, capsys):
    page = open_app("depots")
    headline, depots = page.locator(".depots-headline"), page.locator(".depots-details tbody tr")
    expect(depots).to_have_count(4)  # of the sample

    stops = written(tmp_path, "stops.csv", SAMPLE.decode() + "Not found,0,0,7\n")
    page.set_input_files("input[name=table]", stops)
    expect(page.get_by_text("1 row of stops.csv left out")).to_be_visible()
    page.set_input_files("input[name=existing]", leased := written(tmp_path, "leased.csv", LEASED))
    expect(depots.first).to_contain_text("North <i>lease</i>")

    # A third depot cannot hold the rest, and a fourth can.
    enter(page, "Depots in all", 3)
    enter(page, "Capacity of a depot", 19000)
    expect(page.get_by_role("alert")).to_contain_text("3 depots can hold at most 42,000")
    enter(page, "Depots in all", 4)
    expect(page.get_by_role("alert")).to_have_count(0)
    idle(page)
    expect(headline).to_contain_text(
        re.compile(r"Against today's 2 depots at [\d,]+ demand . km, this plan saves")
    )
    expect(page).to_have_url(re.compile("capacity=19000"))

    flags = ["-k", "4", "--existing", str(leased), "--capacity", "19000", "--json"]
    assert main(["depots", str(stops), *flags, "--out", str(tmp_path / "command.csv")]) == 0
    command = json.loads(capsys.readouterr().out)
    assignments = saved(page, "Rows as CSV", tmp_path)
    assert assignments.read_bytes() == (tmp_path / "command.csv").read_bytes()
    loads = pd.read_csv(assignments).groupby("cluster")["demand"].sum()
    assert (loads <= [9000, 14000, 19000, 19000]).all()
    total = total_distance(page)
    assert number(total) == round(command["total_distance"])

    # Dragging a depot pins it, and the cost follows before the button is released.
    marker = page.locator(".depots-map .stage-center").nth(3)
    marker.locator("text").first.hover()
    box = marker.locator("rect").bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + 40, box["y"] - 60, steps=3)
    expect(headline).to_contain_text("more than the planned network")
    page.mouse.up()
    idle(page)
    dragged = number(total)
    assert dragged > command["total_distance"]
    expect(depots.nth(3).get_by_role("checkbox")).to_be_checked()
    page.get_by_role("button", name="Plan depots").click()
    expect(headline).not_to_contain_text("Moved by hand")
    idle(page)
    assert command["total_distance"] < number(total) <= dragged

    assert "West lease" in saved(page, "Report", tmp_path).read_text(encoding="utf-8")
    assert len(json.loads(saved(page, "GeoJSON", tmp_path).read_bytes())["features"]) == 6004
    assert saved(page, "Rows as XLSX", tmp_path).read_bytes().startswith(b"PK")
    plan, final = saved(page, "Plan", tmp_path), total.inner_text()

    page.get_by_role("button", name="6,000 German places").click()
    expect(depots.first).to_contain_text("Hannover lease")
    enter(page, "Capacity of a depot", "")
    page.set_input_files("input[name=table]", plan)
    expect(total).to_have_text(final)
    expect(page.get_by_label("Capacity of a depot")).to_have_value("19000")
    expect(page.locator(".depots-map .is-pinned")).to_have_count(3)


@pytest.fixture(scope="module")
def page(open_shared_app):
    page = open_shared_app("depots?k=3&sites=customers")
    expect(page.locator(".depots-headline")).to_contain_text("among these sites")
    return page


def test_the_map_has_land_and_towns_and_zooms(page, accessibility_faults):
    expect(page.locator(".depots-land")).to_have_count(1)
    expect(page.locator(".depots-town", has_text="Prague")).to_have_count(1)
    for _ in range(3):
        page.get_by_role("button", name="Zoom in").click()
    expect(page.locator(".depots-town", has_text="Prague")).to_have_count(0)
    page.get_by_role("button", name="Show all customers").click()
    expect(page.locator(".depots-town", has_text="Prague")).to_have_count(1)
    assert accessibility_faults(page) == []


def test_the_rounds_can_be_stepped_through(page):
    page.get_by_role("button", name="Half a step back").click()
    expect(page.locator(".player-caption")).to_contain_text("The cost is about")


def test_a_plane_gets_no_map_and_a_table_without_places_a_remedy(page, tmp_path):
    page.set_input_files("input[name=table]", written(tmp_path, "a.csv", "a,b\n0,0\n4,0\n9,9\n9,8"))
    expect(page.get_by_role("alert")).to_contain_text("needs columns for latitude and longitude")
    page.get_by_label("These are x and y in a plane").check()
    page.get_by_label("Latitude or x").select_option("a")
    page.get_by_label("Longitude or y").select_option("b")
    expect(total_distance(page)).to_have_text("1")
    expect(page.locator(".depots-land")).to_have_count(0)

    page.get_by_text("To cover").click()
    enter(page, "Within a distance of", 4)
    expect(page.locator(".depots-details tbody tr")).to_have_count(2)
