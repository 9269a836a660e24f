"""What a `[profile]` asks for and will not get, and the settings whose meaning it changes."""

from collections.abc import Iterator
from statistics import fmean

from city_sim.core.names import CIVIC_LETTERS
from city_sim.core.words import listed
from city_sim.scenario.catalogue import catalogue
from city_sim.scenario.keys.events import OutsideDemand
from city_sim.scenario.keys.profile import INCOME_BAND_EDGES_USD, MIXES, are_shares
from city_sim.scenario.profile import (
    POLICIES_IN_STEP_WITH_PAY,
    Profile,
    ill_health_multiple,
    income_at,
)
from city_sim.scenario.setup import Setup
from city_sim.scenario.timeline import policy_values

_ROUNDING = 0.03  # of a sum of shares
_FURTHEST_MEDIANS = 1.5  # beyond what inflation between two surveys explains
_BUILT_BY_PROFILE = (
    "households share_under_18 share_65_and_over median_household_income_usd_year income_bands "
    "labour_force_share jobs_by_sector wages_usd_year_by_sector establishments_by_sector "
    "rent_usd_month degree_share home_types"
)


def profile_cautions(setup: Setup) -> Iterator[str]:
    if (profile := setup.profile) is None:
        return
    yield from _unsure_mixes(setup)
    yield from _idle_demand_events(setup)
    if setup.rule("TownProfile"):
        yield from _figures_not_met(setup, profile)
        yield from _scaled_policies(setup)
    elif idle := [f"profile.{key}" for key in _BUILT_BY_PROFILE.split() if key in profile.given]:
        yield f"With the rule TownProfile off, the town is not built from {listed(idle)}."
    if setup.rule("TownProfile") and not setup.rule("OutsideTrade"):
        yield (
            "With the rule OutsideTrade off, local trades have no outside customers and the city "
            "no outside funding, so the town is unlikely to keep its jobs or pay its bills."
        )


def _unsure_mixes(setup: Setup) -> Iterator[str]:
    assert setup.profile is not None
    for key in (each for each in MIXES if each in setup.profile.given):
        given = setup.settings["profile"][key]
        left_out = [part for part in getattr(setup.profile, key) if part not in given]
        total = sum(given.values())
        if not are_shares([*given.values()]):
            if left_out:
                yield (
                    f"profile.{key} counts no {listed(left_out, len(left_out))}, so the town has "
                    "none. Write 0 to confirm it."
                )
        elif total > 1 + _ROUNDING or (total < 1 - _ROUNDING and not left_out):
            yield (
                f"The shares in profile.{key} add up to {total:.3g}, and are scaled to add up to 1."
            )


def _figures_not_met(setup: Setup, profile: Profile) -> Iterator[str]:
    if profile.labour_force_share > profile.working_age_share:
        yield (
            f"profile.labour_force_share is {profile.labour_force_share:.3g}, but nobody starts "
            f"in work past 64, and only {profile.working_age_share:.3g} of residents are aged 18 "
            "to 64. The labour force is that large."
        )
    elif profile.labour_force_share < (least := _heads_share(setup, profile)) - _ROUNDING:
        yield (
            f"profile.labour_force_share is {profile.labour_force_share:.3g}, but each household's "
            "head under 65 wants work if able, having nothing else to live on. So the labour force "
            f"is about {least:.2f} of residents. For a prison or college halls, leave those who "
            "live there out of city.residents."
        )
    middle, median = income_at(profile.income_bands, 0.5), profile.median_household_income_usd_year
    is_known = "income_bands" in profile.given and middle < INCOME_BAND_EDGES_USD[-1]
    if is_known and max(middle / median, median / middle) > _FURTHEST_MEDIANS:
        yield (
            f"The middle of profile.income_bands is about ${middle:,.0f}, against a median income "
            f"of ${median:,.0f}. The town gets that median, and only its spread from the bands."
        )
    if "income_bands" in profile.given and not setup.rule("PersonalPay"):
        lacking = setup.rule_needs("PersonalPay")
        yield f"Without {lacking}, incomes do not follow the spread of profile.income_bands."
    if len(profile.wages_usd_year_by_sector) == 1:
        yield (
            "profile.wages_usd_year_by_sector sets pay in one sector against another, so a single "
            "entry has no effect. Give at least two."
        )
    if "heating_fuel" in profile.given and not setup.rule("EndUses"):
        yield f"profile.heating_fuel has no effect without {setup.rule_needs('EndUses')}."
    if civic := [each for each in CIVIC_LETTERS if each in profile.establishments_by_sector]:
        yield (
            f"profile.establishments_by_sector has no effect on {listed(civic)}, whose departments "
            "keep the sizes of their buildings."
        )


def _heads_share(setup: Setup, profile: Profile) -> float:
    """Roughly, the residents who head a household and can work."""
    adults = 1 - profile.share_under_18
    heads = profile.households / profile.residents * profile.working_age_share / adults
    if rule := setup.rule("IllHealth"):
        ill = fmean(rule["share_by_age"].values()) * ill_health_multiple(profile, rule)
        heads *= max(0.0, 1 - ill)
    return heads


def _scaled_policies(setup: Setup) -> Iterator[str]:
    for key in POLICIES_IN_STEP_WITH_PAY:
        if setup.policy[key] not in (0, catalogue()["policy"][key].value):
            yield (
                f"With a [profile], policy.{key} = {setup.policy[key]:,.10g} is scaled with the "
                "town's pay. `city-sim check` shows what it comes to. A policy event sets an "
                "exact amount."
            )
        if any(policy_values(setup, key)[1:]):
            yield (
                f"An event sets {key} to an exact amount, but with a [profile] the town does not "
                f"start at {setup.policy[key]:,.10g}. `city-sim check` shows what it starts at."
            )


def _idle_demand_events(setup: Setup) -> Iterator[str]:
    sells_all = setup.params["economy"]["sells_outside_by_sector"]
    for event in (each for each in setup.events if isinstance(each, OutsideDemand)):
        if event.scale > 1 and sells_all[event.sector] and event.sector != "J":
            yield (
                f"The outside_demand event on {event.on} adds no sales: sector {event.sector} "
                "already sells all that its premises let it make. Build it more premises instead."
            )
