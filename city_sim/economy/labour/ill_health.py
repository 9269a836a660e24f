"""Who is too ill to work: the rule `IllHealth`."""

import zlib

import numpy as np

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.draws import named_uniform
from city_sim.core.ids import serial
from city_sim.core.kernel import kernel
from city_sim.core.tables import Floats, Record, Rows
from city_sim.economy.companies.closures import leave_work
from city_sim.economy.labour.by_age import own_share, shares_by_year
from city_sim.economy.labour.jobs import earns_wage, is_jobless
from city_sim.scenario.profile import ill_health_multiple
from city_sim.state.layouts import SpellEnd, Status
from city_sim.state.town import Town

_KEY = zlib.crc32(b"ill health")


def ill_shares_by_year(town: Town) -> Floats:
    """Of the people of each whole age. They are all 0 where the rule is off."""
    if (rule := town.setup.rule("IllHealth")) is None:
        return shares_by_year({"at_0": 0})
    multiple = ill_health_multiple(town.setup.profile, rule)
    return np.minimum(1, shares_by_year(rule["share_by_age"]) * multiple)


def fall_ill(town: Town, by_year: Floats, talent_tilt: float, everyone: bool = False) -> None:
    """Those out of work are looked at each month, and the rest once a year. Owners carry on."""
    tables = town.people.rows, town.households.rows, town.companies.rows, town.spells
    _fall_ill(*tables, by_year, talent_tilt, everyone, town.lifelong, town.world)


@kernel
def is_too_ill(
    person: Record, by_year: Floats, talent_tilt: float, luck: Record, now: Record
) -> bool:
    """Their constitution lasts a lifetime, and gives way at the age whose share passes it."""
    constitution = named_uniform(luck, _KEY, person.id, 0)
    return bool(constitution < own_share(person, by_year, talent_tilt, now))


@kernel
def _fall_ill(
    people: Rows,
    households: Rows,
    companies: Rows,
    spells: Rows,
    by_year: Floats,
    talent_tilt: float,
    everyone: bool,
    luck: Record,
    world: Record,
) -> None:
    now = world.now
    for person in people:
        if not person.alive:
            continue
        is_due = everyone or serial(person.id) % MONTHS_PER_YEAR == now.month_of_year
        could_work = earns_wage(person) or person.status == Status.AT_HOME
        if (is_jobless(person) or (is_due and could_work)) and is_too_ill(
            person, by_year, talent_tilt, luck, now
        ):
            if person.jobless_since < now.day or not is_jobless(person):  # or they never looked
                household = households[person.household]
                leave_work(person, SpellEnd.STOPPED_LOOKING, companies, household, spells, world)
            person.status = Status.ON_DISABILITY
