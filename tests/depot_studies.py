"""Studies from the texts of their tables, through the tasks that the page and the command call."""

import io

import pandas as pd

from centroidal.depots import task as depots
from centroidal.tables import task as source
from centroidal.work import finish

TABLES = ("existing", "candidates", "matrix")


def with_files(folder, options):
    for name in set(TABLES) & set(options):
        (path := folder / f"{name}.csv").write_text(options[name], encoding="utf-8")
        options[name] = path
    return options


def studied(folder, text, **options):
    (path := folder / "customers.csv").write_text(text, encoding="utf-8")
    finish(source.load.run({"file": path}, state := {}))
    finish(depots.load.run(with_files(folder, options), state))
    return state


def planned(state, **rules):
    return finish(depots.plan.run(rules, state))


def saved(state, kind, **options):
    return bytes(finish(depots.export.run({"kind": kind, **options}, state)))


def exported(state, **rules):
    if rules:
        planned(state, **rules)
    return pd.read_csv(io.BytesIO(saved(state, "csv")))


def reopened(folder, content, **options):
    (path := folder / "plan.json").write_bytes(content)
    shown = finish(depots.reopen.run({"file": path, **with_files(folder, options)}, state := {}))
    return state, shown
