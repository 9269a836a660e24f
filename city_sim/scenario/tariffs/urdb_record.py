"""A rate of OpenEI's Utility Rate Database (URDB): its fields, and which of them are not priced."""

import json
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field

from city_sim.core.calendar import HOURS_PER_DAY, MONTHS_PER_YEAR
from city_sim.core.errors import InputError, did_you_mean
from city_sim.core.words import listed
from city_sim.files.validation.field_types import FROM_TEXT, Number, Part
from city_sim.files.validation.validating import validated
from city_sim.files.values import looks_like_a_number
from city_sim.scenario.tariffs.tariff import MOST_PERIODS, MOST_TIERS

# The bulk download and older versions of the service spell some fields their own way.
_SPELLINGS = {
    "ratename": "name",
    "utilityname": "utility",
    "energyratestrux": "energyratestructure",
    "energyweekdaysched": "energyweekdayschedule",
    "energyweekendsched": "energyweekendschedule",
    "demandratestrux": "demandratestructure",
    "demandweekdaysched": "demandweekdayschedule",
    "demandweekendsched": "demandweekendschedule",
    "flatdemandstrux": "flatdemandstructure",
    "flatdemandunits": "flatdemandunit",
    "demandrateunits": "demandrateunit",
    "coincidentratestrux": "coincidentratestructure",
    "demandreactpwrcharge": "demandreactivepowercharge",
    "energykeyvals": "energyattrs",
    "demandkeyvals": "demandattrs",
    "fixedkeyvals": "fixedattrs",
}
_WRAPPED_TIERS = ("energyratetiers", "demandratetiers", "flatdemandtiers", "coincidentratetiers")
_NOT_PRICED = {
    "demandratchetpercentage": "a demand ratchet",
    "lookbackpercent": "a lookback to earlier months' demand",
    "coincidentratestructure": "a coincident demand charge",
}
# Whose rate it is, who may take it, and what matters only beside a field that is refused.
_NO_PRICE = {
    *("_id", "uri", "eiaid", "revisions", "approved", "is_default", "startdate", "enddate"),
    *("effectivedate", "latest_update", "supersedes", "supercedes", "description", "source"),
    *("sourceparent", "sourcereference", "basicinformationcomments", "energycomments"),
    *("demandcomments", "peakkwcapacitymin", "peakkwcapacitymax", "peakkwcapacityhistory"),
    *("peakkwhusagemin", "peakkwhusagemax", "peakkwhusagehistory", "mindemand", "maxdemand"),
    *("demandmin", "demandmax", "demandhist", "energymin", "energymax", "energyhist"),
    *("minenergy", "maxenergy", "servicemin", "servicemax", "voltageminimum", "voltagemaximum"),
    *("voltagemin", "voltagemax", "phasewiring", "lookbackrange", "lookbackmonths"),
    *("coincidentrateschedule", "coincidentsched"),
    "fixedchargeeaaddl",  # for each further meter, and a customer here has one
}


class Tier(Part):
    rate: Number = 0
    adj: Number = 0
    sell: Number = 0
    max: Number | None = None
    unit: str | None = None


_Period = Annotated[int, Field(ge=0), FROM_TEXT]
_BY_MONTH = Field(min_length=MONTHS_PER_YEAR, max_length=MONTHS_PER_YEAR)
_Day = Annotated[list[_Period], Field(min_length=HOURS_PER_DAY, max_length=HOURS_PER_DAY)]
_Schedule = Annotated[list[_Day], _BY_MONTH]
_Tiers = Annotated[list[Tier], Field(max_length=MOST_TIERS)]
_Structure = Annotated[list[_Tiers], Field(max_length=MOST_PERIODS)]


class UrdbRate(Part):
    label: str = ""
    utility: str = ""
    name: str = ""
    country: str = "USA"
    fixedchargefirstmeter: Number = 0
    fixedchargeunits: str = "$/month"
    fixedmonthlycharge: Number = 0
    mincharge: Number = 0
    minchargeunits: str = "$/month"
    minmonthlycharge: Number = 0
    annualmincharge: Number = 0
    energyratestructure: _Structure = []  # noqa: RUF012 - pydantic copies it
    energyweekdayschedule: _Schedule | None = None
    energyweekendschedule: _Schedule | None = None
    fueladjustmentsmonthly: Annotated[list[Number], _BY_MONTH] | None = None
    flatdemandstructure: _Structure = []  # noqa: RUF012
    flatdemandmonths: Annotated[list[_Period], _BY_MONTH] | None = None
    flatdemandunit: str = "kW"
    demandratestructure: _Structure = []  # noqa: RUF012
    demandweekdayschedule: _Schedule | None = None
    demandweekendschedule: _Schedule | None = None
    demandrateunit: str = "kW"
    demandunits: str = "kW"
    demandwindow: Number | None = None
    demandreactivepowercharge: Number = 0
    dgrules: str | None = None
    usenetmetering: bool | None = None
    energyattrs: Any = None
    demandattrs: Any = None
    fixedattrs: Any = None


def read_rate(text: str, origin: str, label: str | None = None) -> UrdbRate:
    """Refuses, by name, any field that carries a price which `UrdbRate` does not hold."""
    try:
        fields = _chosen(_records(text, origin), origin, label)
        refused = list(_not_priced(fields))
    except RecursionError:
        raise InputError(f"{origin}: its lists or tables are nested too deeply.") from None
    if refused:
        raise InputError(
            f"{origin} has what city_sim does not price: {listed(refused)}. To bill the rest of "
            f"the tariff, take {'those fields' if refused[1:] else 'that field'} out of the file."
        )
    known = {key: value for key, value in fields.items() if key in UrdbRate.model_fields}
    return validated(UrdbRate, known, origin=origin)


def _records(text: str, origin: str) -> list[dict[str, Any]]:
    try:
        found = json.loads(text)
        found = json.loads(found) if isinstance(found, str) else found
    except ValueError as error:
        raise InputError(f"{origin} is not valid JSON: {error}.") from None
    if isinstance(found, dict) and "error" in found:
        raise InputError(f"{origin} holds no rate, only an error: {found['error']!s:.200}")
    found = found.get("items", found) if isinstance(found, dict) else found
    records = found if isinstance(found, list) else [found]
    if not records or not all(isinstance(record, dict) for record in records):
        raise InputError(f"{origin} holds no rate of the Utility Rate Database.")
    return records


def _chosen(records: list[dict[str, Any]], origin: str, label: str | None) -> dict[str, Any]:
    labels = [str(record.get("label")) for record in records]
    if label is not None and label in labels:
        records = [records[labels.index(label)]]
    elif label is not None or len(records) > 1:
        names = [f"{each.get('label')} ({each.get('name')!s:.60})" for each in records]
        fault = f"holds {len(records):,} rates" if label is None else f'has no rate "{label}"'
        raise InputError(
            f"{origin} {fault}. Choose one with urdb_label, or --label: {listed(names)}."
        )
    return dict(_tidied(records[0], origin))


def _tidied(value: Any, origin: str) -> Any:
    """With one spelling for each field, and without those that are blank."""
    if isinstance(value, list):
        return [_tidied(item, origin) for item in value]
    if not isinstance(value, dict):
        return value
    fields: dict[str, Any] = {}
    for written, given in value.items():
        key = _SPELLINGS.get(written.casefold(), written.casefold())
        if given not in (None, "", []):
            item = _tidied(given, origin)
            if key in fields and fields[key] != item and key not in _NO_PRICE:
                raise InputError(f"{origin} gives {key} twice, with different values.")
            fields[key] = item
    wrapped = [fields[key] for key in _WRAPPED_TIERS if key in fields]
    return wrapped[0] if len(fields) == len(wrapped) == 1 else fields


def _not_priced(fields: dict[str, Any]) -> Iterator[str]:
    for key, value in fields.items():
        if key in UrdbRate.model_fields or key in _NO_PRICE or not _holds_a_number(value):
            continue
        near = did_you_mean(key, UrdbRate.model_fields).removeprefix(" Did you mean ").rstrip("?")
        unknown = "an unknown field with numbers in it" + f", perhaps for {near}" * bool(near)
        yield f"{key:.60} ({_NOT_PRICED.get(key, unknown)})"


def _holds_a_number(value: Any) -> bool:
    """Other than 0."""
    if isinstance(value, dict | list):
        return any(map(_holds_a_number, value.values() if isinstance(value, dict) else value))
    if isinstance(value, str):
        return looks_like_a_number(value.strip("$ ")) and bool(value.strip("$0.,% "))
    return not isinstance(value, bool) and bool(value)
