"""Plays a new or saved game, by whoever was asked for."""

import json
import re
import secrets
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from city_sim.cli.plan import wording
from city_sim.cli.plan.terminal import Terminal
from city_sim.core.errors import InputError
from city_sim.files.text import read_text
from city_sim.planning import Game, advise, new_game, save_game
from city_sim.planning.bots.playing import bot_named
from city_sim.planning.saves import play_moves_text, read_save, replay


@dataclass(frozen=True)
class Player:
    """A moves file, a bot, or with neither, the person at the keyboard."""

    moves: Path | None
    bot: str | None

    def __post_init__(self) -> None:
        if self.bot is not None:
            bot_named(self.bot)
            if self.moves:
                raise InputError("Give --moves or --bot, not both.")

    @property
    def at_keyboard(self) -> bool:
        return not (self.moves or self.bot)


def play_new(
    board: str,
    data: Path | None,
    city: str | None,
    seed: int | None,
    save: Path | None,
    player: Player,
    as_json: bool,
) -> None:
    if board.casefold().endswith(".json"):
        raise InputError(f"To go on with a saved game: city-sim plan resume {_typed(board)}")
    _check_is_new(save)
    if seed is None:
        seed = secrets.randbelow(10**9) if player.at_keyboard else 1
    game = new_game(board, seed, data) if city is None else _on_city(city, board, seed, data)
    if player.at_keyboard and not save:
        names = (Path("games", f"{Path(board).stem}-{number}.json") for number in count(1))
        save = next(name for name in names if not name.exists())
    if save and not player.moves:
        save_game(game, save)  # find out now, not after a game, if it cannot be written
    _play(game, save, data, player, as_json)


def _check_is_new(save: Path | None) -> None:
    if save and save.suffix.casefold() != ".json":
        raise InputError(f"A save's name ends in .json, unlike {save}.")
    if save and save.exists():
        raise InputError(f"{save} exists. Name a new file, or: city-sim plan resume {_typed(save)}")


def _typed(path: str | Path) -> str:
    """As it can be pasted into a shell."""
    return str(path) if re.fullmatch(r"[\w./\\:-]+", str(path)) else f'"{path}"'


def _on_city(city: str, board: str, seed: int, data: Path | None) -> Game:
    if data:
        raise InputError("Give --city or --data, not both. A town's weather is its grid.weather.")
    from city_sim.planning.on_city import new_city_game

    return new_city_game(city, board, seed)


def open_save(path: Path, data: Path | None) -> Game:
    game = replay(read_save(path, str(path)), str(path), data)
    for sentence in game.differences:
        print(wording.wrapped(sentence), file=sys.stderr)
    return game


def play_saved(
    save: Path, data: Path | None, copy: Path | None, player: Player, as_json: bool
) -> None:
    """A bot never writes to the player's own save, since its moves could not be taken back."""
    _check_is_new(copy)
    game = open_save(save, data)
    if copy and not player.moves:
        save_game(game, copy)
    _play(game, copy or (None if player.bot else save), data, player, as_json)


def _play(game: Game, save: Path | None, data: Path | None, player: Player, as_json: bool) -> None:
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        if player.moves:
            played = len(game.results)
            game = play_moves_text(game, read_text(player.moves), str(player.moves))
            if save:
                save_game(game, save)
            for result in game.results[played:]:
                print(wording.stage_text(game, result), end="\n\n")
        elif player.bot:
            game = _let_bot_play(game, player.bot, save)
        elif save:
            game = Terminal(game, save).run()
        print(wording.score_text(game))
        if save:
            command = "debrief" if game.is_over else "resume"
            again = f" --data {_typed(data)}" if data and game.outside_data else ""
            print(f"Saved. Next: city-sim plan {command} {_typed(save)}{again}")
    if as_json:
        print(json.dumps(game.view() | ({"seed": game.seed} if game.is_over else {})))


def _let_bot_play(game: Game, bot: str, save: Path | None) -> Game:
    while not game.is_over:
        print(f"Planning stage {game.position.stage + 1}...", file=sys.stderr)
        advice = advise(game, bot)
        game = game.play(*advice.moves)
        if save:
            save_game(game, save)
        print(
            wording.advice_text(game, advice), wording.stage_text(game, game.results[-1]), sep="\n"
        )
        print(flush=True)
    return game
