"""What an experiment is, and what it is given to work with."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from city_sim.core.calendar import add_months
from city_sim.results.results import Results
from city_sim.scenario.reading.loading import load_quietly
from city_sim.simulation.city import City

Measures = dict[str, float]
Settings = dict[str, Any]

TOWNS = ("baseline", "us_town")


@dataclass(frozen=True)
class Replicate:
    """One run of an experiment: a built-in town, at one size and on one seed."""

    town: str
    seed: int
    residents: int
    settings: Settings = field(default_factory=dict)  # the user's `--set`

    def city(
        self, changes: Settings | None = None, events: Iterable[Mapping[str, Any]] = ()
    ) -> City:
        """The town on its first morning. `changes` has dotted keys."""
        fixed = {"city.residents": self.residents, "events": list(events)}
        return City(load_quietly(self.town, self.settings | fixed | (changes or {})), self.seed)


@dataclass(frozen=True)
class Experiment:
    """Call it with a `Replicate` to get its measures, by the names of their targets."""

    measure: Callable[[Replicate], Measures]
    residents: int
    most_seeds: int | None
    sets: tuple[str, ...]

    def __call__(self, replicate: Replicate) -> Measures:
        return self.measure(replicate)


def experiment(
    residents: int, most_seeds: int | None = None, sets: tuple[str, ...] = ()
) -> Callable[[Callable[[Replicate], Measures]], Experiment]:
    """Marks a function as an experiment. A slow one runs on only `most_seeds` of every eight.

    `sets` lists the keys that it varies itself, which `--set` must therefore refuse.
    """
    return lambda measure: Experiment(measure, residents, most_seeds, sets)


def advance(city: City, months: int, each_day: Callable[[City], None] | None = None) -> None:
    """As `City.run`, without making the tables each time."""
    end = add_months(city.today, months)
    while city.today < end:
        city.step()
        if each_day:
            each_day(city)


def run_fork(city: City, length_months: int, **event: Any) -> Results:
    """Runs a fork of the city, which has the event from today if one is given."""
    fork = city.fork()
    if event:
        fork.add_event(**event)
    return fork.run(length_months)
