"""Renews the manual's pictures from `dist/`: run `python -m tooling.screenshots` in `py/`."""

import io

from PIL import Image

from centroidal import reduce_colours
from tooling.driving import driver
from tooling.paths import ROOT

_VIEWS = ("learn", "table", "depots", "image")


def main() -> None:
    with driver.served() as address, driver.chromium() as browser:
        for view in _VIEWS:
            page = browser.new_page(
                viewport={"width": 1280, "height": 860}, reduced_motion="reduce"
            )
            page.goto(f"{address}#{view}")
            driver.wait_until_ready(page)
            page.wait_for_selector("html[data-work=idle]")
            picture = Image.open(io.BytesIO(page.screenshot(animations="disabled")))
            (ROOT / f"docs/{view}.png").write_bytes(reduce_colours(picture, 256).to_png())


if __name__ == "__main__":
    main()
