"""The Learn view's responsiveness, and the four comparisons against scikit-learn."""

import sys
import tracemalloc
import warnings

import harness
import numpy as np
from sklearn import cluster, mixture
from sklearn.metrics import adjusted_rand_score

from centroidal.comparisons.dbscan import dbscan
from centroidal.comparisons.methods import compare
from centroidal.learn.experiment import Experiment
from centroidal.work import finish

# From the control's input event until the frame that shows the new run has been painted.
RESPONSE = """async ([name, values]) => {
    const input = document.querySelector(`.learn-bench [name=${name}]`);
    const figure = document.querySelector(".learn-figure");
    const times = [];
    for (const value of values) {
        const start = performance.now();
        input.value = value;
        input.dispatchEvent(new Event("input"));
        await new Promise((done) => new MutationObserver((_, observer) => {
            if (figure.dataset.state === "done") done(observer.disconnect());
        }).observe(figure, { attributes: true }));
        await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
        times.push(performance.now() - start);
    }
    return times;
}"""
FRAME_GAPS = """async (milliseconds) => {
    document.querySelector(".player-toggle").click();
    const stamps = [await new Promise(requestAnimationFrame)];
    while (stamps.at(-1) - stamps[0] < milliseconds) {
        stamps.push(await new Promise(requestAnimationFrame));
    }
    return stamps.slice(1).map((stamp, i) => stamp - stamps[i]);
}"""


def show(page, query):
    page.evaluate(
        """(hash) => new Promise((done) => {
            addEventListener("hashchange", done, { once: true });
            location.hash = hash;
        })""",
        f"#learn?v=1&{query}",
    )
    page.wait_for_selector("html[data-work=idle]")


def responses(page):
    for n, query in [
        (1000, ""),
        (1000, "k=12&groups=12"),
        (1000, "shape=uniform&k=9"),
        (1000, "start=k-means%2B%2B&escape=true"),
        (1000, "method=elkan"),
        (1000, "method=mini-batch"),
        (1000, "center=medoid"),
        (10_000, ""),
        (20_000, ""),
    ]:
        show(page, f"n={n}&{query}")
        times = page.evaluate(RESPONSE, ["outliers", list(range(1, 13 if n == 1000 else 5))])
        case = query.replace("%2B", "+").replace("&", ", ") or "defaults"
        yield f"{n:,}", case, f"{np.median(times):.0f} ms", f"{max(times):.0f} ms"


def frame_rates(page):
    for n in (300, 20_000):
        show(page, f"n={n}&run=6&spread=0.4")
        page.get_by_role("slider", name="Position in the run").press("Home")
        gaps = np.array(page.evaluate(FRAME_GAPS, 4000))
        late = f"{(gaps > 25).sum()} of {len(gaps)}"
        yield f"{n:,}", f"{1000 / gaps.mean():.1f}", late, f"{gaps.max():.0f} ms"


def panels(runtime):
    for name in ("starts", "centers", "methods", "k"):
        times = [
            harness.timed(lambda: runtime.call("learn.panel", {"panel": name, "n": n}), 2, 0.5)
            for n in (300, 3000)
        ]
        yield name, *(harness.duration(timing.seconds) for timing in times)


def in_the_page():
    with harness.site() as site:
        page = site.app("learn")
        columns = ["points", "settings", "median", "slowest"]
        note = (
            "From moving the outliers slider until the new run is painted. Target: 100 ms at 1,000."
        )
        harness.table("Learn: response to a control", columns, responses(page), note)
        columns = ["points", "frames a second", "frames over 25 ms", "longest frame"]
        note = "Four seconds of playing, drawn without a GPU. Target: 60 at 20,000."
        harness.table("Learn: animation", columns, frame_rates(page), note)
        print(f"\nPython's heap after these: {harness.heap_mib(page):.0f} MiB.")
        page.close()
        if "--responses" in sys.argv:
            return
        runtime = site.runtime()
        harness.table(
            "Learn: panels in the browser", ["panel", "300 points", "3,000"], panels(runtime)
        )
        if harness.FULL:
            seconds = harness.timed(lambda: runtime.call("learn.findings"), 1).seconds
            print(f"\nAll published findings, in the browser: {harness.duration(seconds)}.")


def peer(method, points, k):
    if method == "mixture":
        return mixture.GaussianMixture(k, tol=1e-4, max_iter=200, random_state=0)
    if method == "dbscan":
        return cluster.DBSCAN(finish(dbscan(points)).radius, n_jobs=-1)
    if method == "ward":
        return cluster.AgglomerativeClustering(k)
    return cluster.SpectralClustering(k, affinity="nearest_neighbors", n_jobs=-1, random_state=0)


def comparison(method, n, noise):
    points = Experiment(n=n, spread=0.25, noise=noise, seed=n).points
    points[:, 2:] *= 0.3
    model = peer(method, points, 5)
    contenders = {
        "ours": lambda: finish(compare(method, points, 5)),
        "theirs": lambda: model.fit_predict(points),
    }
    ours, theirs = harness.side_by_side(contenders, budget=0.5).values()
    tracemalloc.start()
    contenders["ours"]()
    peak = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    return (
        method,
        f"{n:,} x {noise + 2}",
        harness.duration(ours.seconds),
        harness.duration(theirs.seconds),
        harness.ratio(theirs.seconds, ours.seconds),
        f"{adjusted_rand_score(ours.result, theirs.result):.3f}",
        f"{peak:.1f}",
    )


def comparisons():
    warnings.filterwarnings("ignore", "Graph is not fully connected")
    sizes = {"mixture": 50_000, "dbscan": 50_000, "ward": 7000, "spectral": 7000}
    for method, n in sizes.items():
        finish(compare(method, Experiment().points, 5))
        for rows, noise in ((n // 10, 0), (n, 0), (n // 3, 10)):
            yield comparison(method, rows, noise)


if __name__ == "__main__":
    if "--comparisons" not in sys.argv:
        in_the_page()
    if "--responses" not in sys.argv:
        columns = [
            "method",
            "rows x columns",
            "ours",
            "scikit-learn",
            "ratio",
            "agreement",
            "our MiB",
        ]
        note = "Natively, k = 5. Agreement is adjusted Rand. DBSCAN's peer is given our radius."
        harness.table("Comparison methods", columns, comparisons(), note)
