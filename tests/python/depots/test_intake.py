import re

import numpy as np
import pytest

from centroidal import InputError
from depot_references import sample
from depot_studies import studied
from flags import as_printed

PLACES = [[52.517, 13.383], [48.137, -11.575], [-33.865, -99.0]]
CUSTOMERS = "id,lat,lon\na,50,8\nb,51,9\nc,52,10\n"
CANDIDATES = "name,lat,lon\nWest,50,7\nEast,52,11\n"


@pytest.fixture
def load(tmp_path):
    return lambda customers, **options: studied(tmp_path, customers, **options)["intake"]


def as_text(coordinates, header="lat,lon"):
    return "\n".join([header, *(f"{first},{second}" for first, second in coordinates)])


@pytest.mark.parametrize(
    "text",
    [
        as_text(PLACES),
        as_text(np.array(PLACES)[:, ::-1], "LNG,Latitude"),
        as_text(PLACES, "Customer Latitude (deg),customerLong"),
        "Breitengrad;Längengrad\n52,517;13,383\n48,137;-11,575\n-33,865;-99,000",
        "lat,lon\n52.517 N,13.383 E\n48.137°N,11.575° W\nS 33.865,W99",
        "lat;lon\n52°31'1.2\u2033N;13°22.98'E\n48 8 13.2;-11:34:30\n\u221233.865;99°W",
        'id,Location\n1,"52.517, 13.383"\n2,"(48.137,-11.575)"\n3,-33.865 -99',
        "Stops\n\nlat,lon,long description\n52.517,13.383,a\n48.137,-11.575,b\n\n-33.865,-99,c",
    ],
)
def test_coordinates_are_read_however_they_are_written(load, text):
    intake = load(text)
    assert intake.study.coordinates == pytest.approx(np.array(PLACES), abs=1e-9)
    assert not intake.skipped


def test_a_whole_column_of_one_hemisphere_keeps_its_sign(load):
    assert load("lat,lon\n33.9 S,70.6 W\n34.6 S,58.4 W").study.coordinates[1].tolist() == [
        -34.6,
        -58.4,
    ]


def test_unusable_rows_are_listed_with_their_lines(load):
    rows = "50,8,1", "0,0,1", "51,200,1", "52,9,-3", ",9,1", "53,9,", "120,9,1", "54,9,0", "55,8,2"
    intake = load("\n".join(["lat,lon,demand", *rows]))
    assert intake.rows.tolist() == [0, 7, 8]
    assert [part.lines for part in intake.skipped] == [[6], [3], [8], [4], [7], [5]]
    for words in "(0, 0)", "may be swapped: row 8", "negative: row 5":
        assert words in " ".join(intake.warnings)


def test_a_plane_may_have_its_origin_and_any_size(load):
    intake = load("X,Y\n0,0\n500000,5800000\n-1,-1")
    assert not intake.study.space.sphere
    assert not intake.warnings


def test_demand_is_found_by_name_or_chosen(load):
    text = "lat,lon,population,Demand (kg)\n50,8,900,2\n51,9,700,3"
    assert load(text).study.demand.tolist() == [2, 3]
    assert load(text, weight="Population").study.demand.tolist() == [900, 700]
    assert load(text, weight="none").study.demand.tolist() == [1, 1]


@pytest.mark.parametrize(
    ("header", "cells", "taken", "said"),
    [
        ("Annual demand 2025 (t),weight", "2,7", "Annual demand 2025 (t)", ""),
        ("demand 2024,Demand", "7,2", "Demand", ""),
        ("pallets,weight limit", "2,7", "pallets", "pallets is taken as the demand"),
        ("orderQty,weight", "2,heavy", "orderQty", "orderQty is taken as the demand"),
        ("max weight,zone", "7,a", None, "max weight do not plainly"),
        ("demand zone,volume discount %", "7,7", None, "demand zone do not plainly"),
        ("demand,zone", "high,a", None, "all customers count the same"),
        ("orders,zone", "2025-03-01,a", None, "all customers count the same"),
    ],
)
def test_no_other_column_is_silently_taken_as_demand(load, header, cells, taken, said):
    intake = load(f"lat,lon,{header}\n50,8,{cells}\n51,9,{cells}")
    assert intake.columns["weight"] == taken
    assert intake.study.demand.tolist() == ([2, 2] if taken else [1, 1])
    assert [said in warning for warning in intake.warnings] == [True] * bool(said)


def test_a_guessed_column_of_the_sites_is_announced(load):
    sites = "name,lat,lon,Capacity (pallets),cost\nA,50,8,9,100"
    (warning,) = load("lat,lon\n50,8\n51,9", existing=sites).warnings
    assert "cost is taken as the fixed cost" in warning


def test_swapped_coordinates_are_pointed_out(load):
    german = sample()[0][::100]
    assert not load(as_text(german)).warnings
    assert "--lat lon --lon lat" in as_printed(load(as_text(german[:, ::-1])).warnings[0])
    assert "--lon x --lat y" in as_printed(load(as_text(german[:, ::-1], "x,y")).warnings[0])
    german[7] = german[7, ::-1]
    assert "1 row may be swapped (row 9)" in load(as_text(german)).warnings[0]


def test_columns_that_cannot_be_right_as_named_are_exchanged(load):
    intake = load("lat,lon\n-122.33,47.61\n-74.01,40.71\n-87.63,41.88")
    assert intake.study.coordinates[0].tolist() == [47.61, -122.33]
    assert "swapped" in intake.warnings[0]


def test_real_files_raise_no_false_alarms(load, data):
    for name in "de-cities.csv", "us-cities-top-1k.csv", "worldcities.csv":
        assert not load((data / "real" / name).read_text(encoding="utf-8")).warnings


def test_existing_depots_bring_their_settings_and_todays_customers(load):
    existing = "Depot,Lat,Lon,Capacity,Fixed cost,Keep\nNorth,53,10,9,100,yes\nSouth,48,11,,,no"
    study = load("lat,lon,depot\n50,8,south\n51,9,NORTH\n52,9,", existing=existing).study
    settings = [(site.name, site.capacity, site.fixed_cost, site.pinned) for site in study.existing]
    assert settings == [("North", 9, 100, True), ("South", None, None, False)]
    assert study.current.tolist() == [1, 0, -1]


@pytest.mark.parametrize(
    "matrix",
    [
        "customer,East,West\nc,6,3\na,4,1\nb,,2",
        "West,East\n1,4\n2,-\n3,6",
        "site,a,b,c\nEast,4,,6\nWest,1,2,3",
        "from,to,minutes\nWest,a,1\nWest,b,2\nWest,c,3\nEast,a,4\neast,C,6",
        "customer,site,minutes\na,West,1\nb,West,2\nc,West,3\na,East,4\nc,East,6",
    ],
)
def test_a_cost_matrix_is_matched_by_name_in_each_form(load, matrix):
    study = load(CUSTOMERS, candidates=CANDIDATES, matrix=matrix).study
    rows = {name: row.tolist() for name, row in study.matrix.items()}
    assert rows == {"West": [1, 2, 3], "East": [4, np.inf, 6]}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a,b\n1,2", {}, "needs columns for latitude and longitude.*has a and b"),
        ("from_lat,to_lat,lon\n1,2,3", {}, "several columns.*--lat"),
        ("lat,lon\n0,0", {}, r"no usable row.*\(0, 0\)"),
        ("lat,lon,demand\n1,2,0", {}, "no demand above 0"),
        ("lat,lon,weight,pallets\n1,2,3,4", {}, "may be the demand: weight and pallets"),
        (CUSTOMERS, {"weight": "tons"}, "no column 'tons'"),
        (CUSTOMERS, {"existing": "x,y\n1,2"}, "same coordinates"),
        (CUSTOMERS, {"existing": "lat,lon\n50,8\n0,0"}, r"row 3: the place is \(0, 0\)"),
        (CUSTOMERS, {"existing": "lat,lon,capacity\n50,8,big"}, "row 2: capacity is 'big'"),
        (CUSTOMERS, {"existing": "lat,lon,pinned\n50,8,maybe"}, "Write yes or no"),
        (CUSTOMERS, {"matrix": "id,West\na,1"}, "no costs for 2 customers"),
        (CUSTOMERS, {"candidates": CANDIDATES, "matrix": "id,West\na,1\nb,1\nc,1"}, "for East"),
        (CUSTOMERS, {"candidates": CANDIDATES, "matrix": "id,West,East\na,1,2\nb,1,2"}, "row 4"),
        (CUSTOMERS, {"candidates": CANDIDATES, "matrix": "id,West,East\na,1,-2\nb,1,2"}, "'-2'"),
    ],
)
def test_what_cannot_be_used_is_named(load, text, options, message):
    with pytest.raises(InputError) as refusal:
        load(text, **options)
    assert re.search(message, as_printed(refusal.value))


def test_the_largest_of_small_demands_is_no_code_for_a_blank(load):
    pallets = [1, 2, 3, 4, 5, 1, 2, 3, 4, 5, 9]
    rows = "".join(f"{50 + i / 7},{8 + i / 3},{each}\n" for i, each in enumerate(pallets))
    assert load(f"lat,lon,pallets\n{rows}", weight="pallets").study.demand.tolist() == pallets


@pytest.mark.parametrize("mark", ["NULL", "#N/A", "n/a"])
def test_any_mark_for_a_blank_is_no_capacity(load, mark):
    study = load(CUSTOMERS, candidates=f"name,lat,lon,capacity\nW,50,7,5\nE,52,11,{mark}\n").study
    assert [site.capacity for site in study.candidates] == [5, None]
