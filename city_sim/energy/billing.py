"""The month's power bill, and the efficiency programme."""

import numpy as np

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.ledger import CENTS_PER_USD, Purpose, pay, to_cents, whole_cents
from city_sim.energy.demand import full_draw_kwh
from city_sim.energy.grid.grid import Grid


def settle_power_bill(grid: Grid) -> None:
    """The sums of the month's days become its earnings and its bill."""
    ledger, days = grid.town.ledger, grid.days
    treasury, outside = ledger.treasury, ledger.outside
    pay(
        ledger, outside, treasury, Purpose.POWER_EXPORTS, to_cents(days["export_revenue_usd"].sum())
    )
    pay(ledger, treasury, outside, Purpose.POWER_IMPORTS, to_cents(days["import_cost_usd"].sum()))
    pay(ledger, treasury, outside, Purpose.FUEL_PURCHASES, to_cents(days["fuel_cost_usd"].sum()))


def adopt_efficiency_if_chosen(grid: Grid) -> None:
    """Retrofits today's civic buildings on the day of the choice. Nothing undoes it."""
    town = grid.town
    if town.policy["efficiency_programme"] and not grid.state["efficiency_adopted"]:
        grid.state["efficiency_adopted"] = True
        saved_kwh, price, paid = _retrofit(grid)
        town.note(
            "efficiency",
            f"The efficiency programme is adopted: {saved_kwh:,.0f} kWh a day saved, "
            f"${paid / CENTS_PER_USD:,.0f} paid of a price of ${price / CENTS_PER_USD:,.0f}.",
            warning=paid < price,
        )


def run_efficiency_programme(grid: Grid) -> None:
    """Bills the month's upkeep, then takes in the civic buildings finished since."""
    if grid.state["efficiency_adopted"]:
        ledger = grid.town.ledger
        yearly = (
            grid.state["efficiency_paid_cents"] * grid.town.params.efficiency_upkeep_annual_rate
        )
        upkeep = whole_cents(yearly / MONTHS_PER_YEAR)
        pay(ledger, ledger.treasury, ledger.outside, Purpose.EFFICIENCY_UPKEEP, upkeep)
        _retrofit(grid)


def _retrofit(grid: Grid) -> tuple[float, int, int]:
    """Returns the daily saving, its price, and what the treasury paid of that."""
    town, params, ledger = grid.town, grid.town.params, grid.town.ledger
    buildings, civic = town.buildings.rows, grid.survey.civic["building"]
    joining = civic[~buildings["efficient"][civic]]
    if not len(joining):
        return 0.0, 0, 0
    draw = np.sum([full_draw_kwh(buildings[row], params) for row in joining])
    saved_kwh = float(draw * (1 - params.efficiency_demand_share))
    price = to_cents(saved_kwh * params.efficiency_cost_per_kwh_daily)
    paid = pay(ledger, ledger.treasury, ledger.outside, Purpose.EFFICIENCY_PROGRAMME, price)
    grid.state["efficiency_paid_cents"] += paid
    buildings["efficient"][joining] = True
    grid.buildings_changed()
    return saved_kwh, price, paid
