"""Mixed-integer programs, solved by HiGHS: `highspy` natively, and npm's `highs` in the page."""

from typing import Any, Literal, NamedTuple

import numpy as np

from centroidal.support.compiler.target import IN_PYODIDE

# From HiGHS's enumerations.
_OPTIMAL, _NONE_EXISTS, _FEASIBLE = 7, (8, 9, 11), 2
_BY_COLUMN, _MINIMISE = 1, 1


class Model(NamedTuple):
    """Minimise `costs @ x`. The constraint matrix is given as triplets, with no place repeated."""

    costs: np.ndarray
    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    row_lower: np.ndarray
    row_upper: np.ndarray
    integer: np.ndarray | bool
    upper: np.ndarray | float = 1.0
    lower: np.ndarray | float = 0.0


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


def solve(
    model: Model, node_limit: int = 10_000, gap: float = 1e-9, cutoff: float = np.inf
) -> Answer:
    """Stop within `gap` of the optimum, or at `node_limit`. Costs above `cutoff` are not sought."""
    count, order = len(model.costs), np.lexsort((model.rows, model.columns))
    starts = np.searchsorted(model.columns[order], np.arange(count + 1))
    bounds = (np.broadcast_to(limit, count) for limit in (model.lower, model.upper))
    reals = (model.costs, *bounds, model.row_lower, model.row_upper, model.values[order])
    wholes = (starts, model.rows[order], np.broadcast_to(model.integer, count))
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
    # In a thread of its own, so that this one can take a Ctrl-C and stop it.
    solver.HandleUserInterrupt = True
    thread = solver.startSolve()
    try:
        solver.wait()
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
