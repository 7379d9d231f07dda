"""Mixed-integer programs, solved by HiGHS: `highspy` natively, and npm's `highs` in the page."""

import sys
import threading
from typing import Any, Literal, NamedTuple

import numpy as np

from centroidal.support.compiler.target import IN_PYODIDE

# From HiGHS's enumerations.
_OPTIMAL, _NONE_EXISTS, _FEASIBLE = 7, (8, 9, 11), 2
_BY_COLUMN, _MINIMISE = 1, 1
_POLL_SECONDS = 0.1  # on Windows, a wait without a limit takes no Ctrl-C


class Program:
    """Minimise `costs @ x`, for x from 0 to 1. Constraints are added block by block."""

    def __init__(self, costs: np.ndarray, integer: np.ndarray | bool) -> None:
        self.costs, self.integer = costs, integer
        self.entries: list[
            list[np.ndarray]
        ] = []  # rows, columns and values, with no place repeated
        self.limits = np.empty((0, 2))

    def add(self, count: int, low: Any, high: Any, *terms: tuple[Any, ...]) -> None:
        """Each term is rows within the block, columns and values, which broadcast together."""
        for term in terms:
            rows, columns, values = map(np.ravel, np.broadcast_arrays(*term))
            self.entries.append([rows + len(self.limits), columns, values])
        limits = np.column_stack([np.broadcast_to(limit, count) for limit in (low, high)])
        self.limits = np.concatenate([self.limits, limits])

    @property
    def size(self) -> int:
        return sum(len(values) for *_, values in self.entries)


class Answer(NamedTuple):
    status: Literal["optimal", "infeasible", "limit"]
    values: np.ndarray | None  # the best solution found
    bound: float  # no solution costs less


def load() -> Any:
    """The solver. The page fetches it at its first import, and then starts the task again."""
    if IN_PYODIDE:
        import highs_js

        return highs_js
    import highspy

    return highspy


def is_at_hand() -> bool:
    """False in other Pyodide pages than ours, which have no solver."""
    return not IN_PYODIDE or "centroidal.bridge" in sys.modules


def solve(
    program: Program, node_limit: int = 10_000, gap: float = 1e-9, cutoff: float = np.inf
) -> Answer:
    """Stop within `gap` of the optimum, or at `node_limit`. Costs above `cutoff` are not sought."""
    rows, columns, entries = map(np.concatenate, zip(*program.entries, strict=True))
    count, order = len(program.costs), np.lexsort((rows, columns))
    starts = np.searchsorted(columns[order], np.arange(count + 1))
    reals = (program.costs, np.zeros(count), np.ones(count), *program.limits.T, entries[order])
    wholes = (starts, rows[order], np.broadcast_to(program.integer, count))
    arrays = [np.array(part, np.float64) for part in reals]
    arrays += [np.array(part, np.int32) for part in wholes]
    options = {"output_flag": False, "mip_max_nodes": int(node_limit), "mip_rel_gap": float(gap)}
    if cutoff < np.inf:
        options["objective_bound"] = float(cutoff)
    status, values, bound = (_run_in_page if IN_PYODIDE else _run_natively)(arrays, options)
    if status in _NONE_EXISTS:
        return Answer("infeasible", None, cutoff)
    return Answer("optimal" if status == _OPTIMAL else "limit", values, min(bound, cutoff))


def _run_natively(
    arrays: list[np.ndarray], options: dict[str, Any]
) -> tuple[int, np.ndarray | None, float]:
    *vectors, values, starts, rows, integer = arrays
    solver = load().Highs()
    for name, value in options.items():
        solver.setOptionValue(name, value)
    sizes = len(integer), len(vectors[-1]), len(values)
    solver.passModel(*sizes, _BY_COLUMN, _MINIMISE, 0.0, *vectors, starts, rows, values, integer)

    def run() -> None:
        solver.run()
        solver.resetThreadScheduler(False)  # as highspy does, lest Windows deadlock

    # In a thread of its own, so that this one can take a Ctrl-C and stop it. Not highspy's
    # `startSolve`, whose locks all solvers share.
    solver.HandleUserInterrupt = True
    (thread := threading.Thread(target=run, daemon=True)).start()
    try:
        while thread.is_alive():
            thread.join(_POLL_SECONDS)
    finally:
        solver.cancelSolve()
        thread.join()
    info = solver.getInfo()
    solved = info.primal_solution_status == _FEASIBLE
    solution = np.array(solver.getSolution().col_value) if solved else None
    return int(solver.getModelStatus()), solution, info.mip_dual_bound


def _run_in_page(
    arrays: list[np.ndarray], options: dict[str, Any]
) -> tuple[int, np.ndarray | None, float]:
    from pyodide.ffi import to_js

    *vectors, values, starts, rows, integer = (array.tolist() for array in arrays)
    sizes = {"numCols": len(integer), "numRows": len(vectors[-1])}
    names = ("colCost", "colLower", "colUpper", "rowLower", "rowUpper")
    matrix = sizes | {"format": "csc", "starts": starts, "indices": rows, "values": values}
    data = sizes | dict(zip(names, vectors, strict=True), matrix=matrix, integrality=integer)
    solver = load().createModel(to_js(data))
    try:
        solver.options.set(to_js(options))
        solver.run()
        solved = solver.info.get("primal_solution_status") == _FEASIBLE
        solution = np.array(solver.getSolution().colValue.to_py()) if solved else None
        return solver.getModelStatus(), solution, float(solver.info.get("mip_dual_bound"))
    finally:
        solver.dispose()
