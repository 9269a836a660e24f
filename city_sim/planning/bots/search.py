"""Looks for the best plan by simulated annealing from several starts.

After each round the worse half of the plans is dropped. The same position always gives the same
plan, since the search has dice of its own.
"""

import math
from random import Random

from city_sim.planning.board import ACTIONS
from city_sim.planning.bots.plan import Plan, Planner
from city_sim.planning.position import prices, tokens_to_keep

# By round: the plans kept, the loss in points that is often accepted, and the guiding slope.
_ROUNDS = ((8, 0.4, 8.0), (4, 0.3, 3.0), (2, 0.2, 0.5), (1, 0.1, 0.1))
_COLDEST = 0.03
_TRIES_BY_HORIZON = (1_200, 3_200, 8_000, 20_000, 60_000)


def best_plan(planner: Planner, effort: float = 1.0) -> Plan:
    dice, longest = Random(0), len(_TRIES_BY_HORIZON)
    tries = _TRIES_BY_HORIZON[min(planner.horizon, longest) - 1] * effort
    tries *= min(1.0, longest / planner.horizon) ** 3  # a long game must not take much longer
    plans = [_first_guess(planner, dice) for _ in range(_ROUNDS[0][0])]
    for kept, heat, slope in _ROUNDS:
        each = math.ceil(tries / len(_ROUNDS) / kept)
        plans = [_anneal(planner, plan, each, heat, slope, dice) for plan in plans[:kept]]
        plans.sort(key=lambda plan: -planner.value(planner.steps(plan)))
    return plans[0]


def _first_guess(planner: Planner, dice: Random) -> Plan:
    """Keeps what exists and spends the rest at random. It buys nothing, so it is always legal."""
    board, now, rows = planner.board, planner.now, list[tuple[int, ...]]()
    cards = list(zip(board.resources, now.gw, prices(board, now), strict=True))
    new = [index for index, card in enumerate(board.resources) if not card.existing]
    for stage in board.stages[now.stage :]:
        left = stage.build_tokens if rows else now.build + sum(now.tokens)
        row = []
        for card, gw, per_token in cards:
            row.append(min(left, tokens_to_keep(gw, per_token)) if card.existing else 0)
            left -= row[-1]
        for index in dice.choices(new, k=left) if new else ():
            row[index] += 1
        rows.append(tuple(row))
    if now.phase == "shaping":
        rows[0] = now.tokens
    open_actions = [name for name in ACTIONS if name not in now.actions]
    taken = frozenset(dice.sample(open_actions, min(now.shaping, len(open_actions))))
    return Plan(tuple(rows), (taken, *[frozenset[str]()] * (planner.horizon - 1)))


def _anneal(
    planner: Planner, plan: Plan, tries: int, hottest: float, slope: float, dice: Random
) -> Plan:
    steps = planner.steps(plan)
    best = plan = Plan(tuple(step.tokens for step in steps), plan.actions)
    best_value = value = planner.value(steps, slope)
    for attempt in range(tries):
        change = _reshaped if dice.random() < 0.08 else _respent
        tried = change(planner, plan, dice)
        if tried == plan or not (steps := planner.steps(tried)):
            continue
        tried_value = planner.value(steps, slope)
        heat = hottest * (_COLDEST / hottest) ** (attempt / tries)
        if tried_value - value > heat * math.log(1 - dice.random()):
            plan, value = Plan(tuple(step.tokens for step in steps), tried.actions), tried_value
            if value > best_value:
                best, best_value = plan, value
    return best


def _reshaped(planner: Planner, plan: Plan, dice: Random) -> Plan:
    """Drops, adds or moves one or two Shaping Actions."""
    open_actions, actions = (
        [name for name in ACTIONS if name not in planner.now.actions],
        plan.actions,
    )
    for name in dice.sample(open_actions, min(dice.randint(1, 2), len(open_actions))):
        when = min(dice.choices(range(len(actions)), k=2)) if dice.random() < 0.6 else None
        actions = tuple(
            taken | {name} if stage == when else taken - {name}
            for stage, taken in enumerate(actions)
        )
    return Plan(plan.tokens, actions)


def _respent(planner: Planner, plan: Plan, dice: Random) -> Plan:
    """Moves, adds or drops tokens, often in the lots in which they are bought and sold."""
    tokens, rules = [list(each) for each in plan.tokens], planner.board.rules
    if not (open_stages := tokens[planner.now.phase == "shaping" :]):
        return plan
    resources = range(len(tokens[0]))
    likely = [*resources, *(index for row in tokens for index in resources if row[index])]

    def take(row: list[int], count: int) -> int:
        taken = 0
        while taken < count and (held := [index for index in resources if row[index]]):
            index = dice.choice(held)
            some = min(row[index], dice.randint(1, count - taken))
            row[index] -= some
            taken += some
        return taken

    def give(row: list[int], count: int) -> None:
        while count:
            some = dice.randint(1, count)
            row[dice.choice(likely)] += some
            count -= some

    row, other = dice.choices(open_stages, k=2)
    lot = dice.choice([1, rules.build_per_budget, rules.build_sold_per_budget or 1])
    kind = dice.random()
    if kind < 0.45:
        give(row, take(row, dice.choice([1, 1, 1, 2, 2, 3, 5])))
    elif kind < 0.57:
        give(row, lot)
    elif kind < 0.69:
        take(row, lot)
    elif kind < 0.8:
        give(other, take(row, lot))
    else:  # build one thing at another time, and perhaps something else in its place
        index = dice.choice(likely)
        count = min(row[index], dice.choice([1, 2, 3, 3, 6]))
        row[index] -= count
        if dice.random() < 0.5:
            give(row, take(other, count))
        other[index] += count
    return Plan(tuple(map(tuple, tokens)), plan.actions)
