"""Who works part-time, and for what share of a full week: the rule `PartTimeWork`."""

import zlib

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.draws import named_uniform
from city_sim.core.ids import serial
from city_sim.core.kernel import kernel
from city_sim.core.tables import Floats, Record, Rows
from city_sim.economy.labour.by_age import own_share, shares_by_year
from city_sim.economy.labour.jobs import earns_wage, is_jobless
from city_sim.state.layouts import FULL_TIME
from city_sim.state.town import Town

_KEY = zlib.crc32(b"part-time")


def review_hours(
    town: Town, share_by_age: dict[str, float], rule: Record, everyone: bool = False
) -> None:
    """Those out of work choose each month, and those in work at their yearly review."""
    by_year, luck = shares_by_year(share_by_age), town.lifelong
    _review_hours(town.people.rows, by_year, everyone, rule, luck, town.now)


@kernel
def wanted_hours_percent(
    person: Record, by_year: Floats, rule: Record, luck: Record, now: Record
) -> int:
    """Their leaning lasts a lifetime, so the same people work short weeks year after year."""
    leaning = named_uniform(luck, _KEY, person.id, 0)
    if leaning >= own_share(person, by_year, rule.talent_tilt, now):
        return FULL_TIME
    hours = rule.hours_share
    share = hours.least + (hours.most - hours.least) * named_uniform(luck, _KEY, person.id, 1)
    return int(share * FULL_TIME + 0.5)


@kernel
def _review_hours(
    people: Rows, by_year: Floats, everyone: bool, rule: Record, luck: Record, now: Record
) -> None:
    for person in people:
        if not person.alive:
            continue
        is_due = everyone or serial(person.id) % MONTHS_PER_YEAR == now.month_of_year
        if is_jobless(person) or (is_due and earns_wage(person)):
            hours = wanted_hours_percent(person, by_year, rule, luck, now)
            if hours != person.hours_percent:
                person.wage_cents = person.wage_cents * hours // int(person.hours_percent)
                person.hours_percent = hours
