"""A name stays with its centre, whatever becomes of the rows, their order and the options."""

import json

import numpy as np
import pytest

from centroidal.segments import task as segments
from centroidal.tables import task as source
from centroidal.work import finish
from segmenting import write_csv


@pytest.fixture
def run(tmp_path):
    def segment(table, given=(), **options):
        state = {}
        finish(source.load.run({"file": write_csv(tmp_path / "t.csv", table)}, state))
        found = finish(segments.segment.run(options, state))
        named = finish(segments.recognise.run({"given": json.loads(json.dumps(given))}, state))
        return found["portraits"], named["names"], state["segmentation"].labelling.labels

    return segment


def people(ages, seed):
    rng = np.random.default_rng(seed)
    return {
        "Age": rng.normal(ages, 2).round(1).tolist(),
        "Spend": rng.normal(np.multiply(ages, 10), 20).round(1).tolist(),
    }


def seniors(run):
    portraits, _, labels = run(people([25] * 60 + [45] * 50 + [70] * 40, 0), k=3)
    return [{"name": "Seniors", "portrait": portraits[labels[-1]]}]


@pytest.mark.parametrize(
    "options", [{"k": 3}, {"k": 5}, {"k": 3, "scale": "none"}, {"k": 3, "method": "ward"}], ids=str
)
def test_a_name_finds_its_people_among_other_rows(run, options):
    ages = np.array([70] * 90 + [25] * 30 + [45] * 30)
    _, names, labels = run(people(ages, 1), seniors(run), **options)
    assert set(ages[labels == names.index("Seniors")]) == {70}


@pytest.mark.parametrize(
    ("table", "k"),
    [
        (people([20] * 50 + [30] * 50 + [50] * 50, 1), 3),
        (people([45] * 50 + [70] * 50, 1), 1),
        (dict(zip("xy", people([25] * 50 + [70] * 50, 1).values(), strict=True)), 2),
    ],
    ids=["no seniors", "merged", "other columns"],
)
def test_a_name_that_fits_no_segment_is_given_to_none(run, table, k):
    assert "Seniors" not in run(table, seniors(run), k=k)[1]


def test_a_topic_keeps_its_name_by_its_terms(run):
    cards = [f"my card was lost at the {place} today" for place in ("shop", "park", "pool", "bar")]
    fees = [
        f"please refund that fee from {month} soon" for month in ("may", "june", "july", "march")
    ]
    portraits, _, labels = run({"text": cards + fees[:3]}, k=2, text="text")
    given = [{"name": "Cards", "portrait": portraits[labels[0]]}]
    _, names, labels = run({"text": fees + cards[:3]}, given, k=2, text="text")
    assert names[labels[-1]] == "Cards" != names[labels[0]]
