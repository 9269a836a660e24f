"""The city: its day, its week and its month's close."""

from calendar import MONDAY
from collections.abc import Callable, Iterable, Mapping
from datetime import date, timedelta
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import NoReturn

import mesa
from mesa.agent import AgentSet

from city_sim.agents import decisions
from city_sim.agents.registry import LISTED_KINDS, Registry, choose_classes
from city_sim.core.calendar import days_in_month
from city_sim.core.errors import InputError
from city_sim.core.kernel import Stopwatch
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
    tourism,
    treasury,
    trips,
    turnover,
    water,
)
from city_sim.grid import award, billing, january, meters
from city_sim.grid.grid import Grid, run_the_grid, start_a_new_month
from city_sim.grid.starting_supply import build_starting_supply
from city_sim.results.checkpoint import take_checkpoint
from city_sim.results.folder import write_run
from city_sim.results.recorder import Recorder
from city_sim.results.results import Results
from city_sim.scenario.document import LARGEST_SEED
from city_sim.scenario.entries import LONGEST_RUN_MONTHS
from city_sim.scenario.scenario import Scenario, as_run, setup_of
from city_sim.town import districts
from city_sim.town.generator import add_listed_buildings, generate_town
from city_sim.town.tiles import tile_map
from city_sim.town.town import Town

Steps = list[Callable[[], None]]


class City(mesa.Model):  # type: ignore[misc]
    """A city that lives through a scenario. One step is one day.

    `seed`, or Mesa's name for it, `rng`, replaces the scenario's own. `agent_classes` lists
    subclasses of `Household`, `Company`, `Founder` or `JobSeeker`, whose decisions then apply.
    """

    def __init__(
        self,
        scenario: Scenario,
        seed: int | None = None,
        *,
        rng: int | None = None,
        agent_classes: Iterable[type] = (),
    ) -> None:
        if not isinstance(scenario, Scenario):
            raise InputError(f"City takes a Scenario, not {scenario!r}. Use load_scenario first.")
        if seed is not None and rng is not None:
            raise InputError("Give seed or rng, not both: they mean the same.")
        seed = rng if seed is None else seed
        seed = _whole("seed", scenario.seed if seed is None else seed, 0, LARGEST_SEED)
        chosen = choose_classes(agent_classes)
        super().__init__(rng=seed)
        self._source = scenario
        self._town = Town(setup_of(scenario), seed)
        self._grid = Grid(self._town)
        self._works = orders.Works()
        self._registry = Registry(self, self._grid, chosen)
        self._recorder = Recorder(self._grid)
        self._stopwatch = Stopwatch()
        self._failure: BaseException | None = None
        self._day, self._week, self._month = self._daily(), self._weekly(), self._monthly()
        self._lay_out_the_town()
        # Mesa 3.5 would swallow every step after one that raised, so refuse before it is asked.
        self._mesa_step = self.step
        self.step = self._step_unless_failed  # type: ignore[method-assign]

    def _lay_out_the_town(self) -> None:
        town, grid = self._town, self._grid
        opening.open_first_companies(town, generate_town(town))
        build_starting_supply(grid)
        add_listed_buildings(town)
        premises.open_departments(town)
        tourism.fill_the_hotels(town)
        month.make_room_for_spells(town)
        opening.open_the_books(town)
        grid.buildings_changed()

    def _daily(self) -> Steps:
        town, grid, works = self._town, self._grid, self._works
        return [
            partial(orders.start_what_can_be_paid_for, grid, works),
            partial(events.apply_todays_events, grid, works, events.events_by_date(town.setup)),
            partial(billing.adopt_efficiency_if_chosen, grid),
            partial(incidents.feel_incidents, town),
            partial(january.print_january_forecast, grid),
            partial(run_the_grid, grid),
            partial(trips.note_open_roads, town),
            partial(tourism.guests_come_and_go, town),
        ]

    def _weekly(self) -> Steps:
        return [
            partial(hiring.review_openings, self._town),
            partial(decisions.fill_openings, self._registry),
        ]

    def _monthly(self) -> Steps:
        town, grid, agents = self._town, self._grid, self._registry
        return [
            # The month's work and sales. Households spend last month's pay.
            partial(meters.read_meters, grid),
            partial(districts.survey_districts, town),
            partial(water.share_out_water, town),
            partial(trips.count_trips, town),
            partial(payroll.publish_living_costs, town),
            partial(payroll.count_the_work, town),
            partial(markets.companies_produce, town),
            partial(households.households_spend, town),
            partial(markets.companies_buy_services, town),
            partial(tourism.visitors_spend, town),
            partial(outsiders.landlords_and_contractors_spend, town),
            partial(treasury.commission_public_works, town),
            partial(markets.clear_markets, town),
            # Pay and bills.
            partial(payroll.pay_wages, town),
            partial(companies.companies_settle_up, town),
            partial(payroll.pay_support, town),
            partial(billing.settle_power_bill, grid),
            partial(billing.run_efficiency_programme, grid),
            partial(treasury.pay_running_costs, town),
            partial(orders.service_bonds, town, self._works),
            partial(treasury.review_the_budget, town),
            partial(households.households_take_stock, town),
            partial(classes.rank_households, town),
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
            partial(households.call_the_roll, town),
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
            self._recorder.record_month,
            partial(month.start_new_books, town),
            partial(start_a_new_month, grid),
        ]

    def step(self) -> None:
        """Simulates one day."""
        today = self._town.today
        steps = self._day + self._week if today.weekday() == MONDAY else self._day
        if today.day == days_in_month(today):
            steps = steps + self._month
        with self._stopwatch.running():
            try:
                for step in steps:
                    step()
            except BaseException as error:
                self._failure = error
                raise
            self._town.set_date(today + timedelta(days=1))
            self._registry.tables_changed()
            self._registry.release_the_departed()
        self.running = self._town.today < self._town.setup.end

    def _step_unless_failed(self) -> None:
        if self._failure is not None:
            message = f"This city stopped part-way through {self.today}, so it cannot go on."
            raise RuntimeError(message) from self._failure
        self._mesa_step()

    def run(self, months: int | None = None) -> Results:
        """Closes this many more months, or else runs to the scenario's end. Returns all so far."""
        closed = int(self._town.now.months_closed)
        if months is None:
            months = max(0, self._source.months - closed)
        last = closed + _whole("months", months, 0, LONGEST_RUN_MONTHS - closed)
        while self._town.now["months_closed"] < last:
            self.step()
        return self.results

    @property
    def today(self) -> date:
        """The next day to be simulated."""
        return self._town.today

    @property
    def results(self) -> Results:
        """The tables so far."""
        now = self._town.now
        scenario = as_run(self._source, int(now.seed), int(now.months_closed))
        return Results(scenario=scenario, **self._recorder.tables())

    def save(self, folder: str | Path, *, report: bool = True, force: bool = False) -> Results:
        """Writes a run folder. `force` may replace an earlier run folder, and nothing else."""
        if self._failure is not None or self.today.day != 1 or not self._town.now.months_closed:
            raise InputError("A city can be saved only just after a month has closed.")
        results, picture = self.results, tile_map(self._town) if report else None
        checkpoint = take_checkpoint(self._grid, self._works)
        write_run(Path(folder), results, checkpoint, self._stopwatch.seconds, picture, force)
        return results

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        # A copy would part the state from the views of it that the steps hold.
        raise TypeError(
            "A City cannot be copied or pickled. Make another from its scenario and seed."
        )

    @property
    def agents_by_type(self) -> Mapping[type, AgentSet]:
        return self._registry

    @property
    def agent_types(self) -> list[type]:
        return list(self._registry)

    @property
    def agents(self) -> AgentSet:
        for kind in LISTED_KINDS:
            self._registry.current(kind)
        return super().agents


def _whole(name: str, value: object, least: int, most: int) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise InputError(f"{name} takes a whole number from {least} to {most:,}, not {value!r}.")
    return int(value)
