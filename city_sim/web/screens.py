"""What each of a player's pages shows."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from fastapi.responses import HTMLResponse

from city_sim.core.errors import InputError
from city_sim.core.words import counted
from city_sim.files.values import parse_number
from city_sim.planning.board import ACTIONS
from city_sim.planning.game import Game
from city_sim.planning.moves import IllegalMoveError, Move
from city_sim.planning.position import retiring, tokens_to_keep
from city_sim.planning.scoring import Trial
from city_sim.web.charts import HEIGHT, week_plot, year_plot
from city_sim.web.pages import Site, page
from city_sim.web.roster import Seat
from city_sim.web.units import unit_for

_LARGEST_GW = 1e6


@dataclass
class Screens:
    """Made for one request, from the game as it stands at that moment."""

    site: Site
    seat: Seat

    def __post_init__(self) -> None:
        self.progress = self.site.room.progress(self.seat)
        self.game = self.progress.game
        self.unit = unit_for(self.game)

    def board(self, status: int = 200, problem: str = "") -> HTMLResponse:
        game, room = self.game, self.site.room
        if game.is_over:
            seed = game.seed if room.reveals_luck else None
            return self.show("final", status, problem, seed=seed)
        return self.show(
            game.position.phase,
            status,
            problem,
            can_undo=self.progress.can_undo,
            refused={move: _refusal(game, move) for move in ("buy build", "buy shaping", "sell")},
            tokens_to_keep=tokens_to_keep,
            held=room.is_held(game.position.stage + 1),
            gives_hints=room.gives_hints,
            hint=self._hint() if room.gives_hints else None,
        )

    def warnings(self, move: Move) -> list[str]:
        """What a player should confirm before this move."""
        board, now = self.game.board, self.game.position
        if move.verb == "shape":
            return ["{} {}.".format(*ACTIONS[move.what]), "This choice cannot be changed later."]
        if move.verb != "commit":
            return []
        titles = {card.name: card.title for card in board.resources}
        closing = retiring(board, now).items()
        losses = [
            f"{self.unit.power(gw)} of {titles[n]} will retire for good." for n, gw in closing
        ]
        if now.build:
            losses.append(f"{counted(now.build, 'unspent Build token')} will be lost.")
        return losses

    def simulator(self, query: Mapping[str, str]) -> HTMLResponse:
        own = {name: f"{gw * self.unit.per_gw:.10g}" for name, gw in self.game.portfolio.items()}
        typed = {name: query.get(f"size.{name}", size) for name, size in own.items()}
        try:
            gw = {
                card.name: self._gw(card.title, typed[card.name])
                for card in self.game.board.resources
            }
            charts = self._charts(self.game.trial(gw), query)
        except InputError as error:
            return self.show("simulator", 400, str(error), typed=typed, own=own, trial=None)
        return self.show("simulator", typed=typed, own=own, **charts)

    def stage(self, number: int, query: Mapping[str, str]) -> HTMLResponse:
        return self.show("stage", number=number, **self._charts(self.game.outcome(number), query))

    def show(self, name: str, status: int = 200, problem: str = "", **values: Any) -> HTMLResponse:
        view, roster = self.game.view(), self.site.room.roster
        return page(
            name,
            status,
            problem,
            view=view,
            titles={card["name"]: card["title"] for card in view["resources"]},
            unit=self.unit,
            turn=self.progress.turn,
            name=self.seat.name,
            home=f"/play/{self.seat.key}",
            in_class=roster.lesson is not None,
            ended=roster.lesson is not None and roster.lesson.ended,
            open_door=self.site.has_open_door,
            **values,
        )

    def _gw(self, title: str, typed: str) -> float:
        try:
            gw = parse_number(typed.strip() or "0", ".") / self.unit.per_gw
        except ValueError as error:
            raise InputError(f"{title}: {error}.") from None
        if not 0 <= gw <= _LARGEST_GW:
            raise InputError(f"{title} must be from 0 to {self.unit.power(_LARGEST_GW)}.")
        return gw

    def _charts(self, trial: Trial, query: Mapping[str, str]) -> dict[str, Any]:
        done = trial.dispatch
        asked = query.get("week") or str(done.worst_week)
        if asked not in map(str, range(1, done.year.weeks + 1)):
            raise InputError(f"The year has weeks 1 to {done.year.weeks}.")
        return {
            "trial": trial,
            "week": int(asked),
            "picked": bool(query.get("week")),
            "height": HEIGHT,
            "year_plot": year_plot(done, self.unit),
            "week_plot": week_plot(done, self.unit, int(asked)),
        }

    def _hint(self) -> dict[str, Any] | None:
        hint = self.site.room.table(self.seat).hint
        if hint is None or not hint.suits(self.game):
            return None
        if not hint.advice.done():
            return {"state": "thinking"}
        if hint.advice.exception():
            return {"state": "failed"}
        advice = hint.advice.result()
        advised = hint.game.play(*takewhile(lambda move: move != "simulate", advice.moves)).position
        before = hint.game.position
        return {
            "state": "ready",
            "tokens": dict(zip(self.game.board.names, advised.tokens, strict=True)),
            "actions": [ACTIONS[name][0] for name in advised.actions if name not in before.actions],
            "budget_spent": before.budget - advised.budget,
            "reasons": [self.unit.within(reason) for reason in advice.reasons],
        }


def _refusal(game: Game, move: str) -> str:
    try:
        game.play(move)
    except IllegalMoveError as error:
        return str(error)
    return ""
