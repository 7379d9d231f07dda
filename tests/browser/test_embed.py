"""The element and the iframe, in a page of another origin under the documented policies."""

import gzip
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from centroidal.learn.experiment import Experiment
from centroidal.learn.presets import PRESETS
from centroidal.learn.watching import watch as run_natively
from centroidal.work import finish
from tooling.driving.driver import SUB_PATH, served
from tooling.paths import DIST, ROOT

NOTHING = "default-src 'none'"
HOSTILE = '"><img src=x onerror=alert(1)>'
LISTEN = """
window.heard = { step: [], result: [] };
for (const name in heard) addEventListener(name, ({ detail, target }) => heard[name].push({
    ...detail, id: target.id, labels: [...detail.labels], centers: [...detail.centers],
}));
"""


@pytest.fixture(scope="module")
def policies(site):
    """The manual's smallest policy for each form."""
    manual = (ROOT / "docs/embedding.md").read_text(encoding="utf-8")
    found = re.findall(r"^\| (Element|Iframe) \| `(.*?)` \|$", manual, re.MULTILINE)
    origin = site.removesuffix(SUB_PATH)
    return {form: policy.replace("https://example.org", origin) for form, policy in found}


@pytest.fixture
def post(site, new_page, watch, policies, tmp_path):
    """`post(html)`: a blog post that allows nothing but what the manual says."""
    with served(tmp_path) as blog:
        watch.origins.append(blog)

        def publish(html, policy=policies["Element"], **options):
            script = f'<script type="module" src="{site}centroidal.js"></script>'
            is_bare = "<centroidal-demo" in html and "<script" not in html
            (tmp_path / "index.html").write_text(
                '<!doctype html><html lang="en"><meta charset="utf-8"><title>A post</title>'
                f'<meta http-equiv="Content-Security-Policy" content="{NOTHING}; {policy}">'
                f"<main>{script if is_bare else ''}{html}</main>"
            )
            page = new_page(**options)
            page.add_init_script(LISTEN)
            page.goto(blog)
            return page

        yield publish


def natively(preset=None, **values):
    run = finish(run_natively(Experiment(**(PRESETS[preset].values if preset else {}) | values)))
    labels = [frame["labels"] for frame in run.recording["frames"] if "labels" in frame]
    return run.inertia, labels[-1].tolist()


def last_result(place, demo):
    expect(demo.locator(".learn-figure")).to_have_attribute("data-state", "done")
    result = place.evaluate("heard.result.at(-1)")
    return result["inertia"], result["labels"]


def test_a_preset_plays_without_python_and_fires_events(post, site, watch):
    page = post('<centroidal-demo preset="outliers" center="medoid"></centroidal-demo>')
    demo = page.locator("centroidal-demo")
    assert last_result(page, demo) == natively("outliers", center="medoid")
    expect(demo.locator(".player-place")).to_contain_text("Round 1")
    demo.evaluate("demo => demo.seek(1000)")
    steps, [result] = page.evaluate("[heard.step, heard.result]")
    assert [step["index"] for step in steps[:2]] == [0, 1]
    assert (steps[-1]["isLast"], steps[-1]["centers"]) == (True, result["centers"])
    assert result["distances"] == pytest.approx(176.2649, abs=5e-5)  # the published optimum

    assert not page.workers
    assert [url for url in watch.requests if url.startswith(site)] == [f"{site}centroidal.js"]
    assert len(gzip.compress((DIST / "centroidal.js").read_bytes(), 6)) < 100_000


def test_journey_a_lesson_of_three_shared_figures_needs_one_worker(open_app, post):
    presets, snippets = ("easy", "moons", "outliers"), []
    app = open_app(ready=False)
    for name in presets:
        app.locator(".learn-presets").get_by_role("button", name=PRESETS[name].title).click()
        app.get_by_role("button", name="Share").click()
        snippets.append(app.get_by_role("dialog").get_by_label("Element").input_value())
        app.keyboard.press("Escape")
    app.close()

    page = post("".join(snippets))
    expect(page.locator(".learn-figure[data-state=done]")).to_have_count(3)
    assert not page.workers
    for name, demo in zip(presets, page.locator("centroidal-demo").all(), strict=True):
        demo.get_by_label("Clusters, k").fill("4")
        assert last_result(page, demo) == natively(name, k=4)
    assert len(page.workers) == 1


def test_each_part_of_the_elements_policy_is_needed(post, policies, watch):
    watch.allow("Content Security Policy|WebAssembly|Failed to fetch")
    for part in ("'wasm-unsafe-eval'", "worker-src blob:", "connect-src [^;]*"):
        policy = re.sub(part, "", policies["Element"])
        page = post('<centroidal-demo preset="easy" k="2"></centroidal-demo>', policy)
        expect(page.get_by_role("alert")).to_contain_text(re.compile("not start|not be downloaded"))
        page.close()


def test_the_iframe_needs_only_frame_src(post, site, policies):
    address = f"{site}embed.html#learn?v=1&preset=moons&controls=k&src={site}notices.txt"
    frame = f'<iframe src="{address}" title="Figure" width="600" height="520"></iframe>'
    inner = post(frame, policies["Iframe"]).frames[1]
    inner.get_by_label("Clusters, k").fill("3")
    assert last_result(inner, inner.locator("centroidal-demo")) == natively("moons", k=3)
    assert inner.evaluate("document.documentElement.scrollHeight") == 520


def test_the_authors_own_data(post, policies, tmp_path):
    rows = ["name;age;income", "a;20;10000,5", "b;21;11000", "c;;5", "d;60;90000", "e;61;91000"]
    (tmp_path / "people.csv").write_text("\n".join(rows))
    policy = policies["Element"].replace("connect-src", "connect-src 'self'")
    page = post('<centroidal-demo src="people.csv" k="2" controls="all"></centroidal-demo>', policy)
    demo = page.locator("centroidal-demo")
    assert last_result(page, demo)[1] in ([0, 0, 1, 1], [1, 1, 0, 0])
    expect(demo.locator(".stage .chart-title")).to_have_text(["age", "income"])
    expect(demo).to_contain_text("standardised for clustering")
    ages = demo.locator(".stage .chart-axes > g").first.locator(".tick").all_text_contents()
    assert {"20", "40", "60"} <= set(ages)
    centers = sorted(np.reshape(page.evaluate("heard.result.at(-1).centers"), (2, 2)).tolist())
    np.testing.assert_allclose(centers, [[20.5, 10500.25], [60.5, 90500]])
    demo.get_by_text("Show the centres").click()
    expect(demo.locator(".numbers table").last).to_contain_text("60.590,500")
    expect(demo.get_by_label("Shape")).to_have_count(0)
    expect(demo).to_contain_text("Rows left out for a blank: 1.")

    demo.evaluate("demo => demo.setAttribute('points', '0,0 0,1; 10,0 10,1')")
    expect(demo).not_to_contain_text("income")
    assert last_result(page, demo)[0] == 1.0
    demo.evaluate("demo => { demo.points = [[0, 0], [0, 2], [9, 0], [9, 2]]; }")
    assert last_result(page, demo)[0] == 4.0


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("preset", HOSTILE, "There is no preset"),
        ("points", HOSTILE, "Value 1 of points"),
        ("points", "1,2,3", "points has 3 values"),
        ("points", "1,2,3 4,5,6", "Point 1 of points"),
        ("points", "1,2 " * 5001, "at most 5000 points"),
        ("src", "absent.csv", "could not be loaded"),
    ],
    ids=lambda value: value[:12],
)
def test_a_malformed_attribute_is_refused_as_text(post, watch, name, value, words):
    watch.allow("absent.csv")
    page = post("<centroidal-demo></centroidal-demo>")
    page.locator("centroidal-demo").evaluate("(demo, a) => demo.setAttribute(...a)", [name, value])
    expect(page.get_by_role("alert")).to_contain_text(words)
    expect(page.locator("img")).to_have_count(0)


def test_a_hostile_address_is_clamped(site, new_page):
    page = new_page()
    page.add_init_script(LISTEN)
    query = f"k=1e9&n=-5&spread=NaN&center={HOSTILE}&x-label={HOSTILE}&onclick=x&__proto__=1"
    page.goto(f"{site}embed.html#learn?{query}&controls=constructor+k&%zz")
    demo = page.locator("centroidal-demo")
    assert last_result(page, demo) == natively(k=12, n=20)
    expect(demo).to_contain_text(HOSTILE)
    expect(page.locator("img, [onclick]")).to_have_count(0)
    expect(demo.locator(".demo-controls > *")).to_have_count(1)


def test_styles_stay_apart_and_follow_the_theme(post, policies, accessibility_faults):
    rude = "* { color: red !important; font: 40px serif !important; --ink: red; } p { margin: 9em }"
    page = post(
        f'<style>{rude}</style><centroidal-demo controls="all"></centroidal-demo>',
        f"{policies['Element']}; style-src 'unsafe-inline'",
        viewport={"width": 360, "height": 700},
    )
    demo, caption = page.locator("centroidal-demo"), page.locator(".player-caption")
    light, dark = "rgb(26, 29, 33)", "rgb(233, 235, 238)"
    expect(caption).to_have_css("color", light)
    expect(caption).to_have_css("font-size", "15px")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate("document.styleSheets.length + document.adoptedStyleSheets.length") == 1
    assert accessibility_faults(page) == []

    page.emulate_media(color_scheme="dark")
    expect(caption).to_have_css("color", dark)
    demo.evaluate("demo => demo.setAttribute('theme', 'light')")
    expect(caption).to_have_css("color", light)
    page.evaluate("document.documentElement.style.colorScheme = 'light'")
    demo.evaluate("demo => demo.removeAttribute('theme')")
    expect(caption).to_have_css("color", light)


def test_share_gives_snippets_that_show_the_same_run(open_app, post, policies):
    values = {"k": 4, "shape": "rings", "painted": "9,9,9.5,9"}
    app = open_app("learn?" + "&".join(f"{name}={value}" for name, value in values.items()), False)
    app.get_by_role("button", name="Share").click()
    link, element, frame = (
        app.get_by_role("dialog").get_by_label(name).input_value()
        for name in ("Link", "Element", "Iframe")
    )
    assert link.endswith("#learn?v=1&shape=rings&painted=9,9,9.5,9&k=4")
    app.close()
    for html, policy, place in ((element, "Element", 0), (frame, "Iframe", 1)):
        page = post(html, policies[policy])
        inner = page.frames[place]
        assert last_result(inner, inner.locator("centroidal-demo")) == natively(**values)
        page.close()


def test_a_hostile_link_stays_text_in_the_snippets(open_app, new_page):
    app = open_app(f"learn?painted={HOSTILE}", ready=False)
    app.get_by_role("button", name="Share").click()
    markup = "".join(app.get_by_label(name).input_value() for name in ("Element", "Iframe"))
    tags = """(markup) => [...new DOMParser().parseFromString(`<body>${markup}`, "text/html")
        .querySelectorAll("body *")].map((element) => element.localName)"""
    assert app.evaluate(tags, markup) == ["script", "centroidal-demo", "iframe"]


def test_the_example_post_says_what_its_figures_show(site, new_page, accessibility_faults):
    page = new_page()
    page.add_init_script(LISTEN)
    page.goto(f"{site}example.html")
    expect(page.locator(".learn-figure[data-state=done]")).to_have_count(3)
    _, mean, medoid = (np.bincount(each["labels"][:120]) for each in page.evaluate("heard.result"))
    assert (sorted(mean)[-2:], medoid.tolist()) == ([40, 80], [40, 40, 40])
    assert accessibility_faults(page) == []
    assert not page.workers


@pytest.mark.parametrize(
    "parent", ["display: flex; justify-content: center", "display: grid; place-items: center"]
)
@pytest.mark.parametrize("width", [320, 1000])
def test_a_centring_parent_leaves_the_element_its_width(post, policies, parent, width):
    page = post(
        f'<div style="{parent}"><centroidal-demo preset="easy"></centroidal-demo></div>',
        f"{policies['Element']}; style-src 'unsafe-inline'",
        viewport={"width": width, "height": 700},
    )
    assert page.locator(".stage-plot").bounding_box()["width"] > min(width - 50, 600)
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_an_element_tries_again_and_undoes(post, watch):
    watch.allow("Failed to load resource")
    page = post('<centroidal-demo preset="easy"></centroidal-demo>')
    demo = page.locator("centroidal-demo")
    page.route("**/assets/libraries.*", lambda route: route.abort())
    demo.get_by_label("Clusters, k").fill("4")
    expect(demo.get_by_role("alert")).to_contain_text("could not be downloaded")
    page.unroute("**/assets/libraries.*")
    demo.get_by_role("button", name="Try again").click()
    assert last_result(page, demo) == natively("easy", k=4)
    demo.get_by_label("Clusters, k").press("Control+z")
    assert last_result(page, demo) == natively("easy")


def test_the_guide_opens_beside_the_work_and_gives_this_site_s_script(open_app, site):
    app = open_app(ready=False)
    with app.context.expect_page() as opened:
        app.get_by_role("link", name="Embed it").click()
    for words in (f'src="{site}centroidal.js"', 'points="', "Access-Control-Allow-Origin"):
        expect(opened.value.locator("main")).to_contain_text(words)
