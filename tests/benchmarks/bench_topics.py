"""Topics by meaning, the encoder against transformers.js, and t-SNE against openTSNE."""

import re
import tempfile
import time
from pathlib import Path

import harness
import numpy as np
import openTSNE
import pandas as pd
from harness import DATA, duration, ratio, table
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.neighbors import NearestNeighbors

import centroidal
from centroidal.segments.topics.embedding.encoders import USUAL_NAME, USUAL_REVISION
from centroidal.segments.topics.embedding.meaning import embed_texts
from centroidal.work import finish
from segmenting import read_csv
from tooling.bundles import bundle
from tooling.paths import BENCHMARKS, DIST

SETS = {"clinc-travel-kitchen.csv": 30, "banking77-test.csv": 77}
# Its best: texts in the order of their length, so that batches need little padding.
PEER = """async (texts) => {
    const began = performance.now(), { env, pipeline } = transformers;
    Object.assign(env, { allowRemoteModels: false, allowLocalModels: true });
    env.localModelPath = "/peer/";
    Object.assign(env.backends.onnx.wasm, { wasmPaths: `${location.origin}/ort/`, numThreads: 1 });
    const embed = await pipeline("feature-extraction", "model", { dtype: "q8", device: "wasm" });
    texts.sort((a, b) => a.length - b.length);
    for (let at = 0; at < texts.length; at += 32) {
        await embed(texts.slice(at, at + 32), { pooling: "mean", normalize: true });
    }
    return (performance.now() - began) / 1000;
}"""


def quality(folder):
    for name, k in SETS.items():
        truth = pd.read_csv(folder / name).iloc[:, 1]
        for meaning, given in ((False, None), (True, None), (True, k)):
            run = harness.timed(
                lambda: centroidal.segment(folder / name, given, meaning=meaning), 1
            )
            scores = (
                score(truth, run.result.labels)
                for score in (adjusted_rand_score, normalized_mutual_info_score)
            )
            yield (
                name,
                "meaning" if meaning else "words",
                given or f"{run.result.k}, found",
                *scores,
                duration(run.seconds),
            )


def in_the_page(folder):
    from huggingface_hub import hf_hub_download

    def serve(route):
        kind, _, name = route.request.url.partition("://")[2].partition("/")[2].partition("/")
        ort = BENCHMARKS / "node_modules/onnxruntime-web/dist"
        own = name.removeprefix("model/")
        route.fulfill(
            path=ort / name
            if kind == "ort"
            else hf_hub_download(USUAL_NAME, own, revision=USUAL_REVISION)
        )

    entry = BENCHMARKS / "node_modules/@huggingface/transformers/dist/transformers.web.js"
    script = bundle(entry, "--format=iife", "--global-name=transformers", "--log-level=error")[
        ".js"
    ]
    with harness.site() as site, tempfile.TemporaryDirectory() as scratch:
        for name, k in SETS.items():
            runtime, seconds = site.runtime(), []
            for n_threads in (1, 2):
                runtime.call("source.load", {"file": folder / name}, "topics")
                options = {"model": DIST / "encoder.zip", "n_threads": n_threads, "explain": False}
                began = time.perf_counter()
                runtime.call("table.segment", options | {"k": 1}, "topics")
                seconds.append(time.perf_counter() - began)
            runtime.call("table.segment", options | {"k": k}, "topics")
            (path := Path(scratch) / "rows.csv").write_bytes(
                runtime.call("table.export", {}, "topics")
            )
            native = centroidal.segment(folder / name, k, meaning=True).labels
            runtime.page.route(re.compile("/(peer|ort)/"), serve)
            runtime.page.add_script_tag(content=script)
            theirs = runtime.page.evaluate(PEER, pd.read_csv(folder / name).text.tolist())
            speedups = (f"{duration(each)}, {ratio(theirs, each)}" for each in seconds)
            yield (
                name,
                duration(theirs),
                *speedups,
                adjusted_rand_score(native, read_csv(path)["cluster"]),
            )


def kept_neighbours(points, places):
    """The share of each row's 10 nearest that are among its 10 nearest in the picture."""
    rows = np.arange(0, len(points), len(points) // 1500)
    before, after = (
        NearestNeighbors(n_neighbors=11).fit(each).kneighbors(each[rows])[1][:, 1:]
        for each in (points, places)
    )
    return float(np.mean([len({*a} & {*b}) for a, b in zip(before, after, strict=True)]) / 10)


def maps(folder):
    sets = {"digits": load_digits().data}
    if folder:
        texts = np.concatenate([pd.read_csv(folder / name).text for name in SETS])
        pairs = np.random.default_rng(0).choice(texts, (50_000, 2))
        sets["50,000 embeddings of two messages each"] = finish(
            embed_texts([*map(" ".join, pairs)], None, None)
        ).vectors
    centroidal.tsne(sets["digits"])  # compiles
    for name, points in sets.items():
        ours = harness.timed(lambda: centroidal.tsne(points), 1)
        theirs = harness.timed(
            lambda: np.array(openTSNE.TSNE(n_jobs=-1, random_state=0).fit(points)), 1
        )
        kept = (kept_neighbours(points, run.result) for run in (ours, theirs))
        yield (
            name,
            duration(ours.seconds),
            duration(theirs.seconds),
            ratio(theirs.seconds, ours.seconds),
            *kept,
        )


if __name__ == "__main__":
    real = DATA and DATA / "real"
    if real:
        table("Topics", ["texts", "by", "k", "adjusted Rand index", "NMI", "time"], quality(real))
        columns = [
            "texts",
            "transformers.js",
            "one worker",
            "two workers",
            "index against Python's labels",
        ]
        table(
            "The encoder in the page",
            columns,
            in_the_page(real),
            "Both start from the model's bytes.",
        )
    table(
        "t-SNE",
        ["rows", "ours", "openTSNE", "speed-up", "neighbours kept", "by openTSNE"],
        maps(real),
    )
