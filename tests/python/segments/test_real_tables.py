"""Files as their publishers saved them, with every option at its default."""

import pandas as pd
import pytest

from centroidal.segments.exporting.sql import model_sql
from segmenting import REAL_TABLES, labels_in_sqlite, scored, segmented


def as_stored(path):
    """The columns as pandas would put them into a database, knowing nothing of our reader."""
    if path.suffix == ".xlsx":
        frame = pd.read_excel(path, engine="calamine")
    else:
        separator = ";" if path.stem in ("AirQualityUCI", "marketing_campaign") else ","
        frame = pd.read_csv(path, sep=separator, decimal="," if separator == ";" else ".")
    frame = frame.dropna(how="all").select_dtypes(exclude="datetime").astype(object)
    return frame.where(frame.notna(), None).to_dict("list")


@pytest.mark.parametrize(("name", "n_rows"), REAL_TABLES.items())
def test_the_model_and_its_sql_give_the_training_labels(data, tmp_path, name, n_rows):
    path = data / "real" / name
    found = segmented(path)
    labels = found.labelling.labels.tolist()
    assert found.summary()["n_rows"] == n_rows and len(set(labels)) > 1
    assert scored(found.model, path, tmp_path).labels.tolist() == labels
    if found.prepared:
        expression = model_sql(found.model, found.labelling.table)
        assert labels_in_sqlite(expression, as_stored(path)) == labels


def test_customers_are_scored_from_their_transactions(data, tmp_path):
    path = data / "real" / "online-retail-year-slice.csv"
    found = segmented(path, recipe="rfm", k=4)
    assert found.columns == ("Recency", "Frequency", "Monetary")
    assert found.summary()["n_rows"] == pd.read_csv(path).CustomerID.nunique()
    assert scored(found.model, path, tmp_path).labels.tolist() == found.labelling.labels.tolist()
