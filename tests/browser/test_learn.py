"""The Learn view, as a reader uses it."""

import io
from urllib.parse import parse_qs
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from gestures import asks_before_leaving, drag, idle, middle_of, press, press_and_cancel

STAGE = ".learn-figure .stage-plot"
CENTERS = f"{STAGE} .stage-center"


def settled(page):
    page.wait_for_selector(".learn-figure[data-state=done]")


def follow_link(page, link):
    """The view rewrites the address for a moment after each change, and must not get in between."""
    script = """(link) => {
        history.pushState(null, "", link);
        dispatchEvent(new HashChangeEvent("hashchange", { newURL: location.href }));
    }"""
    page.evaluate(script, link)


def choose(page, name):
    page.get_by_role("radio", name=name, exact=True).check()


def at_end(page):
    settled(page)
    page.get_by_role("slider", name="Position in the run").press("End")


def reading(page):
    return page.locator(".learn-run .curve figcaption b")


def linked(page, name):
    """The setting's text in the address, once it is there."""
    page.wait_for_function("name => location.hash.includes(`&${name}=`)", arg=name)
    return parse_qs(page.evaluate("location.hash").partition("?")[2])[name][0]


def printed_by_snippet(page, capsys):
    settled(page)
    exec(page.locator(".learn-takeaways code").text_content(), {})
    return float(capsys.readouterr().out)


def shown_number(page):
    return float(reading(page).text_content().replace(",", ""))


@pytest.fixture(scope="module")
def shared_page(open_shared_app):
    return open_shared_app("learn", reduced_motion="reduce")


@pytest.fixture
def page(shared_page):
    """The front page at its defaults. Reduced motion shows every run at its end."""
    shared_page.evaluate("scrollTo(0, 0)")
    follow_link(shared_page, "#learn?v=1&k=2")
    expect(shared_page.locator(CENTERS)).to_have_count(2)
    follow_link(shared_page, "#learn")
    expect(shared_page.locator(CENTERS)).to_have_count(5)
    choose(shared_page, "Move")
    at_end(shared_page)
    return shared_page


def test_a_lesson_from_the_preset_to_the_published_figures(page, capsys):
    press(page, "Outliers")
    expect(reading(page)).to_have_text("873.73")
    expect(page.locator(".learn-verdict")).to_contain_text("33.3%")
    choose(page, "Medoid")
    expect(reading(page)).to_have_text("176.26")
    assert printed_by_snippet(page, capsys) == pytest.approx(176.2649, abs=5e-5)

    choose(page, "Mean or medoid")
    rows = page.locator(".learn-panel[data-panel=centers] tbody tr")
    expect(rows.nth(0).locator("td")).to_have_text(
        ["Mean", "873.7258", "273.6179", "4.8744", "33.3%"]
    )
    expect(rows.nth(3)).to_contain_text("p-median1004.4635176.26490.00000.0%")

    choose(page, "Other starts")
    expect(
        page.locator(".learn-panel[data-panel=starts] .learn-distribution circle")
    ).to_have_count(120)
    worst = page.locator(".learn-panel button.thumbnail").last
    objective = worst.locator(":scope > span").text_content().split(", from")[0]
    worst.click()
    expect(reading(page)).to_have_text(objective)
    press(page, "Escape")
    expect(reading(page)).to_have_text("176.26")
    expect(page.locator(".player-caption")).to_contain_text("Escaped")

    press(page, "Recompute the findings")
    findings = page.locator(".learn-findings")
    expect(findings.locator("tr", has_text="254.599")).to_contain_text("254.599254.599✓ equal")
    expect(findings.locator("tr", has_text="differs")).to_have_count(0)
    findings.get_by_role("button", name="Cancel").click()
    expect(findings.locator(".job")).to_have_attribute("data-state", "cancelled")


def test_half_steps_go_both_ways(page):
    caption = page.locator(".player-caption")
    expect(caption).to_contain_text("Stopped: no point switched")
    press(page, "Half a step back")
    expect(caption).to_contain_text("Each centre moves to the mean")
    press(page, "Half a step back")
    expect(caption).to_contain_text("ringed")
    page.get_by_role("slider", name="Position in the run").press("Home")
    press(page, "Half a step forward")
    expect(caption).to_have_text("Assign Each point joins its nearest centre.")


def test_painted_and_erased_points_live_in_the_link(page, open_app, capsys):
    x, y = middle_of(page.locator(STAGE))
    choose(page, "Paint")
    drag(page, (x - 300, y), (0, 90))
    choose(page, "Erase")
    drag(page, middle_of(page.locator(CENTERS).first), (20, 0))
    choose(page, "Outliers")
    page.mouse.click(x + 250, y - 150)
    assert len(linked(page, "strays").split(",")) == 2
    assert len(linked(page, "painted").split(",")) == 2 * 3 * 7
    assert linked(page, "erased")
    inertia = printed_by_snippet(page, capsys)
    other = open_app(page.evaluate("location.hash")[1:], reduced_motion="reduce")
    at_end(other)
    assert shown_number(other) == pytest.approx(inertia, rel=1e-4)


def test_a_dragged_centre_or_outlier_changes_the_run(page):
    drag(page, middle_of(page.locator(CENTERS).nth(1)), (150, 20))
    assert linked(page, "start") == "hand"
    press(page, "Outliers")
    expect(reading(page)).to_have_text("873.73")
    outlier = page.locator(".learn-outlier").first
    x, y = middle_of(outlier)
    drag(page, (x, y), (-40, 10))
    expect(reading(page)).not_to_have_text("873.73")
    assert middle_of(outlier) == pytest.approx((x - 40, y + 10), abs=2)
    assert len(linked(page, "strays").split(",")) == 10


def test_the_keyboard_alone_paints_and_places(page):
    page.get_by_label("Shape").select_option("blank")
    expect(page.locator(".player-caption")).to_contain_text("no points yet")
    page.locator(STAGE).focus()
    for key in ["Enter", *["Shift+ArrowRight"] * 3, "Enter"]:
        page.keyboard.press(key)
    page.get_by_role("radio", name="Paint").press("ArrowRight")
    page.keyboard.press("ArrowRight")
    page.get_by_role("button", name="Start from none").press("Enter")
    page.locator(STAGE).focus()
    for key in ["Enter", "Shift+ArrowRight", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator(CENTERS)).to_have_count(2)
    settled(page)
    center = page.locator(CENTERS).first
    x, y = middle_of(center)
    for _ in range(3):
        center.press("ArrowUp")
    settled(page)
    assert middle_of(center) == pytest.approx((x, y - 36), abs=2)
    assert len(linked(page, "painted").split(",")) == 12


def test_the_stage_exports_as_svg_and_png(page):
    saved = {}
    for kind in ("SVG", "PNG"):
        with page.expect_download() as download:
            press(page, f"Save {kind}")
        saved[kind] = download.value.path().read_bytes()
    svg = ElementTree.fromstring(saved["SVG"])
    dots = max(svg.findall("{*}g"), key=len)
    assert len(dots) == 300
    assert len({dot.get("fill") for dot in dots}) == 5
    assert b"var(" not in saved["SVG"]
    image = Image.open(io.BytesIO(saved["PNG"])).convert("RGB")
    assert image.size == (2 * int(svg.get("width")), 2 * int(svg.get("height")))
    assert (np.asarray(image) == (0, 0x72, 0xB2)).all(axis=2).sum() > 2000


def test_the_canvas_follows_the_theme(page):
    has_color = """([selector, color]) => [...document.querySelectorAll(`${selector} canvas`)]
        .filter((canvas) => canvas.style.opacity === "1")
        .some((canvas) => new Uint32Array(canvas.getContext("2d")
            .getImageData(0, 0, canvas.width, canvas.height).data.buffer).includes(color))"""
    for color in (0xFF42E4F0, 0xFFB27200):  # a yellow that only dark has, then light's blue
        press(page, "Switch between light and dark")
        page.wait_for_function(has_color, arg=[STAGE, color])


def test_a_lessons_figure_loads_into_the_stage(page):
    page.get_by_role(
        "heading", name="The column with the biggest numbers"
    ).scroll_into_view_if_needed()
    page.get_by_role("button", name="x in a unit 12 times smaller").click()
    expect(page.locator(".learn-figure figcaption")).to_contain_text("x multiplied by 12")
    expect(page.locator(STAGE)).to_be_in_viewport(ratio=0.9)
    expect(page.locator(f"{STAGE} .stage-cells path")).to_have_count(0)


def test_a_bad_link_is_clamped_or_explained(page):
    follow_link(page, "#learn?v=1&k=900&n=-4&shape=<b>")
    expect(page.locator(CENTERS)).to_have_count(12)
    follow_link(page, "#learn?v=1&painted=<b>1</b>")
    expect(page.locator(".learn-figure [role=alert]")).to_contain_text("painted is '<b>1</b>'")
    press(page, "Easy")
    expect(page.locator(CENTERS)).to_have_count(3)
    expect(page.locator(".learn-figure [role=alert]")).to_have_count(0)


def test_the_first_screen_plays_without_python_and_waits_off_screen(site, new_page):
    page = new_page()
    page.add_init_script("window.Worker = class { postMessage() {} addEventListener() {} }")
    page.clock.install()
    page.goto(site)
    place = page.locator(".player-place")
    expect(place).to_have_text("Round 2 of 8")
    page.get_by_role("heading", name="Glossary").scroll_into_view_if_needed()
    expect(page.locator(STAGE)).not_to_be_in_viewport()
    before = page.locator(".player-bar input").input_value()
    page.clock.run_for(4000)
    assert page.locator(".player-bar input").input_value() == before
    assert page.get_attribute("html", "data-engine") == "loading"


def test_nothing_serious_for_axe_in_light(page, accessibility_faults):
    choose(page, "Paint")
    page.locator(".learn-panel").scroll_into_view_if_needed()
    page.wait_for_selector(".learn-panel[data-panel=starts][aria-busy=false]")
    assert accessibility_faults(page) == []


def test_a_dark_phone_paints_by_touch(open_app, accessibility_faults):
    phone = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
    page = open_app("learn?v=1&panel=methods&outliers=2", color_scheme="dark", **phone)
    settled(page)
    page.get_by_role("radio", name="Paint").tap()
    page.locator(STAGE).scroll_into_view_if_needed()
    x, y = middle_of(page.locator(STAGE))
    scrolled, touch = page.evaluate("scrollY"), page.context.new_cdp_session(page)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 4, "touchEnd"]):
        fingers = [] if kind == "touchEnd" else [{"x": x, "y": y - 25 * step}]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    page.wait_for_function("location.hash.split(',').length > 12")
    assert page.evaluate("scrollY") == scrolled
    page.locator(".learn-panel").scroll_into_view_if_needed()
    page.wait_for_selector(".learn-panel[data-panel=methods]")
    page.get_by_text("For specialists").tap()
    page.get_by_text("Show the Python").tap()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert accessibility_faults(page) == []


def n_points(page):
    settled(page)
    rows = page.locator(".learn-run .numbers").last
    rows.evaluate("(fold) => { fold.open = true; fold.dispatchEvent(new Event('toggle')) }")
    return sum(map(int, rows.locator("td:last-child").all_text_contents()))


def test_undo_and_back_bring_paint_back_after_a_preset(page):
    choose(page, "Paint")
    drag(page, middle_of(page.locator(STAGE)), (0, 90))
    assert n_points(page) == 321
    assert asks_before_leaving(page)
    press(page, "Easy")
    assert n_points(page) == 60
    page.keyboard.press("Control+z")
    assert n_points(page) == 321
    press(page, "Undo")  # the whole stroke
    assert n_points(page) == 300
    assert not asks_before_leaving(page)
    page.keyboard.press("Control+Shift+z")
    assert n_points(page) == 321

    press(page, "Easy")
    press(page, "Half-moons")
    for count in (60, 321):
        page.go_back()
        expect(page.locator(CENTERS)).to_have_count(3 if count == 60 else 5)
        assert n_points(page) == count


def test_a_press_places_a_fourth_centre_and_another_takes_it_away(page):
    press(page, "Easy")
    x, y = middle_of(page.locator(STAGE))
    for count in (4, 3):
        choose(page, "Move")
        choose(page, "Centres")
        page.mouse.click(x + 280, y - 180)
        expect(page.locator(CENTERS)).to_have_count(count)
        expect(page.get_by_label("Clusters, k")).to_have_value(str(count))


def test_a_cancelled_run_leaves_the_last_one_marked(page):
    follow_link(page, "#learn?v=1&n=20000")
    settled(page)
    press_and_cancel(page.get_by_role("radio", name="Medoid", exact=True))
    idle(page)
    expect(page.locator(".learn-figure")).to_contain_text("Out of date")
    expect(page.get_by_role("button", name="Save SVG")).to_be_disabled()
    choose(page, "Mean")
    expect(page.locator(".learn-figure")).not_to_contain_text("Out of date")
    expect(page.locator(".learn-figure").get_by_text("Cancelled.")).to_have_count(0)


@pytest.mark.parametrize("title", ["Gaussian mixture", "DBSCAN", "Spectral"])
def test_the_last_lesson_loads_the_method_that_was_picked(page, title):
    page.get_by_role("heading", name="Pick the method by").scroll_into_view_if_needed()
    figure = page.locator("[data-figure=choice] button", has_text=title)
    promised = float(figure.locator(":scope > span").text_content().partition("%")[0])
    figure.click()
    expect(page.locator(".player-caption")).to_contain_text(title)
    expect(page.locator(CENTERS)).to_have_count(0)
    found = float(page.locator(".learn-verdict b").text_content().rstrip("%"))
    assert found == pytest.approx(promised, abs=0.5)


def test_a_long_link_is_compressed_and_says_when_it_was_cut(page):
    painted = ",".join(map(str, np.random.default_rng(0).normal(size=4000).round(2)))
    follow_link(page, f"#learn?v=1&k=3&painted={painted}")
    expect(page.locator(CENTERS)).to_have_count(3)
    press(page, "Share")
    link = "#" + page.get_by_label("Link", exact=True).input_value().partition("#")[2]
    press(page, "Close")
    assert len(link) < 0.6 * len(painted)
    follow_link(page, link[:-300])
    expect(page.get_by_role("alert")).to_contain_text("cut short")
    assert n_points(page) == 300
    follow_link(page, link)
    assert n_points(page) == 2300
    expect(page.get_by_role("alert")).to_have_count(0)
