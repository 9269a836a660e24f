"""A tariff's keys: what it charges, and in which hours."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Any, Literal, NamedTuple, Self, get_args

from pydantic import Field, model_validator

from city_sim.core.calendar import HOURS_PER_DAY, MONTHS_PER_YEAR
from city_sim.scenario.keys.entries import WHOLE, Entry

MOST_PERIODS = 64
MOST_TIERS = 32
_MOST_WINDOWS = 600
LONGEST_TEXT = 500

CustomerClass = Literal["homes", "shops", "industry", "civic"]
CUSTOMERS: tuple[str, ...] = get_args(CustomerClass)
Exports = Literal["net_metering", "net_billing", "net_billing_carried", "sell_all"]
_Price = Annotated[float, Field(ge=-1_000, le=1_000)]
_DemandPrice = Annotated[float, Field(ge=-1e5, le=1e5)]
_Charge = Annotated[float, Field(ge=-1e9, le=1e9)]
_Minimum = Annotated[float, Field(ge=0, le=1e9)]
_Limit = Annotated[float, Field(ge=0, le=1e12)]
_Month = Annotated[int, Field(ge=1, le=MONTHS_PER_YEAR), WHOLE]
_Text = Annotated[str, Field(max_length=LONGEST_TEXT)]
_NONE: Any = Field(default_factory=list)
_Monthly = Annotated[list[_Price], Field(min_length=MONTHS_PER_YEAR, max_length=MONTHS_PER_YEAR)]


class Hour(NamedTuple):
    """A cell of a tariff's timetable."""

    month: int  # from 1
    is_weekend: bool
    hour: int  # at its start


TIMETABLE = tuple(
    Hour(month, is_weekend, hour)
    for month in range(1, MONTHS_PER_YEAR + 1)
    for is_weekend in (False, True)
    for hour in range(HOURS_PER_DAY)
)


class EnergyTier(Entry):
    """It ends where the month's use reaches the lowest of its limits."""

    usd_per_kwh: _Price
    export_usd_per_kwh: _Price | None = None
    up_to_kwh: _Limit | None = None
    up_to_kwh_day: _Limit | None = None
    up_to_kwh_per_kw: _Limit | None = None  # of the month's peak
    up_to_kwh_per_kw_day: _Limit | None = None


class DemandTier(Entry):
    usd_per_kw: _DemandPrice
    up_to_kw: _Limit | None = None


def _check_tiers(tiers: Sequence[EnergyTier | DemandTier]) -> None:
    limits = [
        {key: limit for key, limit in tier if key.startswith("up_to") and limit is not None}
        for tier in tiers
    ]
    if limits and (limits[-1] or not all(limits[:-1])):
        raise ValueError("every tier needs an up_to limit but the last, which takes all the rest")
    for lower, upper in pairwise(limits):
        if lower.keys() == upper.keys() and all(upper[key] <= lower[key] for key in lower):
            raise ValueError("the tiers' limits must rise, since each counts from 0")


class Window(Entry):
    """Some hours of some days. It runs over midnight if `to_hour` is the earlier."""

    months: Annotated[list[_Month], Field(min_length=1, max_length=MONTHS_PER_YEAR)] | None = None
    days: Literal["all", "weekdays", "weekends"] = "all"
    from_hour: Annotated[int, Field(ge=0, lt=HOURS_PER_DAY), WHOLE] = 0
    to_hour: Annotated[int, Field(ge=0, le=HOURS_PER_DAY), WHOLE] = HOURS_PER_DAY

    @model_validator(mode="after")
    def _has_a_length(self) -> Self:
        if self.from_hour == self.to_hour:
            raise ValueError("from_hour and to_hour are the same. 16 and 21 mean 16:00 to 21:00")
        return self

    def holds(self, cell: Hour) -> bool:
        hours = (self.to_hour - self.from_hour) % HOURS_PER_DAY or HOURS_PER_DAY
        return (
            (self.months is None or cell.month in self.months)
            and self.days in ("all", "weekends" if cell.is_weekend else "weekdays")
            and (cell.hour - self.from_hour) % HOURS_PER_DAY < hours
        )


class _Timed(Window):
    name: _Text | None = None
    also: Annotated[list[Window], Field(max_length=_MOST_WINDOWS)] = _NONE

    def holds(self, cell: Hour) -> bool:
        return super().holds(cell) or any(window.holds(cell) for window in self.also)


class EnergyCharge(Entry):
    usd_per_kwh: _Price | None = None
    tiers: Annotated[list[EnergyTier], Field(max_length=MOST_TIERS)] = _NONE
    export_usd_per_kwh: _Price | None = None

    @model_validator(mode="after")
    def _has_one_price(self) -> Self:
        if self.tiers and self.usd_per_kwh is not None:
            raise ValueError("give usd_per_kwh or tiers, not both")
        _check_tiers(self.tiers)
        return self

    @property
    def all_tiers(self) -> list[EnergyTier]:
        """Its tiers, of which a single price is one. Empty if it has no price."""
        if self.usd_per_kwh is None:
            return self.tiers
        return [EnergyTier(usd_per_kwh=self.usd_per_kwh)]


class Period(EnergyCharge, _Timed):
    """A season or a time of use, with its own price."""

    @model_validator(mode="after")
    def _has_a_price(self) -> Self:
        if not self.all_tiers:
            raise ValueError("a period needs usd_per_kwh or tiers")
        return self


class DemandCharge(_Timed):
    """A price for the month's highest hour among those that it holds."""

    usd_per_kw: _DemandPrice | None = None
    tiers: Annotated[list[DemandTier], Field(max_length=MOST_TIERS)] = _NONE

    @model_validator(mode="after")
    def _has_one_price(self) -> Self:
        if bool(self.tiers) == (self.usd_per_kw is not None):
            raise ValueError("a demand charge needs either usd_per_kw or tiers, and not both")
        _check_tiers(self.tiers)
        return self

    @property
    def all_tiers(self) -> list[DemandTier]:
        return self.tiers or [DemandTier(usd_per_kw=self.usd_per_kw or 0.0)]


class Tariff(EnergyCharge):
    """An hour takes the price of the first period that holds it, or else the tariff's own."""

    name: _Text | None = None
    urdb: str | None = None  # a file, which loading replaces with the keys that it stands for
    urdb_label: _Text | None = None  # which of the file's rates
    cautions: Annotated[list[_Text], Field(max_length=MOST_PERIODS)] = _NONE  # on reading that file
    fixed_usd_day: _Charge = 0
    fixed_usd_month: _Charge = 0
    fixed_usd_year: _Charge = 0
    minimum_usd_day: _Minimum = 0
    minimum_usd_month: _Minimum = 0
    minimum_usd_year: _Minimum = 0
    periods: Annotated[list[Period], Field(max_length=MOST_PERIODS)] = _NONE
    demand: Annotated[list[DemandCharge], Field(max_length=2 * MOST_PERIODS)] = _NONE
    adjustment_usd_per_kwh: _Price = 0
    monthly_adjustments_usd_per_kwh: _Monthly | None = None
    exports: Exports | None = None
    true_up_usd_per_kwh: _Price | None = None
    true_up_month: _Month | None = None

    @model_validator(mode="after")
    def _prices_every_hour(self) -> Self:
        if not self.is_new:
            return self
        if self.urdb is not None:
            raise ValueError("a scenario that stands alone gives a tariff's keys, and no urdb file")
        if self.urdb_label is not None:
            raise ValueError("urdb_label chooses among the rates of a file, so give it beside urdb")
        used, own = self.period_of_each_hour(), len(self.periods)
        if own in used and not self.all_tiers:
            month, is_weekend, hour = TIMETABLE[used.index(own)]
            gap = f" No period holds {hour}:00 on a {'weekend' if is_weekend else 'weekday'}"
            where = f".{gap} in month {month}" * bool(own)
            raise ValueError(
                "a tariff needs usd_per_kwh, tiers or a urdb file, since it keeps nothing of the "
                f"one that it replaces{where}"
            )
        if own not in used and self.all_tiers:
            raise ValueError("the periods hold every hour, so the tariff's own price is never used")
        if idle := set(range(own)) - set(used):
            raise ValueError(
                f"periods.{min(idle)} is never used, since earlier periods hold all its hours. "
                "Put the narrower period first"
            )
        return self

    @model_validator(mode="after")
    def _uses_its_export_keys(self) -> Self:
        if self.export_rule == "net_metering" and self._has_export_price:
            raise ValueError(
                "net metering credits kWh, so it takes no export_usd_per_kwh. The price of what "
                "is left at the year's end is true_up_usd_per_kwh"
            )
        if self.export_rule != "net_metering" and self.true_up_usd_per_kwh is not None:
            raise ValueError('true_up_usd_per_kwh is only for exports = "net_metering"')
        if self.export_rule in ("net_billing", "sell_all") and self.true_up_month is not None:
            raise ValueError(f'exports = "{self.export_rule}" carries no credit to a true_up_month')
        return self

    @property
    def is_new(self) -> bool:
        """False for an event that gives none of these keys."""
        return True

    @property
    def prices(self) -> list[EnergyCharge]:
        """Each period's, and last its own."""
        return [*self.periods, self]

    def period_of_each_hour(self) -> list[int]:
        """For each cell of the timetable, its place among `prices`."""
        if not (periods := list(enumerate(self.periods))):
            return [0] * len(TIMETABLE)
        return [
            next((at for at, period in periods if period.holds(cell)), len(periods))
            for cell in TIMETABLE
        ]

    @property
    def export_rule(self) -> Exports:
        return self.exports or ("net_billing" if self._has_export_price else "net_metering")

    @property
    def _has_export_price(self) -> bool:
        tiers = [tier for price in self.prices for tier in price.tiers]
        priced: list[EnergyCharge | EnergyTier] = [*self.prices, *tiers]
        return any(each.export_usd_per_kwh is not None for each in priced)


class TariffsSection(Entry):
    homes: Tariff | None = None
    shops: Tariff | None = None
    industry: Tariff | None = None
    civic: Tariff | None = None
