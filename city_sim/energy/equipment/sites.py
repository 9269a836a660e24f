"""A month's sites, and what their equipment has done so far."""

from dataclasses import dataclass

import numpy as np

from city_sim.core.tables import NO_ROW, Floats, Ints, Rows, new_rows
from city_sim.energy.equipment.hours import SITE
from city_sim.energy.uses.draws import Draws
from city_sim.state.town import Town


@dataclass
class Month:
    """Everything here is an array, so that a fork can copy it by name."""

    # By site:
    sites: Rows  # those with panels alone, then those with batteries, then any others
    companies: Ints
    draws: Floats
    opening_kwh: Floats  # in its battery
    stored_kwh: Floats
    flows: Floats  # by `Flow`
    unlit_days: Floats  # each by the share of its load that it lacked
    # By hour:
    sun: Floats  # kWh for each kW
    plan: Ints
    is_live: Floats  # 0 while a blackout has taken all supply
    # By day and rung:
    spared_kwh: Floats  # what the grid failed to deliver, less what customers then lacked


def equipped_sites(town: Town, draws: Draws) -> tuple[Rows, Ints, Floats]:
    """With each one's company and draws.

    Each home has an equal share of its building's equipment. That of empty homes is on the
    building's own meter, and that of a disconnected home stands idle.
    """
    buildings, companies = town.buildings.rows, town.companies.rows
    is_fitted = (buildings["solar_kw"] > 0) | (buildings["battery_kwh"] > 0)
    backed = np.flatnonzero((companies["generator_kw"] > 0) & companies["open"])
    is_fitted[companies["building"][backed]] = True
    fitted = np.flatnonzero(is_fitted)
    if not len(fitted):
        return new_rows(SITE, 0), fitted, np.zeros((0, draws.demand.uses))
    households = np.flatnonzero(is_fitted[draws.homes] & (draws.homes != NO_ROW))
    lived_in = np.bincount(draws.homes[households], minlength=len(buildings))[fitted]
    households = households[~town.households.rows["disconnected"][households]]
    homes = draws.homes[households]
    left = 1 - lived_in / np.maximum(1, buildings["homes"][fitted])
    is_metered = (left > 0) & buildings["alive"][fitted]
    own = fitted[is_metered]
    rows = np.concatenate([homes, own])
    shares = np.concatenate([1 / buildings["homes"][homes], left[is_metered]])
    tenants = np.concatenate([np.full(len(homes), NO_ROW), buildings["tenant"][own]])
    sites = new_rows(SITE, len(rows))
    sites["building"], sites["rung"] = rows, draws.rungs[rows]
    sites["household"] = np.concatenate([households, np.full(len(own), NO_ROW)])
    for size in ("solar_kw", "battery_kwh"):
        sites[size] = buildings[size][rows] * shares
    sites["generator_kw"][tenants != NO_ROW] = companies["generator_kw"][tenants[tenants != NO_ROW]]
    order = np.lexsort((sites["rung"], kinds_of(sites)))
    by_use = np.concatenate([draws.households[households], draws.own[own]])
    return sites.take(order), tenants[order], by_use[order]


def kinds_of(sites: Rows) -> Ints:
    """0 for panels without a battery, 1 for a battery, and 2 for a generator alone."""
    return np.where(sites["battery_kwh"] > 0, 1, 2 * (sites["solar_kw"] == 0))
