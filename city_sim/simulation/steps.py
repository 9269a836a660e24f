"""The city's first morning, its day, its week and its month's close, as lists of named steps."""

from collections.abc import Callable
from functools import partial

from city_sim.agents import decisions
from city_sim.economy import books, events
from city_sim.economy.companies import accounts, closures, premises
from city_sim.economy.government import orders, treasury, water
from city_sim.economy.households import classes, housing, members, migration, population, spending
from city_sim.economy.labour import hiring, payroll, turnover
from city_sim.economy.markets import growth, incidents, outsiders, sales
from city_sim.economy.transport import trips
from city_sim.energy import award, billing, meters, remarks
from city_sim.energy.grid import january
from city_sim.energy.grid.grid import run_the_grid, start_a_new_month
from city_sim.setup import first_morning
from city_sim.setup.generator import add_listed_buildings, generate_town
from city_sim.setup.starting_supply import build_starting_supply
from city_sim.simulation.live_state import CityState
from city_sim.simulation.rules import crime, tourism
from city_sim.state import districts

Steps = list[Callable[[], None]]


def lay_out_the_town(state: CityState) -> None:
    town, grid = state.town, state.grid
    first_morning.open_first_companies(town, generate_town(town))
    build_starting_supply(grid)
    add_listed_buildings(town)
    premises.open_departments(town)
    tourism.fill_the_hotels(town)
    books.make_room_for_spells(town)
    first_morning.open_the_books(town)
    grid.buildings_changed()
    remarks.note_hourly_files(grid)
    state.agents.tracer.follow_as_the_scenario_says()


def daily(state: CityState) -> Steps:
    town, grid, works = state.town, state.grid, state.works
    return [
        state.recorder.cohorts.group_cohorts_if_due,
        partial(orders.start_what_can_be_paid_for, grid, works),
        partial(events.apply_todays_events, grid, works),
        state.agents.tracer.look_after_events,
        partial(billing.adopt_efficiency_if_chosen, grid),
        partial(incidents.apply_incidents, grid),
        partial(january.log_january_forecast, grid),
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
        partial(sales.companies_produce, town),
        partial(decisions.households_spend, agents),
        partial(sales.companies_buy_services, town),
        partial(tourism.visitors_spend, town),
        partial(outsiders.landlords_and_contractors_spend, town),
        partial(treasury.commission_public_works, town),
        partial(sales.clear_markets, town),
        # Pay and bills.
        partial(payroll.pay_wages, town),
        agents.tracer.look_at_pay,
        partial(accounts.companies_settle_up, town),
        partial(payroll.pay_support, town),
        partial(billing.settle_power_bill, grid),
        partial(remarks.warn_of_unbilled_power, grid),
        partial(remarks.warn_of_dear_own_plants, grid),
        partial(billing.run_efficiency_programme, grid),
        partial(treasury.pay_running_costs, town),
        partial(orders.service_bonds, town, state.works),
        partial(treasury.review_the_budget, town),
        partial(spending.households_take_stock, town),
        partial(classes.rank_households, town),
        state.recorder.cohorts.record_month,
        state.recorder.record_households,
        # Who works where next month.
        partial(turnover.update_discouragement, town),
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
        partial(population.update_ages_births_and_deaths, town),
        partial(members.count_household_members, town),
        partial(districts.update_desirability, town),
        partial(housing.households_move, town),
        partial(decisions.households_leave, agents),
        partial(closures.hand_on_companies, town),
        partial(housing.young_adults_leave_home, town),
        partial(migration.newcomers_arrive, town),
        partial(growth.developers_build, grid),
        partial(tourism.advertise, town),
        grid.tenants_changed,
        # The books.
        partial(books.check_the_books, town),
        partial(books.count_the_month, town),
        partial(award.review_clean_current, grid),
        agents.tracer.look_at_households,
        state.recorder.record_month,
        partial(books.start_new_books, town),
        partial(start_a_new_month, grid),
    ]
