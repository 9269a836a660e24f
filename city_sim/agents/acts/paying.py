"""An agent's own payment, and how each side's story tells it."""

from collections.abc import Callable
from typing import Any

from city_sim.agents.base import TableAgent
from city_sim.agents.stories.tracer import COMPANY, HOUSEHOLD
from city_sim.core.errors import InputError
from city_sim.core.ledger import CENTS_PER_USD

_ACCOUNTS = {
    "treasury": "the treasury",
    "utility": "the utility",
    "outside": "someone outside town",
}


def pay_and_tell(
    payer: TableAgent, payee: object, usd: float, purpose: str, move: Callable[..., Any]
) -> Any:
    """`move` is the city's own way to pay, which checks the rest."""
    if not isinstance(payee, TableAgent | str):
        raise InputError(
            f'{payee!r:.80} has no account. Pay a household, a company, a person, "treasury" or '
            '"outside". To pay many at once, use city.pay.'
        )
    turn, source = payer._registry.turn, _purse(payer)
    is_ours = isinstance(payee, TableAgent) and payee.model is payer.model
    target = _purse(payee) if is_ours else None  # type: ignore[arg-type]
    if source == target:
        raise InputError(f"{payer!r} and {payee!r} share one account, so nothing would move.")
    turn.follow(*source)
    if target:
        turn.follow(*target)
    paid = move(payer, payee, usd, purpose)
    why = "" if purpose == "payment" else f" for {purpose.replace('_', ' ')}"
    if usd and turn.is_followed(*source):
        lacked = round((usd - paid) * CENTS_PER_USD) / CENTS_PER_USD
        short = f", and could not pay ${lacked:,.2f} more" if lacked > 0 else ""
        turn.tell(*source, "money", f"It paid ${paid:,.2f} to {_name(payee)}{why}{short}.")
    if paid and target:
        turn.tell(*target, "money", f"It was paid ${paid:,.2f} by {_name(payer)}{why}.")
    return paid


def _purse(agent: TableAgent) -> tuple[str, int]:
    """Whose story a payment belongs to, and their row."""
    record = agent._record
    if agent._table_name == "people":
        return HOUSEHOLD, int(record.household)
    return COMPANY if agent._table_name == "companies" else HOUSEHOLD, agent._row


def _name(party: TableAgent | str) -> str:
    if isinstance(party, str):
        return _ACCOUNTS[party]
    return f"{getattr(party, '_subject', 'person')} {party.id}"
