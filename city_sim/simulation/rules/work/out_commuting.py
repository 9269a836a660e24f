"""Job seekers take work outside the town. `setup.ties` makes the first commuters."""

from typing import Any

from city_sim.economy.labour import outside_jobs
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.rule import step
from city_sim.simulation.rules.streams import RandomStream
from city_sim.state.census import count_labour_force


class OutCommuting(BuiltInRule):
    """The job market nearby stays as the town's own was on the first morning."""

    _is_fixed = True
    luck = RandomStream()

    def start(self, _: Any) -> None:
        """The more who commute already, the sooner a seeker looks outside."""
        people = self.town.people.rows
        force = count_labour_force(people)
        self._least_width = force.outside / max(1, force.outside + force.in_town)
        searching = outside_jobs.total_search_width(
            people, self._least_width, self.params, self.town.world
        )
        self._commuters_per_seeker = float(force.outside / searching) if searching else 0.0
        self._unemployment_nearby = self._unemployment = force.unemployment_rate

    def _loss_chance(self) -> float:
        """Jobs nearby are as much safer or riskier as a profile has made the town's own."""
        usual = self.town.setup.params["labour"]["monthly_dismissal_chance"]
        pace = self.town.params.monthly_dismissal_chance / usual if usual else 1.0
        return float(self.params.monthly_job_loss_chance * pace)

    def _chance(self) -> float:
        """Usually it replaces the commuters who stop. It rises with the share of seekers whom a
        market like that nearby would have employed."""
        stopping = self._loss_chance() + self.params.monthly_other_exit_share
        usual = stopping * self._commuters_per_seeker
        rate = self._unemployment
        slack = 1 - self._unemployment_nearby / rate if rate else 0.0
        if slack > 0:
            slack = max(0.0, 1 - (1 - slack) * (1 + self.params.slack_margin))
        rise = max(usual, self.params.monthly_chance_when_slack - usual)
        return float(max(0.0, usual + rise * slack))

    @step(after="lay_off_and_quit")
    def find_and_lose_outside_jobs(self, _: Any) -> None:
        """Some outside jobs end, and some seekers take one: the more so, the scarcer work is."""
        town, chances = self.town, (self._chance(), self._least_width, self._loss_chance())
        outside_jobs.find_and_lose_outside_jobs(
            town.people.rows, *chances, self.params, self.luck.key, town.spells, town.world
        )

    @step(before="check_the_books")
    def note_unemployment(self, _: Any) -> None:
        """Seekers go by the last month's closing rate, which counts that month's newcomers."""
        self._unemployment = count_labour_force(self.town.people.rows).unemployment_rate
