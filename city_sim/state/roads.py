"""Districts, the main roads between them, and the shortest way from each to each."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from city_sim.core.tables import DAY, NO_ROW, Floats, Ints, Rows, new_rows, record_type
from city_sim.scenario.streets import StreetPlan
from city_sim.state.layouts import DISTRICT

NEVER = 2**31 - 1
ROAD = record_type(
    first=np.int64,
    second=np.int64,
    crosses_river=np.bool_,
    closed_until=DAY,  # the first day that it is open; NEVER for a crossing with no bridge
    capacity=np.float64,  # cars a day
    load=np.float64,  # last month's cars a day
    peak_load=np.float64,  # in its busiest month
)


@dataclass(frozen=True)
class Routes:
    """For each origin, a tree of shortest ways. Every array is indexed `[origin, district]`."""

    previous: Ints  # the district before this one on the way; negative at the origin or if cut off
    road: Ints  # the road between the two
    nearest_first: Ints  # the districts in order of distance


class Roads:
    def __init__(self, plan: StreetPlan) -> None:
        self.plan = plan
        self.districts = new_rows(DISTRICT, plan.across**2)
        self.districts["home_rent_level"] = self.districts["seat_rent_level"] = 1
        self.rows = new_rows(ROAD, len(plan.roads))
        self.rows["first"], self.rows["second"] = np.transpose(plan.roads)
        self.rows["crosses_river"][plan.crossings] = True
        self.rows["closed_until"][plan.crossings] = NEVER
        self.rows["closed_until"][plan.first_bridges] = 0
        self.days_open: dict[bytes, int] = {}  # this month's days, by which roads were open
        self._routes: dict[bytes, Routes] = {}
        self.cover(np.array([1, 1]))

    def cover(self, map_size: Ints) -> None:
        """Lays the districts over the map as it first is. Later land joins the nearest."""
        self.map_size = map_size
        self._district_size = map_size / self.plan.across
        centres = (np.argwhere(np.ones((self.plan.across,) * 2)) + 0.5) * self._district_size
        self.districts["x"], self.districts["y"] = centres.T
        self.distances: Floats = np.linalg.norm(centres[:, None] - centres, axis=2)
        self._routes.clear()

    @property
    def river_x(self) -> float:
        return float(self.plan.first_column_past_river * self._district_size[0])

    def district_at(self, corners: Ints) -> Ints:
        column, row = np.minimum(corners // self._district_size, self.plan.across - 1).T
        return np.array(column * self.plan.across + row, np.int64)

    def open_on(self, day: int) -> bytes:
        """Which roads are open, in a form that can be a key."""
        return bytes((self.rows["closed_until"] <= day).tobytes())

    def routes(self, open_roads: bytes) -> Routes:
        if open_roads not in self._routes:
            self._routes[open_roads] = self._find_routes(np.frombuffer(open_roads, np.bool_))
        return self._routes[open_roads]

    def _find_routes(self, is_open: Rows) -> Routes:
        roads, count = np.flatnonzero(is_open), len(self.districts)
        first, second = self.rows["first"][roads], self.rows["second"][roads]
        # A grid has many equally short ways; a fixed sliver of extra length settles which is taken.
        lengths = self.distances[first, second] * (1 + 1e-3 * np.sin(roads + 1.0))
        ends = (first.astype(np.int32), second.astype(np.int32))
        graph = coo_array((lengths, ends), shape=(count, count))
        distances, previous = dijkstra(graph, directed=False, return_predecessors=True)
        between = np.full((count, count), NO_ROW)
        between[first, second] = between[second, first] = roads
        road = between[np.maximum(previous, 0), np.arange(count)]
        return Routes(previous.astype(np.int64), road, np.argsort(distances, axis=1, kind="stable"))
