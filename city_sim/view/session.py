"""A city with someone watching it: what they can do, and the picture that they then see."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from logging.handlers import BufferingHandler
from typing import Any

from city_sim.core.calendar import add_months
from city_sim.core.errors import InputError
from city_sim.core.system.users_code import failure_text
from city_sim.simulation.city import City
from city_sim.simulation.readings import scenario_as_planned
from city_sim.view.building import Occupant, Stories, described
from city_sim.view.charts import charts
from city_sim.view.layers import town_map
from city_sim.view.levers import SHOCKS, is_under_way, levers, policy_today

Picture = dict[str, Any]  # JSON's own types, by part of the page

_NEWS_LINES = 30
_MOST_CAUTIONS = 1_000


class Session:
    """One thread at a time may use it. Each action is refused with an `InputError`."""

    def __init__(self, city: City) -> None:
        self._first = city.fork()
        self.layer = "dark"
        self._watch(city)

    def _watch(self, city: City) -> None:
        self.city, self._stories = city, Stories(city)
        self.cautions: list[str] = []
        self._failure = ""
        self._building: int | None = None
        self._occupant: Occupant | None = None

    def reset(self) -> None:
        self._watch(self._first.fork())

    @property
    def can_go_on(self) -> bool:
        return self.city.running and not self._failure

    def advance(self, span: str) -> None:
        """By a "day", a "week", or to the close of the "month". It stops at the scenario's end."""
        city = self.city
        until = {
            "day": city.today + timedelta(1),
            "week": city.today + timedelta(7),
            "month": add_months(city.today.replace(day=1), 1),
        }[span]
        try:
            while self.can_go_on and city.today < until:
                today = city.today
                city.step()
        except Exception as error:
            self._failure = f"The town stopped part-way through {today}.\n{failure_text(error)}"

    def set_policy(self, name: str, value: float) -> None:
        if value != policy_today(self.city).get(name):
            self._add_event("policy", set={name: value})

    def start_shock(self, shock: str) -> None:
        """A double click gets here twice before the button is disabled, and starts only one."""
        if not (self.can_go_on and is_under_way(self.city, shock)):
            self._add_event(shock, **SHOCKS[shock].keys)

    def _add_event(self, kind: str, **keys: Any) -> None:
        if not self.can_go_on:
            raise InputError("The run is over, so nothing more can change it.")
        with _logged() as records:
            self.city.add_event(kind, **keys)
        self.cautions = [each.getMessage().removeprefix("Warning: ") for each in records]

    def dismiss_cautions(self) -> None:
        self.cautions = []

    def colour_by(self, layer: str) -> None:
        self.layer = layer

    def choose_building(self, building_id: int) -> None:
        building = described(self.city, building_id)
        if building is None:
            raise InputError(f"There is no building {building_id}.")
        occupants = [(each["kind"], each["id"]) for each in building["occupants"]]
        self._building, self._occupant = building_id, next(iter(occupants), None)

    def choose_occupant(self, kind: str, agent_id: int) -> None:
        self._occupant = kind, agent_id

    def look_back(self) -> bool:
        """Replays the chosen household's past, if that is still to do. Says whether it was."""
        if self._failure or not self._occupant or self._stories.has_begun(self._occupant):
            return False
        self._stories.begin(self._occupant)
        return True

    def picture(self) -> Picture:
        """After a failure only the header, since the rest would be read from half a day."""
        city = self.city
        if self._failure:
            return {"header": self._header()}
        results = city.results
        news = results.log.select("date", "text", "warning").tail(_NEWS_LINES).reverse()
        return {
            "header": self._header(),
            "levers": levers(city),
            "news": [[str(on), text, warning] for on, text, warning in news.rows()],
            **town_map(city, self.layer),
            "charts": charts(results, city.today),
            "building": described(city, self._building) if self._building else None,
            "occupant": list(self._occupant or ()),
            "story": self._stories.told(self._occupant, results) if self._occupant else None,
        }

    def _header(self) -> dict[str, Any]:
        city, scenario = self.city, scenario_as_planned(self.city)
        last = city.today - timedelta(1)
        return {
            "title": scenario.title,
            "about": f"{city.residents:,} residents, seed {scenario.seed}",
            "today": f"{city.today.day} {city.today:%B %Y}",
            "can_go_on": self.can_go_on,
            "failure": self._failure,
            "ended": "" if city.running else f"The scenario ended on {last.day} {last:%B %Y}.",
            "cautions": self.cautions,
        }


@contextmanager
def _logged() -> Iterator[list[logging.LogRecord]]:
    """The cautions that the city gives, which would otherwise go only to the terminal."""
    logger, handler = logging.getLogger("city_sim"), BufferingHandler(_MOST_CAUTIONS)
    logger.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        logger.removeHandler(handler)
