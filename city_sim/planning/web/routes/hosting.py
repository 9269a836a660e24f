"""The routes of whoever started the server, and the projector's."""

import math

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from city_sim.core.errors import InputError
from city_sim.planning.game import Game
from city_sim.planning.web.games.room import same_key
from city_sim.planning.web.games.served import GameProgress
from city_sim.planning.web.pages import Hosted, Site, ThisSite, go_to, page
from city_sim.planning.web.routes import lecturing
from city_sim.planning.web.transfer import uploaded

router = APIRouter()

_FEWEST_ROWS, _MOST_IN_ONE_COLUMN = 8, 12


@router.get("/")
def front_page(site: ThisSite) -> Response:
    if site.needs_no_key:
        return go_to(site.home)
    return page("notice", heading="Welcome", text="To play, open the link that you were given.")


@router.get("/watch/{key}")
def projector(site: ThisSite, key: str) -> Response:
    roster = site.room.roster
    if not (roster.lesson and same_key(roster.lesson.watch_key, key)):
        raise HTTPException(404)
    ranked = roster.ranked()
    return page("lecturer/projector", ranked=ranked, rows=_rows_on_a_screen(len(ranked)))


def _rows_on_a_screen(teams: int) -> int:
    """In each column, so that every team is shown and its row has about the shape of a name."""
    columns = max(1, math.ceil(math.sqrt(teams / _MOST_IN_ONE_COLUMN)))
    return max(_FEWEST_ROWS, math.ceil(teams / columns))


@router.get("/host/{key}")
def host_page(site: Hosted, request: Request) -> Response:
    return lecturing.desk(site, request) if site.room.roster.lesson else _lobby(site)


@router.post("/host/{key}")
async def act(site: Hosted, request: Request) -> Response:
    async with request.form() as form:
        fields = {name: value for name, value in form.items() if isinstance(value, str)}
        if site.room.roster.lesson:
            return await run_in_threadpool(lecturing.act, site, request, fields)
        return await run_in_threadpool(_open_a_game, site, fields, form.get("file"))


def _open_a_game(site: Site, fields: dict[str, str], file: UploadFile | str | None) -> Response:
    try:
        match fields.get("action"):
            case "new":
                game = site.options.chosen(fields.get("board", ""), fields.get("town", ""))
                progress = GameProgress(game, game)
            case "load":
                if not (isinstance(file, UploadFile) and file.filename):
                    raise InputError("Choose a saved game to load.")
                progress = uploaded(site.room, file.file.read(), file.filename)
            case _:
                raise InputError("That cannot be done here.")
        return go_to(site.room.add(progress, _title(progress.game)).home)
    except InputError as error:
        return _lobby(site, 400, str(error))


def _title(game: Game) -> str:
    town = game.view().get("city")
    return f"{game.board.name}{' in ' + town['title'] if town else ''}"[:45] + ", game"


def _lobby(site: Site, status: int = 200, problem: str = "") -> Response:
    room, options = site.room, site.options
    return page(
        "lobby",
        status,
        problem,
        roster=room.roster,
        home=site.home,
        folder=room.folder,
        boards={value: (each.name, each.description) for value, each in options.boards().items()},
        towns=options.towns(),
        own_town=bool(options.city),
    )
