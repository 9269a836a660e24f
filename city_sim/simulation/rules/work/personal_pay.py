"""People differ in pay. `setup.first_pay` gives the first workers theirs."""

from typing import Any

from city_sim.economy.labour import personal_pay
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.rule import step


class PersonalPay(BuiltInRule):
    """It sets the factors by which hiring, payroll and output tell one worker from another."""

    _is_fixed = True

    @step(before="check_the_books")
    def review_pay(self, _: Any) -> None:
        """Employers reset their rates, a twelfth of workers are reviewed, and seekers ask less."""
        town, luck = self.town, self.town.lifelong
        companies = town.companies.rows
        personal_pay.review_employers(companies, self.params, town.world)
        personal_pay.review_people(town.people.rows, companies, self.params, luck, town.world)
