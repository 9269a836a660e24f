"""What a home needs: by its type, its heating and its fabric, and then by who lives in it."""

import math

import numpy as np
import scipy  # which loads `optimize` on first use
from scipy.special import ndtri

from city_sim.core.calendar import DAYS_PER_YEAR
from city_sim.core.draws import named_uniform
from city_sim.core.ids import serial
from city_sim.core.kernel import kernel
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.names import USE_COUNT, Use
from city_sim.core.prefetch import ROWS_AHEAD, prefetch
from city_sim.core.tables import (
    NO_ROW,
    Floats,
    Ints,
    Record,
    Rows,
    new_rows,
    record_type,
)
from city_sim.energy.uses.flat import is_housed
from city_sim.energy.uses.shapes import Values
from city_sim.scenario.keys.profile import profile_keys
from city_sim.scenario.profile import KINDS_BY_HOME_TYPE
from city_sim.state.layouts import Heating
from city_sim.state.town import Town

FUELS = ("gas", "oil", "propane", "other")
# By `Heating`: the profile's name for its fuel.
FUEL_OF = ("gas", "gas", "electricity", "electricity", "oil", "propane", "other")
# By `Heating`, its place in `FUELS`. A home heated by electricity may still heat water by gas.
BURNS = np.array([FUELS.index(fuel if fuel in FUELS else "gas") for fuel in FUEL_OF])

# One home's needs with the reference household in it, each in kWh a day for a shape of 1.
DWELLING = record_type(
    everyday=np.float64,
    water=np.float64,
    cooling=np.float64,
    heating=np.float64,
    heat_pump=np.float64,
    fuel_heat=np.float64,
    fuel_water=np.float64,
)
_HABITS, _FABRIC, _WATER, ROOF, HEATING_AGE = range(1, 6)  # the draws that last a lifetime
_QUANTILES = 256
_GOLDEN = (math.sqrt(5) - 1) / 2
_INCOME_SPAN = 4.0  # the survey tells nothing of incomes further from the reference
_LARGEST_SMALL_BLOCK = 4


class Dwellings:
    def __init__(self, town: Town, values: Values, params: Record) -> None:
        self._town, self._params, self._clock = town, params, town.lifelong
        self._known = new_rows(DWELLING, 0)
        self._start = float(self._clock["luck"] / 2**64)
        self.types = [home_type(kind, plan.homes) for kind, plan in town.setup.blueprints.items()]
        factors = [values["home_type_factors"][name] for name in self.types]
        self._by_kind = np.array([[f["everyday"], f["heating"], f["cooling"]] for f in factors])
        shares = heating_shares(town, values)
        self._heating_by_kind = np.cumsum([shares[name] for name in self.types], axis=1)
        electric = values["electric_water_heating_by_fuel"]
        self._electric_water = np.array([electric[fuel] for fuel in FUEL_OF])
        self._fabrics, self._habits = (_spread(values["spread"][of]) for of in ("fabric", "habits"))

    @property
    def by_building(self) -> Rows:
        """A building that is new here has its heating chosen."""
        buildings = self._town.buildings.rows
        if len(self._known) < len(buildings):
            new = self._of(np.arange(len(self._known), len(buildings)), buildings)
            self._known = np.concatenate([self._known, new], dtype=DWELLING)
        return self._known

    def refit(self, rows: Ints) -> None:
        """Call once these buildings' heating or fabric has changed."""
        self.by_building[rows] = self._of(rows, self._town.buildings.rows)

    def _of(self, rows: Ints, buildings: Rows) -> Rows:
        dwellings = new_rows(DWELLING, len(rows))
        tables = (self._by_kind, self._heating_by_kind, self._electric_water, self._fabrics)
        _dwellings(dwellings, rows, buildings, *tables, self._start, self._clock, self._params)
        return dwellings

    def lived_in(self) -> tuple[Floats, Floats, Ints]:
        """For each row of the households: power by use, fuel for heat and water, and its home."""
        return self._lived_in(self._town.households.rows, self.by_building)

    def needs(self, households: Rows, buildings: Rows) -> tuple[Floats, Floats]:
        """The first two, for copies of some households, and of the buildings that they point to."""
        dwellings = self._of(np.arange(len(buildings)), buildings)
        return self._lived_in(households, dwellings)[:2]

    def _lived_in(self, households: Rows, dwellings: Rows) -> tuple[Floats, Floats, Ints]:
        count = len(households)
        found = np.zeros((count, USE_COUNT)), np.zeros((count, 2)), np.full(count, NO_ROW)
        _lived_in(*found, households, dwellings, self._habits, self._clock, self._params)
        return found


def home_type(kind: str, homes: int) -> str:
    """A kind that is no type's own goes by how many homes it has."""
    for name, kinds in KINDS_BY_HOME_TYPE.items():
        if kind in kinds:
            return name
    if homes == 1:
        return "detached"
    return "small_block" if 1 < homes <= _LARGEST_SMALL_BLOCK else "large_block"


def heating_shares(town: Town, values: Values) -> dict[str, list[float]]:
    """For each type of home, the share of each `Heating`. Together they give the profile's mix."""
    profile, keys = town.setup.profile, profile_keys()
    types = profile.home_types if profile else keys["home_types"].value
    fuels = profile.heating_fuel if profile else keys["heating_fuel"].value
    usual = np.array([values["electric_heating_by_home_type"][name] for name in types])
    weights = np.array([*types.values()])

    def electric(log_odds: float) -> Floats:
        return np.asarray(1 / (1 + np.exp(-log_odds) * (1 - usual) / usual))

    wanted = np.clip(fuels["electricity"], 1e-12, 1 - 1e-12)
    tilt = scipy.optimize.brentq(
        lambda each: np.average(electric(each), weights=weights) - wanted, -60, 60
    )
    burned, pumps = sum(fuels[fuel] for fuel in FUELS) or 1, values["heat_pump_share"]
    found = {}
    for name, share in zip(types, electric(tilt), strict=True):
        found[name] = [(1 - share) * fuels[fuel] / burned for fuel in FUEL_OF]
        found[name][Heating.NOT_CHOSEN] = 0
        found[name][Heating.RESISTANCE] = share * (1 - pumps)
        found[name][Heating.HEAT_PUMP] = share * pumps
    return found


def _spread(deviation: float) -> Floats:
    """Evenly spaced quantiles of a log-normal multiplier whose mean is 1."""
    factors = np.exp(deviation * ndtri((np.arange(_QUANTILES) + 0.5) / _QUANTILES))
    return np.asarray(factors / factors.mean())


@kernel
def _own_factor(quantiles: Floats, clock: Record, agent_id: int, draw: int) -> float:
    place = int(named_uniform(clock, draw, agent_id, np.int64(0)) * len(quantiles))  # type: ignore[arg-type]
    return float(quantiles[min(place, len(quantiles) - 1)])


@kernel
def first_heating(building: Record) -> int:
    """What heated it before any heat pump was fitted, and so says what heats its water."""
    return int(building.replaced_heating or building.heating)


@kernel
def _dwellings(
    dwellings: Rows,
    rows: Ints,
    buildings: Rows,
    by_kind: Floats,
    heating_by_kind: Floats,
    electric_water: Floats,
    fabrics: Floats,
    start: float,
    clock: Record,
    params: Record,
) -> None:
    yearly, by_degree = params.home_kwh_year, params.home_kwh_degree_day
    for index in range(len(rows)):
        building, home = buildings[rows[index]], dwellings[index]
        if not building.homes:
            continue
        if building.heating == Heating.NOT_CHOSEN:
            # Steps of the golden ratio fall evenly, so that even a small town has its mix.
            spot = (start + serial(building.id) * _GOLDEN) % 1
            shares = heating_by_kind[building.kind]
            for share in shares[:-1]:
                building.heating += share <= spot
        size = params.premium_home_factor if building.premium else 1.0
        fabric = size * _own_factor(fabrics, clock, building.id, _FABRIC)
        home.everyday = yearly.everyday / DAYS_PER_YEAR * size * by_kind[building.kind, 0]
        home.cooling = by_degree.cooling * fabric * by_kind[building.kind, 2]
        home.cooling *= 1.0 - float(building.cooling_saved)
        heat = fabric * by_kind[building.kind, 1] * (1.0 - float(building.heating_saved))
        first = first_heating(building)
        if building.replaced_heating:  # the home needs as much heat as it did
            was_electric = first == Heating.RESISTANCE
            needed = by_degree.electric_heat if was_electric else by_degree.fuel_heat
            home.heat_pump = heat * needed
        elif building.heating == Heating.RESISTANCE:
            home.heating = heat * by_degree.electric_heat
        elif building.heating == Heating.HEAT_PUMP:
            home.heat_pump = heat * by_degree.electric_heat
        else:
            home.fuel_heat = heat * by_degree.fuel_heat / params.furnace.efficiency
            home.heating = home.fuel_heat * params.furnace.fan_share
        if named_uniform(clock, _WATER, building.id, 0) < electric_water[first]:
            home.water = yearly.electric_water / DAYS_PER_YEAR
        else:
            home.fuel_water = yearly.fuel_water / DAYS_PER_YEAR


@kernel
def _scale(elasticity: Record, log_people: float, log_income: float) -> float:
    return math.exp(elasticity.people * log_people + elasticity.income * log_income)


@kernel
def _lived_in(
    draws: Floats,
    fuels: Floats,
    homes: Ints,
    households: Rows,
    dwellings: Rows,
    habits: Floats,
    clock: Record,
    params: Record,
) -> None:
    usual, by_use = params.reference_household, params.home_elasticities
    for row in range(len(households)):
        if row + ROWS_AHEAD < len(households) and len(dwellings):
            prefetch(dwellings[households[row + ROWS_AHEAD].home])
        household = households[row]
        if not is_housed(household):
            continue
        homes[row] = household.home
        if household.disconnected:
            continue
        home, own = dwellings[household.home], _own_factor(habits, clock, household.id, _HABITS)
        people = math.log(max(1, household.adults + household.children) / usual.people)
        means = household.usual_income_cents / CENTS_PER_USD / usual.income_usd
        income = math.log(min(_INCOME_SPAN, max(1 / _INCOME_SPAN, means)))
        heat = own * _scale(by_use.heating, people, income)
        water = own * _scale(by_use.water, people, income)
        draws[row, Use.EVERYDAY.value] = (
            home.everyday * own * _scale(by_use.everyday, people, income)
        )
        draws[row, Use.COOLING.value] = home.cooling * own * _scale(by_use.cooling, people, income)
        draws[row, Use.WATER_HEATING.value] = home.water * water
        draws[row, Use.HEATING.value] = home.heating * heat
        draws[row, Use.HEAT_PUMP.value] = home.heat_pump * heat
        fuels[row, 0], fuels[row, 1] = home.fuel_heat * heat, home.fuel_water * water


@kernel
def add_empty_homes(
    draws: Floats, rows: Ints, dwellings: Rows, buildings: Rows, share: float
) -> None:
    for index in range(len(rows)):
        building = buildings[rows[index]]
        if building.homes <= building.households:
            continue
        empty, home = share * (building.homes - building.households), dwellings[rows[index]]
        draws[index, Use.ROUND_THE_CLOCK.value] += empty * home.everyday
        draws[index, Use.COOLING.value] += empty * home.cooling
        draws[index, Use.HEATING.value] += empty * home.heating
        draws[index, Use.HEAT_PUMP.value] += empty * home.heat_pump
