"""What a model makes of its own file, and of later ones."""

import json

import numpy as np
import pytest

from centroidal.segments.exporting.model_file import model_json, read_model
from centroidal.segments.model import predict
from centroidal.segments.preparing.encoding import NOTES
from centroidal.support.errors import InputError
from centroidal.tables.read import read_table
from centroidal.work import finish
from segmenting import customers, scored, segmented, write_csv

RNG = np.random.default_rng(0)
UNITS, PRICES = RNG.integers(1, 6, 400), RNG.integers(5, 30, 400)
BOUGHT = {
    "Customer ID": RNG.integers(100, 160, 400).tolist(),
    "Date": (np.datetime64("2025-01-01") + RNG.integers(0, 365, 400)).astype(str).tolist(),
}
OTHER = RNG.integers(1, 10, 400)


def rfm(tmp_path, columns, **options):
    table = BOUGHT | {name: cells.tolist() for name, cells in columns.items()}
    return segmented(write_csv(tmp_path / "t.csv", table), recipe="rfm", k=4, **options)


@pytest.mark.parametrize(
    ("columns", "options", "formula"),
    [
        ({"Menge": UNITS, "Gesamtpreis": UNITS * PRICES}, {}, "Gesamtpreis"),
        ({"Quantity": UNITS, "Price": UNITS * PRICES}, {}, "Price"),
        (
            {"Quantity": UNITS, "Price": PRICES, "Payment Installments": OTHER},
            {},
            "Quantity times Price",
        ),
        ({"Quantity": OTHER, "Price": UNITS * PRICES}, {"quantity": "none"}, "Price"),
        ({"Qty": UNITS, "Price": PRICES, "Total": OTHER}, {"amount": "none"}, "Qty times Price"),
    ],
)
def test_the_value_of_a_purchase_is_right_and_stated(tmp_path, columns, options, formula):
    labelling = rfm(tmp_path, columns, **options).labelling
    assert labelling.table.column("Monetary").values.sum() == UNITS @ PRICES
    assert labelling.formula.endswith(f"the sum of {formula}.")


def test_two_values_that_differ_are_a_question(tmp_path):
    with pytest.raises(InputError, match="could be Payment or Quantity times Price"):
        rfm(tmp_path, {"Quantity": UNITS, "Price": PRICES, "Payment": OTHER})


@pytest.mark.parametrize("day", ["2025-09-30", "2026-03-31"])
def test_a_dated_model_gives_its_training_labels_and_takes_another_day(tmp_path, day):
    found = rfm(tmp_path, {"Amount": PRICES}, as_of=day)
    again = scored(found.model, tmp_path / "t.csv", tmp_path)
    assert again.labels.tolist() == found.labelling.labels.tolist()
    later = finish(predict(found.model, finish(read_table(tmp_path / "t.csv")), "2027-01-01"))
    assert later.table.column("Recency").values.min() > 365


def test_a_short_span_is_reported(tmp_path):
    model = rfm(tmp_path, {"Amount": PRICES}).model
    days = [f"2026-01-{row % 28 + 1:02}" for row in range(400)]
    month = write_csv(tmp_path / "m.csv", BOUGHT | {"Date": days, "Amount": PRICES.tolist()})
    assert any("spans 28 days" in text for text in scored(model, month, tmp_path).warnings)


def test_values_that_have_drifted_are_reported(tmp_path):
    model = segmented(write_csv(tmp_path / "t.csv", customers(300)[0]), k=5).model
    later = customers(100, seed=1)[0]
    in_cents = later | {"Score 2": [100 * each for each in later["Score 2"]]}
    alike, drifted = (
        [
            text
            for text in scored(model, write_csv(tmp_path / "l.csv", each), tmp_path).warnings
            if "far" in text
        ]
        for each in (later, in_cents)
    )
    assert (alike, len(drifted)) == ([], 1)
    assert "of Score 2 lie" in drifted[0]


def test_texts_that_are_left_out_have_the_true_reason(tmp_path):
    texts = ["my card was lost on the train", "please refund the late fee now"] * 5
    model = segmented(write_csv(tmp_path / "t.csv", {"note": texts}), k=2, text="note").model
    later = write_csv(
        tmp_path / "l.csv", {"n": [1, 2, 3], "note": ["card lost", "", "Wo bleibt es"]}
    )
    found = scored(model, later, tmp_path)
    assert [NOTES[note] for note in found.notes] == [
        "",
        "left out: no words",
        "left out: no known words",
    ]
    assert "1 row (row 4), with no known words" in found.warnings[-1]


def test_answers_in_words_give_what_their_numbers_give_now_and_later(tmp_path):
    ranks = np.clip(RNG.integers(0, 2, (80, 1)) * 4 + RNG.integers(-2, 3, (80, 3)), 0, 4)
    words = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])
    by_words, by_numbers = (
        segmented(write_csv(tmp_path / "t.csv", dict(zip("abc", cells.T.tolist(), strict=True))))
        for cells in (words[ranks], ranks + 1)
    )
    np.testing.assert_array_equal(by_words.centers, by_numbers.centers)
    one = write_csv(tmp_path / "l.csv", dict(zip("abc", words[ranks[:1]].T.tolist(), strict=True)))
    assert scored(by_words.model, one, tmp_path).distances[0] == by_words.labelling.distances[0]


def test_version_1_still_takes_a_bound_for_a_blank(tmp_path):
    table = {"x": [1, 2, 3, 4, 40, 41], "y": [1, 2, 1, 2, 1, 2], "z": [3, 3, 4, 4, 3, 4]}
    content = json.loads(model_json(segmented(write_csv(tmp_path / "t.csv", table), k=2).model))
    later = finish(
        read_table(write_csv(tmp_path / "l.csv", table | {"x": [*table["x"][:5], "40+"]}))
    )
    for version, note in ((1, "blanks filled with averages"), (2, "")):
        (tmp_path / "m.json").write_text(json.dumps(content | {"version": version}))
        assert NOTES[finish(predict(read_model(tmp_path / "m.json"), later)).notes[5]] == note
