"""The economy on its first morning: companies trading, people in jobs, money in accounts."""

import math

import numpy as np

from city_sim.core.calendar import DAYS_PER_MONTH, MONTHS_PER_YEAR
from city_sim.core.draws import Stream, normal, pick_weighted, shuffled, uniform
from city_sim.core.kernel import kernel
from city_sim.core.ledger import (
    CENTS_PER_USD,
    Purpose,
    check_books,
    pay,
    to_cents,
    turn_page,
    whole_cents,
)
from city_sim.core.names import Sector
from city_sim.core.tables import Ints, Record, Rows
from city_sim.economy.companies.accounts import apply_talent, worth_cents
from city_sim.economy.companies.earnings import (
    cash_buffer_cents,
    is_exporter,
    trade_wage_cents,
    wage_overhead,
)
from city_sim.economy.companies.founding import become_owner
from city_sim.economy.companies.premises import set_up
from city_sim.economy.companies.startups import set_market
from city_sim.economy.companies.ventures import stake_cents
from city_sim.economy.government.water import size_the_water_works
from city_sim.economy.households.members import count_household_members
from city_sim.economy.households.money.saving import settle_in
from city_sim.economy.labour.jobs import earns_wage, for_hours, hours_share, start_job
from city_sim.economy.labour.payroll import (
    disability_benefit_cents,
    early_pension_cents,
    pension_usd,
)
from city_sim.economy.transport.traffic import size_the_roads
from city_sim.setup.builder import build_town, house_everyone
from city_sim.setup.first_pay import give_first_pay, give_first_skills
from city_sim.setup.profiled.sorting import sorted_into_jobs
from city_sim.setup.ties import first_owners, keenest_owners
from city_sim.setup.town_data import TownData
from city_sim.state.districts import count_district_occupancy, update_desirability
from city_sim.state.layouts import JobEnd, Outcome, Status
from city_sim.state.town import Town


def open_first_companies(town: Town, data: TownData) -> None:
    """Builds the town, opens its employers, deals out its jobs, and houses everyone."""
    employers = build_town(town, data)
    world, buildings, districts = town.world, town.buildings.rows, town.roads.districts
    world.incidents.revenue[:] = world.incidents.petrol = world.incidents.freight = 1
    world.incidents.power_demand = world.markets.water_share = 1
    rows = town.companies.add(len(employers))
    people, households, companies = town.people.rows, town.households.rows, town.companies.rows
    workers = np.flatnonzero(people["status"] == Status.SEEKING)
    workers = shuffled(town.now, Stream.FIRST_JOBS, workers, people["id"][workers])
    give_first_skills(town, data.pay_spread)
    if data.staff_output_factors is not None:
        workers = sorted_into_jobs(town, workers, employers, data.staff_output_factors)
    _staff_companies(
        employers, rows, workers, people, households, companies, buildings, districts, world
    )
    give_first_pay(town)
    _give_usual_incomes(people, households, world)
    count_district_occupancy(town)
    update_desirability(town)
    owners = keenest_owners(town)
    house_everyone(town, owners)
    first_owners(town, owners)
    count_household_members(town)
    settle_in(np.arange(len(households)), households, buildings, world)
    count_district_occupancy(town)
    size_the_roads(town)
    size_the_water_works(town)


def open_the_books(town: Town, reserve_cents: int = 0) -> None:
    """Funds the treasury and sets its first budget. What came before counts as opening balances."""
    ledger, budget, cents = town.ledger, town.world.budget, to_cents(town.setup.treasury_usd)
    if town.setup.city["treasury_usd"] == "auto":
        cents = max(cents, reserve_cents)
    pay(ledger, ledger.outside, ledger.treasury, Purpose.STARTING_MONEY, cents)
    if books := town.setup.rule("UtilityBooks"):
        cents = to_cents(books["starting_cash_usd_per_resident"] * town.residents)
        pay(ledger, ledger.outside, ledger.utility, Purpose.STARTING_MONEY, cents)
    budget.reserve_ceiling_cents = ledger.treasury.cents
    budget.public_works_cents = to_cents(town.params.starting_public_works_usd * town.residents)
    check_books(ledger, town.balances())
    turn_page(ledger)
    town.world.tally.companies_opened = 0


@kernel
def _months_ago(agent_id: int, mean_months: float, stream: Stream, now: Record) -> float:
    return -mean_months * math.log(uniform(now, stream, agent_id, 0))


@kernel
def _staff_companies(
    employers: Rows,
    rows: Ints,
    workers: Ints,
    people: Rows,
    households: Rows,
    companies: Rows,
    buildings: Rows,
    districts: Rows,
    world: Record,
) -> None:
    params, now, placed = world.params, world.now, 0
    for index in range(len(rows)):
        employer, company = employers[index], companies[rows[index]]
        set_up(
            company, rows[index], employer.sector, employer.building, buildings, districts, world
        )
        age = _months_ago(company.id, params.starting_company_age_months, Stream.FIRST_AGE, now)
        company.months_open = int(age) + 1
        company.opened_on -= round(company.months_open * DAYS_PER_MONTH)
        for row in workers[placed : placed + employer.jobs]:
            person = people[row]
            start_job(person, company, rows[index], company.wage_offer_cents, now.day)
            tenure = _months_ago(person.id, params.starting_tenure_months, Stream.FIRST_TENURE, now)
            person.hired_on = max(company.opened_on, now.day - round(tenure * DAYS_PER_MONTH))
        if not company.civic:
            owner = people[workers[placed]]
            become_owner(owner, workers[placed], company, world)
            _open_first_books(company, owner, households[owner.household], world)
        placed += employer.jobs


@kernel
def _open_first_books(company: Record, owner: Record, household: Record, world: Record) -> None:
    params, ledger, sector = world.params, world.ledger, company.sector
    talent = params.starting_company_productivity
    company.knack = talent.typical * math.exp(
        talent.spread * normal(world.now, Stream.PRODUCTIVITY, company.id)
    )
    apply_talent(company, owner, params)
    company.worth_cents = worth_cents(company, world)
    lease_left = uniform(world.now, Stream.LEASE, company.id, 1)
    company.lease_months_left = math.ceil(company.lease_months_left * lease_left)
    unfilled = company.staff * params.starting_openings_share + uniform(
        world.now, Stream.FIRST_AGE, company.id, 1
    )
    company.planned_staff = min(company.planned_staff, company.staff + int(unfilled))
    output = company.staff * params.monthly_output_per_worker_by_sector[sector]
    company.regulars = output * company.productivity
    company.usual_demand = company.regulars / (1 + params.staffing_slack)  # so it plans no more
    if sector == Sector.J:  # a survivor, so it has found a market at least as large as itself
        set_market(company, Outcome.FOUND_A_MARKET.value, world)
        company.outside_demand = max(company.outside_demand, company.regulars)
    buffer = cash_buffer_cents(company, company.staff, world)
    company.owner_share = min(1.0, stake_cents(owner, household, params) / max(1, buffer))
    sold_share = 1.0 if is_exporter(sector, params) else 1 - params.staffing_slack / 2
    brought = company.staff * company.worth_cents * sold_share
    margins = brought - (company.staff - 1) * company.wage_offer_cents
    profit = max(0.0, margins * wage_overhead(params) - company.rent_cents)
    draw = min(profit, company.wage_offer_cents * params.boss_to_staff_pay_ratio)
    company.draws_cents[:] = whole_cents(draw)
    kept = whole_cents((profit - draw) * (company.months_open % MONTHS_PER_YEAR))
    pay(ledger, ledger.outside, company.account, Purpose.STARTING_MONEY, buffer + kept)
    earned = draw + (profit - draw) * company.owner_share
    household.usual_income_cents += whole_cents(earned * (1 - world.policy.income_tax))
    household.usual_tax_cents += whole_cents(earned * world.policy.income_tax)


@kernel
def _give_usual_incomes(people: Rows, households: Rows, world: Record) -> None:
    """Everyone starts with last month's pay in hand."""
    ledger, policy = world.ledger, world.policy
    for person in people:
        usd = 0.0 if person.status == Status.CHILD else policy.basic_income_usd
        if earns_wage(person):
            usd += person.wage_cents / CENTS_PER_USD * (1 - policy.income_tax)
            tax = whole_cents(person.wage_cents * policy.income_tax)
            households[person.household].usual_tax_cents += tax
        elif person.status == Status.RETIRED:
            usd += pension_usd(person, world)
        elif person.status == Status.RETIRED_EARLY:
            usd += early_pension_cents(person, world) / CENTS_PER_USD
        elif person.status == Status.ON_DISABILITY:
            usd += disability_benefit_cents(person, world) / CENTS_PER_USD
        elif person.status == Status.SEEKING:
            usd += _start_part_way_through_a_spell(person, world)
        households[person.household].usual_income_cents += to_cents(usd)
    for household in households:
        pay(
            ledger,
            ledger.outside,
            household.cash,
            Purpose.STARTING_MONEY,
            household.usual_income_cents,
        )


@kernel
def _start_part_way_through_a_spell(person: Record, world: Record) -> float:
    """Gives a first job seeker a lost job, and some a claim. Returns their usual monthly income."""
    params, now = world.params, world.now
    months = _months_ago(person.id, params.starting_spell_months, Stream.FIRST_SPELL, now)
    person.jobless_since -= round(months * DAYS_PER_MONTH)
    person.last_offer_on = person.jobless_since
    person.trade = pick_weighted(
        params.starting_jobs_by_sector, uniform(now, Stream.FIRST_SPELL, person.id, 1)
    )
    full_time_cents = whole_cents(trade_wage_cents(person.trade, world) * float(person.skill))
    person.wage_cents = for_hours(full_time_cents, person)
    let_go = uniform(now, Stream.FIRST_SPELL, person.id, 2) < params.starting_claimant_share
    person.job_end = JobEnd.LAID_OFF if let_go else JobEnd.QUIT
    benefit = 0.0
    if let_go and months < params.unemployment_benefit_max_months:
        claim_days = round(params.unemployment_benefit_max_months * DAYS_PER_MONTH)
        person.benefit_until = person.jobless_since + claim_days
        person.benefit_payments_left = params.unemployment_benefit_max_months - math.ceil(months)
        benefit = world.policy.unemployment_benefit_usd * hours_share(person)
    pay_remembered = (1 - 1 / params.usual_income_months) ** months
    old_pay = person.wage_cents / CENTS_PER_USD * (1 - world.policy.income_tax)
    return float(benefit + (old_pay - benefit) * pay_remembered)
