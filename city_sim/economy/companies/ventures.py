"""Residents think of a trade, size up empty premises, and decide whether to found."""

import numpy as np
from numpy.typing import ArrayLike

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.draws import Stream, happens, pick_weighted, uniform
from city_sim.core.kernel import kernel
from city_sim.core.ledger import CENTS_PER_USD, to_cents
from city_sim.core.prefetch import read_ahead
from city_sim.core.rings import pick_from_ring
from city_sim.core.tables import NO_ROW, Flags, Floats, Ints, Record, Rows, new_rows, record_type
from city_sim.economy.companies.closures import accepted_pay_share
from city_sim.economy.companies.earnings import (
    is_exporter,
    sector_of,
    trade_wage_cents,
    wage_overhead,
    worker_brings_usd,
)
from city_sim.economy.companies.premises import market_of, premises_rent_cents, premises_to_let
from city_sim.economy.companies.rivals import expected_utilisation
from city_sim.state.buildings import tiles_apart
from city_sim.state.layouts import Status
from city_sim.state.town import Town

VENTURE = record_type(
    person=np.int64,
    sector=np.int64,
    market=np.int64,
    building=np.int64,
    staff=np.int64,
    hoped_profit_cents=np.int64,
)


def candidate_founders(town: Town) -> Rows:
    """This month's would-be founders, each as a venture with a trade but no premises yet."""
    people = town.people.rows
    rows = _find_candidates(people, town.households.rows, town.world)
    ideas = new_rows(VENTURE, len(rows))
    ideas["person"], ideas["building"] = rows, NO_ROW
    _think_of_trades(ideas, people, town.world)
    return ideas


@kernel
def trade_in_mind(person: Record, world: Record) -> int:
    """Drawn by each sector's share of employment."""
    draw = uniform(world.now, Stream.FOUNDING_SECTOR, person.id, 0)
    return pick_weighted(world.params.employment_by_sector, draw)


@kernel
def _think_of_trades(ideas: Rows, people: Rows, world: Record) -> None:
    for idea in ideas:
        idea.sector = trade_in_mind(people[idea.person], world)


def size_up_ventures(town: Town, ideas: Rows) -> Rows:
    """A row for each founder who finds premises to view, with a venture for each one viewed."""
    viewed = np.repeat(ideas[:, None], town.params.premises_looked_at, axis=1)
    people, buildings, world = town.people.rows, town.buildings.rows, town.world
    _view_premises(viewed, premises_to_let(town), people, town.households.rows, buildings, world)
    viewed = viewed[(viewed["building"] != NO_ROW).any(axis=1)]
    if len(viewed):
        work_out_hopes(town, viewed.reshape(-1))
    return viewed


def work_out_hopes(town: Town, ventures: Rows) -> None:
    """Fills in the profit that each founder hopes for on the premises that they have in mind."""
    output = ventures["staff"] * town.params.monthly_output_per_worker_by_sector[ventures["sector"]]
    busy = expected_utilisation(town, ventures["building"], ventures["market"], output)
    people, buildings = town.people.rows, town.buildings.rows
    _work_out_hopes(ventures, busy, people, buildings, town.roads.districts, town.world)


def most_promising(hoped_profits: ArrayLike) -> Ints:
    """Which of the premises viewed a founder keeps."""
    profits = np.asarray(hoped_profits)
    return profits.argmax(axis=-1) if profits.size else np.empty(0, np.int64)


@kernel
def stake_cents(person: Record, household: Record, params: Record) -> int:
    """The share of the household's savings that a founder would put in grows with optimism."""
    share = min(1.0, max(0.0, person.optimism - params.optimism_before_investing))
    return int((household.cash.cents + household.nest_egg.cents) * share)


@kernel
def _find_candidates(people: Rows, households: Rows, world: Record) -> Ints:
    """Any adult with savings may try their luck, in a job or out of one."""
    params, count = world.params, 0
    candidates = np.empty(len(people), np.int64)
    for row in range(len(people)):
        person = people[row]
        read_ahead(person)
        if (
            happens(world.now, Stream.FOUNDING_URGE, person.id, params.monthly_founding_urge)
            and person.alive
            and person.status != Status.CHILD
            and person.status != Status.OWNER
            and stake_cents(person, households[person.household], params)
            >= to_cents(params.smallest_stake_usd)
        ):
            candidates[count] = row
            count += 1
    return candidates[:count]


@kernel
def _view_premises(
    viewed: Rows, to_let: Rows, people: Rows, households: Rows, buildings: Rows, world: Record
) -> None:
    """Each founder views a few premises near home."""
    for ventures in viewed:
        for look in range(len(ventures)):
            venture = ventures[look]
            person, sector = people[venture.person], venture.sector
            home = buildings[households[person.household].home]
            row = nearer_premises(to_let, sector, person.id, look, home, buildings, world.now)
            if row == NO_ROW:
                break
            venture.building, venture.market = row, market_of(sector, buildings[row])
            venture.staff = opening_staff(sector, buildings[row], world.params)


@kernel
def _work_out_hopes(
    ventures: Rows, busy: Floats, people: Rows, buildings: Rows, districts: Rows, world: Record
) -> None:
    """An exporter expects to sell all that it makes."""
    for index in range(len(ventures)):
        venture = ventures[index]
        sells = 1.0 if is_exporter(venture.sector, world.params) else busy[index]
        hope = people[venture.person].optimism * sells
        rent = premises_rent_cents(buildings[venture.building], districts, world.params)
        profit = hoped_profit_cents(venture.market, venture.staff, hope, rent, world)
        venture.hoped_profit_cents = profit


@kernel
def nearer_premises(
    to_let: Rows, sector: int, person_id: int, look: int, home: Record, buildings: Rows, now: Record
) -> int:
    first = pick_from_ring(to_let, sector, uniform(now, Stream.PREMISES_LOOK, person_id, 2 * look))
    second = pick_from_ring(
        to_let, sector, uniform(now, Stream.PREMISES_LOOK, person_id, 2 * look + 1)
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
def hoped_profit_cents(market: int, staff: int, hope: float, rent_cents: int, world: Record) -> int:
    """A month's profit if each worker sells this multiple of an ordinary worker's output.

    A founder expects to charge what the market's companies do, and to pay as they do for power.
    """
    sector, markets = sector_of(market), world.markets
    wage = trade_wage_cents(sector, world) / CENTS_PER_USD * wage_overhead(world.params)
    licence = world.policy.business_licence_usd_per_year / MONTHS_PER_YEAR
    price_level, extra_usd = markets.price_level[market], markets.extra_power_usd_per_kwh[market]
    brings = worker_brings_usd(sector, hope, price_level, extra_usd, world)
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
