"""Looks for the best plan by simulated annealing from several starts.

After each round the worse half of the plans is dropped. The same position always gives the same
plan, since the search seeds its own random numbers.
"""

import math
from random import Random
from typing import NamedTuple

from city_sim.planning.boards.board import ACTIONS
from city_sim.planning.bots.plan import Plan, Planner
from city_sim.planning.position import prices, tokens_to_keep


class _Round(NamedTuple):
    plans: int
    heat: float  # the loss in points that is often accepted, at first
    slope: float
    reshaping: float  # the share of tries that change the Shaping Actions


# In the first round each start keeps its actions, until its tokens have had time to suit them.
_ROUNDS = (
    _Round(8, 0.4, 8.0, 0.0),
    _Round(4, 0.3, 3.0, 0.1),
    _Round(2, 0.2, 0.5, 0.08),
    _Round(1, 0.1, 0.1, 0.08),
)
_COLDEST = 0.03
_TRIES_BY_HORIZON = (2_400, 6_400, 10_000, 20_000, 60_000)


def best_plan(planner: Planner, effort: float = 1.0) -> Plan:
    rng, longest = Random(0), len(_TRIES_BY_HORIZON)
    tries = _TRIES_BY_HORIZON[min(planner.horizon, longest) - 1] * effort
    tries *= min(1.0, longest / planner.horizon) ** 3  # a long game must not take much longer
    if not planner.tokens_sell and planner.horizon > 2:
        tries /= 3  # each try then also dispatches the portfolios that backlash would leave
    plans = [_first_guess(planner, start, rng) for start in range(_ROUNDS[0].plans)]
    for round_ in _ROUNDS:
        each = math.ceil(tries / len(_ROUNDS) / round_.plans)
        plans = [_anneal(planner, plan, each, round_, rng) for plan in plans[: round_.plans]]
        plans.sort(key=lambda plan: -planner.value(planner.steps(plan)))
    return plans[0]


def _first_guess(planner: Planner, start: int, rng: Random) -> Plan:
    """Keeps what exists and spends the rest at random. It is always legal."""
    board, now, rows = planner.board, planner.now, list[tuple[int, ...]]()
    cards = list(zip(board.resources, now.gw, prices(board, now), strict=True))
    new = [index for index in planner.usable if not board.resources[index].existing]
    for stage in board.stages[now.stage :]:
        left = stage.build_tokens if rows else now.build + sum(now.tokens)
        row = []
        for card, gw, per_token in cards:
            row.append(min(left, tokens_to_keep(gw, per_token)) if card.existing else 0)
            left -= row[-1]
        for index in rng.choices(new, k=left) if new else ():
            row[index] += 1
        rows.append(tuple(row))
    if now.phase == "shaping":
        rows[0] = now.tokens
    # An unlock pays only with tokens behind it, which small steps seldom find. So half of the
    # starts take it first, and a quarter buy the Shaping token that it may need.
    actions = [name for name in rng.sample(list(ACTIONS), len(ACTIONS)) if name not in now.actions]
    if start % 2 == 0:
        actions.sort(key=lambda name: name != "demonstration")
    buys = start % 4 == 0 and now.budget > 0 and not now.bought_shaping
    taken = frozenset(actions[: now.shaping + buys])
    return Plan(tuple(rows), (taken, *[frozenset[str]()] * (planner.horizon - 1)))


def _anneal(planner: Planner, plan: Plan, tries: int, round_: _Round, rng: Random) -> Plan:
    steps = planner.steps(plan)
    best = plan = Plan(tuple(step.tokens for step in steps), plan.actions)
    best_value = value = planner.value(steps, round_.slope)
    for attempt in range(tries):
        change = _reshaped if rng.random() < round_.reshaping else _respent
        tried = change(planner, plan, rng)
        if tried == plan or not (steps := planner.steps(tried)):
            continue
        tried_value = planner.value(steps, round_.slope)
        heat = round_.heat * (_COLDEST / round_.heat) ** (attempt / tries)
        if tried_value - value > heat * math.log(1 - rng.random()):
            plan, value = Plan(tuple(step.tokens for step in steps), tried.actions), tried_value
            if value > best_value:
                best, best_value = plan, value
    return best


def _reshaped(planner: Planner, plan: Plan, rng: Random) -> Plan:
    """Drops, adds or moves one or two Shaping Actions."""
    open_actions, actions = (
        [name for name in ACTIONS if name not in planner.now.actions],
        plan.actions,
    )
    for name in rng.sample(open_actions, min(rng.randint(1, 2), len(open_actions))):
        when = min(rng.choices(range(len(actions)), k=2)) if rng.random() < 0.6 else None
        actions = tuple(
            taken | {name} if stage == when else taken - {name}
            for stage, taken in enumerate(actions)
        )
    return Plan(plan.tokens, actions)


def _respent(planner: Planner, plan: Plan, rng: Random) -> Plan:
    """Moves, adds or drops tokens, often in the lots in which they are bought and sold."""
    tokens, rules = [list(each) for each in plan.tokens], planner.board.rules
    open_stages, resources = tokens[planner.now.phase == "shaping" :], planner.usable
    if not (open_stages and resources):
        return plan
    likely = [*resources, *(index for row in tokens for index in resources if row[index])]

    def take(row: list[int], count: int) -> int:
        taken = 0
        while taken < count and (held := [index for index in resources if row[index]]):
            index = rng.choice(held)
            some = min(row[index], rng.randint(1, count - taken))
            row[index] -= some
            taken += some
        return taken

    def give(row: list[int], count: int) -> None:
        while count:
            some = rng.randint(1, count)
            row[rng.choice(likely)] += some
            count -= some

    row, other = rng.choices(open_stages, k=2)
    lot = rng.choice([1, rules.build_per_budget, rules.build_sold_per_budget or 1])
    kind = rng.random()
    if kind < 0.45:
        give(row, take(row, rng.choice([1, 1, 1, 2, 2, 3, 5])))
    elif kind < 0.57:
        give(row, lot)
    elif kind < 0.69:
        take(row, lot)
    elif kind < 0.8:
        give(other, take(row, lot))
    else:  # build one thing at another time, and perhaps something else in its place
        index = rng.choice(likely)
        count = min(row[index], rng.choice([1, 2, 3, 3, 6]))
        row[index] -= count
        if rng.random() < 0.5:
            give(row, take(other, count))
        other[index] += count
    return Plan(tuple(map(tuple, tokens)), plan.actions)
