from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, silhouette_samples

from centroidal.segments.drawing.picture import draw
from centroidal.segments.explaining.continuity import colors_after
from centroidal.segments.explaining.findings import find_out
from centroidal.segments.exporting.report import report_html
from centroidal.support.wording import numbered
from centroidal.work import finish
from segmenting import customers, segmented, write_csv


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    table, _ = customers(400)
    table["Score 3"][17] = 140
    path = write_csv(tmp_path_factory.mktemp("example") / "t.csv", table)
    found = segmented(path, describe=["Region 1"], k=5)
    return pd.DataFrame(table).assign(cluster=found.labelling.labels), found


def test_profiles_are_the_means_and_shares_that_pandas_finds(example):
    frame, found = example
    profiles = {profile.column: profile for profile in found.profiles}
    assert [name for name, profile in profiles.items() if not profile.forms] == ["Region 1"]
    for name in ("Spend 0", "Score 1"):
        (measure,) = profiles[name].measures
        assert measure.values == pytest.approx(frame.groupby("cluster")[name].mean().tolist())
        assert float(measure.overall) == pytest.approx(frame[name].mean(), rel=1e-3)
    shares = pd.crosstab(frame.cluster, frame["Region 1"], normalize="index")
    assert len(profiles["Region 1"].measures) == 4
    for measure in profiles["Region 1"].measures:
        assert measure.values == pytest.approx(shares[measure.level].tolist())
    between = frame.groupby("cluster")["Score 2"].transform("mean").var() / frame["Score 2"].var()
    assert profiles["Score 2"].separation == pytest.approx(between)


def test_names_and_traits_say_what_sets_a_segment_apart(tmp_path):
    jitter = np.random.default_rng(0).normal(size=(2, 60))
    table = {
        "Income (k$)": (np.repeat([30, 90], [35, 25]) + jitter[0]).round(1),
        "Age": (40 + jitter[1]).round(1),
        "Shop": np.repeat(["Web", "Store"], [35, 25]),
    }
    found = segmented(write_csv(tmp_path / "t.csv", table), k=2)
    assert found.labelling.names == ("Web shop, low income", "Store shop, high income")
    assert found.traits[1][0] == "Shop is Store: 100% (overall 42%)"


def test_names_are_never_alike():
    assert numbered(["A", "B", "E", "E"]) == ["A", "B", "E (2)", "E (3)"]


def test_typical_rows_anomalies_and_silhouettes(example):
    frame, found = example
    findings, labels = finish(find_out(found)), found.labelling.labels
    worst = findings.anomalies[0]
    assert (worst.line, worst.oddest, worst.cells[0]) == (
        19,
        "Score 3: 140",
        frame["Customer ID"][17],
    )
    complete = frame.assign(distance=found.labelling.distances).dropna()
    nearest = complete.sort_values(["cluster", "distance"]).groupby("cluster").head(3)
    assert [row.line - 2 for row in findings.typical] == nearest.index.tolist()
    expected = silhouette_samples(found.encoded.points, labels)
    for segment, values in enumerate(findings.silhouettes.values):
        np.testing.assert_allclose(values, np.sort(expected[labels == segment])[::-1], atol=1e-9)


@pytest.mark.parametrize(
    ("table", "options", "sizes"),
    [
        ({"a": [1, 1, 1], "b": [2, 2, 2]}, {}, [3]),
        ({"a": [0, 0, 0, 1, 1]}, {"k": 3}, [3, 2, 0]),
        (
            {"a": [0, 1, -1, 2, -2], "b": [0, 1.5, -1.5, 1, -1]},
            {"k": 2, "metric": "cosine"},
            [3, 2],
        ),
    ],
    ids=["equal rows", "an empty cluster", "a row without a direction"],
)
def test_degenerate_tables_still_get_a_report(tmp_path, table, options, sizes):
    found = segmented(write_csv(tmp_path / "t.csv", table), **options)
    assert found.labelling.sizes.tolist() == sizes
    assert "nan" not in Outline(finish(report_html(found))).text.split()


@pytest.mark.parametrize("method", ["mixture", "dbscan", "ward", "spectral"])
def test_comparisons_are_explained_too_but_have_no_model(tmp_path, method):
    table, kinds = customers(300, n_categories=0)
    k = None if method == "dbscan" else 5
    found = segmented(write_csv(tmp_path / "t.csv", table), method=method, k=k)
    assert adjusted_rand_score(found.labelling.labels, kinds) > 0.8
    assert found.model is None and all(found.traits)
    assert "Typical rows" in finish(report_html(found))


@pytest.mark.parametrize(
    ("columns", "has_cells", "note"),
    [
        (["Score 2"], True, "One column"),
        (["Score 2", "Score 3"], True, ""),
        (None, False, "A projection"),
    ],
)
def test_cells_are_drawn_only_in_the_plane_that_was_clustered(tmp_path, columns, has_cells, note):
    found = segmented(write_csv(tmp_path / "t.csv", customers(50)[0]), k=3, columns=columns)
    picture = finish(draw(found))
    assert picture.has_cells == has_cells and picture.note.startswith(note)
    assert picture.recording["frames"][-1]["labels"].tolist() == found.labelling.labels.tolist()


def test_colours_follow_their_rows():
    before, after = np.array([0, 0, 0, 1, 1, 2, 2, -1]), np.array([2, 2, 3, 0, 0, 1, 1, 1])
    assert colors_after(before, [0, 1, 2], after, 4) == [1, 2, 0, 3]


class Outline(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def test_the_report_stands_alone_and_keeps_markup_as_text(tmp_path):
    heading, level, name = '<img src=x onerror="f()">', "<script>f()</script>", '"><iframe>'
    table = {
        heading: np.repeat([1.5, 9.5], 20) + np.arange(40) / 50,
        "kind": np.repeat([level, "b"], 20),
    }
    found = segmented(write_csv(tmp_path / "t.csv", table)).named({0: name})
    page = Outline(finish(report_html(found)))
    assert not page.tags & {"img", "script", "iframe", "link"}
    assert not page.attributes & {"src", "href", "onerror"}
    for text in (heading, level, name, found.choice.reason, "Centroidal put 40 of the 40 rows"):
        assert text in page.text


def test_two_columns_are_marked_in_their_own_units(tmp_path):
    table = {"age": [20, 30, 40, 50, 60, 70], "spend": [1, 10, 100, 1000, 10_000, 100_000]}
    found = segmented(write_csv(tmp_path / "t.csv", table), k=2, log=["spend"])
    picture = finish(draw(found))
    assert (picture.x_label, picture.y_label) == ("age", "spend (logarithmic)")
    assert [tick.text for tick in picture.x_ticks] == ["20", "30", "40", "50", "60", "70"]
    np.testing.assert_allclose([tick.at for tick in picture.x_ticks], found.encoded.points[:, 0])
    assert picture.y_ticks[-1].text == "100,000"
    assert picture.y_ticks[-1].at == pytest.approx(found.encoded.points[-1, 1])
