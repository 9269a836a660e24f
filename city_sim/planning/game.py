"""The game as a value: a move gives a new game and leaves the old one as it was."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from city_sim.core.errors import InputError
from city_sim.core.seeds import LARGEST_SEED
from city_sim.dispatch.year import Year
from city_sim.planning.boards.board import Board
from city_sim.planning.boards.finding import load_board
from city_sim.planning.boards.years import fit_to_board, generated_years, read_years
from city_sim.planning.game_state import GameState
from city_sim.planning.luck import StageDraws, as_it_turns_out
from city_sim.planning.moves import IllegalMoveError, parse_move
from city_sim.planning.position import Position, opening_position
from city_sim.planning.rules import after_move
from city_sim.planning.scoring import ScoredYear, run_trial
from city_sim.planning.stage import resolve_stage
from city_sim.planning.view import players_view

MOST_MOVES = 20_000

Data = str | Path | Sequence[Year] | None


@dataclass(frozen=True)
class Situation:
    """All that a bot is given. It holds no seed, so no draw to come can be worked out from it."""

    board: Board
    years: tuple[Year, ...]
    position: Position


@dataclass(frozen=True)
class Game(GameState):
    """Start one with `new_game`."""

    def without_the_city(self) -> "Game":
        """The same game on its forecasts alone, for replays that need only the score."""
        return Game(**{each.name: getattr(self, each.name) for each in fields(Game)})

    @property
    def situation(self) -> Situation:
        return Situation(self.board, self.years, self.position)

    def play(self, *moves: str) -> "Game":
        """The game after these moves. Raises `IllegalMoveError` at the first that is refused."""
        game = self
        for text in moves:
            move, results = parse_move(game.board, text), game.results
            if len(game.moves) >= MOST_MOVES and move.verb not in ("commit", "simulate"):
                raise IllegalMoveError(f"A game has at most {MOST_MOVES:,} moves.")
            position = after_move(game.board, game.position, move)
            if move.verb == "simulate":
                draws = StageDraws(game.board, game.seed, position.stage)
                result, position = resolve_stage(draws, game.years[position.stage], position)
                results = (*results, result)
            game = replace(game, position=position, moves=(*game.moves, str(move)), results=results)
        return game

    def play_saved(self, move: str) -> "Game":
        """For a move from a save. On a city, one that is refused is kept, and is a difference."""
        return self.play(move)

    def view(self) -> dict[str, Any]:
        """What a player may know, ready for JSON: no seed, and no hidden setting."""
        return players_view(self)

    def trial(self, gw: Mapping[str, float] | None = None) -> ScoredYear:
        """The Dispatch Simulator: any portfolio on this stage's forecast, with no luck in it."""
        stage = self.position.stage
        return run_trial(self.board, stage, self.years[stage], self.portfolio if gw is None else gw)

    def outcome(self, stage: int) -> ScoredYear:
        """The hours of a stage already played, counted from 1, with its shock and disaster."""
        result = next((each for each in self.results if each.stage == stage), None)
        if result is None:
            raise InputError(f"Stage {stage} has not been played.")
        year = as_it_turns_out(self.years[stage - 1], result.demand_shock, result.disaster)
        return run_trial(self.board, stage - 1, year, result.gw)

    def with_year(self, stage: int, year: Year) -> "Game":
        """The game with another forecast for a stage, counted from 1, that is yet to be played."""
        if self.is_over or not self.position.stage < stage <= len(self.years):
            raise InputError(f"Stage {stage} is not one that is still to be played.")
        years = (*self.years[: stage - 1], fit_to_board(self.board, year), *self.years[stage:])
        return replace(self, years=years, outside_data=True)

    def restart(self, seed: int) -> "Game":
        """A new game on the same board and data."""
        if not 0 <= seed <= LARGEST_SEED:
            raise InputError(f"A seed is a whole number from 0 to {LARGEST_SEED}.")
        position = opening_position(self.board)
        return Game(self.board, int(seed), self.years, self.outside_data, position)


def new_game(board: Board | str | Path = "standard", seed: int = 1, data: Data = None) -> Game:
    """`data` is a folder with each stage's year, or the years. Without it they are generated."""
    if not isinstance(board, Board):
        board = load_board(board)
    if isinstance(data, str | Path):
        data = read_years(board, data)
    if data is not None and len(data) != len(board.stages):
        raise InputError(f"The board has {len(board.stages)} stages, and the data {len(data)}.")
    years = tuple(fit_to_board(board, year) for year in data) if data else generated_years(board)
    return Game(board, 0, years, data is not None, opening_position(board)).restart(seed)
