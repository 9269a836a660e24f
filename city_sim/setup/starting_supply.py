"""The plants and towers of a town whose power is "auto"."""

import math
from collections.abc import Iterator

import numpy as np

from city_sim.core.names import Side, Source, Weather, label, labels
from city_sim.core.tables import Floats
from city_sim.energy.climate.climate import USUAL_YEAR
from city_sim.energy.grid.grid import Grid
from city_sim.energy.weather import by_day
from city_sim.scenario.plants import AUTOMATIC_PLANTS
from city_sim.state.buildings import add_buildings, find_sites
from city_sim.state.town import Town

Ratings = dict[str, float]  # kWh a day, by source of plant and by side of tower

_MOST_OF_A_KIND = 5_000  # past this, the plants grow instead
_YEARS_OF_WEATHER = 5  # not the run's length, so that a longer run has the same plants


def build_starting_supply(grid: Grid) -> None:
    town = grid.town
    if town.setup.city["power"] != "auto":
        return
    given = given_supply(town)
    ratings = size_supply(grid) if given is None else given
    # Towers go up in the order of the neighbours, which settles their ids and sites.
    for side in dict.fromkeys([*(each.side for each in town.setup.neighbours), *labels(Side)]):
        _build(town, "transmission_tower", "carries_kwh_day", ratings.get(side, 0), side)
    for source, kind in AUTOMATIC_PLANTS.items():
        _build(town, kind, "output_kwh_day", ratings.get(source, 0), label(Side.NORTH))
    grid.buildings_changed()
    _say_what_was_built(grid, ratings, was_sized=given is None)


def given_supply(town: Town) -> Ratings | None:
    """Ratings that the scenario states, as a study does to give a variant its base's plants."""
    section = town.setup.grid
    given = section.automatic_supply or (section.automatic_supply_by_seed or {}).get(
        str(town.now.seed)
    )
    return None if given is None else given.model_dump()


def size_supply(grid: Grid) -> Ratings:
    """The mix leaves the wanted spare on the busiest day, in mean sun and wind.

    By the hour, or with a climate, its firm part then grows until the hardest hour or day has that
    spare too. Coal makes up what neighbours cannot spare.
    """
    town = grid.town
    wanted_share = (1 + town.params.starting_january_spare) / (1 - grid.line_loss_share)
    mix = town.setup.params["town"]["starting_supply_mix"]
    per_share = _busiest_day_kwh(grid) * wanted_share / sum(mix.values())
    ratings = {source: float(share * per_share) for source, share in mix.items()}
    firm = [source for source in ratings if _weather(town, source) == Weather.STEADY]
    firm_kwh = sum(ratings[source] for source in firm)
    if (grid.is_hourly or grid.climate) and firm_kwh:
        weather_driven = {source: kwh for source, kwh in ratings.items() if source not in firm}
        growth = max(1.0, _most_lacking_kwh(grid, weather_driven, wanted_share) / firm_kwh)
        ratings |= {source: ratings[source] * growth for source in firm}
    imports = ratings.pop("imports")
    neighbours = town.setup.neighbours[: town.params.starting_tower_neighbours]
    each = imports / max(1, len(neighbours))
    for neighbour in neighbours:
        ratings[neighbour.side] = min(each, neighbour.spare_kwh_day)
        imports -= ratings[neighbour.side]
    ratings["coal"] = max(0.0, ratings["coal"] + imports)
    return ratings


def _weather(town: Town, source: str) -> Weather:
    if source not in AUTOMATIC_PLANTS:
        return Weather.STEADY
    return Weather[town.setup.blueprints[AUTOMATIC_PLANTS[source]].weather.upper()]


def _design_years(grid: Grid) -> range:
    first = grid.town.setup.start.year
    return range(first, first + max(_YEARS_OF_WEATHER, grid.load.years + 1 if grid.load else 0))


def _design_hours(grid: Grid) -> Iterator[tuple[Floats, Floats]]:
    """Years of demand, as a daily rate, and of output by kind of weather.

    A climate has one usual year, which no event and no seed changes.
    """
    if grid.climate is None:
        for year in _design_years(grid):
            yield grid.usual_demand_kwh_day(year), grid.forecaster.year(year)["output"]
        return
    output = grid.forecaster.usual_output
    for year in _design_years(grid) if grid.load else [USUAL_YEAR]:
        yield grid.usual_demand_kwh_day(year, grid.demand.usual_hours(year)[: len(output)]), output


def _busiest_day_kwh(grid: Grid) -> float:
    if grid.climate:
        return max(float(by_day(demand).max()) for demand, _ in _design_hours(grid))
    season = grid.town.params.seasonal_demand.max() * grid.survey.file_scale
    if grid.load:
        season *= max(grid.load.year(year).mean(axis=1).max() for year in _design_years(grid))
    return float(grid.survey.totals.draw_kwh.sum() * season)


def _most_lacking_kwh(grid: Grid, weather_driven: Ratings, wanted_share: float) -> float:
    """The most that sun and wind leave to firm supply in any hour or day, as a daily rate."""
    town, most = grid.town, 0.0
    for demand, output in _design_hours(grid):
        lacking = demand * wanted_share
        for source, kwh in weather_driven.items():
            lacking -= kwh * output[:, _weather(town, source)]
        most = max(most, float((lacking if grid.is_hourly else by_day(lacking)).max()))
    return most


def _say_what_was_built(grid: Grid, ratings: Ratings, was_sized: bool) -> None:
    town, parts = grid.town, {source: ratings.get(source, 0) for source in AUTOMATIC_PLANTS}
    parts["towers"] = sum(ratings.get(side, 0) for side in labels(Side))
    built = ", ".join(f"{name} {kwh:,.0f}" for name, kwh in parts.items() if round(kwh) > 0)
    if not built:
        return
    if not was_sized:
        town.note("supply", f"Automatic supply was given, not sized. In kWh a day: {built}.")
        return
    spare = town.params.starting_january_spare
    has_firm = any(kwh for name, kwh in parts.items() if _weather(town, name) == Weather.STEADY)
    aim = f"leave {spare:.0%} spare" if spare >= 0 else f"fall {-spare:.0%} short"
    when = (
        f"in the hardest hour of {len(_design_years(grid))} years of weather"
        if grid.is_hourly and has_firm
        else "on the busiest day, in mean sun and wind"
    )
    step = "hour" if grid.is_hourly else "day"
    if grid.climate:
        hardest = f"{'in' if grid.is_hourly else 'on'} the hardest {step} of a usual year"
        when = hardest if has_firm else "on a usual year's busiest day, at the plants' ratings"
    town.note(
        "supply",
        f"Automatic supply was sized for the town as generated, to {aim} {when}. "
        f"In kWh a day: {built}.",
    )
    if (grid.is_hourly or grid.climate) and not has_firm and town.setup.grid.weather != "flat":
        town.note(
            "supply",
            "starting_supply_mix holds only sun and wind, so automatic supply cannot be sized to "
            f"hold {'in' if grid.is_hourly else 'on'} every {step}.",
            warning=True,
        )


def _build(town: Town, kind: str, rating: str, kwh_day: float, side: str) -> None:
    """As few like plants as give this much, each no larger than its blueprint, at pro rata cost."""
    plan, faces = town.setup.blueprints[kind], Side[side.upper()]
    if round(kwh_day) <= 0 or not getattr(plan, rating):
        return
    count = math.ceil(min(_MOST_OF_A_KIND, kwh_day / getattr(plan, rating)))
    scale = kwh_day / count / getattr(plan, rating)
    values = {name: getattr(plan, name) * scale for name in (rating, "cost_usd", "upkeep_usd")}
    corners = find_sites(town, Source[plan.supplies.upper()], np.array(plan.size), count, faces)
    rows = add_buildings(town, kind, plan.model_copy(update=values), corners)
    town.buildings.rows["faces"][rows] = faces
