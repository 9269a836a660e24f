"""Tariffs, and changes to them, that will do nothing or something unexpected."""

from collections.abc import Iterator

from city_sim.core.words import listed
from city_sim.scenario.keys.events import ChangeTariff
from city_sim.scenario.setup import Setup
from city_sim.scenario.tariffs.in_force import (
    classes_with_a_tariff,
    price_policy,
    usual_usd_per_kwh,
)
from city_sim.scenario.tariffs.tariff import CUSTOMERS
from city_sim.scenario.timeline import policy_values


def tariff_cautions(setup: Setup) -> Iterator[str]:
    if setup.rule("MeteredBilling") is None:
        if classes_with_a_tariff(setup):
            switch = setup.rule_needs("MeteredBilling")
            yield f"[tariffs] has no effect without metered billing, which {switch} switches on."
        return
    events = [each for each in setup.events if isinstance(each, ChangeTariff)]
    tariffs = {
        f"tariffs.{name}": getattr(setup.tariffs, name) for name in classes_with_a_tariff(setup)
    }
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
    on_a_tariff = {
        *classes_with_a_tariff(setup),
        *(c for e in events if e.is_new for c in e.classes),
    }
    yield from _scaled_by_policy(setup, [each for each in CUSTOMERS if each in on_a_tariff])


def _scaled_by_policy(setup: Setup, on_a_tariff: list[str]) -> Iterator[str]:
    for policy in dict.fromkeys(map(price_policy, on_a_tariff)):
        classes = [each for each in on_a_tariff if price_policy(each) == policy]
        usual = usual_usd_per_kwh(classes[0])
        for usd in dict.fromkeys(policy_values(setup, policy)):
            if usd != usual:
                yield (
                    f"policy.{policy} = {usd:g} is no flat price where a class has a tariff. It "
                    f"scales the tariff for {listed(classes)} by {usd / usual:.3g}, which is its "
                    f"ratio to the default of {usual:g}."
                )
