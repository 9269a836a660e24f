"""Companies' prices: how one is set, and what it does to sales, hiring and the cost of living."""

import math

import numpy as np
import polars as pl
import pytest

from city_sim import City, Company, InputError
from city_sim.core.errors import DecisionError
from city_sim.core.ledger import Holder, Purpose, pay
from city_sim.core.names import LODGING, Sector
from city_sim.core.tables import new_rows
from city_sim.economy.companies import accounts, ventures
from city_sim.economy.households.money.living_costs import basics_cents
from city_sim.economy.households.money.shopping import optional_shares
from city_sim.economy.labour.applying import earns_the_minimum
from city_sim.economy.markets import pricing, sales
from tests.economy.scene import USD, scene
from tests.helpers import assert_same_tables, event, flow_usd, sector, town

ON = {"rules": {"CompanyPrices": {}}}
LOCAL = list("FGIKLNR")
BILLS = ("rent", "power_bills")


def rule_of(city):
    return city._state.rules.by_name["CompanyPrices"]


def sellers(city, letter):
    return [each for each in city.agents_by_type[Company] if each.sector == letter]


@pytest.fixture
def shop():
    """Ten workers with the owner, who usually sell 10 x 1,000 x 0.88 units at $25: $220,000."""
    here = scene("G")
    here.rule = rule_of(town(100, **ON)).params
    company, here.site.seats = here.company, 10
    here.params.monthly_output_per_worker_by_sector[Sector.G] = 1_000
    company.paid_labour, company.wages_cents = 9, 9 * 3_150 * USD
    company.rent_cents = round(here.site.seats * here.params.rent_per_seat_usd * USD)
    company.power_kwh, company.power_due_cents = 20_000, 2_600 * USD
    company.capacity, company.demand = 10_000, 8_800
    return here


def reviewed(here, level=1.0):
    reviews, usual = new_rows(pricing.REVIEW, 1), new_rows(pricing.USUAL, 1)[0]
    reviews["level"], reviews["share_asked"] = level, 0.88
    usual.minimum_wage_usd, usual.business_power_usd_per_kwh = 1_260, 0.13
    tables = here.town.companies.rows, here.town.buildings.rows
    pricing.review_prices(reviews, np.array([here.row]), *tables, usual, here.rule, 7, here.world)
    return reviews[0]


def test_a_price_passes_on_costs_beyond_the_usual(shop):
    shop.rule.monthly_review_chance = 1
    assert not reviewed(shop).changed
    shop.company.wages_cents += 2_000 * USD
    shop.company.power_due_cents += 4_400 * USD
    shop.company.rent_cents -= 440 * USD
    review = reviewed(shop)
    assert review.wages == pytest.approx(0.75 * 2_000 * 1.145 / 220_000)
    assert (review.power, review.rent) == pytest.approx((0.75 * 0.02, -0.75 * 0.002))
    # Its rivals are still at the list price, and hold back three tenths of the rise.
    assert review.level == pytest.approx(1 + 0.7 * 0.75 * (2_290 + 4_400 - 440) / 220_000)


def test_an_oil_crisis_is_a_cost_and_a_recession_is_not(shop):
    shop.world.incidents.recession_ends = shop.town.day + 100
    assert reviewed(shop).fuel == 0
    shop.world.incidents.oil_crisis_ends = shop.town.day + 100
    assert reviewed(shop).fuel == pytest.approx(0.75 * 0.15 * 0.21)


@pytest.mark.parametrize(("asked", "lately"), [(5_800, 0.78), (11_800, 0.98)])
def test_unsold_goods_lower_a_price_and_a_queue_raises_it(shop, asked, lately):
    shop.company.demand = asked
    assert reviewed(shop).demand == pytest.approx(0.15 * 0.21 * (lately - 0.88))


def test_only_a_price_that_is_far_out_is_reviewed_at_once(shop):
    shop.rule.monthly_review_chance = 0
    assert reviewed(shop, level=1.04).level == 1.04
    assert reviewed(shop, level=1.06).level == pytest.approx(1)
    shop.company.wages_cents *= 1_000
    assert reviewed(shop).level == 4


def test_customers_weigh_price_and_goods_cost_the_same(shop):
    companies, world = shop.town.companies.rows, shop.world
    companies["open"] = False
    rows = np.flatnonzero(~companies["civic"])[:2]
    for name, values in {
        **{"open": True, "sector": Sector.G, "market": Sector.G, "price_level": (1, 2)},
        **{"capacity": 1e6, "regulars": 1e6, "sold": 0, "goods_cents": 0},
    }.items():
        companies[name][rows] = values
    world.policy.sales_tax = 0
    pricing.post_prices(rows, companies, shop.rule, world)
    ledger = shop.town.ledger
    pay(ledger, ledger.outside, ledger.tills[Sector.G], Purpose.SHOPPING, 9_000 * USD)
    sales.clear_markets(shop.town)
    # With an elasticity of 4, twice the price sells a sixteenth of the units.
    assert companies["sold"][rows] == pytest.approx([320, 20])
    assert companies["revenue_cents"][rows] == pytest.approx([8_000 * USD, 1_000 * USD], abs=1)
    assert companies["goods_cents"][rows] == pytest.approx([632_000, 39_500], abs=1)
    assert ledger.paid_cents[Holder.MARKETS, Holder.OUTSIDE, Purpose.UNMET_DEMAND] <= 2
    level = 9_000 / 340 / 25
    assert world.markets.price_level[Sector.G] == pytest.approx(level)
    online = world.params.consumer_spending.online
    shoppers = 1 / ((1 - online) / level + online)
    assert world.markets.shoppers_price_level[Sector.G] == pytest.approx(shoppers)
    assert world.markets.spending_multiple[Sector.G] == pytest.approx(shoppers**0.25)


def test_the_basics_and_the_optional_shares_follow_prices(shop):
    household, markets = shop.household, shop.world.markets
    household.adults, household.children, shop.world.policy.sales_tax = 2, 0, 0
    basics, shares = basics_cents(household, shop.home, shop.world), optional_shares(shop.town)[0]
    markets.shoppers_price_level[Sector.G], markets.spending_multiple[Sector.I] = 1.1, 1.05
    dearer = basics_cents(household, shop.home, shop.world) - basics
    assert dearer == pytest.approx(2 * (240 + 75) * 0.1 * USD, abs=1)
    assert optional_shares(shop.town)[0][Sector.I] == pytest.approx(1.05 * shares[Sector.I])


def test_hiring_and_founding_see_the_price_and_the_real_cost_of_power(shop):
    company, world, rows = shop.company, shop.world, np.array([shop.row])

    def figures():
        hope = ventures.hoped_profit_cents(Sector.G.value, 10, 1.0, 0, world)
        return np.array([accounts.worth_cents(company, world) * 1.145, hope / 10]) / USD

    usual = figures()
    company.price_level, company.power_due_cents = 1.1, 6_600 * USD  # 33 cents a kWh, and not 13
    pricing.note_power_prices(rows, shop.town.companies.rows, world)
    pricing.post_prices(rows, shop.town.companies.rows, shop.rule, world)
    assert figures() - usual == pytest.approx([1_000 * (2.50 - 1.9 * 0.20)] * 2, abs=0.02)


def test_a_higher_price_lets_a_company_hire_the_less_skilled(shop):
    company, person, world = shop.company, shop.person, shop.world
    world.policy.minimum_wage_usd, person.skill = 2_600, 0.5
    # An average worker is worth (1,000 x $25 x 0.21 - $247 of power) / 1.145, or $4,369.
    company.worth_cents = accounts.worth_cents(company, world)
    assert not earns_the_minimum(person, company, world)
    company.price_level = 1.04  # which adds $873
    company.worth_cents = accounts.worth_cents(company, world)
    assert earns_the_minimum(person, company, world)


def test_a_minimum_wage_raises_restaurants_prices_and_the_story_says_why():
    eve = town(3_000, **ON)
    eve.run(1)
    floor = eve.fork()
    floor.add_event(kind="policy", set={"minimum_wage_usd": 3_500})
    for company in sellers(floor, "I"):
        company.follow()
    calm, dear = eve.run(4), floor.run(4)
    company = sellers(floor, "I")[0]
    assert sector(dear, "I", "price_index")[-1] > 1.08 * sector(calm, "I", "price_index")[-1]
    assert set(dear.sectors_monthly.filter(sector="C")["price_index"]) == {1}
    told = company.history().events.filter(topic="price")["text"]
    assert "raised its price" in told[0]
    assert "% for wages" in told[0]
    floor.step()
    assert f"to ${company.price_usd:,.2f}:" in told[-1]


class Dear(Company):
    def sets_price_usd(self):
        return super().sets_price_usd() * (1.2 if self.sector == "G" else 1)


class Same(Company):
    def sets_price_usd(self):
        return super().sets_price_usd()


def test_a_subclass_sets_prices_and_its_mark_up_does_not_compound():
    assert_same_tables(town(**ON).run(4), town(agent_classes=[Same], **ON).run(4))
    never = {"rules": {"CompanyPrices": {"monthly_review_chance": 0, "urgent_gap": 10}}}
    results = town(agent_classes=[Dear], **never).run(3)
    assert sector(results, "G", "price_index") == pytest.approx([1, 1.2, 1.2])


def test_a_subclass_cannot_ask_any_price():
    class Free(Company):
        def sets_price_usd(self):
            return 0

    with pytest.raises(DecisionError, match=r"answered 0 in sets_price_usd\(\), not a number from"):
        town(500, agent_classes=[Free], **ON).run(1)


def test_a_set_price_holds_through_a_fork_and_a_save_until_it_is_handed_back(tmp_path):
    city = town(**ON)
    city.run(2)
    company = sellers(city, "G")[0]
    company.set_price(30)
    assert company.price_usd == 30
    twin = city.fork()
    city.save(tmp_path / "run", report=False)
    results = city.run(3)
    assert_same_tables(results, twin.run(3))
    assert_same_tables(results, City.resume(tmp_path / "run").run(3))
    prices = results.companies_monthly.filter(id=company.id)["price_index"]
    assert prices[2:].to_list() == [1.2] * 3
    company.set_price(None)
    city.run(2)
    assert company.price_usd < 27
    for seller, usd, why in (
        (company, 101, "from 6.25 to 100"),
        (company, math.nan, "from 6.25 to 100"),
        (sellers(city, "C")[0], 98, "takes the world's price"),
        (sellers(city, "P")[0], 1, "sells nothing"),
    ):
        with pytest.raises(InputError, match=why):
            seller.set_price(usd)


def test_outside_customers_and_visitors_shun_dear_prices():
    calm = town(3_000, base="us_town", buildings=[{"kind": "hotel"}, {"kind": "monument"}])
    calm.run(1)
    dear = calm.fork()
    for company in dear.agents_by_type[Company].select(lambda each: each.sector in LOCAL):
        company.set_price(2 * company.price_usd)
    spent = [flow_usd(city.run(1), "outside_customers")[-1] for city in (calm, dear)]
    assert spent[1] == pytest.approx(spent[0] / 2, rel=0.03)  # a quarter of the units
    arrivals = []
    for level in (1, 2):
        dear._town.world.markets.price_level[LODGING] = level
        dear._state.rules.by_name["Tourism"].count_attractions(dear)
        arrivals.append(dear._town.world.tourism.daily_arrivals)
    assert arrivals[1] == arrivals[0] / 2 > 0


def test_the_index_is_what_was_paid_over_its_usual_cost():
    changes = {"home_power_usd_per_kwh": 0.33}
    events = [event("2027-02-01", "policy", set=changes), event("2027-03-01", "oil_crisis")]
    results = town(events=events, params__housing__home_rents__monthly_step=0).run(3)
    months = results.city_monthly
    rent, power = (np.array(flow_usd(results, each, payer="households")) for each in BILLS)
    paid = months["household_spending_usd"].to_numpy() + rent
    assert months["price_index"][0] == pytest.approx(1, abs=1e-5)
    assert months["price_index"][1] == pytest.approx(paid[1] / (paid[1] - power[1] / 2), abs=1e-4)
    assert months["power_price_index"][1] == pytest.approx(2, abs=1e-4)
    params = town(100)._town.params
    assert months["petrol_price_index"][2] == params.oil_crisis_petrol_price_multiplier
    assert 1 < months["goods_price_index"][2] < params.oil_crisis_supply_chain_surcharge
    real = months["household_income_usd"] / months["price_index"]
    assert months["real_household_income_usd"].to_list() == pytest.approx(real.to_list())
    for table in (results.fifths_monthly, results.cohorts_monthly):
        rows = table.filter(pl.col("month") == months["month"][1])
        paid = rows["spending_usd"] + rows["rent_usd"]
        index = paid / (paid - rows["power_bill_usd"] / 2)
        assert rows["real_income_usd"].to_list() == pytest.approx(
            rows["income_usd"] / index, rel=1e-3
        )
        assert rows["price_index"][0] > rows["price_index"][4] > 1
