"""Segmenting a table: the command against a script, and the page from drop to profiles."""

import json
import sys
import tempfile
import time
from pathlib import Path

import harness
from harness import CENTROIDAL, duration, measured, ratio

from segmenting import customers, write_csv

PEER = [sys.executable, Path(__file__).with_name("segments_peer.py")]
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
            with harness.longest_block(page) as blocked:
                start = time.perf_counter()
                page.set_input_files("input[name=table]", path)
                page.wait_for_selector("[data-phase=done] .profiles", state="attached")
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


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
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
                "drop to profiles",
                "growth",
                "k found",
                "CSV download",
                "longest block",
                "heap MiB",
            ],
            page_rows(files),
            "The first file in a fresh tab. Growth is against a tenth of the rows.",
        )


if __name__ == "__main__":
    main()
