"""Puts the decisions of followed agents into words, with the numbers that each rested on."""

import numpy as np

from city_sim.agents.stories.households import company_name, week_of
from city_sim.agents.stories.tracer import COMPANY, HOUSEHOLD, Tracer
from city_sim.core.calendar import DAYS_PER_MONTH, DAYS_PER_WEEK
from city_sim.core.names import SECTOR_NAMES, Sector
from city_sim.core.tables import Flags, Ints, Record, Rows
from city_sim.core.words import counted, dollars
from city_sim.economy.companies import accounts, ventures
from city_sim.economy.companies.earnings import offer_wage_cents
from city_sim.economy.companies.founding import Fate
from city_sim.economy.companies.premises import premises_rent_cents
from city_sim.economy.households.migration import Leaving, reason_to_leave
from city_sim.economy.labour import seekers
from city_sim.economy.labour.jobs import earns_wage
from city_sim.economy.labour.seekers import Answer
from city_sim.state.layouts import FULL_TIME

OWN_RULE = "its subclass decided so, against the built-in rule"
_ANSWERS = {
    Answer.PAYS_ENOUGH: "it met the {asking} that they were holding out for",
    Answer.A_RISE: "it was enough of a rise on {asking}",
    Answer.A_CALLING: "such work is their calling",
    Answer.RISE_TOO_SMALL: "it was not enough of a rise on {asking}",
    Answer.BELOW_ASKING: "they were holding out for {asking}",
    Answer.TOO_LITTLE_TO_LIVE_ON: "after tax it was too little to live on",
    Answer.PREFERS_SUPPORT: "it was too near what they get without working",
}
_FATES = {
    Fate.OPENED: "founded company {company}",
    Fate.ABANDONED: "let it go: that was less than they would settle for",
    Fate.OVER_THE_CAP: "was held back: those drawn first used up the cap on new companies",
    Fate.SITE_TAKEN: "was held back: someone else took the premises",
    Fate.NO_BACKERS: "was held back: investors would not back the idea",
    Fate.NO_POWER: "was held back: January's supply had no room for it",
}
_LEAVING = {
    Leaving.STAYS: OWN_RULE,
    Leaving.OWN_REASONS: "it had reasons of its own",
    Leaving.NO_WORK: "a member had been out of work for {spell}",
    Leaving.UNPAID_BILLS: "it could not pay its way",
    Leaving.NO_SUITABLE_HOME: "it had found no home to suit it in {unsettled}",
}


def note_shortlists(tracer: Tracer, applications: Rows) -> None:
    if not tracer.is_on:
        return
    for row in np.intersect1d(applications["company"], tracer.rows(COMPANY)):
        pile = applications[applications["company"] == row]
        company = tracer.town.companies.rows[row]
        wage = _wage_text(tracer, company, pile[0].posted_cents)
        tracer.note(COMPANY, row, "offer", f"{wage} {_ranking_text(tracer, company, pile)}")


def _wage_text(tracer: Tracer, company: Record, wage_cents: int) -> str:
    usual, why = offer_wage_cents(company, tracer.town.world), "the usual wage"
    if wage_cents != company.wage_offer_cents:
        why = OWN_RULE
    elif wage_cents > usual:
        empty = counted(int(tracer.town.day - company.empty_since), "day")
        why = f"raised from {dollars(usual)} after {empty} without a hire"
    return (
        f"For {counted(int(company.openings), 'opening')} it offered {dollars(wage_cents)}: {why}."
    )


def _ranking_text(tracer: Tracer, company: Record, pile: Rows) -> str:
    person, count = tracer.town.people.rows[pile[0].person], len(set(pile["person"]))
    if count == 1:
        return f"Only person {person.id} was on its shortlist."
    merits = ["had worked in the trade"] * int(person.trade == company.sector)
    merits += ["had worked there"] * int(person.last_employer_id == company.id)
    why = (
        f"they {' and '.join(merits)}"
        if merits
        else "by time out of work, and any marks against them"
    )
    if pile[0].rank > pile["rank"].min():
        why = OWN_RULE
    return f"Of {count} on its shortlist it put person {person.id} first: {why}."


def note_offers(tracer: Tracer, offers: Rows, accepted: Flags) -> None:
    if not tracer.is_on:
        return
    homes = tracer.town.people.rows["household"][offers["person"]]
    for subject, rows in ((HOUSEHOLD, homes), (COMPANY, offers["company"])):
        for at in tracer.places(subject, rows):
            tracer.note(subject, rows[at], "offer", offer_text(tracer, offers[at], accepted[at]))


def offer_text(tracer: Tracer, offer: Record, accepted: bool) -> str:
    town = tracer.town
    person, company = town.people.rows[offer.person], town.companies.rows[offer.company]
    household, asking = town.households.rows[person.household], offer.asking_cents
    answer = seekers.answer_to_offer(
        person, household, company, offer.wage_cents, asking, town.world
    )
    why = _ANSWERS[answer].format(asking=dollars(asking))
    if (answer < Answer.RISE_TOO_SMALL) != accepted:
        why = OWN_RULE
    elif answer == Answer.PAYS_ENOUGH and not asking:
        why = "they would take any wage that they could live on"
    days = int(town.day - person.jobless_since)
    weeks = counted(days // DAYS_PER_WEEK, "week") if days >= DAYS_PER_WEEK else "under a week"
    after = "" if earns_wage(person) else f", after {weeks} out of work,"
    hours = "" if person.hours_percent == FULL_TIME else f" for {week_of(person)}"
    return (
        f"Person {person.id}{after} {'took' if accepted else 'turned down'} "
        f"{dollars(offer.wage_cents)} a month{hours} at "
        f"{company_name(town, offer.company)}: {why}."
    )


def note_staff_plans(tracer: Tracer, rows: Ints, plans: Ints) -> None:
    town = tracer.town
    for at in tracer.places(COMPANY, rows):
        company = town.companies.rows[rows[at]]
        if plans[at] == company.planned_staff:
            continue
        seats = int(town.buildings.rows["seats"][company.building])
        needed = accounts.staff_needed(company, town.world)
        why = (
            f"it sold {company.sold:,.0f} of the {company.capacity:,.0f} units that it made, and "
            f"could keep {'every seat' if np.isinf(needed) else f'{needed:,.0f}'} busy"
        )
        if plans[at] != accounts.planned_staff(company, seats, town.world):
            why = OWN_RULE
        text = f"It planned for {plans[at]} staff instead of {company.planned_staff}: {why}."
        tracer.note(COMPANY, rows[at], "staff", text)


def note_ventures(tracer: Tracer, ideas: Rows, chosen: Rows, fates: Ints) -> None:
    town = tracer.town
    homes = town.people.rows["household"][ideas["person"]]
    for at in tracer.places(HOUSEHOLD, homes):
        person = town.people.rows[ideas["person"][at]]
        trade = SECTOR_NAMES[Sector(ideas["sector"][at]).name].lower()
        outcome = "found no premises to let"
        for place in np.flatnonzero(chosen["person"] == ideas["person"][at]):
            outcome = venture_text(tracer, person, chosen[place], Fate(fates[place]))
        text = f"Person {person.id} thought of a venture in {trade}, and {outcome}."
        tracer.note(HOUSEHOLD, homes[at], "venture", text)


def venture_text(tracer: Tracer, person: Record, venture: Record, fate: Fate) -> str:
    town, hope = tracer.town, venture.hoped_profit_cents
    outcome = _FATES[fate].format(company=town.companies.rows["id"][person.employer])
    if fate == Fate.ABANDONED and ventures.founds(person, venture.sector, hope, town.world):
        outcome = f"let it go: {OWN_RULE}"
    site = town.buildings.rows[venture.building]
    rent = dollars(premises_rent_cents(site, town.roads.districts, town.params))
    return (
        f"chose building {site.id}, at a rent of {rent}. The hope was {dollars(hope)} a month with "
        f"{venture.staff} staff, and the founder {outcome}"
    )


def note_departures(tracer: Tracer, rows: Ints, leaves: Flags) -> None:
    tracer.look_at_households()
    town = tracer.town
    for at in tracer.places(HOUSEHOLD, rows):
        household = town.households.rows[rows[at]]
        savings = dollars(household.cash.cents + household.nest_egg.cents)
        if not household.adults:
            text = f"No adult was left, and its {savings} went to heirs elsewhere."
        elif household.leaving:
            text = f"It left town with {savings}, as it had given notice that it would."
        elif leaves[at]:
            why = _LEAVING[reason_to_leave(household, town.world)].format(
                spell=counted(round(household.longest_spell_days / DAYS_PER_MONTH), "month"),
                unsettled=counted(int(household.unsettled_months), "month"),
            )
            text = f"It left town with {savings}: {why}."
        else:
            continue
        tracer.note(HOUSEHOLD, rows[at], "end", text)
