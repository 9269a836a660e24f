"""Renders pages. A template is given a game's `view()`, and never the game with its secrets."""

from dataclasses import dataclass
from typing import Annotated, Any

import jinja2
from fastapi import Depends, HTTPException, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from city_sim.core.words import FIFTH_NAMES, counted, money
from city_sim.planning.town_record import STAGE_YEARS, dark_hours_note
from city_sim.planning.units import figure, shown
from city_sim.planning.web.games.room import Room, same_key
from city_sim.planning.web.games.roster import LONGEST_NAME
from city_sim.planning.web.guard import LARGEST_UPLOAD_BYTES, TOO_LARGE
from city_sim.planning.web.options import ServeOptions

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("city_sim.planning.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {"counted": counted, "figure": figure, "money": money, "shown": shown}
_TEMPLATES.globals |= {
    "longest_name": LONGEST_NAME,
    "largest_upload": LARGEST_UPLOAD_BYTES,
    "too_large": TOO_LARGE,
    "fifth_names": FIFTH_NAMES,
    "stage_years": STAGE_YEARS,
    "dark_hours_note": dark_hours_note,
}


class ReplacedLinkError(Exception):
    """A link was asked for that the lecturer has since replaced."""


@dataclass(frozen=True)
class Site:
    room: Room
    options: ServeOptions
    loopback_only: bool

    @property
    def home(self) -> str:
        return f"/host/{self.room.roster.host_key}"

    @property
    def needs_no_key(self) -> bool:
        """Whether `/` leads to the host's page: only for one player, at their own computer."""
        return self.loopback_only and self.room.roster.lesson is None


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


ThisSite = Annotated[Site, Depends(_site)]


async def _hosted(key: str, site: ThisSite) -> Site:
    if not same_key(site.room.roster.host_key, key):
        raise HTTPException(404)
    return site


Hosted = Annotated[Site, Depends(_hosted)]


def page(template: str, status: int = 200, problem: str = "", **values: Any) -> HTMLResponse:
    html = _TEMPLATES.get_template(f"{template}.html").render(problem=problem, **values)
    return HTMLResponse(html, status)


def go_to(path: str) -> RedirectResponse:
    """After a change, so that a reload does not send it again."""
    return RedirectResponse(path, 303)


def attachment(content: str | bytes, name: str, kind: str) -> Response:
    disposition = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=disposition, media_type=kind)
