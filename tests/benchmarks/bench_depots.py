"""Depot planning: quality against other methods, and time and memory in each interface."""

import harness  # isort: skip

import json
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import duration
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from centroidal import plan_depots
from centroidal.depots.geometry import EARTH
from centroidal.depots.places.gazetteer import bundled_gazetteer
from depot_references import best_service, best_with_capacities, km, sample, tight_instance
from depot_studies import exported, studied

CUSTOMERS, DEMAND = sample()
CAPACITY = round(1.05 * DEMAND.sum() / 10)
WORLD = harness.DATA and harness.DATA / "real" / "worldcities.csv"


def scattered(n):
    """Delivery points around the sample's places."""
    rng = np.random.default_rng(n)
    places = CUSTOMERS[rng.integers(len(CUSTOMERS), size=n)] + rng.normal(0, 0.05, (n, 2))
    return places.round(5), rng.integers(1, 20, n)


def center_of_gravity(customers, demand, k):
    means = KMeans(k, n_init=10, random_state=0).fit(EARTH.embed(customers), None, demand)
    return km(customers, EARTH.coordinates(means.cluster_centers_)).min(axis=1) @ demand


def alternation(customers, demand, k, starts=10):
    """Cooper's method with Weiszfeld's steps, from k-means++ starts: the usual recipe, in NumPy."""
    points, best = EARTH.embed(customers), np.inf
    for seed in range(starts):
        start = KMeans(k, n_init=1, max_iter=1, random_state=seed).fit(points, None, demand)
        places, cost = start.cluster_centers_, np.inf
        for _ in range(100):
            places = EARTH.project(places)
            labels = (points @ places.T).argmax(axis=1)
            chords = np.linalg.norm(points - places[labels], axis=1)
            before, cost = cost, 2 * np.arcsin(chords / 2) @ demand * EARTH.radius
            if cost > before * (1 - 1e-5):
                break
            pulls = demand / np.maximum(chords, 1e-9)
            places = np.column_stack([np.bincount(labels, pulls * x, k) for x in points.T])
        best = min(best, cost)
    return best


def free_sites():
    cases = {"6,000 German places": (CUSTOMERS, DEMAND, 10)}
    for name, k in (("us-cities-top-1k", 30), ("worldcities", 20)) if harness.DATA else ():
        table = pd.read_csv(harness.DATA / "real" / f"{name}.csv").rename(columns=str.lower)
        table = table.rename(columns={"lng": "lon"}).dropna(subset="population")
        cases[name] = table[["lat", "lon"]].to_numpy(), table["population"].to_numpy(float), k
    for name, (customers, demand, k) in cases.items():
        given = customers, demand, k
        ours, *others = harness.side_by_side(
            {
                "ours": lambda g=given: plan_depots(g[0], g[2], demand=g[1]).total_distance,
                "means": lambda g=given: center_of_gravity(*g),
                "cooper": lambda g=given: alternation(*g),
            },
            budget=0.6,
        ).values()
        behind = (f"{duration(t.seconds)}, {t.result / ours.result - 1:+.2%}" for t in others)
        yield name, k, duration(ours.seconds), *behind


def against_highs():
    gaps, seconds, fits, bounded = [], np.zeros(2), 0, 0
    seeds = range(100, 160) if harness.FULL else [seed for seed in range(100, 116) if seed % 4 < 3]
    for seed in seeds:
        points, demand, k, capacity = tight_instance(seed, 26)
        options = {"demand": demand, "plane": True, "capacity": capacity, "sites": "customers"}
        start = time.perf_counter()
        best = best_with_capacities(cdist(points, points), demand, capacity, k)
        middle = time.perf_counter()
        if best is not None:
            plan = plan_depots(points, k, **options)
            seconds += time.perf_counter() - middle, middle - start
            gaps.append(max(plan.cost / best - 1, 0))
            fits += np.bincount(plan.labels, demand).max() <= capacity
            bounded += plan.lower_bound <= best * (1 + 1e-9)
    worst = f"{np.mean(gaps):.3%}", f"{max(gaps):.3%}"
    yield len(gaps), fits, bounded, *worst, *map(duration, seconds)


def jobs(folder):
    """A name, a file, the column of demand, and rules."""

    def file(name, places, demand):
        table = {"lat": places[:, 0], "lon": places[:, 1], "demand": demand}
        pd.DataFrame(table).to_csv(folder / name, index=False)
        return folder / name

    german, listed = file("german.csv", CUSTOMERS, DEMAND), {"k": 10, "sites": "customers"}
    if WORLD:
        yield "worldcities.csv, k=20", WORLD, "population", {"k": 20}
    yield "6,000, k=10, capacities", german, "demand", {"k": 10, "capacity": CAPACITY}
    yield "6,000, k=10, at customers", german, "demand", listed
    if harness.FULL:
        yield "6,000, k=10, both", german, "demand", listed | {"capacity": CAPACITY}
        yield "6,000, 95 % within 100 km", german, "demand", {"cover": 95, "within": 100}
    for n in 20_000, 200_000:
        yield f"{n:,}, k=10", (large := file(f"{n}.csv", *scattered(n))), "demand", {"k": 10}
    if harness.FULL:
        yield "200,000, k=10, capacities", large, "demand", {"k": 10, "capacity": 205_000}
        yield "200,000, k=10, at customers", large, "demand", listed


def in_the_command(chosen):
    for name, path, weight, rules in chosen:
        flags = [
            part for key, value in rules.items() for part in (f"-{'-' * (key != 'k')}{key}", value)
        ]
        command = [*harness.CENTROIDAL, "depots", path, "--weight", weight, *flags, "--json"]
        usage = harness.measured(command)
        gap = json.loads(usage.output).get("gap")
        yield (
            name,
            duration(usage.seconds),
            f"{usage.peak_mib:.0f}",
            "" if gap is None else f"{gap:.3%}",
        )


# Both are timed within the page: until the figures are of the new plan, and until it is final.
_WATCH = """() => {
    const marks = (window.marks = {});
    const last = document.querySelector(".depots-headline");
    document.addEventListener("change", () => { marks.start = performance.now() }, true);
    new MutationObserver(() => {
        const panel = document.querySelector(".depots-headline");
        if (!panel || panel === last) return;
        marks.shown ??= performance.now();
        if (!panel.closest(".outcome").querySelector(".outcome-mark"))
            marks.done ??= performance.now();
    }).observe(document.querySelector("main"), { childList: true, subtree: true });
}"""


_WATCH_PLACING = """() => {
    window.placing = {};
    document.addEventListener("change", () => placing.start = performance.now(), true);
    new MutationObserver(() => {
        const text = document.querySelector(".view[data-view=depots]").textContent;
        if (text.includes("the one country that fits")) placing.placed ??= performance.now();
        if (text.includes("for 100,000 customers")) placing.shown ??= performance.now();
    }).observe(document.querySelector("main"), { childList: true, subtree: true });
}"""


def in_the_page(site, chosen, folder):
    page, tiny = site.app("depots"), folder / "tiny.csv"
    tiny.write_text("lat,lon\n" + "\n".join(f"{lat},{lon}" for lat, lon in CUSTOMERS[:30]))

    def idle():
        page.wait_for_function("document.documentElement.dataset.work === 'idle'")

    for name, path, weight, rules in chosen:
        if weight != "demand":  # so that the page finds it by itself
            renamed = path.read_bytes().replace(weight.encode(), b"demand", 1)
            (path := folder / path.name).write_bytes(renamed)
        page.set_input_files("input[name=table]", tiny)
        page.get_by_text("for 30 customers").wait_for()
        count = {"count": "cover"} if "cover" in rules else {}
        link = "&".join(f"{key}={value}" for key, value in (rules | count).items())
        page.evaluate(f"location.hash = 'depots?{link}'")
        page.wait_for_timeout(100)
        idle()
        page.evaluate(_WATCH)
        with harness.longest_block(page) as longest:
            page.set_input_files("input[name=table]", path)
            page.wait_for_function("window.marks.done")
            page.wait_for_timeout(300)
        marks = page.evaluate("marks")
        times = (duration((marks[key] - marks["start"]) / 1000) for key in ("shown", "done"))
        yield name, *times, duration(longest[0]), f"{harness.heap_mib(page):.0f}"


def service_levels():
    lists = {"German places": (CUSTOMERS[::6], DEMAND[::6], 6, 120)}
    if harness.DATA:
        cities = pd.read_csv(harness.DATA / "real" / "us-cities-top-1k.csv")
        lists["US cities"] = (
            cities[["lat", "lon"]].to_numpy(),
            cities["Population"].to_numpy() / 1e3,
            4,
            800,
        )
    for name, (customers, demand, k, within) in lists.items():
        sites = customers[np.random.default_rng(0).choice(len(customers), 80, replace=False)]
        ours = partial(plan_depots, customers, demand=demand, candidates=sites, within=within)
        theirs = partial(best_service, km(sites, customers), demand, within)
        plain, most = ours(k), ours(k, goal="cover")
        share = (
            sum(demand @ (plan.distances <= within) for plan in (plain, most)) / demand.sum() / 2
        )
        for question, own, other in [
            ("most cover", {"k": k, "goal": "cover"}, {"k": k}),
            ("a share, with k", {"k": k, "cover": 100 * share}, {"k": k, "share": share}),
            (
                "a share, with fixed costs",
                {"cover": 100 * share, "fixed_cost": plain.cost / 3},
                {"share": share, "fixed": plain.cost / 3},
            ),
        ]:
            seconds, plan = harness.timed(partial(ours, **own))
            slow, (covered, cost) = harness.timed(partial(theirs, **other), 1)
            lost = 1 - demand @ (plan.distances <= within) / covered
            gaps = f"{plan.cost / cost - 1:+.2%}", f"{lost:.2%}" if "goal" in own else ""
            yield (
                name,
                question,
                *gaps,
                duration(seconds),
                duration(slow),
                harness.ratio(slow, seconds),
            )


def plans_from_names(folder):
    """Lists that have coordinates too, at which both plans are costed."""
    for name, known, columns in [
        ("us-cities-top-1k", ["lat", "lon", "Population"], ["City", "State", "Population"]),
        (
            "de-cities",
            ["lat", "lng", "population"],
            ["city", "admin_name", "country", "population"],
        ),
    ]:
        frame = pd.read_csv(harness.DATA / "real" / f"{name}.csv").dropna(subset=known)
        places, demand = frame[known[:2]].to_numpy(), frame[known[2]].to_numpy()
        state = studied(folder, frame[columns].to_csv(index=False), weight=known[2])
        for k in 5, 20:
            placed = exported(state, k=k)["depot"].notna().mean()
            ours, true = (
                km(places, np.array([depot.position for depot in plan.depots])).min(axis=1) @ demand
                for plan in (state["review"].plan, plan_depots(places, k, demand=demand))
            )
            yield name, k, f"{placed:.1%}", f"{ours / true - 1:+.2%}"


def postcodes_in_the_page(site, folder):
    """From the table, once read, to the study. The first run also unpacks the country's lists."""
    rng, countries = np.random.default_rng(0), bundled_gazetteer().countries
    for name, country, ending in (
        ("ZIP codes", "US", ""),
        ("British codes, all distinct", "GB", " {}{}{}"),
    ):
        endings = zip(
            rng.integers(10, size=100_000),
            *rng.choice(list("ABDEFGHJLN"), (2, 100_000)),
            strict=True,
        )
        codes = rng.choice(countries[country].codes.keys, 100_000)
        rows = [f"{code}{ending.format(*end)},1" for code, end in zip(codes, endings, strict=True)]
        (path := folder / f"{country}.csv").write_text("\n".join(["postcode,demand", *rows]))
        page = site.app("depots")
        page.wait_for_function("document.documentElement.dataset.work === 'idle'")
        page.evaluate(_WATCH_PLACING)
        page.set_input_files("input[name=table]", path)
        page.get_by_text("for 100,000 customers").wait_for()
        marks = page.evaluate("placing")
        yield name, *(duration((marks[key] - marks["start"]) / 1000) for key in ("placed", "shown"))
        page.close()


def main():
    plan_depots(CUSTOMERS[:40], 3, capacity=14, sites="customers")  # loads or compiles the kernels
    harness.table(
        "Free depots, from Python",
        ["customers", "k", "Centroidal", "k-means, 10 starts", "Cooper's method, 10 starts"],
        free_sites(),
        "The others' time, and how much more demand x distance their depots cost.",
    )
    harness.table(
        "Depots with capacities, against the optimum from HiGHS",
        ["instances", "feasible", "bound holds", "mean gap", "worst gap", "our time", "HiGHS"],
        against_highs(),
        "Random instances of 10 to 25 customers, with up to 10 % of room to spare.",
    )
    harness.table(
        "Service levels for 1,000 customers and 80 candidates, against the optimum from HiGHS",
        ["customers", "question", "cost", "cover lost", "our time", "HiGHS", "ratio"],
        service_levels(),
    )
    with tempfile.TemporaryDirectory() as name:
        chosen = list(jobs(folder := Path(name)))
        columns = ["customers", "time", "peak MiB", "certified gap"]
        harness.table("`centroidal depots`, whole runs", columns, in_the_command(chosen))
        if harness.DATA:
            columns = ["list", "k", "placed", "extra cost"]
            harness.table("Plans from the names of towns", columns, plans_from_names(folder))
        with harness.site() as site:
            harness.table(
                "The depot view, from dropping the file",
                ["customers", "plan drawn", "with its bound", "longest block", "heap so far, MiB"],
                in_the_page(site, chosen, folder),
            )
            harness.table(
                "100,000 postcodes in the depot view, from dropping the file",
                ["codes", "read and placed", "plan drawn"],
                postcodes_in_the_page(site, folder),
                "The first time, so with the download of the list from a local server.",
            )


if __name__ == "__main__":
    main()
