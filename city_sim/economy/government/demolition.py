"""Pulling buildings down."""

import numpy as np

from city_sim.core.tables import NO_ROW
from city_sim.economy.companies.closures import close_companies
from city_sim.economy.households.homes.housing import give_up_home
from city_sim.scenario.keys.events import Demolish
from city_sim.state.buildings import named
from city_sim.state.layouts import CloseReason
from city_sim.state.town import Town


def demolish(town: Town, event: Demolish) -> None:
    """The oldest go first. A company inside closes, and households must find another home."""
    buildings, households = town.buildings.rows, town.households.rows
    rows = named(town, event.building)[: event.count]
    tenants = buildings["tenant"][rows].astype(np.int64)
    close_companies(town, tenants[tenants != NO_ROW], CloseReason.DEMOLISHED)
    for row in np.flatnonzero(households["alive"] & np.isin(households["home"], rows)):
        give_up_home(households[row], buildings)
    buildings["alive"][rows], buildings["demolished_on"][rows] = False, town.day
    text = f"Demolished: {len(rows):,} × {event.building}."
    town.note("event", text, warning=len(rows) < (event.count or 1))
