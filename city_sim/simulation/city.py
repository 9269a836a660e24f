"""The city, as a Mesa model. `steps` lists what happens in its day, week and month."""

from calendar import MONDAY
from collections.abc import Iterable
from datetime import date, timedelta
from pathlib import Path
from typing import Any, NoReturn, Self

import mesa
import numpy as np
import polars as pl

from city_sim.agents.acts.turn import Moment
from city_sim.agents.decisions import agents_step
from city_sim.agents.mesa_internals import advance_clock, drop_mesas_scenario
from city_sim.agents.own.events import copy_events
from city_sim.agents.own.state import copied
from city_sim.agents.stories.history import History
from city_sim.core.calendar import days_in_month
from city_sim.core.errors import InputError, whole_number
from city_sim.core.hideable import Hideable
from city_sim.core.seeds import LARGEST_SEED
from city_sim.core.system.interrupts import holding_ctrl_c
from city_sim.economy.events import change_policy
from city_sim.files.validation import validated
from city_sim.results.folders.writing import claim
from city_sim.results.frames import Frames
from city_sim.results.results import Results
from city_sim.scenario.cautions.announcing import announce_cautions
from city_sim.scenario.keys.entries import LONGEST_RUN_MONTHS
from city_sim.scenario.keys.events import PolicyChange
from city_sim.scenario.reading.loading import amended
from city_sim.scenario.reading.opening import load_scenario
from city_sim.scenario.scenario import Scenario, as_run, setup_of, with_settings
from city_sim.simulation import steps
from city_sim.simulation.balancing import find_balance, free_trial_towns, open_town
from city_sim.simulation.levers.levers import Levers, warn_of_hiding
from city_sim.simulation.live_state import CityState, StoredCity
from city_sim.simulation.mesa_calls import MesaCalls
from city_sim.simulation.own_code.code import Code
from city_sim.simulation.research.forking import reseeded, take_up_other_code, with_other_code
from city_sim.simulation.research.own_hours import metered_hours
from city_sim.simulation.research.replay import tell_story
from city_sim.simulation.rules.rule import Rule


class City(Levers, MesaCalls):
    """A city that lives through a scenario. One step is one day.

    `seed`, or Mesa's name for it, `rng`, replaces the scenario's own. `agent_classes` lists
    subclasses of `Household`, `Company`, `Founder` or `JobSeeker`, whose decisions then apply.
    `rules` lists subclasses of `Rule`, or instances of them, to switch on.
    """

    def __init__(
        self,
        scenario: Scenario | str | Path | None = None,
        seed: int | None = None,
        *,
        rng: int | None = None,
        agent_classes: Iterable[type] = (),
        rules: Iterable[Rule | type[Rule]] = (),
    ) -> None:
        if scenario is None:  # a default only because SolaraViz shows no model that lacks one
            raise InputError(
                'City needs a scenario, as in City("baseline"). For SolaraViz to reset one, give '
                "it model_params=city_sim.view.model_params(city)."
            )
        if isinstance(scenario, str | Path):
            scenario = load_scenario(scenario)
        if not isinstance(scenario, Scenario):
            raise InputError(
                f"City takes a Scenario, or the name or path of one, not {scenario!r}."
            )
        if seed is not None and rng is not None:
            raise InputError("Give seed or rng, not both: they mean the same.")
        seed = rng if seed is None else seed
        if isinstance(seed, str) and seed.strip().isdecimal():  # from a SolaraViz text box
            seed = int(seed)
        seed = whole_number("seed", scenario.seed if seed is None else seed, 0, LARGEST_SEED)
        code = self._code(rules, agent_classes)
        scenario = code.switched_on(scenario, every_rule=True)
        balance = find_balance(as_run(scenario, seed, 0), trial_state)
        self._start_empty(scenario, seed, code)
        free_trial_towns(self._town.setup)
        open_town(self._state, balance)

    @classmethod
    def _code(cls, rules: Iterable[Rule | type[Rule]], agent_classes: Iterable[type]) -> Code:
        return Code.of(rules, agent_classes, None if cls is City else cls)

    def _start_empty(self, scenario: Scenario, seed: int, code: Code) -> None:
        set_before = set(vars(self))
        mesa.Model.__init__(self, rng=seed)
        drop_mesas_scenario(self)
        state = self._state = CityState(self, scenario, seed, code.without_values())
        self._town, self._grid = state.town, state.grid
        self._schedule = steps.make_schedule(state)
        self._failure: BaseException | None = None
        self._is_stepping = False
        self._headlines = None
        # Mesa 3.5 would swallow every step after one that raised, so refuse before it is asked.
        self._mesa_step = self.step
        self.step = self._step_if_able  # type: ignore[method-assign]
        self._ours = {*vars(self), "_ours"} - set_before

    def __setattr__(self, name: str, value: Any) -> None:
        # A subclass may have had the name first, and mean something else by it.
        if type(self) is City and isinstance(getattr(City, name, None), Hideable):
            warn_of_hiding(name)
        super().__setattr__(name, value)

    def _extras(self) -> dict[str, Any]:
        """The attributes that a user or a subclass has added."""
        return {name: value for name, value in vars(self).items() if name not in self._ours}

    def step(self) -> None:
        """Simulates one day."""
        today, stopwatch = self._town.today, self._state.stopwatch
        due = self._schedule.due(today.weekday() == MONDAY, today.day == days_in_month(today))
        turn = self._state.agents.turn
        self._is_stepping, turn.moment = True, Moment.MID_DAY
        try:
            with stopwatch:
                self._state.take_any_new_seed()
                for step in due:
                    stopwatch.take(step.name, step.run)
                self._town.set_date(today + timedelta(days=1))
                agents_step(self._state.agents)
                if self._town.today.day == 1:
                    self._state.panels.record_month(today.replace(day=1))
        except BaseException as error:
            self._failure, turn.moment = error, Moment.STOPPED
            raise
        finally:
            self._is_stepping = False
        if self._town.today >= self._town.setup.end:
            self.running = False

    def _step_if_able(self) -> None:
        with self._passing_time():
            self._mesa_step()

    def _require_a_whole_day(self) -> None:
        if self._failure is not None:
            message = f"This city stopped part-way through {self.today}, so it cannot go on."
            raise RuntimeError(message) from self._failure
        if self._is_stepping:
            raise RuntimeError("A city cannot be stepped, forked, saved or changed by a decision.")

    def _require_its_turn(self) -> None:
        turn = self._state.agents.turn
        turn.check()
        if turn.moment is Moment.MID_DAY and self._state.rules.acting is None:
            raise RuntimeError("A decision cannot do that. Do it in step(), or in a rule.")

    def _is_between_days(self) -> bool:
        return not self._is_stepping and self._state.rules.acting is None

    def run(self, months: int | None = None) -> Results:
        """Closes this many more months, or else runs to the scenario's end. Returns all so far."""
        closed = int(self._town.now["months_closed"])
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

    @Hideable
    def months_closed(self) -> int:
        """How many months it has lived through, counting any before a fork or a resume."""
        return int(self._town.now["months_closed"])

    @Hideable
    def residents(self) -> int:
        """How many people live in it."""
        return self._town.residents

    @property
    def results(self) -> Results:
        """The tables so far."""
        return self._state.results

    @property
    def frames(self) -> Frames:
        """The people, households, companies and buildings as they stand."""
        return self._state.frames

    def history(self, kind: str, agent_id: int) -> History:
        """The story so far of a "company" or a "household", even one that has gone."""
        code = self._state.code
        # A subclass may keep state in its class or elsewhere, which a replay would disturb.
        is_plain = not (code.agent_classes or code.rules)
        return tell_story(
            self._state.results_for_stories(), kind, agent_id, _plain_city if is_plain else None
        )

    def metered_hours(self, kind: str, agent_id: int) -> pl.DataFrame:
        """The kWh that a "company" or a "household" got in each hour of the closed months.

        The run is lived again to read them, which takes as long as it did.
        """
        if self._state.code.agent_classes or self._state.code.rules:
            raise InputError(
                "A city with subclasses or rules of your own is not replayed. Save it, and use "
                "city-sim hours with --rules FILE.py."
            )
        return metered_hours(self.results, kind, agent_id, _plain_city)

    def add_event(self, kind: str, on: date | str | None = None, **values: Any) -> None:
        """Adds an event, with the keys of a scenario file's. It happens today unless dated."""
        if rule := self._state.rules.acting:
            raise InputError(
                f"{type(rule).__name__} cannot add an event in the middle of a day. A rule acts "
                "through set_policy, set_draw, set_output and pay."
            )
        self._state.agents.turn.check_no_fork_is_running()
        if self._state.agents.turn.moment is not Moment.BY_HAND:  # as in a mesa.Agent's step
            self._require_a_whole_day()
        event = {"kind": kind, "on": self.today if on is None else on, **values}
        setup = setup_of(amended(self._state.scenario, "add_event", {"events": [event]}))
        if setup.events[-1].on < self.today:
            raise InputError(f"add_event: {setup.events[-1].on} is past. Today is {self.today}.")
        announce_cautions(setup, since=self._town.setup)
        self._town.setup = setup

    def set_policy(self, **changes: Any) -> None:
        """Changes policies from today, or at once where a rule's step does it."""
        if (rule := self._state.rules.acting) is None:
            self.add_event("policy", set=changes)
            return
        plain = {name: np.asarray(value).item() for name, value in changes.items()}
        checked = validated(PolicyChange, plain, key=["policy"]).model_dump(exclude_unset=True)
        policy = self.policy
        if policy["efficiency_programme"] and checked.get("efficiency_programme") is False:
            raise InputError("The efficiency programme cannot be undone.")
        new = {name: value for name, value in checked.items() if value != policy[name]}
        change_policy(self._town, new, type(rule).__name__)

    def record(
        self, kind: type | str, attributes: Iterable[str], *, sample: float | None = None
    ) -> None:
        """Keeps these attributes at every close from now on, for `results.panel(kind)`.

        `sample` is a number of today's agents to follow, or a share of all who ever live here.
        """
        self._state.panels.record(kind, attributes, sample)

    def fork(
        self,
        seed: int | None = None,
        *,
        agent_classes: Iterable[type] | None = None,
        rules: Iterable[Rule | type[Rule]] | None = None,
    ) -> Self:
        """An independent city with this one's past and, without another `seed`, its luck ahead.

        `agent_classes` and `rules` each take the place of this city's from today.
        """
        self._require_a_whole_day()
        scenario = reseeded(self._state.scenario, self.today, seed)
        scenario, code = with_other_code(scenario, self._state.code, rules, agent_classes)
        twin = self._empty(scenario, code)
        twins = {id(self): twin, id(self.random): twin.random, id(self.rng): twin.rng}
        twin._state.copy_from(self._state, twins)
        twin._count_the_days()
        for name, value in self._extras().items():
            setattr(twin, name, copied(value, twins, f"its {name}"))
        copy_events(self, twin, twins)
        take_up_other_code(twin._state, self._state, code)
        return twin

    def save(self, folder: str | Path, *, report: bool = True, force: bool = False) -> Results:
        """Writes a run folder. `force` may replace an earlier run folder, and nothing else."""
        self._require_a_whole_day()
        if self.today.day != 1 or not self._town.now["months_closed"]:
            raise InputError("A city can be saved only just after a month has closed.")
        with claim(Path(folder), force) as destination:
            return self._state.save(destination, report, self._extras())

    @classmethod
    def resume(
        cls,
        folder: str | Path,
        *,
        agent_classes: Iterable[type] = (),
        rules: Iterable[Rule | type[Rule]] = (),
    ) -> Self:
        """The city that wrote a run folder, with its history, ready to go on."""
        stored = StoredCity(Path(folder))
        code = cls._code(rules, agent_classes)
        city = cls._empty(code.resuming(stored.scenario), code)
        stored.restore(city._state)
        city._count_the_days()
        city._state.agents.keep_up()
        return city

    @classmethod
    def _empty(cls, scenario: Scenario, code: Code) -> Self:
        city = object.__new__(cls)
        city._start_empty(scenario, scenario.seed, code)
        return city

    def _count_the_days(self) -> None:
        """Brings Mesa's own clock up to today."""
        advance_clock(self, self._mesa_step, (self.today - self._town.setup.start).days)
        self.running = self.today < self._town.setup.end

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        # A copy would part the state from the views of it that the steps hold.
        raise TypeError("A City cannot be copied or pickled. Use fork(), or save() and resume().")

    def __repr__(self) -> str:
        title, residents = self._state.scenario.title, self._town.residents
        return f"<{type(self).__name__} {title!r} on {self.today}: {residents:,} residents>"


def trial_state(scenario: Scenario) -> CityState:
    return City._empty(scenario, Code())._state


def _plain_city(scenario: Scenario) -> City:
    return City(with_settings(scenario, {"code": {}}))


def city_with(code: Code, scenario: Scenario, seed: int | None = None) -> City:
    """A city with as much of the code as its scenario names, which `switched_on` has settled."""
    settings = setup_of(scenario).settings
    rules = code.without_values().named_in(scenario)
    given = {"rules": rules, "agent_classes": code.agent_classes_of(scenario)}
    is_subclass = settings.get("code", {}).get("city_class", "City") != "City"
    city_class: Any = (is_subclass and code.city_class) or City
    # A subclass's own __init__ need take only what is in use.
    more = {name: value for name, value in given.items() if value}
    city: City = city_class(scenario, **more, **({} if seed is None else {"seed": seed}))
    return city
