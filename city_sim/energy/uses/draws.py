"""This month's draw of every building and household, by use."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from city_sim.core.kernel import kernel
from city_sim.core.names import Rung, Use, label
from city_sim.core.tables import NO_ROW, Floats, Ints, Record, Rows
from city_sim.energy.uses.flat import FlatDemand

# The rules that need a meter for each household.
_METERING = (
    "MeteredBilling",
    "PowerCollections",
    "EnergyPriceResponse",
    "TimeOfUseShifting",
    "HeatingCutbacks",
)


class Draws:
    """They are set for a month at a time, in kWh a day, and never changed once it has begun.

    What changes within a month is a building's level, which multiplies all that it draws.
    """

    def __init__(self, demand: FlatDemand) -> None:
        self.demand, self._town = demand, demand.town
        is_metered = any(self._town.setup.rule(name) for name in _METERING)
        # The rule book's town needs no meter for each household, which saves it a pass over them.
        self.by_household = demand.follows_households or is_metered
        self.households: Floats = np.zeros((0, demand.uses))
        self.homes: Ints = np.zeros(0, np.int64)  # each household's, or NO_ROW
        self.fuels: Floats = np.zeros((0, 2))  # each household's, for heat and for hot water
        # What each household's own choices have made of its power and its fuel for heat or cold.
        self.heating_use: Floats = np.ones((0, 2))
        self._own: Floats = np.zeros((0, demand.uses))
        self._whole: Floats | None = None
        self._rungs = np.zeros(0, np.int8)

    def renew(self) -> None:
        """Follows who now lives and works where."""
        self.households, self.homes = self.demand.household_draws()
        self.fuels, self.heating_use = self.demand.fuel_draws, np.ones((len(self.homes), 2))
        self._own, self._whole = self._own[:0], None

    def refit(self, buildings: Ints) -> None:
        """Before a month's first day, sets the heating and cooling of these homes afresh."""
        needs, _ = self.demand.household_draws()
        rows = np.flatnonzero(np.isin(self.homes, buildings))
        uses = np.ix_(rows, np.array([Use.COOLING, Use.HEATING, Use.HEAT_PUMP]))
        self.households[uses] = needs[uses] * self.heating_use[rows, :1]
        self.fuels[rows, 0] = self.demand.fuel_draws[rows, 0] * self.heating_use[rows, 1]
        self.own[buildings], self._whole = self.demand.building_draws(buildings, True), None

    @property
    def own(self) -> Floats:
        """Each building's, apart from its households' where they have meters of their own."""
        if len(self._own) < (count := len(self._town.buildings.rows)):
            new = self.demand.building_draws(np.arange(len(self._own), count), self.by_household)
            self._own = np.concatenate([self._own, new]) if len(self._own) else new
        return self._own

    @property
    def whole(self) -> Floats:
        """Each building's, with its households'."""
        own = self.own
        if not self.by_household:
            return own
        if self._whole is None or len(self._whole) < len(own):
            self._whole = own.copy()
            _add_households(self._whole, self.households, self.homes)
        return self._whole

    @property
    def rungs(self) -> NDArray[np.int8]:
        """Each building's, packed together so that a pass over them is quick."""
        if len(new := self._town.buildings.rows["rung"][len(self._rungs) :]):
            self._rungs = np.concatenate([self._rungs, new])
        return self._rungs

    def levels(self, rows: Ints) -> Floats:
        town = self._town
        return _levels(rows, town.buildings.rows, self.demand.empty_levels, town.params)

    def of_household(self, row: int) -> Floats:
        """One that has only just arrived draws nothing until the 1st."""
        draws = np.zeros(self.demand.uses)
        if not self.by_household:
            draws[Use.EVERYDAY] = self._town.params.residential_kwh_per_unit_day
        elif row < len(self.households):
            draws[:] = self.households[row]
        return draws

    def arrays(self) -> dict[str, NDArray[Any]]:
        """For a checkpoint. Without meters for households, the buildings say it all."""
        if not self.by_household:
            return {}
        return {
            "draws.homes": self.homes,
            "draws.fuels": self.fuels,
            "draws.heating_use": self.heating_use,
            **_by_use("draws.households", self.households),
            **_by_use("draws.own", self.own),
        }

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        if "draws.homes" in arrays:
            self.homes = arrays["draws.homes"].copy()
            self.households = _from_uses("draws.households", arrays, self.demand.uses)
            self._own, self._whole = _from_uses("draws.own", arrays, self.demand.uses), None
            self.fuels = arrays["draws.fuels"].copy()
            self.heating_use = arrays["draws.heating_use"].copy()


def _by_use(name: str, values: Floats) -> dict[str, Floats]:
    """Splits the last axis by name, so that a stored run outlives a new use."""
    return {f"{name}.{label(Use(use))}": values[..., use] for use in range(values.shape[-1])}


def _from_uses(name: str, arrays: Mapping[str, NDArray[Any]], uses: int) -> Floats:
    none = np.zeros_like(arrays[f"{name}.{label(Use.EVERYDAY)}"])
    return np.stack([arrays.get(f"{name}.{label(Use(use))}", none) for use in range(uses)], -1)


@kernel
def _add_households(buildings: Floats, households: Floats, homes: Ints) -> None:
    for row in range(len(homes)):
        for use in range(households.shape[1] * (homes[row] != NO_ROW)):
            buildings[homes[row], use] += households[row, use]


@kernel
def _levels(rows: Ints, buildings: Rows, empty_levels: Floats, params: Record) -> Floats:
    """What a rule, the efficiency programme and standing empty make of each one's draw."""
    levels = np.empty(len(rows))
    for index in range(len(rows)):
        building = buildings[rows[index]]
        levels[index] = building.draw_factor
        if building.rung == Rung.SHOPS or building.rung == Rung.INDUSTRY:
            if building.tenant == NO_ROW and not building.large_load_kw:
                levels[index] *= empty_levels[building.rung]
        elif building.rung == Rung.CIVIC and building.efficient:
            levels[index] *= params.efficiency_demand_share
    return levels
