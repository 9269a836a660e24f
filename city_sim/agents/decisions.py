"""The phases in which agents decide. Each one proposes, decides, then commits.

The deciding is done by a compiled kernel, unless a subclass overrides the agent's method: then
each agent is asked in Python. Both call the same rule, so both give the same answers.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from city_sim.agents.base import TableAgent, usd
from city_sim.agents.company import Company
from city_sim.agents.household import Household
from city_sim.agents.person import Founder, JobSeeker, Offer, Venture
from city_sim.agents.registry import Registry
from city_sim.core.errors import DecisionError
from city_sim.core.names import Sector
from city_sim.core.tables import Ints, Record, Rows
from city_sim.economy import closing, companies, founding, hiring, migration, seekers
from city_sim.town.town import Town


def fill_openings(registry: Registry) -> None:
    town = registry.town
    applications = hiring.collect_applications(town)

    def as_offer(offer: Record) -> Offer:
        company = registry.company(offer["company"])
        return Offer(company, company.sector, usd(offer["wage_cents"]))

    for _ in range(town.params["offer_rounds"]):
        offers = hiring.make_offers(town, applications)
        if not len(offers):
            break
        accepted = _decide(registry, JobSeeker, "accepts", seekers.answer_offers, offers, as_offer)
        hiring.hire(town, offers, accepted)


def companies_plan_staff(registry: Registry) -> None:
    rows = companies.private_companies(registry.town)
    plans = _decide(
        registry, Company, "plans_staff", companies.propose_staff_plans, rows, fault=_not_a_plan
    )
    companies.adopt_staff_plans(registry.town, rows, plans)


def companies_close(registry: Registry) -> None:
    rows = companies.private_companies(registry.town)
    closes = _decide(registry, Company, "closes", closing.propose_closures, rows)
    closing.close_as_decided(registry.town, rows, closes)


def founders_open_companies(registry: Registry) -> None:
    town = registry.town

    def as_venture(venture: Record) -> Venture:
        seats = int(town.buildings.rows["seats"][venture["building"]])
        profit = usd(venture["hoped_profit_cents"])
        return Venture(Sector(venture["sector"]).name, seats, int(venture["staff"]), profit)

    ventures = founding.size_up_ventures(town)
    founds = _decide(registry, Founder, "founds", founding.answer_ventures, ventures, as_venture)
    founding.open_ventures(registry.grid, ventures[founds])


def households_leave(registry: Registry) -> None:
    rows = registry.town.households.living()
    leaves = _decide(registry, Household, "leaves", migration.propose_departures, rows)
    migration.depart(registry.town, rows, leaves)


def _not_yes_or_no(_: Any, answer: object) -> str:
    return "" if isinstance(answer, bool | np.bool_) else "True or False"


def _not_a_plan(company: Company, answer: object) -> str:
    is_count = isinstance(answer, int | np.integer) and not isinstance(answer, bool)
    is_plan = is_count and answer in range(1, company.seats + 1)
    return "" if is_plan else f"a whole number from 1 to its {company.seats} seats"


def _decide(
    registry: Registry,
    kind: type[TableAgent],
    method: str,
    compiled: Callable[[Town, Rows], NDArray[Any]],
    cases: Rows | Ints,
    question: Callable[[Record], object] | None = None,
    fault: Callable[[Any, object], str] = _not_yes_or_no,
) -> NDArray[Any]:
    """One answer for each case: an agent's row, or a record of a `person` and a question to put."""
    answers = compiled(registry.town, cases)
    if getattr(registry.classes[kind], method) is getattr(kind, method):
        return answers
    registry.tables_changed()
    for index, case in enumerate(cases):
        agent = registry.agent(kind, case["person"] if question else case)
        try:
            answer = getattr(agent, method)(*([question(case)] if question else []))
        except Exception as error:
            raise DecisionError(f"{agent!r} failed in {method}(): {error!r}") from error
        if wanted := fault(agent, answer):
            raise DecisionError(f"{agent!r} answered {answer!r} in {method}(), not {wanted}.")
        answers[index] = answer
    return answers
