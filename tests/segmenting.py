"""What the tests and benchmarks of table segmentation share."""

import csv
import sqlite3
from contextlib import closing
from functools import partial

import numpy as np

from centroidal.segments import options as plan
from centroidal.segments.exporting.model_file import model_json, read_model
from centroidal.segments.model import predict
from centroidal.segments.recipes.choice import follow_recipe
from centroidal.support.options import check_options
from centroidal.tables.read import read_table
from centroidal.work import finish

# The files under real/ in the public data, and how many of their rows can be clustered.
REAL_TABLES = {
    "AirQualityUCI.csv": 8991,
    "Mall_Customers.csv": 200,
    "Wholesale customers data.csv": 440,
    "banking77-test.csv": 3080,
    "de-cities.csv": 603,
    "marketing_campaign.csv": 2240,
    "marketing_campaign.xlsx": 2240,
    "online-retail-2010-12-01.csv": 3108,
    "online-retail-year-slice.csv": 28362,
    "penguins.csv": 342,
    "penguins_raw.csv": 342,
    "us-cities-top-1k.csv": 1000,
    "worldcities.csv": 26562,
}


def write_csv(path, columns, **dialect):
    with path.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream, **dialect)
        writer.writerow(columns)
        writer.writerows(zip(*columns.values(), strict=True))
    return path


def read_csv(path):
    """Each column's cells, by name."""
    with path.open(newline="", encoding="utf-8-sig") as stream:
        header = stream.readline()
        stream.seek(0)
        names, *rows = csv.reader(stream, delimiter=max(",;\t", key=header.count))
    return dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))


def segmented(path, **options):
    table = finish(read_table(path))
    return finish(follow_recipe(table, check_options(plan.OPTIONS, options)))


def scored(model, path, folder):
    """By way of the model's file."""
    (folder / "model.json").write_bytes(model_json(model))
    return finish(predict(read_model(folder / "model.json"), finish(read_table(path))))


def labels_in_sqlite(expression, columns):
    """Cells keep the types that they have in `columns`. NULL is -1."""
    names = ", ".join('"' + name.replace('"', '""') + '"' for name in columns)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE my_table ({names})")
        rows = zip(*columns.values(), strict=True)
        database.executemany(f"INSERT INTO my_table VALUES ({', '.join('?' * len(columns))})", rows)
        query = f"SELECT {expression} AS cluster FROM my_table ORDER BY rowid"
        return [-1 if label is None else label for (label,) in database.execute(query)]


def customers(n_rows, seed=0, n_numbers=4, n_categories=2):
    """Five kinds of customer in mixed columns with a few blanks, and each row's kind."""
    design, rng = np.random.default_rng(5), np.random.default_rng(seed)
    kinds = rng.choice(5, n_rows, p=[0.3, 0.25, 0.2, 0.15, 0.1])
    columns = {"Customer ID": [f"C{seed}{row:07}" for row in range(n_rows)]}
    for index in range(n_numbers):
        scores = 2 * design.permutation(5)[kinds] + rng.normal(0, 0.25 * n_numbers**0.5, n_rows)
        values = np.round(20 * np.exp(scores / 2) if index % 4 == 0 else 50 + 5 * scores, 2)
        name = f"{'Spend' if index % 4 == 0 else 'Score'} {index}"
        columns[name] = values.tolist()
        for row in np.flatnonzero(rng.random(n_rows) < 0.01 * (index == 1)):
            columns[name][row] = None
    for index in range(n_categories):
        levels = np.array(["North", "South", "East", "West", "Abroad"][: 2 + (index + 1) % 4])
        usual, other = design.integers(len(levels), size=5), rng.integers(len(levels), size=n_rows)
        codes = np.where(rng.random(n_rows) < 0.7, usual[kinds], other)
        columns[f"Region {index}"] = levels[codes].tolist()
    return columns, kinds


def plain_recipe(frame):
    """Standardise, ten starts for each k from 2 to 10, and the best silhouette."""
    from pandas import get_dummies
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    numbers = get_dummies(frame, dtype=float)
    points = ((numbers - numbers.mean()) / numbers.std()).fillna(0).to_numpy()
    cuts = [KMeans(k, n_init=10, random_state=0).fit_predict(points) for k in range(2, 11)]
    return max(cuts, key=lambda labels: silhouette_score(points, labels))


def class_agreements(path):
    """With the column `label`: of our default, of our best alternative, and of the plain recipe."""
    from pandas import read_csv as read_frame
    from sklearn.metrics import adjusted_rand_score

    found, frame = segmented(path), read_frame(path)
    assert "label" not in found.columns
    score = partial(adjusted_rand_score, frame.pop("label"))
    others = [segmented(path, k=k).labelling.labels for k in found.choice.alternatives]
    return score(found.labelling.labels), max(map(score, others)), score(plain_recipe(frame))


def messages(n_rows, seed=0):
    """Three kinds of complaint, and each row's kind."""
    rng = np.random.default_rng(seed)
    parts = [
        (
            ("card payment", "credit card charge", "card fee"),
            ("declined", "billed twice", "refused"),
        ),
        (
            ("parcel delivery", "parcel courier", "parcel tracking"),
            ("late", "lost in the post", "delayed"),
        ),
        (
            ("password reset", "login password", "password link"),
            ("expired", "not accepted", "broken"),
        ),
    ]
    tails = [
        "today",
        "again",
        "yesterday",
        "this morning",
        "last week",
        "on monday",
        "somehow",
        "twice now",
    ]
    kinds = rng.integers(3, size=n_rows)
    texts = [
        f"{rng.choice(['The', 'My', 'Our'])} {rng.choice(parts[kind][0])} was "
        f"{rng.choice(parts[kind][1])} "
        f"{' '.join(rng.choice(tails, 2, replace=False))}"
        for kind in kinds
    ]
    return {"id": [f"T{row}" for row in range(n_rows)], "text": texts}, kinds
