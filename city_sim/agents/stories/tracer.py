"""Follows chosen households and companies, and notes what happens to them."""

from bisect import bisect_left, insort
from collections.abc import Iterator
from datetime import date

import numpy as np

from city_sim.agents.stories.glimpses import Families, Glimpse, glimpses_of
from city_sim.core.draws import Stream, shuffled
from city_sim.core.ids import MARKS, is_named
from city_sim.core.names import SECTOR_NAMES, Sector, label
from city_sim.core.tables import NO_ROW, Ints, Record, Table
from city_sim.core.words import counted, dollars, percent
from city_sim.economy.labour.jobs import benefit_cents, draws_benefit, earns_wage
from city_sim.state.layouts import BASIS_POINTS, FULL_TIME, Housing, JobEnd, Status
from city_sim.state.residents import age_of
from city_sim.state.town import Town

HOUSEHOLD, COMPANY = "household", "company"

_STATUS = {
    Status.CHILD: "is a child",
    Status.AT_HOME: "is not looking for work",
    Status.SEEKING: "is looking for work",
    Status.DISCOURAGED: "has given up looking for work",
    Status.RETIRED: "is retired",
    Status.RETIRED_EARLY: "is in early retirement",
    Status.ON_DISABILITY: "is on disability benefit",
    Status.CARING: "is caring for someone, and not looking for work",
}
_JOB_END = {
    JobEnd.QUIT: "quit {} for reasons of their own",
    JobEnd.PAY_TOO_LOW: "quit {}: the take-home pay was too low to be worth it",
    JobEnd.OWN_COMPANY_CLOSED: "is out of work: their own {} closed",
    JobEnd.LAID_OFF: "was laid off by {}, which planned for fewer staff",
    JobEnd.DISMISSED: "was dismissed by {}",
    JobEnd.COULD_NOT_GET_THERE: "lost their job at {} after months of being unable to get there",
    JobEnd.COMPANY_CLOSED: "lost their job when {} closed",
}


def _has_stopped_work(person: Record) -> bool:
    return bool(person.status == Status.RETIRED or person.job_end == JobEnd.STOPPED_WORKING)


def week_of(person: Record) -> str:
    share = person.hours_percent / FULL_TIME
    return "a full week" if share == 1 else f"{percent(share, 0)} of a full week"


class Tracer:
    def __init__(self, town: Town) -> None:
        self.town = town
        self.followed: dict[str, list[int]] = {HOUSEHOLD: [], COMPANY: []}
        self.notes: list[tuple[date, str, int, str, str]] = []  # since the last month's close
        self._glimpses: dict[int, Glimpse] = {}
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
        agent_id, followed = int(self._table(subject).rows["id"][row]), self.followed[subject]
        if not self.follows(subject, agent_id):
            insort(followed, agent_id)
            self.is_on = self.was_asked = True
        if subject == HOUSEHOLD:
            self._glimpses |= self._look_at(np.array([row]), self._families.of(row), quietly=False)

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
        rows = self._table(subject).rows
        return np.flatnonzero(rows["alive"] & is_named(rows["id"], self.followed[subject]))

    def places(self, subject: str, rows: Ints) -> Ints:
        """Where among these rows the followed ones are."""
        if not self.followed[subject]:
            return np.zeros(0, np.int64)
        return np.flatnonzero(np.isin(rows, self.rows(subject)))

    def note(self, subject: str, row: int, topic: str, text: str) -> None:
        agent_id = int(self._table(subject).rows["id"][row])
        self.notes.append((self.town.today, subject, agent_id, topic, text))

    def company_name(self, row: int) -> str:
        company = self.town.companies.rows[row]
        return f"company {company.id} ({SECTOR_NAMES[Sector(company.sector).name].lower()})"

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
                f"month's wage by {self.company_name(person.employer)}."
            )
            self.note(HOUSEHOLD, person.household, "work", text)

    def look_at_households(self, quietly: bool = False) -> None:
        """Notes how each followed household differs from when it was last seen."""
        if not self.followed[HOUSEHOLD]:
            return
        rows, people = self.rows(HOUSEHOLD), self.town.people.rows
        members = np.flatnonzero(people["alive"] & np.isin(people["household"], rows))
        members = members[np.argsort(people["household"][members], kind="stable")]
        self._glimpses = self._look_at(rows, members, quietly)

    def _look_at(self, rows: Ints, members: Ints, quietly: bool) -> dict[int, Glimpse]:
        """`members` are these households' people, each one's together and in the same order."""
        people, glimpses = self.town.people.rows, {}
        for row, household_id, own, now in glimpses_of(self.town, rows, members):
            before, glimpses[household_id] = self._glimpses.get(household_id), now
            if quietly or before == now:
                continue
            household = self.town.households.rows[row]
            if before is None:
                self.note(HOUSEHOLD, row, "start", self._portrait(household, people[members[own]]))
                continue
            if before.home != now.home:
                self.note(HOUSEHOLD, row, "home", self._move(household, before))
            elif before.tenure != now.tenure:
                self.note(HOUSEHOLD, row, "home", self._change_of_tenure(household, before))
            for topic, text in self._changes(people[members[own]], before, now):
                self.note(HOUSEHOLD, row, topic, text)
        return glimpses

    def _portrait(self, household: Record, members: Record) -> str:
        savings = household.cash.cents + household.nest_egg.cents
        return " ".join(
            [
                f"A household of {len(members)} {self._whereabouts(household)}.",
                f"Its usual income is {dollars(household.usual_income_cents)} a month, and its "
                f"savings are {dollars(savings)}.",
                *(
                    f"Person {person.id}, aged {int(age_of(person, self.town.now))}, "
                    f"{self._occupation(person)}."
                    for person in members
                ),
            ]
        )

    def _occupation(self, person: Record) -> str:
        works = "works" if person.hours_percent == FULL_TIME else "works part-time"
        if person.status == Status.EMPLOYED:
            employer = self.company_name(person.employer)
            return f"{works} at {employer} for {dollars(person.wage_cents)}"
        if person.status == Status.WORKS_OUTSIDE:
            return f"{works} outside town for {dollars(person.wage_cents)}"
        if person.status == Status.OWNER:
            return f"runs {self.company_name(person.employer)}"
        return _STATUS[person.status]

    def _whereabouts(self, household: Record) -> str:
        setup, home = self.town.setup, self.town.buildings.rows[household.home]
        if household.housing != Housing.HOUSED:
            return f"has no home, and is {label(Housing(household.housing)).replace('_', ' ')}"
        kind = list(setup.blueprints)[home.kind].replace("_", " ")
        return (
            f"lives in building {home.id} ({kind}, district "
            f"{setup.streets.district_name(int(home.district))}), {self._terms(household)}"
        )

    def _terms(self, household: Record) -> str:
        if not household.owns_home:
            return f"at a rent of {dollars(household.rent_cents)}"
        if not household.mortgage_cents:
            return "in a home that it owns outright"
        return f"in a home that it owns, on a mortgage of {dollars(household.mortgage_cents)}"

    def _change_of_tenure(self, household: Record, before: Glimpse) -> str:
        if not household.owns_home:  # it rents another home in the same building
            return self._move(household, before)
        if before.tenure[0]:
            return "It paid off its mortgage."
        return f"It bought its home, on a mortgage of {dollars(household.mortgage_cents)} a month."

    def _move(self, household: Record, before: Glimpse) -> str:
        old_home, why = self.town.buildings.rows[before.home[0]], ""
        if before.home[1] == Housing.HOUSED:
            if not old_home.alive:
                why = "Its home was demolished. "
            elif before.tenure[0] and household.housing != Housing.HOUSED:
                why = "It lost the home that it owned to foreclosure. "
            elif before.tenure[0]:
                behind = ", having fallen behind with its bills" if before.in_arrears else ""
                why = f"It gave up the home that it owned{behind}. "
            elif household.housing != Housing.HOUSED:
                why = "It was evicted for unpaid rent. "
            else:
                why = "It moved, to a home that better suits its class or its purse. "
        return f"{why}It now {self._whereabouts(household)}."

    def _changes(self, members: Record, before: Glimpse, now: Glimpse) -> Iterator[tuple[str, str]]:
        people = self.town.people.rows
        for gone in before.members.keys() - now.members.keys():
            lives = (people["alive"] & (people["id"] == gone)).any()
            yield "family", f"Person {gone} {'left home' if lives else 'died'}."
        for person in members:
            was, name = before.members.get(int(person.id)), f"Person {person.id}"
            if was is None:
                yield "family", f"{name} was born."
            elif was[1] and person.employer == NO_ROW and not _has_stopped_work(person):
                text = _JOB_END[person.job_end].format(f"company {was[1]}")
                yield "work", f"{name} {text}. {self._claim(person)}"
            elif was[0] == Status.WORKS_OUTSIDE and person.status == Status.SEEKING:
                yield "work", f"{name} lost their job outside town. {self._claim(person)}"
            elif was[0] != person.status and person.status != Status.EMPLOYED:
                # A hire is told with its offer.
                yield "work", f"{name} {self._occupation(person)} now."
            elif was[3] != person.hours_percent and earns_wage(person):
                wage = dollars(person.wage_cents)
                yield "work", f"{name} works {week_of(person)} now, for {wage} a month."

    def _claim(self, person: Record) -> str:
        if not draws_benefit(person, self.town.world):
            return "They get no benefit."
        months = counted(int(person.benefit_payments_left), "month")
        return f"They get {dollars(benefit_cents(person, self.town.world))} for up to {months}."
