"""One customer's bills for a run of hours, month by month."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from datetime import date, datetime, time, timedelta

import numpy as np

from city_sim.core.calendar import HOURS_PER_DAY, add_months
from city_sim.energy.tariffs.load import KnownHours, Load
from city_sim.energy.tariffs.pricing import Carried, Terms, price_month
from city_sim.energy.tariffs.rates import Rates
from city_sim.scenario.tariffs.tariff import Tariff

_HOUR = timedelta(hours=1)


@dataclass(frozen=True)
class MonthlyBill:
    month: date
    share: float  # of the month that the hours cover
    drawn_kwh: float
    exported_kwh: float
    peak_kw: float
    billed_kwh: float
    fixed_usd: float
    energy_usd: float
    demand_usd: float
    minimum_usd: float
    export_usd: float
    total_usd: float


def start_of_an_undated_year(hours: int) -> datetime:
    """1 January of a year that starts on a Monday, and is long enough."""
    return datetime(2024 if hours > 365 * HOURS_PER_DAY else 2018, 1, 1)


def monthly_bills(tariff: Tariff, kwh: Sequence[float], start: datetime) -> Iterator[MonthlyBill]:
    """Hours below 0 are exports. The last month ends the tariff's year."""
    rates, carried, left = Rates(tariff), Carried(), np.array(kwh, np.float64)
    while len(left):
        month = start.date().replace(day=1)
        first, end = (datetime.combine(day, time()) for day in (month, add_months(month, 1)))
        hours, left = np.split(left, [-((start - end) // _HOUR)])
        terms = Terms(share=len(hours) * _HOUR / (end - first), ends_year=not len(left))
        load = Load(KnownHours(hours[np.newaxis]), start, len(hours), exporters=np.arange(1))
        bills = price_month(rates, load, terms, carried)
        priced = {
            each.name: float(getattr(bills, each.name)[0])
            for each in fields(MonthlyBill)
            if hasattr(bills, each.name)
        }
        drawn, exported = (float(np.maximum(each, 0).sum()) for each in (hours, -hours))
        peak_kw = float(hours.max(initial=0))
        yield MonthlyBill(month, float(terms.share), drawn, exported, peak_kw, **priced)
        start += len(hours) * _HOUR
