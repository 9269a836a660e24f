"""What a lecturer can do to a class. Each is explained before it is done, and then recorded."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from city_sim.core.errors import InputError
from city_sim.core.words import counted
from city_sim.planning.saves import REPLACED_FOLDER, Save, read_save, save_game
from city_sim.planning.web.games import turns
from city_sim.planning.web.games.room import Room
from city_sim.planning.web.games.roster import RecordEntry, Seat, new_key
from city_sim.planning.web.games.served import GameProgress, replayed


@dataclass(frozen=True)
class Repair:
    question: str
    warnings: list[str]
    carry_out: Callable[[], None]


@dataclass(frozen=True)
class RestorePoint:
    """One that a game can be put back to."""

    title: str
    moves: int  # how many it keeps


def end_class(room: Room) -> Repair:
    _require(not room.has_ended, "The class has ended.")
    unfinished = [seat for seat in room.roster.playing if seat.standing.phase != "over"]
    warnings = ["Play stops, names are fixed, and every team can see the seed."]
    if unfinished:
        warnings.append(
            f"{counted(len(unfinished), 'team')} will not have finished. Budget points are earned "
            "only by finishing, so each loses those as well as the stages that it has not played:"
        )
        warnings += [_loss(seat) + _unrecovered(room, seat) for seat in unfinished]
    warnings += [
        f"{seat.title} is set aside. The marks give it {counted(seat.standing.score, 'point')}, "
        "and no place."
        for seat in room.roster.seats
        if seat.set_aside
    ]
    entry = RecordEntry(
        text=f"Ended the class, with {counted(len(unfinished), 'team')} unfinished."
    )
    return Repair("End the class?", warnings, lambda: room.amend_lesson(entry, ended=True))


def _loss(seat: Seat) -> str:
    standing = seat.standing
    known = standing.budget_points
    lost = "its Budget points" if known is None else counted(known, "Budget point")
    return f"{seat.title}, in stage {standing.stage}, keeps {standing.score} and loses {lost}."


def _unrecovered(room: Room, seat: Seat) -> str:
    """A game cannot be restored after the end without reopening a class that has seen the seed."""
    scores = [each.earlier_score for each in room.roster.record if each.team == seat.number]
    best = max((score for score in scores if score is not None), default=seat.standing.score)
    if best <= seat.standing.score:
        return ""
    return f" It had {best} before you put it back, and its page can still restore that game."


def reopen_class(room: Room) -> Repair:
    _require(room.has_ended, "The class has not ended.")
    warnings = [
        "Play goes on from where each team stood, and marks can change.",
        "The seed has been on show, so a team may know the luck of the stages that it has left.",
    ]
    entry = RecordEntry(text="Reopened the class.")
    return Repair("Reopen the class?", warnings, lambda: room.amend_lesson(entry, ended=False))


def replace_link(room: Room, seat: Seat) -> Repair:
    def carry_out() -> None:
        with room.served(seat).lock:
            now = room.latest(seat)
            entry = RecordEntry(text=f"Replaced the link of team {seat.number}.", team=seat.number)
            room.amend_seat(seat, entry, key=new_key(), old_keys=(*now.old_keys, now.key))

    warnings = [
        "Its link and its slip stop working at once, on the team's own devices too.",
        "It keeps its game. You will need to give it the new link.",
    ]
    return Repair(f"Replace the link of {seat.title}?", warnings, carry_out)


def set_aside(room: Room, seat: Seat) -> Repair:
    _require(not seat.set_aside, f"{seat.title} is already set aside.")
    warnings = [
        "No team will wait for it, and it leaves the leaderboard.",
        "Its game and link stay as they are, and you can bring it back.",
    ]
    entry = RecordEntry(text=f"Set team {seat.number} aside.", team=seat.number)
    question = f"Set {seat.title} aside?"
    return Repair(question, warnings, lambda: room.amend_seat(seat, entry, set_aside=True))


def bring_back(room: Room, seat: Seat) -> Repair:
    _require(seat.set_aside, f"{seat.title} is not set aside.")
    warnings = [
        "It is ranked again. Other teams wait for it to catch up, unless you open their stage."
    ]
    entry = RecordEntry(text=f"Brought team {seat.number} back.", team=seat.number)
    question = f"Bring {seat.title} back?"
    return Repair(question, warnings, lambda: room.amend_seat(seat, entry, set_aside=False))


def points_in(save: Save) -> dict[str, RestorePoint]:
    """Those that would take back a move, latest first, by the value that the form sends."""
    stage, points = save.board.start.stage, dict[str, RestorePoint]()

    def add(name: str, title: str, moves: int) -> None:
        if moves < len(save.moves) and moves not in {each.moves for each in points.values()}:
            points[f"{stage}-{name}"] = RestorePoint(title.format(stage), moves)

    add("start", "the start of stage {}", 0)
    for made, move in enumerate(save.moves):
        if move == "commit":
            add("resources", "stage {}'s Resource Phase, with its tokens as laid", made)
            add("shaping", "the start of stage {}'s Shaping Phase", made + 1)
        elif move == "simulate":
            stage += 1
            add("start", "the start of stage {}", made + 1)
    return dict(reversed(points.items()))


def put_back(room: Room, seat: Seat, to: str, revision: str) -> Repair:
    served = room.served(seat)
    save = served.stored()
    point = points_in(save).get(to)
    if point is None:
        raise InputError(f"Choose a point that {seat.title} has passed.")
    undone = save.moves[point.moves :]
    warnings = [f"This takes back {counted(len(undone), 'move')}: {'; '.join(undone)[:600]}."]
    if simulated := undone.count("simulate"):
        warnings.append(
            f"The team loses the points of {counted(simulated, 'stage')}. It will meet the same "
            "luck again, which it has now seen."
        )
    warnings.append("Teams that are ahead wait for it to catch up, unless you open their stage.")

    def earlier(now: GameProgress) -> GameProgress:
        if (kept := point.moves - len(now.opening.moves)) >= 0:
            return now.with_stage_moves(now.stage_moves[:kept])
        return replayed(save.with_moves(save.moves[: point.moves]), served.path.name, room.data)

    done = f"back to {point.title}"
    return _change_game(room, seat, revision, earlier, done, warnings)


def restore(room: Room, seat: Seat, place: str, revision: str) -> Repair:
    """`place` is that of an entry in the record, from 1. Its copy replaces the game."""
    entry = {str(at): each for at, each in enumerate(room.roster.record, start=1)}.get(place)
    if not (entry and entry.team == seat.number and entry.stage):
        raise InputError(f"The record has no such change to the game of {seat.title}.")
    path = _copy_path(room, seat, entry)
    save = read_save(path, path.name)
    warnings = [f"The game that it had then, of {counted(len(save.moves), 'move')}, comes back."]
    done = f"back as it was before the change at {entry.at:%H:%M:%S}"
    return _change_game(
        room, seat, revision, lambda _: replayed(save, path.name, room.data), done, warnings
    )


def _change_game(
    room: Room,
    seat: Seat,
    revision: str,
    change: Callable[[GameProgress], GameProgress],
    done: str,
    warnings: list[str],
) -> Repair:
    """`revision` is the seat's when the lecturer was asked, so that a form sent twice acts once."""
    _require(not room.has_ended, "The class has ended. Reopen it first.")
    served = room.served(seat)

    def carry_out() -> None:
        with served.lock:
            latest = room.latest(seat).revision
            is_current = revision in ("", str(latest))
            _require(
                is_current, "That game has changed since you were asked. This is how it stands."
            )
            before = served.progress
            after = change(before)
            was, now = before.game.score, after.game.score
            rescored = f" Its score went from {was} to {now}." if was != now else ""
            entry = RecordEntry(
                text=f"Put team {seat.number} {done}.{rescored}",
                team=seat.number,
                stage=after.game.position.stage + 1,
                revision=latest,
                earlier_score=was,
            )
            save_game(before.game, _copy_path(room, seat, entry))
            served.hint = None
            turns.revise(room, seat, after, entry=entry)

    kept = "A copy of the game as it stands is kept, and the record can restore it."
    return Repair(f"Put {seat.title} {done}?", [*warnings, kept], carry_out)


def _copy_path(room: Room, seat: Seat, entry: RecordEntry) -> Path:
    return room.folder / REPLACED_FOLDER / f"{seat.id}-{entry.revision}.json"


def _require(holds: bool, refusal: str) -> None:
    if not holds:
        raise InputError(refusal)
