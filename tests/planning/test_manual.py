"""The manual's examples work."""

import re
from pathlib import Path

import pytest

from city_sim import planning
from city_sim.planning.boards import board as board_format
from city_sim.planning.boards.finding import parse_board
from city_sim.planning.saves import play_moves_text

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = (DOCS / "planning.md").read_text("utf-8")


def example(text, language):
    (found,) = re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
    return found


def test_the_python_examples():
    made = {}
    for page in (MANUAL, (DOCS / "dispatch.md").read_text("utf-8")):
        exec(example(page, "python"), made)
    assert made["game"].is_over
    assert made["done"].reliability_pct == pytest.approx(100)


def test_the_board_and_the_moves_file():
    island = planning.new_game(parse_board(example(MANUAL, "toml"), "island.toml"))
    assert island.play("maintain diesel 3").trial().reliability_points == 5
    game = play_moves_text(planning.new_game(), example(MANUAL, "text"), "moves.txt")
    assert game.view()["stage"] == 2


def test_every_public_name_and_board_key_is_described():
    parts = "Board", "Rules", "Stage", "Card", "Hidden", "Start"
    keys = [key for part in parts for key in getattr(board_format, part).model_fields]
    names = [*keys, *planning.__all__]
    assert [name for name in names if not re.search(rf"[`.\[]{name}\b", MANUAL)] == []
