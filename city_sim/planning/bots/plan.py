"""A plan for the rest of the game, and the score to expect from it."""

from functools import cache
from typing import NamedTuple

from city_sim.planning.bots.outlook import outlook
from city_sim.planning.game import Situation
from city_sim.planning.luck import after_learning, backlash_chance, learning_rate_at
from city_sim.planning.position import gw_after, token_buys, tokens_to_keep

# A token that backlash blocks is spent on the next best thing, so only part of its worth is lost.
# An existing plant is lost for good, along with its cheap power in later stages.
_WORTH_LOST_NEW, _WORTH_LOST_EXISTING = 0.3, 1.0

Tokens = tuple[int, ...]
Sizes = tuple[float, ...]


class Plan(NamedTuple):
    """Each entry is a stage, starting with the present one. Trades follow from the tokens."""

    tokens: tuple[Tokens, ...]
    actions: tuple[frozenset[str], ...]  # newly taken


class PlannedStage(NamedTuple):
    """One stage of a plan, if learning goes as expected and there is no backlash."""

    stage: int
    tokens: Tokens
    gw: Sizes
    actions: frozenset[str]  # in force
    traded: int  # Build tokens bought, or sold if negative
    buys_shaping: bool
    budget: int  # left at its end


class Planner:
    def __init__(self, situation: Situation) -> None:
        self.board, self.now, years = situation.board, situation.position, situation.years
        self.horizon = len(self.board.stages) - self.now.stage
        cards = zip(self.board.resources, self.now.gw, self.now.gw_per_token, strict=True)
        self.usable = [
            index
            for index, (card, gw, per_token) in enumerate(cards)
            if per_token and (gw or not card.existing)
        ]
        self.tokens_sell = self.board.rules.build_sold_per_budget > 0
        # A search meets the same stage of a plan again and again.
        self._outlook = cache(lambda stage, safe: outlook(self.board, years[stage], stage, safe))
        self._points = cache(lambda stage, safe, gw: self._outlook(stage, safe).points(gw))
        self._advance = cache(self._place_tokens)
        self._risks = cache(self._backlash_chances)

    def points(self, step: PlannedStage) -> tuple[float, float, float]:
        return self._points(step.stage, "resilience" in step.actions, step.gw)

    def steps(self, plan: Plan) -> list[PlannedStage]:
        """Empty if the plan breaks a rule. Tokens that would do nothing are left off."""
        now, steps = self.now, []
        gw, per_token, actions = now.gw, now.gw_per_token, frozenset(now.actions)
        budget, shaping = now.budget, now.shaping
        for stage, (wanted, taken) in enumerate(zip(*plan, strict=True), start=now.stage):
            first = stage == now.stage
            unlocked, actions = "demonstration" in actions, actions | taken
            tokens, gw, per_token = self._advance(
                stage, gw, per_token, wanted, unlocked, "innovation" in actions
            )
            held = now.build + sum(now.tokens) if first else self.board.stages[stage].build_tokens
            traded, budget = self._trade(held - sum(tokens), budget)
            shaping -= len(taken)
            if buys := shaping < 0 and not (first and now.bought_shaping):
                shaping, budget = shaping + 1, budget - 1
            if budget < 0 or shaping < 0:
                return []
            steps.append(PlannedStage(stage, tokens, gw, actions, traded, buys, budget))
        return steps

    def value(self, steps: list[PlannedStage], slope: float = 0.0) -> float:
        """The points still to come. To guide a search, `slope` charges for missing top marks."""
        rules, cards = self.board.rules, self.board.resources
        total = float(steps[-1].budget * rules.points_per_budget)
        for step, following in zip(steps, [*steps[1:], None], strict=True):
            reliable, clean, missed = self.points(step)
            total += reliable + clean - slope * missed**0.5
            for index, chance in self._risks(step.tokens, "benefits" in step.actions):
                if following and following.tokens[index]:
                    total -= chance * self._loss_if_blocked(index, step, following)
                elif not following and not cards[index].existing:
                    total -= chance * rules.final_backlash_points
        return total

    def _loss_if_blocked(self, index: int, step: PlannedStage, following: PlannedStage) -> float:
        """Tokens that can be sold are worth their price. Others are worth what they would earn."""
        rules, existing = self.board.rules, self.board.resources[index].existing
        lost = _WORTH_LOST_EXISTING if existing else _WORTH_LOST_NEW
        if self.tokens_sell:
            price = rules.points_per_budget / rules.build_sold_per_budget
            return following.tokens[index] * lost * price
        gw = (
            *following.gw[:index],
            0.0 if existing else step.gw[index],
            *following.gw[index + 1 :],
        )
        blocked = self.points(following._replace(gw=gw))
        return lost * (sum(self.points(following)[:2]) - sum(blocked[:2]))

    def _trade(self, spare: int, budget: int) -> tuple[int, int]:
        """The Build tokens to buy or sell, and the Budget that leaves."""
        rules = self.board.rules
        if spare < 0:
            lots = -(spare // rules.build_per_budget)
            return lots * rules.build_per_budget, budget - lots
        if not rules.build_sold_per_budget:
            return 0, budget
        room = max(0, rules.selling_stops_at_budget - budget)
        lots = min(spare // rules.build_sold_per_budget, room)
        return -lots * rules.build_sold_per_budget, budget + lots

    def _place_tokens(
        self, stage: int, gw: Sizes, per_token: Sizes, wanted: Tokens, unlocked: bool, faster: bool
    ) -> tuple[Tokens, Sizes, Sizes]:
        board, now = self.board, self.now
        rate, rows = learning_rate_at(board, ["innovation"] * faster, 0.0), []
        settled = (stage, now.phase) == (now.stage, "shaping")
        for card, had, each, count in zip(board.resources, gw, per_token, wanted, strict=True):
            buys = token_buys(card, each, stage)
            blocked = stage == now.stage and card.name in now.blocked
            if blocked or not buys or (card.needs_demonstration and not unlocked):
                count = 0
            if card.existing and not settled:
                count = min(count, tokens_to_keep(had, buys))
            learnt = each if card.existing else after_learning(board, each, rate, count)
            rows.append((count, gw_after(card, had, buys, count), learnt))
        tokens, gw, per_token = zip(*rows, strict=True)
        return tokens, gw, per_token

    def _backlash_chances(self, tokens: Tokens, shared: bool) -> list[tuple[int, float]]:
        cards = zip(self.board.resources, tokens, strict=True)
        chances = [backlash_chance(self.board, card, n, ["benefits"] * shared) for card, n in cards]
        return [(index, chance) for index, chance in enumerate(chances) if chance]
