"""Puts the decisions of followed agents into words, with the numbers that each rested on."""

import numpy as np

from city_sim.agents.tracer import COMPANY, HOUSEHOLD, Tracer
from city_sim.core.calendar import DAYS_PER_MONTH, DAYS_PER_WEEK
from city_sim.core.names import SECTOR_NAMES, Sector
from city_sim.core.tables import Flags, Ints, Record, Rows
from city_sim.core.words import counted, dollars
from city_sim.economy import companies, seekers, ventures
from city_sim.economy.migration import Leaving, reason_to_leave
from city_sim.economy.seekers import Answer
from city_sim.town.layouts import Status

_OWN_RULE = "its subclass decided so, against the built-in rule"
_ANSWERS = {
    Answer.PAYS_ENOUGH: "it met the {asking} that they were holding out for",
    Answer.A_RISE: "it was enough of a rise on {asking}",
    Answer.A_CALLING: "such work is their calling",
    Answer.RISE_TOO_SMALL: "it was not enough of a rise on {asking}",
    Answer.BELOW_ASKING: "they were holding out for {asking}",
    Answer.TOO_LITTLE_TO_LIVE_ON: "after tax it was too little to live on",
    Answer.PREFERS_SUPPORT: "it was too near what they get without working",
}
_LEAVING = {
    Leaving.STAYS: _OWN_RULE,
    Leaving.OWN_REASONS: "it had reasons of its own",
    Leaving.NO_WORK: "a member had been out of work for {spell}",
    Leaving.UNPAID_BILLS: "it could not pay its way",
    Leaving.NO_SUITABLE_HOME: "it had found no home to suit it in {unsettled}",
}


def note_offers(tracer: Tracer, offers: Rows, accepted: Flags) -> None:
    if not tracer.is_on:
        return
    homes = tracer.town.people.rows["household"][offers["person"]]
    for subject, rows in ((HOUSEHOLD, homes), (COMPANY, offers["company"])):
        for at in np.flatnonzero(np.isin(rows, tracer.rows(subject))):
            tracer.note(subject, rows[at], "offer", _offer_text(tracer, offers[at], accepted[at]))


def _offer_text(tracer: Tracer, offer: Record, accepted: bool) -> str:
    town = tracer.town
    person, company = town.people.rows[offer.person], town.companies.rows[offer.company]
    household, asking = town.households.rows[person.household], offer.asking_cents
    answer = seekers.answer_to_offer(
        person, household, company, offer.wage_cents, asking, town.world
    )
    why = _ANSWERS[answer].format(asking=dollars(asking))
    if (answer < Answer.RISE_TOO_SMALL) != accepted:
        why = _OWN_RULE
    elif answer == Answer.PAYS_ENOUGH and not asking:
        why = "they would take any wage that they could live on"
    days = int(town.day - person.jobless_since)
    weeks = counted(days // DAYS_PER_WEEK, "week") if days >= DAYS_PER_WEEK else "days"
    after = "" if person.status == Status.EMPLOYED else f", after {weeks} out of work,"
    return (
        f"Person {person.id}{after} {'took' if accepted else 'turned down'} "
        f"{dollars(offer.wage_cents)} a month at {tracer.company_name(offer.company)}: {why}."
    )


def note_staff_plans(tracer: Tracer, rows: Ints, plans: Ints) -> None:
    if not tracer.is_on:
        return
    town = tracer.town
    for at in np.flatnonzero(np.isin(rows, tracer.rows(COMPANY))):
        company = town.companies.rows[rows[at]]
        if plans[at] == company.planned_staff:
            continue
        seats = int(town.buildings.rows["seats"][company.building])
        why = (
            f"it sold {company.sold:,.0f} of the {company.capacity:,.0f} units that it made, and "
            f"could keep {companies.staff_needed(company, town.world):,.0f} busy"
        )
        if plans[at] != companies.planned_staff(company, seats, town.world):
            why = _OWN_RULE
        text = f"It planned for {plans[at]} staff instead of {company.planned_staff}: {why}."
        tracer.note(COMPANY, rows[at], "staff", text.replace("inf busy", "every seat busy"))


def note_ventures(tracer: Tracer, chosen: Rows, founds: Flags) -> None:
    """Called once the companies have opened, so that it can tell who was held back."""
    if not tracer.is_on:
        return
    town = tracer.town
    homes = town.people.rows["household"][chosen["person"]]
    for at in np.flatnonzero(np.isin(homes, tracer.rows(HOUSEHOLD))):
        venture = chosen[at]
        person, hope = town.people.rows[venture.person], venture.hoped_profit_cents
        if person.status == Status.OWNER:
            outcome = f"founded company {town.companies.rows['id'][person.employer]}"
        elif founds[at]:
            outcome = "was held back: by the yearly cap, a rival for the site, backers or power"
        elif ventures.founds(person, venture.sector, hope, town.world):
            outcome = f"let it go: {_OWN_RULE}"
        else:
            outcome = "let it go: that was less than they would settle for"
        trade = SECTOR_NAMES[Sector(venture.sector).name].lower()
        text = (
            f"Person {person.id} sized up a venture in {trade}, hoped for {dollars(hope)} a month "
            f"with {venture.staff} staff, and {outcome}."
        )
        tracer.note(HOUSEHOLD, homes[at], "venture", text)


def note_departures(tracer: Tracer, rows: Ints, leaves: Flags) -> None:
    if not tracer.is_on:
        return
    tracer.look_at_households()
    town = tracer.town
    for at in np.flatnonzero(np.isin(rows, tracer.rows(HOUSEHOLD))):
        household = town.households.rows[rows[at]]
        savings = dollars(household.cash.cents + household.nest_egg.cents)
        if not household.adults:
            text = f"No adult was left, and its {savings} went to heirs elsewhere."
        elif leaves[at]:
            why = _LEAVING[reason_to_leave(household, town.world)].format(
                spell=counted(round(household.longest_spell_days / DAYS_PER_MONTH), "month"),
                unsettled=counted(int(household.unsettled_months), "month"),
            )
            text = f"It left town with {savings}: {why}."
        else:
            continue
        tracer.note(HOUSEHOLD, rows[at], "end", text)
