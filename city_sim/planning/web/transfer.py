"""What a player downloads, and what may be uploaded."""

from typing import Any, Literal

from city_sim.core.errors import InputError
from city_sim.files.text import decode
from city_sim.files.validation.field_types import Part
from city_sim.planning.checking import check_version, checked, json_object
from city_sim.planning.game import Game
from city_sim.planning.saves import Save, parse_save, save_text
from city_sim.planning.web.games.room import Room
from city_sim.planning.web.games.roster import Seat
from city_sim.planning.web.games.served import GameProgress, replayed
from city_sim.scenario.reading.loading import scenario_from_settings
from city_sim.scenario.scenario import setup_of

BOOKMARK_FORMAT = 1
MOST_RESIDENTS = 100_000


class Bookmark(Part):
    """A save with neither seed nor board. The server's own save of that game supplies them."""

    format_version: int = BOOKMARK_FORMAT
    kind: Literal["bookmark"] = "bookmark"
    game: str
    moves: tuple[str, ...]


def gives_bookmark(room: Room, game: Game) -> bool:
    """A whole save holds the seed, so it waits until the luck can no longer be used."""
    return not (room.has_ended if room.roster.lesson else game.is_over)


def download(room: Room, seat: Seat, game: Game) -> str:
    if not gives_bookmark(room, game):
        return save_text(game)
    return Bookmark(game=seat.id, moves=game.moves).model_dump_json(indent=1) + "\n"


def uploaded(room: Room, content: bytes, origin: str) -> GameProgress:
    text = decode(content, origin)
    settings = json_object(text, origin, "a saved game")
    if settings.get("kind") == "bookmark":
        check_version(settings, BOOKMARK_FORMAT, origin)
        save = _completed(room, checked(Bookmark, settings, origin), origin)
    else:
        save = parse_save(text, origin)
        if save.city is not None:
            _check_town(save.city, origin)
    return replayed(save, origin, room.data)


def _check_town(settings: dict[str, Any], origin: str) -> None:
    """Before the town is built: it must name no file of the server's, and be quick to replay."""
    grid = settings.get("grid")
    grid = grid if isinstance(grid, dict) else {}
    has_weather = grid.get("weather", "seeded") in ("seeded", "flat") or grid.get("weather_csv")
    has_load = not grid.get("load") or grid.get("load_csv")
    if "extends" in settings or not (has_weather and has_load):
        raise InputError(f"{origin} names another file, which an uploaded game may not.")
    town = setup_of(scenario_from_settings(settings, origin))
    listed = ((each.count, each.plan(town.blueprints)) for _, each in town.listed_buildings())
    places = sum(count * max(1, plan.homes, plan.seats) for count, plan in listed)
    if max(town.city["residents"], places) > MOST_RESIDENTS:
        raise InputError(
            f"The town in {origin} is over an upload's limit of {MOST_RESIDENTS:,} residents, or "
            "as many homes and jobs. Go on with it in the terminal: city-sim plan resume"
        )


def _completed(room: Room, bookmark: Bookmark, origin: str) -> Save:
    seat = next((seat for seat in room.roster.seats if seat.id == bookmark.game), None)
    if seat is None:
        raise InputError(
            f"{origin} was saved before its game ended, so its luck is kept in the folder where "
            "that game began. Serve that folder, or load the game's file from its saves folder."
        )
    return room.served(seat).stored().with_moves(bookmark.moves)
