import csv
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from centroidal.tables.grid import split_text

cells = st.text(st.sampled_from('ab1 ,;"\t\r\né中'), max_size=24)


def rows_of(text, separator=","):
    grid = split_text(bytearray(text, "utf-8"), ord(separator))
    return [grid.take([row]).texts(0, int(count)) for row, count in enumerate(grid.cells.counts)]


@settings(max_examples=300)
@given(
    st.lists(st.lists(cells, min_size=1, max_size=5), max_size=6),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_cells_are_those_that_the_csv_module_wrote(rows, separator, line_end, quoting):
    lines = []
    for row in rows:
        csv.writer(line := io.StringIO(), delimiter=separator, quoting=quoting).writerow(row)
        lines.append(line.getvalue().removesuffix("\r\n") + line_end)
    assert rows_of("".join(lines), separator) == rows


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ('5" nail,1\n6" nail,2', [['5" nail', "1"], ['6" nail', "2"]]),
        ('"open,1\nb,2\n"c",3', [['"open', "1"], ["b", "2"], ["c", "3"]]),
        ('a,1\n"cut', [["a", "1"], ['"cut']]),
        ('"Hi" she said,1', [['"Hi" she said', "1"]]),
        ('a, "b,c" ,d', [["a", "b,c", "d"]]),
    ],
)
def test_a_stray_quote_swallows_no_rows(text, rows):
    assert rows_of(text) == rows


def test_more_rows_than_the_head_suggests():
    grid = split_text(bytearray(b"x" * 100_000 + b"\n1,2,3" * 50_000), ord(","))
    assert len(grid) == 50_001
    assert grid.take([-1]).texts(0, 3) == ["1", "2", "3"]


@pytest.mark.parametrize("n_values", [3, 5000])
def test_equal_cells_share_a_code(n_values):
    texts = [f"a long value {n}" for n in np.random.default_rng(0).integers(n_values, size=9000)]
    numbers = {text: number for number, text in enumerate(dict.fromkeys(texts))}
    grid = split_text(bytearray("\n".join(texts), "utf-8"), ord(","))
    assert grid.distinct(0).codes.tolist() == [numbers[text] for text in texts]
