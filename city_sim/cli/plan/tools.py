"""The planning commands that play no game: boards, dispatch and risk."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from city_sim import planning
from city_sim.cli.plan import wording
from city_sim.cli.plan.outputs import (
    check_chart_name,
    check_table_name,
    progress_counter,
    save_chart,
    save_table,
)
from city_sim.cli.plan.portfolio import parse_portfolio
from city_sim.cli.printing import print_wrapped, warn
from city_sim.core.errors import InputError
from city_sim.dispatch.reading import read_data
from city_sim.dispatch.result import Dispatch
from city_sim.files.hourly.request import Choices, Note, Request
from city_sim.planning.boards.board import Board, as_name
from city_sim.planning.boards.finding import built_in_boards
from city_sim.planning.boards.years import fit_to_board, generated_years, read_year_for
from city_sim.planning.moves import resource_named
from city_sim.planning.review.risk import stage_risk
from city_sim.planning.review.worst_hour import worst_hour
from city_sim.planning.scoring import run_trial


def print_boards() -> None:
    for name, path in built_in_boards().items():
        print(
            name,
            wording.wrapped(f"  {planning.load_board(name).description}"),
            f"  {path}",
            sep="\n",
        )


def _stage_index(board: Board, stage: int) -> int:
    if not 1 <= stage <= len(board.stages):
        raise InputError(f"--stage must be from 1 to {len(board.stages)}, not {stage}.")
    return stage - 1


def run_dispatch(
    gw: list[str],
    data: Path | None,
    choices: Choices,
    board_name: str | None,
    stage: int | None,
    plot: Path | None,
    csv: Path | None,
    as_json: bool,
) -> None:
    check_chart_name(plot)
    check_table_name(csv, data)
    if data is None and (given := Request("dispatch", choices).options_given):
        raise InputError(f"{given[0]} chooses within a file. Name one with --data.")
    trial, titles, points = None, {}, {}
    if data and board_name is None and stage is None:
        year = read_data(data, (), choices)
        names = {as_name(name): name for name in year.names}
        done = planning.dispatch(year, parse_portfolio(gw, lambda n: names.get(as_name(n), n)))
    else:
        board = planning.load_board(board_name or "standard")
        index, titles = _stage_index(board, 1 if stage is None else stage), board.titles
        year = (
            fit_to_board(board, read_year_for(board, data, choices))
            if data
            else generated_years(board)[index]
        )
        trial = run_trial(board, index, year, parse_portfolio(gw, partial(resource_named, board)))
        done = trial.dispatch
        points = {
            "reliability_points": trial.reliability_points,
            "clean_points": trial.clean_points,
        }
    if plot:
        save_chart(planning.dispatch_chart(done, titles), plot)
    if csv:
        save_table(_hours(done), csv)
    for note in year.notes:
        if note.is_warning:
            warn(wording.printable(note.text))
    if as_json:
        more = {
            "worst_hour": asdict(worst_hour(done)),
            "hours": len(year.load_mw),
            "load_mwh": float(year.load_mw.sum()),
            "notes": [note.text for note in year.notes],
        }
        print(json.dumps(done.summary() | points | more))
    else:
        print(wording.dispatch_text(done, trial))
        _print_what_was_read(year.notes)


def _print_what_was_read(notes: Sequence[Note]) -> None:
    """Each note begins with its file's name."""
    said = (wording.printable(note.text).split(": ", 1) for note in notes)
    for origin, parts in groupby(said, key=itemgetter(0)):
        print(f"\nRead from {origin}:")
        for _, text in parts:
            print_wrapped(text)


def _hours(done: Dispatch) -> dict[str, Any]:
    return {
        "hour": range(1, len(done.year.load_mw) + 1),
        "load_mw": done.year.load_mw,
        "unserved_mw": done.unserved_mw,
        "spilled_mw": done.spilled_mw,
        **{f"{name}_output_mw": hourly for name, hourly in done.output_mw.items()},
        **{f"{name}_stored_mwh": hourly for name, hourly in done.stored_mwh.items()},
    }


def run_risk(
    gw: list[str],
    board_name: str,
    data: Path | None,
    stage: int,
    resilient: bool,
    draws: int,
    as_json: bool,
) -> None:
    game = planning.new_game(board_name, data=data)
    board, index = game.board, _stage_index(game.board, stage)
    sizes, actions = parse_portfolio(gw, partial(resource_named, board)), ["resilience"] * resilient
    with progress_counter("Dispatching", draws, "years") as advance:
        risk = stage_risk(board, index, game.years[index], sizes, actions, draws, advance)
    found = asdict(risk) | {"expected_points": risk.expected_points}
    print(json.dumps(found) if as_json else wording.risk_text(risk))
