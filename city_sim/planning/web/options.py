"""Turns the command's options into games: those on offer to one player, or a class's."""

import secrets
from dataclasses import dataclass
from pathlib import Path

from city_sim.core.errors import InputError
from city_sim.core.seeds import LARGEST_SEED
from city_sim.files.toml import read_toml
from city_sim.planning.boards.board import Board
from city_sim.planning.boards.finding import built_in_boards, load_board
from city_sim.planning.game import Game, new_game
from city_sim.planning.saves import OPENING_FILE, save_text
from city_sim.planning.web.games.room import Room
from city_sim.planning.web.games.roster import Lesson, new_key
from city_sim.planning.web.games.served import GameProgress, ServedGame, UnreadableGameError
from city_sim.scenario.reading.finding import built_in_scenarios

MOST_TEAMS = 200


@dataclass(frozen=True)
class ServeOptions:
    """What the command line asked for. Only this may name a file: a browser picks from a list."""

    board: str | None = None
    city: str | None = None
    data: Path | None = None
    seed: int | None = None

    def __post_init__(self) -> None:
        if self.city and self.data:
            raise InputError("A town makes its own hourly data. Give --city or --data, not both.")

    def boards(self) -> dict[str, Board]:
        """By the value that the form sends. The command line's comes first, as the empty text."""
        own = {"": load_board(self.board)} if self.board else {}
        names = sorted(built_in_boards(), key=lambda name: name != "standard")
        return own | {name: load_board(name) for name in names if name != self.board}

    def towns(self) -> dict[str, str]:
        """Each one's description, by its name."""
        own = {Path(self.city).stem: "From the command line."} if self.city else {}
        paths = built_in_scenarios().items()
        return own | {name: read_toml(p)["description"] for name, p in paths if name not in own}

    def chosen(self, board: str, town: str) -> Game:
        boards = self.boards()
        if board not in boards or (town and town not in self.towns()):
            raise InputError("That board or town is not on offer.")
        city = self.city if self.city and town == Path(self.city).stem else town
        return self._start(boards[board], city, self.seed)

    def game(self, seed: int | None = None) -> Game:
        """`seed` serves if the command line gave none."""
        board = load_board(self.board or "standard")
        return self._start(board, self.city, seed if self.seed is None else self.seed)

    def _start(self, board: Board, city: str | None, seed: int | None) -> Game:
        # With fewer seeds, a player could try them all against the first stage's shock.
        seed = secrets.randbelow(LARGEST_SEED) if seed is None else seed
        if not city:
            return new_game(board, seed, self.data)
        from city_sim.planning.on_city import new_city_game  # loads the whole economy

        return new_city_game(city, board, seed)


def prepare(room: Room, options: ServeOptions, teams: int | None) -> None:
    """Starts or resumes a class, or checks one player's options before the server starts."""
    roster, served = room.roster, ServedGame(room.folder / OPENING_FILE, room.data)
    if teams is not None and not 1 <= teams <= MOST_TEAMS:
        raise InputError(f"A class has from 1 to {MOST_TEAMS} teams, not {teams:,}.")
    if roster.lesson:
        _check_same_class(room, served, options, teams)
    elif teams is None:
        options.game()
    elif roster.seats:
        raise InputError(f"{room.folder} holds one player's games. Name a new folder for a class.")
    else:
        game = options.game()
        served.keep(GameProgress(game, game))
        room.amend(lesson=Lesson(watch_key=new_key()))
    while len(room.roster.seats) < (teams or 0):
        room.add(served.progress, "Team")


def _check_same_class(
    room: Room, served: ServedGame, options: ServeOptions, teams: int | None
) -> None:
    try:
        opening = served.progress.game
    except UnreadableGameError as error:
        raise InputError(f"The class in {room.folder} cannot be resumed. {error}") from None
    count, anew = len(room.roster.seats), "For a new class, name a new folder."
    if teams is not None and teams < count:
        raise InputError(f"{room.folder} holds a class of {count} teams, not {teams}. {anew}")
    if (teams or 0) > count and room.reveals_luck:
        raise InputError(f"The class in {room.folder} has ended, so no team can join. {anew}")
    if options.data and not opening.outside_data:
        raise InputError(
            f"The class in {room.folder} does not play on outside data. To resume it, leave --data "
            f"out. {anew}"
        )
    other_game = (options.board or options.city) and not _is_same_game(
        options.game(opening.seed), opening
    )
    if other_game or options.seed not in (None, opening.seed):
        raise InputError(
            f"The class in {room.folder} plays another board, town or seed. To resume it, leave "
            f"those options out. {anew}"
        )


def _is_same_game(asked: Game, stored: Game) -> bool:
    """A board is cut to its town's size, which another version may find a little different."""
    if not (asked.city_settings and stored.city_settings):
        return save_text(asked) == save_text(stored)
    from city_sim.planning.on_city.fitting import same_but_for_size

    same_board = same_but_for_size(asked.board, stored.board)
    return same_board and asked.city_settings == stored.city_settings
