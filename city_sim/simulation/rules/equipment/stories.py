"""A purchase, or a choice against one, in words and with its numbers."""

import math

from city_sim.agents.stories.reasons import OWN_RULE
from city_sim.agents.stories.tracer import HOUSEHOLD, Tracer
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.tables import Flags, Ints, Record, Rows
from city_sim.core.words import counted, dollars, percent
from city_sim.energy.equipment.stock import Technology
from city_sim.simulation.rules.equipment.market import HomeMarket
from city_sim.simulation.rules.equipment.quotes import LOAN, NOBODY, PROGRAMME
from city_sim.state.layouts import Housing

_THINGS = {
    Technology.ROOFTOP_SOLAR: "{:,.1f} kW of rooftop solar",
    Technology.HOME_BATTERY: "a battery of {:,.1f} kWh",
    Technology.HEAT_PUMP: "a heat pump",
    Technology.ELECTRIC_CAR: "an electric car",
    Technology.INSULATION: "insulation",
    Technology.BACKUP_GENERATOR: "a generator of {:,.1f} kW",
}
_BEYOND = {Technology.HEAT_PUMP: "its old heating", Technology.ELECTRIC_CAR: "a petrol car"}
_BACKUP = (Technology.HOME_BATTERY, Technology.BACKUP_GENERATOR)
_WHY = {
    "path": "The stated path called for it.",
    "asked": "It was told to buy.",
    "subclass": f"{OWN_RULE.capitalize()}.",
}


def tell_of_purchases(tracer: Tracer, technology: Technology, quotes: Rows, reason: str) -> None:
    """To each followed household that bought, or that lives in a building which was fitted."""
    homes, housing = (tracer.town.households.rows[name] for name in ("home", "housing"))
    for row in tracer.rows(HOUSEHOLD):
        is_fitted = (homes[quotes["row"]] == homes[row]) & quotes["is_landlords"]
        is_fitted &= housing[row] == Housing.HOUSED  # one that is homeless keeps its last `home`
        for quote in quotes[is_fitted | (quotes["row"] == row)]:
            tracer.note(HOUSEHOLD, row, "equipment", purchase(technology, quote, reason))


def tell_of_refusals(
    tracer: Tracer, subject: str, technology: Technology, quotes: Rows, differs: Flags
) -> None:
    """Only in a year when it would have acted, had the sums come out right."""
    for at in tracer.places(subject, quotes["row"]):
        quote = quotes[at]
        if (differs[at] or quote["luck"] < quote["chance"]) and not quote["is_landlords"]:
            tracer.note(
                subject, quote["row"], "equipment", _refusal(technology, quote, differs[at])
            )


def why_unsuited(market: HomeMarket, technology: Technology, rows: Ints) -> str:
    """Why the one household in `rows` cannot have it; empty if it can."""
    household, is_car = market.town.households.rows[rows[0]], technology == Technology.ELECTRIC_CAR
    if household["housing"] != Housing.HOUSED:
        return "it has no home"
    if not market.stock.suits(technology, rows)[0]:
        if is_car:
            return "it has no driver who lacks one"
        return (
            "it has that already"
            if market.stock.has(technology, rows)[0]
            else "its home does not suit it"
        )
    if not market.is_landlords(technology, rows)[0]:
        return ""
    rents = market.has_tenure and not household["owns_home"]
    return "it rents its home" if rents else "it shares its building with other homes"


def purchase(technology: Technology, quote: Record, reason: str) -> str:
    who = "The owner of its building" if quote["is_landlords"] else "It"
    said = [f"{who} bought {_offer(technology, quote)}."]
    if quote["paid_by"] == LOAN:
        said.append(
            f"It borrowed {dollars(quote['price_cents'] - quote['rebate_cents'])} at "
            f"{percent(quote['interest_rate'])}, for {dollars(quote['instalment_cents'])} a month."
        )
    elif quote["paid_by"] == PROGRAMME:
        said.append("It could not have paid, so the programme did.")
    said.append(_sums(technology, quote))
    return " ".join([*said, _WHY.get(reason) or _neighbours(quote)])


def _refusal(technology: Technology, quote: Record, differs: bool) -> str:
    why = ""
    if differs and quote["paid_by"] != NOBODY:
        why = _WHY["subclass"]
    elif differs or quote["payback_years"] <= quote["accepted_years"]:
        why = "It could not find the money."
    sums = _sums(technology, quote)
    return f"It looked into {_offer(technology, quote)}, and did not buy. {sums} {why}".strip()


def cannot_pay(technology: Technology, quote: Record) -> str:
    return f"it cannot find the money for {_offer(technology, quote)}"


def _offer(technology: Technology, quote: Record) -> str:
    said = _THINGS[technology].format(quote["size"])
    if quote["homes"] > 1:
        said += f" for each of {quote['homes']} homes"
    said += f" at {dollars(quote['price_cents'])}"
    if technology in _BEYOND:
        said += f" more than keeping to {_BEYOND[technology]}"
    if quote["rebate_cents"]:
        said += f", less a rebate of {dollars(quote['rebate_cents'])}"
    return said


def _sums(technology: Technology, quote: Record) -> str:
    who = "That owner" if quote["is_landlords"] else "It"
    gain, years = dollars(abs(quote["saving_usd"]) * CENTS_PER_USD), quote["payback_years"]
    if math.isinf(years):
        outlook = f"lose {gain} a year" if quote["saving_usd"] else "gain nothing"
        return f"{who} expected to {outlook}."
    limit = quote["accepted_years"]
    accepts = f"accepts up to {limit:,.1f}" if limit >= 0 else "accepts no payback, however short"
    lit = ", counting the worth of staying lit" * (technology in _BACKUP)
    return (
        f"{who} expected to gain {gain} a year{lit}, a payback of {years:,.1f} years, and "
        f"{accepts}."
    )


def _neighbours(quote: Record) -> str:
    hours = round(quote["dark_hours"])
    dark = f", and it remembered {counted(hours, 'dark hour')}" if hours > 0 else ""
    return f"Of its neighbours, {percent(quote['neighbours_share'], 0)} had the same{dark}."
