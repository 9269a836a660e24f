"""Puts the routes, the guard and the error pages together."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from anyio.to_thread import current_default_thread_limiter
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from city_sim.core.errors import InputError
from city_sim.planning.web import guard
from city_sim.planning.web.games.served import UnreadableGameError
from city_sim.planning.web.options import MOST_TEAMS
from city_sim.planning.web.pages import ReplacedLinkError, Site, page
from city_sim.planning.web.routes import hosting, lecturing, playing

_NO_SUCH_LINK = "There is nothing at this link. Check that all of it was copied."
_REPLACED_LINK = "The lecturer has replaced this link. Your game is safe: ask for the new link."
_THREADS_A_TEAM = 4
_LOG = logging.getLogger(__name__)


@asynccontextmanager
async def _with_threads_to_spare(_: FastAPI) -> AsyncIterator[None]:
    """A team that waits for its town holds a thread, and the usual 40 would leave no others."""
    current_default_thread_limiter().total_tokens = _THREADS_A_TEAM * MOST_TEAMS
    yield


def make_app(site: Site) -> FastAPI:
    # Without openapi_url=None it would have documentation pages, which load from the network.
    app = FastAPI(openapi_url=None, lifespan=_with_threads_to_spare)
    app.state.site = site
    app.include_router(playing.router)
    app.include_router(hosting.router)
    app.include_router(lecturing.router)
    app.mount("/static", StaticFiles(packages=[("city_sim.planning.web", "static")]))
    ours = InputError, ReplacedLinkError, UnreadableGameError
    for kind in (HTTPException, RequestValidationError, *ours, Exception):
        app.add_exception_handler(kind, _explain)

    @app.middleware("http")
    async def guarded(
        request: Request, answer: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        refusal = guard.refusal(request, site.loopback_only)
        response = _notice(*refusal) if refusal else await answer(request)
        response.headers.update(guard.HEADERS)
        return response

    return app


def _notice(status: int, text: str) -> Response:
    return page("notice", status, heading="That did not work", text=text)


async def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _notice(
            error.status_code, _NO_SUCH_LINK if error.status_code == 404 else error.detail
        )
    if isinstance(error, ReplacedLinkError):
        return _notice(404, _REPLACED_LINK)
    if isinstance(error, RequestValidationError):
        return _notice(400, "That form could not be read.")
    if isinstance(error, InputError):
        return _notice(400, str(error))
    if isinstance(error, UnreadableGameError):
        _LOG.error("%s", error)
        return _notice(500, "This game's save cannot be read. The server's terminal says why.")
    return _notice(500, "The server failed, and its terminal says why. Earlier moves are saved.")
