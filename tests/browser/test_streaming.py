import numpy as np
import pytest

import centroidal
from parity import blobs

COUNT_STREAMED = """
from centroidal.backends.files.source import FileSource
streamed, usual_start = [], FileSource.start
FileSource.start = lambda *given: streamed.append(1) or usual_start(*given)
"""


@pytest.fixture
def streaming(runtime):
    """In the worker, every file is large and comes in several blocks."""
    limits = "samples.STREAM_BYTES, samples.CHUNK_BYTES, blocks._BLOCK_ROWS"
    runtime.python(
        "from centroidal.backends.files import blocks\nfrom centroidal.tables import samples\n"
        f"usual_limits = {limits}\n{limits} = 0, 50_000, 700"
    )
    yield runtime
    runtime.python(f"{limits} = usual_limits")


@pytest.mark.parametrize("name", ["rows.npy", "rows.csv"])
@pytest.mark.parametrize("columns", [2, 9])
def test_fit_streams_a_file_to_the_answer_in_memory(streaming, tmp_path, name, columns):
    points, path = blobs(5000, columns, 4, spread=6, decimals=2), tmp_path / name
    if name.endswith(".npy"):
        np.save(path, points)
    else:
        np.savetxt(path, points, "%.2f", ",")
    streaming.put("given", {"file": path, "init": points[:5]})
    streaming.python(COUNT_STREAMED)
    labels, inertia, messages = streaming.page.evaluate("""async () => {
        const messages = [];
        const onStatus = (status) => messages.push(status.message);
        const options = { n_clusters: 5, init: given.init, onStatus };
        const found = await centroidal.fit(given.file, options);
        return [[...found.labels], found.inertia, messages];
    }""")
    expected = centroidal.fit(points, 5, init=points[:5])
    assert (labels, inertia) == (expected.labels.tolist(), expected.inertia)
    assert messages and streaming.python("FileSource.start = usual_start; len(streamed)") == 1
