import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from centroidal import InputError
from centroidal.depots.places.gazetteer import PACKED
from depot_references import km
from depot_studies import exported, studied

# Town centres, independent of the packed list.
MUNICH, DRESDEN, VIENNA, ZURICH = (48.137, 11.575), (51.05, 13.74), (48.21, 16.37), (47.37, 8.54)
LONDON, AMSTERDAM, OTTAWA, PARIS = (51.503, -0.128), (52.373, 4.893), (45.42, -75.70), (48.87, 2.31)
BOSTON, SPRINGFIELD, SAN_JUAN = (42.36, -71.06), (39.80, -89.65), (18.46, -66.11)


def placed(folder, table, **options):
    return exported(studied(folder, pd.DataFrame(table).to_csv(index=False), **options), k=1)


def assert_at(rows, positions, within=8):
    assert km(rows[["lat", "lon"]].to_numpy(float), np.array(positions)).diagonal().max() < within


def test_the_packed_list_keeps_its_size():
    assert PACKED.stat().st_size <= 6_000_000


def test_codes_are_taken_as_people_keep_them(tmp_path):
    cases = [
        ("DE", "80331", MUNICH),
        ("Deutschland", " D-80331 ", MUNICH),
        ("", "d - 80331", MUNICH),
        ("germany", "1067", DRESDEN),
        ("DEU", "1067.0", DRESDEN),
        ("", "A-1010", VIENNA),
        ("Schweiz", "CH 8001", ZURICH),
        ("UK", "sw1a2aa", LONDON),
        ("England", "SW1A  2AA", LONDON),
        ("GB", "SW1A", LONDON),
        ("The Netherlands", "1012 js", AMSTERDAM),
        ("Canada", "k1p 1j1", OTTAWA),
        ("France", "75008 Cedex 08", PARIS),
        ("USA", "02108-1234", BOSTON),
        ("U.S.", "21081234", BOSTON),
        ("United States", "2108", BOSTON),
        ("US", "901", SAN_JUAN),
    ]
    countries, codes, positions = zip(*cases, strict=True)
    rows = placed(tmp_path, {"Country": countries, "Postal Code": codes})
    assert_at(rows, positions)
    assert set(rows["placed_by"]) == {"postcode", "postcode district"}
    assert rows["precision_km"].between(0.1, 10).all()


def test_towns_are_known_with_or_without_accents_and_in_english(tmp_path):
    towns = ["München", "MUENCHEN", "Munchen", "Munich", "Wien", "Vienna", "zurich", "Zürich"]
    rows = placed(tmp_path, {"Ort": towns, "Land": ["DE"] * 4 + ["AT"] * 2 + ["CH"] * 2})
    assert_at(rows, [MUNICH] * 4 + [VIENNA] * 2 + [ZURICH] * 2)


@pytest.mark.parametrize(
    ("address", "position"),
    [
        ("Marienplatz 8, 80331 München, Germany", MUNICH),
        ("Marienplatz 8\n80331 München\nDeutschland", MUNICH),
        ("10 Downing Street, London SW1A 2AA, UK", LONDON),
        ("Dam 1, 1012 JS Amsterdam, Nederland", AMSTERDAM),
        ("12345 Main St, Springfield, IL, USA", SPRINGFIELD),  # 12345 is Schenectady's code
        ("PO Box 10001, Springfield, Illinois 62701-1234, United States", SPRINGFIELD),
        ("Springfield IL, USA", SPRINGFIELD),
    ],
)
def test_an_address_in_one_cell(tmp_path, address, position):
    assert_at(placed(tmp_path, {"id": [1, 2], "Address": [address] * 2}), [position] * 2)


def test_a_town_that_could_be_several_is_listed_and_can_be_corrected(tmp_path):
    text = "city,state,demand\nSpringfield,IL,5\nSpringfield,,3\nBoston,MA,10\nNowhereville,,2\n"
    state = studied(tmp_path, text, country="US")
    intake = state["intake"]
    assert intake.rows.tolist() == [0, 2]
    assert [(d["place"], d["share"], d["lines"]) for d in intake.doubts] == [
        ("Springfield", 0.15, [3]),
        ("Nowhereville", 0.1, [5]),
    ]
    assert any("several towns" in note and "15% of the demand" in note for note in intake.warnings)
    [chosen] = (c for c in intake.doubts[0]["choices"] if c["label"].startswith("Illinois"))
    corrections = {"Springfield": chosen["correction"], "Nowhereville": "02108"}
    rows = exported(studied(tmp_path, text, country="US", corrections=corrections), k=1)
    assert_at(rows, [SPRINGFIELD, SPRINGFIELD, BOSTON, BOSTON])
    assert rows["placed_by"].tolist() == ["town", "hand", "town", "hand"]


def test_the_far_largest_of_its_name_is_taken_but_not_silently(tmp_path):
    intake = studied(tmp_path, "town,demand\nBoston,1\nChicago,1\n", country="US")["intake"]
    assert len(intake.rows) == 2
    assert any("largest of several" in note and "Boston" in note for note in intake.warnings)


def test_the_country_is_asked_for_unless_one_alone_fits(tmp_path):
    with pytest.raises(InputError, match=r"fit .*Germany.*which country") as refusal:
        studied(tmp_path, "zip,demand\n10115,1\n10117,2\n")
    assert refusal.value.options == ("country",)
    codes = [
        "80331",
        "20095",
        "01067",
        "50667",
        "60311",
        "70173",
        "04109",
        "28195",
        "30159",
        "90402",
        "44135",
        "45127",
    ]
    assert studied(tmp_path, "\n".join(["PLZ", *codes]))["intake"].country == "DE"
    assert studied(tmp_path, "zip,city\n10115,Berlin\n10117,Berlin\n")["intake"].country == "DE"
    swedish = "Postal code\n114 55\n411 01\n211 19\n753 10\n903 26\n"
    assert len(studied(tmp_path, swedish, country="Sverige")["intake"].rows) == 5


def test_a_neighbours_code_is_not_taken_for_one_that_lost_its_zero(tmp_path):
    rows = placed(
        tmp_path, {"zip": ["80331", "4109"], "town": ["München", "Salzwedel"]}, country="DE"
    )
    assert rows["placed_by"].tolist() == ["postcode", "town, against its postcode"]


def test_rows_with_coordinates_keep_them_and_sites_take_the_customers_country(tmp_path):
    text = "lat,lon,plz,ort\n50.5,9.5,80331,München\n,,80331,München\n0,0,01067,Dresden\n"
    state = studied(tmp_path, text, existing="name,zip\nNorth,10115\n")
    rows = exported(state, k=2).rename(columns={"lat": "given", "lon": "given too"})
    assert rows["placed_by"].tolist() == ["coordinates", "postcode", "postcode"]
    rows = rows.rename(columns={"placed_lat": "lat", "placed_lon": "lon"})
    assert_at(rows, [(50.5, 9.5), MUNICH, DRESDEN])
    assert state["intake"].study.existing[0].position == pytest.approx((52.53, 13.38), abs=0.03)


def test_a_site_that_could_be_several_stops_the_work(tmp_path):
    with pytest.raises(
        InputError, match=r"row 2: several towns.*'Springfield'; known in .*Illinois"
    ):
        studied(tmp_path, "zip,n\n02108,1\n", country="US", candidates="town,name\nSpringfield,A\n")


@pytest.mark.parametrize("is_zipped", [False, True])
def test_a_country_file_adds_its_codes(tmp_path, is_zipped):
    line = "JP\t{}\t{}\tTokyo To\t40\t\t\t\t\t{}\t{}\t4\r\n"
    content = (
        line.format("100-0001", "Chiyoda", 35.68, 139.75)
        + line.format("060-0001", "Kita", 43.06, 141.35)
    ).encode()
    if is_zipped:
        with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
            archive.writestr("readme.txt", "About this file")
            archive.writestr("JP.txt", content)
        content = stream.getvalue()
    (path := tmp_path / "JP").write_bytes(content)
    rows = placed(tmp_path, {"zip": ["1000001", "600001"], "n": [1, 2]}, postcodes=path)
    assert_at(rows, [(35.68, 139.75), (43.06, 141.35)], 0.1)
    path.write_text("zip,lat,lon\n")
    with pytest.raises(InputError, match="row 1, is 'zip,lat,lon'"):
        placed(tmp_path, {"zip": ["1000001"], "n": [1]}, postcodes=path)


def test_a_rural_town_is_not_its_own_namesake_and_a_hamlet_goes_by_its_code(tmp_path):
    table = {
        "zip": ["", "", "19370"],
        "city": ["Covelo", "Broadus", "Steelville"],
        "state": ["CA", "MT", "PA"],
    }
    assert_at(
        placed(tmp_path, table, country="US"),
        [(39.79, -123.25), (45.44, -105.41), (39.90, -75.99)],
        40,
    )


def test_a_retired_rural_code_goes_by_its_area(tmp_path):
    rows = placed(tmp_path, {"zip": ["04467", "02108"]}, country="US")
    assert_at(rows, [(45.05, -68.68), BOSTON], 75)
