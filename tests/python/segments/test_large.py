import numpy as np
import pandas as pd
import pytest

import centroidal
from centroidal.bridge import find_task
from centroidal.tables import samples as large_tables
from parity import blobs


@pytest.fixture(autouse=True)
def small_limits(monkeypatch, tmp_path):
    monkeypatch.setattr(large_tables, "STREAM_BYTES", 50_000)
    monkeypatch.setattr(large_tables, "CHUNK_BYTES", 40_000)
    monkeypatch.setattr(large_tables, "SAMPLE_BYTES", 30_000)
    monkeypatch.setattr("centroidal.backends.files.spool.cache_folder", lambda: tmp_path / "cache")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def customers():
    """Sorted by group, with decimal commas, a quoted line break and blanks near the end."""
    rng, groups = np.random.default_rng(0), np.repeat([0, 1, 2], [3000, 2000, 1000])
    frame = pd.DataFrame(
        {
            "id": np.arange(6000),
            "spend": (rng.normal(50, 2, 6000) + 40 * groups).round(2),
            "visits": (rng.normal(30, 1, 6000) - 10 * groups).round(1),
            "age": (rng.normal(40, 1, 6000) + 10 * groups).round(1),
            "region": np.array(["north", "south", "east\nend"])[groups],
            "count": 1 + 9 * (groups == 2),
        }
    )
    frame.loc[5990, "spend"] = np.nan
    frame.loc[5995, ["spend", "visits", "age"]] = np.nan
    frame.to_csv("customers.csv", sep=";", decimal=",", index=False)
    return frame, np.where(frame["id"] == 5995, -1, groups)


def test_an_array_gets_the_labels_of_the_fit_in_memory(command):
    points = blobs(9000, 6, 4, spread=0.3, dtype="float32")
    np.save("rows.npy", points)
    expected = centroidal.fit(points, 4)
    summary = command("cluster", "rows.npy", "--out", "labels.csv", "--save-model", "model.json")
    assert (summary["n_rows"], summary["k"]) == (9000, 4)
    assert summary["inertia"] == expected.inertia
    assert summary["sizes"] == np.bincount(expected.labels).tolist()
    assert pd.read_csv("labels.csv").to_dict("list") == {"cluster": expected.labels.tolist()}
    assert command("predict", "model.json", "rows.npy", "--out", "labels.npy")["n_rows"] == 9000
    assert np.load("labels.npy").tolist() == expected.labels.tolist()
    assert (
        command("cluster", "rows.npy", "-k", "4", "--scale", "standard")["sizes"]
        == summary["sizes"]
    )


def test_a_table_keeps_every_row_and_accounts_for_blanks(command, customers):
    frame, groups = customers
    options = ["-k", "3", "--columns", "spend,visits,age,region", "--report", "report.html"]
    summary = command(
        "cluster", "customers.csv", *options, "--out", "out.csv", "--save-model", "model.json"
    )
    assert (summary["sizes"], summary["n_left_out"]) == ([3000, 2000, 999], 1)
    assert "Left out: too many blanks: 1 row (first at row 5997)." in summary["warnings"]
    command("predict", "model.json", "customers.csv", "--out", "scored.csv")
    for name in "out.csv", "scored.csv":
        written = pd.read_csv(name, sep=";", decimal=",")
        pd.testing.assert_frame_equal(written[frame.columns], frame)
        assert written["cluster"].fillna(-1).tolist() == groups.tolist()


@pytest.mark.usefixtures("customers")
def test_weights_and_other_methods(command):
    options = ["cluster", "customers.csv", "-k", "3", "--columns", "spend,visits"]
    assert command(*options, "--weight", "count")["sizes"] == [998, 3000, 2000]
    assert command(*options, "--method", "bisecting")["sizes"] == [3000, 2000, 998]


def test_the_page_gets_its_download_in_parts(customers, monkeypatch):
    monkeypatch.setattr("centroidal.segments.task._PART_BYTES", 50_000)
    state, parts = {}, []

    def call(name, **options):
        work = find_task(name).run(options, state)
        try:
            while True:
                if isinstance(step := next(work), dict):
                    parts.append(step["part"])
        except StopIteration as end:
            return end.value

    assert call("source.load", file="customers.csv", may_sample=True)["n_rows"] == 6000
    found = call("table.segment", k=3, columns=["spend", "visits", "age"])
    assert "xlsx" not in found["exports"]
    last = call("table.export")
    assert len(parts) > 2
    with open("out.csv", "wb") as file:
        file.writelines([*parts, last])
    assert pd.read_csv("out.csv", sep=";")["cluster"].fillna(-1).tolist() == customers[1].tolist()
