"""The bills, tables and stories of customers' own equipment. `energy.equipment` runs it."""

from typing import Any

import numpy as np

from city_sim.agents.stories.tracer import COMPANY, HOUSEHOLD, Tracer
from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.kernel import kernel
from city_sim.core.ledger import CENTS_PER_USD, Purpose, pay, to_cents
from city_sim.core.names import Rung, Use, label
from city_sim.core.tables import NO_ROW, Floats, Ints, Record, Rows
from city_sim.core.units import GRAMS_PER_TONNE
from city_sim.core.words import counted, dollars
from city_sim.economy.government.carbon import DRIVING, petrol_tonnes
from city_sim.economy.markets.prices import petrol_multiple
from city_sim.economy.markets.sales import pay_company_bill
from city_sim.energy.equipment.cars import driving
from city_sim.energy.equipment.hours import Flow
from city_sim.energy.equipment.sites import Month
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.columns import Column
from city_sim.simulation.rules.outputs import Output
from city_sim.simulation.rules.rule import step

_RUNGS = [Rung.HOMES, Rung.SHOPS, Rung.INDUSTRY]
_SIZES = ("solar_kw", "battery_kwh", "generator_kw")
_FLOWS = {
    "charged_kwh": Flow.CHARGED,
    "discharged_kwh": Flow.DISCHARGED,
    "generated_kwh": Flow.GENERATED,
    "ridden_through_kwh": Flow.RIDDEN,
}

_EMITTERS = ("power", "rooftop", "generator", "heating", "petrol", "public_charging")


class OwnEquipment(BuiltInRule):
    _is_fixed = True
    _working = (*BuiltInRule._working, "_charged", "_public_kwh")
    car_kwh_year: dict[str, float]
    public_charging_usd_per_kwh: float
    generator_fuel_usd_per_kwh: float
    has_had_sites = False

    # Of the last closed month:
    solar_kwh = Column("households", 0.0)
    exported_kwh = Column("households", 0.0)
    export_payment_usd = Column("households", 0.0)
    equipment_monthly = Output(
        customers=str,
        **dict.fromkeys(_SIZES, float),
        solar_kwh=float,
        solar_used_kwh=float,
        exported_kwh=float,
        export_payments_usd=float,
        **dict.fromkeys(_FLOWS, float),
        battery_loss_kwh=float,
        generator_fuel_usd=float,
    )
    emissions_monthly = Output(**{f"{name}_tonnes": float for name in (*_EMITTERS, "total")})
    electric_cars_monthly = Output(
        cars=int, home_kwh=float, public_kwh=float, public_charging_usd=float
    )

    @step(before="households_spend")
    def pay_for_public_charging(self, _: Any) -> None:
        """Electric cars take some power away from home, and all of it if home has none."""
        households, draws, readings = self.town.households.rows, self.grid.draws, self.grid.readings
        rows = np.flatnonzero(households["electric_drivers"])
        if not len(rows := rows[households["alive"][rows]]):
            return
        assert readings is not None
        cars = np.minimum(households["electric_drivers"][rows], households["drivers"][rows])
        is_away = draws.households[rows, Use.CAR_CHARGING] == 0
        yearly_kwh = self.car_kwh_year["public"] + self.car_kwh_year["home"] * is_away
        kwh = driving(households, rows, cars, self.town.world) * yearly_kwh / MONTHS_PER_YEAR
        cents = _charge(households, rows, kwh * self.public_charging_usd_per_kwh, self.town.world)
        self._charged, self._public_kwh = (rows, cents), float(kwh.sum())
        self.electric_cars_monthly.add(
            cars=cars.sum(),
            home_kwh=readings.by_use_kwh[:, Use.CAR_CHARGING].sum(),
            public_kwh=kwh.sum(),
            public_charging_usd=int(cents.sum()) / CENTS_PER_USD,
        )

    @step(after="households_spend")
    def count_public_charging(self, _: Any) -> None:
        """It counts with petrol, in what a household spent on energy."""
        if "_charged" in vars(self):
            rows, cents = vars(self).pop("_charged")
            for total in ("spending_cents", "energy_cents"):
                self.town.households.rows[total][rows] += cents

    @step(after="clear_markets")
    def account_for_equipment(self, _: Any) -> None:
        """Companies pay for their generators' fuel, and the month's output goes on record."""
        assert self.grid.equipment is not None
        month = self.grid.equipment.month
        if month is None and not self.has_had_sites:
            return
        self.has_had_sites = True
        for column in (self.solar_kwh, self.exported_kwh, self.export_payment_usd):
            column.by_row()[:] = 0
        if month is None:
            return
        usual_usd = month.flows[:, Flow.GENERATED] * self.generator_fuel_usd_per_kwh
        fuel_cents, ran = np.zeros(len(usual_usd), np.int64), np.flatnonzero(usual_usd)
        if len(ran):
            who = self.town.companies.rows, month.companies[ran]
            fuel_cents[ran] = _buy_fuel(*who, usual_usd[ran], self.town.world)
        self._record(month, fuel_cents)
        _tell_stories(self.agents.tracer, month, fuel_cents)

    def _record(self, month: Month, fuel_cents: Ints) -> None:
        readings = self.grid.readings
        assert readings is not None
        sites, homes = month.sites, readings.customers(Rung.HOMES)
        on_rung = np.equal.outer(_RUNGS, sites["rung"]).astype(np.float64)
        flows, is_home = on_rung @ month.flows, sites["household"] != NO_ROW
        for column, flow in ((self.solar_kwh, Flow.MADE), (self.exported_kwh, Flow.EXPORTED)):
            column.put(sites["household"][is_home], month.flows[is_home, flow])
        paid = np.flatnonzero(homes.paid_out_cents)
        self.export_payment_usd.put(homes.rows[paid], homes.paid_out_cents[paid] / CENTS_PER_USD)
        kept_kwh = on_rung @ (month.stored_kwh - month.opening_kwh)
        self.equipment_monthly.add(
            customers=[label(rung) for rung in _RUNGS],
            **{name: on_rung @ sites[name] for name in _SIZES},
            solar_kwh=flows[:, Flow.MADE],
            solar_used_kwh=flows[:, Flow.MADE] - flows[:, Flow.EXPORTED],
            exported_kwh=flows[:, Flow.EXPORTED],
            export_payments_usd=[
                int(readings.customers(rung).paid_out_cents.sum()) / CENTS_PER_USD
                for rung in _RUNGS
            ],
            **{name: flows[:, flow] for name, flow in _FLOWS.items()},
            battery_loss_kwh=flows[:, Flow.CHARGED] - flows[:, Flow.DISCHARGED] - kept_kwh,
            generator_fuel_usd=on_rung @ fuel_cents / CENTS_PER_USD,
        )

    @step(after="collect_carbon_takings")
    def add_up_emissions(self, _: Any) -> None:
        """Equipment moves carbon between power, heating and driving, so only their sum tells."""
        assert self.grid.equipment is not None
        town, days, month = self.town, self.grid.days, self.grid.equipment.month
        flows = np.zeros(len(Flow)) if month is None else month.flows.sum(axis=0)
        power = days["delivered_kwh"] @ days["carbon_g_per_kwh"] / GRAMS_PER_TONNE
        fuel_usd = flows[Flow.GENERATED] * self.generator_fuel_usd_per_kwh
        tonnes = (
            power,
            flows[Flow.MADE] * town.params["carbon_g_per_kwh"]["solar"] / GRAMS_PER_TONNE,
            fuel_usd * town.params["petrol_carbon_tonnes_per_usd"],
            town.world["carbon"]["heating_tonnes"],
            petrol_tonnes(town, *DRIVING),
            vars(self).pop("_public_kwh", 0) * power / (days["delivered_kwh"].sum() or np.inf),
        )
        columns = {f"{name}_tonnes": each for name, each in zip(_EMITTERS, tonnes, strict=True)}
        self.emissions_monthly.add(**columns, total_tonnes=sum(tonnes))


def _tell_stories(tracer: Tracer, month: Month, fuel_cents: Ints) -> None:
    when, sites = f"In {tracer.town.today:%B %Y}", month.sites
    for site in tracer.places(HOUSEHOLD, sites["household"]):
        cut_off, kwh = month.flows[site, [Flow.CUT_OFF_HOURS, Flow.RIDDEN]]
        dark_hours = tracer.town.households.rows["dark_hours"][sites["household"][site]]
        if kwh and (lit := int(cut_off - dark_hours)) > 0:
            hours = counted(int(cut_off), "hour")
            how_long = "throughout" if lit == cut_off else f"for {lit} of them"
            text = f"{when} the grid failed it for {hours}, and its battery kept it lit {how_long}"
            tracer.note(HOUSEHOLD, sites["household"][site], "power", f"{text} ({kwh:,.0f} kWh).")
    for site in tracer.places(COMPANY, month.companies):
        made, lacked = month.flows[site, [Flow.GENERATED, Flow.LACKED]]
        if made:
            rest = f"It still lacked {lacked:,.0f} kWh" if lacked >= 1 else "It stayed at work"
            text = (
                f"{when} its generator made {made:,.0f} kWh that the grid could not deliver, on "
                f"{dollars(int(fuel_cents[site]))} of fuel. {rest}."
            )
            tracer.note(COMPANY, month.companies[site], "power", text)


@kernel
def _charge(households: Rows, rows: Ints, usd: Floats, world: Record) -> Ints:
    """What each paid. Like petrol, it stops at the cash that the rent leaves."""
    ledger, paid = world.ledger, np.zeros(len(rows), np.int64)
    for index in range(len(rows)):
        household = households[rows[index]]
        cents = min(to_cents(usd[index]), max(0, household.cash.cents - household.rent_cents))
        paid[index] = pay(ledger, household.cash, ledger.outside, Purpose.PUBLIC_CHARGING, cents)
    return paid


@kernel
def _buy_fuel(companies: Rows, rows: Ints, usual_usd: Floats, world: Record) -> Ints:
    """What each paid. One that has closed was wound up, and pays nothing."""
    paid = np.zeros(len(rows), np.int64)
    for index in range(len(rows)):
        company = companies[rows[index]]
        if company.open:
            cents, before = (
                to_cents(usual_usd[index] * petrol_multiple(world)),
                company.account.cents,
            )
            pay_company_bill(company, world.ledger.outside, Purpose.GENERATOR_FUEL, cents, world)
            paid[index] = before - company.account.cents
    return paid
