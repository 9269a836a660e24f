"""A rule's own chance. A draw is a hash, so it moves no other rule's and needs no state."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from city_sim.agents.base import TableAgent
from city_sim.core.draws import named_uniforms
from city_sim.core.errors import whole_number
from city_sim.results.frames import Frames
from city_sim.simulation.rules.rule import RulePart
from city_sim.simulation.selection import as_selection, one_for_each

_MOST_DRAWS_A_DAY = 2**31


class RandomStream(RulePart):
    """`lottery = RandomStream()`. A draw depends on the seed, the date, the stream and the agent.

    With no agent it is one draw for the whole city. `draw` tells apart several on the same day.
    """

    def uniform(self, agents: object = None, draw: int = 0) -> Any:  # noqa: ARG002
        """A number between 0 and 1 for an agent, or an array of them for a selection."""
        raise TypeError(f"The stream {self.name} draws only in a rule that a city is running.")

    @property
    def key(self) -> int:
        """For a built-in rule's kernel to give to `core.draws.named_uniform`."""
        return _key(f"{self._rule_name} {self.name}")

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self._rule_name = name, owner.__name__

    def happens(self, chance: ArrayLike, agents: object = None, draw: int = 0) -> Any:
        """True with this chance."""
        draws = self.uniform(agents, draw)
        struck = draws < one_for_each(chance, np.size(draws), "chance", most=1)
        return struck if np.ndim(draws) else bool(struck[0])


class CityStream(RandomStream):
    def __init__(self, stream: RandomStream, rule_name: str, frames: Frames) -> None:
        self.name, self._rule_name, self._frames = stream.name, rule_name, frames

    def uniform(self, agents: object = None, draw: int = 0) -> Any:
        whole_number("draw", draw, 0, _MOST_DRAWS_A_DAY)
        selection = None if agents is None else as_selection(self._frames, agents)
        if selection is None:
            kind, ids = "city", np.zeros(int(agents is None), np.int64)
        else:
            kind, ids = selection.kind, selection.ids
        key = _key(f"{self._rule_name} {self.name} {kind} {draw}")
        draws = named_uniforms(self._frames._town.now, key, np.array(ids, np.int64))
        return draws.item() if agents is None or isinstance(agents, TableAgent) else draws


def _key(words: str) -> int:
    return int.from_bytes(hashlib.blake2b(words.encode(), digest_size=6).digest())
