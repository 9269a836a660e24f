"""Help from outside with food and rent: the rule `LowIncomeAid`."""

from city_sim.core.draws import named_uniform
from city_sim.core.kernel import kernel
from city_sim.core.ledger import Purpose, pay, to_cents, whole_cents
from city_sim.core.tables import Record, Rows
from city_sim.state.layouts import Housing


@kernel
def food_aid_cents(household: Record, income_cents: int, rule: Record, world: Record) -> int:
    """The cost of its basic food, less a share of the income that its housing leaves."""
    params = world.params
    eaters = household.adults + household.children * params.child_cost_share
    own_part = rule.food_share_of_income * max(0, income_cents - household.rent_cents)
    return max(0, to_cents(eaters * params.cost_of_living.food) - whole_cents(own_part))


@kernel
def rent_aid_cents(household: Record, income_cents: int, rule: Record, world: Record) -> int:
    """A tenant's rent, up to a limit, less a share of its income."""
    if household.owns_home or household.housing != Housing.HOUSED:
        return 0
    most = to_cents(rule.most_rent_usd * world.markets.rent_level)
    own_part = whole_cents(rule.rent_share_of_income * income_cents)
    return int(max(0, min(household.rent_cents, most) - own_part))


@kernel
def pay_aid(households: Rows, rule: Record, habits: Record, key: int, world: Record) -> None:
    """Aid is not income, as the Census counts it, so it pays bills and raises no budget."""
    ledger = world.ledger
    most_savings = to_cents(rule.most_savings_usd * world.markets.pay_level)
    for household in households:
        if not household.alive or household.nest_egg.cents > most_savings:
            continue
        cash, income = household.cash, household.usual_income_cents + household.usual_tax_cents
        if named_uniform(habits, key, household.id, 0) < rule.take_up.food:
            cents = food_aid_cents(household, income, rule, world)
            pay(ledger, ledger.outside, cash, Purpose.FOOD_AID, cents)
        if named_uniform(habits, key, household.id, 1) < rule.take_up.rent:
            cents = rent_aid_cents(household, income, rule, world)
            pay(ledger, ledger.outside, cash, Purpose.RENT_AID, cents)
