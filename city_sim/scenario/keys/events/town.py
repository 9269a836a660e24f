"""Events that change the town: its economy, policies, buildings and roads."""

from datetime import date
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from city_sim.core.calendar import add_months
from city_sim.core.names import PRIVATE_LETTERS, SECTOR_NAMES
from city_sim.core.words import in_words
from city_sim.scenario.keys.entries import (
    Amount,
    Building,
    Count,
    Entry,
)
from city_sim.scenario.keys.events.base import Dated, Duration, HowMany, Lasting
from city_sim.scenario.keys.sections import policy_change_model

_Scale = Annotated[float, Field(ge=0, le=10)]

if TYPE_CHECKING:
    PolicyChange = Entry
    PrivateLetter = str
else:
    PolicyChange = policy_change_model()
    PrivateLetter = Literal[PRIVATE_LETTERS]


class Incident(Dated):
    kind: Literal["oil_crisis", "recession", "tech_boom"]
    months: Duration = 12

    @property
    def ends(self) -> date:
        """The first day without it."""
        return add_months(self.on, self.months)


class SetPolicy(Dated):
    kind: Literal["policy"]
    set: PolicyChange

    @property
    def changes(self) -> dict[str, object]:
        return self.set.model_dump(exclude_unset=True)


class Borrow(Dated):
    kind: Literal["bond"]
    amount_usd: Amount


class Build(Dated):
    kind: Literal["build"]
    building: Building
    bond: bool = False


class Demolish(Dated):
    kind: Literal["demolish"]
    building: str  # a kind, or a building's name
    count: HowMany | None = None


class CloseCompanies(Dated):
    kind: Literal["close_companies"]
    sector: PrivateLetter
    jobs: Count


class OutsideDemand(Lasting):
    """Multiplies what customers beyond the town buy from a sector."""

    kind: Literal["outside_demand"]
    sector: PrivateLetter
    scale: _Scale

    @property
    def what(self) -> str:
        return f"Outside demand for sector {self.sector} ({SECTOR_NAMES[self.sector].lower()})"


class OutsideFunding(Lasting):
    """Multiplies the grants or the health insurance that the city gets from outside."""

    kind: Literal["outside_funding"]
    source: Literal["all", "grants", "health_insurance"] = "all"
    scale: _Scale

    @property
    def what(self) -> str:
        return "Outside funding" + ("" if self.source == "all" else f" by {in_words(self.source)}")


class CloseRoad(Lasting):
    kind: Literal["close_road"]
    road: str


class OpenRoad(Dated):
    """Reopens a road, or bridges the river where there was no bridge."""

    kind: Literal["open_road"]
    road: str
