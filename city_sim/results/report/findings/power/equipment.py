"""What roofs, batteries, generators and cars did."""

from collections.abc import Iterator

from city_sim.core.words import counted, listed, money, percent
from city_sim.results.energy_answers import table_of
from city_sim.results.report.findings.periods import Months
from city_sim.results.run_tables import RunTables
from city_sim.results.summary import total


def own_equipment(results: RunTables) -> list[str]:
    return [*_roofs(results), *_backup(results), *_cars(results)]


def _roofs(results: RunTables) -> Iterator[str]:
    if (months := table_of(results, "equipment_monthly")) is None:
        return
    year = Months.last_year_of(months).rows(months)
    if made := total(year, "solar_kwh"):
        yield (
            f"Rooftop panels made {made:,.0f} kWh {Months.of(year).during}, of which "
            f"{percent(total(year, 'exported_kwh') / made, 0)} was exported and the rest used "
            "where it was made."
        )
    if spilled := round(results.energy_balance_monthly["spilled_kwh"].sum()):
        yield f"Over the run, {spilled:,} kWh of exports came when the town could not use them."


def _backup(results: RunTables) -> Iterator[str]:
    months = table_of(results, "equipment_monthly")
    if months is None or not round(total(months, "ridden_through_kwh")):
        return
    homes = total(months.filter(customers="homes"), "ridden_through_kwh")
    kwh = {"homes": homes, "companies": total(months, "ridden_through_kwh") - homes}
    told = [f"{each:,.0f} kWh for {who}" for who, each in kwh.items() if each >= 0.5]
    fuel_usd = total(months, "generator_fuel_usd")
    yield (
        f"When the grid fell short, customers' own equipment made up {listed(told)}."
        + f" Generators burned {money(fuel_usd)} of fuel." * bool(fuel_usd)
    )


def _cars(results: RunTables) -> Iterator[str]:
    if (months := table_of(results, "electric_cars_monthly")) is not None:
        last = months.tail(1)
        yield (
            f"In {Months.of(last)}, {counted(last['cars'][0], 'electric car')} took "
            f"{last['home_kwh'][0]:,.0f} kWh at home."
        )
