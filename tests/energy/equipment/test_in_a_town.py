"""Equipment in a small town, whose every close audits both money and energy."""

from datetime import datetime

import numpy as np
import polars as pl
import pytest

from city_sim import City, InputError, Rule, load_scenario
from city_sim.energy.equipment.company_stock import CompanyStock
from city_sim.energy.equipment.home_stock import HomeStock
from city_sim.energy.equipment.savings import yearly_saving_usd
from city_sim.energy.equipment.stock import Technology
from city_sim.energy.tariffs.year import monthly_bills
from city_sim.results.report.findings import findings
from city_sim.scenario.tariffs.tariff import Tariff
from city_sim.simulation.research.own_hours import metered_hours
from city_sim.simulation.switching import change_values
from tests.helpers import assert_books_balance, assert_same_tables, building, event, flow_usd

SOLAR, BATTERY, PUMP, CAR, INSULATION, GENERATOR = Technology
TOWN = {
    "city.residents": 300,
    "city.migration": False,
    "climate.like": "mixed",
    "utility.billing": "metered",
    "rules.LineLosses": {},
    "trace.households": list(range(1, 30)),
    "trace.companies": list(range(1, 50)),
}
FLAT = {"fixed_usd_month": 10, "usd_per_kwh": 0.15}
PEAK = {"from_hour": 16, "to_hour": 21, "days": "weekdays", "usd_per_kwh": 0.4}
TIERS = [{"up_to_kwh": 300, "usd_per_kwh": 0.1}, {"usd_per_kwh": 0.2}]


class Fit(Rule):
    """Fits all that suit, on the first morning."""

    homes: tuple[str, ...] = ()
    companies: tuple[str, ...] = ()

    def start(self, city):
        for stock, table in ((HomeStock, "households"), (CompanyStock, "companies")):
            stock, rows = stock(city._grid), getattr(city._grid.town, table).living()
            for name in self.homes if table == "households" else self.companies:
                stock.install(name, rows[stock.suits(name, rows)])


def fitted(homes=(), companies=(), tariff=FLAT, **overrides):
    dotted = {key.replace("__", "."): value for key, value in overrides.items()}
    scenario = load_scenario(
        "baseline", TOWN | ({"tariffs.homes": tariff} if tariff else {}) | dotted
    )
    names = {"homes": tuple(map(str, homes)), "companies": tuple(map(str, companies))}
    return City(scenario, seed=1, rules=[Fit(**names)])


def ran(months, *args, **overrides):
    city = fitted(*args, **overrides)
    city.run(months)
    return city


def house_with(city, column):
    """The id of a household that has it, and a building to itself."""
    houses = city.frames.buildings.filter(homes=1)["id"].to_list()
    return city.frames.households.filter(pl.col(column) > 0, pl.col("building").is_in(houses))[
        "id"
    ][0]


def hours_of(city, household):
    def replay(scenario):
        return City(scenario, rules=[Fit])

    return metered_hours(city.results, "household", household, replay)["kwh"]


def use_kwh(city, use):
    return city.results.end_uses_monthly.filter(rung="homes", use=use)["delivered_kwh"].sum()


@pytest.fixture(scope="module")
def plain():
    return ran(1)


def test_with_no_equipment_the_rule_changes_nothing(plain):
    without = ran(1, rules__OwnEquipment__enabled=False, rules__Fit__enabled=False)
    for name, table in without.results.tables.items():
        assert name == "log" or table.equals(plain.results.tables[name]), name


def test_roofs_make_the_climates_sun_and_take_it_off_the_grid(plain):
    city = ran(1, [SOLAR], [SOLAR])
    results, sun = city.results, city._grid.climate.year(2027)["solar"][: 31 * 24].sum()
    made, used, exported = (
        results.equipment_monthly.select("solar_kwh", "solar_used_kwh", "exported_kwh").sum().row(0)
    )
    assert made == pytest.approx(city.frames.buildings["solar_kw"].sum() * sun)
    before, after = (
        each.results.energy_balance_monthly.row(0, named=True) for each in (plain, city)
    )
    assert before["delivered_kwh"] - after["delivered_kwh"] == pytest.approx(used)
    assert after["rooftop_kwh"] == pytest.approx(exported)
    assert exported > 0.1 * made
    assert results.end_uses_monthly["delivered_kwh"].sum() == pytest.approx(after["delivered_kwh"])
    grid, roofs = results.emissions_monthly.select("power_tonnes", "rooftop_tonnes").row(0)
    assert grid < plain.results.emissions_monthly["power_tonnes"][0]
    assert roofs == pytest.approx(made * 45 / 1e6)
    assert f"Rooftop panels made {made:,.0f} kWh" in str(findings(results))


@pytest.mark.parametrize(
    ("tariff", "policy", "as_if"),
    [
        ({"tiers": TIERS, "true_up_usd_per_kwh": 0.03, "periods": [PEAK]}, "tariff", {}),
        (FLAT | {"exports": "net_billing_carried", "export_usd_per_kwh": 0.12}, "tariff", {}),
        (FLAT | {"demand": [{"usd_per_kw": 1}]}, "price", {"export_usd_per_kwh": 0.05}),
    ],
)
def test_a_bill_is_that_of_the_households_own_hours(tariff, policy, as_if):
    large = {"rules__OwnEquipment__solar_share_of_use": 3, "start": datetime(2027, 10, 1).date()}
    city = ran(3, [SOLAR, BATTERY, CAR], tariff=tariff, policy__export_credit=policy, **large)
    household = house_with(city, "solar_kw")
    hours = hours_of(city, household)
    bills = [*monthly_bills(Tariff(**tariff | as_if), hours.to_list(), datetime(2027, 10, 1))]
    months = city.results.households_monthly.filter(id=household)
    assert bills[0].exported_kwh > bills[0].drawn_kwh
    assert months["power_kwh"].to_list() == pytest.approx([each.drawn_kwh for each in bills])
    due = [max(0, each.total_usd) for each in bills]
    assert months["power_bill_usd"].to_list() == pytest.approx(due, abs=0.0051)
    paid_out = city.frames.households.filter(id=household)["export_payment_usd"][0]
    assert paid_out == pytest.approx(max(0, -bills[-1].total_usd), abs=0.0051)
    paid_out = city.results.equipment_monthly["export_payments_usd"].sum()
    assert paid_out == pytest.approx(sum(flow_usd(city.results, "export_credits")))
    assert paid_out > 0
    assert_books_balance(city.results)


@pytest.mark.parametrize("billing", ["metered", "output"])
def test_the_export_policy_sets_what_an_exported_kwh_earns(billing):
    settings = {"utility__billing": billing, "policy__home_power_usd_per_kwh": 0.15}
    city = fitted([SOLAR], tariff=None, rules__OwnEquipment__solar_share_of_use=0.5, **settings)
    for policy, usd in (("retail", 0.15), ("price", 0.05), ("none", 0)):
        city.policy.export_credit = policy
        city.run(1)
        home = city.frames.households.filter(id=house_with(city, "exported_kwh")).row(0, named=True)
        expected = home["power_kwh"] * 0.15 - home["exported_kwh"] * usd
        assert home["power_bill_usd"] == pytest.approx(expected, abs=0.0051)


def test_a_battery_rides_through_a_short_blackout_and_runs_out_in_a_long_one(plain):
    short = ran(1, [BATTERY], events=[event("2027-01-31", "blackout", hours=1, start_hour=3)])
    household = house_with(short, "battery_kwh")
    assert short.frames.households.filter(pl.col("battery_kwh") > 0).select(
        "dark_hours", "is_dark"
    ).sum().row(0) == (0, 0)
    assert "its battery kept it lit throughout" in str(short.results.traces["text"].to_list())
    long = ran(1, [BATTERY], events=[event("2027-01-30", "blackout", days=2)])
    load = np.cumsum(hours_of(plain, household)[-48:].to_numpy())
    lit = (load <= 13.5 * 0.88**0.5).sum()
    assert 0 < lit < 48
    assert long.frames.households.filter(id=household)["dark_hours"][0] == 48 - lit


def test_a_generator_keeps_a_company_at_work_on_fuel_that_is_paid_for():
    storm = {"events": [event("2027-01-30", "blackout", days=2)]}
    storm |= {"rules__OwnEquipment__generator_share_of_peak": 2}
    dark, city = ran(1, **storm), ran(1, companies=[GENERATOR], **storm)
    results, backed = city.results, city.frames.companies.filter(pl.col("generator_kw") > 0)
    assert backed["power_share"].to_list() == [1] * len(backed)
    ids = pl.col("id").is_in(backed["id"].to_list())
    for run, share in ((city, 1), (dark, 29 / 31)):
        shares = run.results.companies_monthly.filter(ids)["power_share"]
        assert (shares.min(), shares.max()) == pytest.approx((share, share))
    made, fuel_usd = (
        results.equipment_monthly.select("generated_kwh", "generator_fuel_usd").sum().row(0)
    )
    assert fuel_usd == pytest.approx(made * 0.28, abs=0.1)
    assert flow_usd(results, "generator_fuel") == pytest.approx([fuel_usd])
    assert results.emissions_monthly["generator_tonnes"][0] == pytest.approx(made * 0.28 * 0.00269)
    lost, less = (each.results.outages_monthly["lost_kwh"].sum() for each in (dark, city))
    assert lost - less == pytest.approx(made)
    assert "its generator made" in str(results.traces.filter(kind="company")["text"].to_list())


@pytest.mark.parametrize("resolution", ["daily", "hourly"])
def test_a_troubled_month_is_audited_and_survives_a_fork_and_a_save(resolution, tmp_path):
    def troubled():
        events = [
            event("2027-05-03", "blackout", days=3, share=0.93),
            event("2027-05-09", "demand_shock", change=5, days=9),
            event("2027-05-12", "close_companies", sector="C", jobs=5),
            event("2027-05-14", "demolish", building="house", count=3),
            event("2027-06-01", "blackout", hours=5),
        ]
        store = [building("battery")] * (resolution == "hourly")
        settings = {"grid__resolution": resolution, "start": datetime(2027, 5, 1).date()}
        tariff = FLAT | {"periods": [PEAK]}
        homes, companies = [SOLAR, BATTERY, CAR], [SOLAR, GENERATOR]
        return fitted(homes, companies, tariff, events=events, buildings=store, **settings)

    whole, city = troubled().run(2), troubled()
    dark_homes = whole.grid_daily["dark_homes"]
    assert dark_homes.is_between(1, dark_homes.max() - 1).any()
    for _ in range(10):
        city.step()
    fork = city.fork()
    fork.run(1)
    fork.save(tmp_path / "run", report=False)
    assert_same_tables(whole, City.resume(tmp_path / "run", rules=[Fit]).run(1))


def test_a_car_swaps_petrol_for_power_and_managed_charging_moves_it_to_the_night(plain):
    hourly = {"grid__resolution": "hourly"}
    none, city = ran(1, **hourly), fitted([CAR], **hourly)
    managed = city.fork()
    managed.policy.managed_charging_share = 1
    city.run(1), managed.run(1)
    cars = city.results.electric_cars_monthly.row(0, named=True)
    days = np.array([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
    january = 112 * 31 / (days @ [112, 110, 104, 98, 95, 93, 93, 93, 93, 97, 102, 110])
    assert cars["home_kwh"] == pytest.approx(cars["cars"] * 2363 * january, rel=1e-3)
    assert cars["public_charging_usd"] == pytest.approx(cars["cars"] * 22.17, rel=0.03)
    saved = flow_usd(plain.results, "petrol")[0] - flow_usd(city.results, "petrol")[0]
    assert saved == pytest.approx(cars["cars"] * 120, rel=0.03)  # a few run out of cash
    for run, evening in ((city, 560 / 994), (managed, 50 / 600)):
        more = (
            run.results.grid_hourly["demand_kwh"] - none.results.grid_hourly["demand_kwh"]
        ).to_numpy()
        assert more.reshape(-1, 24)[:, 17:].sum() == pytest.approx(cars["home_kwh"] * evening)


def test_a_heat_pump_gives_the_heat_that_the_furnace_did_and_raises_the_winter_peak():
    gas = {"profile": {"heating_fuel": {"gas": 1.0}}}
    before, after = ran(1, **gas), ran(1, [PUMP], **gas)
    burned = [each.results.home_fuels_monthly["kwh"].sum() for each in (before, after)]
    heat_kwh = (burned[0] - burned[1]) * 0.8
    assert burned[1] > 0  # for hot water
    assert 1.5 < heat_kwh / use_kwh(after, "heat_pump") < 3
    assert (
        after.results.peaks_monthly["peak_mw"][0] > 1.2 * before.results.peaks_monthly["peak_mw"][0]
    )


def test_insulation_takes_a_fifth_off_heating_and_a_tenth_off_cooling():
    may = {"start": datetime(2027, 5, 1).date(), "rules__EndUses__empty_share__homes": 0}
    before, after = ran(1, **may), ran(1, [INSULATION], **may)
    for use, left in (("heating", 0.8), ("cooling", 0.9), ("everyday", 1)):
        assert use_kwh(after, use) / use_kwh(before, use) == pytest.approx(left)


def test_what_is_installed_within_a_month_works_from_the_next(plain):
    city = fitted()
    city.step()
    Fit(homes=("rooftop_solar", "heat_pump", "electric_car", "insulation")).start(city)
    results = city.run(2)
    first = results.flows_monthly.filter(pl.col("month").dt.month() == 1)
    assert first.equals(plain.results.flows_monthly)
    assert results.equipment_monthly["month"].dt.month().unique().to_list() == [2]


def test_a_block_is_fitted_whole_and_once():
    city = fitted()
    stock, town = HomeStock(city._grid), city._grid.town
    rows = town.households.living()
    block = town.households.rows["home"][rows[stock.units(SOLAR, rows).argmax()]]
    neighbours = rows[town.households.rows["home"][rows] == block]
    stock.install(SOLAR, neighbours, 1.5)
    assert len(neighbours) > 1
    assert town.buildings.rows["solar_kw"].sum() == 1.5 * town.buildings.rows["homes"][block]
    assert city.frames.households["solar_kw"].sum() == 1.5 * len(neighbours)
    for technology, size in ((GENERATOR, 1), (SOLAR, -1), (SOLAR, np.nan)):
        with pytest.raises(InputError):
            stock.install(technology, neighbours, size)


def test_the_estimated_saving_follows_the_tariff():
    flat = fitted()

    def saving(technology, city=flat, export_credit="tariff"):
        change_values(city, {"policy.export_credit": export_credit})
        stock = HomeStock(city._grid)
        rows = stock.town.households.living()
        rows = rows[stock.suits(technology, rows) & (stock.yearly_kwh(rows) > 6_000)][:5]
        return yearly_saving_usd(stock, technology, rows, 3), stock.year.kwh_per_kw

    retail, kwh_per_kw = saving(SOLAR)
    assert retail == pytest.approx(3 * kwh_per_kw * 0.15)
    nothing, some = (saving(SOLAR, export_credit=each)[0] for each in ("none", "price"))
    assert some == pytest.approx(nothing + (retail - nothing) / 3)
    assert (nothing < retail).any()
    assert saving(CAR)[0] == pytest.approx(12 * 120 - 2363 * 0.15 - 700 * 0.38, rel=1e-3)
    assert saving(BATTERY)[0] == pytest.approx(0)
    # On each of 261 weekdays it gives all but its reserve.
    given_kwh = 261 * 3 * 0.8 * 0.88**0.5
    trading = saving(BATTERY, fitted(tariff=FLAT | {"periods": [PEAK]}))[0]
    assert trading == pytest.approx(given_kwh * (0.4 - 0.15 / 0.88), rel=0.01)


def test_a_car_is_reckoned_to_save_an_oil_crisis_dearer_petrol():
    city = fitted(tariff=FLAT)
    city.add_event("oil_crisis")
    city.run(1)
    stock = HomeStock(city._grid)
    rows = stock.town.households.living()
    rows = rows[stock.suits(CAR, rows)][:5]
    petrol_usd = 12 * 120 * stock.town.params["oil_crisis_petrol_price_multiplier"]
    expected = petrol_usd - 2363 * 0.15 - 700 * 0.38
    assert yearly_saving_usd(stock, CAR, rows) == pytest.approx(expected, rel=1e-3)


def test_roofs_cut_sales_and_so_the_rate_case_raises_prices():
    books = {"utility__rates": "cost_recovery", "trace": {"households": [], "companies": []}}
    before, after = (ran(12, homes, **books).results for homes in ([], [SOLAR]))
    sold = [each.utility_monthly["billed_kwh"].sum() for each in (before, after)]
    homes = after.equipment_monthly["solar_kwh"].sum()
    assert sold[0] - sold[1] == pytest.approx(homes, rel=0.25)  # some is on empty homes, or lapses
    assert after.rate_cases["rate_multiplier"][0] > before.rate_cases["rate_multiplier"][0] * 1.02


def test_a_lever_with_nothing_to_act_on_gets_a_caution(caplog):
    load_scenario("baseline", {"policy.managed_charging_share": 0.5})
    assert "while nobody has panels or an electric car" in caplog.text
    load_scenario("us_town", {"policy.export_credit_usd_per_kwh": 0.1})
    assert 'unless policy.export_credit = "price"' in caplog.text
