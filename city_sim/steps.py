"""The city's first morning, its day, its week and its month's close, as lists of named steps."""

from collections.abc import Callable
from functools import partial

from city_sim.agents import decisions
from city_sim.economy import (
    classes,
    closing,
    companies,
    crime,
    events,
    growth,
    hiring,
    households,
    housing,
    incidents,
    markets,
    migration,
    month,
    opening,
    orders,
    outsiders,
    payroll,
    population,
    premises,
    roll,
    tourism,
    treasury,
    trips,
    turnover,
    water,
)
from city_sim.grid import award, billing, january, meters, remarks
from city_sim.grid.grid import run_the_grid, start_a_new_month
from city_sim.grid.starting_supply import build_starting_supply
from city_sim.results.state import CityState
from city_sim.town import districts
from city_sim.town.generator import add_listed_buildings, generate_town

Steps = list[Callable[[], None]]


def lay_out_the_town(state: CityState) -> None:
    town, grid = state.town, state.grid
    opening.open_first_companies(town, generate_town(town))
    build_starting_supply(grid)
    add_listed_buildings(town)
    premises.open_departments(town)
    tourism.fill_the_hotels(town)
    month.make_room_for_spells(town)
    opening.open_the_books(town)
    grid.buildings_changed()
    remarks.note_hourly_files(grid)
    state.agents.tracer.follow_as_the_scenario_says()


def daily(state: CityState) -> Steps:
    town, grid, works = state.town, state.grid, state.works
    return [
        state.recorder.cohorts.group_if_due,
        partial(orders.start_what_can_be_paid_for, grid, works),
        partial(events.apply_todays_events, grid, works),
        state.agents.tracer.look_after_events,
        partial(billing.adopt_efficiency_if_chosen, grid),
        partial(incidents.feel_incidents, grid),
        partial(january.print_january_forecast, grid),
        partial(run_the_grid, grid),
        partial(trips.note_open_roads, town),
        partial(tourism.guests_come_and_go, town),
    ]


def weekly(state: CityState) -> Steps:
    return [
        partial(hiring.review_openings, state.town),
        partial(treasury.limit_public_hiring, state.town),
        partial(decisions.fill_openings, state.agents),
        state.agents.tracer.look_at_households,
    ]


def monthly(state: CityState) -> Steps:
    town, grid, agents = state.town, state.grid, state.agents
    return [
        # The month's work and sales. Households spend last month's pay.
        partial(meters.read_meters, grid),
        partial(districts.survey_districts, town),
        partial(water.share_out_water, town),
        partial(trips.count_trips, town),
        partial(payroll.publish_living_costs, town),
        partial(payroll.count_the_work, town),
        partial(markets.companies_produce, town),
        partial(decisions.households_spend, agents),
        partial(markets.companies_buy_services, town),
        partial(tourism.visitors_spend, town),
        partial(outsiders.landlords_and_contractors_spend, town),
        partial(treasury.commission_public_works, town),
        partial(markets.clear_markets, town),
        # Pay and bills.
        partial(payroll.pay_wages, town),
        agents.tracer.look_at_pay,
        partial(companies.companies_settle_up, town),
        partial(payroll.pay_support, town),
        partial(billing.settle_power_bill, grid),
        partial(remarks.warn_of_unbilled_power, grid),
        partial(remarks.warn_of_dear_own_plants, grid),
        partial(billing.run_efficiency_programme, grid),
        partial(treasury.pay_running_costs, town),
        partial(orders.service_bonds, town, state.works),
        partial(treasury.review_the_budget, town),
        partial(households.households_take_stock, town),
        partial(classes.rank_households, town),
        state.recorder.cohorts.record_month,
        state.recorder.record_households,
        # Who works where next month.
        partial(turnover.lose_and_regain_heart, town),
        partial(decisions.companies_close, agents),
        grid.tenants_changed,
        partial(districts.review_rents, town),
        partial(premises.renew_leases_and_move, grid),
        grid.tenants_changed,
        partial(decisions.companies_plan_staff, agents),
        partial(turnover.lay_off_and_quit, town),
        partial(decisions.founders_open_companies, agents),
        partial(premises.open_departments, town),
        # Who lives where.
        partial(crime.face_hardship, town),
        partial(population.live_a_month, town),
        partial(roll.call_the_roll, town),
        partial(districts.cast_auras, town),
        partial(housing.households_move, town),
        partial(decisions.households_leave, agents),
        partial(closing.hand_on_companies, town),
        partial(housing.young_adults_leave_home, town),
        partial(migration.newcomers_arrive, town),
        partial(growth.developers_build, grid),
        partial(tourism.advertise, town),
        grid.tenants_changed,
        # The books.
        partial(month.check_the_books, town),
        partial(month.count_the_month, town),
        partial(award.review_clean_current, grid),
        agents.tracer.look_at_households,
        state.recorder.record_month,
        partial(month.start_new_books, town),
        partial(start_a_new_month, grid),
    ]
