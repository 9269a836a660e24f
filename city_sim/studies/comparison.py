"""Runs a base and its variants on the same seeds."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from city_sim.core.errors import InputError, whole_number
from city_sim.core.words import counted
from city_sim.scenario.reading.draft import as_toml_types
from city_sim.scenario.reading.loading import changed
from city_sim.scenario.scenario import Scenario, setup_of
from city_sim.studies.comparison_plan import ComparisonPlan
from city_sim.studies.findings import Comparison
from city_sim.studies.folders.fingerprint import digest
from city_sim.studies.folders.manifest import RECORDED, scenario_file
from city_sim.studies.folders.reading import reopened
from city_sim.studies.inputs.burn_in import burn_in_identity, check_burn_in, checked_burn_in
from city_sim.studies.inputs.own_code import OwnCode
from city_sim.studies.inputs.settings import describe
from city_sim.studies.inputs.sources import ScenarioSource, scenario_from
from city_sim.studies.paired_panels import Recording
from city_sim.studies.runs.progress import warn
from city_sim.studies.runs.runner import MOST_RUNS, StudyOptions, check_run_count, running

MOST_VARIANTS = 20
_LONGEST_NAME = 60


def compare(
    base: ScenarioSource,
    *variants: ScenarioSource,
    seeds: int = 10,
    overrides: Mapping[str, Any] | None = None,
    rules: Iterable[Any] = (),
    agent_classes: Iterable[type] = (),
    city_class: type | None = None,
    burn_in_months: int = 0,
    record: Mapping[Any, Iterable[str]] | None = None,
    sample: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    force: bool = False,
    progress: bool = True,
) -> Comparison:
    """Runs each scenario on seeds 1 to `seeds`, and sets each variant against the base.

    A file is named by its stem, and a `Scenario` by its title. A dict holds changes to the base.
    `overrides` apply to all of them. A class in `rules` is on where a scenario has its table, and
    an instance is on in all. The first `burn_in_months` are left out of the metrics.
    `record` and `sample` ask for paired panels, as in `record={Household: ["income_usd"]}`.
    With `out`, it keeps the runs, the tables and a report in that folder.
    """
    options = StudyOptions(jobs, scheduler, out, resume, force, progress)
    whole_number("seeds", seeds, 2, MOST_RUNS)
    if not 1 <= len(variants) <= MOST_VARIANTS:
        raise InputError(f"A comparison takes a base and from 1 to {MOST_VARIANTS} variants.")
    check_run_count("The comparison", seeds * (1 + len(variants)))
    burn_in_months = checked_burn_in(burn_in_months)
    code = OwnCode.of(rules, agent_classes, city_class, travels=jobs != 1)
    scenarios, notes = _of_one_length(_by_name(base, variants, overrides or {}, code))
    code = code.for_runs_of(scenarios.values())
    check_burn_in(burn_in_months, next(iter(scenarios.values())), "The comparison")
    identity: dict[str, Any] = {"the list of scenarios": list(scenarios)}
    recording = Recording.of(record, sample)
    recording.check_size(scenarios.values(), seeds)
    code.check_recording(recording, scenarios.values())
    identity |= {RECORDED: vars(recording)} if recording.attributes else {}
    identity |= code.identity | burn_in_identity(burn_in_months)
    files = {name: scenario_file(number, name) for number, name in enumerate(scenarios)}
    stored, runs = {files[name]: each for name, each in scenarios.items()}, seeds * len(scenarios)
    if earlier := reopened(Comparison, options, identity, stored, runs=runs):
        return earlier
    plan = ComparisonPlan(scenarios, notes, range(1, seeds + 1), code, burn_in_months, recording)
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
    base: ScenarioSource,
    variants: tuple[ScenarioSource, ...],
    overrides: Mapping[str, Any],
    code: OwnCode,
) -> dict[str, Scenario]:
    if "seed" in overrides:
        raise InputError("seed cannot be set: a comparison runs on seeds 1 to --seeds.")
    loaded = [scenario_from(base, "The base")]
    loaded += [scenario_from(each, f"Variant {n}", loaded[0]) for n, each in enumerate(variants, 1)]
    names = [_name(base, loaded[0], is_base=True), *map(_name, variants, loaded[1:])]
    scenarios = [
        code.switched_on(changed(each, overrides, f"The overrides of {name}"), name)
        for name, each in zip(names, code.offered_to(loaded), strict=True)
    ]
    while names[0] in names[1:]:
        names[0] += " (base)"
    for name in names:
        if names.count(name) > 1:
            raise InputError(
                f'Two variants are called "{name}". Give each file its own name, or each Scenario '
                "its own title."
            )
    return dict(zip(names, scenarios, strict=True))


def _name(source: ScenarioSource, scenario: Scenario, is_base: bool = False) -> str:
    """A variant that is a dict with no title is named by what it sets."""
    if isinstance(source, str | Path):
        return Path(source).stem
    if isinstance(source, Scenario) or is_base or "title" in source:
        return scenario.title
    text = describe(as_toml_types(source))
    return text if len(text) <= _LONGEST_NAME else f"{text[:_LONGEST_NAME]}… ({digest(text)[:4]})"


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
