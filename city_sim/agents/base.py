"""What every agent shares: a row in one of the town's tables, and an id that is never reused."""

from typing import TYPE_CHECKING, ClassVar

import mesa

from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.tables import Ints, Record, Table
from city_sim.town.town import Town

if TYPE_CHECKING:
    from city_sim.agents.registry import Registry


def usd(cents: int) -> float:
    return int(cents) / CENTS_PER_USD


class TableAgent(mesa.Agent):  # type: ignore[misc]
    """An agent whose attributes live in a table. The city makes them; user code does not."""

    _table_name: ClassVar[str]
    _registry: "Registry"
    _row: int
    _id: int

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
    def _town(self) -> Town:
        return self._registry.town

    @property
    def _record(self) -> Record:
        record = self._table(self._town).rows[self._row]
        if not record["alive"] or record["id"] != self._id:
            raise ReferenceError(f"{self!r} is no longer in the city")
        return record

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._id}>"
