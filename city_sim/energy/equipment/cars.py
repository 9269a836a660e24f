"""Electric cars: how much they are driven, and when they charge."""

import numpy as np

from city_sim.core.calendar import DAYS_PER_YEAR, days_of
from city_sim.core.tables import Floats, Ints, Record, Rows
from city_sim.energy.uses.shapes import Values, over_mean


def charging_hours(year: int, managed_share: float, values: Values) -> Floats:
    """The year's shape of home charging. Managing it moves none to another day."""
    hours = values["charging_hours"]
    day = over_mean(hours["unmanaged"]) * (1 - managed_share)
    day += over_mean(hours["managed"]) * managed_share
    days = over_mean([values["charging_by_month"][each.month - 1] for each in days_of(year)])
    return np.outer(days, day).ravel()


def cars_driven(households: Rows, rows: Ints) -> Ints:
    return np.asarray(np.minimum(households["electric_cars"][rows], households["drivers"][rows]))


def driving(households: Rows, rows: Ints, cars: Ints, world: Record) -> Floats:
    """How far these cars go, in usual drivers. Each takes its share of any commuting."""
    usual_usd = households["drivers"][rows] * world["params"]["cost_of_living"]["petrol"]
    further_usd = households["commuters"][rows] * world["ties"]["commuting_petrol_usd"]
    further = np.divide(further_usd, usual_usd, out=np.zeros(len(rows)), where=usual_usd > 0)
    return np.asarray(cars * (1 + further))


def home_charging_kwh_day(households: Rows, rows: Ints, world: Record, values: Values) -> Floats:
    distance = driving(households, rows, cars_driven(households, rows), world)
    return np.asarray(distance * values["car_kwh_year"]["home"] / DAYS_PER_YEAR)
