"""Which tariff each class of customers is on, and the faults in a scenario's tariffs."""

from collections.abc import Iterator
from datetime import date
from functools import cache
from typing import NamedTuple

from city_sim.files.validation.schemas import Key
from city_sim.scenario.catalogue import catalogue
from city_sim.scenario.keys.events import ChangeTariff, SetPolicy
from city_sim.scenario.setup import Setup
from city_sim.scenario.tariffs.tariff import CUSTOMERS, Tariff


class InForce(NamedTuple):
    since: date
    tariff: Tariff
    scale: float  # by events, since that tariff came in


def price_policy(customers: str) -> str:
    return "home_power_usd_per_kwh" if customers == "homes" else "business_power_usd_per_kwh"


def usual_usd_per_kwh(customers: str) -> float:
    """The policy's default. Any other price scales the class's tariff in proportion."""
    return float(catalogue()["policy"][price_policy(customers)].value)


@cache
def _flat(usd_per_kwh: float) -> Tariff:
    return Tariff(usd_per_kwh=usd_per_kwh)


def tariffs_in_turn(setup: Setup, customers: str) -> list[InForce]:
    """A class with no tariff of its own is on the policy's flat price."""
    first = getattr(setup.tariffs, customers) or _flat(usual_usd_per_kwh(customers))
    turns = [InForce(date.min, first, 1.0)]
    events = [each for each in setup.events if isinstance(each, ChangeTariff)]
    for event in sorted(events, key=lambda event: event.on):
        if customers in event.classes:
            _, tariff, scale = (event.on, event, 1.0) if event.is_new else turns[-1]
            turns.append(InForce(event.on, tariff, scale * event.scale))
    return turns


def tariff_on(setup: Setup, customers: str, day: date) -> InForce:
    return [turn for turn in tariffs_in_turn(setup, customers) if turn.since <= day][-1]


def price_changes(setup: Setup, with_new_tariffs: bool = True) -> list[date]:
    """The days on which an event changes a tariff, or one of the policy's prices for power."""
    prices = set(map(price_policy, CUSTOMERS))
    return sorted(
        event.on
        for event in setup.events
        if (isinstance(event, ChangeTariff) and (with_new_tariffs or not event.is_new))
        or (isinstance(event, SetPolicy) and prices & event.changes.keys())
    )


def tariff_faults(setup: Setup) -> Iterator[tuple[Key, str]]:
    if setup.rule("MeteredBilling") is not None:
        return
    why = (
        f"a tariff prices what a meter reads, so it needs {setup.rule_needs('MeteredBilling')}. "
        "Without that, bills follow policy.home_power_usd_per_kwh and "
        "policy.business_power_usd_per_kwh."
    )
    # One that chooses "output" may only have inherited its tariffs, and gets a caution.
    if classes_with_a_tariff(setup) and not _is_switched_off(setup):
        yield ["tariffs", classes_with_a_tariff(setup)[0]], why
    for index, event in enumerate(setup.events):
        if isinstance(event, ChangeTariff):
            yield ["events", index, "kind"], why


def classes_with_a_tariff(setup: Setup) -> list[str]:
    return [customers for customers, tariff in setup.tariffs if tariff is not None]


def _is_switched_off(setup: Setup) -> bool:
    return "billing" in setup.settings.get("utility", {})
