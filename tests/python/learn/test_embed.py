import numpy as np
import pytest

from centroidal.learn.embed import points
from centroidal.support.errors import InputError
from centroidal.work import finish


@pytest.fixture
def read(tmp_path):
    def run(text, **options):
        (tmp_path / "own.csv").write_text(text)
        return finish(points.run({"file": tmp_path / "own.csv", **options}))

    return run


def test_coordinates_keep_their_values(read):
    found = read("name,x,y\na,1.5,2\nb,3.5,-1\nc,0.5,NA\n")
    assert (found["points"].tolist(), found["names"]) == ([[1.5, 2], [3.5, -1]], ["x", "y"])
    assert found["notes"] == ["Rows left out for a blank: 1."]


def test_unlike_columns_are_standardised_unless_the_author_says_no(read):
    table = "age,rooms,income\n20,2,10000\n60,5,90000\n"
    found = read(table, columns=["Income", "age"])
    assert found["points"].tolist() == [[-1, -1], [1, 1]]
    assert found["names"] == ["income", "age"]
    assert found["units"] == [{"origin": 50000, "step": 40000}, {"origin": 40, "step": 20}]
    assert read(table, columns=["income", "age"], standardize=False)["points"][1, 0] == 90000


def test_a_long_table_is_sampled_and_says_so(read):
    rows = np.random.default_rng(0).normal(size=(6000, 2)).round(6)
    found = read("x,y\n" + "\n".join(f"{x},{y}" for x, y in rows))
    assert (len(found["points"]), found["notes"]) == (5000, ["A sample of 5,000 of 6,000 rows."])
    assert set(map(tuple, found["points"])) < set(map(tuple, rows))


@pytest.mark.parametrize("columns", [None, ["name", "size"]])
def test_too_few_numbers_are_refused(read, columns):
    with pytest.raises(InputError, match=r"two columns of numbers\. own\.csv has size"):
        read("name,size\na,1.5\nb,2.5\n", columns=columns)
