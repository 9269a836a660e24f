"""Counts who is in each household."""

from city_sim.core.kernel import kernel
from city_sim.core.prefetch import read_ahead
from city_sim.core.tables import Rows
from city_sim.economy.labour.jobs import is_jobless
from city_sim.state.layouts import Status
from city_sim.state.town import Town


def count_household_members(town: Town) -> None:
    """Counts each household's members afresh, and the town's job seekers."""
    town.world.markets.seekers = _count_household_members(
        town.people.rows, town.households.rows, town.day
    )


@kernel
def _count_household_members(people: Rows, households: Rows, today: int) -> int:
    """Returns how many are looking for work."""
    seekers = 0
    for household in households:
        read_ahead(household)
        household.adults = household.children = household.drivers = household.workers = 0
        household.owners = household.commuters = household.longest_spell_days = 0
    for person in people:
        read_ahead(person)
        if person.alive:
            household, adult = households[person.household], person.status != Status.CHILD
            household.children += not adult
            household.adults += adult
            household.drivers += adult & person.drives
            commutes = person.status == Status.WORKS_OUTSIDE
            household.workers += (person.employer >= 0) | commutes
            household.commuters += commutes
            household.owners += person.status == Status.OWNER
            if is_jobless(person):
                spell = today - person.jobless_since
                household.longest_spell_days = max(household.longest_spell_days, spell)
                seekers += person.status == Status.SEEKING
    return seekers
