"""Residents size up empty premises, and some open a company."""

import math

import numpy as np

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.draws import Luck, happens, normal, pick_weighted, uniform
from city_sim.core.kernel import kernel
from city_sim.core.ledger import CENTS_PER_USD, Purpose, pay, to_cents
from city_sim.core.names import Sector
from city_sim.core.rings import make_ring, pick_from_ring
from city_sim.core.tables import NO_ROW, Flags, Ints, Record, Rows, new_rows, record_type
from city_sim.economy import startups
from city_sim.economy.closing import accepted_pay_share
from city_sim.economy.companies import apply_talent, private_companies, worth_cents
from city_sim.economy.jobs import end_job, end_spell, start_job
from city_sim.economy.premises import asking_rent_cents, market_of, premises_to_let, set_up
from city_sim.economy.worth import (
    cash_buffer_cents,
    is_exporter,
    trade_wage_cents,
    wage_overhead,
    worker_brings_usd,
)
from city_sim.grid.grid import Grid
from city_sim.grid.january import FoundingGate
from city_sim.town.buildings import tiles_apart
from city_sim.town.layouts import Outcome, SpellEnd, Status
from city_sim.town.town import Town

VENTURE = record_type(
    person=np.int64, sector=np.int64, building=np.int64, staff=np.int64, hoped_profit_cents=np.int64
)
_PER_RESIDENTS = 100


def size_up_ventures(town: Town) -> Rows:
    """This month's would-be founders, each with the trade and premises that they settled on."""
    people, households, companies = town.people.rows, town.households.rows, town.companies.rows
    dreamers = _find_dreamers(people, households, town.world)
    ventures = new_rows(VENTURE, len(dreamers))
    ventures["person"] = dreamers
    trading = private_companies(town)
    ids, markets = companies["id"][trading], companies["market"][trading]
    _size_up(
        ventures,
        premises_to_let(town),
        make_ring(town.now, Luck.RIVAL_PLACE, trading, ids, markets),
        people,
        households,
        companies,
        town.buildings.rows,
        town.roads.districts,
        town.world,
    )
    return ventures[ventures["building"] != NO_ROW]


@kernel
def stake_cents(person: Record, household: Record, params: Record) -> int:
    """The share of the household's savings that a founder would put in grows with optimism."""
    share = min(1.0, max(0.0, person.optimism - params.optimism_before_investing))
    return int((household.cash.cents + household.nest_egg.cents) * share)


@kernel
def _find_dreamers(people: Rows, households: Rows, world: Record) -> Ints:
    """Any adult with savings may try their luck, in a job or out of one."""
    params, count = world.params, 0
    dreamers = np.empty(len(people), np.int64)
    for row in range(len(people)):
        person = people[row]
        if (
            happens(world.now, Luck.FOUNDING_URGE, person.id, params.monthly_founding_urge)
            and person.alive
            and person.status != Status.CHILD
            and person.status != Status.OWNER
            and stake_cents(person, households[person.household], params)
            >= to_cents(params.smallest_stake_usd)
        ):
            dreamers[count] = row
            count += 1
    return dreamers[:count]


@kernel
def _size_up(
    ventures: Rows,
    to_let: Rows,
    rivals: Rows,
    people: Rows,
    households: Rows,
    companies: Rows,
    buildings: Rows,
    districts: Rows,
    world: Record,
) -> None:
    """Each founder thinks of a trade, views a few premises near home, and keeps the best."""
    params, now = world.params, world.now
    for venture in ventures:
        person = people[venture.person]
        home = buildings[households[person.household].home]
        draw = uniform(now, Luck.FOUNDING_SECTOR, person.id, 0)
        sector = venture.sector = pick_weighted(params.employment_by_sector, draw)
        venture.building = NO_ROW
        for look in range(params.premises_looked_at):
            row = nearer_premises(to_let, sector, person.id, look, home, buildings, now)
            if row == NO_ROW:
                break
            site = buildings[row]
            staff = opening_staff(sector, site, params)
            busy = rivals_custom(
                market_of(sector, site), person.id, site, rivals, companies, buildings, world
            )
            if busy < 0:
                busy = neighbours_custom(sector, site, staff, districts, world)
            rent = asking_rent_cents(site, districts, params)
            profit = hoped_profit_cents(sector, staff, person.optimism * busy, rent, world)
            if venture.building == NO_ROW or profit > venture.hoped_profit_cents:
                venture.building, venture.staff, venture.hoped_profit_cents = row, staff, profit


@kernel
def nearer_premises(
    to_let: Rows, sector: int, person_id: int, look: int, home: Record, buildings: Rows, now: Record
) -> int:
    first = pick_from_ring(to_let, sector, uniform(now, Luck.PREMISES_LOOK, person_id, 2 * look))
    second = pick_from_ring(
        to_let, sector, uniform(now, Luck.PREMISES_LOOK, person_id, 2 * look + 1)
    )
    if first == NO_ROW or tiles_apart(home, buildings[first]) <= tiles_apart(
        home, buildings[second]
    ):
        return first
    return second


@kernel
def opening_staff(sector: int, site: Record, params: Record) -> int:
    return max(1, round(site.seats * params.opening_staff_share_by_sector[sector]))


@kernel
def rivals_custom(
    market: int,
    person_id: int,
    site: Record,
    rivals: Rows,
    companies: Rows,
    buildings: Rows,
    world: Record,
) -> float:
    """The share of its output that the nearest rival seen is selling, or -1 if there is none."""
    if is_exporter(market):
        return 1.0
    busy, nearest = -1.0, np.inf
    for look in range(world.params.rivals_looked_at):
        seen = pick_from_ring(rivals, market, uniform(world.now, Luck.RIVAL_LOOK, person_id, look))
        if seen != NO_ROW and companies[seen].capacity > 0:
            rival = companies[seen]
            distance = tiles_apart(site, buildings[rival.building])
            if distance < nearest:
                busy, nearest = rival.sold / rival.capacity, distance
    return busy


@kernel
def neighbours_custom(
    sector: int, site: Record, staff: int, districts: Rows, world: Record
) -> float:
    """With no rival, a founder counts the households nearby, and what each now buys out of town."""
    households = 0
    for district in districts:
        households += district.households
    output = staff * world.params.monthly_output_per_worker_by_sector[sector] * households
    wanted = (
        world.markets.unmet_units[market_of(sector, site)]
        * districts[site.district].households_nearby
    )
    return float(min(1.0, wanted / output)) if output else 0.0


@kernel
def hoped_profit_cents(sector: int, staff: int, hope: float, rent_cents: int, world: Record) -> int:
    """A month's profit if each worker sells this multiple of an ordinary worker's output."""
    wage = trade_wage_cents(sector, world) / CENTS_PER_USD * wage_overhead(world.params)
    licence = world.policy.business_licence_usd_per_year / MONTHS_PER_YEAR
    brings = worker_brings_usd(sector, hope, world)
    return to_cents(staff * brings - (staff - 1) * wage - licence) - rent_cents


@kernel
def founds(person: Record, sector: int, hoped_profit: int, world: Record) -> bool:
    """It is worth doing if the hoped-for profit beats the pay that the founder would settle for."""
    job_pay = max(person.wage_cents, trade_wage_cents(sector, world))
    return bool(hoped_profit > job_pay * accepted_pay_share(person.optimism, world.params))


def answer_ventures(town: Town, ventures: Rows) -> Flags:
    return _answer(ventures, town.people.rows, town.world)


@kernel
def _answer(ventures: Rows, people: Rows, world: Record) -> Flags:
    going_ahead = np.empty(len(ventures), np.bool_)
    for index in range(len(ventures)):
        venture = ventures[index]
        person = people[venture.person]
        going_ahead[index] = founds(person, venture.sector, venture.hoped_profit_cents, world)
    return going_ahead


def open_ventures(grid: Grid, ventures: Rows) -> None:
    """Opens the most promising first, within the yearly cap and while January has the power."""
    town, world = grid.town, grid.town.world
    _renew_allowance(town)
    gate, people, buildings = FoundingGate(grid), town.people.rows, town.buildings.rows
    for venture in ventures[np.argsort(-ventures["hoped_profit_cents"], kind="stable")]:
        if world.markets.founding_allowance < 1:
            break
        site = buildings[venture.building]
        if site.tenant != NO_ROW or not finds_backing(people[venture.person], site, world):
            continue
        if not gate.admit(site):
            world.tally.foundings_without_power += 1
            continue
        world.markets.founding_allowance -= 1
        row = town.companies.add(1)[0]
        company, person = town.companies.rows[row], people[venture.person]
        household = town.households.rows[person.household]
        set_up(
            company, row, venture.sector, venture.building, buildings, town.roads.districts, world
        )
        _take_the_plunge(venture, row, people, household, town.companies.rows, town.spells, world)
        fund_company(company, person, household, site, world)


@kernel
def finds_backing(person: Record, site: Record, world: Record) -> bool:
    """A data centre's outside investors fund only ideas that work."""
    return not site.investor_backed or startups.rolled_outcome(person, world) != Outcome.NO_BUYERS


def _renew_allowance(town: Town) -> None:
    """The year's cap is released month by month, and what is unused lapses each January.

    A town allowed under one a month keeps its part of a company, or it would lose much of its cap.
    """
    markets = town.world.markets
    yearly = town.params.annual_rate_of_new_employer_businesses * town.residents / _PER_RESIDENTS
    if town.now.month_of_year == 0:
        left = markets.founding_allowance
        markets.founding_allowance = (
            min(left, 1.0) if yearly < 1 else left % 1 * (yearly < MONTHS_PER_YEAR)
        )
    markets.founding_allowance += yearly / MONTHS_PER_YEAR


@kernel
def become_owner(person: Record, person_row: int, company: Record, world: Record) -> None:
    person.status = Status.OWNER
    person.hired_on -= world.params.new_hire_training_days  # a founder needs no training
    company.owner, company.owner_optimism = person_row, person.optimism
    company.founder_id = person.id


@kernel
def _take_the_plunge(
    venture: Record,
    row: int,
    people: Rows,
    household: Record,
    companies: Rows,
    spells: Rows,
    world: Record,
) -> None:
    """The founder leaves any job, and the company turns out as good as it turns out."""
    params, company, person = world.params, companies[row], people[venture.person]
    if person.employer != NO_ROW:
        end_job(person, companies[person.employer], household, False, world)
        world.tally.quits += 1
    else:
        end_spell(person, SpellEnd.FOUNDED, spells, world)
    start_job(person, company, row, company.wage_offer_cents, world.now.day + 1)
    become_owner(person, venture.person, company, world)
    luck = params.new_company_productivity.spread * normal(world.now, Luck.PRODUCTIVITY, company.id)
    company.knack = params.new_company_productivity.typical * math.exp(luck)
    apply_talent(company, person, params)
    if company.sector == Sector.J:
        startups.set_market(company, startups.rolled_outcome(person, world), world)
    company.planned_staff, company.worth_cents = venture.staff, worth_cents(company, world)
    company.usual_demand = (
        venture.staff * params.monthly_output_per_worker_by_sector[company.sector]
    )
    company.regulars = company.usual_demand * params.opening_regulars_share
    world.tally.companies_opened += 1


@kernel
def fund_company(
    company: Record, person: Record, household: Record, site: Record, world: Record
) -> None:
    """The founder's stake, topped up by outside investors, buys a cash buffer and a licence."""
    ledger, licence = world.ledger, to_cents(world.policy.business_licence_usd_per_year)
    needed = cash_buffer_cents(company, company.planned_staff, world) + licence
    stake = 0 if site.investor_backed else min(needed, stake_cents(person, household, world.params))
    from_nest_egg = min(stake, household.nest_egg.cents)
    pay(ledger, household.nest_egg, company.account, Purpose.INVESTMENT, from_nest_egg)
    pay(ledger, household.cash, company.account, Purpose.INVESTMENT, stake - from_nest_egg)
    pay(ledger, ledger.outside, company.account, Purpose.INVESTMENT, needed - stake)
    pay(ledger, company.account, ledger.treasury, Purpose.LICENCES, licence)
    company.owner_share = stake / needed if needed else 1.0
