import base64
import json

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from centroidal import reduce_colours
from centroidal.cli import main
from centroidal.support.messages import plain
from gestures import choose_file, drag, follow_link, idle, middle_of
from image_files import refusals, samples, saved
from parity import call_natively
from pictures import artwork, photograph
from tooling.bundles import bundle
from tooling.driving.driver import BLANK, SUB_PATH
from tooling.paths import ROOT

CUT_OUT = artwork(background=(0, 0, 0, 0))
SAMPLES = samples()


@pytest.fixture(scope="module")
def shared(open_shared_app):
    return open_shared_app("image")


def upload(page, name, content):
    choose_file(page, name, content, "image/png")


def expect_palette(page, hex_codes):
    swatches = page.locator(".palette-list code")
    expect(swatches).to_have_text(hex_codes)
    expect(page.locator(".job")).to_have_attribute("data-state", "done")
    expect(swatches).to_have_text(hex_codes)


def downloaded(page, name):
    with page.expect_download() as event:
        page.get_by_role("button", name=name).click()
    return event.value


def uncovered(page):
    """Which pixels the veil leaves in sight."""
    return page.evaluate("""() => {
        const veil = document.querySelector(".compare-veil");
        const { data } = veil.getContext("2d").getImageData(0, 0, veil.width, veil.height);
        return [...data.filter((_, i) => i % 4 === 3)].map((alpha) => +!alpha).join("");
    }""")


def test_a_designer_makes_a_palette(open_app, tmp_path, accessibility_faults):
    page = open_app("image")
    expect(page.locator(".palette-list label")).to_have_count(16)
    expect(page.locator(".compare + figcaption")).to_contain_text("CC BY 2.0")

    photo = photograph("flower.jpg").repeat(2, axis=1)  # large enough for a preview
    (source := tmp_path / "flower.png").write_bytes(saved(photo[..., :3]))
    page.set_input_files("input[type=file]", source)
    page.get_by_label("Colours", exact=True).fill("6")
    page.get_by_label("Locked colours").fill("#0072B2, teal")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Unlock #008080").click()
    expected = reduce_colours(photo, 6, locked=["0072b2"])
    expect_palette(page, expected.hex_codes)
    expect(page.locator(".figures")).to_contain_text(f"{expected.psnr:.1f} dB")
    expect(page).to_have_url(f"{page.url.partition('#')[0]}#image?v=1&k=6&locked=0072b2")

    page.get_by_role("slider", name="Divider").press("End")
    expect(page.locator(".compare")).to_have_css("--divider", "100%")
    page.get_by_role("radio").nth(2).click()
    assert uncovered(page) == "".join(np.where(expected.indices.ravel() == 2, "1", "0"))
    assert accessibility_faults(page) == []

    centers, scrubber = page.locator(".stage-center"), page.get_by_label("Position in the run")
    scrubber.press("Home")
    start = centers.first.get_attribute("transform")
    scrubber.press("End")
    expect(centers.first).not_to_have_attribute("transform", start)
    expect(centers.first).to_have_css("color", "rgb({}, {}, {})".format(*expected.palette[0]))

    page.get_by_label("Dither").check()
    names = {"Download the PNG": "png", "CSS": "css", "JSON": "json", "GIMP": "gpl"}
    outputs = [f"--out={tmp_path / f'command.{suffix}'}" for suffix in names.values()]
    assert main(["palette", str(source), "-k", "6", "--lock", "0072b2", "--dither", *outputs]) == 0
    for name, suffix in names.items():
        file = downloaded(page, name)
        assert file.suggested_filename == f"flower-6-colours.{suffix}"
        read = (lambda path: np.array(Image.open(path))) if suffix == "png" else np.fromfile
        assert read(file.path()).tobytes() == read(tmp_path / f"command.{suffix}").tobytes()

    page.set_viewport_size({"width": 360, "height": 740})
    page.wait_for_function("document.documentElement.scrollWidth <= 360")


def test_a_pasted_cut_out_gets_the_command_s_palette(shared):
    shared.evaluate(
        """(content) => {
        const clipboardData = new DataTransfer();
        const bytes = Uint8Array.fromBase64(content);
        clipboardData.items.add(new File([bytes], "<b>.png", { type: "image/png" }));
        document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    }""",
        base64.b64encode(saved(CUT_OUT)).decode(),
    )
    expect_palette(shared, reduce_colours(CUT_OUT).hex_codes)
    expect(shared.locator(".compare + figcaption")).to_contain_text("<b>.png: 300 × 200")  # noqa: RUF001


@pytest.mark.parametrize("colour", [(0, 0, 0, 0), (9, 9, 9, 255)])
def test_one_pixel_is_an_image(shared, colour):
    upload(shared, "dot.png", saved(np.array([[colour]], np.uint8)))
    expect_palette(shared, ["#090909" if colour[3] else "#00000000"])


def test_a_bad_file_is_refused_and_the_last_image_stays(shared):
    upload(shared, "photo.png", saved(photograph(stride=4)))
    expect_palette(shared, reduce_colours(photograph(stride=4)).hex_codes)
    for name, (content, words) in refusals().items():
        upload(shared, name, content)
        expect(shared.get_by_role("alert")).to_contain_text(f"{name} is ")
        expect(shared.get_by_role("alert")).to_contain_text(words)
    colours = json.loads(downloaded(shared, "JSON").path().read_bytes())["colours"]
    assert [each["hex"] for each in colours] == reduce_colours(photograph(stride=4)).hex_codes


def test_a_download_after_a_cancelled_run_has_the_new_settings(shared):
    upload(shared, "art.png", saved(CUT_OUT))
    expect_palette(shared, reduce_colours(CUT_OUT).hex_codes)
    shared.evaluate("""() => {
        document.querySelector(".usual-counts button:nth-child(3)").click();
        document.querySelector(".job-progress button").click();
    }""")
    expect(shared.locator(".job")).to_have_attribute("data-state", "cancelled")
    image = Image.open(downloaded(shared, "Download the PNG").path())
    assert np.array_equal(image.convert("RGBA"), reduce_colours(CUT_OUT, 8).to_rgba())
    shared.get_by_role("button", name="16", exact=True).click()


def test_the_browser_decodes_as_the_command_does(new_page, site):
    page = new_page()
    page.goto(site.removesuffix(SUB_PATH) + BLANK)
    flags = ["--format=iife", "--global-name=decoder"]
    page.add_script_tag(content=bundle(ROOT / "web/views/image/decode.js", *flags)[".js"])
    tiled = np.random.default_rng(0).integers(0, 256, (1030, 1030, 4), dtype=np.uint8)
    files = {"tiles.png": (saved(tiled), tiled, 0)}
    files["opaque-tiles.png"] = (saved(tiled[..., :3]), tiled | np.uint8([0, 0, 0, 255]), 0)
    for name, (content, expected, tolerance) in (SAMPLES | files).items():
        height, text = page.evaluate(
            """async (content) => {
            const file = new File([Uint8Array.fromBase64(content)], "image");
            const image = await decoder.decodeImage(file, new AbortController().signal);
            return [image.height, image.pixels.toBase64()];
        }""",
            base64.b64encode(content).decode(),
        )
        found = np.frombuffer(base64.b64decode(text), np.uint8).reshape(height, -1, 4)
        assert np.abs(found.astype(int) - expected).max() <= tolerance, name


@pytest.mark.parametrize(
    ("pixels", "options"),
    [
        (photograph(), {"k": 256}),
        (photograph(), {"k": 9, "locked": ["f00"], "dither": True, "seed": 5}),
        (photograph(stride=2), {"k": 12, "position_weight": 0.7, "dither": True}),
        (photograph()[..., [1, 1, 1, 3]], {"k": 40}),
        (CUT_OUT, {"k": 20, "dither": True}),
    ],
)
def test_both_runtimes_give_the_same_pixels(runtime, pixels, options):
    def reduced(call):
        size = {"width": pixels.shape[1], "height": len(pixels)}
        call("image.load", {"pixels": pixels, **size}, "image")
        result = call("image.show", options, "image")
        return plain(result["palette"]), result["error"], result["picture"]["indices"].tobytes()

    assert reduced(runtime.call) == reduced(call_natively)


def test_two_downloads_pressed_while_it_works_both_arrive(shared):
    upload(shared, "photo.png", saved(photograph().repeat(2, axis=1)))
    idle(shared)
    names = []
    shared.on("download", note := lambda file: names.append(file.suggested_filename))
    with shared.expect_download(lambda file: file.suggested_filename.endswith(".json")):
        shared.evaluate("""() => {
            const buttons = [...document.querySelectorAll("button")];
            for (const text of ["32", "Palette as CSS", "Palette as JSON", "8"])
                buttons.find((button) => button.textContent === text).click();
        }""")
    shared.remove_listener("download", note)
    assert names == ["photo-32-colours.css", "photo-32-colours.json"]


def test_an_image_that_cannot_be_reduced_shows_no_figures_of_the_last(shared):
    follow_link(shared, "#image?k=2&locked=ff0000,0000ff")
    idle(shared)
    upload(shared, "cut-out.png", saved(CUT_OUT))
    expect(shared.get_by_role("alert")).to_contain_text("transparency takes one more")
    expect(shared.locator(".figures dd")).to_have_text(["\N{EN DASH}"] * 3)
    expect(shared.locator(".palette")).to_have_count(0)
    shared.get_by_role("button", name="Dismiss").click()
    expect(shared.get_by_role("alert")).to_have_count(0)


def test_a_cancelled_draft_says_that_it_is_one(shared):
    upload(shared, "photo.png", saved(photograph().repeat(2, axis=1)))
    idle(shared)
    shared.evaluate("""() => {
        const view = document.querySelector(".view[data-view=image]");
        new MutationObserver((_, observer) => {
            if (view.dataset.shows !== "preview") return;
            view.querySelector(".job-progress button").click();
            observer.disconnect();
        }).observe(view, { attributes: true });
    }""")
    shared.get_by_role("button", name="4", exact=True).click()
    expect(shared.get_by_text("Cancelled.")).to_be_visible()
    expect(shared.locator(".compare-tag.is-after")).to_have_text("Draft: 4 colours")


def test_pasting_works_after_a_control_and_the_divider_follows_a_pointer(shared):
    shared.get_by_label("Colours", exact=True).evaluate(
        """(slider, content) => {
        const clipboardData = new DataTransfer();
        const bytes = Uint8Array.fromBase64(content);
        clipboardData.items.add(new File([bytes], "p.png", { type: "image/png" }));
        slider.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    }""",
        base64.b64encode(saved(CUT_OUT)).decode(),
    )
    expect_palette(shared, reduce_colours(CUT_OUT).hex_codes)
    (frame := shared.locator(".compare")).scroll_into_view_if_needed()
    drag(shared, middle_of(frame), (frame.bounding_box()["width"] / 4, 0))
    expect(shared.get_by_role("slider", name="Divider")).to_have_value("75")


NOISE = """
const { getImageData } = OffscreenCanvasRenderingContext2D.prototype;
OffscreenCanvasRenderingContext2D.prototype.getImageData = function (...area) {
    const image = getImageData.apply(this, area);
    for (let i = 0; i < image.data.length; i += 404) image.data[i] ^= 1;
    return image;
};
"""


@pytest.mark.parametrize("has_codecs", [True, False])
def test_a_noisy_canvas_is_avoided_or_owned_up_to(site, new_page, has_codecs):
    page = new_page()
    page.add_init_script(NOISE + ("" if has_codecs else "delete window.VideoFrame"))
    page.goto(f"{site}#image")
    flat = np.uint8([[10, 20, 30], [200, 100, 50]])[np.arange(1100 * 40).reshape(40, -1) // 7 % 2]
    upload(page, "flat.png", saved(flat))
    idle(page)
    expect(page.get_by_text("cannot come back unchanged")).to_have_count(0 if has_codecs else 1)
    image = Image.open(downloaded(page, "Download the PNG").path())
    assert np.array_equal(image.convert("RGB"), flat) == has_codecs
