"""Whole studies: what is saved, what is compared, and what is said."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from centroidal import InputError
from centroidal.cli import main
from centroidal.depots import task as depots
from centroidal.work import finish
from depot_references import km, sample
from depot_studies import exported, planned, reopened, saved, studied

PLACES, DEMAND = (values[::40] for values in sample())
TABLE = pd.DataFrame(
    {
        "account": [f"K{i:03}" for i in range(150)],
        "lat": PLACES[:, 0],
        "lon": PLACES[:, 1],
        "demand": DEMAND,
    }
)
TEXT = TABLE.to_csv(index=False)
TODAY = "name,lat,lon\nKassel,51.31,9.49\nBremen,53.08,8.8\nNürnberg,49.45,11.08\n"
SITES = pd.DataFrame(
    {"name": [f"Site {j}" for j in range(10)], "lat": PLACES[::15, 0], "lon": PLACES[::15, 1]}
)
MINUTES = pd.DataFrame(km(PLACES, PLACES[::15]).round() + 5, TABLE["account"], SITES["name"])
PAIRS = MINUTES.stack().rename("minutes").rename_axis(["account", "site"]).reset_index()


def scenario(name, shown):
    return {"name": name, **shown["record"], "labels": shown["labels"]}


@pytest.mark.parametrize("style", [{}, {"sep": ";", "decimal": ","}])
def test_a_reopened_plan_gives_every_row_back_and_takes_more_tables(tmp_path, style):
    table = TABLE.assign(note='says "hi",\nthen 007')
    table.loc[[3, 9], "lat"] = np.nan
    state = studied(tmp_path, table.to_csv(index=False, **style))
    planned(state, k=3)
    again, shown = reopened(tmp_path, saved(state, "plan"))
    assert saved(again, "csv") == saved(state, "csv")
    assert "rows 5 and 11" in shown["plan"]["warnings"][0]
    assert pd.read_excel(io.BytesIO(saved(again, "xlsx")), engine="calamine")["lat"].equals(
        table["lat"]
    )
    _, shown = reopened(tmp_path, saved(state, "plan"), existing=TODAY)
    assert "Against today's 3 depots" in shown["plan"]["findings"][0]


def test_a_plan_of_version_1_opens_whole(tmp_path):
    site = {
        "position": [0, 1],
        "name": "West",
        "capacity": None,
        "fixed_cost": None,
        "pinned": True,
    }
    document = {
        **{"format": "centroidal-plan", "version": 1, "source": "old.csv", "space": "plane"},
        **{"rules": {"k": 1, "within": 2}, "depots": [site], "existing": [site], "candidates": []},
        "proofs": {"cost_bound": 9.5, "lower_bound": 9.5, "fewest": None},
        **{"names": ["007", "B"], "coordinates": [[0, 0], [0, 4.5]], "demand": [3, 2]},
        **{"labels": [0, 0], "current": [0, -1], "matrix": None},
    }
    state, shown = reopened(tmp_path, json.dumps(document).encode())
    summary = shown["plan"]["summary"]
    assert (summary["cost"], summary["cost_bound"], summary["covered"]) == (10, 9.5, 0.6)
    assert saved(state, "csv").decode().split()[1:] == [
        "007,0,0,3,0,West,1,West,no",
        "B,0,4.5,2,0,West,3.5,West,no",
    ]


def test_a_capacity_for_the_plan_does_not_reroute_today(tmp_path):
    state = studied(tmp_path, TEXT, existing=TODAY)
    today = DEMAND @ km(PLACES, pd.read_csv(io.StringIO(TODAY))[["lat", "lon"]]).min(axis=1)
    for capacity in None, DEMAND.sum() / 2.9:
        shown = planned(state, k=4, capacity=capacity)
        assert shown["summary"]["today"]["cost"] == pytest.approx(today)
        assert f"at {today:,.0f} demand \N{MULTIPLICATION SIGN} km" in shown["findings"][0]


def test_a_proof_says_that_it_holds_only_with_the_pins(tmp_path):
    state = studied(tmp_path, TEXT, candidates=SITES.to_csv(index=False))
    assert "proven" in planned(state, k=3)["findings"][-1]
    pin = {"position": PLACES[0].tolist(), "pinned": True}
    assert planned(state, k=3, pinned=[pin])["findings"][-1].endswith("given the pinned depots.")


def test_likely_columns_are_offered_and_can_be_chosen(tmp_path):
    text, sites = (
        TEXT.replace("demand", "annual sales"),
        SITES.assign(**{"max pallets": range(900, 910)}).to_csv(index=False),
    )
    state = studied(tmp_path, text, candidates=sites)
    offered = [note.values for note in state["intake"].warnings]
    assert offered == [{"weight": "annual sales"}, {"candidates_capacity": "max pallets"}]
    assert planned(state, k=2)["figures"][0][0] == "Total km"
    study = studied(tmp_path, text, candidates=sites, **offered[0], **offered[1])["intake"].study
    assert (study.demand.sum(), study.candidates[1].capacity) == (DEMAND.sum(), 901)


def test_longitudes_up_to_360_are_wrapped_but_a_stray_one_is_not(tmp_path):
    study = studied(tmp_path, "lat,lon\n-17,177.1\n-18,187.5\n-18,176.9\n")["intake"].study
    assert study.coordinates[:, 1].tolist() == [177.1, -172.5, 176.9]
    assert studied(tmp_path, TEXT + "X,50,250,1\n")["intake"].skipped[0].lines == [152]


def test_the_export_filtered_at_the_distance_has_the_share(tmp_path):
    rows = exported(studied(tmp_path, TEXT), cover=90, within=100)
    assert rows["demand"][rows["distance_km"] <= 100].sum() >= 0.9 * DEMAND.sum()


def test_a_blank_depot_is_no_unknown_one(tmp_path):
    text = TABLE.assign(depot=["Kassel", ""] * 75).to_csv(index=False)
    assert studied(tmp_path, text, existing=TODAY)["intake"].warnings == ()


def test_every_point_of_a_curve_keeps_the_share(tmp_path):
    state = studied(tmp_path, TEXT)
    own = planned(state, cover=90, within=150)["summary"]
    points = finish(depots.curve.run({}, state))
    assert len(points) > 3
    assert (points[0]["k"], points[0]["cost"]) == (len(own["depots"]), own["cost"])
    assert min(point["covered"] for point in points) >= 0.9
    assert (
        planned(state, k=points[1]["k"], cover=90, within=150)["summary"]["cost"]
        == points[1]["cost"]
    )


@pytest.mark.parametrize(
    "matrix", [MINUTES.to_csv(), MINUTES.T.rename_axis("site").to_csv(), PAIRS.to_csv(index=False)]
)
def test_a_matrix_needs_no_coordinates(tmp_path, matrix):
    full = studied(tmp_path, TEXT, matrix=matrix, candidates=SITES.to_csv(index=False))
    expected = planned(full, k=3)["summary"]
    for text in TEXT, TABLE[["account", "demand"]].to_csv(index=False):
        state = studied(tmp_path, text, matrix=matrix, matrix_unit="minutes")
        planned(state, k=3)
        summary = reopened(tmp_path, saved(state, "plan"))[1]["plan"]["summary"]
        assert (summary["cost"], summary["units"]) == (expected["cost"], "minutes")
        assert [d["name"] for d in summary["depots"]] == [d["name"] for d in expected["depots"]]
        assert not {"lat", "x"} & summary["depots"][0].keys()
    alone = planned(studied(tmp_path, matrix, is_matrix=True), k=1)["summary"]
    assert (alone["cost"], alone["n_rows"]) == (MINUTES.sum().min(), 150)


def test_a_matrix_with_two_costs_asks_which(tmp_path):
    matrix = PAIRS.assign(km=PAIRS["minutes"] * 2).to_csv(index=False)
    with pytest.raises(InputError, match="may be the cost: minutes and km"):
        studied(tmp_path, TEXT, matrix=matrix)
    rows = [
        exported(studied(tmp_path, TEXT, matrix=matrix, matrix_column=unit), k=2)
        for unit in ("minutes", "km")
    ]
    assert (2 * rows[0]["distance_minutes"]).equals(rows[1]["distance_km"])


def test_two_depots_cannot_snap_to_one_site(tmp_path):
    state = studied(tmp_path, TEXT, matrix=MINUTES.to_csv(), candidates=SITES.to_csv(index=False))
    near = [{"position": (PLACES[0] + offset).tolist()} for offset in (0.01, 0.02)]
    names = [site["name"] for site in finish(depots.place.run({"depots": near}, state))["sites"]]
    assert names[0] == "Site 0" != names[1]


def test_scenarios_are_compared_saved_and_reported(tmp_path):
    state = studied(tmp_path, TEXT, existing=TODAY)
    plans = {"<b>Four</b>": planned(state, k=4), "Six": planned(state, k=6, within=120)}
    kept = [scenario(name, shown) for name, shown in plans.items()]
    again = reopened(tmp_path, saved(state, "plan", scenarios=kept))[0]
    today, four, six = again["review"].summary()["scenarios"]
    assert [each["name"] for each in (today, four, six)] == ["Today", *plans]
    for own, shown in zip((four, six), plans.values(), strict=True):
        assert (own["cost"], own["n_changed"]) == (shown["summary"]["cost"], shown["changed"].sum())
        assert own["covered"] == pytest.approx(DEMAND @ (shown["distances"] <= 120) / DEMAND.sum())
    rows = exported(again)
    compared = finish(depots.compare.run({"against": "Six"}, again))["plans"][1]
    assert (compared["changed"] == (rows["depot_<b>Four</b>"] != rows["depot_Six"])).all()
    report = saved(again, "report").decode()
    assert report.count("<svg") == 4
    assert "&lt;b&gt;Four" in report
    assert "<b>Four" not in report

    doubled = studied(tmp_path, TABLE.assign(demand=2 * DEMAND).to_csv(index=False))
    planned(doubled, k=2)
    table = finish(depots.compare.run({"scenarios": kept}, doubled))["table"]
    assert table[1][2].startswith(f"{2 * four['cost']:,.0f}")


def test_the_command_compares_plan_files(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "all.csv").write_text(TEXT)
    (tmp_path / "some.csv").write_text(TABLE[:50].to_csv(index=False))
    for name, source, k in ("two", "all", 2), ("five", "all", 5), ("other", "some", 2):
        assert main(["depots", f"{source}.csv", "-k", f"{k}", "--save-plan", f"{name}.json"]) == 0
    assert main(["depots", "two.json", "five.json", "--save-plan", "both.json"]) == 0
    assert "From two to five:" in capsys.readouterr().out
    assert main(["depots", "both.json", "--json"]) == 0
    compared = json.loads(capsys.readouterr().out)["scenarios"]
    assert [(each["name"], each["k"]) for each in compared] == [("two", 2), ("five", 5)]
    assert main(["depots", "two.json", "other.json"]) == 2
    assert "other customers" in capsys.readouterr().err
