"""Households and their landlords weigh equipment, and buy it."""

from typing import Any

import numpy as np

from city_sim.agents import answers
from city_sim.agents.decisions import ask_subclasses
from city_sim.agents.kinds import Household
from city_sim.agents.stories.tracer import HOUSEHOLD
from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.draws import named_uniforms
from city_sim.core.errors import InputError
from city_sim.core.ledger import Purpose, pay
from city_sim.core.names import Sector
from city_sim.core.tables import Flags, Floats, Ints, Rows
from city_sim.core.words import in_words, listed, percent
from city_sim.energy.equipment.home_stock import HomeStock
from city_sim.energy.equipment.stock import Technology
from city_sim.simulation.rules.columns import Column
from city_sim.simulation.rules.equipment import census, paths, stories, willingness
from city_sim.simulation.rules.equipment.census import MONTHS_PER_TURN, OF_HOMES, TURNS
from city_sim.simulation.rules.equipment.market import HomeMarket
from city_sim.simulation.rules.equipment.paying import Paying, pay_solar_upkeep
from city_sim.simulation.rules.equipment.quotes import NOBODY, as_shown, go_ahead
from city_sim.simulation.rules.equipment.tables import PurchaseTables
from city_sim.simulation.rules.rule import step
from city_sim.simulation.rules.streams import RandomStream


class EquipmentPurchases(PurchaseTables):
    """Each household weighs each technology once a year."""

    character = RandomStream()
    occasion = RandomStream()
    remembered_dark_hours = Column("households", 0.0)

    def start(self, _: Any) -> None:
        self.price_level = 1.0
        self.work_cents = 0  # that installers have yet to do
        self.remembers_outages = False
        self.warned_in: dict[str, int] = {}  # the year of the last warning on each topic
        self.path_shares: dict[str, float] = {}  # as last stated
        self._open_the_month()
        for name in self.params.starting_share.dtype.names:
            if share := self.params.starting_share[name]:
                paths.place_starting_stock(self._market(), Technology(name), share)

    @step(before="companies_buy_services")
    def weigh_equipment(self, _: Any) -> None:
        """Those whose turn it is may buy. Then any stated path is kept to."""
        town, market = self.town, self._market()
        turn, month = divmod(int(town.now.months_closed), MONTHS_PER_TURN)
        if self.remembers_outages or self.grid.days["short"].any():
            self.remembers_outages, hours = True, self.remembered_dark_hours.by_row()
            hours[:] = willingness.faded(hours, self.params) + town.households.rows["dark_hours"]
        if month < len(OF_HOMES):
            self._hold_round(market, OF_HOMES[month], turn % TURNS)
        for technology in OF_HOMES:
            if share := town.policy[f"{technology.value}_path_share"]:
                self._keep_to_path(market, technology, float(share))
        self.price_level *= (1 - float(town.policy.equipment_price_fall_per_year)) ** (
            1 / MONTHS_PER_YEAR
        )

    @step(before="landlords_and_contractors_spend")
    def pay_installers(self, _: Any) -> None:
        """The work follows a purchase: each month, a sixth of what is left."""
        ledger, cents = self.town.ledger, -(-self.work_cents // MONTHS_PER_TURN)
        pay(ledger, ledger.outside, ledger.tills[Sector.F], Purpose.INSTALLATION_WORK, cents)
        self.work_cents -= cents

    def buy(self, row: int, technology: str) -> None:
        """One household buys now, whatever the payback, with the usual help and loan.

        Raises `InputError` with the reason where it cannot.
        """
        if technology not in OF_HOMES:
            raise InputError(f"A household can buy {listed(OF_HOMES)}, and not {technology!r}.")
        market, which, rows = self._market(), Technology(technology), np.array([row])
        why = stories.why_unsuited(market, which, rows)
        if not why:
            quotes = self._quotes(market, which, rows)
            if self._paying().beyond_the_funds(quotes, np.ones(1, np.bool_))[0]:
                self._withdraw_help(which, quotes, np.ones(1, np.bool_))
            if quotes["paid_by"][0] != NOBODY:
                self._complete(market, which, quotes, "asked")
                return
            why = stories.cannot_pay(which, quotes[0])
        raise InputError(
            f"Household {self.town.households.rows['id'][row]} cannot buy {technology}: {why}."
        )

    def _market(self) -> HomeMarket:
        has_tenure = "HomeTenure" in self.agents.rules
        stock, key = HomeStock(self.grid), self.character.key
        return HomeMarket(self.town, stock, self.params, has_tenure, self.price_level, key)

    def _paying(self) -> Paying:
        return Paying(self.town, self.params, self.agents.rules)

    def _dark_hours(self, technology: Technology, rows: Ints) -> Floats:
        is_backup = technology == Technology.HOME_BATTERY
        return self.remembered_dark_hours.at(rows) if is_backup else np.zeros(len(rows))

    def _quotes(self, market: HomeMarket, technology: Technology, rows: Ints) -> Rows:
        quotes = market.quotes(technology, rows, self._dark_hours(technology, rows))
        cuts = np.array(self.fifth_cuts)
        quotes["fifth"] = census.fifths_of(rows, self.town.households.rows, cuts)
        patience = self.params.patience_by_fifth[quotes["fifth"]]
        quotes["accepted_years"] *= np.where(quotes["is_landlords"], 1, patience)
        return self._paying().arrange(technology, quotes)

    def _hold_round(self, market: HomeMarket, technology: Technology, turn: int) -> None:
        town, terms, households = self.town, self.params, self.town.households.rows
        metres = terms.neighbourhood_metres
        rows, shares = census.neighbours_shares(town, technology, metres, market.has_tenure, turn)
        if technology == Technology.ROOFTOP_SOLAR:
            roofs = rows[market.stock.has(technology, rows)]
            owners = roofs[~market.is_landlords(technology, roofs)]
            upkeep = terms.solar_upkeep_usd_per_kw_year
            pay_solar_upkeep(owners, households, town.buildings.rows, upkeep, town.world)
        key = self.occasion.key + OF_HOMES.index(technology)
        luck = named_uniforms(town.now, key, households["id"][rows])
        # Only those who could go ahead are quoted, unless a subclass may think otherwise.
        asks_all = bool(self.agents.overriders(Household, "buys"))
        dark_hours = self._dark_hours(technology, rows)
        may = (luck < willingness.chance_to_act(np.inf, 1.0, dark_hours, terms)) | asks_all
        rows, shares, luck, dark_hours = rows[may], shares[may], luck[may], dark_hours[may]
        if technology != Technology.ELECTRIC_CAR:  # a block's one chance is shared by its tenants
            luck *= town.buildings.rows["households"][households["home"][rows]]
        is_landlords = market.is_landlords(technology, rows)
        places = market.places(rows, is_landlords)
        chances = willingness.chance_to_act(shares, places, dark_hours, terms)
        at = np.flatnonzero((luck < chances) | (asks_all & ~is_landlords))
        at = at[market.stock.suits(technology, rows[at])]
        at = at[np.argsort(luck[at], kind="stable")]  # the order in which scarce help is given
        at = at[market.one_to_a_building(technology, rows[at])]
        if len(at):
            quotes = self._quotes(market, technology, rows[at])
            quotes["neighbours_share"] = shares[at]
            quotes["chance"], quotes["luck"] = chances[at], luck[at]
            self._decide_and_buy(market, technology, quotes)

    def _decide_and_buy(self, market: HomeMarket, technology: Technology, quotes: Rows) -> None:
        buys, differs = self._decide(technology, quotes)
        if (unfunded := self._paying().beyond_the_funds(quotes, buys)).any():
            self._withdraw_help(technology, quotes, unfunded)
            buys[unfunded], differs[unfunded] = self._decide(technology, quotes[unfunded])
        stories.tell_of_refusals(
            self.agents.tracer, HOUSEHOLD, technology, quotes[~buys], differs[~buys]
        )
        self._complete(market, technology, quotes[buys & ~differs], "choice")
        self._complete(market, technology, quotes[buys & differs], "subclass")

    def _decide(self, technology: Technology, quotes: Rows) -> tuple[Flags, Flags]:
        """Who buys, and whose subclass went against the built-in rule. Landlords are not asked."""
        wants, differs = go_ahead(quotes), np.zeros(len(quotes), np.bool_)
        own = np.flatnonzero(~quotes["is_landlords"])
        asked = wants[own]
        differs[own] = ask_subclasses(
            *(self.agents, Household, "buys", quotes["row"][own], asked, answers.yes_or_no),
            question=lambda at: (as_shown(technology, quotes[own[at]]),),
        )
        wants[own] = asked
        return wants & (quotes["paid_by"] != NOBODY), differs

    def _withdraw_help(self, technology: Technology, quotes: Rows, unfunded: Flags) -> None:
        quotes[unfunded] = self._paying().arrange(technology, quotes[unfunded], with_help=False)
        self._count_help("unfunded", quotes["fifth"][unfunded])
        self._warn(
            "rebates",
            "The treasury lacks the money for all of the rebates and cheap loans that it offers. "
            "Buyers who get none weigh the full price.",
        )

    def _keep_to_path(self, market: HomeMarket, technology: Technology, share: float) -> None:
        rows, have, everyone = paths.lacking(market, technology)
        wanted = paths.months_step(self.town, share, have, everyone)
        if wanted <= 0 and everyone and self.path_shares.get(technology.value) != share:
            self._warn(
                technology.value,
                f"The stated path to {percent(share, 0)} for {in_words(technology.value)} is met "
                f"already, at {percent(have / everyone)}. It adds none unless that share falls.",
            )
        self.path_shares[technology.value] = share
        if wanted <= 0:
            return
        if len(rows):
            quotes = self._quotes(market, technology, rows)
            quotes = paths.in_order_of_persuasion(quotes)
            quotes = quotes[paths.enough_of(market, technology, quotes["row"], wanted)]
            unfunded = self._paying().beyond_the_funds(quotes, np.ones(len(quotes), np.bool_))
            if unfunded.any():
                self._withdraw_help(technology, quotes, unfunded)
            self._complete(market, technology, quotes[quotes["paid_by"] != NOBODY], "path")
        now = paths.lacking(market, technology)[1]
        if now < have + wanted:
            self._warn(
                technology.value,
                f"The stated path to {percent(share, 0)} for {in_words(technology.value)} falls "
                f"behind, at {percent(now / everyone)}. It suits no other household that can pay "
                "or be paid for.",
            )

    def _complete(
        self, market: HomeMarket, technology: Technology, quotes: Rows, reason: str
    ) -> None:
        if not len(quotes):
            return
        self._paying().settle(quotes)
        market.stock.install(technology, quotes["row"].copy(), quotes["size"].copy())
        share = self.params.local_work_share[technology.value]
        self.work_cents += round(float(quotes["price_cents"].sum() * share))
        self._record_purchases(technology, quotes, reason)
        stories.tell_of_purchases(self.agents.tracer, technology, quotes, reason)

    def _warn(self, topic: str, text: str) -> None:
        """At most once a year."""
        if self.warned_in.get(topic) != self.town.today.year:
            self.warned_in[topic] = self.town.today.year
            self.town.note("equipment", text, warning=True)
