"""What each person makes and is paid. Only the rule `PersonalPay` makes people differ."""

import math
from typing import Any

import numpy as np

from city_sim.core.calendar import DAYS_PER_YEAR, MONTHS_PER_YEAR
from city_sim.core.draws import named_normal
from city_sim.core.ids import serial
from city_sim.core.kernel import kernel
from city_sim.core.ledger import whole_cents
from city_sim.core.tables import Record, Rows
from city_sim.economy.companies.earnings import offer_wage_cents, salary_cents
from city_sim.economy.labour.jobs import earns_wage, for_hours, hours_share, is_jobless
from city_sim.economy.labour.outside_jobs import outside_salary_cents
from city_sim.state.layouts import FULL_TIME, Status
from city_sim.state.residents import age_of, talent_odds

_LOGISTIC_DEVIATION = math.pi / math.sqrt(3)


@kernel
def years_of_experience(person: Record, world: Record) -> float:
    return float(max(0.0, age_of(person, world.now) - world.params.adult_age))


@kernel
def skill(person: Record, rule: Record, world: Record) -> float:
    """What a person takes from job to job: talent, a degree and experience."""
    spread = rule.talent_spread * world.pay_scale.spread
    talent = talent_odds(person) ** (spread / _LOGISTIC_DEVIATION)
    to_peak = max(0.0, 1 - years_of_experience(person, world) / rule.years_to_peak_experience)
    experience = 1 + rule.experience_premium * (1 - to_peak**2)
    degree = 1 + rule.degree_premium * person.has_degree
    return float(world.pay_scale.skill_level * talent * experience * degree)


@kernel
def tenure_factor(person: Record, rule: Record, luck: Record, world: Record) -> float:
    """What a person has learnt in this job and can use in no other: more in a good match."""
    key: Any = 2 * np.int64(person.hired_on)  # a normal takes two keys
    draw = named_normal(luck, key, person.id)
    match = math.exp(rule.match_spread * (draw - rule.match_spread / 2))
    years = max(0, world.now.day - person.hired_on) / DAYS_PER_YEAR
    learnt = 1 - math.exp(-min(years, years_of_experience(person, world)) / rule.tenure_years)
    return float(1 + rule.tenure_premium * match * learnt)


@kernel
def review_employers(companies: Rows, rule: Record, world: Record) -> None:
    """A more productive company pays more for the same work. Size makes the work go further."""
    scale = world.pay_scale
    for company in companies:
        if company.open:
            larger = math.log(max(1, company.staff)) - scale.typical_log_staff[company.sector]
            company.size_factor = math.exp(rule.size_elasticity * larger)
            premium = scale.pay_level * company.productivity**rule.productivity_elasticity
            company.pay_factor = 1.0 if company.civic else premium


@kernel
def appraise(person: Record, companies: Rows, rule: Record, luck: Record, world: Record) -> int:
    """Brings a wage earner's skill and output up to date, and returns the going rate for them."""
    person.skill = skill(person, rule, world)
    person.output_factor = person.skill * tenure_factor(person, rule, luck, world)
    if person.status == Status.WORKS_OUTSIDE:
        return for_hours(outside_salary_cents(person.output_factor, person.trade, world), person)
    company = companies[person.employer]
    person.output_factor *= company.size_factor
    return for_hours(salary_cents(person.output_factor, company, world), person)


@kernel
def lower_sights(person: Record, rule: Record, world: Record) -> None:
    """No new employer pays for tenure with the old one, and each month out of work asks less."""
    person.skill = skill(person, rule, world)
    portable = np.float64(person.skill) / person.output_factor
    person.wage_cents = whole_cents(person.wage_cents * portable * (1 - rule.monthly_concession))
    person.output_factor = person.skill


@kernel
def review_people(people: Rows, companies: Rows, rule: Record, luck: Record, world: Record) -> None:
    """Each wage earner has a yearly review, which never cuts their pay.

    An owner counts as an average worker: their talent already shows in the company's productivity.
    """
    output = np.zeros(len(companies))
    for person in people:
        if not person.alive:
            continue
        if earns_wage(person):
            if serial(person.id) % MONTHS_PER_YEAR == world.now.month_of_year:
                rate = appraise(person, companies, rule, luck, world)
                person.wage_cents = max(person.wage_cents, rate)
        elif person.status == Status.OWNER:
            person.output_factor, person.hours_percent = 1, FULL_TIME
            person.wage_cents = offer_wage_cents(companies[person.employer], world)
        elif is_jobless(person):
            lower_sights(person, rule, world)
        if person.employer >= 0:
            output[person.employer] += person.output_factor * hours_share(person)
    for row in range(len(companies)):
        staff = companies[row].staff
        companies[row].staff_output_factor = output[row] / staff if staff else 1.0
