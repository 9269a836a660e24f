"""The parameters in `params/`: each one's default, meaning and allowed values."""

import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from city_sim.core.system.resources import data_folder

# These two topics are a scenario's own sections; the rest sit under [params].
TOP_LEVEL_TOPICS = ("city", "policy")
_OWN_SECTIONS = (*TOP_LEVEL_TOPICS, "rules", "profile")


@dataclass(frozen=True)
class Parameter:
    topic: str
    name: str
    value: Any
    unit: str
    range: list[Any]  # the choices, or the bounds of every number in the value
    basis: Literal["measured", "calibration", "scenario"]
    source: str
    description: str
    whole: bool = False  # a count, which takes no fraction
    retired: bool = False  # no rule reads it, but a scenario that names it still loads

    @property
    def key(self) -> str:
        """Its dotted name in a scenario."""
        prefix = "" if self.topic.partition(".")[0] in _OWN_SECTIONS else "params."
        return f"{prefix}{self.topic}.{self.name}"


@cache
def catalogue() -> dict[str, dict[str, Parameter]]:
    """Every parameter, by topic and name."""
    topics = {}
    for path in sorted(data_folder("params").glob("*.toml")):
        entries = tomllib.loads(path.read_text(encoding="utf-8"))
        topics[path.stem] = {
            name: Parameter(path.stem, name, **entry) for name, entry in entries.items()
        }
    return topics


def all_parameters() -> list[Parameter]:
    return [parameter for topic in catalogue().values() for parameter in topic.values()]


def default_sections() -> dict[str, Any]:
    """The `city`, `policy` and `params` sections of a scenario that changes nothing.

    Its lists and tables are the catalogue's own, so they must not be changed in place.
    """
    values = {
        topic: {name: parameter.value for name, parameter in parameters.items()}
        for topic, parameters in catalogue().items()
    }
    sections = {topic: values.pop(topic) for topic in TOP_LEVEL_TOPICS}
    return {**sections, "params": values}
