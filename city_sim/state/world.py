"""The one record that every kernel is handed: clock, parameters, policy, ledger and city totals."""

from typing import Any

import numpy as np

from city_sim.core.draws import CLOCK
from city_sim.core.fields import field, for_each, one_of
from city_sim.core.ledger import LEDGER
from city_sim.core.names import MARKET_NAMES, SECTOR_LETTERS, Sector
from city_sim.core.tables import DAY, Record, new_rows, record_type
from city_sim.scenario.built_in_rules import rule_files
from city_sim.scenario.catalogue import TOP_LEVEL_TOPICS, Parameter, catalogue

# Lists of entries vary in length, so they reach kernels as arrays of their own.
_NOT_IN_THE_RECORD = (*TOP_LEVEL_TOPICS, "buildings", "region")


def _is_by_sector(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() <= set(SECTOR_LETTERS)


def _field(value: Any, parameter: Parameter) -> Any:
    number = np.int64 if parameter.whole else np.float64
    if isinstance(value, bool):
        return np.bool_
    if isinstance(value, str):
        return one_of(parameter.range, np.int64)
    if _is_by_sector(value):
        return for_each(number, Sector)
    if isinstance(value, dict):
        return record_type(**{key: _field(item, parameter) for key, item in value.items()})
    return (number, np.shape(value)) if isinstance(value, list) else number


def _layout(*topics: str) -> np.dtype[Any]:
    parameters = [each for topic in topics for each in catalogue()[topic].values()]
    return record_type(**{each.name: _field(each.value, each) for each in parameters})


def record_of(rule: str, values: dict[str, Any]) -> Record:
    """A record of its own for a built-in rule's parameters, apart from the world's."""
    parameters = rule_files()[rule].parameters
    layout = record_type(**{name: _field(each.value, each) for name, each in parameters.items()})
    record: Record = new_rows(layout, 1)[0]
    _store(record, parameters, {name: values[name] for name in parameters})
    return record


def store(record: Record, topic: str, values: dict[str, Any]) -> None:
    """Copies one topic's settings into their fields of a record."""
    _store(record, catalogue()[topic], values)


def _store(record: Record, parameters: dict[str, Parameter], values: dict[str, Any]) -> None:
    for name, value in values.items():
        if isinstance(value, str):
            record[name] = parameters[name].range.index(value)
        elif _is_by_sector(value):
            record[name] = [value.get(letter, 0) for letter in SECTOR_LETTERS]
        elif isinstance(value, dict):
            _store(record[name], parameters, value)
        else:
            record[name] = value


def stored_values(record: Record, like: dict[str, Any]) -> dict[str, Any]:
    """Settings shaped like these, with the numbers that the record now holds."""
    values = dict(like)
    for name, value in like.items():
        if _is_by_sector(value):
            values[name] = {letter: record[name][Sector[letter]].item() for letter in value}
        elif isinstance(value, dict):
            values[name] = stored_values(record[name], value)
        elif not isinstance(value, str):
            values[name] = record[name].tolist()
    return values


def stored_value(record: Record, topic: str, name: str) -> Any:
    """A single setting as a scenario spells it: `store` in reverse."""
    parameter = catalogue()[topic][name]
    value = record[name].item()
    return parameter.range[value] if isinstance(parameter.value, str) else value


PARAMETER_TOPICS = tuple(topic for topic in catalogue() if topic not in _NOT_IN_THE_RECORD)

TALLY = record_type(
    hires=np.int64,
    separations=np.int64,
    layoffs=np.int64,
    quits=np.int64,
    companies_opened=np.int64,
    companies_closed=np.int64,
    foundings_without_power=np.int64,
    births=np.int64,
    deaths=np.int64,
    arrivals=np.int64,
    departures=np.int64,
    companies_moved=np.int64,
    households_moved=np.int64,
    evictions=np.int64,
    crimes=np.int64,
    buildings_started=np.int64,
    foreclosures=np.int64,
)

INCIDENTS = record_type(
    oil_crisis_ends=DAY,
    recession_ends=DAY,
    tech_boom_ends=DAY,
    # Multipliers, as means over the month's days so far:
    revenue=for_each(np.float64, Sector),
    petrol=np.float64,
    freight=np.float64,
    power_demand=np.float64,
)

PRICES = record_type(
    # Means over the month's days so far:
    carbon_usd_per_tonne=np.float64,
    petrol_scale=field(np.float64, default=1),  # by fuel price events
    heating_fuel_level=field(np.float64, default=1),  # of the month's bills, over usual prices
    # What is done to every power bill this month:
    rate_multiplier=field(np.float64, default=1),  # by rate cases
    fuel_adjustment_usd_per_kwh=np.float64,
    carbon_charge_usd_per_kwh=np.float64,
    carbon_rate_cut_usd_per_kwh=np.float64,
)

CARBON = record_type(
    owed_cents=np.int64,  # takings that the treasury has yet to hand back
    # This month:
    heating_tonnes=np.float64,
    heating_billed_cents=np.int64,
    power_tonnes=np.float64,
    petrol_tonnes=np.float64,
    power_cents=np.int64,
    heating_cents=np.int64,
    petrol_cents=np.int64,
    dividend_cents=np.int64,
    rate_cut_cents=np.int64,
)

MARKETS = record_type(
    freight_cents=np.int64,  # the part of the shops' till that pays for dearer freight
    unmet_units=for_each(np.float64, MARKET_NAMES),
    # These four keep their defaults unless companies set prices.
    price_level=for_each(np.float64, MARKET_NAMES, default=1),  # its sellers', over the list price
    shoppers_price_level=for_each(np.float64, MARKET_NAMES, default=1),  # with what is bought away
    spending_multiple=for_each(np.float64, MARKET_NAMES, default=1),  # of optional spending on it
    extra_power_usd_per_kwh=for_each(np.float64, MARKET_NAMES),  # its companies' mean
    outsiders_price_elasticity=field(np.float64, default=1),
    visitors_price_elasticity=np.float64,
    bought_outside_share=for_each(np.float64, MARKET_NAMES),  # of the town's spending
    seekers=np.int64,
    water_share=np.float64,  # of what companies wanted
    water_supply_m3_day=np.float64,
    homes_water_m3_day=np.float64,  # wanted
    companies_water_m3_day=np.float64,  # wanted
    civic_pay_floor_cents=np.int64,
    mean_civic_wage_cents=np.int64,
    founding_allowance=np.float64,
    health_care_share=np.float64,  # of households' usual income after rent
    # What a profile multiplied the scenario's pay, and its blueprints' rents, by:
    pay_level=field(np.float64, default=1),
    rent_level=field(np.float64, default=1),
    pensions=record_type(flat_share=np.float64, exponent=np.float64),  # all alike with exponent 0
)

# Where people differ in pay: fixed on the first morning, so that the average worker then earns
# the trade's wage and makes its usual output.
PAY_SCALE = record_type(
    spread=field(np.float64, default=1),  # multiplies the spread of talent
    skill_level=field(np.float64, default=1),
    pay_level=field(np.float64, default=1),
    typical_log_staff=for_each(np.float64, Sector),  # of the average worker's employer
)

BUDGET = record_type(
    public_works_cents=np.int64,  # a month
    reserve_ceiling_cents=np.int64,
    surplus_cents=np.int64,  # before public works, since the last review
    spending_cents=np.int64,
    months=np.int64,
    last_bills_cents=np.int64,  # last month's
    in_default=np.bool_,
    new_wages_cents=np.int64,  # a month's, of the public staff hired since the last close
)

TOURISM = record_type(
    daily_arrivals=np.float64,
    rooms=np.float64,
    guests=(np.float64, catalogue()["economy"]["average_tourist_stay_days"].range[1]),  # by day
    # This month:
    visitors=np.float64,
    nights=np.float64,
    nights_turned_away=np.float64,
)

# What the rules that tie people to the town ask of the core's kernels. The defaults change nothing.
TIES = record_type(
    property_cost_share=np.float64,  # of the rent that an owner's home would fetch
    foreclosure_months=np.float64,
    owners_moving_chance=np.float64,
    owners_leaving_multiple=field(np.float64, default=1),
    own_reasons_multiple=field(np.float64, default=1),  # of the chances of leaving town
    hardship_multiple=field(np.float64, default=1),
    commuting_petrol_usd=np.float64,
    early_pension_cents=np.int64,
    disability_benefit_cents=np.int64,
    least_disability_benefit_cents=np.int64,
)

# The chances that talent has decided whom a new household's adults live with, and that an adult's
# savings follow their talent.
LIKENESS = record_type(partners=np.float64, savings=np.float64)

# The share of a job seeker's applications that employers read. The defaults have all read.
SCREENING = record_type(
    typical_share=field(np.float64, default=1),
    talent_exponent=np.float64,
    monthly_decay=np.float64,
)

FIFTHS = 5
FIFTH = record_type(
    households=np.int64,
    homeless=np.int64,
    missing_payments=np.int64,
    dark_days=np.int64,
    dark_hours=np.int64,
    income_cents=np.int64,
    spending_cents=np.int64,
    energy_cents=np.int64,
    missed_cents=np.int64,
    power_kwh=np.float64,
    power_bill_cents=np.int64,
    missed_power_bill_cents=np.int64,
    fuel_bill_cents=np.int64,
    rent_paid_cents=np.int64,
    going_without=np.int64,
    forgone_kwh=np.float64,
)

WORLD = record_type(
    now=CLOCK,
    params=_layout(*PARAMETER_TOPICS),
    migration=np.bool_,
    homes_are_metered=np.bool_,  # from when their readings are charged until the meters' audit
    utility_has_books=np.bool_,
    policy=_layout("policy"),
    ledger=LEDGER,
    tally=TALLY,
    incidents=INCIDENTS,
    prices=PRICES,
    carbon=CARBON,
    markets=MARKETS,
    pay_scale=PAY_SCALE,
    budget=BUDGET,
    tourism=TOURISM,
    ties=TIES,
    likeness=LIKENESS,
    screening=SCREENING,
    fifths=(FIFTH, FIFTHS),
    residents=np.int64,
    spells_ended=np.int64,  # this month
    skyline=np.int64,  # a hash of which buildings stand
    auras_cast_for=np.int64,  # the skyline when they were last worked out
)
