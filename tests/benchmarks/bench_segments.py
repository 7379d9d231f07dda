"""Segmenting a table: the command against a script, and the page from drop to idle."""

import json
import sys
import tempfile
import time
from pathlib import Path

import harness
import pandas as pd
from harness import CENTROIDAL, duration, measured, ratio
from threadpoolctl import threadpool_limits

from gestures import enter
from segmenting import class_agreements, customers, plain_recipe, write_csv

PEER = [sys.executable, Path(__file__).with_name("segments_peer.py")]
STOPWATCH = """() => {
    addEventListener("change", () => { window.began ??= performance.now() }, true);
    new MutationObserver(([{ target }]) => {
        if (target.dataset.work === "idle") window.ended = performance.now();
    }).observe(document.documentElement, { attributeFilter: ["data-work"] });
}"""
SIZES = (2_000, 80_000, 800_000)


def customer_file(folder, n_rows):
    """25 columns: an identifier, 18 numbers (5 skewed, 1 with blanks) and 6 categories."""
    return write_csv(folder / f"{n_rows}.csv", customers(n_rows, 0, 18, 6)[0])


def command_rows(files, folder):
    measured([*CENTROIDAL, "cluster", files[2_000], "--out", folder / "out.csv"])  # compiles
    cases = [(2_000, False), (80_000, False), (80_000, True), (800_000, False)]
    for n_rows, writes in cases:
        out = [folder / "out.csv"] * writes
        lines = (
            [*CENTROIDAL, "cluster", files[n_rows], "--json", *["--out"] * writes, *out],
            [*PEER, files[n_rows], *out],
        )
        runs = [list(map(measured, lines)) for _ in range(2)]
        ours, theirs = map(min, zip(*runs, strict=True))
        yield (
            f"{n_rows:,}" + ", written out" * writes,
            *(duration(run.seconds) for run in (ours, theirs)),
            ratio(theirs.seconds, ours.seconds),
            " / ".join(f"{run.peak_mib:,.0f}" for run in (ours, theirs)),
            " / ".join(str(json.loads(run.output)["k"]) for run in (ours, theirs)),
        )


def page_rows(files):
    seconds = {}
    with harness.site() as site:
        for n_rows, path in files.items():
            page = site.app("table")
            page.wait_for_selector("[data-work=idle] .segment-card")
            with harness.longest_block(page) as blocked:
                start = time.perf_counter()
                page.set_input_files("input[name=table]", path)
                page.wait_for_selector(f".source-summary b:text('{path.name}')")
                page.wait_for_selector("[data-work=idle]")
                seconds[n_rows] = time.perf_counter() - start
            start = time.perf_counter()
            with page.expect_download():
                page.get_by_role("button", name="Download rows").click()
            tenth = seconds.get(n_rows // 10)
            yield (
                f"{n_rows:,}",
                duration(seconds[n_rows]),
                ratio(seconds[n_rows], tenth) if tenth else "",
                page.locator(".segment-card").count(),
                duration(time.perf_counter() - start),
                duration(blocked[0]) if blocked[0] else "under 50 ms",
                f"{harness.heap_mib(page):,.0f}",
            )
            page.close()


def small_table_rows(folder):
    sizes = [(200, 3, 1), (1_000, 7, 2), (3_000, 15, 4), (10_000, 23, 6)]
    with harness.site() as site, threadpool_limits(1):
        page = site.app("table")
        page.wait_for_selector("[data-work=idle] .segment-card")
        page.evaluate(STOPWATCH)

        def until_idle(gesture):
            page.evaluate("() => { window.began = window.ended = null }")
            gesture()
            page.wait_for_function("ended", polling=200)
            return page.evaluate("ended - began") / 1000

        for n_rows, n_numbers, n_categories in sizes:
            path = write_csv(
                folder / f"small-{n_rows}.csv", customers(n_rows, 1, n_numbers, n_categories)[0]
            )
            runs = [
                (
                    until_idle(lambda: page.set_input_files("input[name=table]", path)),
                    until_idle(lambda: enter(page, "Segments (k)", 7)),
                )
                for _ in range(3)
            ]
            dropped, changed = map(min, zip(*runs, strict=True))
            plain = harness.timed(lambda: plain_recipe(pd.read_csv(path).iloc[:, 1:]), 2).seconds
            shape = f"{n_rows:,} x {1 + n_numbers + n_categories}"
            yield (
                shape,
                duration(dropped),
                duration(plain),
                ratio(plain, dropped),
                duration(changed),
            )


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        harness.table(
            "Small tables in the page, against the plain recipe natively on one thread",
            ["rows x columns", "drop to idle", "plain recipe", "speed-up", "a change of k"],
            small_table_rows(folder),
        )
        if harness.DATA:
            paths = sorted(harness.DATA.glob("classes/*.csv"))
            harness.table(
                "Adjusted Rand index against known classes",
                ["table", "default", "best alternative", "plain recipe"],
                [(path.stem, *class_agreements(path)) for path in paths],
            )
        files = {n_rows: customer_file(folder, n_rows) for n_rows in SIZES}
        harness.table(
            "Segmenting 25 mixed columns: the command",
            ["rows", "centroidal", "pandas and scikit-learn", "ratio", "peak MiB", "k found"],
            command_rows(files, folder),
            "Whole processes: reading, a sweep of k from 2 to 10, the fit and the profiles. "
            "The rows are of five kinds.",
        )
        harness.table(
            "Segmenting 25 mixed columns: the page",
            [
                "rows",
                "drop to idle",
                "growth",
                "k found",
                "CSV download",
                "longest block",
                "heap MiB",
            ],
            page_rows(files),
            "The first file after the sample. Growth is against a tenth of the rows.",
        )


if __name__ == "__main__":
    main()
