"""Runs a base and its variants on the same seeds."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from city_sim.core.errors import InputError, whole_number
from city_sim.core.words import counted
from city_sim.scenario.loading import changed, load_scenario
from city_sim.scenario.scenario import Scenario, setup_of
from city_sim.studies.comparison_plan import ComparisonPlan
from city_sim.studies.findings import Comparison
from city_sim.studies.folders.manifest import scenario_file
from city_sim.studies.folders.reading import reopened
from city_sim.studies.runs.progress import warn
from city_sim.studies.runs.runner import MOST_RUNS, Options, check_size, running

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
    plan = ComparisonPlan(scenarios, notes, range(1, seeds + 1))
    for caution in plan.cautions:
        warn(caution)
    settings = {f"the scenario {name}": setup_of(each).settings for name, each in scenarios.items()}
    with running(options, identity, settings, plan.runs) as runner:
        found = plan.run(runner)
        if out is not None:
            runner.write(
                found, {files[name]: plan.as_run(name, runner).to_toml() for name in files}
            )
    return found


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
