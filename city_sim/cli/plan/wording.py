"""The planning game in words and tables. Nothing here is read as markup."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from city_sim.core import words
from city_sim.core.words import FIFTH_NAMES, counted, money
from city_sim.dispatch.result import Dispatch
from city_sim.planning.boards.board import as_name
from city_sim.planning.bots.advice import Advice
from city_sim.planning.game import Game
from city_sim.planning.review.replays import Debrief
from city_sim.planning.review.risk import Risk
from city_sim.planning.review.worst_hour import worst_hour
from city_sim.planning.scoring import ScoredYear, perfect_score
from city_sim.planning.stage import StageResult
from city_sim.planning.town_record import STAGE_YEARS, dark_hours_note
from city_sim.planning.units import PowerUnit, figure, shown, unit_for

_WIDTH = 88


def wrapped(text: str) -> str:
    return words.wrapped(text, _WIDTH, indent="  ")


def printable(text: str) -> str:
    """A file's name or contents, on one line and safe for the terminal."""
    return words.printable(" ".join(text.split()))


def table(rows: Sequence[Sequence[object]], align: str) -> str:
    """`align` holds < or > for each column."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    forms = [f"{side}{width}" for side, width in zip(align, widths, strict=True)]
    return "\n".join("  ".join(map(format, row, forms)).rstrip() for row in cells)


def unit_of(game: Game) -> PowerUnit:
    """With a plain space, so that the output can be searched and pasted."""
    return replace(unit_for(game), space=" ")


def tokens_text(game: Game) -> str:
    now = game.position
    return f"Tokens: {now.build} Build, {now.budget} Budget, {now.shaping} Shaping."


def board_text(game: Game) -> str:
    view, unit = game.view(), unit_of(game)
    forecast, rules = view["forecasts"][view["stage"] - 1], view["rules"]
    phase = "Resource" if view["phase"] == "resources" else "Shaping"
    lines = [
        f"== Stage {view['stage']} of {len(view['forecasts'])}, {forecast['year']}: {phase} Phase. "
        f"Score so far: {view['score']} =="
    ]
    if phase == "Shaping":
        rows = [(each["name"], each["title"], _effect(each)) for each in view["actions"]]
        hint = "Take an action with `shape NAME`, or go on with `simulate`."
        return "\n".join([*lines, table(rows, "<<<"), tokens_text(game), hint])
    if "city" in view and not view["stages"]:
        lines.append(wrapped(f"The town opens with {_stocks(view['city']['opening'])}."))
    peaks = ", ".join(unit.figure(each["peak_gw"]) for each in view["forecasts"][view["stage"] :])
    lines += [
        f"Forecast demand: peak {unit.power(forecast['peak_gw'])}, mean "
        f"{unit.power(forecast['mean_gw'])}."
        + (f" Later peaks: {peaks} {unit.name}." if peaks else ""),
        f"A point for each of: {_percentages(rules['reliability_pct'])} of demand served;",
        f"                     {_percentages(forecast['clean_pct'])} clean.",
    ]
    cards: list[Sequence[object]] = [
        ("", unit.name, "Tokens", f"{unit.name}/token", "Backlash", "")
    ]
    for each in view["resources"]:
        kind = "existing" if each["existing"] else f"available {each['mean_availability']:.0%}"
        kind = f"stores {each['storage_hours']:g} h" if each["storage_hours"] else kind
        notes = [each["closed"] or kind, *["emits"] * each["emitting"]]
        if not set(each["name"].split("_")) & set(as_name(each["title"]).split("_")):
            notes.insert(0, each["title"])  # such as coal that runs on the gas data
        notes += [f"{unit.power(each['retiring_gw'])} would retire"] * bool(each["retiring_gw"])
        notes += [f"{counted(each['idle_tokens'], 'token')} wasted"] * bool(each["idle_tokens"])
        sizes = unit.figure(each["gw"]), each["tokens"] or "", unit.figure(each["gw_per_token"])
        cards.append((each["name"], *sizes, each["backlash"], ", ".join(notes)))
    risks = [e for e in view["resources"] if e["existing"] and e["backlash"] != "none"]
    at_risk = peaks and any(not each["closed"] for each in risks)  # not in the last stage
    caution = "A backlash retires an existing plant for good.\n" * bool(at_risk)
    return "\n".join([*lines, "", table(cards, "<>>><<"), caution, tokens_text(game)])


def _effect(action: dict[str, Any]) -> str:
    if action["taken"]:
        return "taken"
    return f"can do nothing: {action['futile']}" if action["futile"] else str(action["effect"])


def cards_text(game: Game) -> str:
    cards = [(card.name, card.label, card.note) for card in game.board.resources]
    return table(cards, "<<<")


def _percentages(thresholds: Sequence[float]) -> str:
    return ", ".join(f"{each:g}" for each in reversed(thresholds)) + "%"


def dispatch_text(done: Dispatch, trial: ScoredYear | None = None) -> str:
    earned = [trial.reliability_points, trial.clean_points] if trial else []
    reliability, clean = [counted(each, "point") for each in earned] or ("", "")
    penalty = f"of which ${done.penalty_usd:,.0f} is the clean-target penalty"
    worst = worst_hour(done)
    state = "of demand is unserved" if worst.margin_mw < 0 else "of demand is to spare"
    rows = [
        ("Reliability", f"{done.reliability_pct:z.2f}%", reliability),
        ("Clean share", f"{done.clean_share_pct:z.1f}%", clean),
        ("Worst hour", f"{abs(worst.margin_pct):.1f}%", f"{state} ({worst.when})"),
        ("Unserved", f"{figure(done.unserved_mwh)} MWh", f"worst week: {done.worst_week}"),
        ("Emitting", f"{figure(done.emitting_mwh)} MWh", ""),
        ("Spilled", f"{figure(done.spilled_mwh)} MWh", ""),
        ("Cost", f"${done.cost_usd:,.0f}", penalty if done.penalty_usd >= 1 else ""),
    ]
    return table(rows, "<><")


def stage_text(game: Game, result: StageResult) -> str:
    board = game.board
    named, shock, unit = board.titles, result.demand_shock, unit_of(game)
    lines = [f"Demand was {abs(shock):.1%} {'below' if shock < 0 else 'above'} the forecast."]
    if disaster := result.disaster:
        hit = ", ".join(named[name] for name in disaster.resources if result.gw[name])
        weeks = f"weeks {disaster.first_week} to {disaster.first_week + disaster.weeks - 1}"
        harm = f"took {disaster.share:.0%} of: {hit}" if hit else "spared your plants"
        lines.append(f"A climate disaster in {weeks} {harm}.")
    lines += [
        f"Reliability {result.reliability_pct:z.2f}%: "
        f"{counted(result.reliability_points, 'point')}. "
        f"Clean share {result.clean_share_pct:z.1f}%: {counted(result.clean_points, 'point')}."
    ]
    if learnt := result.learnt_gw_per_token.items():
        sizes = ", ".join(f"{named[name]} {unit.figure(gw)}" for name, gw in learnt)
        lines.append(f"Experience raises the {unit.name} that a token builds: {sizes}.")
    existing = {card.name for card in board.resources if card.existing}
    for name in result.backlash:
        effect = "none can be built in the next stage"
        if name in existing:
            effect = "it must retire for good"
        if result.backlash_points:
            effect = f"it costs {counted(board.rules.final_backlash_points, 'point')}"
        lines.append(f"Social backlash against {named[name]}: {effect}.")
    town = _town_texts(game, result.stage)
    return "\n".join([f"-- Stage {result.stage}, {result.year} --", *map(wrapped, lines), *town])


def _town_texts(game: Game, stage: int) -> list[str]:
    """One, unless there is no town."""
    if not game.city_settings:
        return []
    town = game.view()["city"]
    steps = pairwise([town["opening"], *town["stages"]])
    texts = [_town_text(lived, before) for before, lived in steps if lived["stage"] == stage]
    return texts or [wrapped(game.differences[-1])]  # which says why the town stopped


def _stocks(town: dict[str, Any]) -> str:
    return (
        f"{town['jobs']:,} jobs for {town['residents']:,} residents, {town['companies']:,} "
        f"companies, {counted(town['homeless'], 'homeless household')} and a treasury of "
        f"{money(town['treasury_usd'])}"
    )


def _town_text(lived: dict[str, Any], before: dict[str, Any]) -> str:
    facts = (
        f"The town, {lived['first_year']} to {lived['last_year']}. It began with "
        f"{_stocks(before)}, and ended with {_stocks(lived)}. Unemployment averaged "
        f"{shown(lived['unemployment_rate'], '.1%')}. Over all {STAGE_YEARS} years, "
        f"{lived['companies_closed']:,} of its companies closed (some do in any town) and "
        f"{lived['companies_opened']:,} opened, and power emitted "
        f"{lived['carbon_tonnes']:,.0f} tonnes of CO2e and fell short in "
        f"{counted(lived['lost_load_hours'], 'hour')}."
    )
    rows = [
        ("By income fifth", *FIFTH_NAMES),
        ("Energy, share of income", *(shown(each, ".1%") for each in lived["energy_burden"])),
        ("Dark hours a year, if housed", *(shown(each, ",.1f") for each in lived["dark_hours"])),
    ]
    why = wrapped(dark_hours_note(lived["dark_hours"], lived["lost_load_hours"]))
    return "\n".join(filter(None, [wrapped(facts), table(rows, "<>>>>>"), why]))


def score_text(game: Game) -> str:
    rows = [("Stage", "Served", "Points", "Clean", "Points", "Total")] + [
        (
            f"{each.stage}: {each.year}",
            f"{each.reliability_pct:z.2f}%",
            str(each.reliability_points),
            f"{each.clean_share_pct:z.1f}%",
            str(each.clean_points),
            str(each.points),
        )
        for each in game.results
    ]
    if game.kept_points:
        rows.append(("As recorded", "", "", "", "", f"{game.kept_points:+}"))
    if not game.is_over:
        return f"{table(rows, '<>>>>>')}\nThe game is not over. Score so far: {game.score}."
    left = counted(game.position.budget, "Budget token")
    return (
        f"{table(rows, '<>>>>>')}\n"
        f"Affordability: {counted(game.affordability_points, 'point')} for {left}.\n"
        f"Final score: {game.score} of {perfect_score(game.board)}, on seed {game.seed}."
    )


def risk_text(risk: Risk) -> str:
    columns = risk.reliability, risk.clean, risk.total
    rows = [("Points", "Reliability", "Clean", "Together")] + [
        (str(points), *(f"{odds[points]:.1%}" if points in odds else "" for odds in columns))
        for points in sorted(set().union(*columns), reverse=True)
    ]
    expected = f"Expect {risk.expected_points:.1f} points, over {counted(risk.draws, 'draw')}."
    return f"{table(rows, '>>>>')}\n{expected}"


def debrief_text(found: Debrief) -> str:
    stages = ", ".join(f"{luck:+.1f}" for luck in found.luck_by_stage.values())
    lines = [
        f"Score: {found.score}.",
        f"Strategy: the same moves average {found.strategy:.1f} over "
        f"{counted(len(found.scores), 'other seed')}, from {min(found.scores)} to "
        f"{max(found.scores)}.",
        f"Luck: {found.luck:+.1f}, better than {found.luckier_than:.0%} of the replays. "
        f"By stage: {stages}.",
    ]
    if found.adapted:
        lines.append(
            f"In {counted(found.adapted, 'replay')} backlash forbade a move, and its tokens went "
            "to that stage's other builds. A player who planned afresh might do better."
        )
    if found.forced:
        lines.append(
            f"Backlash in this game forced {', '.join(found.forced)} to retire. The replays "
            "repeat that, so some bad luck may count as strategy."
        )
    return "\n".join(map(wrapped, lines))


def advice_text(game: Game, advice: Advice) -> str:
    unit = unit_of(game)
    reasons = [wrapped(f"- {unit.within(reason)}") for reason in advice.reasons]
    return "\n".join([wrapped(f"Moves: {'; '.join(advice.moves)}"), *reasons])
