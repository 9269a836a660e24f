"""Reads one year's folder in a layout of GenX: one zone, with generators and symmetric stores.

The layouts are Path to Zero's, and those of GenX 0.3 and 0.4.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from city_sim.core.errors import InputError
from city_sim.dispatch.genx.sheets import (
    check_counts_hours,
    find_sheet,
    needed_sheet,
    numbers_up_to,
    weighted_rows,
)
from city_sim.dispatch.resources import LOST_LOAD_USD_PER_MWH, Resource
from city_sim.dispatch.year import MOST_MW, Year
from city_sim.files.hourly.filling import rounded
from city_sim.files.hourly.request import Note
from city_sim.files.sheets import Sheet
from city_sim.files.text import folded

_STORAGE_HOURS = 4.0  # the files give a range to choose from, and the game fixes it
_MOST_RESOURCES = 200
_UNSUPPORTED = {
    "HYDRO": "reservoirs",
    "FLEX": "flexible demand",
    "Self_Disch": "self-discharge",
    "VRE_STOR": "plants with their own storage",
    "ELECTROLYZER": "electrolysers",
    "MULTI_FUELS": "plants with several fuels",
}
_GAME_COLUMNS = (
    *("Var_OM_Cost_per_MWh", "Heat_Rate_MMBTU_per_MWh", "Min_Power", "STOR", "Eff_Up", "Eff_Down"),
    *("Ramp_Up_Percentage", "Ramp_Dn_Percentage"),
)
# GenX 0.4 has a file for each kind of resource, where 0.3 has a column.
_KIND_OF_FILE = {
    "Thermal.csv": "THERM",
    "Vre.csv": "VRE",
    "Storage.csv": "STOR",
    "Must_run.csv": "MUST_RUN",
    "Hydro.csv": "HYDRO",
    "Flex_demand.csv": "FLEX",
    "Vre_stor.csv": "VRE_STOR",
    "Electrolyzer.csv": "ELECTROLYZER",
    "Allam_Cycle_LOX.csv": "VRE_STOR",
}


@dataclass(frozen=True)
class _Fuel:
    usd_per_mmbtu: float
    emits: bool
    varies: bool = False


@dataclass(frozen=True)
class _Entry:
    """One resource's row."""

    table: Sheet
    row: int
    kind: str = ""  # where its file's name gives it

    def text(self, column: str, default: str = "") -> str:
        return self.table.texts(column)[self.row] if self.table.has(column) else default

    def number(self, column: str, default: float = 0.0) -> float:
        if column == self.kind:
            return 1.0
        text = self.text(column)
        return self.table.number(self.row, column, text) if text else default

    def needed(self, column: str) -> float:
        return self.table.number(self.row, column, self.table.texts(column)[self.row])


def read_genx_folder(folder: Path) -> Year:
    demand = needed_sheet(folder, "Load_data.csv", "Demand_data.csv")
    variability = needed_sheet(folder, "Resources_variability.csv", "Generators_variability.csv")
    column = _load_column(demand)
    for hourly in (demand, variability):
        check_counts_hours(hourly)
    notes: list[Note] = []
    rows = weighted_rows(demand, notes)
    if len(demand.rows) != len(variability.rows):
        raise InputError(f"{demand.origin} and {variability.origin} differ in length.")
    game_table = find_sheet(folder, "Resources_data.csv")
    entries = _entries(folder, game_table or find_sheet(folder, "Generators_data.csv"))
    fuels = needed_sheet(folder, "Fuels_data.csv")
    resources = tuple(_resource(each, fuels, bool(game_table), notes) for each in entries)
    shares = {
        resource.name: numbers_up_to(variability, resource.name, 1)[rows]
        for resource, entry in zip(resources, entries, strict=True)
        if entry.number("VRE") or variability.has(resource.name)
    }
    lost_load = LOST_LOAD_USD_PER_MWH
    if demand.has("Voll"):
        lost_load = demand.number(0, "Voll", demand.texts("Voll")[0])
    load = numbers_up_to(demand, column, MOST_MW)[rows]
    read = (
        f'{demand.origin}: Load: column "{column}", in MW, with no dates. {len(demand.rows):,} '
        f"rows make {len(load):,} hours, with a total of {rounded(load.sum())} MWh and a peak of "
        f"{rounded(load.max())} MW."
    )
    try:
        return Year(load, shares, resources, lost_load, notes=(Note(read), *dict.fromkeys(notes)))
    except InputError as error:
        raise InputError(f"{folder}: {error}") from None


def _load_column(demand: Sheet) -> str:
    zones = [name for name in demand.header if re.fullmatch(r"(load|demand)_mw_z\d+", folded(name))]
    if len(zones) > 1:
        raise InputError(
            f"{demand.origin} has {len(zones)} zones, and a dispatch has one. Add the zones up "
            f"into {zones[0]}."
        )
    return zones[0] if zones else "Load_MW_z1"


def _entries(folder: Path, one_table: Sheet | None) -> list[_Entry]:
    tables = (
        [(one_table, "")]
        if one_table
        else [
            (sheet, kind)
            for name, kind in _KIND_OF_FILE.items()
            if (sheet := find_sheet(folder, name))
        ]
    )
    if not tables:
        raise InputError(
            f"{folder} has no Resources_data.csv, Generators_data.csv or resources/Thermal.csv."
        )
    if not 1 <= sum(len(table.rows) for table, _ in tables) <= _MOST_RESOURCES:
        raise InputError(f"{tables[0][0].origin} must list from 1 to {_MOST_RESOURCES} resources.")
    entries = [_Entry(table, row, kind) for table, kind in tables for row in range(len(table.rows))]
    for entry in entries:
        for column, what in _UNSUPPORTED.items():
            if entry.number(column):
                raise entry.table.fault(entry.row, column, f"{what} cannot be dispatched")
    return entries


def _fuel(entry: _Entry, fuels: Sheet) -> _Fuel:
    """Path to Zero has a row for each fuel, and GenX a column: carbon, then hourly prices."""
    name = folded(entry.text("Fuel", "none"))
    known = fuels.texts("Fuel") if fuels.has("Fuel") else fuels.header[1:]
    if name not in map(folded, known):
        if name == "none":
            return _Fuel(0.0, emits=False)
        reason = f'"{name}" is not in {fuels.origin}, which has {", ".join(known)}'
        raise entry.table.fault(entry.row, "Fuel", reason)
    if fuels.has("Fuel"):
        row = [*map(folded, known)].index(name)
        return _Fuel(fuels.numbers("Cost")[row], fuels.numbers("Emissions")[row] > 0)
    if len(values := fuels.numbers(name)) < 2:
        raise InputError(f"{fuels.origin} needs a row of carbon, and then each hour's prices.")
    carbon, *prices = values
    varies = min(prices) != max(prices)
    return _Fuel(sum(prices) / len(prices) if varies else prices[0], carbon > 0, varies)


def _resource(entry: _Entry, fuels: Sheet, is_game: bool, notes: list[Note]) -> Resource:
    name = entry.table.texts("Resource")[entry.row]
    if not (name and name.isprintable()):
        raise entry.table.fault(entry.row, "Resource", f"{name!r} is not a name")
    fuel, heat = _fuel(entry, fuels), entry.number("Heat_Rate_MMBTU_per_MWh")
    if fuel.varies and heat:
        text = (
            f"{entry.text('Fuel')}'s price varies, and its mean, {fuel.usd_per_mmbtu:.4g}, is used."
        )
        notes.append(Note(f"{fuels.origin}: {text}", is_warning=True))
    if is_game:  # whose files leave nothing to a default
        for column in _GAME_COLUMNS:
            entry.needed(column)
    stores = bool(entry.number("STOR"))
    # GenX holds only thermal plants to a minimum and to ramps.
    limits = {}
    if is_game or entry.number("THERM", default=not entry.kind and not stores):
        limits = {
            "minimum_share": entry.number("Min_Power"),
            "ramp_up": entry.number("Ramp_Up_Percentage", 1),
            "ramp_down": entry.number("Ramp_Dn_Percentage", 1),
        }
    if entry.number("MUST_RUN"):
        limits["minimum_share"] = 1.0
    cost = entry.number("Var_OM_Cost_per_MWh") + heat * fuel.usd_per_mmbtu
    if stores:
        charge, discharge = entry.number("Eff_Up", 1), entry.number("Eff_Down", 1)
        limits |= {"charge_efficiency": charge, "discharge_efficiency": discharge}
        limits["storage_hours"] = _STORAGE_HOURS if is_game else _storage_hours(entry, notes)
        if not is_game and charge * discharge > 0:
            cost += entry.number("Var_OM_Cost_per_MWh_In") / (charge * discharge)
    try:
        return Resource(name, cost_usd_per_mwh=cost, emitting=heat > 0 and fuel.emits, **limits)
    except InputError as error:
        line = entry.table.lines[entry.row]
        raise InputError(f"{entry.table.origin}: line {line}, {error}") from None


def _storage_hours(entry: _Entry, notes: list[Note]) -> float:
    """Those of the store that exists, or else the nearest to four that its range allows."""
    if entry.number("Model" if entry.kind else "STOR") == 2:
        reason = "a store with a charging power of its own cannot be dispatched"
        raise entry.table.fault(entry.row, "Model" if entry.kind else "STOR", reason)
    power, energy = entry.number("Existing_Cap_MW"), entry.number("Existing_Cap_MWh")
    least, most = entry.number("Min_Duration"), entry.number("Max_Duration") or _STORAGE_HOURS
    hours = energy / power if min(power, energy) > 0 else max(least, min(most, _STORAGE_HOURS))
    notes.append(Note(f"{entry.table.origin}: {entry.text('Resource')} holds {hours:g} hours."))
    return hours
