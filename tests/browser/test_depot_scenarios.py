"""Postcodes, service levels and scenarios in the depot view."""

import json
import re

import pandas as pd
from playwright.sync_api import expect

from depot_references import sample
from gestures import add_table, asks_before_leaving, choose_file, enter, idle, press, saved

PLACES, DEMAND = (values[::40] for values in sample())
TABLE = pd.DataFrame(
    {"account": range(1000, 1150), "lat": PLACES[:, 0], "lon": PLACES[:, 1], "demand": DEMAND}
)
TODAY = "name,lat,lon\n" + "".join(f"Old {j},{48 + j},{8 + j % 3}\n" for j in range(6))


def opened(open_app, text=None):
    page = open_app("depots", reduced_motion="reduce")
    choose_file(page, "customers.csv", (text or TABLE.to_csv(index=False)).encode())
    expect(page.locator(".source-summary b")).to_have_text("customers.csv")
    idle(page)
    return page


def give(page, name, text):
    add_table(page, name, text.encode())


def test_places_are_asked_about_and_corrected(open_app, tmp_path, accessibility_faults):
    page = opened(open_app, "zip,town,sales\n10115,,5\n10117,,5\n10119,,5\n10178,,5\n")
    expect(page.get_by_role("alert")).to_contain_text("Say which country")
    press(page, "Germany")
    expect(page.locator(".depots-details")).to_contain_text("Berlin")

    text = "town,country,sales\nSpringfield,US,5\nChicago,US,7\nDenver,US,2\n"
    text += "Seattle,US,2\n<i>Nowhere,US,4\n"
    choose_file(page, "towns.csv", text.encode())
    press(page, "Use “sales” as the demand")
    doubts = page.locator(".depots-places")
    expect(doubts.locator("tr", has_text="Springfield")).to_contain_text("25.0%")
    chooser = page.get_by_label("Which town is Springfield")
    chooser.select_option(chooser.locator("option", has_text="Illinois").get_attribute("value"))
    page.get_by_label("Correct <i>Nowhere").fill("02108")
    expect(doubts).not_to_contain_text("Left out")
    idle(page)
    assert accessibility_faults(page) == []
    assert asks_before_leaving(page)
    rows = pd.read_csv(saved(page, "Rows as CSV", tmp_path))
    assert rows["lon"].round().tolist() == [-90, -88, -105, -122, -71]


def test_scenarios_are_kept_compared_saved_and_opened(open_app, tmp_path, accessibility_faults):
    page = opened(open_app)
    headline, rows = (
        page.locator(".depots-headline"),
        page.get_by_role("group", name="Scenarios").locator("tbody tr"),
    )
    enter(page, "Within a distance of", 120)
    idle(page)
    cheapest = headline.inner_text()
    press(page, "Keep as a scenario")
    page.get_by_label("Demand in that distance").select_option("most")
    idle(page)
    page.get_by_label("Name of the scenario").fill("<b>Near</b>")
    press(page, "Keep as a scenario")
    expect(rows.locator("td:first-child")).to_have_text(["4 depots", "<b>Near</b>"])
    expect(rows.nth(1)).to_contain_text("more")
    expect(page.locator(".depots-miniatures .stage-center")).to_have_count(8)
    idle(page)
    assert accessibility_faults(page) == []
    table, plan = rows.all_inner_texts(), saved(page, "Plan", tmp_path)
    assert len(json.loads(plan.read_bytes())["scenarios"]) == 2
    assert "Who changes depot" in saved(page, "Report", tmp_path).read_text()

    page = open_app("depots", reduced_motion="reduce")
    headline, rows = (
        page.locator(".depots-headline"),
        page.get_by_role("group", name="Scenarios").locator("tbody tr"),
    )
    choose_file(page, "plan.json", plan.read_bytes())
    expect(rows).to_have_count(2)
    assert rows.all_inner_texts() == table
    press(page, "Open 4 depots")
    expect(page.get_by_label("Demand in that distance")).to_have_value("cost")
    idle(page)
    assert headline.inner_text() == cheapest
    give(page, "existing", TODAY.partition("Old 2")[0])
    expect(rows.first).to_contain_text("Today")
    assert pd.read_csv(saved(page, "Rows as CSV", tmp_path))["account"].equals(TABLE["account"])


def test_more_depots_today_than_asked_for_give_a_plan_in_which_any_can_close(open_app):
    page = opened(open_app)
    give(page, "existing", TODAY)
    depots = page.locator(".depots-details tbody tr")
    expect(depots).to_have_count(6)
    expect(page.get_by_role("alert")).to_have_count(0)
    page.get_by_label("Pin Old 5").uncheck()
    enter(page, "Depots in all", 5)
    expect(depots).to_have_count(5)
    enter(page, "Depots in all", 6)
    press(page, "Keep Old 5")
    expect(page.get_by_label("Pin Old 5")).to_be_checked()


def test_a_point_of_the_curve_keeps_the_share_to_cover(open_app):
    page = opened(open_app)
    page.get_by_label("To cover").check()
    idle(page)
    count, curve = (
        page.locator(".depots-details tbody tr").count(),
        page.get_by_role("slider", name="Cost by"),
    )
    mark = curve.locator(".curve-mark")
    mark.click(force=True)
    expect(page.get_by_label("To cover")).to_be_checked()
    curve.press("ArrowRight")
    expect(page.get_by_label("Depots in all")).to_have_value(f"{count + 1}")
    expect(page.get_by_label("Share of demand, %")).to_have_value("95")


def test_a_candidate_that_is_moved_leaves_its_capacity_behind(open_app):
    page = opened(open_app)
    sites = TABLE[::30].assign(capacity=9000).drop(columns="demand")
    give(page, "candidates", sites.to_csv(index=False))
    capacity = page.locator(".depots-details input[type=number]").first
    expect(capacity).to_have_value("9000")
    page.locator(".depots-map .stage-center").first.press("ArrowUp")
    expect(page.locator(".depots-headline")).to_contain_text("Moved by hand")
    expect(capacity).to_have_value("")


def test_a_matrix_with_two_costs_stays_until_one_is_chosen(open_app):
    page = opened(open_app, "account,demand\na,1\nb,2\nc,3\n")
    pairs = [
        f"{who},S{site},{i + site},{2 * (i + site)}"
        for i, who in enumerate("abc")
        for site in range(5)
    ]
    give(page, "matrix", "\n".join(["account,site,km,minutes", *pairs]))
    page.get_by_label("Column of costs").select_option("minutes")
    expect(page.locator(".depots-headline")).to_contain_text("minutes")


def test_an_opened_scenario_still_follows_todays_table(open_app):
    page, header = opened(open_app), "name,lat,lon,capacity\n"
    give(page, "existing", f"{header}Old,50,9,11111\n")
    press(page, "Keep as a scenario")
    idle(page)
    page.get_by_role("button", name=re.compile("^Open")).last.click()
    idle(page)
    page.get_by_role("button", name=re.compile("^Remove today", re.IGNORECASE)).click()
    idle(page)
    expect(page.get_by_label("Pin Old")).to_have_count(0)
    give(page, "existing", f"{header}Old,50,9,22222\n")
    expect(page.locator(".depots-details input[type=number]").first).to_have_value("22222")
