"""The first morning's salaries, where people differ in pay."""

import math

import numpy as np

from city_sim.core.calendar import DAYS_PER_YEAR
from city_sim.core.draws import Stream, uniform
from city_sim.core.kernel import kernel
from city_sim.core.ledger import whole_cents
from city_sim.core.names import Sector
from city_sim.core.tables import Record, Rows
from city_sim.economy.companies.earnings import offer_wage_cents
from city_sim.economy.labour import personal_pay
from city_sim.economy.labour.jobs import earns_wage, hours_share
from city_sim.economy.labour.part_time import review_hours
from city_sim.economy.labour.personal_pay import appraise, skill, years_of_experience
from city_sim.state.layouts import FULL_TIME, Status
from city_sim.state.town import Town


def give_first_skills(town: Town, spread: float = 1.0) -> None:
    """Gives everyone their skill and hours, if `PersonalPay` is on.

    `spread` multiplies the rule's `talent_spread`, from now on.
    """
    if (rule := town.rule_record("PersonalPay")) is None:
        return
    town.world.pay_scale.spread = spread
    _set_skills(town.people.rows, rule, town.world)
    if part_time := town.setup.rule("PartTimeWork"):
        terms = town.rule_record("PartTimeWork")
        review_hours(town, part_time["share_by_age"], terms, everyone=True)


def give_first_pay(town: Town) -> None:
    """Pays everyone for the skill and tenure that they start with, if `PersonalPay` is on.

    It also fixes the scale on which all later pay is set: the average employee makes the trade's
    usual output and earns its wage.
    """
    if (rule := town.rule_record("PersonalPay")) is None:
        return
    luck = town.lifelong
    people, companies, scale = town.people.rows, town.companies.rows, town.world.pay_scale

    def set_pay() -> None:
        personal_pay.review_employers(companies, rule, town.world)
        _set_first_pay(people, companies, rule, luck, town.world)

    _settle_tenures(people, companies, rule, town.world)
    scale.skill_level = scale.pay_level = 1
    scale.typical_log_staff[:] = _typical_log_staff(companies)
    set_pay()
    staff = np.flatnonzero(people["status"] == Status.EMPLOYED)
    output = people["output_factor"][staff] * (people["hours_percent"][staff] / FULL_TIME)
    employers = people["employer"][staff]
    if len(staff):
        scale.skill_level = 1 / output.mean(dtype=float)
    if (private := ~companies["civic"][employers]).any():
        premium = np.average(companies["pay_factor"][employers[private]], weights=output[private])
        scale.pay_level = 1 / (premium * (1 + rule.settled_pay_lead))
    set_pay()


def _typical_log_staff(companies: Rows) -> list[float]:
    """By sector, the mean over its workers. A sector with none takes the whole town's."""

    def mean(staff: Rows, otherwise: float) -> float:
        logs = np.log(np.maximum(1, staff))
        return float(np.average(logs, weights=staff)) if staff.any() else otherwise

    in_town = mean(companies["staff"], 0.0)
    return [mean(companies["staff"][companies["sector"] == each], in_town) for each in Sector]


@kernel
def _set_skills(people: Rows, rule: Record, world: Record) -> None:
    for person in people:
        person.skill = skill(person, rule, world)


@kernel
def _settle_tenures(people: Rows, companies: Rows, rule: Record, world: Record) -> None:
    """Pay follows tenure, so it would drift unless jobs began as old as they will later be."""
    now, mean_years = world.now, rule.settled_tenure_years
    for person in people:
        if person.status != Status.EMPLOYED:
            continue
        company = companies[person.employer]
        years = -math.log(uniform(now, Stream.FIRST_TENURE, person.id, 0))
        years *= mean_years.public if company.civic else mean_years.private
        hired_on = now.day - round(min(years, years_of_experience(person, world)) * DAYS_PER_YEAR)
        if company.civic:  # a department is as old as its longest-serving
            company.opened_on = min(company.opened_on, hired_on)
        person.hired_on = max(company.opened_on, hired_on)


@kernel
def _set_first_pay(
    people: Rows, companies: Rows, rule: Record, luck: Record, world: Record
) -> None:
    output = np.zeros(len(companies))
    for person in people:
        person.skill = skill(person, rule, world)
        person.output_factor = 1.0 if person.status == Status.OWNER else person.skill
        if earns_wage(person):
            person.wage_cents = appraise(person, companies, rule, luck, world)
        if person.status == Status.EMPLOYED and not companies[person.employer].civic:
            person.wage_cents = whole_cents(person.wage_cents * (1 + rule.settled_pay_lead))
        if person.employer >= 0:
            output[person.employer] += person.output_factor * hours_share(person)
    for row in range(len(companies)):
        company = companies[row]
        company.wage_offer_cents = offer_wage_cents(company, world)
        if company.staff:  # its custom has grown up round the staff that it has
            change = output[row] / company.staff / company.staff_output_factor
            company.staff_output_factor *= change
            company.usual_demand *= change
            company.regulars *= change
            company.outside_demand *= change
