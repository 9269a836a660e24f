"""A game whose town lives through each stage, and which keeps to the results that it recorded."""

import re
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from city_sim.core.errors import InputError
from city_sim.core.words import counted
from city_sim.planning.boards.board import Board
from city_sim.planning.boards.finding import load_board
from city_sim.planning.game import Game, new_game
from city_sim.planning.moves import IllegalMoveError
from city_sim.planning.on_city import differences
from city_sim.planning.on_city.figures import opening_figures, stage_figures
from city_sim.planning.on_city.fitting import fitted
from city_sim.planning.on_city.forecasts import forecasts, town_over_board
from city_sim.planning.on_city.living import live_the_stage
from city_sim.planning.position import Position
from city_sim.planning.town_record import STAGE_YEARS, StageRecord, TownRecord, TownStage
from city_sim.results.results import Results
from city_sim.scenario.reading.loading import load_quietly, scenario_from_settings
from city_sim.scenario.scenario import Scenario, setup_of
from city_sim.simulation.city import City

_A_YEAR = re.compile(r"\b(19|2\d)\d\d\b")


@dataclass(frozen=True, kw_only=True)
class CityGame(Game):
    """Start one with `new_city_game`."""

    scenario: Scenario = field(repr=False)
    _record: TownRecord = field(repr=False)  # while a save is replayed, it runs ahead of the moves
    _replayed: tuple[StageRecord, ...] = field(default=(), repr=False)  # as this version found them
    _resized_by: float = field(default=1.0, repr=False)  # the town, since the board was fitted
    _refused: tuple[str, ...] = field(default=(), repr=False)
    _stopped: str = field(default="", repr=False)  # why the town could not go on
    _city: City = field(repr=False, compare=False)  # never stepped: each stage runs on a fork

    @property
    def city_results(self) -> Results:
        """The town's tables so far."""
        return self._city.results

    @property
    def city_settings(self) -> dict[str, Any]:
        return setup_of(self.scenario).settings

    @property
    def record(self) -> TownRecord:
        return self._record.first(len(self.results))

    @property
    def lived(self) -> tuple[TownStage, ...]:
        return tuple(stage.town for stage in self.record.stages if stage.town)

    @property
    def description(self) -> str:
        """The board's own is left out if it names a year, since the town has other dates."""
        stages, own = self.board.stages, self.board.description
        return (
            f"The board is cut to the size of {self.scenario.title}, which lives with your plants "
            f"for {counted(len(stages), 'stage')} of {STAGE_YEARS} years. The first opens in "
            f"{stages[0].year}, and the last in {stages[-1].year}. "
            f"{'' if _A_YEAR.search(own) else own}"
        ).strip()

    @property
    def kept_points(self) -> int:
        record = self.record
        if record.kept_score is None:
            return 0
        results = self.results[: record.unrecorded_stages]
        budget = self.affordability_points if len(results) == len(self.board.stages) else 0
        return record.kept_score - self.board.start.points - budget - sum(r.points for r in results)

    @property
    def replayed_score(self) -> int:
        earned = sum(result.reliability_points + result.clean_points for result in self.results)
        replayed = sum(stage.points for stage in self._replayed)
        return self.score - self.kept_points - earned + replayed

    @property
    def differences(self) -> tuple[str, ...]:
        return (
            *differences.of_an_unrecorded_game(self.record, self.kept_points),
            *differences.of_the_stages(self.record.stages, self._replayed),
            *differences.of_the_opening(self._resized_by),
            *differences.of_the_moves(self._refused),
            *filter(None, [self._stopped]),
        )

    def play(self, *moves: str) -> "CityGame":
        game = self
        for move in moves:
            before, game = game.position, Game.play(game, move)  # type: ignore[assignment]
            if len(game.results) > len(game._replayed):  # noqa: SLF001
                game = game._with_the_stage_lived(before)  # noqa: SLF001
        return game

    def play_saved(self, move: str) -> "CityGame":
        try:
            return self.play(move)
        except IllegalMoveError as error:
            refusal = f"move {len(self.moves) + 1}, {move[:80]!r}. {error}"
            return replace(self, moves=(*self.moves, move), _refused=(*self._refused, refusal))

    def view(self) -> dict[str, Any]:
        opening = self._record.opening
        town = {
            "title": self.scenario.title,
            "residents": self._city.residents,
            "opening": opening and opening.model_dump(),
            "stages": [each.model_dump() for each in self.lived],
        }
        return super().view() | {"city": town}

    def restart(self, seed: int) -> "CityGame":
        return _open(self.board, self.scenario, seed, TownRecord())

    def _with_the_stage_lived(self, before: Position) -> "CityGame":
        game, town = self._with_the_town_run(before)
        found, record = StageRecord.of(self.results[-1], town), self._record
        if len(record.stages) < len(self.results):
            record = record.model_copy(update={"stages": (*record.stages, found)})
        result = record.stages[len(self.results) - 1].laid_over(self.results[-1])
        return replace(
            game,
            results=(*self.results[:-1], result),
            _record=record,
            _replayed=(*self._replayed, found),
        )

    def _with_the_town_run(self, before: Position) -> tuple["CityGame", TownStage | None]:
        """A town that cannot go on must not cost the players their game."""
        if self._stopped:
            return self, None
        result, years, played = self.results[-1], self.years, len(self.results)
        try:
            city = live_the_stage(
                self._city, setup_of(self.scenario), self.board, years[before.stage], before, result
            )
            if not self.is_over:
                years = (*years[:played], *forecasts(self.board, self.scenario, city)[played:])
        except InputError as error:
            stopped = (
                f"The town could not be run through stage {result.stage}, so the game goes on "
                f"with the forecasts that it had. {error}"
            )
            return replace(self, _stopped=stopped), None
        town = stage_figures(city.results, result.stage, self._city.today)
        return replace(self, years=years, _city=city), town


def new_city_game(
    scenario: Scenario | str | Path, board: Board | str | Path = "standard", seed: int = 1
) -> CityGame:
    """The board is scaled to the town's yearly demand. `seed` is the game's own luck."""
    scenario = scenario if isinstance(scenario, Scenario) else load_quietly(scenario)
    board = board if isinstance(board, Board) else load_board(board)
    return _open(*fitted(board, scenario), seed, TownRecord())


def reopen_on_city(
    board: Board, settings: dict[str, Any], seed: int, record: TownRecord, origin: str
) -> CityGame:
    """A saved game before its first move. As its moves are played, the record's results stand."""
    return _open(board, scenario_from_settings(settings, origin), seed, record)


def _open(board: Board, scenario: Scenario, seed: int, record: TownRecord) -> CityGame:
    """For a board and a scenario that have been fitted to each other."""
    city = City(scenario)
    game = replace(new_game(board, seed, forecasts(board, scenario, city)), outside_data=False)
    return CityGame(
        **{each.name: getattr(game, each.name) for each in fields(Game)},
        scenario=scenario,
        _record=record.model_copy(update={"opening": record.opening or opening_figures(city)}),
        _resized_by=town_over_board(board, city),
        _city=city,
    )
