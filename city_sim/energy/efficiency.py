"""The efficiency programme, which retrofits the city's own buildings once they are paid for."""

import numpy as np

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.ledger import Purpose, pay, to_cents, whole_cents
from city_sim.core.names import Rung
from city_sim.core.tables import Ints
from city_sim.core.words import counted, dollars
from city_sim.energy.grid.grid import Grid

_TOPIC = "efficiency"


def adopt_efficiency_if_chosen(grid: Grid) -> None:
    """Retrofits all civic buildings on the first day that the treasury can pay for them."""
    town = grid.town
    if not town.policy["efficiency_programme"] or grid.state["efficiency_adopted"]:
        return
    rows = _not_retrofitted(grid)
    saved_kwh, price_cents = _saving_and_price(grid, rows)
    if _retrofit_if_affordable(grid, rows):
        grid.state["efficiency_adopted"] = True
        town.note(
            _TOPIC,
            f"The efficiency programme is adopted: {saved_kwh:,.0f} kWh a day saved, "
            f"for {dollars(price_cents)}.",
        )
    elif not any(notice.topic == _TOPIC for notice in town.log):
        _warn_of_the_wait(grid, "The efficiency programme waits", price_cents)


def run_efficiency_programme(grid: Grid) -> None:
    """Bills the month's upkeep, then takes in each newer civic building that can be paid for."""
    if not grid.state["efficiency_adopted"]:
        return
    town, ledger = grid.town, grid.town.ledger
    yearly = grid.state["efficiency_paid_cents"] * town.params.efficiency_upkeep_annual_rate
    upkeep = whole_cents(yearly / MONTHS_PER_YEAR)
    pay(ledger, ledger.treasury, ledger.outside, Purpose.EFFICIENCY_UPKEEP, upkeep)
    rows = _not_retrofitted(grid)
    if not len(rows) or _retrofit_if_affordable(grid, rows):
        return
    waiting = rows[[not _retrofit_if_affordable(grid, one) for one in rows[:, np.newaxis]]]
    # One that was finished in an earlier month was warned of then.
    if (town.buildings.rows["works_from"][waiting] >= town.today.replace(day=1).toordinal()).any():
        what = f"The efficiency retrofit of {counted(len(waiting), 'new civic building')} waits"
        _warn_of_the_wait(grid, what, _saving_and_price(grid, waiting)[1])


def _not_retrofitted(grid: Grid) -> Ints:
    """Oldest first."""
    civic = grid.survey.civic["building"]
    rows: Ints = civic[~grid.town.buildings.rows["efficient"][civic]]
    return rows


def _saving_and_price(grid: Grid, rows: Ints) -> tuple[float, int]:
    """The kWh a day that retrofitting these buildings would save, and its price in cents."""
    params = grid.town.params
    usual_kwh = grid.draws.whole[rows] @ grid.demand.mean_shape[Rung.CIVIC]
    draw_kwh = (usual_kwh * grid.draws.levels(rows)).sum()
    saved_kwh = float(draw_kwh * (1 - params.efficiency_demand_share))
    return saved_kwh, to_cents(saved_kwh * params.efficiency_cost_per_kwh_daily)


def _retrofit_if_affordable(grid: Grid, rows: Ints) -> bool:
    ledger, price_cents = grid.town.ledger, _saving_and_price(grid, rows)[1]
    if price_cents > ledger.treasury.cents:
        return False
    pay(ledger, ledger.treasury, ledger.outside, Purpose.EFFICIENCY_PROGRAMME, price_cents)
    grid.state["efficiency_paid_cents"] += price_cents
    grid.town.buildings.rows["efficient"][rows] = True
    grid.buildings_changed()
    return True


def _warn_of_the_wait(grid: Grid, what: str, price_cents: int) -> None:
    grid.town.note(
        _TOPIC,
        f"{what}: it costs {dollars(price_cents)} and the treasury holds "
        f"{dollars(grid.town.ledger.treasury.cents)}. Nothing is saved until it is paid for.",
        warning=True,
    )
