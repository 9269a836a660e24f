"""What a buyer has before it: one row for each buyer, for one technology."""

import numpy as np

from city_sim.agents.questions import Quote, goes_ahead
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.tables import Flags, Record, Rows, record_type
from city_sim.energy.equipment.stock import Technology

PAID_BY = ("nobody", "savings", "loan", "landlord", "programme")
NOBODY, SAVINGS, LOAN, LANDLORD, PROGRAMME = range(len(PAID_BY))

QUOTE = record_type(
    row=np.int64,  # of the company or household; for a landlord, of a tenant
    fifth=np.int64,  # the poorest is 0
    is_landlords=np.bool_,
    homes=np.int64,  # a block is fitted whole
    size=np.float64,  # for each home
    price_cents=np.int64,
    saving_usd=np.float64,  # that the buyer counts on in a year, after upkeep
    accepted_years=np.float64,
    neighbours_share=np.float64,
    dark_hours=np.float64,
    chance=np.float64,
    luck=np.float64,  # it acts if this is below its chance
    # These follow from what help there is:
    rebate_cents=np.int64,
    paid_by=np.int64,
    instalment_cents=np.int64,
    interest_rate=np.float64,
    subsidy_cents=np.int64,  # to its lender
    cost_usd=np.float64,  # after the rebate, and with what a loan adds
    payback_years=np.float64,
)


def go_ahead(quotes: Rows) -> Flags:
    """The built-in answer, before it is asked whether they can pay."""
    years = quotes["payback_years"], quotes["accepted_years"]
    answers: Flags = goes_ahead(*years, quotes["luck"], quotes["chance"])
    return answers


def as_shown(technology: Technology, quote: Record) -> Quote:
    return Quote(
        technology=technology.value,
        size=float(quote["size"]),
        price_usd=int(quote["price_cents"]) / CENTS_PER_USD,
        rebate_usd=int(quote["rebate_cents"]) / CENTS_PER_USD,
        saving_usd_year=float(quote["saving_usd"]),
        payback_years=float(quote["payback_years"]),
        accepted_payback_years=float(quote["accepted_years"]),
        neighbours_share=float(quote["neighbours_share"]),
        chance=float(quote["chance"]),
        luck=float(quote["luck"]),
        can_pay=bool(quote["paid_by"] != NOBODY),
        instalment_usd=int(quote["instalment_cents"]) / CENTS_PER_USD,
    )
