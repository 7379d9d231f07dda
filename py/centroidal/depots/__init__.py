"""Depot planning: where depots should stand, and who is served by which.

Tables come in through `intake`. `planner` poses the problem and `search` picks the method; `plan`,
`statistics` and `review` measure the answer, and `exports` writes it.
"""
