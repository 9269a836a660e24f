"""Which tariff each class of customers is on, and the faults in a scenario's tariffs."""

from collections.abc import Iterator
from datetime import date
from functools import cache
from typing import NamedTuple

from city_sim.core.words import listed
from city_sim.files.validation.schemas import Key
from city_sim.scenario.catalogue import catalogue
from city_sim.scenario.keys.events import ChangeTariff, SetPolicy
from city_sim.scenario.setup import Setup
from city_sim.scenario.tariffs.tariff import CUSTOMERS, Tariff

_METERED = 'utility.billing = "metered"'
_BY_OUTPUT = (
    f"a tariff prices what a meter reads, so it needs {_METERED}. Without that, bills follow "
    "policy.home_power_usd_per_kwh and policy.business_power_usd_per_kwh."
)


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
    # One that chooses "output" may only have inherited its tariffs, and gets a caution.
    if _with_a_table(setup) and not _is_switched_off(setup):
        yield ["tariffs", _with_a_table(setup)[0]], _BY_OUTPUT
    for index, event in enumerate(setup.events):
        if isinstance(event, ChangeTariff):
            yield ["events", index, "kind"], _BY_OUTPUT


def _with_a_table(setup: Setup) -> list[str]:
    return [customers for customers, tariff in setup.tariffs if tariff is not None]


def _is_switched_off(setup: Setup) -> bool:
    return "billing" in setup.settings.get("utility", {})


def tariff_cautions(setup: Setup) -> Iterator[str]:
    if setup.rule("MeteredBilling") is None:
        if _with_a_table(setup):
            yield f"[tariffs] has no effect without metered billing, which {_METERED} switches on."
        return
    events = [each for each in setup.events if isinstance(each, ChangeTariff)]
    tariffs = {f"tariffs.{name}": getattr(setup.tariffs, name) for name in _with_a_table(setup)}
    tariffs |= {f"The tariff from {event.on}": event for event in events if event.is_new}
    has_roofs = setup.rule("EquipmentPurchases") or setup.rule("CompanyPurchases")
    for name, tariff in tariffs.items():
        yield from (f"{name}: {text}" for text in tariff.cautions)
        has_price = tariff.export_rule != "net_metering" or tariff.true_up_usd_per_kwh
        if has_price and (name == "tariffs.civic" or not has_roofs):
            yield f"{name}: its export price has no effect, since no customer on it exports power."
    for event in events:
        if not event.is_new and event.scale == 1:
            yield f"The tariff event on {event.on} has no effect: its scale is 1."
    on_a_tariff = {*_with_a_table(setup), *(c for e in events if e.is_new for c in e.classes)}
    yield from _scaled_by_policy(setup, [each for each in CUSTOMERS if each in on_a_tariff])


def _scaled_by_policy(setup: Setup, on_a_tariff: list[str]) -> Iterator[str]:
    changes = [setup.policy, *(e.changes for e in setup.events if isinstance(e, SetPolicy))]
    for policy in dict.fromkeys(map(price_policy, on_a_tariff)):
        classes = [each for each in on_a_tariff if price_policy(each) == policy]
        usual = usual_usd_per_kwh(classes[0])
        for usd in dict.fromkeys(each.get(policy, usual) for each in changes):
            if usd != usual:
                yield (
                    f"policy.{policy} = {usd:g} is no flat price where a class has a tariff. It "
                    f"scales the tariff for {listed(classes)} by {usd / usual:.3g}, which is its "
                    f"ratio to the default of {usual:g}."
                )
