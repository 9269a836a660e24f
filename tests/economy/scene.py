"""One company, one of its workers and their household, to try a single rule on."""

from types import SimpleNamespace

import numpy as np

from city_sim.core.ledger import Purpose, pay
from city_sim.core.names import Sector
from city_sim.state.layouts import Status
from tests.helpers import town

USD = 100


def scene(letter="G", residents=2_000, **overrides):
    made = town(residents, **overrides)._town
    companies, people = made.companies.rows, made.people.rows
    row = np.flatnonzero((companies["sector"] == Sector[letter]) & (companies["staff"] > 3))[0]
    person = people[
        np.flatnonzero((people["employer"] == row) & (people["status"] == Status.EMPLOYED))[0]
    ]
    company, household = companies[row], made.households.rows[person.household]
    company.knack = company.productivity = 1.0
    person.hired_on, person.altruist = made.day - 1_000, False
    return SimpleNamespace(
        town=made,
        world=made.world,
        params=made.params,
        company=company,
        row=row,
        site=made.buildings.rows[company.building],
        person=person,
        household=household,
        home=made.buildings.rows[household.home],
    )


def set_balance(here, account, usd):
    ledger, change = here.town.ledger, round(usd * USD) - account.cents
    parties = (ledger.outside, account) if change > 0 else (account, ledger.outside)
    pay(ledger, *parties, Purpose.STARTING_MONEY, abs(change))


def share_of_draws(record, rule, count=4_000):
    """How often a rule that draws by id says yes."""
    answers = []
    for record.id in range(1, count + 1):
        answers.append(bool(rule()))
    return np.mean(answers)
