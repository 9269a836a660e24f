"""Where a game stands, and its score. `Game` adds the moves that lead on from there."""

from dataclasses import dataclass, field
from typing import Any

from city_sim.dispatch.year import Year
from city_sim.planning.boards.board import Board
from city_sim.planning.position import Position, portfolio
from city_sim.planning.stage import StageResult
from city_sim.planning.town_record import TownRecord


@dataclass(frozen=True)
class GameState:
    board: Board = field(repr=False)
    seed: int = field(repr=False)
    years: tuple[Year, ...] = field(repr=False)  # each stage's forecast
    outside_data: bool = field(repr=False)
    position: Position
    moves: tuple[str, ...] = field(default=(), repr=False)
    results: tuple[StageResult, ...] = field(default=(), repr=False)

    @property
    def is_over(self) -> bool:
        return self.position.phase == "over"

    @property
    def affordability_points(self) -> int:
        """Earned only once the game is over."""
        return self.position.budget * self.board.rules.points_per_budget if self.is_over else 0

    @property
    def score(self) -> int:
        by_stage = sum(result.points for result in self.results)
        return self.board.start.points + by_stage + self.affordability_points + self.kept_points

    @property
    def description(self) -> str:
        return self.board.description

    @property
    def portfolio(self) -> dict[str, float]:
        """The GW that will run in this stage, with the tokens as they now lie."""
        return portfolio(self.board, self.position)

    @property
    def city_settings(self) -> dict[str, Any] | None:
        """The scenario of the town that it is played on, if it is."""
        return None

    @property
    def record(self) -> TownRecord | None:
        """The results that its save holds. A board alone always replays the same, so needs none."""
        return None

    @property
    def differences(self) -> tuple[str, ...]:
        """Sentences on how a loaded game's town replayed differently. None if it did not."""
        return ()

    @property
    def kept_points(self) -> int:
        """What a score recorded without its stages has over the replay of those stages."""
        return 0

    @property
    def replayed_score(self) -> int:
        """The score by this version's replay alone, whatever a save recorded."""
        return self.score
