"""The manual, as the site serves it."""

import re

import pytest
from playwright.sync_api import expect

from gestures import SHOWN
from tooling.paths import DIST


@pytest.mark.parametrize("view", ["learn", "table", "depots", "image"])
def test_each_view_leads_to_its_picture_and_three_steps(open_app, accessibility_faults, view):
    page = open_app(view, ready=False)
    with page.expect_popup() as opened:
        page.locator(SHOWN).get_by_role("link", name="How to").click()
    manual = opened.value
    manual.set_viewport_size({"width": 360, "height": 700})
    expect(manual.locator("main > ol").first.locator("li")).to_have_count(3)
    manual.wait_for_function("document.querySelector('img').naturalWidth > 0")
    assert manual.evaluate("document.documentElement.scrollWidth") <= 360
    assert accessibility_faults(manual) == []


@pytest.mark.usefixtures("site")
def test_every_link_leads_to_its_page_and_heading():
    pages = sorted(DIST.glob("manual/*.html"))
    assert len(pages) > 20
    for page in pages:
        text = page.read_text(encoding="utf-8").partition("<main>")[2]
        for name, heading in re.findall(r'(?:href|src)="(?!https:)([^"#]*)#?([^"]*)"', text):
            content = page.with_name(name or page.name).read_bytes()
            assert not heading or f'id="{heading}"'.encode() in content, (page.name, heading)
