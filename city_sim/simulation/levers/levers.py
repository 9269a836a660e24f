"""What a rule or a notebook may read and move in a live city. `City` offers all of it."""

import warnings
from collections.abc import Iterable, Mapping
from functools import partial
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from city_sim.agents.acts import paying
from city_sim.agents.space import TownSpace
from city_sim.core.errors import InputError
from city_sim.core.hideable import Hideable
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.names import Rung, Source
from city_sim.core.tables import Ints
from city_sim.scenario.settings_view import Settings
from city_sim.simulation.levers.load_shedding import MOST_PRIORITY, give_priorities, order_rungs
from city_sim.simulation.levers.policy import LivePolicy
from city_sim.simulation.live_state import CityState
from city_sim.simulation.rules.rule import Rule
from city_sim.simulation.schedule import Schedule
from city_sim.simulation.selection import Selection, as_selection, one_for_each, select
from city_sim.state.layouts import Housing
from city_sim.state.world import PARAMETER_TOPICS, stored_values

MOST_DRAW_FACTOR = 1_000
_PARAMS_ARE_FIXED = (
    'Parameters are fixed before the first day. Start from scenario.replace({{"{key}": ...}}).'
)
_HOW_TO_CHANGE = {
    "policy": " Use city.set_policy(...), or set one, as in city.policy.income_tax = 0.3.",
    "params": " Start from scenario.replace(params=...).",
    "treasury_usd": ' Use city.pay("outside", "treasury", usd, purpose).',
    "rules": " Use city.fork(rules=[...]).",
    "space": " Keep a space of your own under another name.",
}


def warn_of_hiding(name: str) -> None:
    text = f"Setting city.{name} changes nothing in the model, and hides the city's own."
    warnings.warn(text + _HOW_TO_CHANGE.get(name, ""), stacklevel=3)


class Levers:
    _state: CityState
    _schedule: Schedule

    def _require_its_turn(self) -> None:
        """Raises unless the city may be changed now: at any time, but not by a decision."""
        raise NotImplementedError

    def _is_between_days(self) -> bool:
        raise NotImplementedError

    def set_policy(self, **changes: Any) -> None:
        raise NotImplementedError

    @Hideable
    def schedule(self) -> Schedule:
        """The steps of a day, a week and a month's close, in order."""
        return self._schedule

    @Hideable
    def rules(self) -> Mapping[str, Rule]:
        """This city's own copy of each rule that is on, by its name."""
        return MappingProxyType(self._state.rules.by_name)

    @Hideable
    def policy(self) -> Settings:
        """The policies in force. `city.policy.income_tax = 0.3` does what `set_policy` does."""
        return LivePolicy(self._state.town, self._is_between_days, self.set_policy)

    @Hideable
    def params(self) -> Settings:
        """The scenario's parameters, by topic, with what a profile has made of them."""
        town = self._state.town
        params, topics = town.setup.params, PARAMETER_TOPICS if town.setup.profile else ()
        values = params | {each: stored_values(town.params, params[each]) for each in topics}
        return Settings(values, "params", _PARAMS_ARE_FIXED)

    @Hideable
    def treasury_usd(self) -> float:
        return int(self._state.town.ledger.treasury.cents) / CENTS_PER_USD

    @Hideable
    def space(self) -> TownSpace:
        """The map, in metres, as a Mesa `ContinuousSpace`."""
        return self._state.space

    def select(self, kind: type | str) -> Selection:
        """All of a kind, as whole columns: `Household`, `Company`, "people" or "buildings"."""
        return select(self._state.frames, kind)

    def pay(
        self, payer: object, payee: object, usd: ArrayLike, purpose: str, *, income: bool = True
    ) -> Any:
        """Pays through the ledger, and returns what moved. What the payer lacks is missed.

        Each side is "treasury", "utility", "outside", an agent, a list of agents or a selection.
        With `income` the payment adds to the payee's income and comes off the payer's; a loan
        would not.
        """
        return self._pay(payer, payee, usd, purpose, income, is_spent=False)

    def _pay_for(self, agent: Any, payee: object, usd: float, purpose: str, income: bool) -> Any:
        """An agent's own payment, which is part of its story."""
        move = partial(self._pay, income=income, is_spent=True)
        return paying.pay_and_tell(agent, payee, usd, purpose, move)

    def _pay(
        self, payer: object, payee: object, usd: Any, purpose: str, income: bool, is_spent: bool
    ) -> Any:
        turn, rules = self._state.agents.turn, self._state.rules
        turn.check()
        rules.check_purpose(purpose)
        paid = rules.payments.pay(payer, payee, usd, purpose, income, is_spent)
        turn.mark_change()
        return paid

    def set_draw(self, buildings: object, factor: ArrayLike) -> None:
        """From now on they draw, and are billed for, this multiple of their usual power.

        A household or a company stands for the whole of its building.
        """
        rows, factors = self._buildings_and_factors(buildings, factor, MOST_DRAW_FACTOR, "factor")
        table = self._state.town.buildings.rows
        if (table["rung"][rows] == Rung.NONE).any():
            raise InputError("Plants and towers draw nothing. Use set_output for them.")
        self._state.rules.billed_draw.note_change(rows, factors)
        self._set("draw_factor", rows, factors)

    def set_output(self, plants: object, share: ArrayLike) -> None:
        """From now on they give or carry this share of their rating. More takes a new plant."""
        rows, shares = self._buildings_and_factors(plants, share, 1, "share")
        if (self._state.town.buildings.rows["source"][rows] == Source.NONE).any():
            raise InputError("Only plants, batteries and towers have an output.")
        self._set("output_factor", rows, shares)

    def set_ladder(self, rungs: Iterable[str]) -> None:
        """From now on "civic", "homes", "shops" and "industry" are served in the order given."""
        self._require_its_turn()
        if order_rungs(self._state.grid, rungs):
            self._state.agents.turn.mark_change()

    def set_priority(self, buildings: object, priority: ArrayLike) -> None:
        """From now on a rung's homes or civic buildings are lit highest first. All start at 0.

        A household stands for its building, which takes the highest that it is given at once.
        """
        rows, priorities = self._buildings_and_numbers(
            buildings, priority, MOST_PRIORITY, "priority"
        )
        if give_priorities(self._state.grid, rows, priorities):
            self._state.agents.turn.mark_change()

    def _set(self, field: str, rows: Ints, values: Any) -> None:
        column = self._state.town.buildings.rows[field]
        if (column[rows] != values).any():  # a new survey is dear, and a daily rule seldom needs it
            column[rows] = values
            self._state.agents.turn.mark_change()
            self._state.grid.buildings_changed()

    def _buildings_and_numbers(
        self, given: object, numbers: ArrayLike, most: float, name: str
    ) -> Any:
        self._require_its_turn()
        town, selection = self._state.town, as_selection(self._state.frames, given)
        if selection is None:
            return np.zeros(0, np.int64), np.zeros(0)
        rows, factors = selection._current_rows(), one_for_each(numbers, len(selection), name, most)
        if selection.kind == "people":
            raise InputError("Give buildings, households or companies, not people.")
        if selection.kind == "companies":
            rows = town.companies.rows["building"][rows]
        elif selection.kind == "households":
            housed = town.households.rows["housing"][rows] == Housing.HOUSED
            rows, factors = town.households.rows["home"][rows[housed]], factors[housed]
        return rows, factors

    def _buildings_and_factors(
        self, given: object, numbers: ArrayLike, most: float, name: str
    ) -> Any:
        town = self._state.town
        rows, factors = self._buildings_and_numbers(given, numbers, most, name)
        by_building = np.empty(len(town.buildings.rows))
        by_building[rows] = factors
        if len(torn := rows[by_building[rows] != factors]):
            raise InputError(
                f"Building {town.buildings.rows['id'][torn[0]]} was given different values at "
                'once. Those who share a building share its value: see their "building" column.'
            )
        return rows, factors
