"""Some work short weeks. `setup.first_pay` gives the first workers theirs."""

from typing import Any

from city_sim.economy.labour.part_time import review_hours
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.rule import step


class PartTimeWork(BuiltInRule):
    """Output, pay, the minimum wage and the unemployment benefit all go by a person's hours."""

    _is_fixed = True
    share_by_age: dict[str, float]

    @step(before="check_the_books")
    def review_hours(self, _: Any) -> None:
        """Seekers, and a twelfth of workers, choose the hours that suit their age."""
        review_hours(self.town, self.share_by_age, self.params)
