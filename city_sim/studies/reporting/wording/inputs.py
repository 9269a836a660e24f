"""A scenario's keys, values, buildings and events, in words."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from functools import cache
from typing import Any

from city_sim.core.names import SECTOR_NAMES
from city_sim.core.words import MINUS, counted, listed, plural
from city_sim.files.toml import toml_text
from city_sim.scenario.catalogue import all_parameters
from city_sim.scenario.keys.events import ChangeTariff
from city_sim.scenario.scenario import Scenario
from city_sim.studies.inputs.settings import value_at
from city_sim.studies.reporting.wording.sections import capitalised

_LONGEST_VALUE = 80
# Where a key's own name would read badly.
_LABELS = {
    "residents": "the number of residents",
    "power": "the starting power supply",
    "treasury_usd": "the starting treasury",
    "starting_treasury_usd": "the automatic starting treasury",
    "start": "the first day",
    "years": "the length in years",
    "months": "the length in months",
    "days": "the length in days",
    "resolution": "the grid's resolution",
    "load": "the load file",
    "load_csv": "the load's hours",
    "sell_surplus": "the sale of surplus power",
    "home_power_usd_per_kwh": "the price of power for homes",
    "business_power_usd_per_kwh": "the price of power for companies",
    "usd_per_kwh": "the price of a kWh",
    "export_credit": "the credit for rooftop exports",
    "export_credit_usd_per_kwh": "the stated price for rooftop exports",
    "rebates_up_to_fifth": "the richest fifth that may have rebates",
    "rebates_paid_by": "who pays for rebates",
    **{
        f"{charge}_usd_{span}": f"the {charge} charge a {span}"
        for charge in ("fixed", "minimum")
        for span in ("day", "month", "year")
    },
    "residential_kwh_per_unit_day": "a home's daily draw",
    "worker_kwh_per_seat_day": "a worker's daily draw",
    "automatic_supply_by_seed": "the automatic supply",
}
_EVENTS = {
    "close_companies": "closure of companies",
    "close_road": "road closure",
    "open_road": "road opening",
    "demolish": "demolition",
    "turn_tower": "turn of a tower",
}
_SPELLINGS = {"kwh": "kWh", "kw": "kW", "january": "January", "ceo": "CEO", "ubi": "basic income"}
_UNIT_IN_A_NAME = re.compile(r"_usd(_per_[a-z]+)?$")


def _words(name: str) -> str:
    if name in SECTOR_NAMES:
        return SECTOR_NAMES[name].lower()
    name = name.replace("kwh_day", "kwh_a_day")
    return " ".join(_SPELLINGS.get(word, word) for word in _UNIT_IN_A_NAME.sub("", name).split("_"))


def _named(name: str, within: Sequence[str] = ()) -> str:
    """`within` is the rest of a key that goes into a list or a table."""
    parts = [f"entry {int(each) + 1}" if each.isdecimal() else _words(each) for each in within]
    label = _LABELS.get(name, f"the {_words(name)}")
    return f"{label} ({', '.join(parts)})" if parts else label


def _of_building(building: Mapping[str, Any], name: str, within: Sequence[str]) -> str:
    which = plural(_words(building.get("kind", "building")))
    which += f' named "{building["name"]}"' if building.get("name") else ""
    which += f" facing {building['faces']}" if "faces" in building and name != "faces" else ""
    return f"the number of {which}" if name == "count" else f"{_named(name, within)} of {which}"


def _label(scenario: Scenario, key: str) -> str:
    parts = key.split(".")
    entry = value_at(scenario, ".".join(parts[:2])) or {}
    match parts:
        case ["rules", rule] | ["rules", rule, "enabled"]:
            return f"the rule {rule}"
        case ["rules", *parameter]:
            return ".".join(parameter)
        case ["utility", "billing"]:
            return "the way of billing"
        case ["tariffs", customers, name, *within]:
            return f"{_named(name, within)} in the tariff for {customers}"
        case ["code", name]:
            return f"the {_words(name)}"
        case ["buildings", _, name, *within]:
            return _of_building(entry, name, within)
        case ["events", _, "building", name, *within]:
            return f"{_of_building(entry.get('building', {}), name, within)} ordered"
        case ["events", _, "set", name] if entry:
            return f"{_named(name)} from {day_text(entry['on'])}"
        case ["events", _, name, *within] if entry:
            what = "the date" if name == "on" else _named(name, within)
            return f"{what} of the {_words(entry['kind'])}"
        case ["params", "buildings", kind, name, *within]:
            return _of_building({"kind": kind}, name, within)
        case ["params", _, name, *within] | ["city" | "policy" | "grid" | "trace", name, *within]:
            return _named(name, within)
    return _named(parts[0], parts[1:])


def key_labels(scenario: Scenario, keys: Sequence[str]) -> dict[str, str]:
    """Such as "the number of wind farms". Where two keys would read alike, each shows itself."""
    labels = {key: _label(scenario, key) for key in keys}
    uses = Counter(labels.values())
    return {key: text + f" ({key})" * (uses[text] > 1) for key, text in labels.items()}


def heading_of(label: str) -> str:
    label = label.removeprefix("the ")
    return label if label.startswith("kW") else capitalised(label)


@cache
def _units() -> dict[str, str]:
    return {
        each.name: each.unit for each in all_parameters() if isinstance(each.value, int | float)
    }


def value_text(key: str, value: Any, brief: bool = False) -> str:
    """With its unit, where the key has a simple one. A `brief` one fits a cell or an axis."""
    name = key.split(".")[-1]
    match value:
        case None:
            return "not set"
        case bool():
            return "on" if value else "off"
        case date():
            return value.isoformat() if brief else day_text(value)
        case int() | float() if key.startswith("rules."):
            return _amount(value, "USD" * (name.split("_")[-1] == "usd"), brief)
        case int() | float():
            return _amount(value, _units().get(name, "USD" * name.endswith("_usd")), brief)
    text = value if isinstance(value, str) else toml_text(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 1]}…"


def _amount(value: float, unit: str, brief: bool) -> str:
    if unit == "year":
        return f"{value:g}"
    is_share = unit.startswith(("share", "chance"))
    size, sign = abs(value) * (100 if is_share else 1), MINUS if value < 0 else ""
    figures = 6 if math.isclose(size, float(f"{size:.6g}")) else 4  # typed, or drawn by a sampler
    digits = f"{size:,.{figures}g}" if round(size) < 10**figures else f"{size:,.0f}"
    if unit.startswith("USD"):
        digits += "0" * (len(digits.partition(".")[2]) == 1)
        return f"{sign}${digits}{'' if brief else unit.removeprefix('USD')}"
    return f"{sign}{digits}{'%' if is_share else ' kWh' * unit.startswith('kWh')}"


def day_text(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def entry_text(entry: Mapping[str, Any]) -> str:
    """A building or an event, as the object of "it adds"."""
    if "on" not in entry:
        count = entry.get("count", 1)
        kind = _words(entry["kind"]) if count == 1 else plural(_words(entry["kind"]))
        return f"{count:,} {kind}{_details(entry, 'count')}"
    when = day_text(entry["on"])
    if entry["kind"] == "policy":
        changes = [f"{_named(key)} to {value_text(key, to)}" for key, to in entry["set"].items()]
        return f"a policy on {when} that sets {listed(changes, len(changes))}"
    if entry["kind"] == "tariff":
        event = ChangeTariff.model_validate(entry)
        return f"a change of the tariff for {event.whose} on {when}, {event.change}"
    if entry["kind"] == "build":
        return (
            f"an order on {when} for {entry_text(entry['building'])}{_details(entry, 'building')}"
        )
    kind = _EVENTS.get(entry["kind"], _words(entry["kind"]))
    return f"{'an' if kind[0] in 'aeiou' else 'a'} {kind} on {when}{_details(entry)}"


def _details(entry: Mapping[str, Any], *said: str) -> str:
    def detail(key: str, value: Any) -> str:
        if key in ("days", "months", "jobs"):
            return counted(value, key.removesuffix("s"))
        if key == "bond":
            return "paid for by a bond" if value else "paid for in cash"
        if key.endswith("_kwh_day"):
            return f"{_words(key.removesuffix('_kwh_day'))} {value_text(key, value)} kWh a day"
        if key in ("sector", "plant", "building", "road"):
            return _words(value)
        return f"{_words(key)} {value_text(key, value)}"

    parts = [detail(*item) for item in entry.items() if item[0] not in ("kind", "on", *said)]
    return f" ({', '.join(parts)})" if parts else ""
