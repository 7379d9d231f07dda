"""Phones and older browsers, as far as Chromium can stand in for them."""

import re

import pytest
from playwright.sync_api import expect

from gestures import choose_file, idle, press, visit
from tooling.driving.driver import Runtime, TaskError
from tooling.paths import DIST

PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True, "is_mobile": True}
IPHONE = PHONE | {"user_agent": "Mozilla/5.0 (iPhone; CPU iPhone OS 18_4 like Mac OS X) Mobile"}
IPAD = {"user_agent": "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) Safari/605.1.15"}
# What came after Safari 16.4 or Firefox 115, and would be used by habit.
NEWER = r"withResolvers|groupBy|fromAsync|\.aria[A-Z]\w+=|AbortSignal\.any|fromBase64|\dlh\b"
WITHOUT_NEWER = """
delete Promise.withResolvers;
for (const name of Object.getOwnPropertyNames(Element.prototype))
    if (/^(aria|role)/.test(name)) delete Element.prototype[name];
"""
LARGE_TEXT = """() => {
    const all = [...document.querySelectorAll("body *:not(svg *)")];
    const sizes = all.map((each) => parseFloat(getComputedStyle(each).fontSize));
    all.forEach((each, i) => each.style.setProperty("font-size", `${2 * sizes[i]}px`));
}"""


def test_on_a_phone_the_stage_its_objective_and_its_buttons_are_in_sight_together(open_app):
    page = open_app("learn?run=6", reduced_motion="reduce", **PHONE)
    idle(page)
    objective = page.locator(".learn-objective b")
    stuck = objective.inner_text()
    page.get_by_role("button", name="Escape", exact=True).tap()
    idle(page)
    assert float(objective.inner_text()) < 0.6 * float(stuck)
    for part in (".learn-figure .stage-plot", ".player-toggle", ".learn-actions"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize("view", ["Learn", "Table", "Depots", "Image"])
def test_nothing_scrolls_sideways_at_320_px_even_with_text_twice_as_large(open_app, view):
    page = open_app(viewport={"width": 320, "height": 640})
    visit(page, view)
    if view == "Table":
        press(page, "Orders (RFM)")
    idle(page)
    page.evaluate("document.querySelectorAll('details').forEach((fold) => { fold.open = true })")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    page.evaluate(LARGE_TEXT)
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


@pytest.mark.parametrize("device", [IPHONE, IPAD], ids=["iPhone", "iPad"])
def test_ios_runs_without_wasm_gc_and_within_its_memory(site, new_page, device):
    page = new_page(**device)
    page.add_init_script("Object.defineProperty(navigator, 'maxTouchPoints', { value: 5 })")
    runtime = Runtime(page, site)
    trampoline = """() => {
        const { HEAP32, __PyRuntime, __PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET: at } = pyodide._module;
        return HEAP32[(__PyRuntime + HEAP32[at / 4]) / 4];
    }"""
    assert page.workers[0].evaluate(trampoline) == 0
    assert Runtime(new_page(), site).page.workers[0].evaluate(trampoline) > 0
    fit = {"points": [0, 1, 9, 10], "n_features": 1, "n_clusters": 2}
    assert runtime.call("fit", fit)["inertia"] == 1
    with pytest.raises(TaskError, match="n_clusters"):
        runtime.call("fit", fit | {"n_clusters": 0})
    grow = "from centroidal.bridge import allocate; allocate({}, 'u1') is not None"
    assert [runtime.python(grow.format(size << 20)) for size in (400, 700)] == [True, False]


def test_a_phone_refuses_a_file_that_would_end_its_tab(open_app, tmp_path):
    page = open_app("table", **IPHONE)
    (path := tmp_path / "big.csv").write_bytes(b"1,2\n" * 13_000_000)
    page.set_input_files("input[name=table]", path)
    expect(page.get_by_role("alert")).to_contain_text("big.csv is 52 MB, and the limit on a phone")
    choose_file(page, "small.csv", b"x,y\n1,2\n2,3\n8,9\n9,9")
    expect(page.locator(".table-outcome")).to_be_visible()


def test_the_build_uses_nothing_newer_than_its_targets():
    for path in (*DIST.glob("*.js"), DIST / "index.html"):
        text = path.read_text(encoding="utf-8")
        assert re.findall(NEWER, text) == []
        assert ":has(" not in re.sub(r"@supports selector\(:has\(a\)\)\{.*?\}\}", "", text)


def test_a_browser_without_light_dark_gets_a_colour_for_each_cluster(site, new_page):
    page = new_page(color_scheme="dark")
    page.add_init_script(WITHOUT_NEWER)

    def misspelt(route):
        response = route.fetch()
        route.fulfill(response=response, body=response.text().replace("light-dark(", "unknown("))

    page.route(re.compile(r"(/|\.js)$"), misspelt)
    page.goto(f"{site}#learn?k=7")
    idle(page)
    colours = page.locator(".learn-figure .stage-center").evaluate_all(
        "(markers) => markers.map((each) => getComputedStyle(each).color)"
    )
    assert len(set(colours)) == 7
    expect(page.locator("html")).to_have_css("background-color", "rgb(253, 253, 251)")


@pytest.mark.parametrize("name", ["index.html", "embed.html", "example.html"])
def test_an_older_browser_is_told_so(site, new_page, name):
    page = new_page()
    page.add_init_script("delete window.DecompressionStream")
    page.goto(site + name)
    expect(page.get_by_text("This browser is too old").first).to_be_visible()
