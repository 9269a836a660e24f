"""What each of a run's events did."""

from collections import defaultdict
from datetime import date, timedelta
from functools import cached_property
from typing import Any, assert_never

import polars as pl

from city_sim.core.calendar import add_months
from city_sim.core.names import SECTOR_NAMES
from city_sim.core.words import counted, in_words, listed, money, percent
from city_sim.results.report.findings.happenings.event_log import EventLog
from city_sim.results.report.findings.happenings.orders import order_sentences
from city_sim.results.report.findings.happenings.policies import policy_sentence
from city_sim.results.report.findings.periods import (
    Months,
    closed_days,
    day_span,
    first_year_of,
    past_events,
)
from city_sim.results.run_tables import RunTables
from city_sim.results.tables.ratios import with_town_jobs
from city_sim.scenario.keys.events import (
    Blackout,
    Borrow,
    Build,
    ChangeTariff,
    ClimateDisaster,
    CloseCompanies,
    CloseRoad,
    DemandShock,
    Demolish,
    Disaster,
    Event,
    ExtremeWeather,
    FuelPrice,
    Incident,
    LargeLoad,
    Lasting,
    OpenRoad,
    Outage,
    OutsideDemand,
    OutsideFunding,
    SetPolicy,
    TurnTower,
)
from city_sim.scenario.profile import POLICIES_IN_STEP_WITH_PAY
from city_sim.scenario.scenario import setup_of
from city_sim.scenario.timeline import policies_before, reopens_nothing

_MOST_OF_A_KIND = 5


def event_sentences(results: RunTables) -> list[str]:
    """In order of date. Past a few of one kind, the rest are counted."""
    writer, by_kind = _EventWriter(results), defaultdict(list)
    for index, event in writer.to_tell():
        by_kind[event.kind].append((index, event))
    told = []
    for kind, events in by_kind.items():
        if kind == "build":
            orders = [event for _, event in events if isinstance(event, Build)]
            own = order_sentences(results, orders)
            if len(own) > _MOST_OF_A_KIND:
                rest = counted(len(own) - _MOST_OF_A_KIND + 1, "more kind")
                own[_MOST_OF_A_KIND - 1 :] = [(own[-1][0], f"It also ordered {rest} of building.")]
            told += own
            continue
        shown = len(events) if len(events) <= _MOST_OF_A_KIND else _MOST_OF_A_KIND - 2
        told += [(event.on, writer.tell(index, event)) for index, event in events[:shown]]
        if rest_dates := [event.on for _, event in events[shown:]]:
            more = counted(len(rest_dates), f"more {kind} event")
            told.append((rest_dates[0], f"The log has {more}, the last on {rest_dates[-1]}."))
    return [sentence for _, sentence in sorted(told, key=lambda each: each[0])]


class _EventWriter:
    def __init__(self, results: RunTables) -> None:
        self._results, self._setup = results, setup_of(results.scenario)
        self._events = past_events(results)
        self._log = EventLog(results.log, self._events)
        self._days_told: set[tuple[date, date]] = set()

    @cached_property
    def _policies_before(self) -> dict[int, dict[str, Any]]:
        scaled = {}
        if "profile_built" in self._results.table_names:
            built = dict(self._results.profile_built.select("figure", "built").rows())
            scaled = {key: round(built[f"policy.{key}"]) for key in POLICIES_IN_STEP_WITH_PAY}
        return policies_before(self._setup, scaled)

    @cached_property
    def _outages(self) -> dict[tuple[date, date], list[tuple[int, Outage]]]:
        """Those that stopped something, by their days."""
        by_days = defaultdict(list)
        for index, event in self._events:
            if isinstance(event, Outage) and self._log.plants_stopped(index):
                by_days[event.on, event.ends].append((index, event))
        return by_days

    def to_tell(self) -> list[tuple[int, Event]]:
        """The first of several outages on the same days speaks for them all."""
        joined = {index for together in self._outages.values() for index, _ in together[1:]}
        return [(index, event) for index, event in self._events if index not in joined]

    def tell(self, index: int, event: Event) -> str:
        match event:
            case Incident():
                return self._incident(event)
            case SetPolicy():
                return policy_sentence(event, self._policies_before[index])
            case ChangeTariff():
                return f"On {event.on}, the tariff for {event.whose} changed {event.change}."
            case CloseCompanies():
                return self._closure(event, *self._log.numbers(index)[:2])
            case Demolish():
                return self._demolition(event, self._log.numbers(index)[0])
            case Outage():
                if not self._log.plants_stopped(index):
                    return f"An outage on {event.on} found no {self._named(event.plant)} to stop."
                together = self._outages[event.on, event.ends]
                what = listed(
                    [self._some(self._log.plants_stopped(at), each.plant) for at, each in together]
                )
                return f"An outage stopped {what} {self._lasting(event)}.{self._power(event)}"
            case DemandShock():
                change = percent(event.change, signed=True)
                return (
                    f"A demand shock changed every building's draw by {change} "
                    f"{self._lasting(event)}.{self._power(event)}"
                )
            case ClimateDisaster():
                return self._disaster(event, index)
            case ExtremeWeather():
                return self._weather(event, index)
            case OutsideDemand() | OutsideFunding() | FuelPrice():
                return f"{event.what} was multiplied by {event.scale:g} {self._lasting(event)}."
            case Blackout():
                return f"On {event.on}, a blackout took {event.loss}.{self._power(event)}"
            case LargeLoad():
                plant = self._log.plant_built(index)
                return f"{event.what} was connected on {event.on}. {plant}"
            case TurnTower():
                if not (count := self._log.numbers(index)[0]):
                    return f"On {event.on}, no {event.tower} tower was found to turn."
                towers = counted(count, f"{event.tower} tower")
                return f"On {event.on}, the city turned {towers} to the {event.to}."
            case CloseRoad():
                return self._road_closure(event)
            case OpenRoad():
                if index in reopens_nothing(self._setup):
                    return f"On {event.on}, {_road(event.road)} needed no opening."
                return f"On {event.on}, the city opened {_road(event.road)}."
            case Borrow():
                years = counted(self._setup.params["treasury"]["bond_term_years"], "year")
                return f"On {event.on}, the city borrowed {money(event.amount_usd)} over {years}."
            case Build():
                raise ValueError("Orders are told together, by kind of building.")
            case _:
                assert_never(event)

    def _named(self, building: str) -> str:
        is_a_kind = building in self._setup.blueprints
        return in_words(building) if is_a_kind else f'building named "{building}"'

    def _some(self, count: int, building: str) -> str:
        if building in self._setup.blueprints:
            return counted(count, in_words(building))
        return f'{counted(count, "building")} named "{building}"'

    def _lasting(self, event: Incident | Lasting) -> str:
        last = event.ends - timedelta(1)
        if last > self._results.grid_daily["date"][-1]:
            return f"from {event.on} to the end of the run"
        return day_span(event.on, last)

    def _power(self, event: Outage | DemandShock | Disaster | Blackout) -> str:
        """Said once for events that share their days."""
        if (event.on, event.ends) in self._days_told:
            return ""
        self._days_told.add((event.on, event.ends))
        during = pl.col("date").is_between(event.on, event.ends, closed="left")
        days = closed_days(self._results).filter(during)
        if not (short := days.filter(pl.col("short_hours") > 0).height):
            return " Nobody went short of power meanwhile."
        if days.height == 1:
            return " Power fell short that day."
        if short == days.height == 2:
            return " Power fell short on both days."
        how_many = "all" if short == days.height else f"{short:,} of those"
        return f" Power fell short on {how_many} {days.height:,} days."

    def _incident(self, event: Incident) -> str:
        energy, companies = self._setup.params["energy"], self._setup.params["companies"]
        if event.kind == "oil_crisis":
            return (
                f"An oil crisis ran {self._lasting(event)}. Petrol and diesel cost "
                f"{energy['oil_crisis_petrol_price_multiplier']:g} times as much, and food and "
                f"clothes {energy['oil_crisis_supply_chain_surcharge']:g} times."
            )
        said = f"A {in_words(event.kind)} ran {self._lasting(event)}."
        if event.kind == "recession":
            multiple = companies["recession_revenue_multiplier"]
            if self._setup.rule("OutsideTrade"):
                return f"{said} Sales to outside customers brought {multiple:g} times the usual."
            return f"{said} Exporters got {multiple:g} times their usual price."
        multiple = companies["tech_boom_sector_revenue_multipliers"]["J"]
        return f"{said} Software sold for {multiple:g} times its usual price."

    def _closure(self, event: CloseCompanies, companies: int, jobs: int) -> str:
        sector = f"sector {event.sector} ({SECTOR_NAMES[event.sector].lower()})"
        if not companies:
            return f"On {event.on}, a closure in {sector} closed no company."
        said = (
            f"On {event.on}, {counted(companies, 'company')} in {sector} closed, with the loss of "
            f"{counted(jobs, 'job')}"
        )
        city = with_town_jobs(self._results.city_monthly)
        before = city.filter(month=add_months(event.on.replace(day=1), -1))
        if before.is_empty() or not (all_jobs := before["jobs"][0]):
            return f"{said}."
        share = percent(jobs / all_jobs, 0)
        return f"{said}: {share} of the town's {all_jobs:,} at the end of {Months.of(before)}."

    def _demolition(self, event: Demolish, count: int) -> str:
        if not count:
            return f"A demolition on {event.on} found no {self._named(event.building)}."
        said = f"On {event.on}, the city demolished {self._some(count, event.building)}."
        closed = self._results.companies.filter(closed=event.on, close_reason="demolished").height
        if closed:
            said += f" Demolition closed {counted(closed, 'employer')} that day."
        month = self._results.city_monthly.filter(month=event.on.replace(day=1))
        if homeless := month["homeless"][0]:
            said += f" At that month's end, {counted(homeless, 'household')} had no home."
        return said

    def _disaster(self, event: ClimateDisaster, index: int) -> str:
        if not (loss := self._plant_loss(event, index)):
            return f"A climate disaster on {event.on} hit no plant."
        return f"A climate disaster {loss} {self._lasting(event)}.{self._power(event)}"

    def _weather(self, event: ExtremeWeather, index: int) -> str:
        during = pl.col("date").is_between(event.on, event.ends, closed="left")
        days, loss = self._results.weather_daily.filter(during), self._plant_loss(event, index)
        is_cold = event.kind == "cold_snap"
        celsius = days["low_c"].to_numpy().min() if is_cold else days["high_c"].to_numpy().max()
        return (
            f"A {in_words(event.kind)} ran {self._lasting(event)}. It reached {round(celsius)} °C "
            f"({round(celsius * 1.8 + 32)} °F){loss and f', and {loss}'}.{self._power(event)}"
        )

    def _plant_loss(self, event: Disaster, index: int) -> str:
        hit = [in_words(kind) for kind in self._log.kinds_hit(index, self._setup.blueprints)]
        usual = self._setup.params["hourly"]["disaster_output_lost"]
        share = percent(usual if event.share is None else event.share, 0)
        return f"took {share} of the output of each {listed(hit, len(hit))}" if hit else ""

    def _road_closure(self, event: CloseRoad) -> str:
        roads = set(self._setup.streets.named_roads[event.road])
        openings = [
            each.on
            for _, each in self._events
            if isinstance(each, OpenRoad)
            and each.on > event.on
            and roads & set(self._setup.streets.named_roads[each.road])
        ]
        ends: date = min([event.ends, *openings])
        when = f"on {event.on}" if ends < event.ends else self._lasting(event)
        months = first_year_of(self._results, event.on, ends)
        city = self._results.city_monthly
        most = int(months.rows(city)["hard_to_reach"].to_numpy().max())
        said = f"The city closed {_road(event.road)} {when}. "
        said += f"Up to {counted(most, 'employer')}" if most else "No employer"
        said += f" {'were' if most > 1 else 'was'} hard to reach {months.during}"
        before = city.filter(month=add_months(months.first, -1))
        if most and before.height:
            said += f", against {before['hard_to_reach'][0]:,} in {Months.of(before)}"
        return f"{said}."


def _road(name: str) -> str:
    if name == "bridges":
        return "every bridge"
    return name if name.startswith("bridge") else f"the road {name}"
