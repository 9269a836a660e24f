"""The city's first morning, its day, its week and its month's close, as lists of named steps."""

from city_sim.agents import decisions
from city_sim.agents.acts import homes
from city_sim.economy import books, events
from city_sim.economy.companies import accounts, closures, premises
from city_sim.economy.government import carbon, large_loads, orders, treasury, water
from city_sim.economy.households import members, migration, population
from city_sim.economy.households.homes import leaving_home
from city_sim.economy.households.money import classes, hardship, saving
from city_sim.economy.labour import hiring, payroll, turnover
from city_sim.economy.markets import growth, incidents, outsiders, sales
from city_sim.economy.transport import traffic, trips
from city_sim.energy import award, bill_warnings, billing, efficiency, load_notes, meters
from city_sim.energy.grid import january
from city_sim.energy.grid.running import reset_grid_month, run_the_grid
from city_sim.energy.metering.audit import check_the_meters
from city_sim.setup import first_morning
from city_sim.setup.builder import add_listed_buildings
from city_sim.setup.profiled.description import describe_town
from city_sim.setup.starting_supply import build_starting_supply
from city_sim.setup.town_data import PayFit
from city_sim.simulation.live_state import CityState
from city_sim.simulation.schedule import Schedule, Step
from city_sim.state import districts


def lay_out_the_town(state: CityState, pay: PayFit, reserve_cents: int) -> None:
    town, grid = state.town, state.grid
    first_morning.open_first_companies(town, describe_town(town, pay))
    town.mark_as_generated()
    grid.set_next_months_draw()
    grid.add_up_next_months_draw()
    build_starting_supply(grid)
    add_listed_buildings(town)
    premises.open_departments(town)
    books.make_room_for_spells(town)
    first_morning.open_the_books(town, reserve_cents)
    grid.buildings_changed()
    grid.set_next_months_draw()
    load_notes.note_hourly_files(grid)
    state.agents.tracer.follow_as_the_scenario_says()


def make_schedule(state: CityState) -> Schedule:
    schedule = Schedule(daily=_daily(state), weekly=_weekly(state), monthly=_monthly(state))
    schedule.place_all(state.rules.steps())
    return schedule


def _daily(state: CityState) -> list[Step]:
    town, grid, works = state.town, state.grid, state.works
    return [
        Step.of(state.recorder.cohorts.group_cohorts_if_due),
        Step.of(orders.start_funded_buildings, grid, works),
        Step.of(events.apply_todays_events, grid, works),
        Step("trace_events", state.agents.tracer.look_after_events),
        Step.of(efficiency.adopt_efficiency_if_chosen, grid),
        Step.of(incidents.update_shock_multipliers, grid),
        Step.of(january.log_january_forecast, grid),
        Step.of(run_the_grid, grid),
        Step.of(traffic.note_open_roads, town),
    ]


def _weekly(state: CityState) -> list[Step]:
    return [
        Step.of(hiring.review_openings, state.town),
        Step.of(treasury.limit_public_hiring, state.town),
        Step.of(decisions.fill_openings, state.agents),
        Step("trace_the_week", state.agents.tracer.look_at_households),
    ]


def _monthly(state: CityState) -> list[Step]:
    town, grid, agents = state.town, state.grid, state.agents
    payments, draw = state.rules.payments, state.rules.billed_draw
    return [
        # The month's work and sales. Households spend last month's pay.
        Step.of(carbon.put_carbon_on_power_bills, grid),
        Step.of(meters.read_meters, grid),
        Step.of(districts.count_district_occupancy, town),
        Step.of(water.share_out_water, town),
        Step.of(trips.count_trips, town),
        Step.of(payroll.publish_living_costs, town),
        Step.of(payroll.accrue_wages, town),
        Step.of(draw.at_the_months_mean()(sales.companies_produce), town),
        Step.of(draw.at_the_months_mean()(decisions.households_spend), agents),
        Step.of(sales.companies_buy_services, town),
        Step.of(outsiders.landlords_and_contractors_spend, town),
        Step.of(treasury.commission_public_works, town),
        Step.of(sales.clear_markets, town),
        # Pay and bills.
        Step.of(payroll.pay_wages, town),
        Step("trace_pay", agents.tracer.look_at_pay),
        Step.of(payments.filing_accounts()(accounts.companies_pay_bills_and_owners), town),
        Step.of(payroll.pay_benefits, town),
        Step.of(large_loads.bill_large_loads, grid),
        Step.of(billing.settle_power_bill, grid),
        Step.of(bill_warnings.warn_of_dear_own_plants, grid),
        Step.of(efficiency.run_efficiency_programme, grid),
        Step.of(treasury.pay_running_costs, town),
        Step.of(carbon.collect_carbon_takings, grid),
        Step.of(orders.service_bonds, town, state.works),
        Step.of(treasury.review_the_budget, town),
        Step.of(payments.count_missed_rule_payments),
        Step.of(saving.update_incomes_and_savings, town),
        Step.of(classes.rank_households, town),
        Step.of(check_the_meters, grid),
        Step.of(bill_warnings.warn_of_unbilled_power, grid),
        Step("record_cohorts", state.recorder.cohorts.record_month),
        Step.of(state.recorder.record_households),
        Step.of(state.recorder.record_prices),
        # Who works where next month.
        Step.of(turnover.update_discouragement, town),
        Step.of(decisions.companies_close, agents),
        Step("update_draw_after_closures", grid.tenants_changed),
        Step.of(districts.review_rents, town),
        Step.of(premises.renew_leases_and_move, grid),
        Step("update_draw_after_moves", grid.tenants_changed),
        Step.of(decisions.companies_plan_staff, agents),
        Step.of(turnover.lay_off_and_quit, town),
        Step.of(decisions.founders_open_companies, agents),
        Step.of(premises.open_departments, town),
        # Who lives where.
        Step.of(hardship.seek_work_in_hardship, town),
        Step.of(population.update_ages_births_and_deaths, town),
        Step.of(members.count_household_members, town),
        Step.of(districts.update_desirability, town),
        Step.of(homes.households_move, agents),
        Step.of(decisions.households_leave, agents),
        Step.of(closures.transfer_ownerless_companies, town),
        Step.of(leaving_home.young_adults_leave_home, town),
        Step.of(migration.newcomers_arrive, town),
        Step.of(growth.developers_build, grid),
        Step("update_draw_after_openings", grid.tenants_changed),
        Step.of(grid.set_next_months_draw),
        Step.of(grid.add_up_next_months_draw),
        # The books.
        Step.of(books.check_the_books, town),
        Step.of(books.mark_month_closed, town),
        Step.of(award.review_clean_current, grid),
        Step("trace_the_month", agents.tracer.look_at_households),
        Step.of(state.recorder.record_month),
        Step.of(books.start_new_books, town),
        Step.of(reset_grid_month, grid),
        Step.of(draw.reset_billed_draw),
    ]
