"""A valid scenario's settings, in the forms that the model reads."""

from collections.abc import Iterator, Mapping
from datetime import date
from functools import cached_property
from typing import Any

from city_sim.core.calendar import MONTHS_PER_YEAR, add_months
from city_sim.files.hourly.source import HourlyFile
from city_sim.scenario.built_in_rules import rule_needs, rule_values
from city_sim.scenario.keys.document import Document, UtilitySection
from city_sim.scenario.keys.entries import Blueprint, Building, Buyer, Neighbour
from city_sim.scenario.keys.events import Build, Event
from city_sim.scenario.plants import with_plants_rated
from city_sim.scenario.profile import Profile
from city_sim.scenario.reading.finding import InputFile
from city_sim.scenario.streets import StreetPlan
from city_sim.scenario.tariffs.tariff import TariffsSection


class Setup:
    """What a `Scenario` holds. Internal."""

    def __init__(self, settings: dict[str, Any], files: Mapping[str, HourlyFile] = {}) -> None:
        self.files = dict(files)  # held only in memory, so that another column may yet be chosen
        self.inputs: tuple[InputFile, ...] = ()
        document = Document.model_validate(settings)
        self.settings = document.model_dump(exclude_unset=True, exclude_none=True, warnings=False)
        self.start = document.start
        self.months = document.months or (document.years or 0) * MONTHS_PER_YEAR
        self.city: dict[str, Any] = self.settings["city"]
        given = self.settings.get("profile")
        self.profile = None if given is None else Profile.of(given, self.city["residents"])
        self.policy: dict[str, Any] = self.settings["policy"]
        self.params: dict[str, dict[str, Any]] = self.settings["params"]
        self.grid, self.trace = document.grid, document.trace
        self.seeds_from = dict(sorted((each.on, each.seed) for each in document.reseed or ()))
        self.climate = document.climate
        self.utility = document.utility or UtilitySection()
        self.tariffs = document.tariffs or TariffsSection()
        self.buildings: list[Building] = document.buildings
        self.events: list[Event] = document.events
        self.events_by_day: dict[date, list[int]] = {}  # their places in the list
        for index, event in enumerate(self.events):
            self.events_by_day.setdefault(event.on, []).append(index)
        params: Any = document.params
        self._given_blueprints: dict[str, Blueprint] = dict(params.buildings)
        self.neighbours: list[Neighbour] = params.region.neighbours
        self.buyers: list[Buyer] = params.region.buyers
        self.streets = StreetPlan.for_town(self.city["residents"], self.params["roads"])

    def __reduce__(self) -> tuple[Any, ...]:
        # The validators are built at run time, so their instances do not pickle.
        return Setup, (self.settings,), {"inputs": self.inputs}

    def __copy__(self) -> "Setup":
        """Shares all that was validated, as nothing changes it in place."""
        twin = object.__new__(Setup)
        vars(twin).update(vars(self))
        vars(twin).pop("blueprints", None)  # they follow the rules, which a copy may be given
        return twin

    @cached_property
    def blueprints(self) -> dict[str, Blueprint]:
        return with_plants_rated(self._given_blueprints, self.settings)

    @property
    def end(self) -> date:
        """The first day after the run."""
        return add_months(self.start, self.months)

    @property
    def treasury_usd(self) -> float:
        if self.city["treasury_usd"] != "auto":
            return float(self.city["treasury_usd"])
        return self.usual_treasury_usd

    @property
    def usual_treasury_usd(self) -> float:
        rule = self.params["treasury"]["starting_treasury_usd"]
        return float(max(rule["at_least"], rule["per_resident"] * self.city["residents"]))

    def rule(self, name: str) -> dict[str, Any] | None:
        """A built-in rule's parameters at the start of the run, or None where it is off."""
        return rule_values(self.settings, name)

    def rule_needs(self, name: str) -> str:
        """What would switch a built-in rule on, for a sentence."""
        return rule_needs(self.settings, name)

    def events_on(self, day: date) -> list[Event]:
        return [self.events[index] for index in self.events_by_day.get(day, ())]

    def listed_buildings(self) -> Iterator[tuple[list[str | int], Building]]:
        """Every building entry with its key, whether it stands on day one or is ordered later."""
        for index, building in enumerate(self.buildings):
            yield ["buildings", index], building
        for index, event in enumerate(self.events):
            if isinstance(event, Build):
                yield ["events", index, "building"], event.building
