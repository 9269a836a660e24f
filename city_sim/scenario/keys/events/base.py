"""What events share: a date, and perhaps a length."""

from datetime import date, timedelta
from typing import Annotated

from pydantic import Field

from city_sim.core.calendar import add_months
from city_sim.scenario.keys.entries import (
    LONGEST_RUN_MONTHS,
    WHOLE,
    Entry,
)

Day = Annotated[date, Field(ge=date(1900, 1, 1), le=date(2999, 12, 31))]
Duration = Annotated[int, Field(ge=1, le=LONGEST_RUN_MONTHS), WHOLE]
HowMany = Annotated[int, Field(ge=1, le=1_000_000), WHOLE]


class Dated(Entry):
    on: Day


class Lasting(Dated):
    days: Annotated[int, Field(ge=1, le=100_000), WHOLE] | None = None
    months: Duration | None = None

    @property
    def ends(self) -> date:
        """The first day back in service; `date.max` if no length is given."""
        if self.days is None and self.months is None:
            return date.max
        return add_months(self.on, self.months or 0) + timedelta(self.days or 0)
