"""The state that the grid and the economy share."""

from dataclasses import dataclass
from datetime import date, timedelta
from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike

from city_sim.core.calendar import days_in_month
from city_sim.core.draws import CLOCK, days_luck
from city_sim.core.ids import origin_marks
from city_sim.core.ledger import Holder, open_ledger
from city_sim.core.names import Rung
from city_sim.core.seeds import LARGEST_SEED
from city_sim.core.tables import Ints, Record, Table, new_record, new_rows
from city_sim.scenario.setup import Setup
from city_sim.state import layouts
from city_sim.state.census import household_balances
from city_sim.state.land import Land
from city_sim.state.listings import Listings
from city_sim.state.roads import Roads
from city_sim.state.world import PARAMETER_TOPICS, WORLD, record_of, store


@dataclass(frozen=True)
class Notice:
    """A line of the run's log."""

    date: date
    topic: str
    text: str
    warning: bool = False


class Town:
    """An empty town on the scenario's first day."""

    def __init__(self, setup: Setup, seed: int) -> None:
        self.setup = setup
        self.world_rows = new_rows(WORLD, 1)
        self.world = self.world_rows[0]
        # Views of the record, kept because looking a field up from Python is slow.
        self.now, self.params = self.world["now"], self.world["params"]
        self.policy, self.ledger = self.world["policy"], self.world["ledger"]
        self.people = Table(layouts.PERSON, layouts.PERSON_LINKS)
        self.households = Table(layouts.HOUSEHOLD, layouts.HOUSEHOLD_LINKS)
        self.companies = Table(layouts.COMPANY, layouts.COMPANY_LINKS)
        self.buildings = Table(layouts.BUILDING, layouts.BUILDING_LINKS, reuse=False)
        self.is_generated = False  # whether all that a seed alone decides is in place
        self.first_agents: dict[str, int] = {}  # a digest of those, by table
        self.land = Land(setup.params["town"]["block_size_tiles"])
        self.roads = Roads(setup.streets)
        self.spells = new_rows(layouts.SPELL, 0)  # those ended this month, at the front
        self.lookers: Ints | None = None  # who follows the job market; None until found this month
        self._facilities: Ints = np.empty(0, np.int64)
        self._facilities_up_to_id = 1
        self._listings = Listings(setup)
        # This month's payments by rules: (payer, payee, purpose) gives cents paid and missed.
        self.rule_flows: dict[tuple[int, int, str], tuple[int, int]] = {}
        self.in_hardship: Ints = np.empty(0, np.int64)  # adults, found anew at each close
        self.log: list[Notice] = []
        for topic in PARAMETER_TOPICS:
            store(self.params, topic, setup.params[topic])
        self.world.migration = setup.city["migration"]
        self.world.utility_has_books = setup.rule("UtilityBooks") is not None
        store(self.policy, "policy", setup.policy)
        open_ledger(self.ledger)
        self.now.seed = seed
        self.set_date(setup.start)

    def set_date(self, today: date) -> None:
        self.today = today
        self.day = today.toordinal()
        self.now["day"] = self.day
        self.now["luck"] = self._luck(today - timedelta(days=1))
        self.now["month_start"] = self.day - today.day + 1
        self.now["month_days"] = days_in_month(today)
        self.now["month_of_year"] = today.month - 1

    def take_todays_seed(self) -> int:
        """Once the day begins, so that a new seed changes nothing done on its eve."""
        self.now["luck"] = self._luck(self.today)
        return self._seed_on(self.today)

    @property
    def lifelong(self) -> Record:
        """A clock that stands still, for draws that last, such as an agent's habits."""
        clock = new_record(CLOCK)
        clock["luck"] = days_luck(int(self.now["seed"]), 0)
        return clock

    def _luck(self, seed_of: date) -> int:
        return days_luck(self._seed_on(seed_of), self.day)

    def _seed_on(self, day: date) -> int:
        """A later seed is joined to the first, or a study's runs would all meet the same luck."""
        first = seed = int(self.now["seed"])
        for on, later in self.setup.seeds_from.items():
            seed = later if self.setup.start <= on <= day else seed
        return first if seed == first else (seed + 1) * (LARGEST_SEED + 1) + first

    def mark_as_generated(self) -> None:
        """From here on, ids say where their agents came from."""
        people, companies = self.people.rows, self.companies.rows
        residents = crc32(people["born"].tobytes() + people["household"].tobytes())
        employers = crc32(companies["sector"].tobytes() + companies["opened_on"].tobytes())
        self.first_agents = {"people": residents, "households": residents, "companies": employers}
        self.is_generated = True

    def marks(self, *origin: ArrayLike) -> Ints | None:
        """For `Table.add`. Give what makes each new agent itself, such as its founder's id."""
        return origin_marks(int(self.now["luck"]), *origin) if self.is_generated else None

    def rule_record(self, name: str) -> Record | None:
        """A built-in rule's parameters as a kernel reads them, or None where it is off."""
        values = self.setup.rule(name)
        return None if values is None else record_of(name, values)

    def note(self, topic: str, text: str, warning: bool = False) -> None:
        self.log.append(Notice(self.today, topic, text, warning))

    @property
    def residents(self) -> int:
        return int(self.world["residents"])

    @property
    def listings(self) -> Listings:
        if self._listings.setup is not self.setup:  # an event has been added
            self._listings = Listings(self.setup)
        return self._listings

    def standing(self) -> Ints:
        """The rows of the buildings that are finished."""
        buildings = self.buildings.rows
        return np.flatnonzero(buildings["alive"] & (buildings["works_from"] <= self.day))

    @property
    def facilities(self) -> Ints:
        """The rows of the buildings that are more than homes: few, so quick to pass over."""
        if self._facilities_up_to_id != self.buildings.next_id:
            rows = self.buildings.rows
            uses = ("sectors", "attraction", "rooms", "water_m3_day", "shelter", "buses")
            has_a_use = np.any([rows[use] != 0 for use in uses], axis=0)
            self._facilities = np.flatnonzero(has_a_use | (rows["rung"] != Rung.HOMES))
            self._facilities_up_to_id = self.buildings.next_id
        return self._facilities

    def balances(self) -> dict[Holder, Ints]:
        """Every account's own balance, by kind. Dead rows count too: they must hold nothing."""
        households = self.households.rows
        return {
            Holder.HOUSEHOLDS: household_balances(households),
            Holder.COMPANIES: self.companies.rows["account"]["cents"],
            Holder.TREASURY: np.array([self.ledger.treasury.cents]),
            Holder.MARKETS: self.ledger["tills"]["cents"],
            Holder.OUTSIDE: np.array([self.ledger.outside.cents]),
            Holder.UTILITY: np.array([self.ledger.utility.cents]),
        }
