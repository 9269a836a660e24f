"""Inputs that have no effect, or look to be in another unit, get a warning, and no others do."""

import pytest
from polars.testing import assert_frame_equal

from city_sim import load_scenario
from city_sim.scenario.catalogue import all_parameters
from city_sim.scenario.cautions import cautions
from city_sim.scenario.cautions.idle.reasons import idle_among
from city_sim.scenario.reading.finding import built_in_scenarios
from city_sim.scenario.scenario import setup_of
from tests.helpers import building, event, town

HOURLY = {"grid.resolution": "hourly"}


def warned(changes, base="baseline"):
    return cautions(setup_of(load_scenario(base, changes)))


def listing(kind, **values):
    return {"buildings": [building(kind, **values)]}


def happening(kind, **values):
    return {"events": [event("2028-01-01", kind, **values)]}


@pytest.fixture
def load(tmp_path):
    (tmp_path / "load.csv").write_text("load_mw\n" + "1\n2\n" * 4_380)
    return {"grid.load": str(tmp_path / "load.csv"), **HOURLY}


@pytest.mark.parametrize("name", built_in_scenarios())
def test_no_built_in_scenario_gets_a_warning(name):
    assert warned({}, name) == []


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (listing("gas_plant", power_kw=20_000), "power_kw has no effect on a gas_plant. Its size"),
        (happening("build", building=building("gas_plant", power_kw=9e4)), "building.power_kw has"),
        (
            listing("gas_plant") | {"params.buildings.gas_plant.power_kw": 20_000},
            "params.buildings.gas_plant.power_kw has no effect",
        ),
        (listing("wind_farm", seats=5), "seats has no effect"),
        (listing("house", seats=5), "hold no jobs"),
        (listing("shop", rent_usd=900), "which has no homes"),
        (listing("shop", upkeep_usd=900), "only its own buildings"),
        (listing("office", process_kwh_per_seat_day=9), "only industry"),
        (listing("wind_farm", cost_usd=9e6), "already paid for"),
        (listing("battery"), 'needs grid.resolution = "hourly"'),
        (listing("battery", stores_kwh=0) | HOURLY, "supplies nothing"),
        ({"params.buildings.nuclear_plant.upkeep_usd": 1e6}, "with no nuclear_plant in the town"),
        ({"params.hourly.battery_forecast_days": 5}, 'without grid.resolution = "hourly"'),
        ({"params.hourly.load_by_hour.homes": [1] * 24}, 'without grid.resolution = "hourly"'),
        ({"grid.weather": "flat"}, 'without grid.resolution = "hourly"'),
        ({"grid.load_column": "SCENT"}, "load_column has no effect without a file"),
        ({"grid.time_zone": "America/Chicago"}, "grid.time_zone has no effect"),
        ({"grid.automatic_supply.wind": 9e5, "city.power": "none"}, 'without city.power = "auto"'),
        ({"params.energy.oil_crisis_petrol_price_multiplier": 2}, 'kind "oil_crisis"'),
        ({"params.treasury.bond_term_years": 10}, "without a bond"),
        ({"trace.cohorts_on": "2050-01-01"}, "not a day of the run"),
        ({"rules.OutsideTrade.enabled": True}, "runs only with [profile]"),
        ({"city.residents": 999}, "under 1,000 residents"),
        ({"profile.wages_usd_year_by_sector.C": 60_000}, "a single entry has no effect"),
        ({"profile.heating_fuel.gas": 0.9}, "no effect without [climate]"),
        ({"profile.owner_share": 0.7}, "without the rule HomeTenure"),
        ({"profile.out_commuting_share": 0.2}, "without the rule OutCommuting"),
        ({"rules.CountyMigration.arrival_elasticity": 1, "city.migration": False}, "migration = f"),
        ({"rules.CountyMigration": {}, "params.households.arrival_exponent": 2}, "how many arrive"),
        ({"policy.minimum_wage_usd": 2_000}, "the lowest trade's wage is $2,350"),
        (happening("policy", set={"income_tax": 0.2}), "already so"),
        (happening("outage", plant="nuclear_plant", days=3), "the town has no nuclear_plant"),
        (happening("climate_disaster", share=0), "its share is 0"),
        (happening("open_road", road="bridge 1"), "already open"),
        (happening("turn_tower", tower="east", to="east"), "already face east"),
        (happening("build", building=building("park", build_months=200)), "cannot work before"),
        ({"policy.pension_usd": 24_000}, "dollars a year, write 2000."),
        ({"policy.pension_usd": 2.4}, "thousands of dollars, write 2400."),
        ({"policy.minimum_wage_usd": 31_200}, "dollars a year, write 2600."),
        ({"policy.home_power_usd_per_kwh": 18}, "cents, write 0.18."),
        ({"policy.business_power_usd_per_kwh": 140}, "dollars per MWh, write 0.14."),
        ({"policy.sales_tax": 8.25}, "a percentage, write 0.0825."),
        (happening("policy", set={"sales_tax": 7}), "a percentage, write 0.07."),
        (happening("policy", set={"basic_income_usd": 12_000}), "a year, write 1000."),
        ({"params.economy.monthly_market_wage_by_sector.C": 30}, "an hour, write 5200."),
        ({"params.energy.residential_kwh_per_unit_day": 900}, "kWh a month"),
        ({"params.energy.carbon_g_per_kwh.coal": 0.9}, "write 900."),
        ({"params.energy.import_rate_brackets.first_usd": 7}, "cents, write 0.07."),
        ({"params.energy.seasonal_demand": [100] * 12}, "a percentage"),
        ({"city.treasury_usd": 20}, "millions of dollars, write 20000000."),
        (listing("gas_plant", output_kwh_day=50), "1 MW all day is 24,000"),
        (listing("house", rent_usd=18_000), "dollars a year, write 1500."),
        (happening("demand_shock", change=1.05), "5% more is 0.05"),
        (happening("bond", amount_usd=50), "not in millions"),
    ],
)
def test_a_doubtful_input_gets_one_warning(changes, words):
    (warning,) = warned(changes)
    assert words in warning


@pytest.mark.parametrize("later", [False, True])
def test_a_minimum_wage_by_the_hour(later):
    changes = {"policy.minimum_wage_usd": 15}
    unit, idle = warned(happening("policy", set={"minimum_wage_usd": 15}) if later else changes)
    assert "dollars an hour, write 2600." in unit
    assert "has no effect" in idle


@pytest.mark.parametrize(
    ("base", "off", "remedy"),
    [
        ("baseline", {}, "[climate] and [rules.EquipmentPurchases]"),
        ("baseline", {"climate.like": "cold"}, "[rules.EquipmentPurchases]"),
        ("us_town", {"rules.EndUses.enabled": False}, "rules.EndUses.enabled = true"),
        ("us_town", {"rules.Climate.enabled": "False"}, "rules.Climate.enabled = true"),
    ],
)
def test_a_warning_names_just_what_would_switch_its_rule_on(base, off, remedy):
    said = warned(off | {"policy.solar_rebate_usd_per_kw": 500}, base)
    assert any(each.endswith(f"nobody buys equipment. Add {remedy}.") for each in said)
    if base == "us_town":
        assert (
            f"rules.EquipmentPurchases does nothing, since that rule runs only with {remedy}."
            in said
        )


def test_a_weather_files_load_replaces_the_hours(load):
    own = {"params.hourly.load_by_hour.homes": [1] * 24, **HOURLY}
    (hours,) = warned(own | {"grid.weather": load["grid.load"]})
    assert "load_by_hour.homes has no effect with a load in grid.weather" in hours


def test_a_load_file_replaces_the_seasons_and_the_hours(load):
    own = {
        "params.energy.seasonal_demand": [1.2] * 12,
        "params.hourly.load_by_hour.homes": [1] * 24,
    }
    hours, seasons = warned(load | own)
    assert "load_by_hour.homes has no effect with grid.load" in hours
    assert "Only their mean counts" in seasons
    (total,) = warned(load | {"grid.load_level": "file", "policy.efficiency_programme": True})
    assert "total demand does not follow the efficiency programme" in total


@pytest.mark.parametrize(
    "changes",
    [
        {"policy.minimum_wage_usd": 8_000, "policy.basic_income_usd": 50, "policy.sales_tax": 0.25},
        {"policy.home_power_usd_per_kwh": 0.8, "policy.pension_usd": 0, "city.treasury_usd": 0},
        {"params.energy.coal_fuel_cost_at_full_dispatch": 12_000_000},
        {"policy.minimum_wage_usd": 5_000} | happening("policy", set={"minimum_wage_usd": 1_000}),
        listing("battery", count=500, power_kw=5, stores_kwh=13.5) | HOURLY,
        {"params.buildings.prison.town_share": 0},
        {"city.residents": 300, "months": 24},
        {"city.residents": 1_000},
    ],
)
def test_a_bold_experiment_gets_none(changes):
    assert warned(changes) == []


def test_a_thousand_like_faults_are_one_line():
    (warning,) = warned({"buildings": [building("gas_plant", power_kw=20_000)] * 1_000})
    assert warning.endswith("There are 999 more like this.")


def halved(value):
    if isinstance(value, list):
        return [halved(each) for each in value]
    if isinstance(value, dict):
        return {key: halved(each) for key, each in value.items()}
    return value if isinstance(value, bool | str) else type(value)(value / 2) or value


def every_setting():
    for parameter in all_parameters():
        if isinstance(parameter.value, dict):
            yield from ((f"{parameter.key}.{part}", each) for part, each in parameter.value.items())
        else:
            yield parameter.key, parameter.value


@pytest.mark.parametrize(
    "setting",
    [
        {"city.migration": False, "policy.budget_rule": False, "policy.sell_surplus": False},
        {"city.power": "none", "city.treasury_usd": 1e6} | listing("gas_plant") | HOURLY,
    ],
)
def test_what_is_said_to_have_no_effect_has_none(setting):
    setup, defaults = setup_of(load_scenario("baseline", setting)), dict(every_setting())
    keys = [key for keys, _ in idle_among(setup, list(defaults)) for key in keys]
    idle = {key: halved(defaults[key]) for key in keys if key not in setting}
    assert len(idle) > 40
    plain, moved = (town(600, **setting, **each).run(13) for each in ({}, idle))
    for name in ("city_monthly", "grid_daily", "flows_monthly"):
        assert_frame_equal(plain.tables[name], moved.tables[name], check_exact=True)


def test_python_users_are_told(caplog):
    city = town(100, months=1, policy__sales_tax=7)
    city.set_policy(home_power_usd_per_kwh=18)
    tax, price = caplog.messages
    assert "write 0.07." in tax
    assert "write 0.18." in price
    assert [f"Warning: {text}" for text in city.results.warnings] == [tax, price]
