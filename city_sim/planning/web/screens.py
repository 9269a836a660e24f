"""What each of a player's pages shows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fastapi.responses import HTMLResponse

from city_sim.core.errors import InputError
from city_sim.files.values import parse_number
from city_sim.planning.game import Game
from city_sim.planning.moves import IllegalMoveError
from city_sim.planning.position import tokens_to_keep
from city_sim.planning.review.worst_hour import worst_hour
from city_sim.planning.scoring import ScoredYear
from city_sim.planning.units import unit_for
from city_sim.planning.web.charts import HEIGHT, week_plot, year_plot
from city_sim.planning.web.games import turns
from city_sim.planning.web.games.roster import RecordEntry, Seat
from city_sim.planning.web.pages import Site, page
from city_sim.planning.web.transfer import gives_bookmark

_LARGEST_GW = 1e6


@dataclass
class Screens:
    """Made for one request, from the game as it stands at that moment."""

    site: Site
    seat: Seat

    def __post_init__(self) -> None:
        room = self.site.room
        self.news = room.roster.news_for(self.seat)  # first, so that it is never ahead of the page
        with room.served(self.seat).lock:
            self.progress, self.turn = room.progress(self.seat), turns.turn_of(room, self.seat)
        self.seat = room.latest(self.seat)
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
            can_undo=turns.can_undo(room, self.seat, self.progress),
            refused={move: _refusal(game, move) for move in ("buy build", "buy shaping", "sell")},
            tokens_to_keep=tokens_to_keep,
            awaited=room.roster.awaited(game.position.stage + 1),
            gives_hints=room.gives_hints,
            hint=self._hint() if room.gives_hints else None,
        )

    def simulator(self, query: Mapping[str, str]) -> HTMLResponse:
        exact = self.game.portfolio
        own = {name: self.unit.typed(gw) for name, gw in exact.items()}
        typed = {name: query.get(f"size.{name}", size) for name, size in own.items()}
        try:
            # A size left as it was shown stands for the player's own, unrounded.
            gw = exact | {
                card.name: self._gw(card.title, typed[card.name])
                for card in self.game.board.resources
                if typed[card.name] != own[card.name]
            }
            charts = self._charts(self.game.trial(gw), query)
        except InputError as error:
            return self.show("simulator", 400, str(error), typed=typed, own=own, trial=None)
        return self.show("simulator", typed=typed, own=own, **charts)

    def stage(self, number: int, query: Mapping[str, str]) -> HTMLResponse:
        return self.show("stage", number=number, **self._charts(self.game.outcome(number), query))

    def show(self, name: str, status: int = 200, problem: str = "", **values: Any) -> HTMLResponse:
        view, room = self.game.view(), self.site.room
        return page(
            f"player/{name}",
            status,
            problem,
            view=view,
            titles=self.game.board.titles,
            unit=self.unit,
            turn=self.turn,
            news=self.news,
            seat=self.seat,
            name_is_fixed=room.why_name_is_fixed(self.seat),
            home=self.seat.home,
            in_class=room.roster.lesson is not None,
            ended=room.has_ended,
            repair=self._repair(),
            gives_bookmark=gives_bookmark(room, self.game),
            needs_no_key=self.site.needs_no_key,
            **values,
        )

    def _repair(self) -> RecordEntry | None:
        """The lecturer's last change to this game, until the stage that it led to is played."""
        record, now = reversed(self.site.room.roster.record), self.game.position
        last = next((each for each in record if each.team == self.seat.number and each.stage), None)
        return last if last and last.stage == now.stage + 1 and not self.game.is_over else None

    def _gw(self, title: str, typed: str) -> float:
        try:
            gw = parse_number(typed.strip() or "0", ".") / self.unit.per_gw
        except ValueError as error:
            raise InputError(f"{title}: {error}.") from None
        if not 0 <= gw <= _LARGEST_GW:
            raise InputError(f"{title} must be from 0 to {self.unit.power(_LARGEST_GW)}.")
        return gw

    def _charts(self, trial: ScoredYear, query: Mapping[str, str]) -> dict[str, Any]:
        done = trial.dispatch
        asked = query.get("week") or str(done.worst_week)
        if asked not in map(str, range(1, done.year.weeks + 1)):
            raise InputError(f"The year has weeks 1 to {done.year.weeks}.")
        return {
            "trial": trial,
            "worst_hour": worst_hour(done),
            "week": int(asked),
            "picked": bool(query.get("week")),
            "height": HEIGHT,
            "year_plot": year_plot(done, self.unit),
            "week_plot": week_plot(done, self.unit, int(asked)),
        }

    def _hint(self) -> dict[str, Any] | None:
        hint = self.site.room.served(self.seat).hint
        if hint is None or not hint.suits(self.game):
            return None
        if not hint.advice.done():
            return {"state": "thinking"}
        if hint.has_failed:
            return {"state": "failed"}
        advised, before, now = hint.advised, hint.game.position, self.game.position
        return {
            "state": "ready",
            "tokens": dict(zip(self.game.board.names, advised.tokens, strict=True)),
            "actions": [name for name in advised.actions if name not in before.actions],
            "buys_shaping": advised.bought_shaping and not now.bought_shaping,
            "budget_traded": before.budget
            - advised.budget
            - (advised.bought_shaping - before.bought_shaping),
            "is_outrun": hint.is_outrun(self.game),
            "reasons": [self.unit.within(reason) for reason in hint.advice.result().reasons],
        }


def _refusal(game: Game, move: str) -> str:
    try:
        game.play(move)
    except IllegalMoveError as error:
        return str(error)
    return ""
