"""The switch-off command."""

import json
from collections import Counter
from dataclasses import asdict

from city_sim.cli.progress import progress_bar
from city_sim.cli.studies.tables import print_checks
from city_sim.core.errors import InputError, did_you_mean
from city_sim.core.words import counted
from city_sim.studies.validation.switches import (
    EXPLAINED,
    IN_EFFECT,
    NO_EFFECT,
    NO_SWITCH,
    SwitchResult,
    all_switches,
    try_switches,
)

_HEADING = ["Rule", "Tried in", "Outcome", "First differs in", "With", "Without", "Result"]
_RESULTS = {
    IN_EFFECT: "in effect",
    EXPLAINED: "explained",
    NO_SWITCH: "no switch",
    NO_EFFECT: "NO EFFECT",
}


def run_switch_off(only: list[str], seed: int, as_json: bool) -> bool:
    """Whether every rule changed something, or has an explanation that stands."""
    switches = all_switches()
    names = {name for each in switches for name in (each.name, each.topic)}
    for word in only:
        if word not in names:
            raise InputError(f"--only {word}: no such rule or topic.{did_you_mean(word, names)}")
    switches = [each for each in switches if not only or {each.name, each.topic} & set(only)]
    with progress_bar("rules") as progress:
        task = progress.add_task("Switching off", total=len(switches))
        findings = try_switches(switches, seed, lambda: progress.advance(task))
    counts = Counter(each.status for each in findings)
    if as_json:
        rules = [asdict(each) for each in findings]
        listed = [each.pop("switch") | each for each in rules]
        tally = {status: counts[status] for status in _RESULTS}
        print(json.dumps({"seed": seed, "rules": listed, "tally": tally}, indent=2, default=str))
        return not counts[NO_EFFECT]
    for topic in dict.fromkeys(each.topic for each in switches):
        rows = [_row(each) for each in findings if each.switch.topic == topic]
        print_checks(topic.capitalize(), [_HEADING, *rows], alarm=_RESULTS[NO_EFFECT])
    for each in findings:
        if each.status in (EXPLAINED, NO_SWITCH):
            print(f"{each.switch.name}: {each.switch.explanation}")
    print(
        f"\nOf {counted(len(findings), 'rule')}: in effect, {counts[IN_EFFECT]}; "
        f"only under other settings, {counts[EXPLAINED]}; with no switch, {counts[NO_SWITCH]}; "
        f"with no effect and no explanation that stands, {counts[NO_EFFECT]}."
    )
    return not counts[NO_EFFECT]


def _row(finding: SwitchResult) -> list[str]:
    switch, found = finding.switch, finding.difference
    where = switch.scenario + ", altered" * (finding.status == EXPLAINED) if switch.exists else ""
    figures = ["", "", ""]
    if found:
        pair = found.with_rule, found.without_rule
        # As few decimals as tell the two apart.
        digits = next(n for n in range(8) if round(pair[0], n) != round(pair[1], n))
        digits = max(digits, 4 * any(0 < abs(each) < 1 for each in pair))
        figures = [
            f"seed {found.seed}, month {found.month}",
            *(f"{each:,.{digits}f}" for each in pair),
        ]
    return [
        f"{switch.name}: {switch.rule}",
        where,
        switch.outcome,
        *figures,
        _RESULTS[finding.status],
    ]
