"""Turns a rate of the Utility Rate Database into a tariff's own keys."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from city_sim.core.calendar import HOURS_PER_DAY, MONTHS_PER_YEAR
from city_sim.core.errors import InputError
from city_sim.files.text import folded
from city_sim.files.validation.validating import validated
from city_sim.scenario.tariffs.tariff import LONGEST_TEXT, Tariff
from city_sim.scenario.tariffs.urdb_record import Tier, UrdbRate, read_rate

_Keys = dict[str, Any]
_Schedule = list[list[int]]  # each month's 24 periods

_SPANS = {"$/day": "day", "$/month": "month", "$/year": "year"}
_LIMITS = {
    "kWh": "up_to_kwh",
    "kWh daily": "up_to_kwh_day",
    "kWh/kW": "up_to_kwh_per_kw",
    "kWh/kW daily": "up_to_kwh_per_kw_day",
}
_EXPORTS = {
    "Net Metering": "net_metering",
    "Net Billing Instantaneous": "net_billing",
    "Net Billing Hourly": "net_billing_carried",
    "Buy All Sell All": "sell_all",
}
_NO_LIMIT = 1e9  # the database writes a huge number for none
_MINUTES_PER_HOUR = 60


def tariff_keys(text: str, origin: str, label: str | None = None) -> _Keys:
    """What a scenario would write for the rate in this JSON."""
    rate = read_rate(text, origin, label)
    try:
        keys = _fixed_and_minimum(rate) | _energy(rate) | {"demand": list(_demand(rate))}
    except ValueError as error:
        raise InputError(f"{origin}: {error}.") from None
    if not (rate.energyratestructure or any(keys.values())):
        raise InputError(f"{origin} holds no prices. Download the rate with detail=full.")
    keys = {
        "name": ": ".join(filter(None, (rate.utility, rate.name)))[:LONGEST_TEXT],
        "cautions": [text[:LONGEST_TEXT] for text in _cautions(rate)],
        "exports": _exports(rate),
    } | keys
    keys = {key: value for key, value in keys.items() if value or key == "usd_per_kwh"}
    validated(Tariff, keys, origin=origin)
    return keys


def _meaning(field: str, given: str, meanings: Mapping[str, str]) -> str:
    for word, meaning in meanings.items():
        if folded(word) == folded(given):
            return meaning
    raise ValueError(
        f'{field} is "{given:.60}", which city_sim does not price. It takes {", ".join(meanings)}'
    )


def _fixed_and_minimum(rate: UrdbRate) -> _Keys:
    """Where a rate has both, the present fields replace those of the service's third version."""
    fixed = {"fixed_usd_month": rate.fixedmonthlycharge}
    if usd := rate.fixedchargefirstmeter:
        fixed = {f"fixed_usd_{_meaning('fixedchargeunits', rate.fixedchargeunits, _SPANS)}": usd}
    least = {"minimum_usd_month": rate.minmonthlycharge, "minimum_usd_year": rate.annualmincharge}
    if usd := rate.mincharge:
        least[f"minimum_usd_{_meaning('minchargeunits', rate.minchargeunits, _SPANS)}"] = usd
    return fixed | least


def _exports(rate: UrdbRate) -> str:
    if rate.dgrules:
        return _meaning("dgrules", rate.dgrules, _EXPORTS)
    return "net_billing" if rate.usenetmetering is False else "net_metering"


def _energy(rate: UrdbRate) -> _Keys:
    keys: _Keys = {}
    if any(rate.fueladjustmentsmonthly or ()):
        keys["monthly_adjustments_usd_per_kwh"] = rate.fueladjustmentsmonthly
    sells = _exports(rate) != "net_metering"
    schedules = rate.energyweekdayschedule, rate.energyweekendschedule
    names = "energyratestructure", "energyweekdayschedule", "energyweekendschedule"
    periods = [
        (when, _energy_price(tiers, sells))
        for when, tiers in _periods(rate.energyratestructure, schedules, names)
    ]
    if len(periods) > 1:
        return keys | {"periods": [when | price for when, price in periods]}
    return keys | (periods[0][1] if periods else {"usd_per_kwh": 0.0})


def _energy_price(tiers: list[Tier], sells: bool) -> _Keys:
    units = [_meaning("an energy tier's unit", tier.unit or "kWh", _LIMITS) for tier in tiers]
    steps, block = [], {}
    is_nested = units[0] == "up_to_kwh_per_kw" and tiers[0].max and "up_to_kwh" in units[1:-1]
    if not is_nested and len(set(units[:-1])) > 1:
        raise ValueError("energyratestructure mixes units among one period's tiers")
    for at, (tier, unit) in enumerate(zip(tiers, units, strict=True)):
        limit = _limit(tier, unit)
        if is_nested and unit == "up_to_kwh_per_kw":
            # Before tiers in kWh, this only bounds the block that they divide.
            block = limit
            if units[at + 1 : at + 2] == ["up_to_kwh"]:
                continue
        export = {"export_usd_per_kwh": tier.sell} if sells and tier.sell else {}
        steps.append({"usd_per_kwh": _price(tier)} | export | block | limit)
    return _as_keys(steps, "energyratestructure")


def _demand(rate: UrdbRate) -> Iterator[_Keys]:
    months = [[each] * HOURS_PER_DAY for each in rate.flatdemandmonths or ()] or None
    timed = rate.demandweekdayschedule, rate.demandweekendschedule
    for unit, schedules, names in (
        ("flatdemandunit", (months, months), ("flatdemandstructure", *["flatdemandmonths"] * 2)),
        (
            "demandrateunit",
            timed,
            ("demandratestructure", "demandweekdayschedule", "demandweekendschedule"),
        ),
    ):
        structure = getattr(rate, names[0])
        if not any(_price(tier) for tiers in structure for tier in tiers):
            continue
        for field in (unit, "demandunits"):
            _meaning(field, getattr(rate, field), {"kW": ""})
        for when, tiers in _periods(structure, schedules, names):
            for tier in tiers:
                _meaning(f"a unit in {names[0]}", tier.unit or "kW", {"kW": ""})
                if tier.sell:
                    raise ValueError(f"{names[0]} has a sell price, which city_sim does not price")
            if any(map(_price, tiers)):
                steps = [{"usd_per_kw": _price(tier)} | _limit(tier, "up_to_kw") for tier in tiers]
                yield when | _as_keys(steps, names[0])


def _price(tier: Tier) -> float:
    return round(tier.rate + tier.adj, 15)


def _limit(tier: Tier, key: str) -> _Keys:
    return {} if tier.max is None or tier.max >= _NO_LIMIT else {key: tier.max}


def _as_keys(steps: list[_Keys], field: str) -> _Keys:
    """The last tier takes all the rest, whatever its limit."""
    *lower, last = steps
    last = {key: value for key, value in last.items() if not key.startswith("up_to")}
    if not all(any(key.startswith("up_to") for key in tier) for tier in lower):
        raise ValueError(f"{field} has a tier with no max before another, which is never reached")
    return {"tiers": [*lower, last]} if lower else last


def _periods(
    structure: list[list[Tier]],
    schedules: tuple[_Schedule | None, _Schedule | None],
    names: tuple[str, ...],
) -> Iterator[tuple[_Keys, list[Tier]]]:
    """The hours and the tiers of each period that the schedules use."""
    if not structure and not any(schedules):
        return
    always = [[0] * HOURS_PER_DAY] * MONTHS_PER_YEAR
    weekday, weekend = (schedule or always for schedule in schedules)
    for given, schedule, name in zip(schedules, (weekday, weekend), names[1:], strict=True):
        if given is None and len(structure) > 1:
            raise ValueError(f"{names[0]} has {len(structure)} periods, but {name} is missing")
        for period in {period for day in schedule for period in day}:
            if period >= len(structure) or not structure[period]:
                raise ValueError(f"{name} uses period {period}, which {names[0]} does not price")
    for period, tiers in enumerate(structure):
        if windows := _windows(period, weekday, weekend):
            yield windows[0] | ({"also": windows[1:]} if windows[1:] else {}), tiers


def _windows(period: int, weekday: _Schedule, weekend: _Schedule) -> list[_Keys]:
    months = defaultdict(list)
    for month, days in enumerate(zip(weekday, weekend, strict=True), start=1):
        working, resting = (_runs(day, period) for day in days)
        for run in sorted(working | resting):
            kind = "weekends" if run not in working else "all" if run in resting else "weekdays"
            months[kind, *run].append(month)
    return [
        ({"months": held} if len(held) < MONTHS_PER_YEAR else {})
        | ({"days": kind} if kind != "all" else {})
        | ({"from_hour": start, "to_hour": end} if end - start < HOURS_PER_DAY else {})
        or {"days": kind}
        for (kind, start, end), held in months.items()
    ]


def _runs(day: list[int], period: int) -> set[tuple[int, int]]:
    runs = (list(hours) for _, hours in groupby(range(HOURS_PER_DAY), key=day.__getitem__))
    return {(hours[0], hours[-1] + 1) for hours in runs if day[hours[0]] == period}


def _cautions(rate: UrdbRate) -> Iterator[str]:
    """On what the rate says that hourly kWh cannot show, or that a bill leaves out."""
    if usd := rate.demandreactivepowercharge:
        yield (
            f"demandreactivepowercharge, ${usd:g} a kVAR of reactive power, is not billed: a load "
            "here is real power alone, as at a power factor of 1."
        )
    if rate.demandwindow not in (None, 0, _MINUTES_PER_HOUR) and any(_demand(rate)):
        yield (
            f"demandwindow is {rate.demandwindow:g} minutes, but demand is billed on the highest "
            "whole hour. A shorter window's peak can be higher."
        )
    if _exports(rate) == "net_metering" and any(
        tier.sell for tiers in rate.energyratestructure for tier in tiers
    ):
        yield (
            "Its sell prices are not used, since exports are net metered. To use them, set its "
            'dgrules to "Net Billing Instantaneous".'
        )
    for field in ("energyratestructure", "flatdemandstructure", "demandratestructure"):
        ends = [tiers[-1].max for tiers in getattr(rate, field) if tiers and _limit(tiers[-1], "")]
        if ends:
            yield f"A last tier of {field} ends at {min(ends):,g}. Use beyond it pays that price."
    for field in ("energyattrs", "demandattrs", "fixedattrs"):
        if remarks := getattr(rate, field):
            yield f"{field} is free text, and any charge in it is not billed: {remarks!s:.300}"
    if rate.country != "USA":
        yield f"Its country is {rate.country:.60}, but its prices are read as US dollars."
