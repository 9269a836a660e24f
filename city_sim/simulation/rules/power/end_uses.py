"""The bills and tables of demand by end use. `energy.uses` works out the demand itself."""

from typing import Any

import numpy as np

from city_sim.core.kernel import kernel
from city_sim.core.ledger import CENTS_PER_USD, Purpose, pay, to_cents, whole_cents
from city_sim.core.names import LADDER, Use, label
from city_sim.core.tables import Floats, Ints, Record, Rows
from city_sim.core.units import GRAMS_PER_KG, GRAMS_PER_TONNE
from city_sim.economy.households.homes.housing import prefetch_home
from city_sim.energy.uses.dwellings import BURNS, FUELS, first_heating
from city_sim.energy.uses.end_uses import EndUseDemand
from city_sim.energy.uses.flat import is_housed
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.columns import Column
from city_sim.simulation.rules.outputs import Output
from city_sim.simulation.rules.power.billing import billed_homes
from city_sim.simulation.rules.rule import step

_USES = [*map(label, Use), "own_equipment"]  # the last is below 0, so that all add up to delivery


class EndUses(BuiltInRule):
    _is_fixed = True
    fuel_usd_per_kwh: dict[str, float]
    fuel_g_per_kwh: dict[str, float]
    data_centre_pass_through: float

    fuel_kwh = Column("households", 0.0)
    fuel_carbon_kg = Column("households", 0.0)
    end_uses_monthly = Output(rung=str, use=str, delivered_kwh=float)
    home_fuels_monthly = Output(
        fuel=str, households=int, kwh=float, billed_usd=float, carbon_tonnes=float
    )

    @step(after="read_meters")
    def bill_homes(self, _: Any) -> None:
        """Each household owes for its own power, and for the fuel that it burned."""
        readings = self.grid.readings
        assert readings is not None
        billed_homes(self.grid)
        self._bill_fuel()
        kwh = np.column_stack([readings.by_use_kwh, -readings.saved_kwh])
        rungs, uses = np.nonzero(kwh)
        self.end_uses_monthly.add(
            rung=[label(LADDER[rung]) for rung in rungs],
            use=[_USES[use] for use in uses],
            delivered_kwh=kwh[rungs, uses],
        )

    def fuel_prices_usd(self) -> Floats:
        """This month's, for a kWh of each of `FUELS`: one burned for heat, and one for hot water.

        A price that lasts only some days counts for as much as was burned on them.
        """
        town, demand = self.town, self.grid.demand
        assert isinstance(demand, EndUseDemand)
        days = range(town.now["month_start"], town.day + 1)
        by_day = [town.listings.fuel_scales(day) for day in days]
        rises = np.array([[scales.get(fuel, 1.0) - 1 for scales in by_day] for fuel in FUELS])
        shapes = demand.fuel_days() if rises.any() else np.ones((len(days), 2))
        scales = 1 + rises @ shapes / np.maximum(shapes.sum(axis=0), np.finfo(float).tiny)
        usual = np.array([self.fuel_usd_per_kwh[fuel] for fuel in FUELS], np.float64)
        usual[FUELS.index("oil")] *= town.world["incidents"]["petrol"]
        tonnes = np.array([self.fuel_g_per_kwh[fuel] for fuel in FUELS]) / GRAMS_PER_TONNE
        carbon_usd = tonnes * town.world["prices"]["carbon_usd_per_tonne"]
        prices: Floats = usual[:, None] * np.maximum(0, scales) + carbon_usd[:, None]
        return prices

    def _bill_fuel(self) -> None:
        town, demand = self.town, self.grid.demand
        assert isinstance(demand, EndUseDemand)
        draws, kwh = self.grid.draws, self.fuel_kwh.by_row()
        month = (demand.fuel_days().sum(axis=0), self.fuel_prices_usd(), BURNS)
        tables = (town.households.rows, town.buildings.rows)
        cents, burns = _burn(kwh, draws.fuels, draws.homes, *month, *tables)
        grams = np.array([self.fuel_g_per_kwh[fuel] for fuel in FUELS])
        self.fuel_carbon_kg.by_row()[:] = kwh * grams[burns] / GRAMS_PER_KG
        by_fuel = np.bincount(burns, kwh, len(FUELS))
        usual_cents = by_fuel @ [self.fuel_usd_per_kwh[fuel] for fuel in FUELS] * CENTS_PER_USD
        town.world["prices"]["heating_fuel_level"] = cents.sum() / usual_cents if usual_cents else 1
        carbon, tonnes = town.world["carbon"], by_fuel * grams / GRAMS_PER_TONNE
        carbon["heating_tonnes"], carbon["heating_billed_cents"] = tonnes.sum(), cents.sum()
        self.home_fuels_monthly.add(
            fuel=list(FUELS),
            households=np.bincount(burns[kwh > 0], minlength=len(FUELS)),
            kwh=by_fuel,
            billed_usd=np.bincount(burns, cents, len(FUELS)) / CENTS_PER_USD,
            carbon_tonnes=tonnes,
        )

    @step(after="clear_markets")
    def pass_on_data_centres_power(self, _: Any) -> None:
        """A data centre earns what an office does, so its customers repay its far larger bill."""
        town = self.town
        kind = list(town.setup.blueprints).index("data_centre")
        tables = (town.companies.rows, town.buildings.rows)
        _pass_on(*tables, kind, self.data_centre_pass_through, town.world)


@kernel
def _burn(
    kwh: Floats,
    fuels: Floats,
    homes: Ints,
    shapes: Floats,
    prices_usd: Floats,
    fuel_by_heating: Ints,
    households: Rows,
    buildings: Rows,
) -> tuple[Ints, Ints]:
    """Each row's bill and fuel. A furnace needs power, so it burns nothing in a dark home."""
    cents, burns = np.zeros(len(households), np.int64), np.zeros(len(households), np.int64)
    for row in range(len(households)):
        prefetch_home(households, row, buildings)
        household, heat, water = households[row], 0.0, 0.0
        if row < len(homes) and is_housed(household) and household.home == homes[row]:
            home = buildings[homes[row]]
            heat, water = fuels[row, 0] * shapes[0] * home.power_share, fuels[row, 1] * shapes[1]
            burns[row] = fuel_by_heating[first_heating(home)]
        usd = heat * prices_usd[burns[row], 0] + water * prices_usd[burns[row], 1]
        kwh[row] = heat + water
        household.fuel_bill_cents = cents[row] = to_cents(usd)
    return cents, burns


@kernel
def _pass_on(companies: Rows, buildings: Rows, kind: int, share: float, world: Record) -> None:
    ledger = world.ledger
    for company in companies:
        if company.metered and buildings[company.building].kind == kind:
            office_kwh = company.capacity * world.params.kwh_per_unit_by_sector[company.sector]
            beyond = max(0.0, 1 - office_kwh / company.power_kwh) if company.power_kwh else 0.0
            cents = whole_cents(company.power_due_cents * beyond * share)
            company.revenue_cents += pay(
                ledger, ledger.outside, company.account, Purpose.EXPORT_SALES, cents
            )
