import json
import sys

import nbformat
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from nbclient import NotebookClient

import centroidal
from centroidal.cli import main
from segmenting import customers, labels_in_sqlite, read_csv, write_csv
from tooling.paths import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::centroidal.ClusteringWarning")


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table, None])
def test_every_kind_of_table_gives_the_commands_answer(tmp_path, capsys, kind):
    table, later = customers(400)[0], customers(50, seed=1)[0]
    path = write_csv(tmp_path / "t.csv", table)
    main(["cluster", str(path), "--json", "--out", str(tmp_path / "out.csv")])
    summary = json.loads(capsys.readouterr().out)
    found = centroidal.segment(kind(table) if kind else path)
    assert found.labels.tolist() == [*map(int, read_csv(tmp_path / "out.csv")["cluster"])]
    assert (found.k, found.names) == (summary["k"], summary["names"])
    assert summary["choice"]["alternatives"] == sorted(found.choice.alternatives)
    assert found.k in found.choice.alternatives and 1 < len(found.choice.alternatives) <= 3
    means = pd.DataFrame(table).groupby(found.labels)["Score 1"].mean()
    assert pd.DataFrame(found.profiles)["Score 1"].tolist() == pytest.approx(means.tolist())
    found.save(tmp_path / "model.json")
    labels = (
        centroidal.load_model(tmp_path / "model.json").predict((kind or pa.table)(later)).tolist()
    )
    assert (
        labels
        == found.predict(pd.DataFrame(later)).tolist()
        == labels_in_sqlite(found.to_sql(), later)
    )


def test_a_frame_as_analysts_have_it():
    frame = pd.DataFrame(customers(300)[0]).iloc[::-2]
    found = centroidal.segment(
        frame, 3, columns=frame.columns[1:4], column_weights={"Score 1": 2}, names=["A", "C", "<b>"]
    )
    assert len(found.labels) == 150 and found.names == ["A", "C", "<b>"]
    assert "&lt;b&gt;" in found._repr_html_() and "<svg" in found._repr_html_()
    expected = centroidal.segment(frame, 3)
    assert expected.columns == [*frame.columns[1:]]
    mixed = frame.assign(**{"Score 2": frame["Score 2"].astype(object)})
    mixed.iloc[0, 3] = str(mixed.iloc[0, 3])
    assert centroidal.segment(mixed, 3).labels.tolist() == expected.labels.tolist()
    assert centroidal.segment(np.repeat([[0.0], [9.0]], [6, 4], axis=0)).sizes.tolist() == [6, 4]
    with pytest.raises(centroidal.InputError, match="Did you mean scale"):
        centroidal.segment(frame, scales="robust")


def test_the_example_notebook_runs_in_a_kernel(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_PATH", f"{sys.prefix}/share/jupyter")
    notebook = nbformat.read(ROOT / "docs/segments.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [
        each.get("data", {}).get("text/html", "")
        for cell in notebook.cells
        for each in cell.get("outputs", ())
    ]
    assert any(html.count("<article") == 3 and "<svg" in html and "Churn" in html for html in shown)
    assert centroidal.load_model(tmp_path / "model.json").k == 3
