"""Runs a base and its variants on the same seeds."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from city_sim.core.errors import InputError, whole_number
from city_sim.core.words import counted
from city_sim.scenario.cautions import cautions
from city_sim.scenario.loading import changed, load_scenario
from city_sim.scenario.scenario import Scenario, setup_of
from city_sim.studies import contrasts
from city_sim.studies.metrics import SERIES
from city_sim.studies.progress import warn
from city_sim.studies.runner import (
    MOST_RUNS,
    Case,
    Findings,
    Options,
    check_size,
    running,
)
from city_sim.studies.store import REPORT_FILE, digest

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_VARIANTS = 20
Source = str | Path | Scenario


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Comparison(Findings):
    inputs: pl.DataFrame
    differences: pl.DataFrame
    groups: pl.DataFrame
    carbon: pl.DataFrame
    monthly: pl.DataFrame

    def chart(self, series: str) -> "Figure":
        """The fan chart of one of the series in `monthly`."""
        from city_sim.studies.charts import fan_chart  # matplotlib is slow to import

        if series not in SERIES:
            raise InputError(f"There is no series {series!r}. There are: {', '.join(SERIES)}.")
        return fan_chart(self.monthly, series, self.runs["scenario"][0])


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
    for note in notes:
        warn(note)
    settings = {name: setup_of(each).settings for name, each in scenarios.items()}
    cases = {
        name: Case(digest(settings[name]), name, partial(scenarios.__getitem__, name))
        for name in scenarios
    }
    identity = {"the list of scenarios": list(scenarios)}
    identity |= {f"the scenario {name}": [case.key] for name, case in cases.items()}
    numbers = range(1, seeds + 1)
    with running(options, identity, seeds * len(cases)) as runner:
        runner.run(list(cases.values()), numbers, list(SERIES), groups=True)
        records = {
            name: [runner.record(case, seed) for seed in numbers] for name, case in cases.items()
        }
        pairs = [(case, seed) for case in cases.values() for seed in numbers]
        runs = runner.table(pl.DataFrame({"scenario": [case.label for case, _ in pairs]}), pairs)
        first, *others = scenarios
        found = Comparison(
            title=f"{', '.join(others)} against {first}",
            runs=runs,
            inputs=contrasts.inputs(settings),
            differences=contrasts.differences(runs),
            groups=contrasts.groups(records),
            carbon=contrasts.carbon(runs),
            monthly=contrasts.monthly(scenarios, records),
        )
        if out is not None:
            from city_sim.studies.reports import comparison_report  # matplotlib is slow to import

            texts = {
                f"scenario-{number}-{re.sub(r'[^A-Za-z0-9_-]+', '_', name)[:60]}.toml": (
                    scenario.to_toml()
                )
                for number, (name, scenario) in enumerate(scenarios.items())
            }
            runner.store.write(found.tables, texts | {REPORT_FILE: comparison_report(found, notes)})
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
    for name, each in scenarios.items():
        notes += [f"{name}: {caution}" for caution in cautions(setup_of(each))]
    return scenarios, notes
