"""The planning commands that judge saved games: debrief and score."""

import json
from dataclasses import asdict
from pathlib import Path

from city_sim import planning
from city_sim.cli.plan import wording
from city_sim.cli.plan.outputs import (
    check_chart_name,
    check_table_name,
    progress_counter,
    save_chart,
    save_table,
)
from city_sim.cli.plan.playing import open_save
from city_sim.cli.printing import warn
from city_sim.core.errors import InputError
from city_sim.planning.review.marking import Mark, Marker, saves_in
from city_sim.planning.saves import ROSTER_FILE
from city_sim.planning.web.games.roster import Seat, read_roster


def run_debrief(
    save: Path, data: Path | None, seeds: int, plot: Path | None, as_json: bool
) -> None:
    check_chart_name(plot)
    game = open_save(save, data)
    with progress_counter("Replaying", seeds, "games") as advance:
        found = planning.debrief(game, seeds, advance)
    if plot:
        save_chart(planning.debrief_chart(found), plot)
    derived = {name: getattr(found, name) for name in ("strategy", "luck", "luckier_than")}
    derived["differences"] = game.differences
    print(json.dumps(asdict(found) | derived) if as_json else wording.debrief_text(found))


def run_score(
    folder: Path,
    data: Path | None,
    board_name: str | None,
    seed: int | None,
    csv: Path | None,
    as_json: bool,
) -> None:
    check_table_name(csv, data)
    saves, marks, seats = saves_in(folder), [], dict[str, Seat | None]()
    marker = Marker(planning.load_board(board_name) if board_name else None, seed, data)
    with progress_counter("Replaying", len(saves), "games") as advance:
        for path in saves:
            name = path.name if path == folder else str(path.relative_to(folder))
            marks.append(marker.mark(path, wording.printable(name)))
            seats[marks[-1].file] = _seat_of(path)
            advance()
    marks.sort(key=lambda mark: (mark.score is None, -(mark.score or 0)))
    games = [asdict(mark) for mark in marks]
    if any(seats.values()):
        games = [game | _team_columns(seats[game["file"]]) for game in games]
    if csv:
        save_table(games, csv)
    rows = [
        (each.file, each.score, _remark(each, seats[each.file]), each.seed, board)
        for each in marks
        if not each.problem and (board := f"{each.board} ({each.board_fingerprint})")
    ]
    if as_json:
        print(json.dumps({"games": games}))
    else:
        lines = [wording.table([("File", "Score", "", "Seed", "Board"), *rows], "<><><")] * bool(
            rows
        )
        lines += [
            f"Not marked: {wording.printable(each.problem)}" for each in marks if each.problem
        ]
        lines += [wording.wrapped(f"{each.file}: {each.note}") for each in marks if each.note]
        print(*lines, sep="\n")
    if not rows:
        raise InputError("No game could be marked.")
    if len({each.board_fingerprint for each in marks if not each.problem}) > 1:
        warn("the games are on different boards. Name yours with --board.")
    if any(each.replayed_score != each.score for each in marks):
        warn(
            "some games replay to another score than was recorded. Either another version saved "
            "them, or they were edited."
        )


def _seat_of(save: Path) -> Seat | None:
    """Its team, if the save lies in a class's folder. A damaged roster must not stop marking."""
    try:
        roster = read_roster(save.resolve().parent.parent / ROSTER_FILE)
    except InputError:
        return None
    return next((seat for seat in roster.seats if roster.lesson and seat.id == save.stem), None)


def _team_columns(seat: Seat | None) -> dict[str, object]:
    if seat is None:
        return dict.fromkeys(("number", "team", "set_aside"))
    return {"number": seat.number, "team": seat.name, "set_aside": seat.set_aside}


def _remark(mark: Mark, seat: Seat | None) -> str:
    remarks = [wording.printable(seat.title), *["set aside"] * seat.set_aside] if seat else []
    remarks += ["unfinished"] * (not mark.finished)
    remarks += [f"replays to {mark.replayed_score}"] * (mark.replayed_score != mark.score)
    return ", ".join(remarks)
