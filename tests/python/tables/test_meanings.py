"""Cells that are not what they first look like."""

import numpy as np
import pytest

from centroidal.support.errors import InputError

RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    "rising",
    [
        "Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly agree",
        "Strongly Disagree|Disagree|Somewhat disagree|Neutral|Somewhat agree|Agree|Strongly Agree",
        "Stimme überhaupt nicht zu|Stimme eher nicht zu|teils/teils|Stimme eher zu|Stimme voll zu",
        "trifft gar nicht zu|trifft nicht zu|trifft zu|trifft voll und ganz zu",
        "Never|Rarely|Sometimes|Often|Always",
        "nie|selten|manchmal|häufig|immer",
        "Never|Monthly|Weekly|Several times a week|Daily",
        "Very dissatisfied|Dissatisfied|Neutral|Satisfied|Very satisfied",
        "sehr unzufrieden|eher unzufrieden|eher zufrieden|sehr zufrieden",
        "Not at all likely|Not very likely|Somewhat likely|Very likely|Extremely likely",
        "Not at all important|Slightly important|Moderately important|Very important",
        "Poor|Fair|Good|Very good|Excellent",
        "very low|low|medium|high|very high",
        "niedrig|mittel|hoch",
        "XS|S|M|L|XL",
        "klein|mittel|groß",
        "1 - Never|2 - Rarely|3 - Sometimes|4 - Often",
        "1 = hate it|2|3|4|5 = love it",
        "Under 18|18-24|25\N{EN DASH}34|35 to 64|65+",
        "< $25,000|$25,000 - $49,999|$50,000 - $99,999|$100,000 or more",
        "bis 999 €|1.000 bis 1.999 €|2.000-2.999 €|über 3.000 €",
        "STRONGLY_DISAGREE|DISAGREE|AGREE",
        "Stimme überhaupt gar nicht zu|Ich stimme weder zu noch nicht zu|Stimme voll und ganz zu",
        "Definitely not|Probably not|Probably|Definitely",
        "Never|Once a month|2-3 times a month|Once a week|2-3 times a week",
        "Below average|Average|Above average",
        "0|1-2|3-5|6+",
    ],
)
def test_ordered_answers_are_their_numbers(column, rising):
    answers = rising.split("|")
    ranks = RNG.permutation(np.arange(60) % len(answers))
    found = column([answers[rank] for rank in ranks])
    assert (found.role, found.values.tolist()) == ("ordinal", (ranks + 1).tolist())


@pytest.mark.parametrize(
    "levels",
    ["1 - North|2 - South|3 - East", "M|S", "<=50K|>50K", "low|high|purple", "agree|disagree"],
)
def test_other_words_stay_categories(column, levels):
    assert column(levels.split("|") * 20).role == "category"


def test_columns_share_a_scale_and_no_answer_is_a_blank(read):
    table = read("a,b\n" + "Never,Often\nRarely,Always\nSometimes,Don't know\nOften,Often\n" * 5)
    np.testing.assert_array_equal(table.column("b").values[:3], [4, 5, np.nan])
    assert "Don't know" in table.warnings[0]
    assert table.column("b").spell(4.2) == "4.2 ≈ Often"


def test_the_user_sets_any_order(column):
    cells = ["gold", ">=tin", "Silver"] * 5
    assert column(cells, order=["x=>=tin | silver | gold"]).values[:3].tolist() == [3, 1, 2]
    with pytest.raises(InputError, match="each of its answers once"):
        column(cells, order=["x=gold|Gold"])


@pytest.mark.parametrize(
    ("scale", "codes"),
    [(range(1, 6), [code]) for code in (9, 98, 99, 999, -1, -9)]
    + [
        (range(1, 8), [9]),
        (range(11), [98, 99]),
        (range(1, 5), [8, 9]),
        (range(-3, 4), [99]),
        (range(11), [-1]),
    ],
)
def test_a_code_outside_a_rating_scale_is_a_blank(column, scale, codes):
    cells = [*scale] * 8 + codes * 2
    found = column(cells, "Q1")
    assert (found.n_missing, np.nanmax(found.values)) == (2 * len(codes), scale[-1])
    assert str(codes[0]) in found.ambiguities[0].finding
    assert column(cells, "Q1", missing=["none"]).n_missing == 0


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Q1", [*range(1, 10)] * 5),
        ("Q1", [*range(-2, 3)] * 9),
        ("Q1", [-1, 0, 1] * 9),
        ("x", [0] * 40 + [1] * 20 + [2] * 9 + [3, 3, 5, 9]),
        ("children", [1, 2, 3, 4] * 9 + [9]),
        ("x", [*range(60, 100)]),
    ],
)
def test_real_numbers_are_no_codes(column, name, cells):
    assert column(cells, name).n_missing == 0


def test_open_ended_numbers_are_numbers(column):
    found = column(["<5", 7, 8, "10+", "65 or older", "über 20", 9])
    assert (found.role, found.values.tolist()) == ("number", [5, 7, 8, 10, 65, 20, 9])
    assert "4+" in column([1, 2, 3, "4+"] * 5, roles=["x=category"]).levels


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("Hausnummer", RNG.integers(1, 90, 200), "identifier"),
        ("house_number", RNG.integers(1, 25, 200), "identifier"),
        ("Lieferpostleitzahl", RNG.integers(40_000, 60_000, 200), "identifier"),
        ("Property Reference", RNG.integers(5000, 900_000, 200), "identifier"),
        ("contact", RNG.integers(2_210_000_000, 2_220_000_000, 200), "identifier"),
        ("contact", [f"+1 (555) 010-{n:04}" for n in range(200)], "identifier"),
        ("x", RNG.integers(100_000, 999_999, 200), "identifier"),
        ("x", 20_000 + RNG.permutation(900)[:200], "identifier"),
        ("revenue", RNG.integers(10_000_000, 90_000_000, 200), "number"),
        ("x", RNG.integers(200_000, 600_000, 200), "number"),
        ("x", RNG.integers(20_000, 20_900, 200), "number"),
        ("phone", [0, 1] * 100, "number"),
        ("joined", RNG.integers(43_000, 45_000, 200), "date"),
        ("sales per day", RNG.integers(43_000, 45_000, 200), "number"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_labels_that_look_like_numbers(column, name, cells, role):
    assert column(cells, name).role == role


@pytest.mark.parametrize("index", [[9, 2, 40, 7, 31], [0, 1, 2, 0, 1, 2]])
def test_a_saved_index_is_an_identifier(read, index):
    table = read(",age\n" + "".join(f"{row},{20 + row * 1.5}\n" for row in index))
    assert [each.role for each in table.columns] == ["identifier", "number"]


@pytest.mark.parametrize(
    ("name", "cells", "hours"),
    [
        ("x", ["8:24:00", "38:30:00", "-1:15:00"], [8.4, 38.5, -1.25]),
        ("x", ["8:24", "138:30"], [8.4, 138.5]),
        ("call duration", ["30:00", "1:30:00"], [0.5, 1.5]),
        ("x", ["1 days 02:00:00", "0 days 00:30:00"], [26, 0.5]),
    ],
)
def test_durations(column, name, cells, hours):
    found = column(cells, name)
    assert (found.role, found.spell(38.5 / 24)) == ("number", "38:30:00")
    np.testing.assert_allclose(found.values * 24, hours)


def test_a_stray_answer_leaves_the_scale_standing(column):
    found = column(["never", "often", "always"] * 10 + ["see above"])
    assert (found.role, found.n_missing) == ("ordinal", 1)
    assert "'see above'" in found.notes[0]
