"""`centroidal cluster` and `centroidal predict`."""

import subprocess
import sys

import pytest
from python_calamine import CalamineWorkbook

from centroidal.cli import main
from centroidal.segments import fit as segment_fit
from segmenting import customers, labels_in_sqlite, read_csv, write_csv


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    columns, _ = customers(200)
    for name in list(columns)[1:5]:
        columns[name][3] = None
    write_csv(tmp_path / "t.csv", columns)
    return columns


@pytest.fixture
def run(command):
    return lambda line: command(*line.split())


def test_the_output_is_the_input_with_each_row_s_cluster(run, tmp_path):
    summary = run("cluster t.csv --out out.csv")
    before, after = read_csv(tmp_path / "t.csv"), read_csv(tmp_path / "out.csv")
    assert list(after) == [*before, "cluster", "cluster_name", "cluster_distance", "cluster_note"]
    assert {name: after[name] for name in before} == before
    assert (summary["n_rows"], summary["k"], summary["columns"]) == (199, 5, list(before)[1:])
    assert summary["sizes"] == [after["cluster"].count(str(j)) for j in range(5)]
    assert (after["cluster"][3], after["cluster_note"][3]) == ("", "left out: too many blanks")
    squares = sum(float(cell or 0) ** 2 for cell in after["cluster_distance"])
    assert summary["inertia"] == pytest.approx(squares, rel=1e-4)
    assert "1 row (row 5)" in summary["warnings"][0]


@pytest.mark.parametrize(
    ("line", "refine"),
    [
        ("t.csv --refine 0.1", 0.1),
        ("--refine t.csv", True),
        ("t.csv --no-refine", False),
        ("t.csv --refine auto", 0.125),
    ],
)
def test_refinement_is_a_flag_or_a_number(run, monkeypatch, line, refine):
    seen, usual = [], segment_fit.fit_method
    monkeypatch.setattr(segment_fit, "_prompt_effort", lambda *_: 0.125)
    monkeypatch.setattr(
        segment_fit, "fit_method", lambda *given: seen.append(given[2].refine) or usual(*given)
    )
    assert run(f"cluster -k 3 {line}")["k"] == 3
    assert [(value, type(value)) for value in seen] == [(refine, type(refine))]


def test_too_few_distinct_rows_are_named_as_the_cause(run, tmp_path):
    (tmp_path / "two.csv").write_text("a,b\n" + "0.1,7\n" * 7 + "0.7,3\n" * 11)
    assert "only 2 distinct rows" in run("cluster two.csv -k 3")["warnings"][0]


def test_an_output_clustered_again_gives_the_same(run):
    first = run("cluster t.csv -k 4 --out out.csv")
    assert run("cluster out.csv -k 4")["inertia"] == first["inertia"]


def test_a_saved_model_and_its_sql_score_as_the_fit_did(run, table, tmp_path):
    run(
        "cluster t.csv -k 3 --names A,B,C --out a.csv --save-model m.json --sql m.sql --report "
        "r.html"
    )
    assert run("predict m.json t.csv --out b.csv")["names"] == ["A", "B", "C"]
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()
    labels = [int(cell or -1) for cell in read_csv(tmp_path / "a.csv")["cluster"]]
    assert labels_in_sqlite((tmp_path / "m.sql").read_text(), table) == labels
    assert "2. C" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_names_pass_from_an_earlier_model_to_the_same_kinds_of_row(run, tmp_path):
    run("cluster t.csv -k 5 --names A,B,C,D,E --save-model m.json")
    later, kinds = customers(600, seed=1)
    kept = [row for row, kind in enumerate(kinds) if kind or row % 4 == 0]
    write_csv(
        tmp_path / "u.csv", {name: [cells[row] for row in kept] for name, cells in later.items()}
    )
    names = run("cluster u.csv -k 5 --names-from m.json --out a.csv")["names"]
    run("predict m.json u.csv --out b.csv")
    assert sorted(names) == list("ABCDE") != names
    refitted, predicted = (read_csv(tmp_path / name)["cluster_name"] for name in ("a.csv", "b.csv"))
    assert sum(map(str.__eq__, refitted, predicted)) > 0.98 * len(kept)


def test_a_name_that_looks_like_a_formula_stays_text(run, tmp_path):
    run("cluster t.csv -k 1 --names =1+1 --out a.csv")
    run("cluster t.csv -k 1 --names =1+1 --out a.xlsx")
    assert read_csv(tmp_path / "a.csv")["cluster_name"][0] == "'=1+1"
    header, first, *_ = CalamineWorkbook.from_path("a.xlsx").get_sheet_by_index(0).to_python()
    assert first[header.index("cluster_name")] == "=1+1"


def test_without_json_it_explains_itself(capsys):
    assert main(["cluster", "t.csv"]) == 0
    shown = capsys.readouterr()
    assert "k = 5" in shown.out and "199 rows in 5 clusters" in shown.out
    assert "Warning: Left out" in shown.err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("cluster t.csv -k 0", "-k is 0"),
        ("cluster t.csv -k 500", "only 199 rows"),
        ("cluster absent.csv", "absent.csv cannot be read"),
        ("cluster t.csv --out t.csv", "would replace t.csv"),
        ("cluster t.csv --out a.csv --save-model a.csv", "would replace a.csv"),
        ("cluster t.csv -k 3 --names A,B --out a.csv", "2 names, but k is 3"),
        ("cluster t.csv --method ward --out a.csv --sql m.sql", "no model and no SQL"),
        ("cluster t.csv -k 2 --batch-size 9", "--batch-size is not an option of k-means"),
        ("predict t.csv t.csv --out a.csv", "t.csv is not a model"),
        ("predict absent.json t.csv --out a.csv", "absent.json"),
    ],
)
def test_bad_input_gets_one_message_and_changes_no_file(capsys, tmp_path, line, message):
    before = (tmp_path / "t.csv").read_bytes()
    assert main(line.split()) == 2
    shown = capsys.readouterr()
    assert message in shown.err and shown.err.count("\n") == 1 and not shown.out
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


@pytest.mark.parametrize(
    ("line", "status"),
    [("cluster e.csv -k 2", 0), ("cluster e.csv --columns z", 2), ("depots e.csv -k 2", 0)],
)
def test_users_text_neither_steers_nor_floods_the_terminal(capsys, tmp_path, line, status):
    rows = [
        f"a\x1b[2J\x9b{row},{row}.5,{row * row},{row % 2 or 'x' * 9000}\x07" for row in range(6)
    ]
    (tmp_path / "e.csv").write_text(
        "\n".join([f"name,x,y,\x1b]0;{'w' * 9000}", *rows]), encoding="utf-8"
    )
    assert main(line.split()) == status
    shown = "".join(capsys.readouterr())
    assert 50 < len(shown) < 9000
    assert not set(shown) & set("\x1b\x9b\x07")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to handle")
def test_sigterm_leaves_no_draft(tmp_path):
    script = (
        "import os, signal, sys; from centroidal.cli import main\n"
        "os.fsync = lambda _: print(*os.listdir()) or os.kill(os.getpid(), signal.SIGTERM)\n"
        "sys.exit(main())"
    )
    command = [sys.executable, "-c", script, "cluster", "t.csv", "-k", "2", "--out", "o.csv"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, ".part" in done.stdout) == (143, True)
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]
