"""The advisor plans every remaining stage, recommends the first, and plans afresh each time."""

from collections.abc import Iterator
from functools import lru_cache

from city_sim.core.words import counted
from city_sim.planning.boards.board import ACTIONS
from city_sim.planning.bots.advice import Advice, finishing_moves
from city_sim.planning.bots.plan import Plan, PlannedStage, Planner
from city_sim.planning.bots.search import best_plan
from city_sim.planning.game import Situation
from city_sim.planning.position import why_futile


@lru_cache(maxsize=256)
def advisor(situation: Situation, effort: float = 1.0) -> Advice:
    planner = Planner(situation)
    plan = _without_futile_actions(planner, best_plan(planner, effort))
    steps = planner.steps(plan)
    step, actions = steps[0], sorted(plan.actions[0])
    moves = finishing_moves(situation, step.tokens, actions, step.traded, step.buys_shaping)
    return Advice(moves, tuple(_reasons(planner, plan, steps)))


def _without_futile_actions(planner: Planner, plan: Plan) -> Plan:
    """A spare Shaping token costs nothing, so the search may have left it on anything."""
    actions = (
        frozenset(action for action in taken if not why_futile(planner.board, stage, action))
        for stage, taken in enumerate(plan.actions, start=planner.now.stage)
    )
    return Plan(plan.tokens, tuple(actions))


def _reasons(planner: Planner, plan: Plan, steps: list[PlannedStage]) -> Iterator[str]:
    """Each choice is weighed against the same plan without it. No hidden setting is quoted."""
    board, step = planner.board, steps[0]
    reliable, clean, _ = planner.points(step)
    yield (
        f"Across shocks and disasters, expect {reliable:.1f} reliability and {clean:.1f} clean "
        f"points in this stage, and about {planner.value(steps):.0f} points from here to the end."
    )
    if planner.now.phase == "resources":
        yield from _token_reasons(planner, plan, steps)
    for action in sorted(plan.actions[0]):
        without = planner.steps(Plan(plan.tokens, (plan.actions[0] - {action}, *plan.actions[1:])))
        title, effect = ACTIONS[action]
        lost = _earned(planner, steps) - _earned(planner, without)
        yield f"{title} {effect}: without it, this plan earns {_fewer(lost)}."
    for later, taken in zip(steps[1:], plan.actions[1:], strict=True):
        pairs = zip(board.resources, later.tokens, strict=True)
        parts = [f"{count} on {card.title}" for card, count in pairs if count]
        parts += [ACTIONS[action].title for action in sorted(taken)]
        yield f"Pencilled in for {board.stages[later.stage].year}: {', '.join(parts) or 'nothing'}."


def _token_reasons(planner: Planner, plan: Plan, steps: list[PlannedStage]) -> Iterator[str]:
    board, step = planner.board, steps[0]
    for index, card in enumerate(board.resources):
        if count := step.tokens[index]:
            fewer = (*step.tokens[:index], 0, *step.tokens[index + 1 :])
            without = planner.steps(Plan((fewer, *plan.tokens[1:]), plan.actions))
            now = sum(planner.points(step)[:2]) - sum(planner.points(without[0])[:2])
            later = _stage_points(planner, steps[1:]) - _stage_points(planner, without[1:])
            yield (
                f"{counted(count, 'token')} on {card.title}, for {step.gw[index]:.4g} GW in all: "
                f"worth {now:z.1f} points now" + (f" and {later:z.1f} later." if steps[1:] else ".")
            )
        if (closing := planner.now.gw[index] - step.gw[index]) > 0:
            blocked = card.name in planner.now.blocked
            why = "backlash forbids its upkeep" if blocked else "its tokens earn more elsewhere"
            yield f"{closing:.4g} GW of {card.title} retires: {why}."
    rules = board.rules
    refilled = (
        planner.tokens_sell and step.budget < rules.selling_stops_at_budget <= steps[-1].budget
    )
    if step.traded > 0 and refilled:
        yield (
            f"Buying {step.traded} Build tokens takes Budget that this plan wins back, by selling "
            "tokens later until selling stops."
        )
    elif step.traded:
        lot = rules.build_per_budget if step.traded > 0 else rules.build_sold_per_budget
        worth = counted(abs(step.traded) // lot * rules.points_per_budget, "point")
        yield (
            f"Buying {step.traded} Build tokens costs {worth}, and they earn more than that."
            if step.traded > 0
            else f"Selling {-step.traded} Build tokens brings {worth}, more than they would earn."
        )


def _stage_points(planner: Planner, steps: list[PlannedStage]) -> float:
    return sum(sum(planner.points(step)[:2]) for step in steps)


def _earned(planner: Planner, steps: list[PlannedStage]) -> float:
    """Leaves out the Budget, which dropping a choice may hand back."""
    return planner.value(steps) - steps[-1].budget * planner.board.rules.points_per_budget


def _fewer(points: float) -> str:
    return f"{points:.1f} points less" if points >= 0.05 else "about the same"
