"""What households buy out of town depends on what the town sells."""

import numpy as np
import pytest

from city_sim.core.names import Sector
from city_sim.economy.households.money import shopping
from tests.economy.scene import scene
from tests.helpers import event, flow_usd, town


def first_month(*purposes, **overrides):
    results = town(params__households__range_per_company=1, **overrides).run(1)
    return [flow_usd(results, purpose, payer="households")[0] for purpose in purposes]


def test_money_goes_out_of_town_only_for_what_no_local_company_sells():
    assert first_month("out_of_town_spending") == [0]
    no_shops = [event("2027-01-01", "close_companies", sector="G", jobs=999)]
    away, ordinary = first_month("out_of_town_spending", "shopping", events=no_shops)
    assert away / ordinary == pytest.approx(0.28 * 0.55 / 0.25, rel=0.001)


def test_specialist_spending_can_go_on_services():
    weights = {"G": 0, "I": 0, "K": 0, "N": 1, "R": 0}
    services, goods = first_month(
        "private_services",
        "shopping",
        params__households__specialist_spending_by_sector=weights,
        params__economy__high_net_worth_expenses=0,
    )
    assert services / goods == pytest.approx(0.28 / 0.25, rel=0.001)


@pytest.mark.parametrize(("shops", "carried"), [(0, 0), (1, 0.25), (2, 0.4375)])
def test_each_company_widens_its_trades_range(shops, carried):
    here = scene()
    companies = here.town.companies.rows
    companies["open"][np.flatnonzero(companies["sector"] == Sector.G)[shops:]] = False
    assert shopping.range_on_sale(here.town)[Sector.G] == pytest.approx(carried)
