"""Prices that will not move as their author may expect."""

from collections.abc import Iterator

from city_sim.scenario.cautions.uses import changed_rule_keys, is_ever_on, kinds_present
from city_sim.scenario.keys.events import FuelPrice, SetPolicy
from city_sim.scenario.plants import is_usual
from city_sim.scenario.setup import Setup
from city_sim.scenario.tariffs.in_force import price_changes

_NO_FURNACES = "no home burns fuel without the rule EndUses"
_BRACKETS, _LIFELINE = "import_rate_brackets", "import_lifeline_kwh_daily"
# Each of the utility's real prices, and the rule book's parameter that it stands in for.
_REAL_PRICES = {
    "fuel_usd_per_kwh.coal": "coal_fuel_cost_at_full_dispatch",
    "purchases_usd_per_kwh": _BRACKETS,
    "exports_usd_per_kwh": "export_prices",
}


def price_cautions(setup: Setup) -> Iterator[str]:
    kinds = kinds_present(setup)
    supplies: set[str] = {setup.blueprints[kind].supplies for kind in kinds}
    for event in setup.events:
        if isinstance(event, FuelPrice) and (why := _why_idle(setup, event, supplies)):
            yield f"The fuel_price event on {event.on} has no effect: {why}."
        elif isinstance(event, FuelPrice) and event.fuel == "gas" and "gas" not in supplies:
            yield (
                f"The fuel_price event on {event.on} reaches homes' own gas bills, and not the "
                'cost of power: the town has no gas plant, and only fuel = "imports" moves what '
                "its neighbours charge."
            )
        is_of_takings = isinstance(event, SetPolicy) and "carbon_takings" in event.changes
        if is_of_takings and not is_ever_on(setup, "carbon_price_usd_per_tonne"):
            yield f"carbon_takings from {event.on} has no effect: there is no carbon price."
    # A new tariff is usually meant to shift costs, which lasts.
    takes_back = (setup.rule("RateCases") or {}).get("takes_back_price_events")
    if takes_back and (days := price_changes(setup, with_new_tariffs=False)):
        yield (
            f"Rate cases will take back what the change of prices on {days[0]} adds to the "
            "utility's sales, or takes from them. Only its shift between customers lasts. To keep "
            "all of it, set rules.RateCases.takes_back_price_events = false."
        )
    elif takes_back and not price_changes(setup):
        yield "rules.RateCases.takes_back_price_events has no effect: no event changes a price."
    yield from _idle_real_costs(setup, kinds)


def _why_idle(setup: Setup, event: FuelPrice, supplies: set[str]) -> str | None:
    if event.scale == 1:
        return "its scale is 1"
    heats = setup.rule("EndUses") is not None
    reasons = {
        "coal": ("coal" in supplies, "the town has no coal plant"),
        "gas": ("gas" in supplies or heats, f"the town has no gas plant, and {_NO_FURNACES}"),
        "imports": ("tower" in supplies, "the town has no transmission tower"),
        "petrol": (True, ""),
    }
    is_bought, why = reasons.get(event.fuel, (heats, _NO_FURNACES))
    return None if is_bought else why


def _idle_real_costs(setup: Setup, kinds: set[str]) -> Iterator[str]:
    if (books := setup.rule("UtilityBooks")) is None:
        return
    for name in ("plant_cost_usd_per_kw", "plant_upkeep_usd_per_kw_year"):
        absent = [f"{name}.{kind}" for kind in books[name] if kind not in kinds]
        for key in changed_rule_keys(setup, "UtilityBooks", *absent):
            yield f"{key} has no effect with no {key.rpartition('.')[2]} in the town."
    for name, other in _REAL_PRICES.items():
        if not is_usual(setup.settings, other):
            for key in changed_rule_keys(setup, "UtilityBooks", name):
                yield f"{key} has no effect: params.energy.{other} is set too, and stands."
    if is_usual(setup.settings, _BRACKETS) and not is_usual(setup.settings, _LIFELINE):
        yield f"params.energy.{_LIFELINE} has no effect: the utility buys at one price."
