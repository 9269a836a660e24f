"""The planning commands that judge saved games: debrief and score."""

import json
import sys
from dataclasses import asdict
from pathlib import Path

from city_sim import planning
from city_sim.cli.plan import text as words
from city_sim.cli.plan.playing import open_save
from city_sim.cli.plan.tools import (
    check_chart_name,
    check_table_name,
    counting,
    save_chart,
    save_table,
)
from city_sim.core.errors import InputError
from city_sim.planning.review.marking import Mark, Marker, saves_in


def run_debrief(
    save: Path, data: Path | None, seeds: int, plot: Path | None, as_json: bool
) -> None:
    check_chart_name(plot)
    game = open_save(save, data)
    with counting("Replaying", seeds, "games") as advance:
        found = planning.debrief(game, seeds, advance)
    if plot:
        save_chart(planning.debrief_chart(found), plot)
    derived = {name: getattr(found, name) for name in ("strategy", "luck", "luckier_than")}
    derived["differences"] = game.differences
    print(json.dumps(asdict(found) | derived) if as_json else words.debrief_text(found))


def run_score(
    folder: Path,
    data: Path | None,
    board_name: str | None,
    seed: int | None,
    csv: Path | None,
    as_json: bool,
) -> None:
    check_table_name(csv, data)
    saves, marks = saves_in(folder), []
    marker = Marker(planning.load_board(board_name) if board_name else None, seed, data)
    with counting("Replaying", len(saves), "games") as advance:
        for path in saves:
            name = path.name if path == folder else str(path.relative_to(folder))
            marks.append(marker.mark(path, words.printable(name)))
            advance()
    marks.sort(key=lambda mark: (mark.score is None, -(mark.score or 0)))
    if csv:
        save_table([asdict(mark) for mark in marks], csv)
    rows = [
        (each.file, each.score, _remark(each), each.seed, board)
        for each in marks
        if not each.problem and (board := f"{each.board} ({each.board_fingerprint})")
    ]
    if as_json:
        print(json.dumps({"games": [asdict(mark) for mark in marks]}))
    else:
        lines = [words.table([("File", "Score", "", "Seed", "Board"), *rows], "<><><")] * bool(rows)
        lines += [f"Not marked: {words.printable(each.problem)}" for each in marks if each.problem]
        lines += [words.wrapped(f"{each.file}: {each.note}") for each in marks if each.note]
        print(*lines, sep="\n")
    if not rows:
        raise InputError("No game could be marked.")
    if len({each.board_fingerprint for each in marks if not each.problem}) > 1:
        warning = "Warning: the games are on different boards. Name yours with --board."
        print(warning, file=sys.stderr)
    if any(each.replayed_score != each.score for each in marks):
        warning = (
            "Warning: some games replay to another score than was recorded. Either another version "
            "saved them, or they were edited."
        )
        print(warning, file=sys.stderr)


def _remark(mark: Mark) -> str:
    remarks = ["unfinished"] * (not mark.finished)
    remarks += [f"replays to {mark.replayed_score}"] * (mark.replayed_score != mark.score)
    return ", ".join(remarks)
