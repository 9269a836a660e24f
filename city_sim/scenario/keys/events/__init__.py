"""The dated events that a scenario may list."""

from typing import Annotated

from pydantic import Field

from city_sim.scenario.keys.events.base import Day, Duration, Lasting
from city_sim.scenario.keys.events.power import (
    MOST_FUEL_SCALE,
    Blackout,
    ChangeTariff,
    ClimateDisaster,
    DemandShock,
    Disaster,
    ExtremeWeather,
    FuelPrice,
    LargeLoad,
    Outage,
    TurnTower,
)
from city_sim.scenario.keys.events.town import (
    Borrow,
    Build,
    CloseCompanies,
    CloseRoad,
    Demolish,
    Incident,
    OpenRoad,
    OutsideDemand,
    OutsideFunding,
    PolicyChange,
    SetPolicy,
)

__all__ = [
    "MOST_FUEL_SCALE",
    "Blackout",
    "Borrow",
    "Build",
    "ChangeTariff",
    "ClimateDisaster",
    "CloseCompanies",
    "CloseRoad",
    "Day",
    "DemandShock",
    "Demolish",
    "Disaster",
    "Duration",
    "Event",
    "ExtremeWeather",
    "FuelPrice",
    "Incident",
    "LargeLoad",
    "Lasting",
    "OpenRoad",
    "Outage",
    "OutsideDemand",
    "OutsideFunding",
    "PolicyChange",
    "SetPolicy",
    "TurnTower",
]

Event = Annotated[
    Incident
    | SetPolicy
    | ChangeTariff
    | Build
    | Demolish
    | Borrow
    | CloseCompanies
    | Outage
    | DemandShock
    | ClimateDisaster
    | ExtremeWeather
    | OutsideDemand
    | OutsideFunding
    | FuelPrice
    | Blackout
    | LargeLoad
    | TurnTower
    | CloseRoad
    | OpenRoad,
    Field(discriminator="kind"),
]
