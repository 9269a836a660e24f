"""The game on a city. Importing it loads the whole model, so others do that only when they must."""

from city_sim.planning.on_city.game import CityGame, new_city_game, reopen_on_city

__all__ = ["CityGame", "new_city_game", "reopen_on_city"]
