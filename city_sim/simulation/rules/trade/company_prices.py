"""Local companies set their own prices."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from city_sim.agents import answers
from city_sim.agents.decisions import ask_subclasses
from city_sim.agents.kinds import Company
from city_sim.agents.stories.reasons import OWN_RULE
from city_sim.agents.stories.tracer import COMPANY
from city_sim.core.errors import InputError
from city_sim.core.tables import Flags, Floats, Ints, Record, Rows, new_record, new_rows
from city_sim.core.words import listed, percent
from city_sim.economy.companies.accounts import private_companies
from city_sim.economy.companies.earnings import is_exporter
from city_sim.economy.markets import pricing
from city_sim.economy.markets.prices import quoted_list_price_usd
from city_sim.economy.markets.pricing import HIGHEST_LEVEL, LOWEST_LEVEL, REASONS, REVIEW, USUAL
from city_sim.scenario.trial import settled_policy
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.columns import Column
from city_sim.simulation.rules.rule import step
from city_sim.simulation.rules.streams import RandomStream

_NONE = -1.0
_LEAST_TOLD = 0.0005  # of the list price


class CompanyPrices(BuiltInRule):
    _working = (*BuiltInRule._working, "_usual")
    # Kept apart from what it charges, so that a subclass's mark-up on it does not compound.
    reviewed_price_level = Column("companies", _NONE)
    held_price_level = Column("companies", _NONE)  # by `set_price`
    next_price_level = Column("companies", _NONE)  # from a close until the next morning
    share_of_output_asked = Column("companies", _NONE)
    reviews = RandomStream()

    @cached_property
    def _usual(self) -> Record:
        usual, policy = new_record(USUAL), settled_policy(self.town.setup)
        for name in USUAL.names or ():
            usual[name] = policy[name]
        return usual

    @step(before="check_the_books")
    def companies_review_prices(self, _: Any) -> None:
        """Each local company sets next month's price, from the month's costs and sales."""
        town, private = self.town, private_companies(self.town)
        companies = town.companies.rows
        pricing.note_power_prices(private, companies, town.world)
        is_local = town.params.sells_outside_by_sector[companies["sector"][private]] == 0
        rows = private[is_local]
        reviews = self._review(rows)
        levels = self._built_in_levels(rows)
        is_own = self._ask_subclasses(rows, levels)
        for at in self.agents.tracer.places(COMPANY, rows):
            if levels[at] != companies["price_level"][rows[at]]:
                why = OWN_RULE if is_own[at] else self._why(rows[at], reviews[at])
                self._tell(rows[at], levels[at], why)
        self.next_price_level.put(rows, levels)

    @step(before="apply_todays_events")
    def companies_post_prices(self, _: Any) -> None:
        """On the 1st, the prices that were set at the close come into force."""
        if self.town.today.day == 1:
            self._post_prices()

    def _post_prices(self) -> None:
        town, levels = self.town, self.next_price_level.by_row()
        companies = town.companies.rows
        for each in (levels, self.held_price_level.by_row()):
            np.copyto(companies["price_level"], each, where=each != _NONE)
        levels[:] = _NONE
        pricing.post_prices(private_companies(town), companies, self.params, town.world)

    def _review(self, rows: Ints) -> Rows:
        """One that has just been founded keeps its market's price until it has traded."""
        town, reviews = self.town, new_rows(REVIEW, len(rows))
        companies, asked = town.companies.rows, self.share_of_output_asked.at(rows)
        reviews["level"] = self._reviewed_levels(rows)
        reviews["share_asked"] = np.where(asked == _NONE, self.params.usual_share_sold, asked)
        has_traded = companies["months_open"][rows] > 0
        theirs, tables = reviews[has_traded], (companies, town.buildings.rows)
        given = self._usual, self.params, self.reviews.key, town.world
        pricing.review_prices(theirs, rows[has_traded], *tables, *given)
        reviews[has_traded] = theirs
        self.reviewed_price_level.put(rows, reviews["level"])
        self.share_of_output_asked.put(rows, reviews["share_asked"])
        return reviews

    def _reviewed_levels(self, rows: Ints) -> Floats:
        levels = self.reviewed_price_level.at(rows)
        return np.where(levels == _NONE, self.town.companies.rows["price_level"][rows], levels)

    def _built_in_levels(self, rows: Ints) -> Floats:
        held = self.held_price_level.at(rows)
        return np.where(held == _NONE, self._reviewed_levels(rows), held)

    def _ask_subclasses(self, rows: Ints, levels: Floats) -> Flags:
        """Puts their answers among the levels. A price that `set_price` holds is not theirs."""
        is_own = np.zeros(len(rows), np.bool_)
        if not self.agents.overriders(Company, "sets_price_usd"):
            return is_own
        list_usd = np.array([self._list_usd(row) for row in rows])
        is_free = self.held_price_level.at(rows) == _NONE
        for usual_usd in np.unique(list_usd[list_usd > 0]).tolist():
            these = np.flatnonzero(is_free & (list_usd == usual_usd))
            usd, read = levels[these] * usual_usd, _price_reader(usual_usd)
            differs = ask_subclasses(self.agents, Company, "sets_price_usd", rows[these], usd, read)
            is_own[these], levels[these[differs]] = differs, usd[differs] / usual_usd
        return is_own

    def _list_usd(self, row: int) -> float:
        return quoted_list_price_usd(self.town.companies.rows[row], self.town.params)

    def price_usd(self, row: int) -> float:
        """The built-in answer to `Company.sets_price_usd`."""
        return float(self._built_in_levels(np.array([row]))[0]) * self._list_usd(row)

    def set_price(self, row: int, usd: float | None) -> None:
        """Holds a company's price until it is set again. None hands it back at the next close.

        A month's sales are settled at its close, so the price counts for the whole of this month.
        One set during the close counts from the next. An `InputError` says why it cannot be set.
        """
        companies, rows = self.town.companies.rows, np.array([row])
        cannot = f"Company {companies['id'][row]} cannot set its price"
        if companies["civic"][row]:
            raise InputError(f"{cannot}: it is a city department, and sells nothing.")
        if is_exporter(companies["market"][row], self.town.params):
            raise InputError(f"{cannot}: it is an exporter, and takes the world's price.")
        if not (list_usd := self._list_usd(row)):
            raise InputError(f"{cannot}: its trade's list price is nothing.")
        if usd is None:
            self.held_price_level.put(rows, np.array([_NONE]))
            return
        try:
            level = _price_reader(list_usd)(usd) / list_usd
        except answers.NonsenseError as wanted:
            raise InputError(f"{cannot} to {usd!r:.60}: it must be {wanted}.") from None
        self.reviewed_price_level.put(rows, self._reviewed_levels(rows))
        self.held_price_level.put(rows, np.array([level]))
        if len(self.agents.tracer.places(COMPANY, rows)):
            text = f"It was told to charge ${usd:,.2f} until further notice."
            self.agents.tracer.note(COMPANY, row, "price", text)
        if not companies["capacity"][companies["open"]].any():  # the month's work is not yet sold
            self._post_prices()

    def _why(self, row: int, review: Record) -> str:
        list_usd = self._list_usd(row)
        if not review["changed"]:
            return "it went back to the price of its last review"
        names = {"demand": f"being asked for {percent(review['share_asked'], 0)} of its output"}
        names |= {"productivity": "its productivity", "rivals": "its rivals' prices"}
        parts = [
            f"{percent(review[name], signed=True)} for {names.get(name, name)}"
            for name in REASONS
            if abs(review[name]) >= _LEAST_TOLD
        ]
        reckoned = listed(parts, len(REASONS)) or "next to nothing"
        if review["level"] in (LOWEST_LEVEL, HIGHEST_LEVEL):
            reckoned += ", and went as far as a price may go"
        return f"on the list price of ${list_usd:,.2f} it reckoned {reckoned}"

    def _tell(self, row: int, level: float, why: str) -> None:
        was, list_usd = self.town.companies.rows["price_level"][row], self._list_usd(row)
        text = (
            f"It {'raised' if level > was else 'cut'} its price from ${was * list_usd:,.2f} to "
            f"${level * list_usd:,.2f}: {why}."
        )
        self.agents.tracer.note(COMPANY, row, "price", text)


def _price_reader(list_usd: float) -> Callable[[Any], float]:
    return lambda usd: answers.number(usd, list_usd * LOWEST_LEVEL, list_usd * HIGHEST_LEVEL)
