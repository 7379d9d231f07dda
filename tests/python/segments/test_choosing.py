import numpy as np
import pytest
from sklearn import metrics

from segmenting import class_agreements, customers, segmented, write_csv


def choice_for(points, folder, **options):
    np.save(folder / "points.npy", points)
    return segmented(folder / "points.npy", **options).choice


@pytest.mark.parametrize("options", [{}, {"k_max": 25}], ids=["by itself", "in a given range"])
@pytest.mark.parametrize(
    ("name", "k"), [("s1", 15), ("s2", 15), ("a1", 20), ("hepta", 7), ("tetra", 4), ("dim032", 16)]
)
def test_the_published_number_of_groups_is_recommended(data, name, k, options):
    found = segmented(data / "labelled" / f"{name}.csv", describe=["label"], **options)
    assert "label" not in found.columns
    assert (found.choice.k, found.choice.verdict, len(found.centers)) == (k, "clear groups", k)


@pytest.mark.parametrize("n", [40, 300, 2500])
@pytest.mark.parametrize("d", [1, 2, 3, 20])
def test_uniform_noise_has_no_clear_groups(tmp_path, n, d):
    choice = choice_for(np.random.default_rng([n, d]).random((n, d)), tmp_path)
    assert choice.verdict == "no clear groups" and choice.reason.startswith("No clear groups")


def test_one_stretched_cloud_has_no_clear_groups(tmp_path):
    rng = np.random.default_rng(0)
    cloud = rng.normal(size=(1000, 4)) @ rng.normal(size=(4, 4))
    assert choice_for(cloud, tmp_path).verdict == "no clear groups"


def test_unrelated_categories_and_ratings_have_no_clear_groups(tmp_path):
    rng = np.random.default_rng(0)
    table = {name: rng.integers(1, 6, 800) for name in ("taste", "speed")}
    table |= {"shop": rng.choice(["web", "store", "phone"], 800), "age": rng.uniform(20, 70, 800)}
    found = segmented(write_csv(tmp_path / "t.csv", table))
    assert found.choice.verdict == "no clear groups"
    assert any("no clear groups" in warning for warning in found.labelling.warnings)


def test_heavy_rows_are_not_groups_of_their_own(tmp_path):
    x, y, weights = np.random.default_rng(0).random((3, 60))
    path = write_csv(tmp_path / "t.csv", {"x": x, "y": y, "people": 1e4 * weights})
    assert segmented(path, weight="people").choice.verdict == "no clear groups"
    path = write_csv(
        tmp_path / "t.csv", {"x": x + 4 * (np.arange(60) % 3), "people": 1e4 * weights}
    )
    assert segmented(path, weight="people").choice.k == 3


def test_a_few_outliers_are_not_a_group(tmp_path):
    rng = np.random.default_rng(0)
    blobs = rng.normal(size=(900, 2)) + 9 * np.eye(3, 2).repeat(300, axis=0)
    assert choice_for(np.vstack([blobs, [[150, 150], [151, 150]]]), tmp_path).k == 4


def test_mixed_columns_give_their_five_kinds_and_say_what_was_sampled(tmp_path):
    table, kinds = customers(10_000, n_numbers=12, n_categories=4)
    found = segmented(write_csv(tmp_path / "t.csv", table))
    assert found.choice.k == 5
    assert metrics.adjusted_rand_score(found.labelling.labels, kinds) > 0.98
    assert "sample of 2,000 of the 10,000 rows" in found.choice.sampling


def test_the_scores_of_a_small_table_are_those_of_scikit_learn(tmp_path):
    found = segmented(write_csv(tmp_path / "t.csv", customers(300)[0]))
    points, labels = found.encoded.points, found.labelling.labels
    (trial,) = (trial for trial in found.choice.trials if trial.k == found.choice.k)
    assert found.choice.sampling == ""
    assert trial.inertia * 300 == pytest.approx(found.inertia)
    assert trial.silhouette == pytest.approx(metrics.silhouette_score(points, labels))
    assert trial.davies_bouldin == pytest.approx(metrics.davies_bouldin_score(points, labels))
    assert trial.calinski_harabasz == pytest.approx(metrics.calinski_harabasz_score(points, labels))
    assert trial.stability > 0.95


@pytest.mark.parametrize(
    ("values", "k"),
    [
        ([3], 1),
        ([3, 3, 3], 1),
        ([0, 9], 1),
        ([0, 0, 9], 2),
        ([0, 0, 0, 1, 1], 2),
        ([0, 1, 2, 50, 51, 52], 2),
    ],
)
def test_tiny_tables_get_an_answer(tmp_path, values, k):
    assert choice_for(np.array(values, float)[:, None], tmp_path).k == k


@pytest.mark.parametrize(
    ("name", "k"), [("unbalance", 8), ("twodiamonds", 2), ("wingnut", 2), ("engytime", 2)]
)
def test_groups_that_touch_or_differ_in_size_are_found(data, name, k):
    choice = segmented(data / "labelled" / f"{name}.csv", describe=["label"]).choice
    assert choice.k == k and choice.verdict != "no clear groups"


def test_a_narrow_gap_parts_two_groups(tmp_path):
    points = np.random.default_rng(0).random((1500, 2)) * [2, 1]
    choice = choice_for(points[np.abs(points[:, 0] - 1) > 0.06], tmp_path)
    assert choice.k == 2 and choice.verdict != "no clear groups"


@pytest.mark.parametrize("shape", ["skewed", "skewed in five columns", "triangle", "whole numbers"])
def test_one_cloud_of_any_shape_has_no_clear_groups(tmp_path, shape):
    rng = np.random.default_rng(0)
    square = rng.random((3000, 2))
    clouds = {
        "skewed": rng.exponential(size=(1500, 2)),
        "skewed in five columns": rng.exponential(size=(1500, 5)),
        "triangle": square[square.sum(axis=1) < 1],
        "whole numbers": np.floor(20 * square[:, :1]),
    }
    assert choice_for(clouds[shape], tmp_path).verdict == "no clear groups"


def test_a_tight_group_beside_a_diffuse_one_is_found_and_the_figures_agree(tmp_path):
    rng = np.random.default_rng(0)
    points = np.vstack([rng.normal(0, 0.3, (460, 9)), rng.normal(2, 1, (240, 9))])
    np.save(tmp_path / "points.npy", points)
    found = segmented(tmp_path / "points.npy")
    assert (found.choice.k, found.choice.verdict) == (2, "clear groups")
    score = metrics.silhouette_score(points, found.labelling.labels)
    assert f"silhouette is {score:.2f} " in found.choice.reason


def test_two_camps_of_ratings_are_two_and_not_a_lump_for_each_answer(tmp_path):
    rng = np.random.default_rng(0)
    camps = np.arange(40) % 2
    table = {name: 1 + 3 * camps + rng.integers(2, size=40) for name in ("a", "b", "c", "d")}
    assert segmented(write_csv(tmp_path / "t.csv", table)).choice.k == 2


def test_the_default_beats_the_plain_recipe_on_tables_with_known_classes(data):
    ours, best, plain = np.mean(
        [class_agreements(path) for path in sorted(data.glob("classes/*.csv"))], axis=0
    )
    assert ours >= plain and best >= 1.07 * plain
