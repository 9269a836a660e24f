"""Everything that a city is made of, and how it is stored, restored and copied."""

import json
import warnings
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Any

import mesa
import numpy as np

from city_sim.agents.acts.turn import Moment
from city_sim.agents.mesa_internals import own_events
from city_sim.agents.own.state import copy_agents, is_plain_data, restore_agents, stored_agents
from city_sim.agents.registry import Registry, sort_subclasses
from city_sim.agents.space import TownSpace
from city_sim.core.compiler.stopwatch import Stopwatch
from city_sim.core.errors import InputError
from city_sim.core.ledger import Holder
from city_sim.core.names import label
from city_sim.economy.government.orders import Works
from city_sim.energy.grid.grid import Grid
from city_sim.results.folders.provenance import versions, versions_in
from city_sim.results.folders.reading import StoredRun
from city_sim.results.folders.swap import CHECKPOINT_FILE
from city_sim.results.folders.writing import Destination
from city_sim.results.frames import Frames
from city_sim.results.recorder import Recorder
from city_sim.results.results import Results
from city_sim.scenario.reading.finding import InputFile
from city_sim.scenario.reading.loading import scenario_from_settings
from city_sim.scenario.scenario import Scenario, as_run, setup_of
from city_sim.simulation.checkpoint import read_checkpoint, restore_checkpoint, take_checkpoint
from city_sim.simulation.own_code.code import Code
from city_sim.simulation.research.recording import Panels
from city_sim.simulation.running_rules import RunningRules
from city_sim.state.stored_columns import UnknownStateError
from city_sim.state.town import Town


class CityState:
    """It starts as an empty town, which is then laid out, restored or copied into."""

    def __init__(self, model: mesa.Model, scenario: Scenario, seed: int, code: Code) -> None:
        """The scenario is one that `code` has been switched on in."""
        self.model, self.code = model, code
        self.town = Town(setup_of(scenario), seed)
        self.grid = Grid(self.town)
        self.works = Works()
        self.agents = Registry(model, self.grid, sort_subclasses(code.agent_classes_of(scenario)))
        self.space = TownSpace(model)
        self.recorder = Recorder(self.grid, self.agents.tracer)
        self.frames = Frames(self.grid)
        rules = code.rules_of(scenario)
        self.rules = RunningRules(model, rules, self.frames, self.recorder, self.agents)
        self.panels = Panels(self.agents, self.frames, self.recorder)
        self.stopwatch = Stopwatch()
        self._for_stories: tuple[object, Results] | None = None
        self._inputs = code.files()  # and a fork's or a resumed run's earlier ones
        self.earlier_versions: list[dict[str, Any]] = []  # of the months before each resume

    def take_any_new_seed(self) -> None:
        if self.town.today in self.town.setup.seeds_from:
            seed = self.town.take_todays_seed()
            self.model.random.seed(seed)
            self.model.rng.bit_generator.state = np.random.default_rng(seed).bit_generator.state

    @property
    def scenario(self) -> Scenario:
        """As planned, with any events added since."""
        return as_run(Scenario(self.town.setup), int(self.town.now.seed), 0)

    def plan_to_last(self, months: int) -> None:
        self.town.setup = setup_of(as_run(self.scenario, self.scenario.seed, months))
        self.model.running = self.town.today < self.town.setup.end

    @property
    def results(self) -> Results:
        now = self.town.now
        scenario = as_run(self.scenario, int(now.seed), int(now.months_closed))
        return Results(scenario, self.recorder.tables())

    def results_for_stories(self) -> Results:
        """The same until a story could differ, since the tables take far longer than a story."""
        town, notes = self.town, self.agents.tracer.notes
        if self.agents.turn.moment is Moment.MID_DAY:
            return self.results
        key = (town.day, len(notes), len(town.log), len(town.setup.events), town.setup.months)
        if self._for_stories is None or self._for_stories[0] != key:
            self._for_stories = key, self.results
        return self._for_stories[1]

    def save(self, destination: Destination, report: bool, extras: dict[str, Any]) -> Results:
        """`extras` are the attributes that a user has given the city itself."""
        kept = {name: value for name, value in extras.items() if is_plain_data(value)}
        left_out = {*extras, *(type(each).__name__ for each in self.agents.plain_agents())} - {
            *kept
        }
        if own_events(self.model):
            left_out.add("the events on Mesa's schedule")
        checkpoint = take_checkpoint(
            self.grid,
            self.works,
            self.recorder.columns() | self.rules.stored_arrays(),
            rules=self.rules.stored_values(),
            scenario=json.loads(json.dumps(setup_of(self.scenario).settings, default=str)),
            agents=stored_agents(self.agents),
            history_lengths=self.recorder.history_lengths(),
            other_tables=self.recorder.other_tables(),
            extras=kept,
            left_out=sorted(left_out),
            **self._other_facts(),
        )
        results = self.results
        destination.write(results, checkpoint, self.stopwatch.seconds, report)
        return results

    def copy_from(self, source: "CityState", twins: dict[int, Any]) -> None:
        restore_checkpoint(take_checkpoint(source.grid, source.works), self.grid, self.works)
        self.recorder.copy_history(source.recorder)
        self._restore_other_facts(source._other_facts())
        rules = self.rules.by_name
        twins |= {id(rule): rules[n] for n, rule in source.rules.by_name.items() if n in rules}
        copy_agents(source.agents, self.agents, twins)
        self.agents.turn.forked_from(source.agents.turn)
        self.rules.copy_from(source.rules, twins)

    def _other_facts(self) -> dict[str, Any]:
        return {
            "followed": self.agents.tracer.followed,
            "notes": [[str(on), *rest] for on, *rest in self.agents.tracer.notes],
            "rule_flows": [
                [label(Holder(payer)), label(Holder(payee)), purpose, *cents]
                for (payer, payee, purpose), cents in self.town.rule_flows.items()
            ],
            "notices": self.agents.turn.stored(),
            "panels": self.panels.stored(),
            "provenance": self._provenance(),
            "seconds": self.stopwatch.seconds,
            "random": self.model.random.getstate(),
            "rng": self.model.rng.bit_generator.state,
        }

    def _provenance(self) -> dict[str, Any]:
        """What `run.json` says of how the run was made."""
        inputs = dict.fromkeys([*self.town.setup.inputs, *self._inputs])
        return {
            "inputs": [asdict(each) for each in inputs],
            "earlier_versions": list(self.earlier_versions),
            "recorded": list(self.panels.requests),
            "followed_from_python": self.agents.tracer.was_asked,
        }

    def _restore_other_facts(self, facts: dict[str, Any]) -> None:
        provenance = facts.get("provenance", {})
        self._inputs[:0] = [InputFile(**each) for each in provenance.get("inputs", ())]
        self.earlier_versions = provenance.get("earlier_versions", [])
        self.agents.tracer.was_asked = provenance.get("followed_from_python", False)
        self.panels.restore(facts.get("panels", {}), provenance.get("recorded", []))
        self.agents.tracer.go_on_following(facts["followed"])
        self.agents.tracer.notes = [
            (date.fromisoformat(on), kind, agent_id, topic, text)
            for on, kind, agent_id, topic, text in facts["notes"]
        ]
        self.town.rule_flows = {
            (Holder[payer.upper()], Holder[payee.upper()], purpose): (paid, missed)
            for payer, payee, purpose, paid, missed in facts.get("rule_flows", ())
        }
        self.agents.turn.restore(facts.get("notices", {}))
        self.stopwatch.seconds = facts["seconds"]
        version, words, spare = facts["random"]
        self.model.random.setstate((version, tuple(words), spare))
        self.model.rng.bit_generator.state = facts["rng"]


class StoredCity:
    """A run folder, read as far as is needed to go on from it."""

    def __init__(self, folder: Path) -> None:
        self._run, self._path = StoredRun(folder), folder / CHECKPOINT_FILE
        with self._run.unchanged():
            self._checkpoint = read_checkpoint(self._path)
        settings = self._checkpoint.facts.get("scenario")
        if not isinstance(settings, dict):
            raise InputError(f"{self._path} is damaged: it holds no scenario.")
        self.scenario = scenario_from_settings(settings, str(self._path))

    def restore(self, state: CityState) -> None:
        town, facts = state.town, self._checkpoint.facts
        try:
            restore_checkpoint(self._checkpoint, state.grid, state.works)
            state._restore_other_facts(facts)
            state.recorder.restore(self._checkpoint.columns)
            state.rules.restore(facts.get("rules", {}), self._checkpoint.columns)
            agents, lengths = facts["agents"], facts["history_lengths"]
            state.model.__dict__.update(facts["extras"])
            with self._run.unchanged():
                state.recorder.read_history(self._run.table, town.today)
                state.recorder.read_others(self._run.table, facts.get("other_tables", ()))
            if unknown := lengths.keys() - state.recorder.history_lengths().keys():
                raise UnknownStateError(f"the table {min(unknown)}")
        except UnknownStateError as error:
            raise InputError(
                f"{self._run.folder} holds {error}, which this version of city_sim does not know. "
                "Upgrade city_sim."
            ) from None
        except InputError:
            raise
        except (KeyError, ValueError, TypeError, IndexError) as error:
            raise InputError(f"{self._path} is damaged: {error!r}.") from None
        restore_agents(state.agents, agents)
        if (then := versions_in(self._run.facts)) != versions():
            state.earlier_versions.append({"until": town.today.isoformat(), "versions": then})
        if not _books_agree(state) or lengths.items() - state.recorder.history_lengths().items():
            raise InputError(f"{self._path} does not belong with the tables beside it.")
        if facts["left_out"]:
            names = ", ".join(name.lstrip("_") for name in facts["left_out"])
            warnings.warn(f"A checkpoint holds only plain data, so not: {names}.", stacklevel=3)


def _books_agree(state: CityState) -> bool:
    """Whether the ledger holds what the tables say that the last month closed with."""
    stored = dict(state.results.balances_monthly.select("account", "closing_cents").rows())
    closing = state.town.ledger.closing_cents
    return all(stored.get(label(holder), 0) == closing[holder] for holder in Holder)
