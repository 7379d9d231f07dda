"""The page's workers: one against two, and against every core, through `fit` in centroidal.js."""

import harness  # isort: skip

import os

from harness import duration, ratio, table, timed_in_page

N, D, K = 200_000, 128, 256
COUNTS = sorted({1, 2, min(os.cpu_count(), 8)})
# Clouds of unit spread, around centres that lie `apart` from each other in each column.
MAKE_ROWS = f"""(apart) => {{
    let state = 1;
    const uniform = () => (state = (state * 48271) % 2147483647) / 2147483647 - 0.5;
    const centers = Float32Array.from({{ length: {K * D} }}, () => apart * uniform());
    window.rows = new Float32Array({N * D});
    for (let row = 0; row < {N}; row++) {{
        const first = Math.floor((uniform() + 0.5) * {K}) * {D};
        for (let column = 0; column < {D}; column++) {{
            const noise = 2 * (uniform() + uniform() + uniform());
            rows[row * {D} + column] = centers[first + column] + noise;
        }}
    }}
}}"""
GIVEN = f"init: rows.slice(0, {K * D}), max_iter: 20, tol: 0"
CASES = [
    ("overlapping, 20 rounds from given centres", 1, GIVEN),
    ("separate, up to 20 rounds from given centres", 8, GIVEN),
    ("separate, the default fit", 8, ""),
    *([("overlapping, the default fit", 1, "")] if harness.FULL else []),
]


def fit(options, n_threads):
    shared = f"n_features: {D}, n_clusters: {K}, device: 'cpu', n_threads: {n_threads}"
    return f"centroidal.fit(rows, {{ {shared}, {options} }}).then((found) => found.inertia)"


def rows(page):
    for number, (name, apart, options) in enumerate(CASES):
        page.evaluate(MAKE_ROWS, apart)
        if number == 0:
            page.evaluate(fit(GIVEN.replace("20", "2"), 1))
            cold = timed_in_page(page, fit(options, 2), repeats=1)
            page.evaluate(fit(options, COUNTS[-1]))
        repeats = 2 if options else 1
        times = [timed_in_page(page, fit(options, count), repeats) for count in COUNTS]
        yield [name, *map(duration, times), ratio(*times[:2])]
        if number == 0:
            others = ["-"] * (len(COUNTS) - 2)
            pair = times[0], cold
            yield ["the same, helper's start included", *map(duration, pair), *others, ratio(*pair)]


def main():
    columns = ["rows", *(f"n_threads = {count}" for count in COUNTS), "two against one"]
    with harness.site() as site:
        title = f"Workers in the page: {N:,} x {D}, k = {K}"
        table(title, columns, rows(site.runtime().page), "The whole call, with its copies.")


if __name__ == "__main__":
    main()
