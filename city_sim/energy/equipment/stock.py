"""Who has what equipment, who could have it, and its installation. No money moves here."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np
from numpy.typing import ArrayLike

from city_sim.core.draws import named_uniforms
from city_sim.core.errors import InputError
from city_sim.core.tables import Flags, Floats, Ints
from city_sim.energy.equipment.typical import TypicalYear, typical_year
from city_sim.energy.grid.grid import Grid
from city_sim.energy.uses.dwellings import ROOF
from city_sim.energy.uses.end_uses import EndUseDemand

_MOST_SIZE = 1e6


class Technology(StrEnum):
    ROOFTOP_SOLAR = auto()
    HOME_BATTERY = auto()
    HEAT_PUMP = auto()
    ELECTRIC_CAR = auto()
    INSULATION = auto()
    BACKUP_GENERATOR = auto()


@dataclass
class Needs:
    """What some customers need in a usual year, before any answer to prices."""

    rungs: Ints
    draws: Floats  # by use
    solar_kw: Floats
    battery_kwh: Floats
    # Households alone have these:
    heat_fuel: Floats  # as a draw
    heating: Ints
    electric_driving: Floats  # in usual drivers


class Stock(ABC):
    """Each method takes rows of its table. A size is in kW or kWh, for one home or company."""

    technologies: tuple[Technology, ...]
    owner: str

    def __init__(self, grid: Grid) -> None:
        if grid.equipment is None or not isinstance(grid.demand, EndUseDemand):
            raise InputError(
                "Equipment needs the rules OwnEquipment and EndUses, which a [climate] switches on."
            )
        self.grid, self.town, self.equipment = grid, grid.town, grid.equipment
        self.demand, self.values = grid.demand, grid.equipment.values

    @abstractmethod
    def has(self, technology: Technology, rows: Ints) -> Flags: ...

    @abstractmethod
    def can_take(self, technology: Technology, rows: Ints) -> Flags:
        """Whether it would work there at all."""

    @abstractmethod
    def needs(self, rows: Ints, fitted: tuple[Technology, Floats] | None = None) -> Needs:
        """As things are, or as they would be with one more installation."""

    @abstractmethod
    def _buildings(self, rows: Ints) -> Ints: ...

    @abstractmethod
    def _roof_kw(self, rows: Ints) -> Floats: ...

    @abstractmethod
    def _install(self, technology: Technology, rows: Ints, sizes: Floats) -> None: ...

    @property
    def year(self) -> TypicalYear:
        return typical_year(self.grid)

    def suits(self, technology: Technology, rows: Ints) -> Flags:
        """Whether it could be its next purchase."""
        found = self.can_take(technology, rows)
        if technology != Technology.ELECTRIC_CAR:
            found &= ~self.has(technology, rows)
        if technology == Technology.ROOFTOP_SOLAR:
            is_sunny = self._lifelong(ROOF, rows) < self.values["suitable_roof_share"]
            found &= is_sunny & (self._roof_kw(rows) > 0)
        return found

    def units(self, technology: Technology, rows: Ints) -> Ints:
        """How many homes one installation fits, since a building is fitted whole."""
        if technology == Technology.ELECTRIC_CAR:
            return np.ones(len(rows), np.int64)
        homes = self.town.buildings.rows["homes"][self._buildings(rows)]
        return np.asarray(np.maximum(1, homes.astype(np.int64)))

    def yearly_kwh(self, rows: Ints) -> Floats:
        """What each uses in a usual year, before any sun of its own."""
        needs = self.needs(rows)
        return np.asarray((needs.draws * self.year.kwh_by_use[needs.rungs]).sum(axis=1))

    def usual_size(self, technology: Technology, rows: Ints) -> Floats:
        match self._checked(technology):
            case Technology.ROOFTOP_SOLAR:
                wanted_kwh = self.yearly_kwh(rows) * self.values["solar_share_of_use"]
                kw = np.minimum(wanted_kwh / (self.year.kwh_per_kw or np.inf), self._roof_kw(rows))
                return np.asarray(kw.round(1))
            case Technology.HOME_BATTERY:
                return np.full(len(rows), float(self.values["home_battery_kwh"]))
            case Technology.BACKUP_GENERATOR:
                needs = self.needs(rows)
                peak_kw = self.year.peak_kw(needs.draws, needs.rungs)
                return np.asarray(np.ceil(peak_kw * self.values["generator_share_of_peak"]))
        return np.ones(len(rows))

    def install(self, technology: Technology, rows: Ints, size: ArrayLike | None = None) -> None:
        """It is owned at once, and works from the next 1st. A size adds to any already there."""
        rows = np.asarray(rows, np.int64)
        given = self.usual_size(technology, rows) if size is None else size
        sizes = np.broadcast_to(np.asarray(given, np.float64), len(rows))
        if not ((sizes >= 0) & (sizes <= _MOST_SIZE)).all():
            raise InputError(f"The size of {technology} must be from 0 to {_MOST_SIZE:,.0f}.")
        if not self.can_take(technology, rows).all():
            raise InputError(f"Not every {self.owner} given can have {technology}.")
        self._install(Technology(technology), rows, sizes)

    def _checked(self, technology: Technology) -> Technology:
        if technology not in self.technologies:
            choices = ", ".join(self.technologies)
            raise InputError(f"A {self.owner} can have {choices}, but not {technology}.")
        return Technology(technology)

    def _lifelong(self, draw: int, rows: Ints) -> Floats:
        ids = self.town.buildings.rows["id"][self._buildings(rows)]
        return named_uniforms(self.town.lifelong, draw, ids)
