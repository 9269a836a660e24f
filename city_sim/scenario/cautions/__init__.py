"""What will run, but probably not as its author meant."""

from city_sim.core.words import without_repeats
from city_sim.scenario.cautions.equipment import equipment_cautions, purchase_cautions
from city_sim.scenario.cautions.idle.buildings import idle_building_values
from city_sim.scenario.cautions.idle.events import idle_events
from city_sim.scenario.cautions.idle.settings import idle_settings
from city_sim.scenario.cautions.job_mix import job_mix_cautions
from city_sim.scenario.cautions.prices import price_cautions
from city_sim.scenario.cautions.profiles import profile_cautions
from city_sim.scenario.cautions.tariffs import tariff_cautions
from city_sim.scenario.cautions.town_size import town_size_cautions
from city_sim.scenario.cautions.units import wrong_units
from city_sim.scenario.cautions.using_less import using_less_cautions
from city_sim.scenario.setup import Setup

_CHECKS = (
    profile_cautions,
    job_mix_cautions,
    town_size_cautions,
    wrong_units,
    idle_events,
    tariff_cautions,
    price_cautions,
    using_less_cautions,
    purchase_cautions,
    equipment_cautions,
    idle_settings,
    idle_building_values,
)


def cautions(setup: Setup) -> list[str]:
    return without_repeats([text for check in _CHECKS for text in check(setup)])
