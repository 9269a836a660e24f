"""A company in profit is slow to lay off staff whom it may soon need again."""

from typing import Any

import numpy as np

from city_sim.agents.kinds import Company
from city_sim.agents.stories.tracer import COMPANY
from city_sim.core.draws import named_uniforms
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.rule import step
from city_sim.simulation.rules.streams import RandomStream


class StaffHoarding(BuiltInRule):
    """A plan is raised only while layoffs are decided, so those who leave are not replaced."""

    _working = (*BuiltInRule._working, "_plans")
    monthly_layoff_chance: float
    small_surplus_share: float
    patience = RandomStream()

    @step(before="lay_off_and_quit")
    def put_off_layoffs(self, _: Any) -> None:
        """Most companies with a profit and a small surplus of staff keep them for now."""
        companies = self.town.companies.rows
        staff, self._plans = companies["staff"], companies["planned_staff"].copy()
        surplus = staff - self._plans
        waits = (surplus > 0) & (surplus <= np.ceil(staff * self.small_surplus_share))
        rows = np.flatnonzero(waits & (companies["accounts"]["profit_cents"] > 0))
        draws = named_uniforms(self.town.now, self.patience.key, companies["id"][rows])
        rows = rows[draws >= self.monthly_layoff_chance]
        if own := self.agents.overriders(Company, "plans_staff"):  # their plans are meant
            self.agents.tables_changed()
            kinds = [type(self.agents.agent(Company, row)) for row in rows.tolist()]
            rows = rows[np.array([kind not in own for kind in kinds], np.bool_)]
        companies["planned_staff"][rows] = staff[rows]
        for row in rows[self.agents.tracer.places(COMPANY, rows)]:
            text = (
                f"It had {staff[row]:,} staff and planned for {self._plans[row]:,}, but laid "
                "nobody off: it was in profit, and could wait for some to leave."
            )
            self.agents.tracer.note(COMPANY, row, "staff", text)

    @step(after="lay_off_and_quit")
    def go_back_to_plans(self, _: Any) -> None:
        """Each company's plan stands as it made it."""
        self.town.companies.rows["planned_staff"][: len(self._plans)] = self._plans
