"""Applies a scenario's dated events."""

from datetime import date
from typing import Any

import numpy as np

from city_sim.core.names import Side, Source, labels
from city_sim.core.words import in_words
from city_sim.economy.companies.closures import shut_down_jobs
from city_sim.economy.government.demolition import demolish
from city_sim.economy.government.large_loads import connect_large_load
from city_sim.economy.government.orders import Works, borrow, place_order
from city_sim.economy.markets.incidents import start_incident
from city_sim.energy.grid.grid import Grid
from city_sim.energy.grid.shocks import kinds_hit, share_lost
from city_sim.files.toml import toml_text
from city_sim.scenario.keys.events import (
    Blackout,
    Borrow,
    Build,
    ChangeTariff,
    ClimateDisaster,
    CloseCompanies,
    CloseRoad,
    DemandShock,
    Demolish,
    Disaster,
    ExtremeWeather,
    FuelPrice,
    Incident,
    LargeLoad,
    OpenRoad,
    Outage,
    OutsideDemand,
    OutsideFunding,
    SetPolicy,
    TurnTower,
)
from city_sim.state.buildings import named, oldest_first
from city_sim.state.town import Town
from city_sim.state.world import store


def apply_todays_events(grid: Grid, works: Works) -> None:
    """Events of one day apply in the order listed."""
    town = grid.town
    for index in town.setup.events_by_day.get(town.today, ()):
        match event := town.setup.events[index]:
            case Incident():
                start_incident(town, event)
            case SetPolicy():
                change_policy(town, event.changes)
            case ChangeTariff():  # billing reads it from the scenario
                town.note("event", f"The tariff for {event.whose} changes {event.change}.")
            case Build():
                place_order(grid, works, index)
            case CloseCompanies():
                shut_down_jobs(town, event.sector, event.jobs)
            case Demolish():
                demolish(town, event)
            case Borrow():
                borrow(town, works, event.amount_usd)
            case CloseRoad() | OpenRoad():
                _change_road(town, event)
            case Outage():
                _start_outage(town, event)
            case DemandShock() | ClimateDisaster():
                _announce_shock(town, event)
            case ExtremeWeather():
                _announce_weather(grid, event)
            case OutsideDemand() | OutsideFunding() | FuelPrice():
                _announce_scale(town, event)
            case Blackout():  # the grid reads it from the scenario
                town.note("event", f"A blackout takes {event.loss}.")
            case LargeLoad():
                connect_large_load(grid, works, event)
            case TurnTower():
                _turn_towers(town, event)
        grid.buildings_changed()


def change_policy(town: Town, changes: dict[str, Any], by_rule: str | None = None) -> None:
    if town.policy.efficiency_programme and changes.get("efficiency_programme") is False:
        del changes["efficiency_programme"]  # the scenario's cautions have already said so
    store(town.policy, "policy", changes)
    if changes:
        listed = ", ".join(f"{name} = {toml_text(value)}" for name, value in changes.items())
        if by_rule:
            town.note("rule", f"The rule {by_rule} sets {listed}.")
        else:
            town.note("event", f"Policy changes: {listed}.")


def _start_outage(town: Town, event: Outage) -> None:
    buildings = town.buildings.rows
    rows = named(town, event.plant)
    rows = rows[buildings["source"][rows] != Source.NONE]
    # Those still running go first, so that a second outage takes a second plant.
    rows = rows[np.argsort(buildings["out_until"][rows] > town.day, kind="stable")][: event.count]
    buildings["out_until"][rows] = np.maximum(buildings["out_until"][rows], event.ends.toordinal())
    if len(rows):
        town.note(
            "event", f"Outage: {len(rows):,} × {event.plant} out of service until {event.ends}."
        )
    else:
        town.note("event", f"The outage finds no working {event.plant}.", warning=True)


def _announce_shock(town: Town, event: DemandShock | ClimateDisaster) -> None:
    """The grid's survey feels it."""
    until = "" if event.ends == date.max else f" until {event.ends}"
    if isinstance(event, DemandShock):
        town.note("event", f"Demand for power changes by {event.change:+.1%}{until}.")
        return
    loss = _plant_loss(town, event)
    town.note("event", f"A climate disaster {loss + until if loss else 'spares the plants'}.")


def _announce_weather(grid: Grid, event: ExtremeWeather) -> None:
    assert grid.climate is not None
    degrees, loss = grid.climate.degrees_c(event), _plant_loss(grid.town, event)
    change = f"{abs(degrees):g} °C {'colder' if event.kind == 'cold_snap' else 'hotter'}"
    said = f"A {in_words(event.kind)} makes it {change}{loss and f' and {loss}'}"
    grid.town.note("event", f"{said} until {event.ends}.")


def _plant_loss(town: Town, event: Disaster) -> str:
    kinds = list(town.setup.blueprints)
    standing = set(town.buildings.rows["kind"][town.standing()].tolist())
    hit = ", ".join(kind for kind in kinds_hit(town, event) if kinds.index(kind) in standing)
    return hit and f"takes {share_lost(town, event):.0%} of the output of {hit}"


def _announce_scale(town: Town, event: OutsideDemand | OutsideFunding | FuelPrice) -> None:
    """Whatever feels it reads it from the scenario."""
    until = "" if event.ends == date.max else f" until {event.ends}"
    town.note("event", f"{event.what} is multiplied by {event.scale:g}{until}.")


def _turn_towers(town: Town, event: TurnTower) -> None:
    buildings = town.buildings.rows
    if event.tower in labels(Side):
        rows = oldest_first(town, town.standing())
        rows = rows[buildings["faces"][rows] == Side[event.tower.upper()]]
    else:
        rows = named(town, event.tower)
    rows = rows[buildings["source"][rows] == Source.TOWER][: event.count]
    buildings["faces"][rows] = Side[event.to.upper()]
    text = f"{len(rows):,} of {event.count:,} towers turned from {event.tower} to {event.to}."
    town.note("event", text, warning=len(rows) < event.count)


def _change_road(town: Town, event: CloseRoad | OpenRoad) -> None:
    roads, streets = town.roads.rows, town.setup.streets
    rows = streets.named_roads[event.road]
    if isinstance(event, OpenRoad):
        roads["closed_until"][rows], change = 0, "opens"
    else:
        roads["closed_until"][rows] = np.maximum(
            roads["closed_until"][rows], event.ends.toordinal()
        )
        change = "closes" if event.ends == date.max else f"closes until {event.ends}"
    town.note("event", f"The road {', '.join(map(streets.road_name, rows))} {change}.")
