"""The hours to which customers put off some of their use under time-of-use rates."""

from calendar import SATURDAY

import numpy as np

from city_sim.core.calendar import HOURS_PER_DAY, MONTHS_PER_YEAR, days_of
from city_sim.core.names import LADDER, Rung, Use
from city_sim.core.tables import Floats
from city_sim.scenario.tariffs.tariff import Tariff

# By rung, the end use that can wait: laundry and dishes at home, pumps and cold stores at work.
SHIFTED_FROM = [Use.EVERYDAY if rung == Rung.HOMES else Use.ROUND_THE_CLOCK for rung in LADDER]


def prices_by_hour(tariff: Tariff) -> Floats:
    """The first tier's USD a kWh, by month, then weekday or weekend, then hour."""
    first_tiers = np.array(
        [p.all_tiers[0].usd_per_kwh if p.all_tiers else 0.0 for p in tariff.prices]
    )
    usd = first_tiers[tariff.period_of_each_hour()].reshape(MONTHS_PER_YEAR, 2, HOURS_PER_DAY)
    by_month = np.reshape(tariff.monthly_adjustments_usd_per_kwh or [0.0], (-1, 1, 1))
    return np.asarray(np.maximum(0, usd + by_month + tariff.adjustment_usd_per_kwh))


def price_ratios(prices: Floats) -> Floats:
    """For each month, a day's dearest hour over its cheapest. Free hours make it infinite."""
    most, least = prices.max(axis=-1), prices.min(axis=-1)
    ratios = np.divide(most, least, out=np.full_like(most, np.inf), where=least > 0)
    return np.asarray(np.where(most > least, ratios, 1).max(axis=-1))


def cheapness(prices: Floats) -> Floats:
    """From 0 in a day's dearest hours to 1 in its cheapest. A day of one price is all 1."""
    most, least = prices.max(axis=-1, keepdims=True), prices.min(axis=-1, keepdims=True)
    spread = np.broadcast_to(most - least, prices.shape)
    return np.asarray(np.divide(most - prices, spread, out=np.ones_like(prices), where=spread > 0))


def shifted_hours(usual: Floats, cheapness_by_rung: Floats, year: int) -> Floats:
    """A year's shape by hour and rung, leaning to the cheap hours. Each day keeps its energy."""
    days = days_of(year)
    months = [day.month - 1 for day in days]
    weekends = [int(day.weekday() >= SATURDAY) for day in days]
    by_day = usual.reshape(len(days), HOURS_PER_DAY, -1)
    leaning = by_day * cheapness_by_rung[:, months, weekends].transpose(1, 2, 0)
    left, whole = leaning.sum(axis=1, keepdims=True), by_day.sum(axis=1, keepdims=True)
    kept = np.divide(leaning * whole, left, out=by_day.copy(), where=left > 0)
    return np.asarray(kept.reshape(usual.shape))
