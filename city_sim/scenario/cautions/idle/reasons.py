"""The reasons for which a scenario may never read a key."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from city_sim.core.names import CIVIC_LETTERS, PLANT_SOURCES, label
from city_sim.scenario.catalogue import all_parameters
from city_sim.scenario.cautions.uses import (
    carries_debt,
    has_automatic_supply,
    is_ever_on,
    kinds_ordered,
    kinds_present,
)
from city_sim.scenario.keys.events import Build, ClimateDisaster, Disaster
from city_sim.scenario.reading.data_files import hours_of
from city_sim.scenario.setup import Setup

# Whether the keys that match these patterns are idle, why, and the patterns.
_Reasons = Iterator[tuple[object, str, str]]
_SIZING = "*.starting_january_spare *.starting_supply_mix.* *.starting_tower_neighbours"


def idle_among(setup: Setup, keys: list[str]) -> Iterator[tuple[list[str], str]]:
    """Those of these dotted keys that the scenario will not read, each under its first reason."""
    topics = (_without_a_town, _without_hours, _without_plants, _without_a_cause, _never_read)
    for reasons in topics if keys else ():
        for is_idle, why, patterns in reasons(setup):
            if is_idle and (idle := _matching(keys, patterns.split())):
                keys = [key for key in keys if key not in idle]
                yield idle, why


def _matching(keys: list[str], patterns: list[str]) -> list[str]:
    """Most patterns are plain keys, which are not worth compiling."""
    wild = [each for each in patterns if "*" in each]
    return [key for key in keys if key in patterns or any(fnmatchcase(key, each) for each in wild)]


def _without_a_town(setup: Setup) -> _Reasons:
    city, supply = setup.city, "grid.automatic_supply*"
    yield city["power"] != "auto", 'without city.power = "auto"', f"{supply} {_SIZING}"
    yield setup.grid.automatic_supply, "when grid.automatic_supply gives the plants", _SIZING
    yield not has_automatic_supply(setup), "with no generated town", _SIZING
    yield (
        not city["residents"],
        "with no generated town",
        "*.starting_jobs_by_sector.* *.starting_seats_* *.starting_empty_* *.starting_company_* "
        "*.starting_unemployment_rate *.starting_tenure_months *.starting_spell_months "
        "*.starting_claimant_share *.starting_openings_share *.starting_public_works_usd "
        "*.empty_homes_share *.zone_mixing *workplace_s*",
    )
    yield (
        setup.rule("TownProfile"),
        "with a [profile], which takes its place",
        "*.starting_jobs_by_sector.* *.starting_unemployment_rate params.population.degree_share "
        "*.participation_share params.buildings.house.town_share",
    )
    yield (
        setup.rule("LocalTurnover"),
        "with the rule LocalTurnover, by which founders follow the town's own trades",
        "*.employment_by_sector.*",
    )
    yield (
        city["treasury_usd"] != "auto",
        "when city.treasury_usd is a number",
        "*.starting_treasury_usd.*",
    )
    yield (
        not city["migration"],
        "with city.migration = false",
        "*.monthly_leaving_chance.* *.monthly_arrival_chance.* *.arrival_exponent "
        "*.jobless_months_before_leaving *newcomer_*",
    )
    yield (
        setup.rule("CountyMigration"),
        "with the rule CountyMigration, which sets how many arrive",
        "*.monthly_arrival_chance.* *.arrival_exponent",
    )


def _without_hours(setup: Setup) -> _Reasons:
    grid, hours = setup.grid, "*.load_by_hour.*"
    climate = "*.latitude_degrees *.capacity_factors_by_quarter.*"
    yield (
        grid.resolution == "daily",
        'without grid.resolution = "hourly"',
        f"{climate} params.*.battery_*"
        + " params.buildings.*.weather" * (setup.rule("Climate") is None)
        + f" grid.weather {hours}" * (setup.rule("MeteredBilling") is None),  # tariffs need hours
    )
    yield (
        setup.rule("EndUses"),
        "with [climate], under which rules.EndUses sets what buildings draw",
        f"{hours} *.seasonal_demand *.worker_kwh_per_seat_day *.patient_bed_kwh_day "
        "*.student_kwh_day *.inmate_kwh_day",
    )
    yield setup.rule("Climate"), "with [climate], which sets the weather", climate
    yield grid.load, "with grid.load, whose file sets the hours", hours
    yield grid.weather == "flat", 'with grid.weather = "flat"', f"{hours} {climate}"
    weather = hours_of(setup.settings["grid"], "weather")
    yield (
        weather and weather.load,
        "with a load in grid.weather's file, which sets the hours",
        hours,
    )
    yield not grid.load, "without grid.load", "grid.load_level"
    yield (
        not grid.load and grid.weather in ("seeded", "flat"),
        "without a file in grid.load or grid.weather",
        "grid.load_column grid.load_unit grid.load_year grid.load_spikes grid.*time_zone",
    )
    yield (
        grid.load and grid.load_level == "file",
        "with grid.load, whose file sets the days",
        "*.seasonal_demand",
    )


def _without_plants(setup: Setup) -> _Reasons:
    kinds, ordered = kinds_present(setup), kinds_ordered(setup)
    supplies = {setup.blueprints[kind].supplies for kind in kinds}
    exports = "params.*.export_* params.region.buyers"
    own = {
        "wind": "city.wind *.wind_output_* *.wind_shadow_*",
        "coal": "*.coal_* *.pollution_disapproval",
    }
    for source in map(label, PLANT_SOURCES):
        yield (
            source not in supplies,
            f"with no {source.replace('_', ' ')} plant",
            f"*carbon_g_per_kwh.{source} *.export_prices.{source} "
            f"*.running_cost_multipliers.{source} {own.get(source, '')}",
        )
    yield "battery" not in supplies, "with no battery", "*.battery_forecast_days"
    yield (
        "tower" not in supplies,
        "with no transmission tower",
        f"policy.sell_surplus *.import_* *.carbon_g_per_kwh.imports *.neighbours {exports}",
    )
    yield not is_ever_on(setup, "sell_surplus"), "with policy.sell_surplus = false", exports
    yield not supplies & {"coal", "gas", "tower"}, "with no backup to order", "policy.backup_order"
    yield (
        all(each.carbon_g_per_kwh is not None for each in setup.neighbours),
        "while each of params.region.neighbours has its own carbon_g_per_kwh",
        "*.carbon_g_per_kwh.imports",
    )
    for kind, plan in setup.blueprints.items():
        key = f"params.buildings.{kind}"
        # These two are how a kind is kept out of the generated town.
        shown = " ".join(
            f"{key}.{name}"
            for name in type(plan).model_fields
            if name not in ("town_share", "per_1000_residents", "bus_stop")
        )
        yield kind not in kinds, f"with no {kind} in the town", shown
        yield (
            kind not in ordered,
            f"unless a build event orders a {kind}: what stands on day one is already paid for",
            f"{key}.build_months" + f" {key}.cost_usd" * (not carries_debt(plan)),
        )


def _without_a_cause(setup: Setup) -> _Reasons:
    kinds = {event.kind for event in setup.events}
    for kind in ("oil_crisis", "recession", "tech_boom"):
        yield kind not in kinds, f'without an event of kind "{kind}"', f"*.{kind}_*"
    disasters = [
        event
        for event in setup.events
        if isinstance(event, ClimateDisaster) or (isinstance(event, Disaster) and event.plants)
    ]
    for name, key in (("plants", "*.disaster_hit_chance"), ("share", "*.disaster_output_lost")):
        is_idle = all(getattr(event, name) is not None for event in disasters)
        yield is_idle, f"without a climate_disaster event that leaves out {name}", key
    borrows = "bond" in kinds or any(isinstance(each, Build) and each.bond for each in setup.events)
    borrows |= "large_load" in kinds
    yield not borrows, "without a bond", "*.bond_*"
    yield not kinds_ordered(setup), "when nothing is built", "*.local_share_of_building_orders"
    for policy, patterns in (
        ("efficiency_programme", "params.energy.efficiency_*"),
        ("basic_income_usd", "*.ubi_*"),
        ("carbon_price_usd_per_tonne", "policy.carbon_takings *.petrol_carbon_tonnes_per_usd"),
        ("growth", "*.scarce_*"),
        ("budget_rule", "*.reserve_repair_months *.treasury_reserve_months"),
    ):
        yield not is_ever_on(setup, policy), f"without policy.{policy}", patterns


def _never_read(_: Setup) -> _Reasons:
    sales = ("unit_price_by_sector", "gross_margins_by_sector", "revenue_multipliers")
    civic = " ".join(f"*{name}.{letter}" for name in sales for letter in CIVIC_LETTERS)
    yield True, "on public services, which sell nothing", civic
    retired = " ".join(f"{each.key} {each.key}.*" for each in all_parameters() if each.retired)
    yield True, "in this version, whose rules no longer use it", retired
    yield True, "outside the planning game", "*.supply_cost_in_tariffs_usd_per_kwh"
