"""A stage in the town: tokens become plants, luck becomes events, and five years pass."""

from datetime import date, timedelta
from typing import Any

from city_sim.core.calendar import HOURS_PER_DAY, MONTHS_PER_YEAR
from city_sim.core.units import KW_PER_MW, MW_PER_GW
from city_sim.dispatch.resources import Resource
from city_sim.dispatch.year import Year
from city_sim.planning.boards.board import Board, Card
from city_sim.planning.on_city.forecasts import first_from, growth
from city_sim.planning.on_city.tariffs import review_tariffs
from city_sim.planning.position import Position
from city_sim.planning.stage import StageResult
from city_sim.planning.town_record import STAGE_YEARS
from city_sim.scenario.cautions.announcing import unannounced
from city_sim.scenario.setup import Setup
from city_sim.simulation.city import City

_KINDS = {
    "nuclear": "nuclear_plant",
    "solar_pv": "solar_farm",
    "distributed_solar": "rooftop_solar",
    "onshore_wind": "wind_farm",
    "offshore_wind": "offshore_wind_farm",
}


@unannounced()
def live_the_stage(
    city: City, setup: Setup, board: Board, year: Year, before: Position, result: StageResult
) -> City:
    """The town five years on. The one that is given stays as it was."""
    city = city.fork()
    for card, resource, had, per_token in zip(
        board.resources, year.resources, before.gw, before.gw_per_token, strict=True
    ):
        gw, standing = result.gw[card.name], had if before.stage else 0.0
        if gw < standing:
            city.add_event("demolish", building=_name(card))
            standing = 0.0
        inherited = min(gw, had) - standing
        # Experience makes a token buy more, and so each GW cost less.
        price = card.gw_per_token / per_token if per_token else 0.0
        for size, price_level in ((inherited, 0.0), (gw - had, price)):
            if size > 0:
                plant = _plant(setup, card, resource, year, size, price_level)
                city.add_event("build", building=plant, bond=price_level > 0)
    _add_the_luck(city, board, year, result)
    for _ in range(STAGE_YEARS):
        review_tariffs(city, setup, city.run(MONTHS_PER_YEAR))
    return city


def _name(card: Card) -> str:
    """Demolition goes by name or kind, so this must be no other building's name and no kind."""
    return f"{card.name} (planned)"


def _kind(card: Card, resource: Resource) -> str:
    if resource.stores or resource.emitting:
        return "battery" if resource.stores else "gas_plant"
    return _KINDS.get(card.like or card.name, "clean_firm_plant")


def _plant(
    setup: Setup, card: Card, resource: Resource, year: Year, gw: float, price_level: float
) -> dict[str, Any]:
    """A building of this size that works at once, at its blueprint's cost pro rata."""
    kind, kw = _kind(card, resource), gw * MW_PER_GW * KW_PER_MW
    plan = setup.blueprints[kind]
    if resource.stores:
        rating, sizes = "stores_kwh", {"power_kw": kw, "stores_kwh": kw * resource.storage_hours}
    else:
        regimes = setup.params["energy"]["wind_output_multiplier_by_regime"]
        regime = regimes[setup.city["wind"]] if plan.supplies == "wind" else 1
        kwh_day = kw * HOURS_PER_DAY * year.available(card.name).mean() / (regime or 1)
        rating, sizes = "output_kwh_day", {"output_kwh_day": kwh_day}
    scale = sizes[rating] / getattr(plan, rating) if getattr(plan, rating) else 0.0
    costs = {"cost_usd": plan.cost_usd * scale * price_level, "upkeep_usd": plan.upkeep_usd * scale}
    return {"kind": kind, "name": _name(card), "build_months": 0, **sizes, **costs}


def _add_the_luck(city: City, board: Board, year: Year, result: StageResult) -> None:
    """The demand shock lasts the stage. A disaster comes once, in its first year."""
    change = growth(board, result.stage - 1) * (1 + result.demand_shock) - 1
    city.add_event("demand_shock", change=change, months=STAGE_YEARS * MONTHS_PER_YEAR)
    if disaster := result.disaster:
        cards = zip(board.resources, year.resources, strict=True)
        kinds = {_kind(card, each) for card, each in cards if card.name in disaster.resources}
        on = date(city.today.year, 1, 1) + timedelta(weeks=disaster.first_week - 1)
        city.add_event(
            "climate_disaster",
            first_from(city.today, on),
            days=timedelta(weeks=disaster.weeks).days,
            plants=sorted(kinds),
            share=disaster.share,
        )
