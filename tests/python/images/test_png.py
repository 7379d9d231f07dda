import io

import numpy as np
import pytest
from PIL import Image

from centroidal.images.formats import png
from centroidal.work import finish


@pytest.mark.parametrize(
    ("k", "depth"), [(1, 1), (2, 1), (3, 2), (4, 2), (5, 4), (16, 4), (17, 8), (256, 8)]
)
@pytest.mark.parametrize("width", [1, 8, 13])
def test_pillow_reads_the_same_indices_at_the_smallest_depth(k, depth, width, monkeypatch):
    monkeypatch.setattr(png, "_PART_BYTES", 50)
    random = np.random.default_rng(k)
    indices = random.integers(0, k, (7, width), dtype=np.uint8)
    palette = random.integers(0, 256, (k, 4), dtype=np.uint8)
    palette[k // 2 :, 3] = 255
    content = finish(png.write_png(indices, palette))

    Image.open(io.BytesIO(content)).verify()
    image = Image.open(io.BytesIO(content))
    assert (image.mode, content[24]) == ("P", depth)
    assert np.array_equal(image, indices)
    assert np.array_equal(image.convert("RGBA"), palette[indices])
