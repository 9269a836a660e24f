"""The game on a city: tokens become plants, and the town lives through each stage's five years."""

from dataclasses import asdict, dataclass, field, fields, replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from city_sim.core.calendar import HOURS_PER_DAY, MONTHS_PER_YEAR, add_months
from city_sim.core.errors import InputError
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.names import Weather, label
from city_sim.core.tables import Floats
from city_sim.dispatch.profiles import PEAK_OVER_MEAN, generate_profiles
from city_sim.dispatch.resources import Resource
from city_sim.dispatch.year import MW_PER_GW, Year
from city_sim.model import City
from city_sim.planning.board import Board, Card
from city_sim.planning.boards import load_board
from city_sim.planning.game import Game, new_game
from city_sim.planning.position import Position
from city_sim.planning.stage import StageResult
from city_sim.planning.years import GAME_HOURS, fit_to_board
from city_sim.results.grid_tables import GRAMS_PER_TONNE
from city_sim.results.results import Results
from city_sim.results.summary import total
from city_sim.scenario.events import DemandShock, SetPolicy
from city_sim.scenario.loading import load_scenario, scenario_from_settings
from city_sim.scenario.scenario import Scenario, Setup, setup_of

STAGE_YEARS = 5
_LAST_YEAR = 2999  # in which an event may fall
_KW_PER_MW = 1_000
_KINDS = {
    "nuclear": "nuclear_plant",
    "solar_pv": "solar_farm",
    "distributed_solar": "rooftop_solar",
    "onshore_wind": "wind_farm",
    "offshore_wind": "offshore_wind_farm",
}
_TARIFFS = ("home_power_usd_per_kwh", "business_power_usd_per_kwh")


@dataclass(frozen=True)
class TownStage:
    """What a stage was like to live through. Stocks are as at its end, and fifths poorest first."""

    stage: int
    first_year: int
    last_year: int
    residents: int
    jobs: int
    unemployment_rate: float  # the mean
    companies_closed: int
    treasury_usd: float
    carbon_tonnes: float
    carbon_g_per_kwh: float
    lost_load_hours: int
    energy_burden: list[float]
    dark_hours: list[float]  # a household's, in a mean year


@dataclass(frozen=True, kw_only=True)
class CityGame(Game):
    """Start one with `new_city_game`."""

    scenario: Scenario = field(repr=False)
    lived: tuple[TownStage, ...] = field(default=(), repr=False)
    _city: City = field(repr=False, compare=False)  # never stepped: each stage runs on a fork

    @property
    def city_results(self) -> Results:
        """The town's tables so far."""
        return self._city.results

    @property
    def city_settings(self) -> dict[str, Any]:
        return setup_of(self.scenario).settings

    def play(self, *moves: str) -> "CityGame":
        game = self
        for move in moves:
            before, game = game.position, Game.play(game, move)  # type: ignore[assignment]
            if len(game.results) > len(game.lived):
                game = _live_the_stage(game, before)
        return game

    def view(self) -> dict[str, Any]:
        town = {"title": self.scenario.title, "residents": self._city._town.residents}
        return super().view() | {"city": town | {"stages": [asdict(each) for each in self.lived]}}

    def restart(self, seed: int) -> "CityGame":
        return open_on_city(self.board, self.scenario, seed)


def new_city_game(
    scenario: Scenario | str | Path, board: Board | str | Path = "standard", seed: int = 1
) -> CityGame:
    """The board is scaled to the town's yearly demand. `seed` is the game's own luck."""
    scenario = scenario if isinstance(scenario, Scenario) else load_scenario(scenario)
    board = board if isinstance(board, Board) else load_board(board)
    if board.start.stage > 1:
        raise InputError(f"{board.name} opens part-way through a game, so it cannot go on a city.")
    if scenario.start.year > (latest := _LAST_YEAR - len(board.stages) * STAGE_YEARS):
        raise InputError(f"To play all of {board.name}, a town must start by {latest}.")
    scenario = _without_its_own_supply(scenario, len(board.stages))
    mean_gw = _forecast(City(scenario), 1.0).load_mw.mean() / MW_PER_GW
    scale = mean_gw / (board.stages[0].peak_gw / PEAK_OVER_MEAN)
    return open_on_city(_scaled(board, scale, scenario.start.year), scenario, seed)


def open_on_city(board: Board, scenario: Scenario, seed: int) -> CityGame:
    """For a board and a scenario that `new_city_game` has already fitted to each other."""
    city = City(scenario)
    game = replace(new_game(board, seed, _forecasts(board, scenario, city)), outside_data=False)
    opening = {each.name: getattr(game, each.name) for each in fields(Game)}
    return CityGame(**opening, scenario=scenario, _city=city)


def reopen_on_city(board: Board, settings: dict[str, Any], seed: int, origin: str) -> CityGame:
    return open_on_city(board, scenario_from_settings(settings, origin), seed)


def _without_its_own_supply(scenario: Scenario, stages: int) -> Scenario:
    """The players' plants are the town's only power."""
    setup = setup_of(scenario)
    supply = {kind for kind, plan in setup.blueprints.items() if plan.supplies != "none"}
    names = supply | {each.name for _, each in setup.listed_buildings() if each.kind in supply}

    def is_of_supply(event: dict[str, Any]) -> bool:
        if event["kind"] == "build":
            return event["building"]["kind"] in supply
        if event["kind"] == "demolish":
            return event["building"] in names
        return event["kind"] in ("outage", "turn_tower", "climate_disaster")

    settings = {key: value for key, value in setup.settings.items() if key != "years"} | {
        "months": stages * STAGE_YEARS * MONTHS_PER_YEAR,
        "city": setup.city | {"power": "none"},
        "grid": setup.settings["grid"] | {"resolution": "hourly"},
        "buildings": [each for each in setup.settings["buildings"] if each["kind"] not in supply],
        "events": [each for each in setup.settings["events"] if not is_of_supply(each)],
    }
    return scenario_from_settings(settings, scenario.title)


def _scaled(board: Board, scale: float, first_year: int) -> Board:
    settings = board.model_dump()
    for place, stage in enumerate(settings["stages"]):
        stage |= {"peak_gw": stage["peak_gw"] * scale, "year": first_year + place * STAGE_YEARS}
    for card in settings["resources"]:
        card |= {name: card[name] * scale for name in ("start_gw", "gw_per_token")}
        card["relicensing_stage"] = 0  # it rounds to whole GW, as the next setting does
    settings["rules"]["whole_gw_per_token"] = False
    return Board.model_validate(settings)


def _growth(board: Board, stage: int) -> float:
    """Each building draws more as the board's demand grows, as it would with electrification."""
    return board.stages[stage].peak_gw / board.stages[0].peak_gw


def _own_shocks(scenario: Scenario, stage: int) -> Floats:
    """What the scenario's demand shocks do to a stage's first year, by hour from 1 January."""
    opens = add_months(scenario.start, stage * STAGE_YEARS * MONTHS_PER_YEAR)
    days = [date(opens.year, 1, 1) + timedelta(each) for each in range(GAME_HOURS // HOURS_PER_DAY)]
    days = [_first_from(opens, day) for day in days]
    multipliers = np.ones(len(days))
    for event in setup_of(scenario).events:
        if isinstance(event, DemandShock):
            multipliers[[event.on <= day < event.ends for day in days]] *= 1 + event.change
    return multipliers.repeat(HOURS_PER_DAY)


def _first_from(opens: date, day: date) -> date:
    """A stage may open in any month, so its first year may meet this date only in the next."""
    return day if day >= opens else add_months(day, MONTHS_PER_YEAR)


def _forecasts(board: Board, scenario: Scenario, city: City) -> tuple[Year, ...]:
    return tuple(
        fit_to_board(board, _forecast(city, _growth(board, each) * _own_shocks(scenario, each)))
        for each in range(len(board.stages))
    )


def _forecast(city: City, growth: float | Floats) -> Year:
    """The buildings as they stand, in this year's weather."""
    grid, year = city._grid, city.today.year
    hours = grid.forecaster.year(year)[:GAME_HOURS]
    days = np.datetime64(f"{year}-01-01") + np.arange(GAME_HOURS) // HOURS_PER_DAY
    season = grid.town.params.seasonal_demand[days.astype("M8[M]").astype(int) % MONTHS_PER_YEAR]
    draw_kw = (hours["load"] * grid.survey.totals.draw_kwh).sum(axis=1) / HOURS_PER_DAY
    load_kw = draw_kw * season * growth
    if load_kw.max() < 1:
        raise InputError("Next to nothing in this town draws power, so there is no game to play.")
    usual = generate_profiles(0, year).availability
    shares = {
        label(each): np.minimum(1, hours["output"][:, each] * usual[label(each)].mean())
        for each in Weather
        if each != Weather.STEADY
    }
    return Year(load_kw / _KW_PER_MW, shares)


def _live_the_stage(game: CityGame, before: Position) -> CityGame:
    city, result, year = game._city.fork(), game.results[-1], game.years[before.stage]
    setup, start = setup_of(game.scenario), city.today
    for card, resource, had, per_token in zip(
        game.board.resources, year.resources, before.gw, before.gw_per_token, strict=True
    ):
        gw, standing = result.gw[card.name], had if game.lived else 0.0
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
    _add_the_luck(city, game.board, year, result)
    for _ in range(STAGE_YEARS):
        _review_tariffs(city, setup, city.run(MONTHS_PER_YEAR))
    played = len(game.results)
    years = (
        game.years
        if game.is_over
        else (*game.years[:played], *_forecasts(game.board, game.scenario, city)[played:])
    )
    lived = (*game.lived, _look_back(city.results, result.stage, start))
    return replace(game, years=years, lived=lived, _city=city)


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
    kind, kw = _kind(card, resource), gw * MW_PER_GW * _KW_PER_MW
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
    change = _growth(board, result.stage - 1) * (1 + result.demand_shock) - 1
    city.add_event("demand_shock", change=change, months=STAGE_YEARS * MONTHS_PER_YEAR)
    if disaster := result.disaster:
        cards = zip(board.resources, year.resources, strict=True)
        kinds = {_kind(card, each) for card, each in cards if card.name in disaster.resources}
        on = date(city.today.year, 1, 1) + timedelta(weeks=disaster.first_week - 1)
        city.add_event(
            "climate_disaster",
            _first_from(city.today, on),
            days=timedelta(weeks=disaster.weeks).days,
            plants=sorted(kinds),
            share=disaster.share,
        )


def _review_tariffs(city: City, setup: Setup, results: Results) -> None:
    """Each year the tariffs pass on what a kWh cost to supply, beyond what they already cover."""
    demand = total(results.grid_monthly.tail(MONTHS_PER_YEAR), "demand_kwh")
    extra = _years_supply_cost_usd(city, results) / max(1.0, demand)
    extra -= setup.params["hourly"]["supply_cost_in_tariffs_usd_per_kwh"]
    policy = dict(setup.policy)
    for event in sorted(setup.events, key=lambda event: event.on):
        if isinstance(event, SetPolicy) and event.on <= city.today:
            policy |= event.changes
    city.set_policy(**{name: round(max(0.0, policy[name] + extra), 4) for name in _TARIFFS})


def _years_supply_cost_usd(city: City, results: Results) -> float:
    """Fuel, upkeep and the plants' bonds. The treasury's debt service includes other bonds too."""
    since, params = add_months(city.today, -MONTHS_PER_YEAR), city._town.params
    fuel_usd = total(results.grid_daily.filter(pl.col("date") >= since), "fuel_cost_usd")
    plants = city._town.buildings.rows[city._grid.survey.plants["building"]]
    term = int(params.bond_term_years) * MONTHS_PER_YEAR
    unpaid = plants[plants["works_from"] >= add_months(city.today, -term).toordinal()]
    discounts = (1 + params.bond_interest_rate / MONTHS_PER_YEAR) ** -np.arange(1, term + 1)
    monthly_cents = plants["upkeep_cents"].sum() + unpaid["cost_cents"].sum() / discounts.sum()
    return float(fuel_usd + float(monthly_cents) * MONTHS_PER_YEAR / CENTS_PER_USD)


def _look_back(results: Results, stage: int, start: date) -> TownStage:
    town, grid, fifths = (
        table.filter(pl.col("month") >= start)
        for table in (results.city_monthly, results.grid_monthly, results.fifths_monthly)
    )
    end, by_fifth = town.row(-1, named=True), fifths.partition_by("fifth")
    tonnes = total(grid, "carbon_tonnes")
    return TownStage(
        stage=stage,
        first_year=start.year,
        last_year=end["month"].year,
        residents=end["residents"],
        jobs=end["employed"],
        unemployment_rate=total(town, "unemployment_rate") / town.height,
        companies_closed=int(total(town, "companies_closed")),
        treasury_usd=end["treasury_usd"],
        carbon_tonnes=tonnes,
        carbon_g_per_kwh=tonnes * GRAMS_PER_TONNE / max(1.0, total(grid, "delivered_kwh")),
        lost_load_hours=int(total(grid, "short_hours")),
        energy_burden=[
            total(each, "energy_usd") / max(1.0, total(each, "income_usd")) for each in by_fifth
        ],
        dark_hours=[total(each, "dark_hours") / STAGE_YEARS for each in by_fifth],
    )
