"""Depot planning: where depots should stand, and who is served by which.

`inputs` makes a study, `formulation` turns it into a problem for the `solvers`, `planner` runs
them, and `outputs` describes the plan.
"""
