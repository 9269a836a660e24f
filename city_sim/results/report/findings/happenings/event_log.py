"""Reads what each event found to act on from its line of the log, which alone records that."""

import re
from collections.abc import Container

import polars as pl

from city_sim.scenario.keys.events import Build, Event, SetPolicy


class EventLog:
    """An event is known by its place in the scenario's list. `economy.events` writes the lines."""

    def __init__(self, log: pl.DataFrame, events: list[tuple[int, Event]]) -> None:
        """`events` are in the order in which they applied, and so in that of their lines."""
        lines = log.filter(~pl.col("text").str.starts_with("Policy"), topic="event")["text"]
        logged = [index for index, event in events if not isinstance(event, Build | SetPolicy)]
        self._lines: dict[int, str] = dict(zip(logged, lines, strict=False))

    def numbers(self, index: int) -> list[int]:
        return [int(each.replace(",", "")) for each in re.findall(r"\d[\d,]*", self._lines[index])]

    def plants_stopped(self, index: int) -> int:
        """By an outage."""
        return self.numbers(index)[0] if self._lines[index].startswith("Outage:") else 0

    def kinds_hit(self, index: int, kinds: Container[str]) -> list[str]:
        """By a disaster."""
        return [word for word in re.findall(r"\w+", self._lines[index]) if word in kinds]

    def plant_built(self, index: int) -> str:
        """For a large load, as a sentence."""
        return self._lines[index].rpartition(" is connected. ")[2]
