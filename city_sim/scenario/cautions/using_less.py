"""Settings under which customers' answers to prices do nothing."""

from collections.abc import Iterator

from city_sim.scenario.built_in_rules import rule_files
from city_sim.scenario.cautions.uses import changed_rule_keys, is_ever_on
from city_sim.scenario.keys.events import ChangeTariff
from city_sim.scenario.setup import Setup
from city_sim.scenario.tariffs.in_force import price_changes

_OF_FUEL = (
    *(f"usual_usd_per_kwh.{fuel}" for fuel in ("gas", "oil", "propane", "other")),
    "elasticity_at_once.heating_fuel",
    "elasticity_in_the_end.heating_fuel",
)


def using_less_cautions(setup: Setup) -> Iterator[str]:
    if setup.rule("EndUses"):
        for key in changed_rule_keys(setup, "HeatingCutbacks", "share_of_flat_draw"):
            yield f"{key} has no effect with the rule EndUses, which knows each home's heating."
    else:
        for key in changed_rule_keys(setup, "EnergyPriceResponse", *_OF_FUEL):
            yield f"{key} has no effect: no home burns fuel without the rule EndUses."
    shifting = setup.rule("TimeOfUseShifting")
    tariffs = [tariff for _, tariff in setup.tariffs if tariff is not None]
    tariffs += [event for event in setup.events if isinstance(event, ChangeTariff)]
    is_inherited = setup.profile and shifting == rule_files()["TimeOfUseShifting"].defaults
    if shifting and not is_inherited and not any(tariff.periods for tariff in tariffs):
        yield "rules.TimeOfUseShifting has no effect: no tariff has periods."
    prices_move = price_changes(setup) or is_ever_on(setup, "carbon_price_usd_per_tonne")
    is_as_given = setup.grid.load and setup.grid.load_level == "file"
    if setup.rule("EnergyPriceResponse") and prices_move and is_as_given:
        yield (
            "With grid.load_level = \"file\" the town's demand is the file's, so a price changes "
            'only each customer\'s share of it. Use load_level = "town" for it to change demand.'
        )
