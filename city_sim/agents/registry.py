"""Makes agents on first use, and keeps Mesa's lists in step with the tables."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar, cast

import mesa
import numpy as np
from mesa.agent import AgentSet

from city_sim.agents.base import TableAgent
from city_sim.agents.company import Company
from city_sim.agents.household import Household
from city_sim.agents.person import Founder, JobSeeker, Person
from city_sim.core.errors import InputError
from city_sim.grid.grid import Grid

Kind = TypeVar("Kind", bound=TableAgent)

LISTED_KINDS: tuple[type[TableAgent], ...] = (Household, Company, Founder, JobSeeker)
_ALL_KINDS = (*LISTED_KINDS, Person)


def choose_classes(agent_classes: Iterable[type]) -> dict[type[TableAgent], type[Any]]:
    """The class that stands for each kind of agent: the user's subclass, or else our own."""
    chosen: dict[type[TableAgent], type[Any]] = {}
    for subclass in agent_classes:
        is_class = isinstance(subclass, type)
        kinds = [kind for kind in LISTED_KINDS if is_class and issubclass(subclass, kind)]
        if len(kinds) != 1:
            names = ", ".join(kind.__name__ for kind in LISTED_KINDS)
            raise InputError(f"agent_classes: {subclass!r} must subclass exactly one of {names}.")
        if kinds[0] in chosen:
            raise InputError(f"agent_classes: give one subclass of {kinds[0].__name__}, not two.")
        chosen[kinds[0]] = subclass
    return {kind: chosen.get(kind, kind) for kind in _ALL_KINDS}


class Registry(Mapping[type, AgentSet]):
    """The city's `agents_by_type`. Asking for one type registers only that type's agents."""

    def __init__(
        self, model: mesa.Model, grid: Grid, classes: dict[type[TableAgent], type[Any]]
    ) -> None:
        self.grid, self.town, self.classes = grid, grid.town, classes
        self._model = model
        self._agents: dict[type[TableAgent], dict[int, Any]] = {kind: {} for kind in _ALL_KINDS}
        self._links: dict[str, tuple[Any, Any]] = {}

    def agent(self, kind: type[Kind], row: int) -> Kind:
        agent_id = int(kind._table(self.town).rows["id"][row])
        if agent_id not in self._agents[kind]:
            subclass = self.classes[kind]
            # Bound to its row first, so that a subclass's __init__ can read its attributes.
            agent = object.__new__(subclass)
            agent._registry, agent._row, agent._id = self, int(row), agent_id
            subclass.__init__(agent, self._model)
            agent.unique_id = agent_id * len(_ALL_KINDS) + _ALL_KINDS.index(kind)
            self._agents[kind][agent_id] = agent
            # Mesa 3.3 counts ids in a class-level table, which would keep the model alive.
            getattr(mesa.Agent, "_ids", {}).pop(self._model, None)
            if kind is Person:  # a view of a resident, not one of the model's actors
                agent.remove()
        return cast(Kind, self._agents[kind][agent_id])

    def household(self, row: int) -> Household:
        return self.agent(Household, row)

    def company(self, row: int) -> Company:
        return self.agent(Company, row)

    def founder(self, row: int) -> Founder:
        return self.agent(Founder, row)

    def people_with(self, link: str, row: int) -> list[Person]:
        """The residents whose `household` or `employer` is this row."""
        if link not in self._links:
            living = self.town.people.living()
            targets = self.town.people.rows[link][living]
            order = np.argsort(targets, kind="stable")
            self._links[link] = targets[order], living[order]
        targets, people = self._links[link]
        first, last = np.searchsorted(targets, np.array([row, row + 1], targets.dtype))
        return [self.agent(Person, person) for person in people[first:last]]

    def tables_changed(self) -> None:
        self._links.clear()

    def release_the_departed(self) -> None:
        """Deregisters each agent whose subject has gone, or has left the role."""
        for kind, agents in self._agents.items():
            if agents:
                current = kind._table(self.town).rows["id"][kind._current_rows(self.town)]
                for agent_id in sorted(agents.keys() - set(current.tolist())):
                    agents.pop(agent_id).remove()

    def current(self, kind: type[Kind]) -> list[Kind]:
        rows = kind._current_rows(self.town)
        in_id_order = rows[np.argsort(kind._table(self.town).rows["id"][rows])]
        return [self.agent(kind, row) for row in in_id_order]

    def __getitem__(self, agent_type: type) -> AgentSet:
        for kind in LISTED_KINDS:
            if agent_type in (kind, self.classes[kind]):
                return AgentSet(self.current(kind), random=self._model.random)
        return self._users_own()[agent_type]

    def _users_own(self) -> dict[type, AgentSet]:
        """Plain Mesa agents that a user has added to the city."""
        registered = self._model._agents_by_type
        return {
            kind: agents for kind, agents in registered.items() if not issubclass(kind, TableAgent)
        }

    def __contains__(self, agent_type: object) -> bool:
        return agent_type in (*LISTED_KINDS, *self)

    def __iter__(self) -> Iterator[type]:
        return iter([*(self.classes[kind] for kind in LISTED_KINDS), *self._users_own()])

    def __len__(self) -> int:
        return len(LISTED_KINDS) + len(self._users_own())
