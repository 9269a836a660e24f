"""The lecturer's pages: the desk, each team's page, the QR codes and the two sheets."""

import io
from collections.abc import Mapping
from typing import Any

import polars as pl
import segno
from fastapi import APIRouter, HTTPException, Request, Response

from city_sim.core.errors import InputError
from city_sim.files.folders import temporary_scratch
from city_sim.files.writing import write_csv
from city_sim.planning.saves import OPENING_FILE, read_save
from city_sim.planning.web import repairs
from city_sim.planning.web.games.roster import Seat
from city_sim.planning.web.guard import host_name, is_loopback
from city_sim.planning.web.pages import Hosted, Site, attachment, go_to, page

router = APIRouter(prefix="/host/{key}")


def desk(site: Site, request: Request, status: int = 200, problem: str = "") -> Response:
    roster = site.room.roster
    shaping = {seat.standing.stage for seat in roster.playing if seat.standing.phase == "shaping"}
    return _page(
        "desk",
        site,
        request,
        status,
        problem,
        stages=_stages(site),
        awaited={stage: late for stage in sorted(shaping) if (late := roster.awaited(stage))},
    )


@router.get("/team/{number:int}")
def team(site: Hosted, request: Request, number: int) -> Response:
    return _team_page(site, request, _numbered(site, number))


def act(site: Site, request: Request, form: Mapping[str, str]) -> Response:
    """With `ask`, a repair is only explained. The page that does so sends it again without."""
    room, action = site.room, form.get("action")
    seat = next((seat for seat in room.roster.seats if seat.id == form.get("team")), None)
    back = f"{site.home}/team/{seat.number}" if seat else site.home
    try:
        if action == "pace":
            _set_pace(site, form)
        elif action == "rename" and seat:
            room.rename(seat, form.get("name", ""), by_lecturer=True)
        else:
            repair = _repair(site, seat, form)
            if form.get("ask"):
                again = {name: value for name, value in form.items() if name != "ask"}
                again |= {"revision": str(seat.revision)} if seat else {}
                return _page("repair", site, request, repair=repair, fields=again, back=back)
            if action == "end" and not form.get("confirmed"):
                raise InputError("To end the class, confirm it.")
            repair.carry_out()
    except InputError as error:
        if seat:
            return _team_page(site, request, room.latest(seat), 400, str(error))
        return desk(site, request, 400, str(error))
    return go_to(back)


def _set_pace(site: Site, form: Mapping[str, str]) -> None:
    if site.room.has_ended:
        raise InputError("The class has ended.")
    if (stages := form.get("open_stages", "")) not in map(str, range(_stages(site) + 1)):
        raise InputError(f"Open from 0 to {_stages(site)} stages.")
    site.room.amend_lesson(open_stages=int(stages), hints=bool(form.get("hints")))


def _repair(site: Site, seat: Seat | None, form: Mapping[str, str]) -> repairs.Repair:
    room, to, revision = site.room, form.get("to", ""), form.get("revision", "")
    match form.get("action"):
        case "end":
            return repairs.end_class(room)
        case "reopen":
            return repairs.reopen_class(room)
        case "relink" if seat:
            return repairs.replace_link(room, seat)
        case "set_aside" if seat:
            return repairs.set_aside(room, seat)
        case "bring_back" if seat:
            return repairs.bring_back(room, seat)
        case "put_back" if seat:
            return repairs.put_back(room, seat, to, revision)
        case "restore" if seat:
            return repairs.restore(room, seat, to, revision)
        case "relink" | "set_aside" | "bring_back" | "put_back" | "restore" | "rename":
            raise InputError("Choose a team.")
    raise InputError("That cannot be done here.")


@router.get("/team/{number:int}/link.svg")
def qr_code(site: Hosted, request: Request, number: int) -> Response:
    image = io.BytesIO()
    code = segno.make_qr(_link(request, _numbered(site, number)), error="m")
    code.save(image, kind="svg", light="#fff", omitsize=True)
    return Response(image.getvalue(), media_type="image/svg+xml")


@router.get("/marks.csv")
def marks(site: Hosted) -> Response:
    """By team number, and with no key in it, so that it can be filed or passed on."""
    roster = site.room.roster
    places, record = roster.places(), roster.record
    rows = [
        {
            "number": seat.number,
            "team": seat.name,
            "score": seat.standing.score,
            "place": places.get(seat.id),
            "finished": seat.standing.phase == "over",
            "stage": seat.standing.stage,
            "unearned_budget_points": seat.standing.budget_points,
            "set_aside": seat.set_aside,
            "record": " ".join(each.text for each in record if each.team == seat.number) or None,
            "save": f"{seat.id}.json",
        }
        for seat in roster.seats
    ]
    return _sheet(rows, "marks.csv")


@router.get("/teams.csv")
def links(site: Hosted, request: Request) -> Response:
    roster = site.room.roster
    aside = [(None, seat) for seat in roster.seats if seat.set_aside]
    rows = [
        {"place": place, "team": seat.name}
        | seat.standing.model_dump(include={"stage", "phase", "score"})
        | {"link": _link(request, seat), "save": f"{seat.id}.json", "number": seat.number}
        for place, seat in [*roster.ranked(), *aside]
    ]
    return _sheet(rows, "teams.csv")


def _sheet(rows: list[dict[str, Any]], name: str) -> Response:
    with temporary_scratch() as folder:
        path = folder / name
        write_csv(pl.DataFrame(rows, infer_schema_length=None), path)
        return attachment(path.read_bytes(), name, "text/csv")


def _link(request: Request, seat: Seat) -> str:
    return f"{request.base_url}play/{seat.key}"


def _numbered(site: Site, number: int) -> Seat:
    roster = site.room.roster
    seat = next((seat for seat in roster.seats if seat.number == number), None)
    if not (seat and roster.lesson):
        raise HTTPException(404)
    return seat


def _stages(site: Site) -> int:
    return len(read_save(site.room.folder / OPENING_FILE, OPENING_FILE).board.stages)


def _team_page(
    site: Site, request: Request, seat: Seat, status: int = 200, problem: str = ""
) -> Response:
    try:
        points = repairs.points_in(site.room.served(seat).stored())
    except InputError as error:  # its link and name can still be seen to
        points, problem = {}, problem or str(error)
    return _page("team", site, request, status, problem, seat=seat, points=points)


def _page(
    name: str, site: Site, request: Request, status: int = 200, problem: str = "", **values: Any
) -> Response:
    room = site.room
    where = {"home": site.home, "base": request.base_url, "local": is_loopback(host_name(request))}
    return page(
        f"lecturer/{name}",
        status,
        problem,
        roster=room.roster,
        folder=room.folder,
        **where,
        **values,
    )
