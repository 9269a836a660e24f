"""Acts that a built-in rule carries out, and tells of: buying equipment and setting a price."""

from collections.abc import Callable

from city_sim.agents.base import Followable


def through_rule(agent: Followable, rule: str, method: str, argument: object, what: str) -> None:
    """The rule's method takes the agent's row and the argument, and raises if it cannot."""
    turn = agent._registry.turn

    def plan() -> Callable[[], None]:
        agent._check_is_here()
        carry_out = getattr(agent._rule(rule), method)

        def act() -> None:
            turn.follow(agent._subject, agent._row)
            carry_out(agent._row, argument)

        return act

    turn.perform(f"The {what} of {agent._subject} {agent.id}", plan)
