"""Why a company closes, and what happens to its people and money when it does."""

import numpy as np

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.draws import Stream, happens, shuffled
from city_sim.core.kernel import kernel
from city_sim.core.ledger import Purpose, pay, whole_cents
from city_sim.core.names import SECTOR_NAMES, Sector
from city_sim.core.tables import NO_ROW, Flags, Ints, Record, Rows
from city_sim.economy.companies.accounts import pay_bills, work_out_profit
from city_sim.economy.companies.earnings import trade_wage_cents
from city_sim.economy.labour.jobs import end_job, end_spell, is_working, staff_of
from city_sim.economy.markets.prices import company_price_usd
from city_sim.economy.markets.sales import produce
from city_sim.state.layouts import CloseReason, JobEnd, SpellEnd, Status
from city_sim.state.town import Town


@kernel
def accepted_pay_share(optimism: float, params: Record) -> float:
    """The share of a job's pay that an owner settles for. The hopeful settle for least."""
    typical = params.founder_optimism.typical
    return float(params.owner_accepted_pay_share * max(0.0, 1 + typical - optimism))


@kernel
def accepted_pay_cents(company: Record, world: Record) -> float:
    share = accepted_pay_share(company.owner_optimism, world.params)
    return share * trade_wage_cents(company.sector, world)


@kernel
def reason_to_close(company: Record, world: Record) -> int:
    """Losses with no cash, or too dear a licence, close it at once; a poor year does so in time."""
    params, sector = world.params, company.sector
    losing = company.loss_months >= params.loss_months_before_closing
    if losing and company.account.cents < -company.profit_cents:
        return CloseReason.OUT_OF_CASH.value
    yearly_sales = (
        max(company.staff, company.planned_staff)
        * params.monthly_output_per_worker_by_sector[sector]
        * company_price_usd(company, params)
        * company.productivity
        * MONTHS_PER_YEAR
    )
    if world.policy.business_licence_usd_per_year > params.licence_share_limit * yearly_sales:
        return CloseReason.LICENCE_TOO_DEAR.value
    poor_year = company.draws_cents.sum() < accepted_pay_cents(company, world) * MONTHS_PER_YEAR
    if company.months_open >= MONTHS_PER_YEAR and poor_year:
        patience = max(1.0, params.owner_patience_months * company.owner_optimism)
        if happens(world.now, Stream.GIVING_UP, company.id, 1 / patience):
            return CloseReason.OWNER_GAVE_UP.value
    return CloseReason.STILL_OPEN.value


def propose_closures(town: Town, rows: Ints) -> Flags:
    return _reasons(rows, town.companies.rows, town.world) != CloseReason.STILL_OPEN  # type: ignore[no-any-return]


@kernel
def _reasons(rows: Ints, companies: Rows, world: Record) -> Ints:
    reasons = np.empty(len(rows), np.int64)
    for index in range(len(rows)):
        reasons[index] = reason_to_close(companies[rows[index]], world)
    return reasons


def close_as_decided(town: Town, rows: Ints, closes: Flags) -> None:
    reasons = _reasons(rows[closes], town.companies.rows, town.world)
    reasons[reasons == CloseReason.STILL_OPEN] = CloseReason.OWN_DECISION
    close_companies(town, rows[closes], reasons)


def close_companies(town: Town, rows: Ints, reasons: Ints | CloseReason) -> None:
    if len(rows):
        companies = town.companies.rows
        companies["open"][rows], companies["close_reason"][rows] = False, reasons
        town.lookers = None
        people, households = town.people.rows, town.households.rows
        staff = staff_of(~companies["open"], people)
        _wind_up(rows, staff, people, households, companies, town.buildings.rows, town.world)


@kernel
def _wind_up(
    rows: Ints,
    staff: Ints,
    people: Rows,
    households: Rows,
    companies: Rows,
    buildings: Rows,
    world: Record,
) -> None:
    """Staff are paid off first. The cash that is left goes back to those who funded the company."""
    ledger = world.ledger
    for row in staff:
        person = people[row]
        if person.status == Status.EMPLOYED:
            company, household = companies[person.employer], households[person.household]
            end_job(person, company, household, JobEnd.COMPANY_CLOSED, world)
    for row in rows:
        company = companies[row]
        owner_row = company.owner
        if owner_row != NO_ROW:
            end_job(
                people[owner_row],
                company,
                households[people[owner_row].household],
                JobEnd.OWN_COMPANY_CLOSED,
                world,
            )
        if company.close_reason in (CloseReason.EVENT.value, CloseReason.DEMOLISHED.value):
            settle_part_month(company, buildings[company.building], world)
        company.closing_cash_cents = company.account.cents
        company.accepted_pay_cents = whole_cents(accepted_pay_cents(company, world))
        if owner_row != NO_ROW:
            household = households[people[owner_row].household]
            stake = min(
                company.account.cents, whole_cents(company.account.cents * company.owner_share)
            )
            pay(ledger, company.account, household.nest_egg, Purpose.WINDING_UP, stake)
        pay(ledger, company.account, ledger.outside, Purpose.WINDING_UP, company.account.cents)
        company.closed_on = world.now.day
        company.planned_staff = company.openings = company.offers_left = 0
        buildings[company.building].tenant = NO_ROW
        world.tally.companies_closed += 1


@kernel
def settle_part_month(company: Record, site: Record, world: Record) -> None:
    """An event closes a company between closes. An exporter still sells what it had made."""
    if not company.civic:
        produce(company, site, world)
        pay_bills(company, (world.now.day - world.now.month_start) / world.now.month_days, world)
        work_out_profit(company)


def shut_down_jobs(town: Town, letter: str, jobs: int) -> None:
    """Closes whole companies of a sector, in random order, until this many jobs are gone."""
    companies = town.companies.rows
    rows = np.flatnonzero(companies["open"] & (companies["sector"] == Sector[letter]))
    rows = shuffled(town.now, Stream.SHUTDOWN, rows, companies["id"][rows])
    gone_before = np.cumsum(companies["staff"][rows]) - companies["staff"][rows]
    rows = rows[gone_before < jobs]
    lost = int(companies["staff"][rows].sum())
    town.buildings.rows["shut"][companies["building"][rows]] = True
    close_companies(town, rows, CloseReason.EVENT)
    text = f"{SECTOR_NAMES[letter]}: {len(rows):,} companies are closed, with {lost:,} jobs."
    shortfall = f" The event asked for {jobs:,}, and there were no more." if lost < jobs else ""
    town.note("event", text + shortfall, warning=lost < jobs)


@kernel
def leave_work(
    person: Record, why: SpellEnd, companies: Rows, household: Record, spells: Rows, world: Record
) -> None:
    """For someone who retires, dies or moves away. Outside investors buy an owner's stake."""
    end_spell(person, why, spells, world)
    if not is_working(person):
        return
    company = companies[person.employer]
    if person.status == Status.OWNER:
        price = whole_cents(company.account.cents * company.owner_share)
        pay(world.ledger, world.ledger.outside, household.nest_egg, Purpose.BUYOUTS, price)
        company.owner_share = 0.0
    end_job(person, company, household, JobEnd.STOPPED_WORKING, world)


def transfer_ownerless_companies(town: Town) -> None:
    """A company that has lost its owner passes to its longest-serving worker, or closes."""
    companies = town.companies.rows
    ownerless = companies["open"] & ~companies["civic"] & (companies["owner"] == NO_ROW)
    if ownerless.any():
        _promote(ownerless, staff_of(ownerless, town.people.rows), town.people.rows, companies)
        unclaimed = np.flatnonzero(ownerless & (companies["owner"] == NO_ROW))
        close_companies(town, unclaimed, CloseReason.NO_SUCCESSOR)


@kernel
def _promote(ownerless: Flags, staff: Ints, people: Rows, companies: Rows) -> None:
    for row in staff:
        company = companies[people[row].employer]
        if company.owner == NO_ROW or people[row].hired_on < people[company.owner].hired_on:
            company.owner = row
    for row in range(len(companies)):
        company = companies[row]
        if ownerless[row] and company.owner != NO_ROW:
            people[company.owner].status = Status.OWNER
            company.owner_optimism = people[company.owner].optimism
