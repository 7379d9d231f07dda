import json

import numpy as np
import pytest

from centroidal import InputError, load_model
from segmenting import customers, scored, segmented, write_csv


@pytest.fixture
def path(tmp_path):
    return write_csv(tmp_path / "t.csv", customers(500)[0])


def test_a_merge_and_a_split_move_no_other_row_and_the_model_follows(path, tmp_path):
    before = segmented(path, k=4).labelling.labels
    merged = segmented(path, k=4, edits=["merge 2 0"]).labelling.labels
    assert merged.tolist() == np.array([0, 1, 0, 2])[before].tolist()
    found = segmented(path, k=4, edits=["merge 2 0", "split 1"])
    labels = found.labelling.labels
    assert np.where(labels == 3, 1, labels).tolist() == merged.tolist() and (labels == 3).any()
    assert len(set(found.labelling.names)) == len(found.cards) == 4
    again = scored(found.model, path, tmp_path)
    assert again.labels.tolist() == labels.tolist()
    assert again.distances.tolist() == found.labelling.distances.tolist()
    means = np.array([found.encoded.points[labels == j].mean(axis=0) for j in range(4)])
    assert found.inertia == pytest.approx(
        ((found.encoded.points - means[labels]) ** 2).sum(), rel=1e-3
    )

    model = json.loads((tmp_path / "model.json").read_text())
    model["edits"][0]["other"] = 9
    (tmp_path / "model.json").write_text(json.dumps(model))
    with pytest.raises(InputError, match="damaged"):
        load_model(tmp_path / "model.json")


@pytest.mark.parametrize("edit", ["merge 1 1", "merge 0 4", "split 4", "join 0 1", "split"])
def test_an_impossible_edit_is_refused(path, edit):
    with pytest.raises(InputError, match="run from 0 to 3"):
        segmented(path, k=4, edits=[edit])
