"""`city.policy`: the policies in force, which an assignment changes."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from city_sim.scenario.catalogue import catalogue
from city_sim.scenario.keys.events import SetPolicy
from city_sim.scenario.settings_view import Settings
from city_sim.state.town import Town
from city_sim.state.world import stored_value


class LivePolicy(Settings):
    _change: Callable[..., None]

    def __init__(
        self, town: Town, is_between_days: Callable[[], bool], change: Callable[..., None]
    ) -> None:
        super().__init__(_InForce(town, is_between_days), "policy", advice="")
        vars(self)["_change"] = change

    def __setitem__(self, name: str, value: Any) -> None:
        self._change(**{name: value})

    def update(self, changes: Mapping[str, Any] | None = None, /, **more: Any) -> None:
        if changes := {**(changes or {}), **more}:
            self._change(**changes)


class _InForce(Mapping[str, Any]):
    """Before a day begins, its policy events count already, so that an assignment reads back."""

    def __init__(self, town: Town, is_between_days: Callable[[], bool]) -> None:
        self._town, self._is_between_days = town, is_between_days

    def __getitem__(self, name: str) -> Any:
        town = self._town
        value = stored_value(town.policy, "policy", name)
        for event in town.setup.events_on(town.today) if self._is_between_days() else ():
            is_for_good = name == "efficiency_programme" and value
            if isinstance(event, SetPolicy) and not is_for_good:
                value = event.changes.get(name, value)
        return value

    def __iter__(self) -> Iterator[str]:
        return iter(catalogue()["policy"])

    def __len__(self) -> int:
        return len(catalogue()["policy"])
