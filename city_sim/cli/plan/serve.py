"""The command that serves the planning game to browsers."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from city_sim.cli.plan.commands import Years
from city_sim.core.errors import InputError
from city_sim.core.words import counted

if TYPE_CHECKING:
    from city_sim.planning.web.server import Server

serve_app = typer.Typer(rich_markup_mode=None)

_WEB_EXTRA = ("fastapi", "uvicorn", "python_multipart", "segno")
_FOLDER = "Where the games are kept. Default: games/browser, or with --teams, games/class."


@serve_app.command()
def serve(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help=_FOLDER)] = None,
    teams: Annotated[
        int | None, typer.Option(metavar="N", help="Run a class, with a link for each team.")
    ] = None,
    board: Annotated[
        str | None, typer.Option("--board", metavar="BOARD", help="A board's name or file.")
    ] = None,
    city: Annotated[
        str | None, typer.Option(metavar="SCENARIO", help="Play on this scenario's town.")
    ] = None,
    data: Years = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="The luck. Default: new and unguessable.")
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets other computers in.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free one.")
    ] = 8000,
) -> None:
    """Play the planning game in a browser, alone or as a class."""
    if missing := [name for name in _WEB_EXTRA if find_spec(name) is None]:
        raise InputError(
            f"The browser board needs the web extra, and {missing[0]} is not installed. "
            'From a checkout of city_sim: pip install ".[web]"'
        )
    from city_sim.planning.web.options import Options
    from city_sim.planning.web.server import open_server

    folder = folder or Path("games", "browser" if teams is None else "class")
    with open_server(folder, Options(board, city, data, seed), teams, host, port) as server:
        print(*_greeting(server), sep="\n", flush=True)
        server.run()


def _greeting(server: "Server") -> list[str]:
    site, room = server.site, server.site.room
    roster = room.roster
    home = server.address + ("/" if site.has_open_door else f"/host/{roster.host_key}")
    lines = [f"Open {home}"]
    if lesson := roster.lesson:
        finished = sum(seat.standing.phase == "over" for seat in roster.seats)
        state = " It has ended: for a new one, name a new folder." if lesson.ended else ""
        lines = [
            f"A class of {counted(len(roster.seats), 'team')}, {finished} finished.{state}",
            f"The lecturer's page, with the teams' links (keep it to yourself): {home}",
            f"The leaderboard, for a projector: {server.address}/watch/{lesson.watch_key}",
        ]
        if site.loopback_only:
            lines.append("Only this computer can connect. To let others in, add --host 0.0.0.0.")
    return [*lines, f"Every move is saved in {room.folder}. Ctrl+C stops the server."]
