"""Numbers that are far from the usual, and would be near it in another unit."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import mean
from typing import Any

from city_sim.core.calendar import DAYS_PER_MONTH, HOURS_PER_DAY, MONTHS_PER_YEAR
from city_sim.files.validation.messages import dotted
from city_sim.scenario.catalogue import Parameter, catalogue
from city_sim.scenario.cautions.uses import changed_values
from city_sim.scenario.keys.events import Borrow, DemandShock, SetPolicy
from city_sim.scenario.setup import Setup

_FULL_TIME_HOURS_A_MONTH = 40 * 52 / MONTHS_PER_YEAR
_ODD = 6  # a number within this multiple of the usual one is taken as meant
_LARGEST_HOUSEHOLD_USD = 10_000  # a month; a larger default is no wage, rent or benefit
# Where the default is not a usual value.
_USUAL = {"minimum_wage_usd": 1_700, "basic_income_usd": 1_000}


@dataclass(frozen=True)
class _Slip:
    """Another unit that someone may have had in mind."""

    when: str  # a pattern for "KEY in UNIT"
    meant: str
    factor: float  # from that unit to ours
    near: float = 4  # the converted number must be within this multiple of the usual one


_YEARLY = _Slip("in USD a month", "dollars a year", 1 / MONTHS_PER_YEAR)
_SLIPS = (
    _Slip("wage.* in USD a month", "dollars an hour", _FULL_TIME_HOURS_A_MONTH, near=6),
    _YEARLY,
    _Slip("USD per kWh$", "cents", 0.01),
    _Slip("USD per kWh$", "dollars per MWh", 0.001),
    _Slip("in USD(?! per)", "thousands of dollars", 1e3),
    _Slip("in USD(?! per)", "millions of dollars", 1e6, near=30),
    _Slip("in (share|multiple|spare supply)", "a percentage", 0.01, near=8),
    _Slip("in kWh a day per", "kWh a month", 1 / DAYS_PER_MONTH),
    _Slip("in kWh a day per", "kWh a year", 1 / DAYS_PER_MONTH / MONTHS_PER_YEAR),
    _Slip("in kWh a day per home", "a mean in kW", HOURS_PER_DAY),
    _Slip("in kWh( a day)?$", "MWh", 1e3, near=10),
    _Slip("in g CO2e", "kg per kWh, or tonnes per MWh", 1e3),
    _Slip("in cubic metres", "litres", 0.001),
)
# A building's values that are in doubt when this many times smaller than its kind's default.
_TOO_SMALL = {
    "output_kwh_day": (100, "kWh a day: 1 MW all day is 24,000"),
    "carries_kwh_day": (100, "kWh a day: 1 MW all day is 24,000"),
    "power_kw": (100, "kW: 1 MW is 1,000"),
    "stores_kwh": (100, "kWh: 1 MWh is 1,000"),
    "cost_usd": (1_000, "dollars, not thousands or millions"),
}
_LEAST_TRADE_KWH_DAY, _LEAST_BOND_USD = 2_000, 1_000


def wrong_units(setup: Setup) -> Iterator[str]:
    for parameter, key, default, value in changed_values(setup):
        if parameter.topic == "buildings":
            yield from _of_a_building(key, key.split(".")[-1], value, default, count=1)
        elif key == "city.treasury_usd":
            # A nearly empty treasury is a common experiment, so only a tiny number is in doubt.
            if value < _LEAST_BOND_USD:
                yield from _slip(key, "USD", value, setup.usual_treasury_usd)
        elif parameter.topic != "region":
            yield from _of_a_parameter(parameter, key, value, default)
    for place, building in setup.listed_buildings():
        defaults = catalogue()["buildings"][building.kind].value
        for name in sorted(building.model_fields_set & defaults.keys()):
            key, value = dotted([*place, name]), getattr(building, name)
            yield from _of_a_building(key, name, value, defaults[name], building.count)
    yield from _of_events(setup)
    yield from _of_the_region(setup)


def _slip(key: str, unit: str, value: float, usual: float) -> Iterator[str]:
    """Names the other unit that brings the value nearest to the usual one, if any does."""

    def times_off(number: float) -> float:
        return math.exp(abs(math.log(number) - math.log(abs(usual))))

    size = abs(value)
    if not (size > 1e-12 and usual) or times_off(size) < _ODD:
        return
    fitting = [
        slip
        for slip in _SLIPS
        if re.search(slip.when, f"{key} in {unit}")
        and times_off(size * slip.factor) <= min(slip.near, times_off(size) / 2)
        and (slip is not _YEARLY or usual < _LARGEST_HOUSEHOLD_USD)
    ]
    if fitting:
        slip = min(fitting, key=lambda slip: times_off(size * slip.factor))
        ours = float(f"{value * slip.factor:.4g}")
        yield f"{key} is {value:,.10g} ({unit}). If you meant {slip.meant}, write {ours:.12g}."


def _of_a_parameter(parameter: Parameter, key: str, value: Any, default: Any) -> Iterator[str]:
    if isinstance(default, list) and not isinstance(default[0], list):
        key, value, default = f"The mean of {key}", mean(value), mean(default)
    if isinstance(default, bool | str | list):
        return
    unit = parameter.unit
    if parameter.name == "import_rate_brackets":
        unit = "USD per kWh" if key.endswith("_usd") else "share"
    yield from _slip(key, unit, value, _USUAL.get(parameter.name, default))


def _of_a_building(key: str, name: str, value: Any, usual: Any, count: int) -> Iterator[str]:
    if name == "rent_usd":
        yield from _slip(key, "USD a month", value, usual or 0)
    if name in _TOO_SMALL and usual:
        times, unit = _TOO_SMALL[name]
        if 0 < value * count <= usual / times:
            yield f"{key} is {value:,.10g}, where {usual:,} is usual. It is in {unit}."


def _of_events(setup: Setup) -> Iterator[str]:
    for index, event in enumerate(setup.events):
        if isinstance(event, SetPolicy):
            for name, value in event.changes.items():
                key, parameter = dotted(["events", index, "set", name]), catalogue()["policy"][name]
                if value != parameter.value:
                    yield from _of_a_parameter(parameter, key, value, parameter.value)
        if isinstance(event, DemandShock) and event.change > 1:
            yield f"The demand shock on {event.on} is {event.change:+.0%}: 5% more is 0.05."
        if isinstance(event, Borrow) and 0 < event.amount_usd < _LEAST_BOND_USD:
            yield f"The bond on {event.on} is for ${event.amount_usd:g}: it is not in millions."


def _of_the_region(setup: Setup) -> Iterator[str]:
    unit = _TOO_SMALL["output_kwh_day"][1]
    for entries, name in (("buyers", "kwh_day"), ("neighbours", "spare_kwh_day")):
        for at, entry in enumerate(setup.params["region"][entries]):
            if 0 < entry.get(name, 0) < _LEAST_TRADE_KWH_DAY:
                key = dotted(["params", "region", entries, at, name])
                yield f"{key} is only {entry[name]:,g}. It is in {unit}."
    for at, neighbour in enumerate(setup.neighbours):
        key = dotted(["params", "region", "neighbours", at])
        yield from _slip(f"{key}.price_multiplier", "multiple", neighbour.price_multiplier, 1)
        if (carbon := neighbour.carbon_g_per_kwh or 0) < 2:  # more may be hydro or nuclear
            yield from _slip(f"{key}.carbon_g_per_kwh", "g CO2e per kWh", carbon, 400)
