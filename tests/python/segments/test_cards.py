"""Names, rules and outcomes, held against pandas and SciPy."""

import operator

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from centroidal.segments.explaining.words import level_words, subject_of
from segmenting import customers, scored, segmented, write_csv

TESTS = {"is": operator.eq, "is not": operator.ne, "from": operator.ge, "under": operator.lt}


@pytest.mark.parametrize(("n_rows", "k"), [(60, 3), (900, 5), (9000, 12)])
def test_rules_catch_what_they_say_and_names_differ(tmp_path, n_rows, k):
    found = segmented(path := write_csv(tmp_path / "t.csv", customers(n_rows, n_rows)[0]), k=k)
    frame, labels = pd.read_csv(path), found.labelling.labels
    assert len(set(found.labelling.names)) == k
    for j, card in enumerate(found.cards):
        passing = np.all(
            [TESTS[term.test](frame[term.column], term.value) for term in card.rule.terms], axis=0
        )
        assert card.rule.catches == pytest.approx(passing[labels == j].mean())
        assert card.rule.purity == pytest.approx((labels[passing] == j).mean())
        assert all(term.column in card.rule.text for term in card.rule.terms)
        assert card.sentence.endswith("overall).")
    if k == 5:
        assert min(min(card.rule.catches, card.rule.purity) for card in found.cards) > 0.95


def test_a_bound_is_the_roundest_in_the_gap(tmp_path):
    table = {"Tenure": [*np.linspace(1, 17.3, 40), *np.linspace(23.9, 33, 30)]}
    found = segmented(write_csv(tmp_path / "t.csv", table), k=2)
    assert [card.rule.text for card in found.cards] == [
        "Tenure is under 20",
        "Tenure is 20 or more",
    ]


def test_names_use_figures_for_ages_and_words_for_amounts(tmp_path):
    ages = [*range(20, 31)] * 4 + [*range(60, 71)] * 3
    table = {
        "Age": ages,
        "CASH_ADVANCE": [100 + row if row < 44 else 900 + row for row in range(77)],
    }
    names = segmented(write_csv(tmp_path / "t.csv", table), k=2).labelling.names
    assert names == (
        "Age 21\N{EN DASH}29, low cash advance",
        "Age 61\N{EN DASH}69, high cash advance",
    )


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("MonthlyCharges", "monthly charges"),
        ("CASH_ADVANCE_TRX", "cash advance transactions"),
        ("StreamingTV", "streaming TV"),
        ("bill_length_mm", "bill length"),
        ("Income (k$)", "income"),
        ("NumWebVisits", "web visits"),
        ("BMI", "BMI"),
    ],
)
def test_column_names_become_words(name, words):
    assert subject_of(name).words == words


@pytest.mark.parametrize(
    ("column", "level", "levels", "words"),
    [
        ("q1", "green", ("green", "red"), "q1 green"),
        ("TechSupport", "Yes", ("No", "Yes"), "tech support"),
        ("TechSupport", "No", ("No", "Yes"), "no tech support"),
        ("Sex", "F", ("F", "M"), "sex F"),
        ("Gender", "Female", ("Female", "Male"), "Female"),
        ("Contract", "Two year", ("Two year",), "Two year contract"),
    ],
)
def test_a_level_names_its_column_where_it_must(column, level, levels, words):
    assert level_words(column, level, levels) == words


@pytest.fixture
def churning():
    table, kinds = customers(500)
    rng = np.random.default_rng(0)
    table["Churn"] = np.where(rng.random(500) < 0.1 + 0.15 * kinds, "Yes", "No").tolist()
    table["Churn"][7] = None
    return table | {"Value": rng.normal(100 + 10 * kinds, 20).round(2)}


def test_churn_is_the_outcome_and_is_not_needed_for_scoring(tmp_path, churning):
    found = segmented(path := write_csv(tmp_path / "t.csv", churning), k=5)
    assert found.outcome.column == "Churn" and "Churn" not in found.columns
    answers = pd.read_csv(path).Churn.dropna().eq("Yes")
    for j, estimate in enumerate(found.outcome.segments):
        own = answers[found.labelling.labels[answers.index] == j]
        expected = stats.binomtest(own.sum(), len(own)).proportion_ci(method="wilson")
        assert (estimate.value, estimate.low, estimate.high) == pytest.approx(
            (own.mean(), *expected)
        )
    del churning["Churn"]
    later = scored(found.model, write_csv(tmp_path / "later.csv", churning), tmp_path)
    assert later.labels.tolist() == found.labelling.labels.tolist()
    for options in ({"outcome": "none"}, {"columns": ["Churn", "Value"]}):
        other = segmented(path, k=2, **options)
        assert other.outcome is None and "Churn" in other.columns


@pytest.mark.parametrize("n_rows", [22, 500])
def test_a_number_as_the_outcome_has_students_interval(tmp_path, churning, n_rows):
    table = {name: cells[:n_rows] for name, cells in churning.items()}
    found = segmented(write_csv(tmp_path / "t.csv", table), k=3, outcome="value")
    assert not {"Value", "Churn"} & set(found.columns)
    for j, estimate in enumerate(found.outcome.segments):
        expected = stats.ttest_1samp(
            table["Value"][found.labelling.labels == j], 0
        ).confidence_interval()
        assert (estimate.low, estimate.high) == pytest.approx(expected, rel=1e-3)


def test_a_segment_of_nearly_all_rows_is_named_by_what_it_is(tmp_path):
    rng = np.random.default_rng(0)
    is_far = np.arange(2000) < 150
    table = {name: (rng.normal(40, 5, 2000) + 40 * is_far).round(1) for name in ("North", "West")}
    name = segmented(write_csv(tmp_path / "t.csv", table), k=2).labelling.names[0].lower()
    assert "north" in name or "west" in name
