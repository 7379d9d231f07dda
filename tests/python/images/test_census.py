import numpy as np
import pytest

from centroidal.images import census
from centroidal.images.pixels import packed
from centroidal.support.blocks import BATCH_COST
from centroidal.work import finish


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("shape", [(1, 1), (3, 5), (61, 67)])
@pytest.mark.parametrize("run", [1, 40])
def test_counts_and_labels_agree_with_sorting(channels, shape, run, monkeypatch):
    monkeypatch.setattr(census, "_PIXEL_COST", BATCH_COST // 300)
    levels = np.random.default_rng(0).choice([0, 1, 63, 64, 254, 255], (*shape, channels))
    pixels = packed(levels.astype(np.uint8).repeat(run, axis=1))
    found = finish(census.take_census(pixels))

    colours, counts = np.unique(pixels, return_counts=True)
    order = np.argsort(found.colours)
    assert found.colours[order].tolist() == colours.tolist()
    assert found.counts[order].tolist() == counts.tolist()
    assert found.is_opaque == (pixels >> 24 == 255).all()
    labels = finish(found.spread((found.colours % 251).astype(np.uint8)))
    assert np.array_equal(labels, pixels % 251)
