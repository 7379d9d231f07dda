"""Reading and writing tables, and topics of texts. Name parts to run only those."""

import centroidal

import harness  # isort: skip

import io
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import xlsxwriter
from harness import duration, ratio, side_by_side, table
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score

from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sparse import fit_sparse
from centroidal.rows.sparse import SparseRows
from centroidal.tables.read import read_table
from centroidal.tables.writing.write import write_table
from centroidal.work import finish

ROWS = 80_000
PEAK = {
    "ours": "from centroidal.tables.read import read_table; from centroidal.work import finish; "
    "finish(read_table(path))",
    "pandas": "import pandas; pandas.read_csv(path, parse_dates=['joined'])",
}


def customers(n):
    """25 columns: a key, a date, 5 categories, 9 counts and 9 amounts with some blanks."""
    rng = np.random.default_rng(0)
    columns = {
        "customer id": [f"C{row:07}" for row in range(n)],
        "joined": (np.datetime64("2015-01-01") + rng.integers(3650, size=n)).astype("M8[s]"),
    }
    towns = np.array(["Köln", "São Paulo", "Leeds", "Lyon", "Portland, OR", "Osaka", "Cork"])
    for index in range(5):
        columns[f"place {index}"] = towns[rng.integers(3 + index, size=n)]
    for index in range(9):
        columns[f"count {index}"] = rng.poisson(3**index, n)
        amounts = rng.lognormal(index, 1, n).round(2)
        columns[f"amount {index}"] = np.where(rng.random(n) < 0.01, np.nan, amounts)
    return pd.DataFrame(columns)


def repeated(path, times):
    header, body = path.read_bytes().split(b"\n", 1)
    longer = path.with_name(f"{times}-{path.name}")
    longer.write_bytes(
        header + b"\n" + b"".join(body.replace(b"\nC", b"\nC%d" % each) for each in range(times))
    )
    return longer


def texts(n, n_terms=50_000, n_topics=20):
    """Twenty words each: half from a topic's own ranking of the terms, half from a shared one."""
    rng = np.random.default_rng(0)
    words = np.array(
        ["".join(word) for word in rng.choice(list("abcdefghiklmnoprstu"), (n_terms, 7))], object
    )
    rankings = np.array([rng.permutation(n_terms) for _ in range(n_topics + 1)])
    topics = rng.integers(n_topics, size=n)
    ranks = (n_terms ** rng.random((n, 20))).astype(int) - 1
    chosen = rankings[np.where(rng.random((n, 20)) < 0.5, topics[:, None], n_topics), ranks]
    return list(map(" ".join, words[chosen].tolist())), topics


def reading(folder):
    mixed = folder / "mixed.csv"
    frame, rng = pd.read_csv(mixed), np.random.default_rng(1)
    frame.to_csv(folder / "commas.csv", sep=";", decimal=",", index=False, date_format="%d.%m.%Y")
    pd.DataFrame(rng.normal(size=(ROWS // 2, 16))).add_prefix("x").to_csv(
        folder / "floats.csv", index=False
    )
    dated = {"parse_dates": ["joined"], "date_format": "ISO8601"}
    cases = [
        ("80,000 x 25, mixed", mixed, dated),
        ("800,000 x 25, mixed", folder / "10-mixed.csv", dated),
        (
            "80,000 x 25, decimal commas",
            folder / "commas.csv",
            dated | {"sep": ";", "decimal": ","},
        ),
        ("40,000 x 16, 17 digits", folder / "floats.csv", {}),
    ]
    if harness.DATA:
        real = ("penguins.csv", "worldcities.csv", "online-retail-year-slice.csv")
        cases += [(name, harness.DATA / "real" / name, {}) for name in real]

    def rows():
        for name, path, options in cases:
            best = side_by_side(
                {
                    "ours": lambda path=path: finish(read_table(path)).n_rows,
                    "c": lambda path=path, options=options: len(pd.read_csv(path, **options)),
                    "arrow": lambda path=path, options=options: len(
                        pd.read_csv(path, engine="pyarrow", **options)
                    ),
                },
                repeats=4,
                budget=3.0,
            )
            assert best["ours"].result == best["c"].result
            ours, c, arrow = (best[each].seconds for each in ("ours", "c", "arrow"))
            yield name, *map(duration, (ours, c, arrow)), ratio(c, ours), ratio(arrow, ours)

    table(
        "Reading CSV",
        [
            "file",
            "Centroidal",
            "pandas",
            "pandas with PyArrow",
            "against pandas",
            "against PyArrow",
        ],
        rows(),
        "pandas is told the separator, the decimal mark and the dates; Centroidal works them out.",
    )
    program = "import sys, pathlib; path = pathlib.Path(sys.argv[1]); "
    peaks = [
        (
            name,
            f"{harness.measured([sys.executable, '-c', program + code, cases[1][1]]).peak_mib:.0f}",
        )
        for name, code in PEAK.items()
    ]
    size = cases[1][1].stat().st_size / 2**20
    table(f"Peak memory of reading 800,000 x 25 ({size:.0f} MiB)", ["reader", "MiB"], peaks)


def writing(folder):
    frame = pd.read_csv(folder / "mixed.csv")
    frame[: ROWS // 10].to_csv(folder / "short.csv", index=False)

    def compared(name, path, kind, theirs):
        ours = finish(read_table(path))
        added = {
            "cluster": np.arange(ours.n_rows) % 5,
            "distance": np.sqrt(np.arange(ours.n_rows)).round(6),
        }
        whole = frame[: ours.n_rows].assign(**added)
        best = side_by_side(
            {
                "ours": lambda: finish(write_table(ours, added, io.BytesIO(), kind)),
                "pandas": lambda: theirs(whole),
            },
            budget=1.0,
        )
        return (
            name,
            *(duration(each.seconds) for each in best.values()),
            ratio(best["pandas"].seconds, best["ours"].seconds),
        )

    book = folder / "short.xlsx"
    rows = [
        compared(
            "write 80,000 x 27 as CSV",
            folder / "mixed.csv",
            "csv",
            lambda whole: whole.to_csv(index=False),
        ),
        compared(
            "write 8,000 x 27 as XLSX",
            folder / "short.csv",
            "xlsx",
            lambda whole: whole.to_excel(book, index=False, engine=xlsxwriter.__name__),
        ),
    ]
    best = side_by_side(
        {
            "ours": lambda: finish(read_table(book)),
            "pandas": lambda: pd.read_excel(book, engine="calamine"),
        }
    )
    rows.append(
        (
            "read that XLSX",
            *(duration(each.seconds) for each in best.values()),
            ratio(best["pandas"].seconds, best["ours"].seconds),
        )
    )
    table("Writing, and workbooks", ["job", "Centroidal", "pandas", "ratio"], rows)


def topics(folder):
    def compared(name, path, column, truth, k, seeds):
        def theirs(seed):
            rows = TfidfVectorizer().fit_transform(pd.read_csv(path)[column])
            return KMeans(k, random_state=seed).fit(rows).labels_

        def ours(seed):
            return centroidal.segment(path, k, text=column, random_state=seed).labels

        runs = [
            [harness.timed(lambda fit=fit, seed=seed: fit(seed), 1) for seed in seeds]
            for fit in (ours, theirs)
        ]
        seconds = [min(run.seconds for run in each) for each in runs]
        scores = [
            np.mean([normalized_mutual_info_score(truth, run.result) for run in each])
            for each in runs
        ]
        return (
            name,
            k,
            *map(duration, seconds),
            ratio(*seconds[::-1]),
            *(f"{score:.3f}" for score in scores),
        )

    def rows():
        if harness.DATA:
            path = harness.DATA / "real" / "banking77-test.csv"
            yield compared(path.name, path, "text", pd.read_csv(path)["category"], 77, range(5))
        for n in (10_000, 100_000):
            written, truth = texts(n)
            (path := folder / f"texts-{n}.csv").write_text("\n".join(["text", *written]))
            yield compared(f"{n:,} texts, 50,000 terms", path, "text", truth, 20, range(2))

    table(
        "Topics, from file to labels",
        ["texts", "k", "Centroidal", "scikit-learn", "ratio", "our NMI", "their NMI"],
        rows(),
        "scikit-learn runs TfidfVectorizer and KMeans. NMI is the mean over the seeds.",
    )
    matrix = sparse.csr_array(TfidfVectorizer().fit_transform(texts(50_000)[0]))
    start = matrix[:20].toarray()
    best = side_by_side(
        {
            "ours": lambda: (
                finish(
                    fit_sparse(
                        SparseRows.of(matrix), None, Settings(20, init=start, max_iter=10, tol=0)
                    )
                ).inertia
            ),
            "theirs": lambda: KMeans(20, init=start, max_iter=10, tol=0).fit(matrix).inertia_,
        }
    )
    row = [
        *(duration(each.seconds) for each in best.values()),
        ratio(best["theirs"].seconds, best["ours"].seconds),
    ]
    table(
        "Ten rounds of sparse Lloyd: 50,000 x 50,000, k = 20",
        ["Centroidal", "scikit-learn", "ratio"],
        [row],
    )


def browser(folder):
    (folder / "texts.csv").write_text("\n".join(["text", *texts(100_000)[0]]))
    with harness.site() as site:
        runtime = site.runtime()

        def timed(task, options, repeats=2):
            runtime.put("options", options)
            return harness.timed_in_page(runtime.page, f"driver.result('{task}', 'view')", repeats)

        def rows():
            timed("source.load", {"file": folder / "texts.csv"}, 1)
            yield "20 topics of 100,000 texts, 50,000 terms", timed("table.segment", {"k": 20}, 1)
            yield "read 80,000 x 25", timed("source.load", {"file": folder / "mixed.csv"})
            timed("table.segment", {"k": 2}, 1)
            for kind in ("csv", "xlsx"):
                yield f"write it as {kind.upper()}", timed("table.export", {"kind": kind}, 1)
            yield "read 800,000 x 25", timed("source.load", {"file": folder / "10-mixed.csv"}, 1)

        cells = (
            (name, duration(seconds), f"{harness.heap_mib(runtime.page):.0f}")
            for name, seconds in rows()
        )
        table("In Chromium", ["job", "time", "heap so far, MiB"], cells)


if __name__ == "__main__":
    parts = [reading, writing, topics, browser]
    with tempfile.TemporaryDirectory() as place:
        customers(ROWS).to_csv(Path(place) / "mixed.csv", index=False)
        repeated(Path(place) / "mixed.csv", 10)
        for part in [each for each in parts if each.__name__ in sys.argv] or parts:
            part(Path(place))
