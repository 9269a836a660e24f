"""A scenario that has been read, merged and found valid."""

from collections.abc import Mapping
from copy import copy
from datetime import date
from typing import Any

import tomlkit

from city_sim.core.errors import InputError
from city_sim.core.version import __version__
from city_sim.scenario.cautions.announcing import announce_cautions
from city_sim.scenario.keys.document import Document
from city_sim.scenario.reading.draft import Draft
from city_sim.scenario.settings_view import Settings
from city_sim.scenario.setup import Setup

_HOW_TO_CHANGE = 'A scenario never changes. Make another with scenario.replace({{"{key}": ...}}).'


class Scenario:
    """What `load_scenario` returns and `City` takes."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup

    @property
    def title(self) -> str:
        return str(self._setup.settings["title"])

    @property
    def description(self) -> str:
        return str(self._setup.settings.get("description", ""))

    @property
    def seed(self) -> int:
        return int(self._setup.settings["seed"])

    @property
    def start(self) -> date:
        return self._setup.start

    @property
    def months(self) -> int:
        return self._setup.months

    @property
    def params(self) -> Settings:
        """By topic, as in `scenario.params.labour.monthly_quit_chance`."""
        return Settings(self._setup.params, "params", _HOW_TO_CHANGE)

    @property
    def policy(self) -> Settings:
        """The policies of its first day."""
        return Settings(self._setup.policy, "policy", _HOW_TO_CHANGE)

    def replace(self, changes: Mapping[str, Any] | None = None, /, **more: Any) -> "Scenario":
        """Another scenario, with these keys set and checked as a file's would be.

        Keys may be dotted or nested: `replace({"city.residents": 50}, policy={"growth": True})`.
        A table changes only the keys that it names, and a list is replaced whole.
        """
        if not isinstance(changes, Mapping | None):
            raise InputError(f"replace takes a dict of keys and values, not {changes!r:.80}.")
        values = {**(changes or {}), **more}
        if {"years", "months"} <= values.keys():
            raise InputError("replace: years, months: give one of them, not both.")
        draft = Draft.of(self._setup, "replace")
        for key, value in values.items():
            draft.override("replace", str(key), value)
        setup = draft.finish(self.title)
        announce_cautions(setup, since=self._setup)
        return Scenario(setup)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in Document.model_fields:
            raise AttributeError(_HOW_TO_CHANGE.format(key=name))
        super().__setattr__(name, value)

    def to_toml(self) -> str:
        """The scenario with every default spelt out. Running it gives the same results."""
        heading = f"# Every setting of this run, as resolved by city_sim {__version__}.\n"
        return heading + tomlkit.dumps(self._setup.settings)

    def __repr__(self) -> str:
        return f"<Scenario {self.title!r}: {self.months} months from {self.start}>"


def setup_of(scenario: Scenario) -> Setup:
    return scenario._setup


def as_run(scenario: Scenario, seed: int, months: int) -> Scenario:
    """The scenario that replays a run made with this seed, for this many months so far."""
    setup = copy(scenario._setup)
    setup.settings = setup.settings | {"seed": seed}
    if months not in (0, setup.months):
        setup.months = setup.settings["months"] = months
        setup.settings.pop("years", None)
    return Scenario(setup)


def with_settings(scenario: Scenario, settings: dict[str, Any]) -> Scenario:
    """For top-level tables that are already valid, and that nothing else is worked out from."""
    setup = copy(scenario._setup)
    setup.settings = setup.settings | settings
    return Scenario(setup)
