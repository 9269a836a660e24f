"""What follows from the order of a scenario's events alone."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date
from typing import Any

from city_sim.scenario.keys.events import CloseRoad, Event, OpenRoad, SetPolicy
from city_sim.scenario.setup import Setup


def in_order(setup: Setup) -> list[tuple[int, Event]]:
    """The events as they apply, each with its place in the scenario's list."""
    return sorted(enumerate(setup.events), key=lambda each: each[1].on)


def policies_before(setup: Setup, scaled: Mapping[str, Any] = {}) -> dict[int, dict[str, Any]]:
    """The policies in force just before each policy event, by the event's place.

    `scaled` holds those that a profile changed before the first day.
    """
    policy, before = {**setup.policy, **scaled}, {}
    for index, event in in_order(setup):
        if isinstance(event, SetPolicy):
            before[index], policy = policy, policy | event.changes
            policy["efficiency_programme"] |= before[index]["efficiency_programme"]
    return before


def policy_values(setup: Setup, policy: str) -> list[Any]:
    """Its first value, and each that an event gives it."""
    changes = (event.changes for event in setup.events if isinstance(event, SetPolicy))
    return [each[policy] for each in (setup.policy, *changes) if policy in each]


def is_ever(setup: Setup, policy: str, value: object) -> bool:
    return value in policy_values(setup, policy)


def reopens_nothing(setup: Setup) -> set[int]:
    """The places of the `open_road` events whose roads are open anyway."""
    streets, idle = setup.streets, set()
    unbridged = set(streets.crossings) - set(streets.first_bridges)
    closed_until = defaultdict(lambda: date.min, dict.fromkeys(unbridged, date.max))
    for index, event in in_order(setup):
        if isinstance(event, CloseRoad):
            for road in streets.named_roads[event.road]:
                closed_until[road] = max(closed_until[road], event.ends)
        elif isinstance(event, OpenRoad):
            roads = streets.named_roads[event.road]
            if all(closed_until[road] <= event.on for road in roads):
                idle.add(index)
            closed_until.update(dict.fromkeys(roads, date.min))
    return idle
