"""Events and policies that will change nothing."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from city_sim.core.calendar import add_months
from city_sim.files.toml import toml_text
from city_sim.scenario.catalogue import catalogue
from city_sim.scenario.cautions.uses import kinds_present
from city_sim.scenario.keys.events import (
    Build,
    ClimateDisaster,
    Demolish,
    Event,
    ExtremeWeather,
    Incident,
    OpenRoad,
    Outage,
    OutsideDemand,
    OutsideFunding,
    SetPolicy,
    TurnTower,
)
from city_sim.scenario.profile import POLICIES_IN_STEP_WITH_PAY
from city_sim.scenario.setup import Setup
from city_sim.scenario.timeline import in_order, policies_before, reopens_nothing

# The key of each kind that leaves it with nothing to do when it is 0 or empty.
_SIZES = {
    "close_companies": ("jobs",),
    "demand_shock": ("change",),
    "climate_disaster": ("share", "plants"),
    "blackout": ("share",),
    "bond": ("amount_usd",),
}


def idle_events(setup: Setup) -> Iterator[str]:
    absent = setup.blueprints.keys() - kinds_present(setup)
    absent -= {building.name for _, building in setup.listed_buildings()}
    already_open, incident_ends = reopens_nothing(setup), dict[str, date]()
    for index, event in in_order(setup):
        name = f"The {event.kind} event on {event.on}"
        if event.on >= setup.end:
            yield f"{name} falls after the run's last day."
        elif why := _why_idle(event, absent):
            yield f"{name} has no effect: {why}."
        elif isinstance(event, OpenRoad) and index in already_open:
            yield f"{name} has no effect: {event.road} is already open."
        elif isinstance(event, ExtremeWeather) and (none := absent & set(event.plants or ())):
            yield f"{name} stops no {' or '.join(sorted(none))}: the town has none."
        elif isinstance(event, Incident):
            if event.ends <= incident_ends.get(event.kind, date.min):
                yield f"{name} has no effect: one is under way, and a second does not deepen it."
            incident_ends[event.kind] = max(event.ends, incident_ends.get(event.kind, date.min))
        elif isinstance(event, TurnTower):
            if all(neighbour.side != event.to for neighbour in setup.neighbours):
                yield f"{name} turns to the {event.to}, where there is no neighbour."
        elif isinstance(event, Build):
            ready = add_months(event.on, event.building.plan(setup.blueprints).build_months)
            if ready >= setup.end:
                yield (
                    f"The {event.building.kind} ordered on {event.on} cannot work before {ready}, "
                    "after the run's last day."
                )
    yield from _idle_policies(setup)


def _why_idle(event: Event, absent: set[str]) -> str | None:
    for key in _SIZES.get(event.kind, ()):
        if getattr(event, key) in (0, []):
            return f"its {key} is {toml_text(getattr(event, key))}"
    match event:
        case OutsideDemand(scale=1) | OutsideFunding(scale=1):
            return "its scale is 1"
        case Build() if not event.building.count:
            return "its count is 0"
        case SetPolicy() if not event.changes:
            return "it sets nothing"
        case TurnTower() if event.tower == event.to:
            return f"those towers already face {event.to}"
        case Outage(plant=kind) | Demolish(building=kind) if kind in absent:
            return f"the town has no {kind}"
        case ExtremeWeather(degrees_c=0) if not event.plants or event.share == 0:
            return "its degrees_c is 0"
        case ClimateDisaster(plants=[*kinds]) if absent.issuperset(kinds):
            return f"the town has no {' or '.join(kinds)}"
    return None


def _idle_policies(setup: Setup) -> Iterator[str]:
    lowest = min(setup.params["economy"]["monthly_market_wage_by_sector"].values())
    if setup.rule("TownProfile"):  # its wages are not known until it is built
        lowest = 0
    too_low = f"has no effect: the lowest trade's wage is ${lowest:,.0f} a month."
    floor = setup.policy["minimum_wage_usd"]
    if 0 < floor <= lowest and floor != catalogue()["policy"]["minimum_wage_usd"].value:
        yield f"policy.minimum_wage_usd = {floor:.10g} {too_low}"
    unknown = dict.fromkeys(POLICIES_IN_STEP_WITH_PAY if setup.rule("TownProfile") else ())
    for index, before in policies_before(setup, unknown).items():
        event = setup.events[index]
        assert isinstance(event, SetPolicy)
        changes: dict[str, Any] = event.changes
        if before["efficiency_programme"] and changes.get("efficiency_programme") is False:
            yield f"The efficiency programme cannot be undone: it stays on after {event.on}."
        elif changes and all(before[name] == value for name, value in changes.items()):
            yield f"The policy event on {event.on} has no effect: what it sets is already so."
        elif "minimum_wage_usd" in changes:
            floor = changes["minimum_wage_usd"]
            if lowest and max(floor, before["minimum_wage_usd"]) <= lowest:
                yield f"The minimum wage of ${floor:,.10g} from {event.on} {too_low}"
