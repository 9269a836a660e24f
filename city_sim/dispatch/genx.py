"""Reads one year's folder in GenX's layout: one zone, with generators and symmetric stores."""

from pathlib import Path

from city_sim.core.errors import InputError
from city_sim.core.tables import Floats
from city_sim.dispatch import columns
from city_sim.dispatch.resources import LOST_LOAD_USD_PER_MWH, Resource
from city_sim.dispatch.year import MOST_MW, Year
from city_sim.files.sheets import Sheet, read_sheet
from city_sim.files.text import folded

_STORAGE_HOURS = 4.0  # the files give a range to choose from, and the game fixes it
_UNSUPPORTED = {"HYDRO": "reservoirs", "FLEX": "flexible demand", "Self_Disch": "self-discharge"}
_MOST_RESOURCES = 200


def read_genx_folder(folder: Path) -> Year:
    demand = _sheet(folder, "Load_data.csv")
    variability = _sheet(folder, "Resources_variability.csv")
    table = _sheet(folder, "Resources_data.csv")
    for hourly in (demand, variability):
        if hourly.has("Time_Index"):
            columns.check_counts_hours(hourly, "Time_Index")
        columns.check_year_length(hourly)
    if len(demand.rows) != len(variability.rows):
        raise InputError(f"{demand.origin} and {variability.origin} differ in length.")
    if demand.has("Load_MW_z2"):
        raise InputError(f"{demand.origin} has a second zone. Add the zones up into Load_MW_z1.")
    resources = _resources(table, _sheet(folder, "Fuels_data.csv"))
    shares: dict[str, Floats] = {
        name: columns.numbers_up_to(variability, name, 1)
        for name, varies in zip(table.texts("Resource"), _column(table, "VRE", 0), strict=True)
        if varies or variability.has(name)
    }
    lost_load = LOST_LOAD_USD_PER_MWH
    if demand.has("Voll"):
        lost_load = demand.number(0, "Voll", demand.texts("Voll")[0])
    load = columns.numbers_up_to(demand, "Load_MW_z1", MOST_MW)
    try:
        return Year(load, shares, resources, lost_load)
    except InputError as error:
        raise InputError(f"{folder}: {error}") from None


def _sheet(folder: Path, name: str) -> Sheet:
    found = [path for path in sorted(folder.iterdir()) if folded(path.name) == folded(name)]
    if not found:
        years = sorted(path for path in folder.iterdir() if path.name.isdigit())
        hint = f" Name one year's folder, such as {years[0]}." if years else ""
        raise InputError(f"{folder} has no {name}.{hint}")
    return read_sheet(found[0])


def _column(table: Sheet, name: str, default: float) -> list[float]:
    return table.numbers(name) if table.has(name) else [default] * len(table.rows)


def _resources(table: Sheet, fuels: Sheet) -> tuple[Resource, ...]:
    if not 1 <= len(table.rows) <= _MOST_RESOURCES:
        raise InputError(f"{table.origin} must list from 1 to {_MOST_RESOURCES} resources.")
    for column, what in _UNSUPPORTED.items():
        for row, value in enumerate(_column(table, column, 0)):
            if value:
                raise table.fault(row, column, f"{what} cannot be dispatched")
    names = [folded(name) for name in fuels.texts("Fuel")]
    prices = {"none": 0.0} | dict(zip(names, fuels.numbers("Cost"), strict=True))
    carbon = {"none": 0.0} | dict(zip(names, fuels.numbers("Emissions"), strict=True))
    upkeep, heat = table.numbers("Var_OM_Cost_per_MWh"), table.numbers("Heat_Rate_MMBTU_per_MWh")
    minimum, must_run = table.numbers("Min_Power"), _column(table, "MUST_RUN", 0)
    up, down = table.numbers("Ramp_Up_Percentage"), table.numbers("Ramp_Dn_Percentage")
    stores, charge, discharge = map(table.numbers, ("STOR", "Eff_Up", "Eff_Down"))
    resources = []
    named = zip(table.texts("Resource"), map(folded, table.texts("Fuel")), strict=True)
    for row, (name, fuel) in enumerate(named):
        if not (name and name.isprintable()):
            raise table.fault(row, "Resource", f"{name!r} is not a name")
        if fuel not in prices:
            known = ", ".join(fuels.texts("Fuel"))
            raise table.fault(row, "Fuel", f'"{fuel}" is not in {fuels.origin}, which has {known}')
        try:
            resources.append(
                Resource(
                    name,
                    cost_usd_per_mwh=upkeep[row] + heat[row] * prices[fuel],
                    minimum_share=1.0 if must_run[row] else minimum[row],
                    ramp_up=up[row],
                    ramp_down=down[row],
                    emitting=heat[row] * carbon[fuel] > 0,
                    storage_hours=_STORAGE_HOURS if stores[row] else 0.0,
                    charge_efficiency=charge[row] if stores[row] else 1.0,
                    discharge_efficiency=discharge[row] if stores[row] else 1.0,
                )
            )
        except InputError as error:
            raise InputError(f"{table.origin}: line {table.lines[row]}, {error}") from None
    return tuple(resources)
