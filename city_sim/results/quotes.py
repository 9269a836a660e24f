"""January's backup quotes as a run recorded them, for its findings and its energy page."""

from typing import Any

from city_sim.energy.grid.layouts import BACKUP_ORDERS
from city_sim.results.run_tables import RunTables
from city_sim.scenario.scenario import setup_of


def recorded_quotes(results: RunTables, month: dict[str, Any]) -> dict[str, tuple[float, float]]:
    """Each backup order's dollars and grams per kWh, from a row of `grid_monthly`."""
    # 0.1.0, whose months have no missed wages, quoted an hourly run as if the sun never set.
    is_old = results.city_monthly.filter(month=month["month"])["missed_wages_usd"][0] is None
    is_hourly = setup_of(results.scenario).grid.resolution == "hourly"
    if month["cheapest_quote_usd"] is None or (is_old and is_hourly):
        return {}
    return {
        order: (month[f"{order}_quote_usd"], month[f"{order}_quote_g_per_kwh"])
        for order in BACKUP_ORDERS
    }
