"""What the tracer remembers of a household, to tell what has changed when it looks again."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from city_sim.core.tables import NO_ROW, Ints
from city_sim.state.town import Town


class Snapshot(NamedTuple):
    """A household as it was last seen."""

    home: int  # the building's row
    housing: int
    owns_home: bool
    has_mortgage: bool
    in_arrears: bool
    members: dict[int, tuple[int, int, int, int]]  # by id: status, employer's id, day hired, hours


def snapshots_of(
    town: Town, rows: Ints, members: Ints
) -> Iterator[tuple[int, int, slice, Snapshot]]:
    """Each household's row, id, part of `members` and snapshot. Whole columns are far quicker."""
    people = town.people.rows[members]
    employers, at_work = np.zeros(len(people), np.int64), people["employer"] != NO_ROW
    employers[at_work] = town.companies.rows["id"][people["employer"][at_work]]
    jobs = people["status"], employers, people["hired_on"], people["hours_percent"]
    work = zip(*(column.tolist() for column in jobs), strict=True)
    by_id = list(zip(people["id"].tolist(), work, strict=True))
    ends = np.searchsorted(people["household"], rows, side="right").tolist()
    fields = ("id", "home", "housing", "owns_home", "mortgage_cents", "arrears_cents")
    columns = (town.households.rows[name][rows].tolist() for name in fields)
    start = 0
    for row, end, household_id, home, housing, owns, mortgage, arrears in zip(
        rows.tolist(), ends, *columns, strict=True
    ):
        own, start = slice(start, end), end
        seen = Snapshot(home, housing, owns, mortgage > 0, arrears > 0, dict(by_id[own]))
        yield row, household_id, own, seen


class Families:
    """Finds one household's people without a pass over everyone."""

    def __init__(self, town: Town) -> None:
        self._town, self._sorted_at = town, (0, 0)

    def of(self, row: int) -> Ints:
        town, people = self._town, self._town.people.rows
        # Nobody joins a household unless they, or it, are new.
        if self._sorted_at != (made := (town.people.next_id, town.households.next_id)):
            self._people = np.argsort(people["household"], kind="stable")
            self._homes, self._sorted_at = people["household"][self._people], made
        first, last = np.searchsorted(self._homes, np.array([row, row + 1], self._homes.dtype))
        members = self._people[first:last]
        return members[np.flatnonzero(people["alive"][members])]
