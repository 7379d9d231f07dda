"""Our wheel in a page that knows nothing of Centroidal, as JupyterLite and marimo are."""

import json
import re
import shutil

import centroidal
from parity import blobs
from tooling.driving.driver import SUB_PATH, served
from tooling.paths import DIST, ROOT
from tooling.runtime import wheels
from tooling.runtime.archives import PYODIDE


def test_the_documented_example_runs_in_stock_pyodide(site, new_page, watch, tmp_path):
    shutil.copytree(PYODIDE, tmp_path, dirs_exist_ok=True)
    needed = [wheels.wheel(wheels.BUILT_IN[0]), wheels.wheel(wheels.ON_DEMAND["micropip"])]
    for path in needed:
        shutil.copy(path, tmp_path)
    manual = (ROOT / "docs/embedding.md").read_text(encoding="utf-8")
    [example] = re.findall(r"```py\n(.*?)```", manual, re.DOTALL)
    [wheel] = (DIST / "wheels").iterdir()
    assert wheel.name in example
    points = blobs(2000, 3, 5, spread=4)

    with served(tmp_path) as stock:
        watch.origins.append(stock.removesuffix(SUB_PATH) + "/")
        page = new_page()
        page.goto(stock.replace(SUB_PATH, "/blank.html"))
        start = """async ([folder, packages]) => {
            const { loadPyodide } = await import(`${folder}pyodide.mjs`);
            window.pyodide = await loadPyodide({ packages });
        }"""
        page.evaluate(start, [stock, [stock + path.name for path in needed]])
        run = "code => pyodide.runPythonAsync(code)"
        page.evaluate(run, example.replace("https://example.org/centroidal/", site))
        fit = f"centroidal.fit({points.tolist()}, n_clusters=5).labels.tolist()"
        labels = json.loads(page.evaluate(run, f"str({fit})"))
    assert labels == centroidal.fit(points, n_clusters=5).labels.tolist()
