"""What every agent shares: a row in one of the town's tables, and an id that is never reused."""

from collections.abc import Mapping
from contextlib import suppress
from html import escape
from types import FunctionType
from typing import Any, ClassVar, Protocol, TypeVar

import mesa
import numpy as np

from city_sim.agents.acts.turn import Turn
from city_sim.agents.own.overrides import check_setting
from city_sim.agents.place import OWN_POS, Places, buildings_of, centres_m, is_point
from city_sim.agents.stories.history import History
from city_sim.agents.stories.tracer import Tracer
from city_sim.core.errors import InputError
from city_sim.core.hideable import Hideable
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.tables import Ints, Record, Table
from city_sim.energy.grid.grid import Grid
from city_sim.state.town import Town

Kind = TypeVar("Kind", bound="TableAgent")

_NOT_ITS_OWN = {"_registry", "_row", "_id", "model", "unique_id"}
_MOST_LINKS_SHOWN = 6
_SHOWN = (property, Hideable)


def usd(cents: int) -> float:
    return int(cents) / CENTS_PER_USD


class Directory(Protocol):
    """What an agent needs of the `Registry` that made it: the city's state, and other agents."""

    town: Town
    grid: Grid
    tracer: Tracer
    places: Places
    turn: Turn
    rules: Mapping[str, Any]  # those that the city runs, by name

    def agent(self, kind: type[Kind], row: int) -> Kind: ...

    def people_with(self, kind: type[Kind], link: str, row: int) -> list[Kind]: ...


class TableAgent(mesa.Agent):  # type: ignore[misc]
    """An agent whose attributes live in a table. The city makes them; user code does not."""

    _table_name: ClassVar[str]
    _registry: Directory
    _row: int
    _id: int

    def __init__(self, model: mesa.Model, *args: Any, **more: Any) -> None:
        if "_row" not in vars(self):
            raise InputError(
                f"The city makes each {type(self).__name__} itself, as people arrive and companies "
                "open. Give a subclass in agent_classes, or subclass mesa.Agent for a new kind."
            )
        super().__init__(model, *args, **more)

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(getattr(type(self), name, None), (FunctionType, Hideable)):
            check_setting(self, name, value)
        super().__setattr__(name, value)

    @classmethod
    def applies_to(cls, agent: Any) -> bool:  # noqa: ARG003
        """Whether this subclass stands for an agent. It is asked once, when the agent appears."""
        return True

    @classmethod
    def _table(cls, town: Town) -> Table:
        table: Table = getattr(town, cls._table_name)
        return table

    @classmethod
    def _current_rows(cls, town: Town) -> Ints:
        """The rows that have an agent of this kind today."""
        return cls._table(town).living()

    @property
    def id(self) -> int:
        """Its id in the result tables."""
        return self._id

    @property
    def pos(self) -> Any:
        """Metres east and north: the middle of its home or its premises, unless you have set it.

        A homeless household is at its shelter, or else at its last home.
        """
        if (own := vars(self).get(OWN_POS)) is not None:
            return tuple(own) if is_point(own) else own
        self._check_is_here()
        building = buildings_of(self._town, self._table_name, self._row)
        x, y = centres_m(self._town.buildings.rows[building])
        return float(x), float(y)

    @pos.setter
    def pos(self, pos: Any) -> None:
        if pos is None and OWN_POS not in vars(self):  # as in Mesa's __init__
            return
        self.__dict__.pop(OWN_POS, None)
        if pos is not None:  # as a list, which a checkpoint can hold
            self.__dict__[OWN_POS] = [np.asarray(n).item() for n in pos] if is_point(pos) else pos
        self._registry.places.pos_was_set()

    def neighbours(self, metres: float = 200, kind: type | None = None) -> list[Any]:
        """The others whose `pos` is within this distance, nearest first and then by id.

        They are households for a household, companies for a company and residents for a person,
        unless `kind` names another class of agent.
        """
        places = self._registry.places
        kind = places.kinds_of(type(self))[-1] if kind is None else kind
        found = places.near(self.pos, metres, kind)
        if self._table_name == getattr(kind, "_table_name", None):
            with suppress(ValueError):  # it is not in that role
                found.remove(self)
        return found

    def pay(
        self, payee: object, usd: float, purpose: str = "payment", *, income: bool = True
    ) -> float:
        """Pays an agent, "treasury" or "outside" at once, and returns the dollars that moved.

        A person pays from their household's money. What the payer lacks is booked as missed. With
        `income`, it is spending or a bill to the one and income to the other; a loan would not be.
        """
        self._check_is_here()
        paid: float = self.model._pay_for(self, payee, usd, purpose, income)
        return paid

    def _check_is_here(self) -> None:
        self._record  # noqa: B018 - raises if it has gone

    @property
    def _is_here(self) -> bool:
        try:
            self._check_is_here()
        except ReferenceError:
            return False
        return True

    @property
    def _town(self) -> Town:
        return self._registry.town

    @property
    def _record(self) -> Record:
        record = self._table(self._town).rows[self._row]
        if not record["alive"] or record["id"] != self._id:
            raise ReferenceError(f"{self!r} is no longer in the city")
        return record

    def _rule(self, name: str) -> Any:
        """The city's own copy of a built-in rule, for a decision or an act that needs it."""
        rule = self._registry.rules.get(name)
        if rule is None or not rule.enabled:
            raise InputError(f"{self!r} needs the rule {name} for that. Add [rules.{name}].")
        return rule

    @property
    def _own_state(self) -> dict[str, Any]:
        """Whatever a user has set on it."""
        return {name: value for name, value in vars(self).items() if name not in _NOT_ITS_OWN}

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._id}>"

    def _repr_html_(self) -> str:
        kind = type(self)
        names = [name for name in dir(kind) if isinstance(getattr(kind, name), _SHOWN)]
        shown = [name for name in names if name[0] != "_" and not hasattr(mesa.Agent, name)]
        try:
            values = {name: getattr(self, name) for name in shown} | self._own_state
        except ReferenceError as error:
            return f"<p>{escape(str(error))}</p>"
        rows = "".join(
            f"<tr><th>{escape(name)}</th><td>{escape(_shown(value))}</td></tr>"
            for name, value in values.items()
        )
        return f"<table><caption>{escape(repr(self))}</caption>{rows}</table>"


class Followable(TableAgent):
    """An agent with a story."""

    _subject: ClassVar[str]

    def follow(self) -> None:
        """Traces it in full from today. This changes no outcome."""
        self._check_is_here()
        self._registry.tracer.follow_row(self._subject, self._row)

    def history(self) -> History:
        """Its story so far in plain words, even after it has gone."""
        history: History = self.model.history(self._subject, self._id)
        return history


def _shown(value: object) -> str:
    if isinstance(value, list) and len(value) > _MOST_LINKS_SHOWN:
        return f"{value[:_MOST_LINKS_SHOWN]} and {len(value) - _MOST_LINKS_SHOWN:,} more"
    return f"{value:,.2f}" if isinstance(value, float) else str(value)
