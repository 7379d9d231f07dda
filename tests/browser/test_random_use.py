"""Whatever edits, cancels, failures and undoing came first, the end is that of a fresh page."""

import random
from dataclasses import dataclass, field

import numpy as np
import pytest
from playwright.sync_api import expect

import image_files
from gestures import SHOWN, choose_file, idle, saved
from pictures import artwork, photograph

N_STEPS = 30


def table(seed):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(150, 3)) / 3 + rng.integers(3, size=(150, 3)) + [50, 9, 3]
    return "\n".join(
        ["lat,lon,demand", *(",".join(map(str, row)) for row in rows.round(3))]
    ).encode()


@dataclass
class View:
    """`controls` has each one's values by its selector, the default first."""

    controls: dict
    results: str
    download: str
    files: dict = field(default_factory=dict)


TABLES = {"a.csv": table(0), "b.csv": table(1)}
VIEWS = {
    "learn": View(
        {
            "[name=k]": ["5", "2", "9"],
            "[name=n]": ["8", "3", "14"],
            "[name=outliers]": ["0", "4"],
            "select[name=start]": ["random", "k-means++"],
            "[name=seed]": ["4", "17", "230"],
        },
        ".learn-verdict, .learn-takeaways code",
        "Save as a script",
    ),
    "table": View(
        {
            "[name=k]": ["", "3", "12", "999"],
            "select[name=scale]": ["auto", "none", "robust"],
            "select[name=method]": ["k-means", "bisecting", "ward"],
            "[name=columns] >> nth=2": [True, False],
            "[aria-label='Weight of lat']": ["1", "2.5"],
        },
        ".table-outcome, .segment-size, .profiles, .examples",
        "Rows as CSV",
        TABLES,
    ),
    "depots": View(
        {
            "[name=k]": ["4", "2", "6"],
            "[name=capacity]": ["", "400", "10"],
            "select[name=sites]": ["auto", "customers"],
            "select[name=weight]": ["demand", ""],
        },
        ".depots-headline, .depots-details table",
        "Plan",
        TABLES,
    ),
    "image": View(
        {
            "[name=k]": ["16", "3", "200"],
            "[name=dither]": [False, True],
            "[name=seed]": ["0", "12"],
        },
        ".image-report, .palette, .image-figure figcaption",
        "Download the PNG",
        {
            "a.png": image_files.saved(photograph().repeat(2, axis=1)),
            "b.png": image_files.saved(artwork()),
        },
    ),
}
UNFOLD = "document.querySelectorAll('details.folded').forEach((fold) => { fold.open = true })"
CANCEL = f"document.querySelector('{SHOWN} .job[data-state=running] button')?.click()"


def give(page, view, name, value):
    if name == "file":
        return choose_file(page, value, view.files[value])
    control = page.locator(f"{SHOWN} {name}")
    if not control.is_visible():
        finish(page)
        page.evaluate(UNFOLD)
    if name.startswith("select"):
        return control.select_option(value)
    if isinstance(value, bool):
        return control.set_checked(value)
    control.fill(value)
    return control.blur()


def finish(page):
    """Runs again what was cancelled, or lost with a worker."""
    idle(page)
    again = page.locator(SHOWN).get_by_role("button", name="Run again")
    for button in again.or_(page.get_by_role("button", name="Try again")).all()[:1]:
        button.click()
        finish(page)


def outcome(page, view, folder):
    finish(page)
    page.evaluate(UNFOLD)
    controls = [page.locator(f"{SHOWN} {name}") for name in view.controls]
    inputs = [each.evaluate("each => [each.value, each.checked]") for each in controls]
    if errors := page.get_by_role("alert").all_inner_texts():
        assert not page.get_by_role(
            "button", name=view.download, exact=True, disabled=False
        ).count()
        return inputs, errors
    expect(page.locator(f"{SHOWN} .is-stale").filter(has=page.locator(view.results))).to_have_count(
        0
    )
    texts = page.locator(SHOWN).locator(view.results).all_text_contents()
    assert texts
    return inputs, texts, saved(page, view.download, folder).read_bytes()


def wander(page, view, rng):
    """Returns the inputs that the page should end with, by a model of its history."""
    defaults = {name: values[0] for name, values in view.controls.items()}
    past, now, future = [], dict(defaults), []
    if view.files:
        now["file"] = rng.choice([*view.files])
        give(page, view, "file", now["file"])
        idle(page)
    acts = ["edit"] * 6 + ["undo", "undo", "redo", "cancel", "cancel", "wait", "crash"]
    for _ in range(N_STEPS):
        act = rng.choice(acts + ["file", "bad file"] * bool(view.files))
        if act == "edit":
            name = rng.choice([*view.controls])
            value = rng.choice([each for each in view.controls[name] if each != now[name]])
            give(page, view, name, value)
            past, now, future = [*past, now], now | {name: value}, []
        elif act == "file":
            past, now, future = [*past, now], defaults | {"file": rng.choice([*view.files])}, []
            give(page, view, "file", now["file"])
            finish(page)
        elif act == "bad file":
            choose_file(page, "paper.pdf", b"%PDF-1.4\n\0\1")
            expect(page.get_by_role("alert").first).to_contain_text("paper.pdf")
            page.get_by_role("alert").first.get_by_label("Dismiss").click()
            future = []
        elif act == "undo" and past:
            page.keyboard.press("Control+z")
            past, now, future = past[:-1], past[-1], [now, *future]
        elif act == "redo" and future:
            page.keyboard.press("Control+y")
            past, now, future = [*past, now], future[0], future[1:]
        elif act == "cancel":
            page.evaluate(CANCEL)
        elif act == "crash":
            expect(page.locator("html")).to_have_attribute("data-engine", "ready")
            with page.expect_worker():
                page.workers[0].evaluate("void setTimeout(close)")
        elif act == "wait":
            idle(page)
    return {name: value for name, value in now.items() if value != defaults.get(name)}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", VIEWS)
def test_the_end_is_that_of_a_fresh_page(open_app, tmp_path, name, seed):
    view, page = VIEWS[name], open_app(name, reduced_motion="reduce")
    inputs = wander(page, view, random.Random(f"{name} {seed}"))
    found = outcome(page, view, tmp_path)
    page.close()
    fresh = open_app(name, reduced_motion="reduce")
    for control in sorted(inputs, key=lambda each: each != "file"):
        give(fresh, view, control, inputs[control])
        idle(fresh)
    assert found == outcome(fresh, view, tmp_path)
