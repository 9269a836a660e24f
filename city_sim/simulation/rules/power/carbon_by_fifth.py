"""What each fifth of households pays of a carbon price, and gets back as a dividend."""

from typing import Any

import numpy as np

from city_sim.core.kernel import kernel
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.tables import Floats, Ints, Record, Rows
from city_sim.core.units import KG_PER_TONNE
from city_sim.economy.government.carbon import is_carbon_priced
from city_sim.economy.households.money.classes import todays_fifths
from city_sim.economy.households.money.living_costs import petrol_usd
from city_sim.economy.markets.prices import petrol_carbon_multiple, petrol_multiple
from city_sim.energy.uses.end_uses import EndUseDemand
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.outputs import Output
from city_sim.simulation.rules.rule import step
from city_sim.state.world import FIFTHS


class CarbonByFifth(BuiltInRule):
    """It counts a household's own bills, paid or not, and not what companies pass on."""

    carbon_fifths_monthly = Output(
        fifth=int, households=int, mean_charge_usd=float, mean_dividend_usd=float
    )

    @step(after="rank_households")
    def add_up_carbon(self, city: Any) -> None:
        """Adds up the carbon price in each fifth's bills, less any rate cut that it paid for."""
        town, world = self.town, self.town.world
        if not is_carbon_priced(town):
            return
        households, rows = town.households.rows, town.households.living()
        usd = _on_power_and_petrol_usd(households, rows, world)
        if isinstance(self.grid.demand, EndUseDemand):
            tonnes = city.rules["EndUses"].fuel_carbon_kg.at(rows) / KG_PER_TONNE
            usd += tonnes * world.prices.carbon_usd_per_tonne
        people = households["adults"][rows].astype(np.int64) + households["children"][rows]
        dividends = people * (world.carbon.dividend_cents / CENTS_PER_USD / max(1, people.sum()))
        fifths = todays_fifths(town)
        counts = np.bincount(fifths, minlength=FIFTHS)
        each = np.where(counts, counts, np.nan)
        self.carbon_fifths_monthly.add(
            fifth=np.arange(1, FIFTHS + 1),
            households=counts,
            mean_charge_usd=np.bincount(fifths, usd, FIFTHS) / each,
            mean_dividend_usd=np.bincount(fifths, dividends, FIFTHS) / each,
        )


@kernel
def _on_power_and_petrol_usd(households: Rows, rows: Ints, world: Record) -> Floats:
    per_kwh = world.prices.carbon_charge_usd_per_kwh - world.prices.carbon_rate_cut_usd_per_kwh
    of_petrol = petrol_carbon_multiple(world) / (petrol_multiple(world) or 1.0)
    usd = np.empty(len(rows))
    for index in range(len(rows)):
        household = households[rows[index]]
        usd[index] = household.power_kwh * per_kwh + petrol_usd(household, world) * of_petrol
    return usd
