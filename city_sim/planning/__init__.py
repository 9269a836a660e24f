"""The grid-planning game. The names in `__all__` are public, and the modules are internal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from city_sim.dispatch.exact import dispatch
from city_sim.dispatch.reading import read_year
from city_sim.dispatch.resources import Resource
from city_sim.dispatch.year import Year
from city_sim.planning.boards.finding import load_board
from city_sim.planning.bots.playing import advise, play_bot
from city_sim.planning.game import Game, new_game
from city_sim.planning.moves import IllegalMoveError
from city_sim.planning.review.replays import debrief
from city_sim.planning.review.risk import assess_risk
from city_sim.planning.saves import load_game, save_game

if TYPE_CHECKING:
    from city_sim.planning.on_city import new_city_game
    from city_sim.planning.review.charts import debrief_chart, dispatch_chart

__all__ = [
    "Game",
    "IllegalMoveError",
    "Resource",
    "Year",
    "advise",
    "assess_risk",
    "debrief",
    "debrief_chart",
    "dispatch",
    "dispatch_chart",
    "load_board",
    "load_game",
    "new_city_game",
    "new_game",
    "play_bot",
    "read_year",
    "save_game",
]


def __getattr__(name: str) -> Any:
    """Most commands need neither matplotlib nor the city's model, which are slow to import."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "on_city" if name == "new_city_game" else "review.charts"
    return getattr(import_module(f"{__name__}.{module}"), name)
