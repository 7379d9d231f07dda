"""The cheapest one-to-one matching, by shortest augmenting paths (the Hungarian method)."""

import numpy as np


def cheapest_matching(costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Ascending rows of the finite matrix `costs`, and the column matched to each.

    Where the sides differ in size, every member of the shorter one is matched.
    """
    n_rows, n_columns = costs.shape
    if n_rows > n_columns:
        columns, rows = cheapest_matching(costs.T)
        order = np.argsort(rows, kind="stable")
        return rows[order], columns[order]

    row_price, column_price = np.zeros(n_rows), np.zeros(n_columns)
    row_of = np.full(n_columns, -1, np.intp)
    column_of = np.full(n_rows, -1, np.intp)
    for first in range(n_rows):
        length = np.full(n_columns, np.inf)
        came_from = np.zeros(n_columns, np.intp)
        settled = np.zeros(n_columns, bool)
        row, reached = first, 0.0
        while row >= 0:
            offered = reached + costs[row] - row_price[row] - column_price
            shorter = (offered < length) & ~settled
            length[shorter], came_from[shorter] = offered[shorter], row
            column = int(np.argmin(np.where(settled, np.inf, length)))
            settled[column], reached, row = True, length[column], row_of[column]

        # New prices keep every reduced cost non-negative, which the next search relies on.
        settled[column] = False
        row_price[first] += reached
        row_price[row_of[settled]] += reached - length[settled]
        column_price[settled] -= reached - length[settled]
        while column >= 0:
            row = came_from[column]
            row_of[column] = row
            column_of[row], column = column, column_of[row]
    return np.arange(n_rows), column_of
