"""Events that change the supply of power, the demand for it, or its price."""

import math
from datetime import date, timedelta
from typing import Annotated, Literal

from pydantic import Field, model_validator

from city_sim.core.calendar import HOURS_PER_DAY
from city_sim.core.words import counted
from city_sim.scenario.keys.entries import (
    WHOLE,
    KindName,
    Share,
    SideName,
)
from city_sim.scenario.keys.events.base import Dated, HowMany, Lasting
from city_sim.scenario.tariffs.tariff import CUSTOMERS, CustomerClass, Tariff

MOST_FUEL_SCALE = 1_000.0  # for one event, and for those that overlap


class Outage(Lasting):
    """Takes plants or towers out of service, the oldest first; all that match without `count`."""

    kind: Literal["outage"]
    plant: str  # a kind of plant or tower, or a building's name
    count: HowMany | None = None

    @model_validator(mode="after")
    def _has_one_length(self) -> "Outage":
        if (self.days is None) == (self.months is None):
            raise ValueError("an outage needs either days or months, and not both")
        return self


class DemandShock(Lasting):
    """Changes every building's draw by a share."""

    kind: Literal["demand_shock"]
    change: Annotated[float, Field(ge=-1, le=10)]


class Disaster(Lasting):
    """Takes a share of the output of some kinds of plant."""

    plants: list[KindName] | None = None
    share: Share | None = None


class ExtremeWeather(Disaster):
    """Colder or hotter than it would have been, for five days unless told otherwise."""

    kind: Literal["cold_snap", "heat_wave"]
    degrees_c: Annotated[float, Field(ge=0, le=50)] | None = None  # how much colder, or hotter

    @property
    def ends(self) -> date:
        return self.on + timedelta(5) if super().ends == date.max else super().ends


class ClimateDisaster(Disaster):
    """It lasts four weeks unless told otherwise, and without `plants` hits each kind by chance."""

    kind: Literal["climate_disaster"]

    @property
    def ends(self) -> date:
        return self.on + timedelta(weeks=4) if super().ends == date.max else super().ends


class FuelPrice(Lasting):
    """Multiplies a fuel's price, for the city's plants and for homes alike."""

    kind: Literal["fuel_price"]
    fuel: Literal["coal", "gas", "imports", "oil", "propane", "petrol"]
    scale: Annotated[float, Field(ge=0, le=MOST_FUEL_SCALE)]

    @property
    def what(self) -> str:
        names = {"imports": "imported power", "oil": "heating oil"}
        return f"The price of {names.get(self.fuel, self.fuel)}"


class Blackout(Dated):
    """Takes a share of all supply, from `start_hour` on its date."""

    kind: Literal["blackout"]
    hours: Annotated[int, Field(ge=1, le=100_000), WHOLE] | None = None
    days: Annotated[int, Field(ge=1, le=100_000), WHOLE] | None = None
    start_hour: Annotated[int, Field(ge=0, lt=HOURS_PER_DAY), WHOLE] = 0
    share: Share = 1

    @model_validator(mode="after")
    def _has_one_length(self) -> "Blackout":
        if (self.hours is None) == (self.days is None):
            raise ValueError("a blackout needs either hours or days, and not both")
        return self

    @property
    def end_hour(self) -> int:
        """The first hour without it, counted from the midnight that begins its date."""
        return self.start_hour + (self.hours or (self.days or 0) * HOURS_PER_DAY)

    @property
    def ends(self) -> date:
        """The first whole day without it."""
        return self.on + timedelta(math.ceil(self.end_hour / HOURS_PER_DAY))

    @property
    def loss(self) -> str:
        """As a sentence has it after "takes"."""
        length = counted(self.hours, "hour") if self.hours else counted(self.days or 0, "day")
        share = "all" if self.share == 1 else f"{self.share * 100:.6g}%"
        return f"{share} of the town's supply for {length} from {self.start_hour:02}:00"


class LargeLoad(Dated):
    """Connects a customer to the industry rung, with a plant of its size unless that is "none"."""

    kind: Literal["large_load"]
    mw: Annotated[float, Field(ge=0.001, le=100_000)]
    load_factor: Annotated[float, Field(ge=0.01, le=1)] = 1
    name: Annotated[str, Field(max_length=200)] = ""
    plant: str = "gas_plant"
    pays_for_plant: bool = False

    @model_validator(mode="after")
    def _has_a_plant_to_pay_for(self) -> "LargeLoad":
        if self.pays_for_plant and self.plant == "none":
            raise ValueError('with plant = "none" there is nothing for pays_for_plant to pay for')
        return self

    @property
    def what(self) -> str:
        return f"A large load of {self.mw:,.10g} MW" + f', "{self.name}",' * bool(self.name)


class TurnTower(Dated):
    kind: Literal["turn_tower"]
    tower: str  # the side that it faces now, or its name
    to: SideName
    count: HowMany = 1


class ChangeTariff(Tariff, Dated):
    """Puts a class on a new tariff, given by a tariff's keys, or scales the one that it is on."""

    kind: Literal["tariff"]
    customers: Literal["all", CustomerClass] = "all"
    scale: Annotated[float, Field(ge=0, le=1_000)] = 1

    @model_validator(mode="after")
    def _changes_something(self) -> "ChangeTariff":
        if not self.is_new and "scale" not in self.model_fields_set:
            raise ValueError("a tariff event needs scale, or a new tariff: urdb or its keys")
        return self

    @property
    def is_new(self) -> bool:
        return bool(self.model_fields_set & Tariff.model_fields.keys())

    @property
    def classes(self) -> tuple[str, ...]:
        return CUSTOMERS if self.customers == "all" else (self.customers,)

    @property
    def change(self) -> str:
        """As a sentence has it after "the tariff for homes"."""
        scaled = f"{self.scale:g} times"
        if not self.is_new:
            return f"to {scaled} what it was"
        new = f'"{self.name}"' if self.name else self._plain_prices() or "a new one"
        return f"to {new}" + f", at {scaled} its prices" * (self.scale != 1)

    def _plain_prices(self) -> str:
        """Empty unless one price a kWh and a monthly charge say it all."""
        given = self.model_fields_set & Tariff.model_fields.keys()
        if self.usd_per_kwh is None or given - {"usd_per_kwh", "fixed_usd_month"}:
            return ""
        fixed = f" and ${self.fixed_usd_month:,.2f} a month" * bool(self.fixed_usd_month)
        return f"a rate of ${self.usd_per_kwh:g} a kWh{fixed}"

    @property
    def whose(self) -> str:
        return {"all": "every class", "civic": "civic buildings"}.get(
            self.customers, self.customers
        )
