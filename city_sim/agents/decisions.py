"""The phases in which agents decide. Each one proposes, decides, then commits.

A compiled kernel proposes every answer. Where a subclass overrides the agent's method, its agents
are then asked in Python. Both call the same rule, so both give the same answers.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from city_sim.agents import answers
from city_sim.agents.acts.enterprise import found_as_asked
from city_sim.agents.acts.turn import Moment
from city_sim.agents.answers import ask
from city_sim.agents.base import Kind, usd
from city_sim.agents.kinds import Company, Founder, Household, JobSeeker, Offer, Person, Venture
from city_sim.agents.registry import LISTED_KINDS, Registry
from city_sim.agents.stories import reasons
from city_sim.core.ledger import to_cents
from city_sim.core.names import Sector
from city_sim.core.tables import Flags, Ints, Record, Rows
from city_sim.economy.companies import accounts, closures, founding, ventures
from city_sim.economy.companies.premises import premises_rent_cents
from city_sim.economy.households import migration
from city_sim.economy.households.money import living_costs, spending
from city_sim.economy.labour import applying, hiring, seekers
from city_sim.state.town import Town

_ROUNDING = 1e-13


def fill_openings(registry: Registry) -> None:
    """People apply, companies rank them and make offers, and those who accept are hired."""
    town = registry.town
    applicants, wages = _applicants(registry), _wages(registry)
    applications = _ranked(registry, applying.collect_applications(town, applicants, wages))
    reasons.note_shortlists(registry.tracer, applications)
    for _ in range(town.params["offer_rounds"]):
        offers = hiring.make_offers(town, applications)
        if not len(offers):
            break
        accepted = seekers.answer_offers(town, offers)
        methods = ("accepts", "reservation_wage_usd")
        for at, seeker in _overriding(registry, JobSeeker, offers["person"], *methods):
            company = registry.agent(Company, offers["company"][at])
            offer = Offer(company, company.sector, usd(offers["wage_cents"][at]))
            accepted[at] = ask(seeker, "accepts", answers.yes_or_no, offer)
        reasons.note_offers(registry.tracer, offers, accepted)
        hiring.hire(town, offers, accepted)


def _applicants(registry: Registry) -> Rows:
    applicants, method = applying.find_applicants(registry.town), "reservation_wage_usd"
    for at, seeker in _overriding(registry, JobSeeker, applicants["person"], method):
        applicants["asking_cents"][at] = ask(seeker, method, answers.cents)
    return applicants


def _wages(registry: Registry) -> Ints:
    """This week's offer, for each row of the companies. The law lifts one that is too low."""
    town, rows = registry.town, registry.town.companies.rows
    wages: Ints = rows["wage_offer_cents"].copy()
    if registry.overriders(Company, "wage_offer_usd"):
        hirers = np.flatnonzero((rows["openings"] > 0) & ~rows["civic"])
        least = to_cents(town.policy.minimum_wage_usd)
        for at, company in _overriding(registry, Company, hirers, "wage_offer_usd"):
            wages[hirers[at]] = max(least, ask(company, "wage_offer_usd", answers.cents))
    return wages


def _ranked(registry: Registry, applications: Rows) -> Rows:
    """Each company's applications in its own order, less those that it leaves out."""
    if not (len(applications) and registry.overriders(Company, "ranks")):
        return applications
    rows, starts = np.unique(applications["company"], return_index=True)
    piles = np.split(applications, starts[1:])
    for at, company in _overriding(registry, Company, rows, "ranks"):
        if not company.is_civic:
            senders = piles[at]["person"]
            people = list(dict.fromkeys(senders.tolist()))
            applicants = [registry.agent(Person, row) for row in people]
            read = partial(answers.ranking, options=applicants)
            order = ask(company, "ranks", read, list(applicants))
            piles[at] = piles[at][[i for n in order for i in np.flatnonzero(senders == people[n])]]
    return np.concatenate(piles, dtype=applications.dtype)


def households_spend(registry: Registry) -> None:
    """Each household sets a budget, pays its rent and bills, and shops."""
    town, budgets = registry.town, None
    if registry.overriders(Household, "budget_usd"):
        rows, budgets = town.households.living(), living_costs.propose_budgets(town)
        for at, household in _overriding(registry, Household, rows, "budget_usd"):
            budgets[rows[at]] = ask(household, "budget_usd", answers.cents)
    spending.households_spend(town, budgets)


def companies_plan_staff(registry: Registry) -> None:
    """Each private company decides how many people to employ next month."""
    rows = accounts.private_companies(registry.town)
    plans = accounts.propose_staff_plans(registry.town, rows)
    for at, company in _overriding(registry, Company, rows, "plans_staff"):
        plans[at] = ask(company, "plans_staff", partial(answers.staff, seats=company.seats))
    reasons.note_staff_plans(registry.tracer, rows, plans)
    accounts.adopt_staff_plans(registry.town, rows, plans)


def companies_close(registry: Registry) -> None:
    """Each private company decides whether to close, and those that do are wound up."""
    rows = accounts.private_companies(registry.town)
    closes = closures.propose_closures(registry.town, rows)
    for at, company in _overriding(registry, Company, rows, "closes"):
        closes[at] = ask(company, "closes", answers.yes_or_no)
    closures.close_as_decided(registry.town, rows, closes)


def founders_open_companies(registry: Registry) -> None:
    """Would-be founders choose a sector, view premises, and open a company if they can."""
    town = registry.town
    found_as_asked(registry)
    ideas = ventures.candidate_founders(town)
    for at, founder in _overriding(registry, Founder, ideas["person"], "chooses_sector"):
        ideas["sector"][at] = ask(founder, "chooses_sector", answers.sector)
    chosen = _choose_premises(registry, ventures.size_up_ventures(town, ideas))
    founds = ventures.answer_ventures(town, chosen)
    for at, founder in _overriding(registry, Founder, chosen["person"], "founds"):
        founds[at] = ask(founder, "founds", answers.yes_or_no, _venture(town, chosen[at]))
    fates = np.full(len(chosen), founding.Fate.ABANDONED)
    fates[founds] = founding.open_ventures(registry.grid, chosen[founds])
    reasons.note_ventures(registry.tracer, ideas, chosen, fates)


def _choose_premises(registry: Registry, viewed: Rows) -> Rows:
    best = ventures.most_promising(viewed["hoped_profit_cents"])
    people = viewed["person"].max(axis=1, initial=0)
    for at, founder in _overriding(registry, Founder, people, "chooses_premises"):
        options = [_venture(registry.town, each) for each in viewed[at]]
        read = partial(answers.chosen_option, options=options)
        best[at] = ask(founder, "chooses_premises", read, list(options))
    return viewed[np.arange(len(viewed)), best]


def _venture(town: Town, venture: Record) -> Venture:
    site = town.buildings.rows[venture["building"]]
    return Venture(
        sector=Sector(venture["sector"]).name,
        building=int(site["id"]),
        district=town.setup.streets.district_name(int(site["district"])),
        seats=int(site["seats"]),
        rent_usd=usd(premises_rent_cents(site, town.roads.districts, town.params)),
        staff=int(venture["staff"]),
        hoped_profit_usd=usd(venture["hoped_profit_cents"]),
    )


def households_leave(registry: Registry) -> None:
    """Each household decides whether to move away from the town."""
    rows = registry.town.households.living()
    leaves = migration.propose_departures(registry.town, rows)
    for at, household in _overriding(registry, Household, rows, "leaves"):
        if household._record["adults"]:  # without any it ends anyway, and may have no members
            leaves[at] = ask(household, "leaves", answers.yes_or_no)
    reasons.note_departures(registry.tracer, rows, leaves)
    migration.depart(registry.town, rows, leaves)


def agents_step(registry: Registry) -> None:
    """Ends the day: the acts that waited, then Mesa's own hook for the classes that define it."""
    turn = registry.turn
    turn.moment = Moment.BETWEEN_DAYS
    turn.finish_the_day()
    registry.keep_up()
    for kind in LISTED_KINDS:
        if registry.subclasses[kind] and (steppers := registry.overriders(kind, "step")):
            for agent in registry.current(kind):
                if type(agent) in steppers and agent._is_here:
                    ask(agent, "step", lambda _: None)
    turn.moment = Moment.BY_HAND
    for own in sorted(registry.plain_agents(), key=lambda each: each.unique_id):
        if own in registry[type(own)]:  # an earlier one may have removed it
            ask(own, "step", lambda _: None)
    if registry.is_behind:
        registry.keep_up()


def ask_subclasses(
    registry: Registry,
    kind: type[Kind],
    method: str,
    rows: Ints,
    proposed: NDArray[Any],
    read: Callable[[Any], Any],
    question: Callable[[int], tuple[object, ...]] = lambda _: (),
) -> Flags:
    """Puts each overriding agent's answer in place of a built-in rule's. Returns who differed.

    `proposed` has an answer for each of `rows`, and `question` gives the arguments for one place.
    """
    differs = np.zeros(len(rows), np.bool_)
    for at, agent in _overriding(registry, kind, rows, method):
        answer = ask(agent, method, read, *question(at))
        # super() works from the question's figures, so its last digit may not be the kernel's.
        if not math.isclose(answer, proposed[at], rel_tol=_ROUNDING):
            proposed[at], differs[at] = answer, True
    return differs


def _overriding(
    registry: Registry, kind: type[Kind], rows: Ints, *methods: str
) -> Iterator[tuple[int, Kind]]:
    """Those of the rows' agents that override one of the methods, each with its place."""
    if overriders := registry.overriders(kind, *methods):
        registry.tables_changed()
        for place, row in enumerate(rows.tolist()):
            agent = registry.agent(kind, row)
            if type(agent) in overriders:
                yield place, agent
