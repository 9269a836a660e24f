"""Values that a building of its kind has no use for."""

from collections.abc import Iterator

from city_sim.files.validation.messages import dotted
from city_sim.scenario.cautions.uses import carries_debt, changed_values
from city_sim.scenario.keys.entries import Blueprint
from city_sim.scenario.setup import Setup

_RATINGS = {"tower": ("carries_kwh_day",), "battery": ("power_kw", "stores_kwh"), "none": ()}
_PLANT_RATINGS = ("output_kwh_day",)


def idle_building_values(setup: Setup) -> Iterator[str]:
    """In each entry of `buildings`, each build event, and each changed blueprint."""
    sides = {neighbour.side for neighbour in setup.neighbours}
    for key, building in setup.listed_buildings():
        plan, name = building.plan(setup.blueprints), dotted(key)
        idle = _idle_values(plan)
        if key[0] == "buildings":
            why = " that stands on day one, already paid for. A build event orders one."
            idle |= dict.fromkeys(("cost_usd", "build_months"), why)
            if carries_debt(plan):
                del idle["cost_usd"]
        for value in sorted(idle.keys() & building.model_fields_set):
            yield f"{name}.{value} has no effect on a {building.kind}{idle[value]}"
        if plan.supplies == "tower" and building.faces not in sides:
            yield f"{name} faces {building.faces}, where there is no neighbour."
        if plan.supplies == "battery" and setup.grid.resolution == "daily":
            yield f'{name} is a battery, which needs grid.resolution = "hourly".'
        if "seats" in building.model_fields_set - idle.keys() and plan.seats and not plan.sectors:
            yield f"{name}.seats draw power but hold no jobs: no sector works in a {building.kind}."
        for rating in _RATINGS.get(plan.supplies, _PLANT_RATINGS):
            if not getattr(plan, rating):
                yield f"{name} supplies nothing: its {rating} is 0."
    for parameter, changed, _, _ in changed_values(setup):
        if parameter.topic == "buildings":
            why_not = _idle_values(setup.blueprints[parameter.name]).get(changed.split(".")[-1])
            if why_not:
                yield f"{changed} has no effect on a {parameter.name}{why_not}"


def _idle_values(plan: Blueprint) -> dict[str, str]:
    """Each with the end of a sentence that says why."""
    own = _RATINGS.get(plan.supplies, _PLANT_RATINGS)
    instead = f". Its size is set by {' and '.join(own)}." if own else ", which supplies no power."
    ratings = {"output_kwh_day", "carries_kwh_day", "power_kw", "stores_kwh"} - set(own)
    idle = dict.fromkeys(ratings, instead)
    is_the_citys = plan.rung in ("civic", "none")
    for is_idle, names, why in (
        (plan.supplies != "tower", "faces", ": only a tower faces a side."),
        (own != _PLANT_RATINGS, "weather", ": only a plant follows the weather."),
        (plan.rung == "none", "seats beds places cells", ", which draws no power."),
        (not plan.seats, "process_kwh_per_seat_day", " with no seats."),
        (plan.rung != "industry", "process_kwh_per_seat_day", ": only industry has such a load."),
        (not is_the_citys, "upkeep_usd", ": the city keeps up only its own buildings."),
        (not plan.homes, "rent_usd premium", ", which has no homes."),
        (not plan.places, "shelter", ", which has no places."),
        (not plan.sectors, "vocation investor_backed", ", where nobody works."),
    ):
        if is_idle:
            idle |= dict.fromkeys(names.split(), why)
    return idle
