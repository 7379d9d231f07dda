"""What a user does in any of the page's views."""

from playwright.sync_api import expect

SHOWN = ".view:not([hidden])"


def choose_file(page, name, content, media_type="application/octet-stream"):
    """Gives a file to the bar under the title of the view on show."""
    file = {"name": name, "mimeType": media_type, "buffer": content}
    page.set_input_files(f"{SHOWN} .opening input", file)


def enter(page, label, value):
    field = page.get_by_label(label, exact=True)
    field.fill(str(value))
    field.press("Enter")


def follow_link(page, address):
    page.evaluate(
        "hash => new Promise(done => { onhashchange = done; location.hash = hash })", address
    )


def saved(page, button, folder):
    """The path of the file that a button downloads."""
    with page.expect_download() as download:
        page.get_by_role("button", name=button, exact=True).click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def visit(page, view):
    page.get_by_role("link", name=view, exact=True).click()
    expect(page).to_have_title(f"{view} · Centroidal")


def idle(page):
    """Waits until every result on screen belongs to the inputs, or has been given up."""
    expect(page.locator("html")).to_have_attribute("data-work", "idle")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def middle_of(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, start, shift):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(start[0] + shift[0], start[1] + shift[1], steps=6)
    page.mouse.up()


def press_and_cancel(control):
    """In one turn, so that Cancel comes while the work runs, however quick that is."""
    control.evaluate(f"""(control) => {{
        control.click();
        control.closest("{SHOWN}").querySelector(".job[data-state=running] button").click();
    }}""")


def asks_before_leaving(page):
    return page.evaluate("!dispatchEvent(new Event('beforeunload', { cancelable: true }))")


def add_table(page, name, content):
    """Gives one of the depot view's further tables."""
    file = {"name": f"{name}.csv", "mimeType": "text/csv", "buffer": content}
    page.set_input_files(f"input[name={name}]", file)
    idle(page)


def drop_table(page, path):
    page.set_input_files(f"{SHOWN} input[name=table]", path)
    expect(page.locator(f"{SHOWN} .source-summary b")).to_have_text(path.name)
    idle(page)
