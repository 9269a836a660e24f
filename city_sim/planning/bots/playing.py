"""Asks a bot for a stage's moves, or lets it finish a game."""

from random import Random

from city_sim.core.errors import InputError, did_you_mean
from city_sim.files.text import folded
from city_sim.planning.bots.advice import Advice
from city_sim.planning.bots.advisor import advisor
from city_sim.planning.bots.simple import greedy, random_bot
from city_sim.planning.game import Game

BOTS = ("random", "greedy", "advisor")


def advise(game: Game, bot: str = "advisor", effort: float = 1.0) -> Advice:
    """A bot's moves for the rest of this stage. `effort` scales the advisor's search."""
    if game.is_over:
        raise InputError("The game is over.")
    if not 0 < effort <= 100:
        raise InputError(f"Effort must be over 0 and at most 100, not {effort:g}.")
    match bot_named(bot):
        case "random":  # it differs from game to game, but tells nothing of the game's draws
            return random_bot(game.situation, Random(f"bot {game.seed} {game.position.stage}"))
        case "greedy":
            return greedy(game.situation)
    return advisor(game.situation, effort)


def play_bot(game: Game, bot: str = "advisor", effort: float = 1.0) -> Game:
    """The game as the bot finishes it."""
    while not game.is_over:
        game = game.play(*advise(game, bot, effort).moves)
    return game


def bot_named(text: str) -> str:
    if folded(text) not in BOTS:
        hint = did_you_mean(text, BOTS)
        raise InputError(f"There is no bot named {text!r}.{hint} The bots: {', '.join(BOTS)}.")
    return folded(text)
