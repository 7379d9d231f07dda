import math
import random
from decimal import Decimal, localcontext

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from centroidal.support.errors import InputError
from centroidal.tables.grid import split_text
from centroidal.tables.inference.numerals import read_plain
from centroidal.tables.options import Spelling
from centroidal.work import finish
from flags import as_printed

NAN = math.nan


@settings(max_examples=60)
@given(
    st.lists(
        st.from_regex(r"[-+]?[0-9]{1,25}(\.[0-9]{0,25})?(e-?[0-9]{1,2})?", fullmatch=True),
        min_size=1,
    )
)
def test_numerals_round_as_float_does(column, cells):
    found = column(cells, decimal=["point"], roles=["x=number"], missing=["none"])
    assert found.values.tolist() == list(map(float, cells))


def test_short_cells_read_alike_in_vectors_and_one_by_one():
    draw = random.Random(0)
    cells = [
        "".join(draw.choices("0001234599.,-+e/: é", k=draw.randint(0, 9))) for _ in range(12_800)
    ]
    grid = split_text("".join(f"x;{cell}\n" for cell in cells).encode(), ord(";"))
    values, tallies = finish(read_plain(grid, [1]))
    pieces = [
        finish(read_plain(grid.take(slice(row, row + 50)), [1])) for row in range(0, len(cells), 50)
    ]
    assert values.tobytes() == np.hstack([piece[0] for piece in pieces]).tobytes()
    assert_array_equal(tallies, sum(piece[1] for piece in pieces))
    assert tallies.all()
    for cell, value in zip(cells, values[0], strict=True):
        assert not np.isfinite(value) or value == float(cell.replace(",", "."))


def test_every_magnitude_and_the_halfway_cases_round_as_float_does(column):
    rng = np.random.default_rng(0)
    anything = rng.integers(0, 0x7FE << 52, 3000).view(np.float64).tolist()
    usual = (rng.normal(size=20_000) * 10.0 ** rng.integers(-8, 18, 20_000)).tolist()
    cells = [form % value for value in anything + usual for form in ("%r", "%.18e")]
    with localcontext(prec=90):
        halves = [(Decimal(x) + Decimal(math.nextafter(x, math.inf))) / 2 for x in usual[:1500]]
        cells += [f"{half:{form}}" for half in halves for form in (".17e", ".25e", "f")]
    cells += ["9007199254740993", "9007199254740995", "5e-324", "1.7976931348623157e308"]
    assert column(cells).values.tolist() == list(map(float, cells))


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["0,435", "2,87"], [0.435, 2.87], ""),
        (["0,435", "2,875"], [0.435, 2.875], ""),
        (["1,234.5", "12", "1,000,000"], [1234.5, 12, 1e6], ""),
        (["1.234,5", "12", "1.000"], [1234.5, 12, 1000], ""),
        (["1.234.567", "1.234"], [1234567, 1234], ""),
        (["1 234,5", "2\u202f000", "3\xa0000"], [1234.5, 2000, 3000], ""),
        (["1'234.5", "1\u2019000"], [1234.5, 1000], ""),
        (["12,34,567", "1,000"], [1234567, 1000], ""),
        (["950", "1,200", "3,456"], [950, 1200, 3456], ""),
        (["950", "1.200", "3.456"], [950, 1200, 3456], ""),
        (["1.5", "2,5", "3.25"], [1.5, 2.5, 3.25], ""),
        (["$1,200.50", "-$3", "$-4", "($5)", "$ (6.00)", "7"], [1200.5, -3, -4, -5, -6, 7], "$"),
        (["12,50 €", "1.300,00 €"], [12.5, 1300], "€"),
        (["EUR 5", "EUR 6.5"], [5, 6.5], "EUR"),
        (["12.5%", "7 %", "-0.1%"], [0.125, 0.07, -0.001], "%"),
        (["12.5%", "7", "30%"], [0.125, 0.07, 0.3], "%"),
        (["12.5%", "0.07", "30%"], [0.125, 0.07, 0.3], "%"),
        (["$1.25M", "$900k", "$2bn", "$40"], [1.25e6, 9e5, 2e9, 40], "$"),
        (["1.5k", "900", "2M"], [1500, 900, 2e6], ""),
        (["5 kg", "6.5kg", "7"], [5, 6.5, 7], "kg"),
        (["\u22125", "5-", "(5)", "+5"], [-5, -5, -5, 5], ""),
        (["\uff11\uff12", "\u0663", "4"], [12, 3, 4], ""),
        (["1", "NA", "n/a", "", "-", "#DIV/0!", "NULL", "2"], [1, *[NAN] * 6, 2], ""),
    ],
)
def test_numbers_as_people_write_them(column, cells, values, unit):
    found = column(cells)
    assert (found.role, found.unit, found.notes, found.ambiguities) == ("number", unit, (), ())
    assert_array_equal(found.values, values)


def test_the_decimal_mark_is_decided_per_column(read):
    table = read("a;b\n0,435;1.5\n2,87;2.25\n")
    assert [each.values.tolist() for each in table.columns] == [[0.435, 2.87], [1.5, 2.25]]


def test_one_late_cell_decides_a_column(column):
    assert column(["1,234"] * 3000 + ["2,5"]).values[0] == 1.234


def test_other_columns_settle_an_ambiguous_one(read):
    assert read("a;b\n1.234;0,5\n2.345;1,5").columns[0].values.tolist() == [1234, 2345]
    assert read('a,b\n"1,234",0.5\n"2,345",1.5').columns[0].values.tolist() == [1234, 2345]


def test_a_truly_ambiguous_mark_is_named_and_can_be_settled(column):
    (ambiguity,) = column(["1.234", "2.345"], mark=";").ambiguities
    assert "1.234 (row 2)" in as_printed(ambiguity.message)
    assert '--decimal "x=comma"' in as_printed(ambiguity.message)
    settled = column(["1.234", "2.345"], mark=";", decimal=list(ambiguity.choices[1].items))
    assert (settled.values.tolist(), settled.ambiguities) == ([1234, 2345], ())


def test_an_earlier_file_settles_only_what_the_cells_leave_open(read):
    for cells, values in ("1.234;a\n2.345;b", [1234, 2345]), ("1.5;a\n2.345;b", [1.5, 2.345]):
        table = read(f"x;y\n{cells}")
        assert (
            table.read_as(table.columns[0], "number", Spelling("comma")).values.tolist() == values
        )


@pytest.mark.parametrize("stray", ["about 5", "inf", "1e999", "€5", "5 g"])
def test_a_stray_cell_is_blank_and_named(column, stray):
    found = column(["$1", "$2.5", "$3", stray, "$4"])
    assert_array_equal(found.values, [1, 2.5, 3, NAN, 4])
    assert f"{stray!r} in row 5" in found.notes[0]


def test_words_cannot_be_forced_into_numbers(column):
    with pytest.raises(InputError, match="x holds no numbers: it has 'red' in row 2"):
        column(["red", "green"], roles=["x=number"])


def test_a_sure_sentinel_is_blank_unless_the_user_objects(column):
    cells = [3, 4, -999, 5, 6, 8]
    found = column(cells)
    assert (found.sentinel, found.n_missing) == (-999, 1)
    assert "-999 looks like a code" in found.ambiguities[0].message
    assert column(cells, missing=["x=none"]).values.tolist() == cells


def test_a_possible_sentinel_is_only_pointed_out(column):
    cells = [3, 4, 999, 5, 6, 8]
    assert column(cells).values.tolist() == cells
    assert '--missing "x=999"' in as_printed(column(cells).ambiguities[0].message)
    assert column(cells, missing=["999"]).n_missing == 1


def test_a_round_extreme_among_its_like_is_no_sentinel(column):
    assert column([-200, -200, -150, -20, 30, 90, 400]).ambiguities == ()
