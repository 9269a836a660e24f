"""What the log says of a grid that runs as it was told, but perhaps not as was meant."""

from pathlib import PurePath

import numpy as np

from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.names import Rung, Source, label
from city_sim.core.tables import NO_ROW
from city_sim.energy.grid.grid import Grid
from city_sim.energy.grid.layouts import BACKUP_ORDERS
from city_sim.energy.hourly_files import file_notes
from city_sim.energy.load import yearly_mean
from city_sim.state.town import Town

_FAR_APART = 2  # times
_LARGE_SHARE = 0.15  # of all power delivered


def _has_warned(town: Town, topic: str) -> bool:
    return any(notice.warning and notice.topic == topic for notice in town.log)


def note_hourly_files(grid: Grid) -> None:
    """On the first morning: what was read, and how the town follows it."""
    town, load = grid.town, grid.load
    for text, is_warning in file_notes(town.setup):
        town.note("load", text, is_warning)
    if load is None:
        return
    steps = "days and hours" if grid.is_hourly else "days"
    first = load.file_day(town.today)
    start = f", starting from its {first}" if load.is_dated and first else ""
    level = "scaled to the town's own yearly energy" if load.mean_kwh_day is None else "as given"
    name = PurePath(town.setup.grid.load or "").name
    town.note("load", f"Demand follows the {steps} of {name}{start}, {level}.")
    if load.is_part_of_a_year:
        town.note(
            "load",
            f"The load file holds only {load.first_day.day} {load.first_day:%B} to "
            f"{load.last_day.day} {load.last_day:%B}. Every other date takes its mean day, so "
            "the run says nothing of the other seasons' peaks.",
            warning=True,
        )
    if load.mean_kwh_day is None:
        return
    usual = yearly_mean(town.setup.params["energy"]["seasonal_demand"])
    own = float(grid.survey.totals.draw_kwh.sum()) * usual
    if not own:
        town.note("load", "No building draws power, so the load file has no effect.", warning=True)
    elif not 1 / _FAR_APART < load.mean_kwh_day / own < _FAR_APART:
        town.note(
            "load",
            f"The load file's mean day is {load.mean_kwh_day:,.0f} kWh, and this town's buildings "
            f"would draw {own:,.0f}. The file's load is shared among them and billed, so bills "
            'are far from real ones. Check grid.load_unit, or set grid.load_level = "town".',
            warning=True,
        )


def warn_of_unbilled_power(grid: Grid) -> None:
    """Buildings draw by their size, used or not, while companies are billed by their output."""
    town, served = grid.town, grid.days["served_kwh"].sum(axis=0)
    billed = _billed_kwh(grid, served[Rung.HOMES])
    rung = max(billed, key=lambda each: abs(served[each] - billed[each]))
    gap = served[rung] - billed[rung]
    # A small town's few factories often differ from their buildings by a third.
    is_far_apart = max(served[rung], billed[rung]) > _FAR_APART * min(served[rung], billed[rung])
    is_large = abs(gap) > _LARGE_SHARE * served.sum()
    if not (is_far_apart and is_large and town.residents) or _has_warned(town, "billing"):
        return
    why = (
        "An empty home draws power, and nobody pays for it."
        if rung == Rung.HOMES
        else "A building draws by its size, but a company pays by its output "
        "(kwh_per_unit_by_sector)."
    )
    town.note(
        "billing",
        f"Power is {'delivered and not billed' if gap > 0 else 'billed and not delivered'}: in "
        f"{town.today:%B %Y}, {label(rung)} got {served[rung]:,.0f} kWh, and the bills were for "
        f"about {billed[rung]:,.0f}. {why}",
        warning=True,
    )


def _billed_kwh(grid: Grid, homes_kwh: float) -> dict[Rung, float]:
    companies, buildings = grid.town.companies.rows, grid.town.buildings.rows
    housed = companies["building"] != NO_ROW
    rungs, kwh = buildings["rung"][companies["building"][housed]], companies["power_kwh"][housed]
    homes = grid.survey.homes
    lived_in = buildings["households"][homes["building"]].sum()
    return {
        Rung.HOMES: homes_kwh * lived_in / max(1, homes["running_homes"][-1:].sum()),
        Rung.SHOPS: kwh[rungs == Rung.SHOPS].sum(),
        Rung.INDUSTRY: kwh[rungs == Rung.INDUSTRY].sum(),
    }


def warn_of_dear_own_plants(grid: Grid) -> None:
    """The order called cheapest is the rule book's: own plants first, at any price."""
    town, region = grid.town, grid.region
    sellers = grid.survey.totals.importable_kwh > 0
    if BACKUP_ORDERS[town.policy["backup_order"]] != "cheapest" or not sellers.any():
        return
    import_usd = town.params.import_rate_brackets.first_usd * np.min(
        region.price_multiplier[sellers]
    )
    for source in (Source.COAL, Source.GAS):
        fuel_usd = region.own_usd_per_kwh[source]
        is_dear = fuel_usd > import_usd and grid.days["used_kwh"][:, source].any()
        if is_dear and not _has_warned(town, "backup"):
            town.note(
                "backup",
                f'The backup order "cheapest" runs {label(source)} first whatever it costs. Its '
                f"fuel is {fuel_usd * CENTS_PER_USD:.1f} cents a kWh here, and imports start at "
                f"{import_usd * CENTS_PER_USD:.1f}.",
                warning=True,
            )
