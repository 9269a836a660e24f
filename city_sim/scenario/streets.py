"""The plan of districts and main roads, which events refer to by name."""

import math
from dataclasses import dataclass
from functools import cached_property
from string import ascii_uppercase
from typing import Any


@dataclass(frozen=True)
class StreetPlan:
    """A square of districts, lettered from the west and numbered from the south.

    A main road joins each pair of neighbours. A river runs north between two columns, and only
    some of the roads that meet it start with a bridge.
    """

    across: int
    first_column_past_river: int
    bridges: int

    @classmethod
    def for_town(cls, residents: int, params: dict[str, Any]) -> "StreetPlan":
        fewest, most = params["districts_across"]
        across = min(most, max(fewest, round(math.sqrt(residents / params["district_residents"]))))
        river = min(across - 1, max(1, round(across * params["river_position"])))
        return cls(across, river, min(across, math.ceil(across * params["bridged_share"])))

    def district_name(self, district: int) -> str:
        column, row = divmod(district, self.across)
        return f"{ascii_uppercase[column]}{row + 1}"

    @cached_property
    def roads(self) -> list[tuple[int, int]]:
        """The two districts of each road."""
        districts, across = range(self.across**2), self.across
        eastward = [(each, each + across) for each in districts if each + across in districts]
        return eastward + [(each, each + 1) for each in districts if (each + 1) % across]

    def road_name(self, road: int) -> str:
        return "-".join(map(self.district_name, self.roads[road]))

    @property
    def crossings(self) -> list[int]:
        """The roads that meet the river, from the south."""
        first = (self.first_column_past_river - 1) * self.across
        return list(range(first, first + self.across))

    @property
    def first_bridges(self) -> list[int]:
        """The crossings that start with a bridge, spread evenly about the middle."""
        step = self.across / (self.bridges + 1)
        rows = {int(step * number) for number in range(1, self.bridges + 1)}
        return [self.crossings[row] for row in sorted(rows)]

    @cached_property
    def named_roads(self) -> dict[str, list[int]]:
        """Every name that an event may use."""
        bridges = {f"bridge {at + 1}": [road] for at, road in enumerate(self.first_bridges)}
        each = {self.road_name(road): [road] for road in range(len(self.roads))}
        return {"bridges": self.first_bridges, **bridges, **each}
