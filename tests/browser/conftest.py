"""Every page is watched: a console error, or a request to another origin, fails its test."""

import re
import time
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tooling import site as dist
from tooling.driving.driver import (
    PATIENCE_MS,
    SUB_PATH,
    Runtime,
    chromium,
    served,
    wait_until_ready,
)
from tooling.paths import NODE_MODULES

expect.set_options(timeout=PATIENCE_MS / 2)
USUAL = {"viewport": {"width": 1280, "height": 860}, "service_workers": "block"}

IS_AT_REST = """() => !document.querySelector(".job[data-state=running]")
    && !document.getAnimations().some((each) => each instanceof CSSTransition)"""
AUDIT_AT_REST = f"""async () => {{
    const isAtRest = {IS_AT_REST};
    let stirred = !isAtRest();
    const observer = new MutationObserver(() => {{ stirred ||= !isAtRest(); }});
    observer.observe(document, {{ subtree: true, attributeFilter: ["class", "data-state"] }});
    const found = stirred ? null : await axe.run();
    observer.disconnect();
    return stirred ? null : found.violations;
}}"""


class Watch:
    """Collects what no page may do. A test that provokes an error says so with `allow`."""

    def __init__(self, site):
        self.origins = [site.removesuffix(SUB_PATH) + "/", "blob:", "data:"]
        self.requests = []
        self._errors = []
        self._allowed = []

    def follow(self, context):
        context.set_default_timeout(PATIENCE_MS / 2)
        context.on("console", lambda line: line.type == "error" and self._errors.append(line.text))
        context.on("weberror", lambda event: self._errors.append(str(event.error)))
        context.on("request", lambda request: self.requests.append(request.url))
        return context

    def allow(self, pattern):
        self._allowed.append(re.compile(pattern))

    def check(self):
        errors, requests, allowed = self._errors, self.requests, self._allowed
        self._errors, self.requests, self._allowed = [], [], []
        assert [text for text in errors if not any(each.search(text) for each in allowed)] == []
        assert [url for url in requests if not url.startswith(tuple(self.origins))] == []


@pytest.fixture(scope="session")
def site():
    """The address of an up-to-date `dist/`, under a sub-path."""
    dist.build()
    with served() as address:
        yield address


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def watch(site):
    return Watch(site)


@pytest.fixture(autouse=True)
def _nothing_went_wrong(watch):
    yield
    watch.check()


def _opener(browser, watch):
    with ExitStack() as contexts:

        def open_page(**options):
            context = contexts.enter_context(browser.new_context(**USUAL | options))
            return watch.follow(context).new_page()

        yield open_page


def _app_opener(site, new_page):
    def open_view(view="", ready=True, **options):
        page = new_page(**options)
        page.goto(f"{site}#{view}" if view else site)
        if ready:
            wait_until_ready(page)
        return page

    return open_view


@pytest.fixture
def new_page(browser, watch):
    """`new_page(**context_options)`: an empty tab in a fresh profile."""
    yield from _opener(browser, watch)


@pytest.fixture
def open_app(site, new_page):
    """`open_app("table?k=3", ready=True, **context_options)`: the app, with Python started."""
    return _app_opener(site, new_page)


@pytest.fixture(scope="module")
def open_shared_app(site, browser, watch):
    """As `open_app`, for a module's own fixture, so that its tests start Python only once."""
    for opener in _opener(browser, watch):
        yield _app_opener(site, opener)


@pytest.fixture(scope="session")
def runtime(site, browser, watch):
    """One warm worker for all tests: `runtime.call(task, options, session)`, `.python(code)`."""
    for opener in _opener(browser, watch):
        yield Runtime(opener(), site)


@pytest.fixture(scope="session")
def accessibility_faults():
    """`accessibility_faults(page)`: what axe-core finds serious or critical."""
    axe = (NODE_MODULES / "axe-core" / "axe.min.js").read_text(encoding="utf-8")

    def find(page):
        page.evaluate(axe)
        # Results are dimmed while they are being replaced, so only a page at rest is judged.
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while (found := page.evaluate(AUDIT_AT_REST)) is None:
            assert time.monotonic() < deadline, "the page never came to rest"
            page.wait_for_timeout(50)
        return [
            (finding["id"], [node["html"][:200] for node in finding["nodes"][:5]])
            for finding in found
            if finding["impact"] in ("serious", "critical")
        ]

    return find
