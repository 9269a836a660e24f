"""The routes under a player's or a team's link."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Request, Response

from city_sim.core.errors import InputError
from city_sim.planning.cautions import cautions, shaping_about_to_lapse
from city_sim.planning.moves import parse_move
from city_sim.planning.rules import after_move
from city_sim.planning.units import unit_for
from city_sim.planning.web.games import hints, turns
from city_sim.planning.web.games.roster import Seat
from city_sim.planning.web.pages import ReplacedLinkError, ThisSite, attachment, go_to
from city_sim.planning.web.screens import Screens
from city_sim.planning.web.transfer import download, gives_bookmark

router = APIRouter(prefix="/play/{key}")


async def _seat(key: str, site: ThisSite) -> Seat:
    if seat := site.room.seat_with(key):
        return seat
    raise ReplacedLinkError() if site.room.has_replaced(key) else HTTPException(404)


ThisSeat = Annotated[Seat, Depends(_seat)]
FormText = Annotated[str, Form()]


@router.get("")
def board(site: ThisSite, seat: ThisSeat) -> Response:
    return Screens(site, seat).board()


@router.post("")
def act(
    site: ThisSite,
    seat: ThisSeat,
    turn: FormText = "",
    move: FormText = "",
    tool: FormText = "",
    confirmed: FormText = "",
) -> Response:
    """Plays a move, or uses a tool that is none: `undo`, `hint` or `follow`."""
    tools: dict[str, Callable[[], object]] = {
        "undo": lambda: turns.undo(site.room, seat, turn),
        "hint": lambda: _ask_for_hint(site, seat),
        "follow": lambda: _follow_hint(site, seat, turn),
    }
    try:
        with site.room.served(seat).lock:
            if tool not in tools:
                return _play(site, seat, turn, move, bool(confirmed))
            tools[tool]()
    except InputError as error:
        status = 409 if isinstance(error, turns.StaleTurnError) else 400
        return Screens(site, seat).board(status, str(error))
    return go_to(seat.home)


def _play(site: ThisSite, seat: Seat, turn: str, text: str, confirmed: bool) -> Response:
    room = site.room
    game = turns.at(room, seat, turn).game
    move, stage = parse_move(game.board, text), game.position.stage + 1
    if move.verb == "simulate" and room.roster.awaited(stage):
        raise InputError(f"Other teams are still building in stage {stage}.")
    after_move(game.board, game.position, move)  # refuses an illegal move before asking
    warnings = cautions(game, move, unit_for(game).power)
    if move.verb == "simulate":  # not at the keyboard, where it would stall a piped script
        warnings = warnings or shaping_about_to_lapse(game)
    if warnings and not confirmed:
        return Screens(site, seat).show("confirm", move=move, warnings=warnings)
    turns.play(room, seat, turn, str(move))
    return go_to(seat.home + f"/stage/{stage}" * (move.verb == "simulate"))


def _ask_for_hint(site: ThisSite, seat: Seat) -> None:
    served = site.room.served(seat)
    game, old = served.progress.game, served.hint
    if not site.room.gives_hints:
        raise InputError("The lecturer has turned hints off.")
    if game.is_over:
        raise InputError("The game is over.")
    if old and old.suits(game) and not old.is_outrun(game) and not old.has_failed:
        return
    # Teams that open a stage alike then share one answer.
    served.hint = hints.ask(served.progress.opening if game.position.phase == "resources" else game)


def _follow_hint(site: ThisSite, seat: Seat, turn: str) -> None:
    hint, game = site.room.served(seat).hint, turns.at(site.room, seat, turn).game
    if not (hint and hint.suits(game) and hint.is_ready and site.room.gives_hints):
        raise InputError("There is no hint to follow. Ask the advisor first.")
    turns.follow(site.room, seat, turn, hint.advice.result().moves)


@router.get("/news")
async def news(site: ThisSite, seat: ThisSeat) -> Response:
    """Every open page of a class asks for this often, so it reads no game and takes no lock."""
    return Response(site.room.roster.news_for(seat), media_type="text/plain")


@router.post("/name")
def rename(site: ThisSite, seat: ThisSeat, name: FormText = "") -> Response:
    try:
        site.room.rename(seat, name)
    except InputError as error:
        return Screens(site, seat).board(400, str(error))
    return go_to(seat.home)


@router.get("/simulator")
def simulator(site: ThisSite, seat: ThisSeat, request: Request) -> Response:
    return Screens(site, seat).simulator(request.query_params)


@router.get("/stage/{number:int}")
def stage(site: ThisSite, seat: ThisSeat, number: int, request: Request) -> Response:
    screens = Screens(site, seat)
    try:
        return screens.stage(number, request.query_params)
    except InputError as error:
        return screens.board(404, str(error))


@router.get("/leaderboard")
def leaderboard(site: ThisSite, seat: ThisSeat) -> Response:
    if not site.room.roster.lesson:
        raise HTTPException(404)
    return Screens(site, seat).show("ranking", ranked=site.room.roster.ranked(), own=seat.id)


@router.get("/save")
def save(site: ThisSite, seat: ThisSeat) -> Response:
    game = site.room.progress(seat).game
    name = f"{seat.id}{'-bookmark' * gives_bookmark(site.room, game)}.json"
    return attachment(download(site.room, seat, game), name, "application/json")
