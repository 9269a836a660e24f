"""Changes to a served game. Each is made from the turn that a page showed, and so only once."""

import hashlib
from collections.abc import Sequence
from itertools import takewhile

from city_sim.core.errors import InputError
from city_sim.planning.cautions import NOTHING_TO_UNDO, can_take_back
from city_sim.planning.web.games.room import Room
from city_sim.planning.web.games.roster import AdvisedLayout, RecordEntry, Seat, Standing
from city_sim.planning.web.games.served import GameProgress

_MOST_LAYOUTS = 20  # of the advisor's, that Undo can go back through


class StaleTurnError(InputError):
    """A move was sent from a page that shows an earlier state of the game."""


def turn_of(room: Room, seat: Seat) -> str:
    """Every form carries this, so that a move sent twice is played once, even after an undo."""
    served = room.served(seat)
    with served.lock:
        revision = room.latest(seat).revision
        state = "\n".join(served.progress.game.moves) + f"#{revision}" * bool(revision)
        return hashlib.sha256(state.encode(errors="replace")).hexdigest()[:16]


def at(room: Room, seat: Seat, turn: str) -> GameProgress:
    """The game, if a move can be made from this turn. Hold its served game's lock to make one."""
    if room.has_ended:
        raise InputError("The class has ended.")
    if turn != turn_of(room, seat):
        raise StaleTurnError(
            "The game had moved on since that page was shown, so nothing more was spent. "
            "This is how it stands."
        )
    return room.served(seat).progress


def play(room: Room, seat: Seat, turn: str, move: str) -> None:
    served = room.served(seat)
    with served.lock:
        served.keep(progress := at(room, seat, turn).play(move))
        layouts = room.latest(seat).layouts if progress.stage_moves else ()
        room.amend_seat(seat, standing=Standing.of(progress.game), layouts=layouts)


def undo(room: Room, seat: Seat, turn: str) -> None:
    with room.served(seat).lock:
        progress, layouts = at(room, seat, turn), room.latest(seat).layouts
        if not can_undo(room, seat, progress):
            raise InputError(NOTHING_TO_UNDO)
        moves = progress.stage_moves[:-1]
        if layouts and layouts[-1].advised == progress.stage_moves:
            moves, layouts = layouts[-1].replaced, layouts[:-1]
        revise(room, seat, progress.with_stage_moves(moves), layouts)


def can_undo(room: Room, seat: Seat, progress: GameProgress) -> bool:
    """The advisor's layout may be to lay nothing, and that too can be undone."""
    last = room.latest(seat).layouts[-1:]
    return can_take_back(progress.game) or any(e.advised == progress.stage_moves for e in last)


def follow(room: Room, seat: Seat, turn: str, advice: Sequence[str]) -> None:
    """Lays the Build tokens out as advised, and leaves the Resource Phase open."""
    with room.served(seat).lock:
        progress = at(room, seat, turn)
        if progress.game.position.phase != "resources":
            raise InputError("This stage's Resource Phase is over.")
        advised = tuple(takewhile(lambda move: move != "commit", advice))
        if advised != progress.stage_moves:
            layout = AdvisedLayout(advised=advised, replaced=progress.stage_moves)
            layouts = (*room.latest(seat).layouts, layout)[-_MOST_LAYOUTS:]
            revise(room, seat, progress.with_stage_moves(advised), layouts)


def revise(
    room: Room,
    seat: Seat,
    progress: GameProgress,
    layouts: tuple[AdvisedLayout, ...] = (),
    entry: RecordEntry | None = None,
) -> None:
    """Replaces a game with one that does not follow from it. Hold its served game's lock."""
    room.served(seat).keep(progress)
    revision, standing = room.latest(seat).revision + 1, Standing.of(progress.game)
    room.amend_seat(seat, entry, revision=revision, layouts=layouts, standing=standing)
