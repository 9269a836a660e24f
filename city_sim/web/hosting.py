"""The routes of whoever started the server: one player's list of games, or a lecturer's desk."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import polars as pl
from fastapi import APIRouter, Depends, Form, HTTPException, Request, Response, UploadFile

from city_sim.core.errors import InputError
from city_sim.files.text import read_text
from city_sim.files.writing import write_csv
from city_sim.planning.game import Game
from city_sim.planning.saves import parse_save
from city_sim.web.guard import host_name, is_loopback
from city_sim.web.pages import Site, ThisSite, attachment, go_to, page
from city_sim.web.room import same_key
from city_sim.web.table import Progress
from city_sim.web.transfer import uploaded

router = APIRouter()


async def _hosted(key: str, site: ThisSite) -> Site:
    if not same_key(site.room.roster.host_key, key):
        raise HTTPException(404)
    return site


Hosted = Annotated[Site, Depends(_hosted)]
Field = Annotated[str, Form()]


@router.get("/")
def door(site: ThisSite) -> Response:
    if site.has_open_door:
        return go_to(_home(site))
    return page("notice", heading="Welcome", text="To play, open the link that you were given.")


@router.get("/watch/{key}")
def projector(site: ThisSite, key: str) -> Response:
    roster = site.room.roster
    if not (roster.lesson and same_key(roster.lesson.watch_key, key)):
        raise HTTPException(404)
    return page("projector", ranked=roster.ranked())


@router.get("/host/{key}")
def desk(site: Hosted, request: Request) -> Response:
    return _desk(site, request)


@router.post("/host/{key}")
def act(
    site: Hosted,
    request: Request,
    action: Field = "",
    board: Field = "",
    town: Field = "",
    file: UploadFile | None = None,
    open_stages: Field = "",
    hints: Field = "",
    team: Field = "",
    confirmed: Field = "",
) -> Response:
    room = site.room
    try:
        match action, room.roster.lesson is not None:
            case "new", False:
                game = site.options.chosen(board, town)
                return _seated(site, Progress(game, game))
            case "load", False:
                if not (file and file.filename):
                    raise InputError("Choose a saved game to load.")
                return _seated(site, uploaded(room, file.file.read(), file.filename))
            case "pace", True:
                if open_stages not in map(str, range(_stages(site) + 1)):
                    raise InputError(f"Open from 0 to {_stages(site)} stages.")
                room.amend_lesson(open_stages=int(open_stages), hints=bool(hints))
            case "relink", True:
                seat = next((seat for seat in room.roster.seats if seat.id == team), None)
                if seat is None:
                    raise InputError("Choose a team.")
                room.replace_key(seat)
            case "end", True:
                if not confirmed:
                    raise InputError("To end the class, first tick the box.")
                room.amend_lesson(ended=True)
            case _:
                raise InputError("That cannot be done here.")
    except InputError as error:
        return _desk(site, request, 400, str(error))
    return go_to(_home(site))


@router.get("/host/{key}/teams.csv")
def teams(site: Hosted, request: Request) -> Response:
    rows = [
        {"place": place, "team": seat.name}
        | seat.standing.model_dump()
        | {"link": f"{request.base_url}play/{seat.key}", "save": f"{seat.id}.json"}
        for place, seat in site.room.roster.ranked()
    ]
    with TemporaryDirectory() as folder:
        path = Path(folder, "teams.csv")
        write_csv(pl.DataFrame(rows), path)
        return attachment(path.read_bytes(), path.name, "text/csv")


def _home(site: Site) -> str:
    return f"/host/{site.room.roster.host_key}"


def _stages(site: Site) -> int:
    path = site.room.folder / "opening.json"
    return len(parse_save(read_text(path), path.name).board.stages)


def _title(game: Game) -> str:
    town = game.view().get("city")
    return f"{game.board.name}{' in ' + town['title'] if town else ''}"[:45] + ", game"


def _seated(site: Site, progress: Progress) -> Response:
    return go_to(f"/play/{site.room.add(progress, _title(progress.game)).key}")


def _desk(site: Site, request: Request, status: int = 200, problem: str = "") -> Response:
    roster, options = site.room.roster, site.options
    shared = {"roster": roster, "home": _home(site), "folder": site.room.folder}
    if roster.lesson:
        base, local = request.base_url, is_loopback(host_name(request))
        return page("desk", status, problem, stages=_stages(site), base=base, local=local, **shared)
    boards = {value: (board.name, board.description) for value, board in options.boards().items()}
    towns, own_town = options.towns(), bool(options.city)
    return page("lobby", status, problem, boards=boards, towns=towns, own_town=own_town, **shared)
