from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from centroidal.segments.preparing.distribution import Distribution
from centroidal.support.errors import InputError
from segmenting import customers, segmented, write_csv


@pytest.fixture
def segment(tmp_path):
    return lambda table, **options: segmented(write_csv(tmp_path / "t.csv", table), **options)


def bells(n=200, d=3, seed=0):
    values = np.random.default_rng(seed).normal(50, np.arange(1, d + 1), (n, d)).round(3)
    return dict(zip("abcdef", values.T.tolist(), strict=False))


def stacked(table):
    return np.column_stack(list(table.values()))


@pytest.mark.parametrize(
    ("scale", "scaler"),
    [("auto", StandardScaler), ("minmax", MinMaxScaler), ("robust", RobustScaler)],
)
def test_scaling_equals_scikit_learn(segment, scale, scaler):
    points = segment(bells(), k=2, scale=scale).encoded.points
    np.testing.assert_allclose(points, scaler().fit_transform(stacked(bells())), atol=1e-12)


def test_a_hand_worked_table(segment):
    found = segment({"x": [0.5, 1.5, 10.5, 11.5, 12.5]}, k=2, scale="none")
    assert found.labelling.labels.tolist() == [1, 1, 0, 0, 0]
    assert found.labelling.distances.tolist() == [0.5, 0.5, 1, 0, 1]
    assert found.inertia == 2.5


def test_arrays_are_neither_scaled_nor_copied(tmp_path):
    np.save(tmp_path / "a.npy", array := stacked(bells()).astype(np.float32))
    found = segmented(tmp_path / "a.npy", k=2)
    assert found.encoded.points is found.labelling.table.array
    np.testing.assert_array_equal(found.encoded.points, array)


@settings(max_examples=40)
@given(st.lists(st.tuples(st.floats(-1e6, 1e6), st.integers(1, 4)), min_size=1, max_size=12))
def test_a_weighted_distribution_is_that_of_repeated_rows(pairs):
    values, repeats = map(np.array, zip(*pairs, strict=True))
    weighted, copies = Distribution.of(values, repeats.astype(float)), values.repeat(repeats)
    found = [weighted.mean, weighted.deviation, weighted.quantile(0.25)]
    assert found == pytest.approx(
        [copies.mean(), copies.std(), np.quantile(copies, 0.25)], abs=1e-6
    )


def test_row_weights_equal_repeated_rows(segment):
    table, _ = customers(150)
    repeats = np.random.default_rng(0).integers(1, 4, 150)
    copies = {name: np.repeat(np.array(cells, object), repeats) for name, cells in table.items()}
    del copies["Customer ID"]
    weighted = segment(table | {"visits": repeats}, k=5, weight="visits")
    repeated = segment(copies, k=5)
    assert "visits" not in weighted.columns
    np.testing.assert_allclose(weighted.centers, repeated.centers, atol=1e-9)


def test_a_column_of_weight_two_counts_as_two_columns(segment):
    table = bells()
    weighted = segment(table, k=3, column_weights=["a=2"]).encoded.points
    doubled = segment(table | {"again": table["a"]}, k=3, scale="standard").encoded.points
    np.testing.assert_allclose((weighted**2).sum(axis=1), (doubled**2).sum(axis=1))


def test_only_skewed_amounts_are_logged_and_their_unit_does_not_matter(segment):
    rng = np.random.default_rng(0)
    spend = np.append(rng.lognormal(4, 1.3, 396).round(2), [0, 0, -12.5, -80])
    two_groups = np.where(np.arange(400) < 50, 1000, 10) + rng.normal(size=400)
    table = bells(400) | {"spend": spend, "two groups": two_groups}
    euros, cents = segment(table, k=3), segment(table | {"spend": spend * 100}, k=3)
    assert euros.prepared.preparation.logged == ["spend"]
    np.testing.assert_allclose(euros.encoded.points, cents.encoded.points, atol=1e-9)
    assert segment(table, k=3, log=["none"]).prepared.preparation.logged == []
    assert segment(table, k=3, log=["A"]).prepared.preparation.logged == ["a"]


def test_categories_neither_dominate_nor_vanish(segment):
    rng = np.random.default_rng(0)
    coin, rare = (
        rng.choice(["heads", "tails"], 1000),
        rng.choice(["no", "yes"], 1000, p=[0.99, 0.01]),
    )
    found = segment(
        bells(1000, 2) | {"coin": coin, "rare": rare}, k=2, columns=["a", "b", "coin", "rare"]
    )
    assert abs(adjusted_rand_score(found.labelling.labels, coin)) < 0.05
    assert found.labelling.sizes.min() > 400
    alike = {
        "shop": np.where(coin == "heads", "web", "store"),
        "pays": np.where(coin == "heads", "card", "cash"),
    }
    found = segment(bells(1000, 2) | {"coin": coin} | alike, k=2, scale="standard")
    assert adjusted_rand_score(found.labelling.labels, coin) == 1


def test_a_rare_flag_in_ones_and_zeros_gets_no_cluster_of_its_own(segment):
    table = bells(1000, 2) | {"complained": (np.arange(1000) % 100 == 0).astype(int)}
    segment = partial(segment, columns=[*table])
    assert segment(table, k=3).labelling.sizes.min() > 250
    in_words = table | {"complained": np.where(table["complained"], "yes", "no")}
    assert segment(table, k=3).inertia == pytest.approx(segment(in_words, k=3).inertia)
    assert segment(table, k=3, scale="standard").labelling.sizes.min() == 10


def test_places_are_clustered_across_the_date_line_in_either_order_of_columns(segment):
    table = {"lon": [179.5, -179.5, 178.5, 10.5, 11.5], "lat": [5.5, 6.5, 4.5, 50.5, 51.5]}
    found = segment(table, k=2, columns=["lon", "lat"], method="k-medoids", metric="haversine")
    assert found.labelling.labels.tolist() == [0, 0, 0, 1, 1]


@pytest.mark.parametrize("n_levels", [2, 3, 15])
def test_a_category_has_half_the_variance_of_a_number_whatever_its_levels(segment, n_levels):
    kind = [f"kind {chr(97 + row % n_levels)}" for row in range(300)]
    points = segment(bells(300, 1) | {"kind": kind}, k=2, columns=["a", "kind"]).encoded.points
    assert points[:, 1:].var(axis=0).sum() == pytest.approx(0.5)


def test_rows_with_blanks_are_filled_or_left_out_and_always_counted(segment):
    table = bells(20)
    table["a"][3] = table["a"][7] = table["b"][7] = None
    found = segment(table, k=2)
    assert np.flatnonzero(found.labelling.labels < 0).tolist() == [7]
    assert found.encoded.points[3, 0] == 0
    left_out, filled = found.labelling.warnings
    assert "1 row (row 9)" in left_out and "a and b" in left_out and "1 row (row 5)" in filled

    skipped = segment(table, k=2, blanks="skip")
    assert np.flatnonzero(skipped.labelling.labels < 0).tolist() == [3, 7]
    complete = np.delete(stacked(bells(20)), [3, 7], axis=0)
    np.testing.assert_allclose(skipped.encoded.points, StandardScaler().fit_transform(complete))


def test_identifiers_constants_and_dates_form_nothing_unless_named(segment):
    days = (np.datetime64("2024-01-01") + np.arange(200) * 7 % 300).astype(str)
    table = {"id": range(1, 201), "year": [2024] * 200, "since": days} | bells()
    found = segment(table, k=2)
    assert found.columns == ("a", "b", "c")
    assert [profile.column for profile in found.profiles if not profile.forms] == ["since"]
    assert segment(table, k=2, describe=["c"]).columns == ("a", "b")
    by_id = segment(table, k=2, columns=["id", "year"])
    assert (
        sorted(by_id.labelling.sizes) == [100, 100] and len(set(by_id.labelling.labels[:100])) == 1
    )


def test_principal_components_are_what_is_clustered(segment):
    table, _ = customers(300)
    found = segment(table, k=5, pca=2)
    assert found.centers.shape == (5, 2)
    assert np.corrcoef(found.encoded.points.T)[0, 1] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("options", [{}, {"pca": 3}])
def test_the_order_of_rows_changes_nothing(segment, options):
    table, _ = customers(400)
    forward = segment(table, **options)
    backward = segment({name: cells[::-1] for name, cells in table.items()}, **options)
    assert forward.choice == backward.choice
    np.testing.assert_array_equal(forward.centers, backward.centers)
    np.testing.assert_array_equal(forward.labelling.labels, backward.labelling.labels[::-1])


def test_values_whose_squares_overflow_are_split_by_sign(segment):
    found = segment({"x": [1e200, 2e200, -1e200, -2e200]}, k=2, columns=["x"])
    assert found.labelling.labels.tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 21}, "k is 21, but t.csv has only 20 rows"),
        ({"columns": ["aa"]}, "no column 'aa'. Did you mean a?"),
        ({"columns": []}, "Choose at least one"),
        ({"columns": ["empty"]}, "because of blanks in empty"),
        ({"column_weights": ["a=-1"]}, "'a=-1' is not COLUMN=WEIGHT"),
        ({"columns": ["a"], "log": ["b"]}, "b is given a logarithm, but does not form"),
        ({"weight": "debt"}, "Row 4 of t.csv has the weight -2.5 in debt"),
        ({"k_min": 5, "k_max": 3}, "from 5 down to 3"),
        ({"method": "dbscan", "k": 3}, "finds its own number"),
        ({"method": "ward", "metric": "cosine"}, "metric is not an option of ward"),
        ({"method": "k-medoids", "metric": "haversine"}, "latitude and then longitude"),
        ({"recipe": "rows", "customer": "a"}, "customer belongs to the recipe rfm"),
    ],
)
def test_bad_requests_name_the_cause(segment, options, message):
    with pytest.raises(InputError) as refusal:
        segment(bells(20) | {"empty": [None] * 20, "debt": [1.5, 2, -2.5, 4] * 5}, **options)
    assert message in str(refusal.value)


def test_a_cost_that_few_rows_have_makes_no_segments_of_single_rows(tmp_path):
    rng = np.random.default_rng(0)
    kinds = rng.integers(3, size=4000)
    table = {name: (6 * kinds + rng.normal(size=4000)).round(2) for name in ("Height", "Speed")}
    for name in "Repairs", "Other costs":
        table[name] = (rng.lognormal(8, 2, 4000) * (rng.random(4000) < 0.015)).round()
    found = segmented(write_csv(tmp_path / "t.csv", table))
    assert found.labelling.sizes.min() > 20
    assert sorted(found.labelling.sizes)[-3:] == pytest.approx(sorted(np.bincount(kinds)), abs=50)
