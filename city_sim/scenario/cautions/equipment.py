"""Rebates, loans and other equipment policies that will do nothing, or less than they seem to."""

from collections.abc import Iterator

from city_sim.scenario.catalogue import catalogue
from city_sim.scenario.cautions.uses import no_effect, unusual_values
from city_sim.scenario.setup import Setup

_SOLAR, _MOST_USD_PER_WATT = "solar_rebate_usd_per_kw", 10
_REBATES = (
    *(_SOLAR, "battery_rebate_usd_per_kwh", "heat_pump_rebate_usd"),
    *("electric_car_rebate_usd", "insulation_rebate_usd"),
)
_CHEAP_LOANS, _YEAR = "equipment_loan_rate_cut", "adoption_path_year"
_WHO, _PAYER = "rebates_up_to_fifth", "rebates_paid_by"
_CREDIT, _PRICE, _MANAGED = "export_credit", "export_credit_usd_per_kwh", "managed_charging_share"
_CHANGE_USE = ("heat_pump_path_share", "electric_car_path_share", "insulation_path_share")


def purchase_cautions(setup: Setup) -> Iterator[str]:
    paths = [name for name in catalogue()["policy"] if name.endswith("_path_share")]
    levers = (*_REBATES, _CHEAP_LOANS, _WHO, _PAYER, "equipment_price_fall_per_year", *paths, _YEAR)
    used = {name: values for name in levers if (values := unusual_values(setup, name))}

    def idle(names: list[str], why: str) -> Iterator[str]:
        if keys := [f"policy.{name}" for name in names if name in used]:
            yield no_effect(keys, why)

    if not setup.rule("EquipmentPurchases"):
        yield from idle([*used], f"while nobody buys equipment. {_how_to_buy(setup)}")
        return
    has_help, has_path = used.keys() & {*_REBATES, _CHEAP_LOANS}, used.keys() & {*paths}
    if not has_help:
        yield from idle([_WHO] + [_PAYER] * (not has_path), "without a rebate or a cheap loan")
    if not has_path:
        yield from idle([_YEAR], "without a stated path, such as policy.heat_pump_path_share")
    elif (year := used.get(_YEAR, [setup.policy[_YEAR]])[-1]) > setup.end.year:
        yield (
            f"The run ends before {year}, the policy.{_YEAR}, so it goes only part of the way "
            "along the stated path."
        )
    elif year <= setup.start.year:
        yield f"policy.{_YEAR} is {year}, so the stated path is met in its first month."
    if not (loans := setup.rule("EquipmentLoans")):
        yield from idle([_CHEAP_LOANS], "with the rule EquipmentLoans off")
    elif (cut := max(used.get(_CHEAP_LOANS, [0]))) > loans["interest_rate"]:
        yield (
            f"policy.{_CHEAP_LOANS} is {cut:g}, but loans cost only {loans['interest_rate']:g}, so "
            "they become free of interest. It is taken off the rate: two points is 0.02."
        )
    for usd in used.get(_SOLAR, ()):
        if usd < _MOST_USD_PER_WATT:
            yield (
                f"policy.{_SOLAR} is {usd:g}. If you meant dollars a watt, write {usd * 1_000:g}."
            )
    if "utility" in used.get(_PAYER, ()) and not setup.rule("UtilityBooks"):
        yield f'policy.{_PAYER} is "utility", but without utility.rates that is the treasury.'


def equipment_cautions(setup: Setup) -> Iterator[str]:
    homes_buy, companies_buy = setup.rule("EquipmentPurchases"), setup.rule("CompanyPurchases")
    idle = [_CREDIT, _PRICE] * (not (homes_buy or companies_buy)) + [_MANAGED] * (not homes_buy)
    if keys := [f"policy.{name}" for name in idle if unusual_values(setup, name)]:
        yield no_effect(keys, f"while nobody has panels or an electric car. {_how_to_buy(setup)}")
    elif unusual_values(setup, _PRICE) and "price" not in unusual_values(setup, _CREDIT):
        yield f'policy.{_PRICE} has no effect unless policy.{_CREDIT} = "price".'
    paths = [name for name in _CHANGE_USE if homes_buy and unusual_values(setup, name)]
    if paths and setup.grid.load and setup.grid.load_level == "file":
        yield (
            f"With grid.load_level = \"file\" the town's use is the file's, so policy.{paths[0]} "
            'changes only each customer\'s share of it. Use load_level = "town".'
        )
    elif _CHANGE_USE[0] in paths and setup.grid.load:
        yield (
            "With grid.load, heat pumps take the file's hours and not the weather's, so they make "
            "no winter peak of their own."
        )


def _how_to_buy(setup: Setup) -> str:
    return f"Add {setup.rule_needs('EquipmentPurchases')}"
