"""Companies weigh rooftop solar and a backup generator, and pay from their own cash."""

from typing import Any

import numpy as np

from city_sim.agents import answers
from city_sim.agents.decisions import ask_subclasses
from city_sim.agents.kinds import Company
from city_sim.agents.stories.tracer import COMPANY
from city_sim.core.calendar import DAYS_PER_YEAR, HOURS_PER_DAY
from city_sim.core.draws import named_uniforms
from city_sim.core.errors import InputError
from city_sim.core.ids import serials
from city_sim.core.kernel import kernel
from city_sim.core.ledger import CENTS_PER_USD, Purpose, pay, to_cents, to_cents_each
from city_sim.core.tables import Floats, Ints, Record, Rows
from city_sim.core.words import listed
from city_sim.economy.companies.accounts import private_companies
from city_sim.economy.companies.earnings import cash_buffer_cents
from city_sim.economy.markets.sales import pay_company_bill
from city_sim.energy.equipment.company_stock import CompanyStock
from city_sim.energy.equipment.savings import yearly_saving_usd
from city_sim.energy.equipment.stock import Technology
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.columns import Column
from city_sim.simulation.rules.equipment import stories, willingness
from city_sim.simulation.rules.equipment.census import MONTHS_PER_TURN, OF_HOMES, TURNS
from city_sim.simulation.rules.equipment.quotes import (
    NOBODY,
    QUOTE,
    SAVINGS,
    as_shown,
    go_ahead,
)
from city_sim.simulation.rules.outputs import Output
from city_sim.simulation.rules.rule import step
from city_sim.simulation.rules.streams import RandomStream

OF_COMPANIES = CompanyStock.technologies


class CompanyPurchases(BuiltInRule):
    """They wait for a payback as households do. All the town's companies are their neighbours."""

    character = RandomStream()
    occasion = RandomStream()
    remembered_dark_hours = Column("companies", 0.0)
    company_purchases = Output(
        company=int,
        technology=str,
        reason=str,
        **dict.fromkeys(("kw", "price_usd", "saving_usd_year", "payback_years"), float),
    )

    @property
    def _homes(self) -> Any:
        return self.agents.rules["EquipmentPurchases"]

    def start(self, _: Any) -> None:
        stock, everyone = CompanyStock(self.grid), private_companies(self.town)
        for technology in OF_COMPANIES:
            count = round(len(everyone) * self.params.starting_share[technology.value])
            rows = everyone[stock.suits(technology, everyone)]
            rows = rows[np.argsort(self._places(rows), kind="stable")[:count]]
            stock.install(technology, rows)

    @step(before="companies_pay_bills_and_owners")
    def weigh_equipment(self, _: Any) -> None:
        """Once a year each pays for the upkeep of what it has, and weighs what it lacks."""
        town, everyone = self.town, private_companies(self.town)
        companies, terms = town.companies.rows, self._homes.params
        if self._homes.remembers_outages:
            dark = (1 - companies["power_share"][everyone]) * town.now.month_days * HOURS_PER_DAY
            hours = willingness.faded(self.remembered_dark_hours.at(everyone), terms)
            self.remembered_dark_hours.put(everyone, hours + dark)
        turn, month = divmod(int(town.now.months_closed), MONTHS_PER_TURN)
        if month != len(OF_HOMES) or not len(everyone):  # the month that homes leave free
            return
        rows = everyone[serials(companies["id"][everyone]) % TURNS == turn % TURNS]
        _pay_upkeep(rows, companies, town.buildings.rows, self.params, town.world)
        stock = CompanyStock(self.grid)
        for technology in OF_COMPANIES:
            share = float(stock.has(technology, everyone).mean())
            self._hold_round(stock, technology, rows[stock.suits(technology, rows)], share)

    def _hold_round(
        self, stock: CompanyStock, technology: Technology, rows: Ints, share: float
    ) -> None:
        key = self.occasion.key + OF_COMPANIES.index(technology)
        luck = named_uniforms(self.town.now, key, self.town.companies.rows["id"][rows])
        places, dark_hours = self._places(rows), self._dark_hours(technology, rows)
        chances = willingness.chance_to_act(share, places, dark_hours, self._homes.params)
        looks = (luck < chances) | bool(self.agents.overriders(Company, "buys"))
        if looks.any():
            quotes = self._quotes(stock, technology, rows[looks])
            quotes["neighbours_share"] = share
            quotes["chance"], quotes["luck"] = chances[looks], luck[looks]
            self._decide_and_buy(stock, technology, quotes)

    def _dark_hours(self, technology: Technology, rows: Ints) -> Floats:
        is_backup = technology == Technology.BACKUP_GENERATOR
        return self.remembered_dark_hours.at(rows) if is_backup else np.zeros(len(rows))

    def buy(self, row: int, technology: str) -> None:
        """One company buys now, whatever the payback. Raises `InputError` where it cannot."""
        if technology not in OF_COMPANIES:
            raise InputError(f"A company can buy {listed(OF_COMPANIES)}, and not {technology!r}.")
        stock, which, rows = CompanyStock(self.grid), Technology(technology), np.array([row])
        if row not in private_companies(self.town):
            why = "only a private company that is open buys equipment"
        elif stock.has(which, rows)[0]:
            why = "it has that already"
        elif not stock.suits(which, rows)[0]:
            why = "its premises do not suit it"
        elif (quotes := self._quotes(stock, which, rows))["paid_by"][0] == NOBODY:
            why = stories.cannot_pay(which, quotes[0])
        else:
            self._complete(stock, which, quotes, "asked")
            return
        raise InputError(
            f"Company {self.town.companies.rows['id'][row]} cannot buy {technology}: {why}."
        )

    def _places(self, rows: Ints) -> Floats:
        return named_uniforms(
            self.town.lifelong, self.character.key, self.town.companies.rows["id"][rows]
        )

    def _quotes(self, stock: CompanyStock, technology: Technology, rows: Ints) -> Rows:
        town, own, terms = self.town, self.params, self._homes.params
        quotes, size = np.zeros(len(rows), QUOTE), stock.usual_size(technology, rows)
        if technology == Technology.ROOFTOP_SOLAR:
            per_kw, level = own.solar_usd_per_kw, self._homes.price_level
            usd = yearly_saving_usd(stock, technology, rows, size) * own.share_of_saving
        else:
            per_kw, level = own.generator_usd_per_kw, 1.0
            remembered = quotes["dark_hours"] = self.remembered_dark_hours.at(rows)
            kw = np.minimum(size, stock.yearly_kwh(rows) / (DAYS_PER_YEAR * HOURS_PER_DAY))
            usd = (
                kw * willingness.expected_dark_hours(remembered, terms) * own.lost_load_usd_per_kwh
            )
        quotes["row"], quotes["homes"], quotes["size"] = rows, 1, size
        quotes["price_cents"] = to_cents_each(size * per_kw.price * level)
        quotes["cost_usd"] = quotes["price_cents"] / CENTS_PER_USD
        quotes["saving_usd"] = (usd - size * per_kw.upkeep_year).round(2)
        quotes["accepted_years"] = willingness.accepted_years(self._places(rows), terms)
        spare = _spare_cents(rows, town.companies.rows, own.cash_kept_share, town.world)
        quotes["paid_by"] = np.where(quotes["price_cents"] <= spare, SAVINGS, NOBODY)
        quotes["payback_years"] = willingness.payback_years(
            quotes["cost_usd"], quotes["saving_usd"]
        )
        return quotes

    def _decide_and_buy(self, stock: CompanyStock, technology: Technology, quotes: Rows) -> None:
        wants, tracer = go_ahead(quotes), self.agents.tracer
        differs = ask_subclasses(
            *(self.agents, Company, "buys", quotes["row"], wants, answers.yes_or_no),
            question=lambda at: (as_shown(technology, quotes[at]),),
        )
        buys = wants & (quotes["paid_by"] != NOBODY)
        stories.tell_of_refusals(tracer, COMPANY, technology, quotes[~buys], differs[~buys])
        self._complete(stock, technology, quotes[buys & ~differs], "choice")
        self._complete(stock, technology, quotes[buys & differs], "subclass")

    def _complete(
        self, stock: CompanyStock, technology: Technology, quotes: Rows, reason: str
    ) -> None:
        if not len(quotes):
            return
        town, tracer, rows = self.town, self.agents.tracer, quotes["row"].copy()
        _pay_for(quotes, town.companies.rows, town.ledger)
        stock.install(technology, rows, quotes["size"].copy())
        share, years = self.params.local_work_share[technology.value], quotes["payback_years"]
        self._homes.work_cents += round(float(quotes["price_cents"].sum() * share))
        self.company_purchases.add(
            company=town.companies.rows["id"][rows],
            technology=technology.value,
            reason=reason,
            kw=quotes["size"],
            price_usd=quotes["price_cents"] / CENTS_PER_USD,
            saving_usd_year=quotes["saving_usd"],
            payback_years=np.where(np.isfinite(years), years, np.nan),
        )
        for at in tracer.places(COMPANY, rows):
            tracer.note(
                COMPANY, rows[at], "equipment", stories.purchase(technology, quotes[at], reason)
            )


@kernel
def _spare_cents(rows: Ints, companies: Rows, kept_share: float, world: Record) -> Ints:
    cents = np.empty(len(rows), np.int64)
    for index in range(len(rows)):
        company = companies[rows[index]]
        kept = int(cash_buffer_cents(company, company.staff, world) * kept_share)
        cents[index] = company.account.cents - kept
    return cents


@kernel
def _pay_for(quotes: Rows, companies: Rows, ledger: Record) -> None:
    """It is an investment, so it comes out of cash and not out of the month's profit."""
    for quote in quotes:
        account = companies[quote.row].account
        pay(ledger, account, ledger.outside, Purpose.EQUIPMENT_PURCHASES, quote.price_cents)


@kernel
def _pay_upkeep(rows: Ints, companies: Rows, buildings: Rows, terms: Record, world: Record) -> None:
    for row in rows:
        company = companies[row]
        usd = buildings[company.building].solar_kw * terms.solar_usd_per_kw.upkeep_year
        usd += company.generator_kw * terms.generator_usd_per_kw.upkeep_year
        outside = world.ledger.outside
        pay_company_bill(company, outside, Purpose.EQUIPMENT_UPKEEP, to_cents(usd), world)
