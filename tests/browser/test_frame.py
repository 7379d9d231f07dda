"""The frame around the views: loading, failing, addresses, themes and dropped files."""

import re

import pytest
from playwright.sync_api import expect

from tooling.driving.driver import wait_until_ready
from tooling.paths import DIST


def damaged(route):
    content = bytearray((DIST / "assets" / route.request.url.rpartition("/")[2]).read_bytes())
    content[len(content) // 2] ^= 1
    route.fulfill(body=bytes(content))


@pytest.mark.parametrize(
    ("asset", "answer", "words"),
    [
        ("pyodide.asm.wasm", damaged, "pyodide.asm.wasm arrived damaged"),
        ("python_stdlib.zip", lambda route: route.abort(), "could not be downloaded"),
        ("libraries", lambda route: route.fulfill(status=404), "is not on the server (404)"),
        ("worker.js", lambda route: route.fulfill(body="<h1>Sign in</h1>"), "arrived damaged"),
    ],
    ids=["corrupt", "dropped", "missing", "replaced"],
)
def test_a_failed_download_says_why(site, new_page, watch, asset, answer, words):
    watch.allow("Failed to load resource")
    page = new_page()
    page.route(f"**/assets/{asset}.*", answer)
    page.goto(site)
    expect(page.locator("html")).to_have_attribute("data-engine", "failed")
    expect(page.get_by_role("alert")).to_contain_text(words)
    expect(page.locator(".learn-middle .stage-center").first).to_be_visible()


def test_trying_again_recovers_even_from_a_damaged_copy(site, new_page, watch):
    watch.allow("Failed to load resource")
    page = new_page()
    page.route("**/assets/centroidal.*", lambda route: route.abort())
    page.goto(f"{site}#depots")
    expect(page.locator("html")).to_have_attribute("data-engine", "failed")
    page.unroute("**/assets/centroidal.*")
    page.route("**/assets/libraries.*", damaged, times=1)
    page.get_by_role("button", name="Try again").click()
    wait_until_ready(page)
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.locator(".depots-map .stage-center")).to_have_count(4)


def test_settings_outlive_a_crash_a_change_of_view_and_a_reload(open_app):
    page = open_app("learn?k=3&n=1e99&nonsense=1", reduced_motion="reduce")
    k, centers = page.get_by_label("Clusters, k"), page.locator(".learn-middle .stage-center")
    expect(centers).to_have_count(3)
    with page.expect_worker():
        page.workers[0].evaluate("void setTimeout(close, 50)")
    k.fill("6")
    expect(centers).to_have_count(6)
    expect(page).to_have_url(re.compile(r"#learn\?v=1&n=20000&k=6$"))

    for name in ("Table", "Learn"):
        page.get_by_role("link", name=name, exact=True).click()
        expect(page).to_have_title(f"{name} · Centroidal")
    page.reload()
    expect(k).to_have_value("6")


def test_a_late_change_of_settings_does_not_undo_a_new_address(open_app):
    page = open_app("image", ready=False)
    page.get_by_role("button", name="8", exact=True).evaluate(
        "button => { location.hash = '#image?k=5'; button.click() }"
    )
    expect(page.get_by_label("Colours", exact=True)).to_have_value("5")


def test_the_chosen_theme_is_remembered(open_app):
    page = open_app("no-such-view", ready=False, color_scheme="dark")
    expect(page).to_have_title("Learn · Centroidal")
    expect(page.locator("html")).to_have_css("background-color", "rgb(20, 23, 27)")
    page.get_by_role("button", name="Switch between light and dark").click()
    page.reload()
    expect(page.locator("html")).to_have_css("background-color", "rgb(253, 253, 251)")


def test_a_table_dropped_on_the_front_page_opens_in_its_view(open_app):
    page = open_app(ready=False)
    page.evaluate("""() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["a,b\\n1,2\\n2,2\\n8,9\\n9,9"], "dropped.csv"));
        const how = { dataTransfer, bubbles: true, cancelable: true };
        document.querySelector("main").dispatchEvent(new DragEvent("drop", how));
    }""")
    expect(page.locator(".source-summary b")).to_have_text("dropped.csv")
