"""Runs a base and its variants on the same seeds."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from city_sim.core.calendar import months_between
from city_sim.core.errors import InputError, whole_number
from city_sim.core.words import counted
from city_sim.scenario.loading import changed, load_scenario
from city_sim.scenario.scenario import Scenario, setup_of
from city_sim.studies import contrasts
from city_sim.studies.contexts import comparison_cautions, comparison_context
from city_sim.studies.findings import Comparison
from city_sim.studies.fingerprint import digest
from city_sim.studies.jobs import Job, Wanted
from city_sim.studies.manifest import scenario_file
from city_sim.studies.metrics import SERIES
from city_sim.studies.opening import reopened
from city_sim.studies.plants import sized_for, with_plants
from city_sim.studies.progress import warn
from city_sim.studies.runner import MOST_RUNS, Case, Options, Runner, check_size, running
from city_sim.studies.wording.summary import worded

MOST_VARIANTS = 20
Source = str | Path | Scenario


def compare(
    base: Source,
    *variants: Source,
    seeds: int = 10,
    overrides: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    force: bool = False,
    progress: bool = True,
) -> Comparison:
    """Runs each scenario on seeds 1 to `seeds`, and sets each variant against the base.

    A file is named by its stem, and a `Scenario` by its title. `overrides` apply to all of them.
    With `out`, it keeps the runs, the tables and a report in that folder.
    """
    options = Options(jobs, scheduler, out, resume, force, progress)
    whole_number("seeds", seeds, 2, MOST_RUNS)
    if not 1 <= len(variants) <= MOST_VARIANTS:
        raise InputError(f"A comparison takes a base and from 1 to {MOST_VARIANTS} variants.")
    check_size("The comparison", seeds * (1 + len(variants)))
    scenarios, notes = _of_one_length(_by_name(base, variants, overrides or {}))
    identity = {"the list of scenarios": list(scenarios)}
    files = {name: scenario_file(number, name) for number, name in enumerate(scenarios)}
    stored, runs = {files[name]: each for name, each in scenarios.items()}, seeds * len(scenarios)
    if earlier := reopened(Comparison, options, identity, stored, runs=runs):
        return earlier
    plan = _Plan(scenarios, notes, range(1, seeds + 1))
    for caution in plan.cautions:
        warn(caution)
    settings = {f"the scenario {name}": setup_of(each).settings for name, each in scenarios.items()}
    with running(options, identity, settings, runs) as runner:
        found = plan.run(runner)
        if out is not None:
            runner.write(
                found, {files[name]: plan.as_run(name, runner).to_toml() for name in files}
            )
    return found


class _Plan:
    """A comparison's runs: what each variant shares with the base, and when it first differs."""

    def __init__(self, scenarios: dict[str, Scenario], notes: list[str], seeds: range) -> None:
        self._scenarios, self._seeds = scenarios, seeds
        (_, self._base), *variants = scenarios.items()
        start = self._base.start
        firsts = {name: contrasts.first_difference(self._base, each) for name, each in variants}
        first = min(filter(None, firsts.values()), default=start)
        asked = setup_of(self._base).trace.cohorts_on or first
        self._grouped_on = min(asked, first)
        late = f"trace.cohorts_on is after the first difference, so the study groups on {first}."
        self.cautions = [*notes, *[late] * (asked > first), *comparison_cautions(scenarios)]
        self._months_before = {
            name: months_between(start, day or first) for name, day in firsts.items()
        }
        self._cases = {
            name: Case(digest(setup_of(each).settings), name, partial(self._job, name))
            for name, each in scenarios.items()
        }

    def _grouped(self, scenario: Scenario) -> Scenario:
        day = scenario.start + (self._grouped_on - self._base.start)
        return changed(scenario, {"trace.cohorts_on": day}, scenario.title)

    def _job(self, name: str) -> Job:
        base, own = self._base, self._scenarios[name]
        ranks_otherwise = contrasts.differs_from_the_start(base, own)
        cohorts_of = self._grouped(base) if ranks_otherwise else None
        return Job(self._grouped(own), sized_for(base, own), cohorts_of)

    def as_run(self, name: str, runner: Runner) -> Scenario:
        plants = runner.plants([self._cases[name]], self._seeds)
        return with_plants(self._grouped(self._scenarios[name]), plants)

    def run(self, runner: Runner) -> Comparison:
        scenarios, cases, seeds = self._scenarios, self._cases, self._seeds
        wanted = Wanted(list(SERIES), sorted(set(self._months_before.values())))
        runner.run(list(cases.values()), seeds, wanted)
        records = {
            name: [runner.record(case, seed) for seed in seeds] for name, case in cases.items()
        }
        pairs = [(case, seed) for case in cases.values() for seed in seeds]
        runs = runner.table(pl.DataFrame({"scenario": [case.label for case, _ in pairs]}), pairs)
        first, *others = scenarios
        grouped_on = {
            name: self._grouped_on
            if all(each["same_households"] for each in records[name] if each)
            else None
            for name in others
        }
        found = Comparison(
            title=f"{', '.join(others)} against {first}",
            runs=runs,
            inputs=contrasts.inputs(scenarios),
            differences=contrasts.differences(runs),
            groups=contrasts.groups(scenarios, records, self._months_before),
            carbon=contrasts.carbon(runs),
            monthly=contrasts.monthly(scenarios, records),
            _context=comparison_context(scenarios, len(seeds), self.cautions, grouped_on),
        )
        return worded(found)


def _by_name(
    base: Source, variants: tuple[Source, ...], overrides: Mapping[str, Any]
) -> dict[str, Scenario]:
    if "seed" in overrides:
        raise InputError("seed cannot be set: a comparison runs on seeds 1 to --seeds.")
    names, scenarios = [], []
    for source in (base, *variants):
        if not isinstance(source, Source):
            raise InputError(f"compare takes files, built-in names or Scenarios, not {source!r}.")
        loaded = source if isinstance(source, Scenario) else load_scenario(source)
        names.append(source.title if isinstance(source, Scenario) else Path(source).stem)
        scenarios.append(changed(loaded, overrides, f"The overrides of {names[-1]}"))
    while names[0] in names[1:]:
        names[0] += " (base)"
    for name in names:
        if names.count(name) > 1:
            raise InputError(
                f'Two variants are called "{name}". Give each file its own name, or each Scenario '
                "its own title."
            )
    return dict(zip(names, scenarios, strict=True))


def _of_one_length(scenarios: dict[str, Scenario]) -> tuple[dict[str, Scenario], list[str]]:
    """Totals over different lengths would differ for that reason alone. Also gives warnings."""
    notes, months = [], min(each.months for each in scenarios.values())
    if any(each.months != months for each in scenarios.values()):
        notes.append(
            f"The scenarios differ in length, so each runs for {counted(months, 'month')}, as the "
            "shortest does. --years or --months sets another length."
        )
        scenarios = {
            name: changed(each, {"months": months}, name) for name, each in scenarios.items()
        }
    if len({each.start for each in scenarios.values()}) > 1:
        notes.append(
            "The scenarios start on different dates. Their months are paired by number, so the "
            "seasons may differ and pairing by seed removes less noise."
        )
    return scenarios, notes
