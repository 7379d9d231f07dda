import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from centroidal import plan_depots
from centroidal.cli import main
from depot_references import SAMPLE, km

STUDY = ["stops.csv", "-k", "4", "--existing", "leased.csv"]


@pytest.fixture(autouse=True)
def stops(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    header, *rows = SAMPLE.splitlines()
    Path("stops.csv").write_bytes(b"\n".join([header, b"Nowhere,0,0,5", *rows[::40]]))
    Path("leased.csv").write_text("name,lat,lon\n=1+1 <b>,52.42,9.74\nSouth,50.05,8.59\n")
    return pd.read_csv("stops.csv")[1:]


@pytest.fixture
def run(command):
    return partial(command, "depots")


def test_the_command_gives_the_plan_that_python_gives(run, stops):
    places, demand = stops[["latitude", "longitude"]], stops["demand"]
    for sites in "free", "customers":
        summary = run("stops.csv", "-k", "3", "--weight", "demand", "--sites", sites)
        plan = plan_depots(places, 3, demand=demand, sites=sites)
        assert [(depot["lat"], depot["lon"], depot["load"]) for depot in summary["depots"]] == [
            (*depot.position, depot.load) for depot in plan.depots
        ]
        assert summary["total_distance"] == plan.total_distance
        assert ("lower_bound" in summary) == (sites == "customers")


def test_the_statistics_and_the_saving_follow_from_the_distances(run, stops):
    summary = run(*STUDY, "--within", "120", "--curve", "--out", "out.csv")
    depots = [(depot["lat"], depot["lon"]) for depot in summary["depots"]]
    table, demand = km(stops[["latitude", "longitude"]], depots), stops["demand"].to_numpy()
    each_unit = np.repeat(table.min(axis=1), demand)
    assert summary["mean_distance"] == pytest.approx(each_unit.mean())
    assert summary["p95_distance"] == pytest.approx(
        np.quantile(each_unit, 0.95, method="inverted_cdf")
    )
    assert summary["worst_distance"] == pytest.approx(each_unit.max())
    assert summary["covered"] == pytest.approx((each_unit <= 120).mean())
    today, changed = table[:, :2].min(axis=1) @ demand, table.argmin(axis=1) > 1
    assert summary["today"]["saving"] == pytest.approx(today - each_unit.sum())
    assert summary["today"]["n_changed"] == changed.sum()
    curve = {point["k"]: point["cost"] for point in summary["curve"]}
    assert (curve[2], curve[4]) == pytest.approx((today, summary["cost"]))

    written = pd.read_csv("out.csv")
    assert written.iloc[0].isna().tolist() == [False] * 4 + [True] * 5
    assert written["cluster"][1:].tolist() == table.argmin(axis=1).tolist()
    assert written["distance_km"][1:].to_numpy() == pytest.approx(table.min(axis=1))
    assert (written["changes_depot"][1:] == "yes").tolist() == changed.tolist()
    assert not written["depot"][1:].str.startswith("=").any()


def test_the_text_names_depots_and_warns_of_rows(capsys):
    assert main(["depots", *STUDY, "--sites", "customers"]) == 0
    shown = capsys.readouterr()
    for words in "4 depots for 150 customers", "South (pinned)", "saves", "among these sites":
        assert words in shown.out
    assert "(0, 0)" in shown.err


def test_every_export_holds_the_plan(run, stops):
    summary = run(*STUDY, "--out", "o.xlsx", "--geojson", "o.geojson", "--report", "o.html")
    assert pd.read_excel("o.xlsx", engine="calamine")["depot"].isin(["=1+1 <b>"]).any()
    features = json.loads(Path("o.geojson").read_bytes())["features"]
    assert len(features) == 4 + 150
    assert features[1]["geometry"] == {"type": "Point", "coordinates": [8.59, 50.05]}
    customers = pd.DataFrame(feature["properties"] for feature in features[4:])
    assert customers["name"].tolist() == stops["place"].tolist()
    loads = customers.groupby("cluster")["demand"].sum()
    assert loads.tolist() == [depot["load"] for depot in summary["depots"]]
    report = Path("o.html").read_text(encoding="utf-8")
    assert "=1+1 &lt;b&gt;" in report
    assert "+1 <b>" not in report


@pytest.mark.parametrize(
    "rules", [["--sites", "customers", "--capacity", "450"], ["--capacities", "300,400,500,600"]]
)
def test_a_saved_plan_reopens_and_can_be_planned_anew(run, rules):
    first = run(*STUDY, *rules, "--save-plan", "plan.json")
    again = run("plan.json", "--save-plan", "copy.json", "--out", "copy.csv")
    for key in "depots", "total_distance", "today":
        assert again[key] == first[key]
    assert again.get("lower_bound") == first.get("lower_bound")
    assert Path("copy.json").read_bytes() == Path("plan.json").read_bytes()
    assert run("plan.json", "--seed", "0")["cost"] == pytest.approx(first["cost"], 0.01)
    more = run("plan.json", "-k", "5", "--capacity", "600")
    assert [depot["pinned"] for depot in more["depots"]] == [True, True, False, False, False]


VERSION_1 = {
    "format": "centroidal-plan",
    "version": 1,
    "source": "stops.csv",
    "space": "plane",
    "rules": {"k": 1, "rate": 2},
    "depots": [{"position": [0, 0], "name": "A", "capacity": "unlimited", "pinned": True}],
    "proofs": {"cost_bound": 12, "lower_bound": 6, "fewest": None},
    "existing": [{"position": [0, 0], "name": "A", "pinned": True}],
    "candidates": [{"position": [5, 5], "name": "B", "fixed_cost": 3}],
    "names": ["one", "two"],
    "coordinates": [[3, 4], [0, 1]],
    "demand": [1, 2],
    "labels": [0, 0],
    "current": [0, -1],
    "matrix": [[4, None], [1, 9]],
}


def test_a_plan_of_version_1_opens(run):
    Path("plan.json").write_text(json.dumps(VERSION_1))
    summary = run("plan.json")
    assert (summary["cost"], summary["lower_bound"], summary["today"]["saving"]) == (12, 6, 0)


_JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 3) | st.floats() | st.sampled_from(["", "A", "k"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["position", "name", "k", "capacities", "fewest"]), inner)
    ),
    max_leaves=6,
)


@settings(max_examples=150, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(list(VERSION_1)), _JSON)
def test_a_damaged_plan_opens_or_is_refused_but_never_crashes(key, value):
    Path("plan.json").write_text(json.dumps(VERSION_1 | {key: value}))
    assert main(["depots", "plan.json", "--report", "r.html", "--out", "o.csv"]) in (0, 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["stops.csv"], "Nothing decides how many"),
        (["stops.csv", "-k", "0"], "-k is 0"),
        (["stops.csv", "-k", "2", "--capacity", "10"], "No plan exists"),
        ([*STUDY, "--out", "leased.csv"], "would replace"),
        ([*STUDY, "--out", "o.csv", "--report", "o.csv"], "would replace"),
        ([*STUDY, "--save-plan", "o.csv"], "End its name in .json"),
        (["lost.csv", "-k", "2"], "2 rows of lost.csv left out"),
        (["cut.json"], "not a whole plan file"),
        (["later.json"], "version 3"),
    ],
)
def test_bad_input_is_one_message_and_writes_nothing(arguments, message, capsys):
    Path("lost.csv").write_text("lat,lon\n50,8\n0,0\n0,0")
    Path("cut.json").write_text(json.dumps(VERSION_1)[:90])
    Path("later.json").write_text(json.dumps(VERSION_1 | {"version": 3}))
    assert main(["depots", *arguments]) == 2
    shown = capsys.readouterr()
    assert (shown.out, shown.err.count("\n")) == ("", 1)
    assert message in shown.err
    assert not Path("o.csv").exists()


def test_parquet_goes_in_and_out(stops):
    pd.read_csv("stops.csv").to_parquet("stops.parquet")
    assert main(["depots", "stops.csv", "-k", "3", "--out", "a.csv"]) == 0
    assert main(["depots", "stops.parquet", "-k", "3", "--out", "a.parquet"]) == 0
    assert (
        pd.read_parquet("a.parquet")["cluster"]
        .astype(float)
        .equals(pd.read_csv("a.csv")["cluster"])
    )
