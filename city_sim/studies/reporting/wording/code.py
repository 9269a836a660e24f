"""Which rules and subclasses a scenario has, in words."""

from city_sim.core.words import listed
from city_sim.studies.inputs.own_code import is_a_switch
from city_sim.studies.inputs.settings import Values
from city_sim.studies.reporting.wording.inputs import value_text


def code_changes(before: Values, after: Values) -> tuple[list[str], set[str]]:
    """A clause for each switch that differs between two results of `code_in_use`.

    Also gives the keys that the clauses cover: a rule that is switched brings its parameters.
    """
    clauses, told = [], set()
    for key in before | after:
        if not is_a_switch(key) or before.get(key) == after.get(key):
            continue
        if key.startswith("code."):
            clauses.append(_subclasses(key, before.get(key), after.get(key)))
            told.add(key)
            continue
        table = key.removesuffix("enabled")
        told |= {each for each in before | after if each.startswith(table)}
        values = [
            f"{each.removeprefix(table)} at {value_text(each, value)}"
            for each, value in after.items()
            if each.startswith(table) and each != key
        ]
        is_on = after[key] if key in after else not before[key]
        clause = f"the rule {key.split('.')[1]} is {'on' if is_on else 'off'}"
        clauses.append(f"{clause}, with {listed(values)}" if values else clause)
    return clauses, told


def _subclasses(key: str, before: str | list[str] | None, after: str | list[str] | None) -> str:
    was, now = (listed(each) if isinstance(each, list) else each for each in (before, after))
    what = "the city is" if key == "code.city_class" else "agents are"
    if not now:
        return f"{what} of the usual class, not {was}"
    return f"{what} of the subclass {now}" + f", not {was}" * bool(was)
