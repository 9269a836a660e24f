"""The tables of who has equipment, who bought it, and who was helped."""

from typing import Any

import numpy as np

from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.tables import Ints, Rows
from city_sim.economy.households.money.classes import fifth_cuts
from city_sim.energy.equipment.stock import Technology
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.equipment.census import (
    BILL_GROUPS,
    OF_HOMES,
    count_adoption,
)
from city_sim.simulation.rules.equipment.quotes import LOAN, PAID_BY
from city_sim.simulation.rules.outputs import Output
from city_sim.simulation.rules.rule import step
from city_sim.state.world import FIFTHS

_HELP = ("rebates", "unfunded", "rebate_usd", "loan_subsidy_usd")
_FIFTHS = np.arange(1, FIFTHS + 1)


class PurchaseTables(BuiltInRule):
    """The part of `EquipmentPurchases` that keeps its records."""

    adoption_monthly = Output(technology=str, fifth=int, households=int, share=float)
    solar_bills_monthly = Output(group=str, households=int, power_kwh=float, power_bill_usd=float)
    rebates_monthly = Output(
        fifth=int, rebates=int, unfunded=int, rebate_usd=float, loan_subsidy_usd=float
    )
    equipment_purchases = Output(
        **dict.fromkeys(("household", "building", "fifth", "cohort", "homes"), int),
        **dict.fromkeys(("technology", "reason", "paid_by"), str),
        **dict.fromkeys(("size", "price_usd", "rebate_usd", "borrowed_usd"), float),
        **dict.fromkeys(("loan_subsidy_usd", "saving_usd_year", "payback_years"), float),
    )

    def _open_the_month(self) -> None:
        self.fifth_cuts: list[float] = fifth_cuts(self.town).tolist()
        self.month_help = {name: [0] * FIFTHS for name in _HELP}  # money in cents

    def _count_help(self, name: str, fifths: Ints, amounts: Any = None) -> None:
        totals = np.bincount(fifths, amounts, FIFTHS).astype(np.int64)
        self.month_help[name] = (totals + self.month_help[name]).tolist()

    def _record_purchases(self, technology: Technology, quotes: Rows, reason: str) -> None:
        households, fifths = self.town.households.rows[quotes["row"]], quotes["fifth"]
        price, rebate = quotes["price_cents"], quotes["rebate_cents"]
        years = quotes["payback_years"]
        self._count_help("rebates", fifths, rebate > 0)
        self._count_help("rebate_usd", fifths, rebate)
        self._count_help("loan_subsidy_usd", fifths, quotes["subsidy_cents"])
        self.equipment_purchases.add(
            household=households["id"],
            building=self.town.buildings.rows["id"][households["home"]],
            fifth=fifths + 1,
            cohort=self.cohorts.cohorts_of(households["id"]),
            homes=quotes["homes"],
            technology=technology.value,
            reason=reason,
            paid_by=[PAID_BY[each] for each in quotes["paid_by"].tolist()],
            size=quotes["size"],
            price_usd=price / CENTS_PER_USD,
            rebate_usd=rebate / CENTS_PER_USD,
            borrowed_usd=(price - rebate) * (quotes["paid_by"] == LOAN) / CENTS_PER_USD,
            loan_subsidy_usd=quotes["subsidy_cents"] / CENTS_PER_USD,
            saving_usd_year=quotes["saving_usd"],
            payback_years=np.where(np.isfinite(years), years, np.nan),
        )

    @step(after="rank_households")
    def record_adoption(self, _: Any) -> None:
        """Counts who has each technology, in the fifths of `fifths_monthly`."""
        town, helped = self.town, self.month_help
        self._open_the_month()
        tables = town.households.rows, town.buildings.rows
        have, (households, kwh, cents) = count_adoption(*tables, np.array(self.fifth_cuts))
        everyone = town.world["fifths"]["households"]
        self.adoption_monthly.add(
            technology=[each.value for each in OF_HOMES for _ in _FIFTHS],
            fifth=np.tile(_FIFTHS, len(OF_HOMES)),
            households=have.ravel(),
            share=(have / np.where(everyone, everyone, np.nan)).ravel(),
        )
        billed = np.where(households, households, np.nan)
        self.solar_bills_monthly.add(
            group=BILL_GROUPS,
            households=households.astype(np.int64),
            power_kwh=kwh / billed,
            power_bill_usd=cents / billed / CENTS_PER_USD,
        )
        self.rebates_monthly.add(
            fifth=_FIFTHS,
            **{
                name: np.array(each) / CENTS_PER_USD if name.endswith("_usd") else each
                for name, each in helped.items()
            },
        )
