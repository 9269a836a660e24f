"""The command that serves the planning game to browsers."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from city_sim.cli.plan.commands import Years
from city_sim.core.system.serving import require_extra
from city_sim.core.words import counted

if TYPE_CHECKING:
    from city_sim.planning.web.server import Server

serve_app = typer.Typer(rich_markup_mode=None)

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
    require_extra("web")
    from city_sim.planning.web.options import ServeOptions
    from city_sim.planning.web.server import open_server

    folder = folder or Path("games", "browser" if teams is None else "class")
    with open_server(folder, ServeOptions(board, city, data, seed), teams, host, port) as server:
        print(*_greeting(server), sep="\n", flush=True)
        server.run()


def _greeting(server: "Server") -> list[str]:
    site, room = server.site, server.site.room
    roster = room.roster
    home = server.address + ("/" if site.needs_no_key else site.home)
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
