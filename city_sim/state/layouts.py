"""The fields of people, households, companies and buildings."""

from enum import IntEnum

import numpy as np

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.fields import field, one_of, some_of
from city_sim.core.ledger import ACCOUNT
from city_sim.core.names import MARKET_NAMES, Rung, Sector, Side, Source, Weather
from city_sim.core.tables import DAY, LINK, record_type

CENTS = np.int64
FULL_TIME = 100
MOST_ABSENT_MONTHS = 127


class Status(IntEnum):
    CHILD = 0
    AT_HOME = 1  # of working age, and outside the labour force
    SEEKING = 2
    DISCOURAGED = 3
    EMPLOYED = 4
    OWNER = 5
    RETIRED = 6
    WORKS_OUTSIDE = 7  # in a job beyond the town, so with no `employer`
    # Out of the labour force, which they left while out of work:
    RETIRED_EARLY = 8
    ON_DISABILITY = 9
    CARING = 10


class CloseReason(IntEnum):
    STILL_OPEN = 0
    OUT_OF_CASH = 1
    LICENCE_TOO_DEAR = 2
    OWNER_GAVE_UP = 3
    NO_SUCCESSOR = 4
    EVENT = 5
    OWN_DECISION = 6  # a subclass closed it when the built-in rule would not have
    DEMOLISHED = 7


class Outcome(IntEnum):
    """How a software start-up's two rolls fell."""

    NOT_A_STARTUP = 0
    NO_BUYERS = 1
    FOUND_A_MARKET = 2
    GIANT = 3


class Obstacle(IntEnum):
    """What most stands in the way of a company that is hard to reach."""

    NONE = 0
    NO_ROAD = 1
    TRAFFIC = 2
    PARKING = 3
    NO_BUS = 4


class Housing(IntEnum):
    HOUSED = 0
    SHELTERED = 1
    ON_THE_STREET = 2


class Heating(IntEnum):
    """How a building's homes are heated."""

    NOT_CHOSEN = 0  # as in a town without end uses
    GAS = 1
    RESISTANCE = 2
    HEAT_PUMP = 3
    OIL = 4
    PROPANE = 5
    OTHER = 6


class IncomeClass(IntEnum):
    LOWER = 0
    MIDDLE = 1
    UPPER = 2
    HIGH_NET_WORTH = 3


class SpellEnd(IntEnum):
    STILL_OUT = 0
    HIRED = 1
    FOUNDED = 2
    RETIRED = 3
    DIED = 4
    LEFT_TOWN = 5
    HIRED_OUTSIDE = 6
    STOPPED_LOOKING = 7  # for disability, or to care for someone


class JobEnd(IntEnum):
    """Why a job ended. From LAID_OFF on, it was the employer's doing."""

    NO_JOB_YET = 0
    QUIT = 1
    PAY_TOO_LOW = 2
    BETTER_JOB = 3
    OWN_COMPANY = 4
    STOPPED_WORKING = 5  # retired, died or left town
    OWN_COMPANY_CLOSED = 6
    LAID_OFF = 20
    DISMISSED = 21
    COULD_NOT_GET_THERE = 22
    COMPANY_CLOSED = 23
    OUTSIDE_JOB_ENDED = 30


SPELL = record_type(
    person=np.int64,
    began=DAY,
    ended=DAY,
    outcome=one_of(SpellEnd),
    from_work=np.bool_,
    job_end=one_of(JobEnd),
    had_benefit=np.bool_,
)

# Trips to one place, and what became of them.
TRIPS = record_type(
    trips=np.float64, no_road=np.float64, traffic=np.float64, no_bus=np.float64, by_car=np.float64
)

DISTRICT = record_type(
    x=np.float64,
    y=np.float64,
    home_rent_level=np.float64,  # multiples of the blueprints' rents
    seat_rent_level=np.float64,
    homes=np.int64,
    households=np.int64,
    households_nearby=np.int64,
    seats=np.int64,
    seats_let=np.int64,
    bus_stops=np.int64,
    public_parking=np.int64,
    visits=TRIPS,  # as shares of its customers
)


PERSON = record_type(
    id=np.int64,
    alive=np.bool_,
    status=one_of(Status),
    trade=one_of(Sector),  # the sector of the present or last job; -1 before the first
    drives=np.bool_,
    household=LINK,
    employer=LINK,
    born=DAY,
    wage_cents=CENTS,  # of the present job; out of work, the old wage that they hold out for
    last_employer_id=np.int64,
    hired_on=DAY,
    paid_until=DAY,  # the first day of work not yet paid for
    jobless_since=DAY,
    last_offer_on=DAY,
    benefit_until=DAY,
    optimism=np.float32,
    talent=np.float32,  # as a company's head, from 0 to 1
    # Output in full time, over that of the trade's average worker. Both stay 1 unless people
    # differ in pay.
    skill=field(np.float32, default=1),  # what they would bring to a new job
    output_factor=field(np.float32, default=1),  # in the present or last job
    benefit_payments_left=np.int16,
    absent_months=np.int8,  # up to MOST_ABSENT_MONTHS
    hours_percent=field(np.int8, default=FULL_TIME),  # that they work, or would
    weighing_offer=np.bool_,
    altruist=np.bool_,
    has_degree=np.bool_,
    has_record=np.bool_,
    lives_with_parents=np.bool_,
    job_end=one_of(JobEnd),  # of the last job
    unpaid_basis_points=np.int16,  # of what was due on the last payday; it fits the row's padding
)
BASIS_POINTS = 10_000  # in a whole
PERSON_LINKS = ("household", "employer", "trade")

HOUSEHOLD = record_type(
    # Most passes read only these, which fill one cache line.
    id=np.int64,
    alive=np.bool_,
    leaving=np.bool_,
    went_short=np.bool_,  # of the basics, at the last close
    housing=one_of(Housing),
    income_class=one_of(IncomeClass),
    owns_home=np.bool_,
    district=np.int16,
    home=LINK,  # for the homeless, their shelter or their last home
    adults=np.int16,
    children=np.int16,
    drivers=np.int16,
    workers=np.int16,
    owners=np.int8,
    commuters=np.int8,  # of its workers, those with a job outside town
    unsettled_months=np.int16,  # without a home that suits it
    longest_spell_days=np.int32,
    cushion_months=np.float32,  # of usual income, kept as cash
    usual_income_cents=CENTS,
    basics_cents=CENTS,
    rent_cents=CENTS,  # for an owner, the mortgage, property costs and upkeep
    # A payment touches only these, which fill the next.
    cash=ACCOUNT,
    nest_egg=ACCOUNT,  # savings that are not cash
    income_cents=CENTS,  # after tax, this month so far
    tax_cents=CENTS,  # on its income, likewise
    usual_tax_cents=CENTS,  # the income tax that came out of its usual income
    arrears_cents=CENTS,
    # The rest:
    mortgage_cents=CENTS,  # a month
    mortgage_until=DAY,
    instalment_cents=np.int32,  # of its loans: what is due and then, once it has spent, unpaid
    electric_cars=np.int8,
    electric_drivers=np.int8,  # of its drivers, those who have had one since the 1st
    beds_held=np.int16,
    disconnected=np.bool_,  # its home draws nothing from the next 1st of a month
    puts_off_power_bill=np.bool_,
    petrol_cut_basis_points=np.int16,  # of its usual petrol, in answer to the price
    # Of the last closed month:
    last_income_cents=CENTS,
    budget_cents=CENTS,
    spending_cents=CENTS,
    energy_cents=CENTS,  # power, heating fuel and petrol
    missed_cents=CENTS,
    rent_paid_cents=CENTS,
    power_kwh=np.float64,
    power_arrears_cents=CENTS,
    power_due_cents=CENTS,  # where homes are metered
    fuel_bill_cents=CENTS,  # what is due and then, once it has spent, as much as was paid
    power_bill_cents=CENTS,  # as much as was paid
    missed_power_bill_cents=CENTS,
    dark_days=np.int16,
    dark_hours=np.int16,
    forgone_kwh=np.float32,  # of power and fuel, for heating or cooling that it could not afford
)
HOUSEHOLD_LINKS = ("home",)

# What a company's founder had in mind. Blank for those that the town started with.
ORIGIN = record_type(
    age=np.int16,
    status=one_of(Status),
    staff=np.int32,
    optimism=np.float64,
    hoped_profit_cents=CENTS,
    stake_cents=CENTS,
    invested_cents=CENTS,
)
ACCOUNTS = record_type(
    revenue_cents=CENTS, profit_cents=CENTS, power_kwh=np.float64, missed_cents=CENTS
)

COMPANY = record_type(
    id=np.int64,
    alive=np.bool_,  # stays true until the month in which it closed is on record
    open=np.bool_,
    civic=np.bool_,  # a city department, which runs on the treasury
    vocation=np.bool_,
    sector=one_of(Sector),
    market=one_of(MARKET_NAMES),
    close_reason=one_of(CloseReason),
    outcome=one_of(Outcome),
    district=np.int16,
    building=LINK,
    owner=LINK,
    opened_on=DAY,
    closed_on=DAY,
    months_open=np.int32,
    account=ACCOUNT,
    owner_share=np.float64,  # of what was invested; outside investors hold the rest
    owner_optimism=np.float64,
    founder_id=np.int64,
    origin=ORIGIN,
    closing_cash_cents=CENTS,
    accepted_pay_cents=CENTS,  # the least that its last owner would go on for
    knack=np.float64,  # its own productivity, before its head's talent
    productivity=np.float64,
    outside_demand=np.float64,  # the most units that the world will buy
    lease_months_left=np.int32,
    rent_cents=CENTS,
    staff=np.int32,  # with a working owner
    planned_staff=np.int32,
    openings=np.int32,
    offers_left=np.int32,
    empty_since=DAY,
    wage_offer_cents=CENTS,
    worth_cents=CENTS,  # the highest wage at which one more worker pays
    # These three stay 1 unless people differ in pay.
    pay_factor=field(np.float64, default=1),  # its going rate, over the trade's wage
    size_factor=field(np.float64, default=1),  # what its size does to a worker's output
    staff_output_factor=field(np.float64, default=1),  # the mean of its staff's
    # These three keep their defaults unless companies set prices.
    price_level=field(np.float64, default=1),  # its price, over its trade's list price
    price_appeal=field(np.float64, default=1),  # what that does to its claim on customers' money
    extra_power_usd_per_kwh=np.float64,  # what it pays beyond the policy's price
    regulars=np.float64,  # in units bought a month
    usual_demand=np.float64,
    loss_months=np.int32,
    generator_kw=np.float32,  # for backup; it moves with the company
    draws_cents=(CENTS, MONTHS_PER_YEAR),  # the owner's, by month of the year
    # Of the last closed month:
    accounts=ACCOUNTS,
    commutes=TRIPS,
    parked_share=np.float64,
    worker_access=np.float64,
    customer_access=np.float64,
    obstacle=one_of(Obstacle),
    draw_factor=field(np.float64, default=1),  # its building's
    power_use=field(np.float64, default=1),  # over its usual, in answer to the price
    output_share=np.float64,  # what power, water and absence left of its output
    # This month:
    labour=np.float64,  # trained worker-months, each weighted by its output factor
    paid_labour=np.float64,  # the same, with trainees and without the owner
    power_share=np.float64,
    capacity=np.float64,
    demand=np.float64,
    sold=np.float64,
    power_kwh=np.float64,
    metered=np.bool_,  # billed for its reading, and not by its output
    power_due_cents=CENTS,
    power_paid_cents=CENTS,
    revenue_cents=CENTS,
    goods_cents=CENTS,
    wages_cents=CENTS,  # owed, paid or not
    bills_cents=CENTS,  # likewise
    missed_cents=CENTS,  # of the two together
    unpaid_wages_cents=CENTS,
    profit_cents=CENTS,
    owner_draw_cents=CENTS,
)
COMPANY_LINKS = ("building", "owner")

BUILDING = record_type(
    # What a household reads of its home comes first, and these fill one cache line.
    rent_cents=CENTS,  # for each home
    power_share=np.float64,  # of the last closed month
    draw_factor=field(np.float64, default=1),  # a rule's doing
    aura=np.float64,  # that falls on it
    pollution=np.float64,  # of the last closed month
    homes=np.int32,
    households=np.int32,
    works_from=DAY,
    last_crime_on=DAY,
    district=np.int16,
    alive=np.bool_,
    premium=np.bool_,
    rung=one_of(Rung),
    heating=one_of(Heating),
    shut=np.bool_,
    bus_stop=np.bool_,
    # The month's passes over all buildings also read these, which fill the next.
    id=np.int64,
    dark_days=np.int32,  # this month
    dark_hours=np.int32,  # this month
    unlit_days=np.float64,  # this month, each by the share of its draw that it missed
    x=np.int32,
    y=np.int32,
    width=np.int32,
    depth=np.int32,
    seats=np.int32,
    parking=np.int32,
    tenant=LINK,
    ordered_on=DAY,
    sectors=some_of(Sector, np.int16),  # that it can house
    kind=np.int8,
    source=one_of(Source),
    weather=one_of(Weather),
    faces=one_of(Side),
    pinned=np.bool_,  # the scenario chose its place
    efficient=np.bool_,
    # The rest:
    entry=np.int32,  # its place among the scenario's building entries; -1 if generated
    beds=np.int32,
    places=np.int32,
    cells=np.int32,
    buses=np.int32,
    rooms=np.int32,
    sheltered=np.int32,
    demolished_on=DAY,
    out_until=DAY,  # the first day back from an outage
    last_dark_on=DAY,
    all_dark_days=np.int32,
    shelter=np.bool_,
    vocation=np.bool_,
    investor_backed=np.bool_,
    height_m=np.float64,
    output_kwh_day=np.float64,
    output_factor=field(np.float64, default=1),  # a rule's doing
    carries_kwh_day=np.float64,
    power_kw=np.float64,
    stores_kwh=np.float64,
    process_kwh_per_seat_day=np.float64,
    large_load_kw=np.float64,  # drawn in every hour, in place of all else
    attraction=np.float64,
    water_m3_day=np.float64,
    disapproval=np.float64,  # that it casts
    cost_cents=CENTS,
    upkeep_cents=CENTS,
    burned_kwh=np.float64,  # this month
    # Equipment, which stays when its occupants move. All of a building's homes share it equally.
    solar_kw=np.float64,
    battery_kwh=np.float64,
    heating_saved=np.float32,  # by added insulation, as a share
    cooling_saved=np.float32,
    heating_since=DAY,  # 0 while it has the heating that it started with
    replaced_heating=one_of(Heating),  # by a heat pump; its fuel still heats the water
    insulated=np.bool_,
)
BUILDING_LINKS = ("tenant",)
