"""With the server gone, across an update, and as one file."""

import itertools
import json
import os
import shutil
import time
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from centroidal.depots.places.gazetteer import PACKED
from tooling import site as dist
from tooling.driving.driver import served, wait_until_ready
from tooling.paths import DIST

ON_DEMAND = {"encoder", "onnxruntime", "postcodes"}  # fetched on first use, and kept from then on
SECOND = "The notices of the second version."
HAS_POSTCODES = """async () => {
    const stores = await Promise.all((await caches.keys()).map((name) => caches.open(name)));
    const kept = await Promise.all(stores.map((store) => store.keys()));
    return kept.flat().some(({ url }) => url.includes("postcodes"));
}"""
# Whether the newest service worker was put to use, once it has tried.
UPDATE = """async () => {
    const registration = await navigator.serviceWorker.getRegistration();
    await registration.update();
    const worker = registration.installing ?? registration.waiting;
    while (worker && !["activated", "redundant"].includes(worker.state)) {
        await new Promise((resolve) => worker.addEventListener("statechange", resolve));
    }
    return worker?.state;
}"""


def visit(new_page, watch, address):
    watch.origins.append(address)
    page = new_page(service_workers="allow", reduced_motion="reduce")
    page.goto(address)
    expect(page.locator("#offline-status")).to_have_text("Ready for offline use.")
    return page


def use_every_view(page, folder):
    """Between them, these load each kind of part: lessons, samples, the map and a wheel."""
    wait_until_ready(page)
    page.get_by_label("Clusters, k").fill("7")
    expect(page.locator(".learn-middle .stage-center")).to_have_count(7)

    page.get_by_role("link", name="Depots", exact=True).click()
    expect(page.locator(".depots-details tbody tr")).to_have_count(4)
    codes = {
        "name": "codes.csv",
        "mimeType": "text/csv",
        "buffer": b"zip,country\n02108,US\n" + b"60601,US\n" * 9,
    }
    page.locator(".view[data-view=depots] input[name=table]").set_input_files(codes)
    expect(page.locator(".depots-details")).to_contain_text("Chicago, Illinois")
    page.get_by_role("link", name="Image", exact=True).click()
    expect(page.locator(".palette-list code").first).to_be_visible()

    page.get_by_role("link", name="Table", exact=True).click()
    rows = pd.DataFrame({"secret": [1, 2, 3, 51, 52, 53] * 5, "spend": [5, 7, 6, 90, 95, 97] * 5})
    rows.to_excel(folder / "private.xlsx", index=False, engine="xlsxwriter")
    table = page.locator(".view[data-view=table]")
    table.locator("input[name=table]").set_input_files(folder / "private.xlsx")
    expect(table.locator(".source-summary b")).to_have_text("private.xlsx")
    expect(table).to_have_attribute("data-phase", "done")

    assert "Mozilla Public License" in notices(page)
    expect(page.locator(".notice.is-error")).to_have_count(0)


def notices(page):
    page.get_by_role("button", name="Licences and credits").click()
    text = page.locator("dialog pre").text_content()
    page.keyboard.press("Escape")
    return text


def test_every_view_works_after_one_visit_and_keeps_no_data(site, new_page, watch, tmp_path):
    with served() as address:
        page = visit(new_page, watch, address)
        assert not page.evaluate(HAS_POSTCODES)
        page.get_by_role("link", name="Depots", exact=True).click()
        assert any(page.wait_for_timeout(100) or page.evaluate(HAS_POSTCODES) for _ in range(300))
        page.get_by_role("link", name="Learn", exact=True).click()
    page.reload()
    use_every_view(page, tmp_path)

    kept = page.evaluate("""async () => {
        const [name, ...others] = await caches.keys();
        const requests = await (await caches.open(name)).keys();
        const stores = [...others, ...(await indexedDB.databases())];
        return [requests.map(({ url }) => url), stores, { ...localStorage, ...sessionStorage }];
    }""")
    paths = {url.removeprefix(address) for url in kept[0]}
    unkept = {f"assets/{path.name}" for path in (DIST / "assets").iterdir()} - paths
    assert {Path(path).name.split(".")[0] for path in unkept} <= ON_DEMAND
    assert not any("encoder.zip" in path for path in paths)
    assert all((DIST / path).is_file() for path in paths)
    assert kept[1:] == [[f"centroidal-large {address}"], {}]

    page.goto(f"{address}example.html")
    expect(page.locator(".learn-figure[data-state=done]")).to_have_count(3)


def test_an_update_is_taken_whole_or_not_at_all(site, new_page, watch, tmp_path, monkeypatch):
    monkeypatch.setattr(dist, "notices", lambda assets: SECOND)
    second = dist.site_files("0123456789abcdef")
    [changed] = (name for name in second if name.startswith("assets/notices"))

    # A server dates files to the second, and these are published faster than that.
    dates = itertools.count(time.time() + 10, 10)

    def publish(files):
        date = next(dates)
        shutil.rmtree(tmp_path)
        for folder in "assets", "manual":
            (tmp_path / folder).mkdir(parents=True)
        for name, content in files.items():
            if not name.startswith("wheels/"):
                (tmp_path / name).write_bytes(content)
                os.utime(tmp_path / name, (date, date))

    shutil.copytree(DIST, tmp_path, dirs_exist_ok=True)
    with served(tmp_path) as address:
        page = visit(new_page, watch, address)
        watch.allow("integrity|digest|belongs to another version|Failed to fetch")
        for damage in ({changed: b"cut short"}, {"index.html": (DIST / "index.html").read_bytes()}):
            publish(second | damage)
            assert page.evaluate(UPDATE) == "redundant"
        assert len(page.evaluate("caches.keys()")) == 1

        publish(second)
        assert page.evaluate(UPDATE) == "activated"
        assert "Mozilla Public License" in notices(page)  # this tab still runs the first version
    page.reload()
    wait_until_ready(page)
    assert notices(page) == SECOND


def test_the_app_is_installable(site, new_page):
    page = new_page()
    page.goto(site)
    tools = page.context.new_cdp_session(page)
    manifest = tools.send("Page.getAppManifest")
    assert (manifest["errors"], json.loads(manifest["data"])["display"]) == ([], "standalone")
    errors = tools.send("Page.getInstallabilityErrors")["installabilityErrors"]
    assert {error["errorId"] for error in errors} <= {"in-incognito"}  # as every test profile is


@pytest.fixture
def one_file(open_app, tmp_path):
    page = open_app(ready=False)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as one file").click()
    download.value.save_as(path := tmp_path / download.value.suggested_filename)
    page.close()
    return path


def test_the_one_file_runs_alone_and_requests_nothing(one_file, new_page, watch, tmp_path):
    assert one_file.stat().st_size - 4 / 3 * PACKED.stat().st_size <= 20_000_000
    assert one_file.stat().st_size <= 26_000_000
    watch.check()
    watch.origins.append(one_file.as_uri())
    page = new_page(offline=True, reduced_motion="reduce")
    page.goto(one_file.as_uri())
    use_every_view(page, tmp_path)
    page.get_by_role("link", name="Table", exact=True).click()
    dropped = {"name": "t.parquet", "mimeType": "text/plain", "buffer": b"PAR1" * 3}
    page.set_input_files("input[name=table]", dropped)
    expect(page.get_by_role("alert")).to_contain_text("The one-file app has no Parquet")
    assert {url for url in watch.requests if not url.startswith("blob:")} == {one_file.as_uri()}
