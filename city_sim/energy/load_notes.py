"""What the log says of a scenario's load and weather files."""

from pathlib import PurePath

from city_sim.energy.grid.grid import Grid
from city_sim.energy.load import yearly_mean
from city_sim.scenario.reading.data_files import file_notes

_FAR_APART = 2  # times


def note_hourly_files(grid: Grid) -> None:
    """On the first morning: what was read, and how the town follows it."""
    town, load = grid.town, grid.load
    for text, is_warning in file_notes(town.setup.settings["grid"]):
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
    seasons = town.setup.params["energy"]["seasonal_demand"]
    usual = 1.0 if grid.demand.follows_households else yearly_mean(seasons)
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
