"""The fields of people, households, companies and buildings."""

from enum import IntEnum

import numpy as np

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.ledger import ACCOUNT
from city_sim.core.tables import DAY, LINK, record_type

CENTS = np.int64


class Status(IntEnum):
    CHILD = 0
    AT_HOME = 1  # of working age, and outside the labour force
    SEEKING = 2
    DISCOURAGED = 3
    EMPLOYED = 4
    OWNER = 5
    RETIRED = 6


class CloseReason(IntEnum):
    STILL_OPEN = 0
    OUT_OF_CASH = 1
    LICENCE_TOO_DEAR = 2
    OWNER_GAVE_UP = 3
    NO_SUCCESSOR = 4
    EVENT = 5
    OWN_DECISION = 6  # a subclass closed it when the built-in rule would not have


PERSON = record_type(
    id=np.int64,
    alive=np.bool_,
    status=np.int8,
    trade=np.int8,  # the sector of the present or last job; -1 before the first
    drives=np.bool_,
    household=LINK,
    employer=LINK,
    born=DAY,
    wage_cents=CENTS,  # of the present or last job
    last_employer_id=np.int64,
    hired_on=DAY,
    paid_until=DAY,  # the first day of work not yet paid for
    jobless_since=DAY,
    last_offer_on=DAY,
    benefit_until=DAY,
    optimism=np.float32,
    weighing_offer=np.bool_,
    benefit_payments_left=np.int16,
)
PERSON_LINKS = ("household", "employer", "trade")

HOUSEHOLD = record_type(
    id=np.int64,
    alive=np.bool_,
    leaving=np.bool_,
    home=LINK,
    cash=ACCOUNT,
    nest_egg=ACCOUNT,  # savings that are not cash
    cushion_months=np.float32,  # of usual income, kept as cash
    adults=np.int16,
    children=np.int16,
    drivers=np.int16,
    workers=np.int16,
    owners=np.int16,
    retirees=np.int16,
    longest_spell_days=np.int32,
    usual_income_cents=CENTS,
    basics_cents=CENTS,
    # This month:
    income_cents=CENTS,  # after tax
    spending_cents=CENTS,
    power_bill_cents=CENTS,
    missed_cents=CENTS,
)
HOUSEHOLD_LINKS = ("home",)

COMPANY = record_type(
    id=np.int64,
    alive=np.bool_,  # stays true until the month in which it closed is on record
    open=np.bool_,
    civic=np.bool_,  # a city department, which runs on the treasury
    sector=np.int8,
    close_reason=np.int8,
    building=LINK,
    owner=LINK,
    opened_on=DAY,
    closed_on=DAY,
    months_open=np.int32,
    account=ACCOUNT,
    owner_share=np.float64,  # of what was invested; outside investors hold the rest
    owner_optimism=np.float64,
    productivity=np.float64,
    rent_cents=CENTS,
    staff=np.int32,  # with a working owner
    planned_staff=np.int32,
    openings=np.int32,
    offers_left=np.int32,
    empty_since=DAY,
    wage_offer_cents=CENTS,
    worth_cents=CENTS,  # the highest wage at which one more worker pays
    regulars=np.float64,  # in units bought a month
    usual_demand=np.float64,
    loss_months=np.int32,
    draws_cents=(CENTS, MONTHS_PER_YEAR),  # the owner's, by month of the year
    # This month:
    labour=np.float64,  # trained worker-months
    power_share=np.float64,
    capacity=np.float64,
    demand=np.float64,
    sold=np.float64,
    power_kwh=np.float64,
    revenue_cents=CENTS,
    goods_cents=CENTS,
    wages_cents=CENTS,
    bills_cents=CENTS,
    missed_cents=CENTS,
    unpaid_wages_cents=CENTS,
    profit_cents=CENTS,
)
COMPANY_LINKS = ("building", "owner")

BUILDING = record_type(
    id=np.int64,
    alive=np.bool_,
    kind=np.int8,
    rung=np.int8,
    source=np.int8,
    faces=np.int8,
    pinned=np.bool_,  # the scenario chose its place
    efficient=np.bool_,
    shut=np.bool_,
    sectors=np.int16,  # one bit for each sector that it can house
    entry=np.int32,  # its place among the scenario's building entries; -1 if generated
    x=np.int32,
    y=np.int32,
    width=np.int32,
    depth=np.int32,
    homes=np.int32,
    seats=np.int32,
    beds=np.int32,
    places=np.int32,
    cells=np.int32,
    buses=np.int32,
    households=np.int32,
    tenant=LINK,
    ordered_on=DAY,
    works_from=DAY,
    out_until=DAY,  # the first day back from an outage
    last_dark_on=DAY,
    dark_days=np.int32,  # this month
    height_m=np.float64,
    output_kwh_day=np.float64,
    carries_kwh_day=np.float64,
    process_kwh_per_seat_day=np.float64,
    attraction=np.float64,
    cost_cents=CENTS,
    upkeep_cents=CENTS,
    rent_cents=CENTS,  # for each home
    burned_kwh=np.float64,  # this month
    # Of the last closed month:
    power_share=np.float64,
    pollution=np.float64,
)
BUILDING_LINKS = ("tenant",)
