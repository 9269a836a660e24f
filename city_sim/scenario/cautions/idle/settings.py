"""Settings that were changed, but that nothing in the scenario will read."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from city_sim.core.words import listed
from city_sim.scenario.built_in_rules import rule_files
from city_sim.scenario.cautions.idle.reasons import idle_among
from city_sim.scenario.cautions.uses import (
    changed_values,
    is_ever_on,
    no_effect,
)
from city_sim.scenario.keys.events import ExtremeWeather
from city_sim.scenario.setup import Setup


def idle_settings(setup: Setup) -> Iterator[str]:
    keys = [key for _, key, _, _ in changed_values(setup)]
    keys += [
        f"grid.{name}"
        for name, value in setup.grid
        if value not in (None, "seeded", type(setup.grid).model_fields[name].default)
    ]
    for idle, why in idle_among(setup, keys):
        keys = [key for key in keys if key not in idle]
        yield no_effect(idle, why)
    yield from _partly_idle(setup, keys)
    yield from _idle_rules(setup)


def _partly_idle(setup: Setup, keys: list[str]) -> Iterator[str]:
    grid, cohorts_on = setup.grid, setup.trace.cohorts_on
    if grid.load and "params.energy.seasonal_demand" in keys:
        yield (
            "The months of params.energy.seasonal_demand have no effect with grid.load, whose file "
            "sets the days. Only their mean counts, for the year's total."
        )
    if setup.rule("EndUses") and "params.energy.residential_kwh_per_unit_day" in keys:
        yield (
            "With [climate], params.energy.residential_kwh_per_unit_day is only a newcomer's guess "
            "at the first bill. rules.EndUses.home_kwh_year sets what homes draw."
        )
    extremes = {each.kind for each in setup.events if isinstance(each, ExtremeWeather)}
    if extremes and (grid.load or not setup.rule("EndUses")):
        cause = "grid.load's file sets the hours" if grid.load else "rules.EndUses is off"
        yield f"Demand for power does not follow a {listed(sorted(extremes))}, since {cause}."
    if grid.load and grid.load_level == "file":
        draws = [key for key in keys if fnmatchcase(key, "params.energy.*_kwh_*day")]
        draws += ["the efficiency programme"] * is_ever_on(setup, "efficiency_programme")
        changed = [each.kind for _, each in setup.listed_buildings()]
        changed += [each.building for each in setup.events if each.kind == "demolish"]
        draws += [
            f"adding or removing a {kind}"
            for kind, plan in setup.blueprints.items()
            if kind in changed and plan.rung != "none" and setup.city["residents"]
        ]
        if draws:
            yield (
                'With grid.load_level = "file" the town draws what the file says, so total demand '
                f"does not follow {listed(draws)}. Only each building's share of it does."
            )
    for on in setup.seeds_from:
        if not setup.start <= on < setup.end:
            yield f"reseed has no effect on {on}, which is not a day of the run."
    if cohorts_on and not setup.start <= cohorts_on < setup.end:
        yield f"trace.cohorts_on has no effect: {cohorts_on} is not a day of the run."


def _idle_rules(setup: Setup) -> Iterator[str]:
    for name, table in setup.settings.get("rules", {}).items():
        is_wanted = name in rule_files() and table.get("enabled", True)
        if is_wanted and (lacking := setup.rule_needs(name)):
            yield f"rules.{name} does nothing, since that rule runs only with {lacking}."
    for key, rule in (("owner_share", "HomeTenure"), ("out_commuting_share", "OutCommuting")):
        is_given = setup.profile and key in setup.profile.given and getattr(setup.profile, key)
        if is_given and (lacking := setup.rule_needs(rule)):
            yield f"profile.{key} has no effect without the rule {rule}. Add {lacking}."
    usual = (None, rule_files()["CountyMigration"].defaults)
    if not setup.city["migration"] and setup.rule("CountyMigration") not in usual:
        yield "rules.CountyMigration has no effect with city.migration = false."
