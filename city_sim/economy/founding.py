"""Residents size up empty premises, and some open a company."""

import math

import numpy as np

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.draws import Luck, happens, normal, pick_weighted, shuffled, uniform
from city_sim.core.kernel import kernel
from city_sim.core.ledger import CENTS_PER_USD, Holder, Purpose, pay, to_cents
from city_sim.core.names import SECTOR_COUNT, Rung
from city_sim.core.rings import make_ring, pick_from_ring
from city_sim.core.tables import NO_ROW, Flags, Ints, Record, Rows, new_rows, record_type
from city_sim.economy.closing import accepted_pay_share
from city_sim.economy.companies import private_companies, worth_cents
from city_sim.economy.jobs import end_job, start_job
from city_sim.economy.worth import (
    cash_buffer_cents,
    fixed_costs_usd,
    is_exporter,
    trade_wage_cents,
    wage_overhead,
    worker_brings_usd,
)
from city_sim.grid.grid import Grid
from city_sim.grid.january import FoundingGate
from city_sim.town.buildings import tiles_apart
from city_sim.town.layouts import Status
from city_sim.town.town import Town

VENTURE = record_type(
    person=np.int64,
    sector=np.int64,
    building=np.int64,
    staff=np.int64,
    busy=np.float64,  # the share of its output that the founder expects to sell
    hoped_profit_cents=np.int64,
)
_PER_RESIDENTS = 100


def size_up_ventures(town: Town) -> Rows:
    """This month's would-be founders, each with the trade and premises that they settled on."""
    people, households = town.people.rows, town.households.rows
    companies, buildings = town.companies.rows, town.buildings.rows
    dreamers = _find_dreamers(people, households, town.world)
    dreamers = shuffled(town.now, Luck.FOUNDING_ORDER, dreamers, people["id"][dreamers])
    trading = private_companies(town)
    rivals = make_ring(
        town.now, Luck.RIVAL_PLACE, trading, companies["id"][trading], companies["sector"][trading]
    )
    ventures = new_rows(VENTURE, len(dreamers))
    ventures["person"] = dreamers
    _size_up(
        ventures,
        _empty_premises(town),
        rivals,
        people,
        households,
        companies,
        buildings,
        town.world,
    )
    return ventures[ventures["building"] != NO_ROW]


def _empty_premises(town: Town) -> Rows:
    buildings = town.buildings.rows
    rows = np.flatnonzero(buildings["sectors"])
    sites = buildings[rows]
    to_let = (sites["tenant"] == NO_ROW) & ~sites["shut"] & (sites["rung"] != Rung.CIVIC)
    rows = rows[to_let & sites["alive"] & (sites["seats"] > 0) & (sites["works_from"] <= town.day)]
    which, sectors = np.nonzero(buildings["sectors"][rows, None] >> np.arange(SECTOR_COUNT) & 1)
    return make_ring(
        town.now, Luck.PREMISES_PLACE, rows[which], buildings["id"][rows[which]], sectors
    )


@kernel
def stake_cents(person: Record, household: Record, params: Record) -> int:
    """The share of the household's savings that a founder would put in grows with optimism."""
    share = min(1.0, max(0.0, person.optimism - params.optimism_before_investing))
    return int((household.cash.cents + household.nest_egg.cents) * share)


@kernel
def _find_dreamers(people: Rows, households: Rows, world: Record) -> Ints:
    """Any resident of working age with savings may try their luck, in a job or out of one."""
    params, count = world.params, 0
    dreamers = np.empty(len(people), np.int64)
    for row in range(len(people)):
        person = people[row]
        if (
            person.alive
            and Status.AT_HOME <= person.status <= Status.EMPLOYED
            and happens(world.now, Luck.FOUNDING_URGE, person.id, params.monthly_founding_urge)
            and stake_cents(person, households[person.household], params)
            >= to_cents(params.smallest_stake_usd)
        ):
            dreamers[count] = row
            count += 1
    return dreamers[:count]


@kernel
def _size_up(
    ventures: Rows,
    premises: Rows,
    rivals: Rows,
    people: Rows,
    households: Rows,
    companies: Rows,
    buildings: Rows,
    world: Record,
) -> None:
    params, now = world.params, world.now
    for venture in ventures:
        person = people[venture.person]
        home = buildings[households[person.household].home]
        draw = uniform(now, Luck.FOUNDING_SECTOR, person.id, 0)
        sector = venture.sector = pick_weighted(params.employment_by_sector, draw)
        venture.building, nearest = NO_ROW, np.inf
        for look in range(params.premises_looked_at):
            seen = pick_from_ring(
                premises, sector, uniform(now, Luck.PREMISES_LOOK, person.id, look)
            )
            if seen != NO_ROW and tiles_apart(home, buildings[seen]) < nearest:
                venture.building, nearest = seen, tiles_apart(home, buildings[seen])
        if venture.building == NO_ROW:
            continue
        site = buildings[venture.building]
        share = 1.0 if is_exporter(sector) else params.opening_staff_share
        venture.staff = max(1, round(site.seats * share))
        venture.busy = expected_custom(venture, person, site, rivals, companies, buildings, world)
        venture.hoped_profit_cents = hoped_profit_cents(venture, person, site, world)


@kernel
def expected_custom(
    venture: Record,
    person: Record,
    site: Record,
    rivals: Rows,
    companies: Rows,
    buildings: Rows,
    world: Record,
) -> float:
    """How busy the nearest rival is; with no rival, what people are taking out of town."""
    params, sector = world.params, venture.sector
    if is_exporter(sector):
        return 1.0
    output = venture.staff * params.monthly_output_per_worker_by_sector[sector]
    busy, nearest = world.markets.unmet_units[sector] / output if output else 0.0, np.inf
    for look in range(params.rivals_looked_at):
        seen = pick_from_ring(rivals, sector, uniform(world.now, Luck.RIVAL_LOOK, person.id, look))
        if seen == NO_ROW or companies[seen].capacity == 0:
            continue
        rival = companies[seen]
        if tiles_apart(site, buildings[rival.building]) < nearest:
            busy, nearest = (
                rival.sold / rival.capacity,
                tiles_apart(site, buildings[rival.building]),
            )
    return float(min(1.0, busy))


@kernel
def hoped_profit_cents(venture: Record, person: Record, site: Record, world: Record) -> int:
    """A month's profit if the company is as good as its founder believes."""
    brings = worker_brings_usd(venture.sector, person.optimism * venture.busy, world)
    wage = trade_wage_cents(venture.sector, world) / CENTS_PER_USD * wage_overhead(world.params)
    fixed = fixed_costs_usd(site.seats, world)
    return to_cents(venture.staff * brings - (venture.staff - 1) * wage - fixed)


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
    """Opens companies in turn, within the yearly cap and while January's supply has room."""
    town, markets = grid.town, grid.town.world.markets
    _renew_allowance(town)
    gate, buildings = FoundingGate(grid), town.buildings.rows
    for venture in ventures:
        site = buildings[venture["building"]]
        if markets["founding_allowance"] < 1:
            break
        if site["tenant"] != NO_ROW:
            continue
        if not gate.admit(site):
            town.world.tally["foundings_without_power"] += 1
            continue
        markets["founding_allowance"] -= 1
        row = town.companies.add(1)[0]
        people, households = town.people.rows, town.households.rows
        _open_venture(venture, row, people, households, town.companies.rows, buildings, town.world)


def _renew_allowance(town: Town) -> None:
    """The year's cap is released month by month. A town allowed under one a year saves up."""
    markets = town.world.markets
    yearly = town.params.annual_rate_of_new_employer_businesses * town.residents / _PER_RESIDENTS
    if town.now.month_of_year == 0:
        markets.founding_allowance = 0.0 if yearly >= 1 else min(markets.founding_allowance, 1.0)
    markets.founding_allowance += yearly / MONTHS_PER_YEAR


@kernel
def take_premises(
    company: Record, row: int, sector: int, building_row: int, buildings: Rows, world: Record
) -> None:
    site = buildings[building_row]
    site.tenant = row
    company.open, company.civic = True, site.rung == Rung.CIVIC
    company.sector, company.building, company.opened_on = sector, building_row, world.now.day
    company.account.holder = Holder.COMPANIES
    company.productivity = company.power_share = 1.0
    company.planned_staff = site.seats
    company.wage_offer_cents = trade_wage_cents(sector, world)
    if not company.civic:
        company.rent_cents = to_cents(site.seats * world.params.rent_per_seat_usd)


@kernel
def become_owner(person: Record, person_row: int, company: Record, world: Record) -> None:
    person.status = Status.OWNER
    person.hired_on -= world.params.new_hire_training_days  # a founder needs no training
    company.owner, company.owner_optimism = person_row, person.optimism


@kernel
def _open_venture(
    venture: Record,
    row: int,
    people: Rows,
    households: Rows,
    companies: Rows,
    buildings: Rows,
    world: Record,
) -> None:
    """The founder's stake, topped up by outside investors, buys a cash buffer and a licence."""
    params, ledger = world.params, world.ledger
    company, person = companies[row], people[venture.person]
    household = households[person.household]
    take_premises(company, row, venture.sector, venture.building, buildings, world)
    if person.employer != NO_ROW:
        end_job(person, companies[person.employer], household, False, world)
        world.tally.quits += 1
    start_job(person, company, row, company.wage_offer_cents, world.now.day + 1)
    become_owner(person, venture.person, company, world)
    talent = params.new_company_productivity
    company.productivity = talent.typical * math.exp(
        talent.spread * normal(world.now, Luck.PRODUCTIVITY, company.id)
    )
    company.planned_staff, company.worth_cents = venture.staff, worth_cents(company, world)
    company.usual_demand = (
        venture.staff * params.monthly_output_per_worker_by_sector[company.sector]
    )
    company.regulars = company.usual_demand * params.opening_regulars_share
    licence = to_cents(world.policy.business_licence_usd_per_year)
    needed = cash_buffer_cents(company, venture.staff, world) + licence
    stake = min(needed, stake_cents(person, household, params))
    from_nest_egg = min(stake, household.nest_egg.cents)
    pay(ledger, household.nest_egg, company.account, Purpose.INVESTMENT, from_nest_egg)
    pay(ledger, household.cash, company.account, Purpose.INVESTMENT, stake - from_nest_egg)
    pay(ledger, ledger.outside, company.account, Purpose.INVESTMENT, needed - stake)
    pay(ledger, company.account, ledger.treasury, Purpose.LICENCES, licence)
    company.owner_share = stake / needed if needed else 1.0
    world.tally.companies_opened += 1


def open_departments(town: Town) -> None:
    """Each civic building with seats is run by a department, once there is anyone to staff it."""
    if not (len(town.people.rows) or town.setup.city["migration"]):
        return
    buildings = town.buildings.rows
    civic = np.flatnonzero(buildings["rung"] == Rung.CIVIC)
    sites = buildings[civic]
    idle = (sites["tenant"] == NO_ROW) & (sites["sectors"] != 0) & (sites["seats"] > 0)
    civic = civic[idle & sites["alive"] & (sites["works_from"] <= town.day)]
    for site, row in zip(civic, town.companies.add(len(civic)), strict=True):
        sector = int(buildings["sectors"][site]).bit_length() - 1
        take_premises(town.companies.rows[row], row, sector, site, buildings, town.world)
        town.world.tally["companies_opened"] += 1
