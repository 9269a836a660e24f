"""Follows chosen households and companies, and notes what happens to them."""

from bisect import bisect_left, insort
from datetime import date

import numpy as np

from city_sim.agents.stories.households import changes, company_name, portrait
from city_sim.agents.stories.snapshots import Families, Snapshot, snapshots_of
from city_sim.core.draws import Stream, shuffled
from city_sim.core.ids import MARKS, is_named
from city_sim.core.tables import Ints, Table
from city_sim.core.words import percent
from city_sim.state.layouts import BASIS_POINTS, Status
from city_sim.state.town import Town

HOUSEHOLD, COMPANY = "household", "company"


class Tracer:
    def __init__(self, town: Town) -> None:
        self.town = town
        self.followed: dict[str, list[int]] = {HOUSEHOLD: [], COMPANY: []}
        self.notes: list[tuple[date, str, int, str, str]] = []  # since the last month's close
        self._snapshots: dict[int, Snapshot] = {}
        self._families = Families(town)
        self.is_on = False
        self.was_asked = False  # to follow anyone beyond those that the scenario names

    def follow_as_the_scenario_says(self) -> None:
        town, wanted = self.town, self.town.setup.trace
        for subject, chosen in ((HOUSEHOLD, wanted.households), (COMPANY, wanted.companies)):
            sampled = []
            if wanted.sample:
                rows = self._table(subject).living()
                ids = self._table(subject).rows["id"][rows]
                sampled = shuffled(town.now, Stream.TRACING, ids, ids)[: wanted.sample].tolist()
            self.follow(subject, *chosen, *sampled)

    def follow(self, subject: str, *ids: int) -> None:
        self.followed[subject] = sorted({*self.followed[subject], *ids})
        self.is_on = any(self.followed.values())
        self.look_at_households()

    def follow_row(self, subject: str, row: int) -> None:
        """Looks at this one alone, so that following many in turn takes no longer for each."""
        agent_id, followed = self.id_at(subject, row), self.followed[subject]
        if not self.follows(subject, agent_id):
            insort(followed, agent_id)
            self.is_on = self.was_asked = True
        if subject == HOUSEHOLD:
            self._snapshots |= self._look_at(np.array([row]), self._families.of(row), quietly=False)

    def follows(self, subject: str, agent_id: int) -> bool:
        """A scenario may have named it by its serial number."""
        followed = self.followed[subject]
        places = ((bisect_left(followed, name), name) for name in (agent_id, agent_id // MARKS))
        return any(followed[at : at + 1] == [name] for at, name in places)

    def go_on_following(self, followed: dict[str, list[int]]) -> None:
        """For a restored city, whose households have been introduced already."""
        self.followed = {subject: list(ids) for subject, ids in followed.items()}
        self.is_on = any(self.followed.values())
        self.look_at_households(quietly=True)

    def _table(self, subject: str) -> Table:
        return self.town.households if subject == HOUSEHOLD else self.town.companies

    def rows(self, subject: str) -> Ints:
        """Those followed that are in the city now."""
        if not self.followed[subject]:
            return np.zeros(0, np.int64)
        rows = self._table(subject).rows
        return np.flatnonzero(rows["alive"] & is_named(rows["id"], self.followed[subject]))

    def places(self, subject: str, rows: Ints) -> Ints:
        """Where among these rows the followed ones are."""
        if not self.followed[subject]:
            return np.zeros(0, np.int64)
        return np.flatnonzero(np.isin(rows, self.rows(subject)))

    def id_at(self, subject: str, row: int) -> int:
        return int(self._table(subject).rows["id"][row])

    def note(self, subject: str, row: int, topic: str, text: str) -> None:
        self.notes.append((self.town.today, subject, self.id_at(subject, row), topic, text))

    def look_after_events(self) -> None:
        """On a day with events, notes how each followed household has changed."""
        if self.town.today in self.town.setup.events_by_day:
            self.look_at_households()

    def look_at_pay(self) -> None:
        """On payday, notes each member of a followed household who was not paid in full."""
        if not self.followed[HOUSEHOLD]:
            return
        people = self.town.people.rows
        unpaid = people[people["alive"] & (people["unpaid_basis_points"] > 0)]
        unpaid = unpaid[unpaid["status"] == Status.EMPLOYED]
        for person in unpaid[np.isin(unpaid["household"], self.rows(HOUSEHOLD))]:
            share = 1 - person.unpaid_basis_points / BASIS_POINTS
            text = (
                f"Person {person.id} was paid {percent(share, 0) if share else 'none'} of the "
                f"month's wage by {company_name(self.town, person.employer)}."
            )
            self.note(HOUSEHOLD, person.household, "work", text)

    def look_at_households(self, quietly: bool = False) -> None:
        """Notes how each followed household differs from when it was last seen."""
        if not self.followed[HOUSEHOLD]:
            return
        rows, people = self.rows(HOUSEHOLD), self.town.people.rows
        members = np.flatnonzero(people["alive"] & np.isin(people["household"], rows))
        members = members[np.argsort(people["household"][members], kind="stable")]
        self._snapshots = self._look_at(rows, members, quietly)

    def _look_at(self, rows: Ints, members: Ints, quietly: bool) -> dict[int, Snapshot]:
        """`members` are these households' people, each one's together and in the same order."""
        people, snapshots = self.town.people.rows, {}
        for row, household_id, own, now in snapshots_of(self.town, rows, members):
            before, snapshots[household_id] = self._snapshots.get(household_id), now
            if quietly or before == now:
                continue
            household, family = self.town.households.rows[row], people[members[own]]
            if before is None:
                self.note(HOUSEHOLD, row, "start", portrait(self.town, household, family))
                continue
            for topic, text in changes(self.town, household, family, before, now):
                self.note(HOUSEHOLD, row, topic, text)
        return snapshots
