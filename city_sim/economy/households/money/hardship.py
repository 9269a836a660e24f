"""What a household does when it cannot cover its basics."""

import numpy as np

from city_sim.core.kernel import kernel
from city_sim.core.prefetch import read_ahead
from city_sim.core.tables import Ints, Rows
from city_sim.state.layouts import Status
from city_sim.state.residents import start_looking
from city_sim.state.town import Town


def seek_work_in_hardship(town: Town) -> None:
    """In a household that went short, adults at home start to look for work."""
    town.in_hardship = _adults_in_hardship(town.people.rows, town.households.rows, town.day + 1)


@kernel
def _adults_in_hardship(people: Rows, households: Rows, tomorrow: int) -> Ints:
    adults, count = np.empty(len(people), np.int64), 0
    for row in range(len(people)):
        person = people[row]
        read_ahead(person)
        read_ahead(households[person.household])
        went_short = households[person.household].went_short
        if went_short and person.alive and person.status != Status.CHILD:
            if person.status == Status.AT_HOME or person.status == Status.CARING:
                start_looking(person, tomorrow)
            adults[count] = row
            count += 1
    return adults[:count].copy()
