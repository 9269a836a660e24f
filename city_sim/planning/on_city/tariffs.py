"""The yearly review that passes the cost of the players' plants on to bills."""

import polars as pl

from city_sim.core.annuity import annuity_factor
from city_sim.core.calendar import MONTHS_PER_YEAR, add_months
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.results.results import Results
from city_sim.results.summary import total
from city_sim.scenario.keys.events import SetPolicy
from city_sim.scenario.setup import Setup
from city_sim.simulation.city import City
from city_sim.simulation.readings import plants_on_the_grid

_TARIFFS = ("home_power_usd_per_kwh", "business_power_usd_per_kwh")


def review_tariffs(city: City, setup: Setup, results: Results) -> None:
    """Each year the tariffs pass on what a kWh cost to supply, beyond what they already cover."""
    if setup.rule("RateCases"):  # the utility's own rate cases do it
        return
    demand = total(results.grid_monthly.tail(MONTHS_PER_YEAR), "demand_kwh")
    extra = _years_supply_cost_usd(city, results) / max(1.0, demand)
    extra -= setup.params["hourly"]["supply_cost_in_tariffs_usd_per_kwh"]
    policy = dict(setup.policy)
    for event in sorted(setup.events, key=lambda event: event.on):
        if isinstance(event, SetPolicy) and event.on <= city.today:
            policy |= event.changes
    city.set_policy(**{name: round(max(0.0, policy[name] + extra), 4) for name in _TARIFFS})


def _years_supply_cost_usd(city: City, results: Results) -> float:
    """Fuel, upkeep and the plants' bonds. The treasury's debt service includes other bonds too."""
    since, bonds = add_months(city.today, -MONTHS_PER_YEAR), city.params["treasury"]
    fuel_usd = total(results.grid_daily.filter(pl.col("date") >= since), "fuel_cost_usd")
    plants = plants_on_the_grid(city)
    term = int(bonds["bond_term_years"]) * MONTHS_PER_YEAR
    unpaid = plants.filter(pl.col("works_from") >= add_months(city.today, -term))
    factor = annuity_factor(bonds["bond_interest_rate"], term)
    monthly_cents = total(plants, "upkeep_cents") + total(unpaid, "cost_cents") / factor
    return float(fuel_usd + float(monthly_cents) * MONTHS_PER_YEAR / CENTS_PER_USD)
