"""A new user's first run: from a wheel, in a new environment, with an empty home."""

import harness  # isort: skip

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from bench_image import PEER_COMMAND
from harness import duration, measured, ratio
from PIL import Image
from sklearn.datasets import load_iris, load_sample_image

from tooling.compiler.targets import this_system
from tooling.wheels import build_wheels

ROWS = "import numpy; X = numpy.random.default_rng(0).normal(size=(1000, 4))"


def races(folder):
    python, command = folder / "env/bin/python", folder / "env/bin/centroidal"
    table = harness.DATA / "real/penguins.csv" if harness.DATA else folder / "iris.csv"
    pd.DataFrame(load_iris().data).add_prefix("size ").to_csv(folder / "iris.csv", index=False)
    Image.fromarray(load_sample_image("china.jpg")).resize((1344, 896)).save(
        photo := folder / "photo.jpg"
    )
    theirs = [python, "-c", f"{ROWS}; from sklearn.cluster import KMeans; KMeans(8).fit(X)"]
    out = folder / "out.png"
    for name, ours, peer, other in [
        (
            "import and `fit`",
            [python, "-c", f"{ROWS}; import centroidal; centroidal.fit(X, 8)"],
            "scikit-learn's",
            theirs,
        ),
        (
            "import and `KMeans`",
            [python, "-c", f"{ROWS}; import centroidal; centroidal.KMeans(8).fit(X)"],
            "the same",
            theirs,
        ),
        (
            f"`cluster {table.name}`",
            [command, "cluster", table],
            "`import sklearn`",
            [python, "-c", "import sklearn"],
        ),
        (
            "`palette`, 1.2 megapixels",
            [command, "palette", photo, "-k", 16, "--out", out],
            "Pillow with libimagequant",
            [python, "-c", PEER_COMMAND, photo, out],
        ),
    ]:
        runs = []
        for _ in range(7):
            with tempfile.TemporaryDirectory() as home:
                options = {
                    "env": {"HOME": home, "PATH": os.environ["PATH"]},
                    "stderr": subprocess.DEVNULL,
                }
                runs.append([measured(each, **options).seconds for each in (ours, other)])
        own, slow = pd.DataFrame(runs).median()
        yield name, duration(own), peer, duration(slow), ratio(slow, own)


def main():
    with tempfile.TemporaryDirectory() as name:
        [wheel] = build_wheels([this_system()], folder := Path(name))
        subprocess.run([sys.executable, "-m", "venv", folder / "env"], check=True)
        subprocess.run([folder / "env/bin/pip", "install", "-q", wheel, "imagequant"], check=True)
        columns = ["first run", "time", "against", "its time", "ratio"]
        harness.table("The package", columns, races(folder), "The median of seven whole processes.")


if __name__ == "__main__":
    main()
