"""A household, and how it differs from its last snapshot, in words."""

from collections.abc import Iterator

from city_sim.agents.stories.snapshots import Snapshot
from city_sim.core.names import SECTOR_NAMES, Sector, label
from city_sim.core.tables import NO_ROW, Record, Rows
from city_sim.core.words import counted, dollars, in_words, percent
from city_sim.economy.labour.jobs import benefit_cents, draws_benefit, earns_wage
from city_sim.state.layouts import FULL_TIME, Housing, JobEnd, Status
from city_sim.state.residents import age_of
from city_sim.state.town import Town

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


def company_name(town: Town, row: int) -> str:
    company = town.companies.rows[row]
    return f"company {company.id} ({SECTOR_NAMES[Sector(company.sector).name].lower()})"


def portrait(town: Town, household: Record, members: Rows) -> str:
    savings = household.cash.cents + household.nest_egg.cents
    return " ".join(
        [
            f"A household of {len(members)} {_whereabouts(town, household)}.",
            f"Its usual income is {dollars(household.usual_income_cents)} a month, and its "
            f"savings are {dollars(savings)}.",
            *(
                f"Person {person.id}, aged {int(age_of(person, town.now))}, "
                f"{_occupation(town, person)}."
                for person in members
            ),
        ]
    )


def changes(
    town: Town, household: Record, members: Rows, before: Snapshot, now: Snapshot
) -> Iterator[tuple[str, str]]:
    """A topic and a text for each."""
    if (before.home, before.housing) != (now.home, now.housing):
        yield "home", _move(town, household, before)
    elif (before.owns_home, before.has_mortgage) != (now.owns_home, now.has_mortgage):
        yield "home", _change_of_tenure(town, household, before)
    yield from _of_members(town, members, before, now)


def _occupation(town: Town, person: Record) -> str:
    works = "works" if person.hours_percent == FULL_TIME else "works part-time"
    if person.status == Status.EMPLOYED:
        employer = company_name(town, person.employer)
        return f"{works} at {employer} for {dollars(person.wage_cents)}"
    if person.status == Status.WORKS_OUTSIDE:
        return f"{works} outside town for {dollars(person.wage_cents)}"
    if person.status == Status.OWNER:
        return f"runs {company_name(town, person.employer)}"
    return _STATUS[person.status]


def _whereabouts(town: Town, household: Record) -> str:
    setup, home = town.setup, town.buildings.rows[household.home]
    if household.housing != Housing.HOUSED:
        return f"has no home, and is {in_words(label(Housing(household.housing)))}"
    kind = in_words(list(setup.blueprints)[home.kind])
    return (
        f"lives in building {home.id} ({kind}, district "
        f"{setup.streets.district_name(int(home.district))}), {_terms(household)}"
    )


def _terms(household: Record) -> str:
    if not household.owns_home:
        return f"at a rent of {dollars(household.rent_cents)}"
    if not household.mortgage_cents:
        return "in a home that it owns outright"
    return f"in a home that it owns, on a mortgage of {dollars(household.mortgage_cents)}"


def _change_of_tenure(town: Town, household: Record, before: Snapshot) -> str:
    if not household.owns_home:  # it rents another home in the same building
        return _move(town, household, before)
    if before.owns_home:
        return "It paid off its mortgage."
    return f"It bought its home, on a mortgage of {dollars(household.mortgage_cents)} a month."


def _move(town: Town, household: Record, before: Snapshot) -> str:
    old_home, why = town.buildings.rows[before.home], ""
    if before.housing == Housing.HOUSED:
        if not old_home.alive:
            why = "Its home was demolished. "
        elif before.owns_home and household.housing != Housing.HOUSED:
            why = "It lost the home that it owned to foreclosure. "
        elif before.owns_home:
            behind = ", having fallen behind with its bills" if before.in_arrears else ""
            why = f"It gave up the home that it owned{behind}. "
        elif household.housing != Housing.HOUSED:
            why = "It was evicted for unpaid rent. "
        else:
            why = "It moved, to a home that better suits its class or its purse. "
    return f"{why}It now {_whereabouts(town, household)}."


def _of_members(
    town: Town, members: Rows, before: Snapshot, now: Snapshot
) -> Iterator[tuple[str, str]]:
    people = town.people.rows
    for gone in before.members.keys() - now.members.keys():
        lives = (people["alive"] & (people["id"] == gone)).any()
        yield "family", f"Person {gone} {'left home' if lives else 'died'}."
    for person in members:
        was, name = before.members.get(int(person.id)), f"Person {person.id}"
        if was is None:
            yield "family", f"{name} was born."
            continue
        status, employer_id, _, hours_percent = was
        if employer_id and person.employer == NO_ROW and not _has_stopped_work(person):
            text = _JOB_END[person.job_end].format(f"company {employer_id}")
            yield "work", f"{name} {text}. {_claim(town, person)}"
        elif status == Status.WORKS_OUTSIDE and person.status == Status.SEEKING:
            yield "work", f"{name} lost their job outside town. {_claim(town, person)}"
        elif status != person.status and person.status != Status.EMPLOYED:
            # A hire is told with its offer.
            yield "work", f"{name} {_occupation(town, person)} now."
        elif hours_percent != person.hours_percent and earns_wage(person):
            wage = dollars(person.wage_cents)
            yield "work", f"{name} works {week_of(person)} now, for {wage} a month."


def _claim(town: Town, person: Record) -> str:
    if not draws_benefit(person, town.world):
        return "They get no benefit."
    months = counted(int(person.benefit_payments_left), "month")
    return f"They get {dollars(benefit_cents(person, town.world))} for up to {months}."
