"""The city, as a Mesa model. `steps` lists what happens in its day, week and month."""

from calendar import MONDAY
from collections.abc import Callable, Iterable, Mapping
from datetime import date, timedelta
from pathlib import Path
from typing import Any, NoReturn, Self

import mesa
from mesa.agent import AgentSet

from city_sim.agents.decisions import agents_step
from city_sim.agents.history import History
from city_sim.agents.own_state import copied
from city_sim.agents.registry import sort_subclasses
from city_sim.agents.tracer import COMPANY, HOUSEHOLD
from city_sim.core.calendar import days_in_month
from city_sim.core.errors import InputError, whole_number
from city_sim.core.interrupts import holding_ctrl_c
from city_sim.core.seeds import LARGEST_SEED
from city_sim.results.collector import headline_collector
from city_sim.results.folders.writing import Destination, claim
from city_sim.results.frames import Frames
from city_sim.results.results import Results
from city_sim.results.stories import company_history, household_history
from city_sim.scenario.announcing import announce_cautions, load_scenario
from city_sim.scenario.entries import LONGEST_RUN_MONTHS
from city_sim.scenario.loading import amended
from city_sim.scenario.scenario import Scenario, setup_of
from city_sim.simulation import steps
from city_sim.simulation.live_state import CityState, StoredCity


class City(mesa.Model):  # type: ignore[misc]
    """A city that lives through a scenario. One step is one day.

    `seed`, or Mesa's name for it, `rng`, replaces the scenario's own. `agent_classes` lists
    subclasses of `Household`, `Company`, `Founder` or `JobSeeker`, whose decisions then apply.
    """

    def __init__(
        self,
        scenario: Scenario | str | Path,
        seed: int | None = None,
        *,
        rng: int | None = None,
        agent_classes: Iterable[type] = (),
    ) -> None:
        if isinstance(scenario, str | Path):
            scenario = load_scenario(scenario)
        if not isinstance(scenario, Scenario):
            raise InputError(
                f"City takes a Scenario, or the name or path of one, not {scenario!r}."
            )
        if seed is not None and rng is not None:
            raise InputError("Give seed or rng, not both: they mean the same.")
        seed = rng if seed is None else seed
        seed = whole_number("seed", scenario.seed if seed is None else seed, 0, LARGEST_SEED)
        self._start_empty(scenario, seed, agent_classes)
        steps.lay_out_the_town(self._state)
        self._state.agents.keep_up()

    def _start_empty(self, scenario: Scenario, seed: int, agent_classes: Iterable[type]) -> None:
        set_before = set(vars(self))
        subclasses = sort_subclasses(agent_classes)
        mesa.Model.__init__(self, rng=seed)
        state = self._state = CityState(self, scenario, seed, subclasses)
        self._town, self._grid = state.town, state.grid
        self._day, self._week = steps.daily(state), steps.weekly(state)
        self._month = steps.monthly(state)
        self._failure: BaseException | None = None
        self._is_stepping = False
        self._headlines: tuple[int, mesa.DataCollector] | None = None
        # Mesa 3.5 would swallow every step after one that raised, so refuse before it is asked.
        self._mesa_step = self.step
        self.step = self._step_if_able  # type: ignore[method-assign]
        self._ours = {*vars(self), "_ours"} - set_before

    def _extras(self) -> dict[str, Any]:
        """The attributes that a user or a subclass has added."""
        return {name: value for name, value in vars(self).items() if name not in self._ours}

    def step(self) -> None:
        """Simulates one day."""
        today, stopwatch = self._town.today, self._state.stopwatch
        due = self._day + self._week if today.weekday() == MONDAY else self._day
        if today.day == days_in_month(today):
            due = due + self._month
        self._is_stepping = True
        try:
            with stopwatch.running():
                stopwatch.take(due)
                self._town.set_date(today + timedelta(days=1))
                self._state.agents.keep_up()
                agents_step(self._state.agents)
        except BaseException as error:
            self._failure = error
            raise
        finally:
            self._is_stepping = False
        self.running = self._town.today < self._town.setup.end

    def _step_if_able(self) -> None:
        self._require_a_whole_day()
        self._mesa_step()

    def _require_a_whole_day(self) -> None:
        if self._failure is not None:
            message = f"This city stopped part-way through {self.today}, so it cannot go on."
            raise RuntimeError(message) from self._failure
        if self._is_stepping:
            raise RuntimeError("A city cannot be stepped, forked, saved or changed by a decision.")

    def run(self, months: int | None = None) -> Results:
        """Closes this many more months, or else runs to the scenario's end. Returns all so far."""
        closed = int(self._town.now.months_closed)
        if months is None:
            months = max(0, self._town.setup.months - closed)
        last = closed + whole_number("months", months, 0, LONGEST_RUN_MONTHS - closed)
        with holding_ctrl_c() as pressed:
            while self._town.now["months_closed"] < last and not pressed:
                self.step()
        return self.results

    @property
    def today(self) -> date:
        """The next day to be simulated."""
        return self._town.today

    @property
    def results(self) -> Results:
        """The tables so far."""
        return self._state.results

    @property
    def frames(self) -> Frames:
        """The people, households, companies and buildings as they stand."""
        return Frames(self._grid)

    def history(self, kind: str, agent_id: int) -> History:
        """The story so far of a "company" or a "household", even one that has gone."""
        return tell_story(self.results, kind, agent_id, not self._state.agents.users_classes)

    def add_event(self, kind: str, on: date | str | None = None, **values: Any) -> None:
        """Adds an event, with the keys of a scenario file's. It happens today unless dated."""
        self._require_a_whole_day()
        event = {"kind": kind, "on": self.today if on is None else on, **values}
        setup = setup_of(amended(self._state.scenario, "add_event", {"events": [event]}))
        if setup.events[-1].on < self.today:
            raise InputError(f"add_event: {setup.events[-1].on} is past. Today is {self.today}.")
        announce_cautions(setup, since=self._town.setup)
        self._town.setup = setup

    def set_policy(self, **changes: Any) -> None:
        """Changes policies from today."""
        self.add_event("policy", set=changes)

    def fork(self) -> Self:
        """An independent city with this one's past, and the same luck ahead."""
        self._require_a_whole_day()
        twin = self._empty(self._state.scenario, self._state.agents.users_classes)
        twins = {id(self): twin, id(self.random): twin.random, id(self.rng): twin.rng}
        twin._state.copy_from(self._state, twins)
        twin._count_the_days()
        for name, value in self._extras().items():
            setattr(twin, name, copied(value, twins, f"its {name}"))
        return twin

    def save(self, folder: str | Path, *, report: bool = True, force: bool = False) -> Results:
        """Writes a run folder. `force` may replace an earlier run folder, and nothing else."""
        self._require_a_whole_day()
        if self.today.day != 1 or not self._town.now.months_closed:
            raise InputError("A city can be saved only just after a month has closed.")
        with claim(Path(folder), force) as destination:
            return self._save_to(destination, report)

    def _save_to(self, destination: Destination, report: bool) -> Results:
        return self._state.save(destination, report, self._extras())

    @classmethod
    def resume(cls, folder: str | Path, *, agent_classes: Iterable[type] = ()) -> Self:
        """The city that wrote a run folder, with its history, ready to go on."""
        stored = StoredCity(Path(folder))
        city = cls._empty(stored.scenario, agent_classes)
        stored.restore(city._state)
        city._count_the_days()
        city._state.agents.keep_up()
        return city

    @classmethod
    def _empty(cls, scenario: Scenario, agent_classes: Iterable[type]) -> Self:
        city = object.__new__(cls)
        city._start_empty(scenario, scenario.seed, agent_classes)
        return city

    def _count_the_days(self) -> None:
        """Brings Mesa's own clock up to today. Each version keeps it differently, so it is run."""
        real_step, self._user_step = self._user_step, lambda: None  # type: ignore[has-type]
        for _ in range((self.today - self._town.setup.start).days):
            self._mesa_step()
        self._user_step = real_step
        self.running = self.today < self._town.setup.end

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        # A copy would part the state from the views of it that the steps hold.
        raise TypeError("A City cannot be copied or pickled. Use fork(), or save() and resume().")

    def __repr__(self) -> str:
        title, residents = self._state.scenario.title, self._town.residents
        return f"<{type(self).__name__} {title!r} on {self.today}: {residents:,} residents>"

    @property
    def agents_by_type(self) -> Mapping[type, AgentSet]:
        return self._state.agents

    @property
    def agent_types(self) -> list[type]:
        return list(self._state.agents)

    @property
    def agents(self) -> AgentSet:
        return self._state.agents.everyone()

    @property
    def datacollector(self) -> mesa.DataCollector:
        """One that the user has assigned, or else one of the headline figures for each day."""
        if "_users_collector" in vars(self):
            return self._users_collector
        if self._headlines is None or self._headlines[0] != self._town.day:
            self._headlines = self._town.day, headline_collector(self.results)
        return self._headlines[1]

    @datacollector.setter
    def datacollector(self, collector: mesa.DataCollector) -> None:
        self._users_collector = collector


def tell_story(
    results: Results,
    kind: str,
    agent_id: int,
    can_replay: bool,
    on_replay: Callable[[], None] = lambda: None,
) -> History:
    """Every company's story is in the tables. A household that was not followed takes a replay."""
    agent_id = whole_number("An id", agent_id, 1, LARGEST_SEED)
    if kind == COMPANY:
        return company_history(results, agent_id)
    if kind != HOUSEHOLD:
        raise InputError(f'Stories are of a "{COMPANY}" or a "{HOUSEHOLD}", not "{kind}".')
    history = household_history(results, agent_id)
    is_whole = agent_id in setup_of(results.scenario).trace.households
    if history and (
        is_whole or history.events["date"][0] == results.scenario.start or not can_replay
    ):
        return history
    advice = f"Set trace.households = [{agent_id}] in the scenario, or call its follow()."
    if not can_replay:
        raise InputError(
            f"Household {agent_id} was not followed, and a run with agent subclasses is not "
            f"replayed. {advice}"
        )
    on_replay()
    replay = City(amended(results.scenario, "trace", {"trace": {"households": [agent_id]}}))
    for _ in range(results.grid_daily.height):
        replay.step()
    replayed = replay.results
    if not replayed.balances_monthly.equals(results.balances_monthly):
        raise InputError(
            f"Household {agent_id} was not followed, and this version of city_sim does not replay "
            f"the run exactly. {advice}"
        )
    if history := household_history(replayed, agent_id):
        return history
    last = replay._town.households.next_id - 1
    raise InputError(f"There is no household {agent_id}. This run's ids go from 1 to {last}.")
