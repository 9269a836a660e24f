"""Listens for browsers."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import uvicorn

from city_sim.core.errors import InputError
from city_sim.core.system.serving import listen
from city_sim.planning.web.app import make_app
from city_sim.planning.web.games.room import Room, sole_use_of
from city_sim.planning.web.guard import is_loopback
from city_sim.planning.web.options import ServeOptions, prepare
from city_sim.planning.web.pages import Site

# Longer than clients keep an idle connection. If the server closed first, a move could be cut off.
_IDLE_SECONDS = 600


@dataclass(frozen=True)
class Server:
    """It accepts connections from the start, and answers them once it is run."""

    site: Site
    address: str
    listener: socket.socket
    engine: uvicorn.Server

    def run(self) -> None:
        with suppress(KeyboardInterrupt):
            self.engine.run([self.listener])

    def stop(self) -> None:
        self.engine.should_exit = True


@contextmanager
def open_server(
    folder: Path,
    options: ServeOptions,
    teams: int | None = None,
    host: str = "127.0.0.1",
    port: int = 0,
) -> Iterator[Server]:
    if not host.strip():  # which the system would take to mean every address
        raise InputError("--host needs an address, such as 127.0.0.1 or 0.0.0.0.")
    with listen(host, port, "--port or --host") as listener, sole_use_of(folder):
        bound, port = listener.getsockname()[:2]
        site = Site(Room(folder, options.data), options, is_loopback(bound))
        prepare(site.room, options, teams)
        config = uvicorn.Config(
            make_app(site),
            log_level="warning",
            access_log=False,  # each address holds a key
            ws="none",
            timeout_keep_alive=_IDLE_SECONDS,
        )
        name = socket.gethostname() if bound in ("0.0.0.0", "::") else host
        name = bound if site.loopback_only else name
        address = f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"
        yield Server(site, address, listener, uvicorn.Server(config))
