"""What a plan is said to be must hold for the tables as they are."""

import pytest

from centroidal import plan_depots
from depot_studies import planned, reopened, saved, studied

CUSTOMERS = "lat,lon,demand\n50,8,20\n51,9,20\n52,10,10\n"


def test_two_more_depots_may_pay_where_one_does_not():
    corners = [(0, 1), (0.866, -0.5), (-0.866, -0.5)]
    plan = plan_depots(corners, plane=True, candidates=[*corners, (0, 0)], fixed_cost=1.4)
    assert (len(plan.depots), plan.cost) == (3, pytest.approx(4.2))


def test_a_proof_does_not_outlast_its_sites(tmp_path):
    state = studied(tmp_path, CUSTOMERS, candidates="name,lat,lon\nFar,40,0\nFurther,30,0\n")
    planned(state, k=1)
    assert reopened(tmp_path, file := saved(state, "plan"))[0]["review"].plan.gap == 0
    assert (
        reopened(tmp_path, file, candidates="name,lat,lon\nNear,51,9\n")[0]["review"].plan.gap
        is None
    )


def test_a_candidate_may_stand_in_the_town_of_a_pinned_depot(tmp_path):
    header = "name,lat,lon,capacity\n"
    tables = {"existing": f"{header}Old,51,9,10\n", "candidates": f"{header}New,51,9,100\n"}
    planned(state := studied(tmp_path, CUSTOMERS, **tables), k=2)
    assert [depot.name for depot in state["review"].plan.depots] == ["Old", "New"]
