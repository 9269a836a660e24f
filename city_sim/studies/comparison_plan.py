"""A comparison's runs: what each variant shares with the base, and when it first differs."""

from datetime import date
from functools import partial

import polars as pl

from city_sim.core.calendar import add_months, months_between
from city_sim.scenario.reading.loading import changed
from city_sim.scenario.scenario import Scenario, setup_of
from city_sim.studies.findings import Comparison
from city_sim.studies.folders.fingerprint import digest
from city_sim.studies.inputs.own_code import OwnCode
from city_sim.studies.metrics import SERIES
from city_sim.studies.paired_panels import Recording
from city_sim.studies.reporting.contexts import comparison_cautions, comparison_context
from city_sim.studies.reporting.wording.summary import worded
from city_sim.studies.runs.jobs import Job, RunRecord, Wanted
from city_sim.studies.runs.plants import sized_for, with_plants
from city_sim.studies.runs.runner import Case, Runner
from city_sim.studies.statistics import contrasts


class ComparisonPlan:
    """A run groups its households once, so the base is run for each day that a variant needs."""

    def __init__(
        self,
        scenarios: dict[str, Scenario],
        notes: list[str],
        seeds: range,
        code: OwnCode,
        burn_in_months: int,
        recording: Recording,
    ) -> None:
        self._scenarios, self._seeds, self._recording = scenarios, seeds, recording
        self._code, self._burn_in = code, burn_in_months
        (self._base_name, base), *variants = scenarios.items()
        self._base = base
        firsts = {name: contrasts.first_difference(base, each) for name, each in variants}
        earliest = min(filter(None, firsts.values()), default=base.start)
        differs_on = {name: day or earliest for name, day in firsts.items()}
        self._months_before = {
            name: max(burn_in_months, months_between(base.start, day))
            for name, day in differs_on.items()
        }
        asked = setup_of(base).trace.cohorts_on
        self._grouped_on = {name: min(day, asked or day) for name, day in differs_on.items()}
        self.cautions = [
            *notes,
            *code.cautions(scenarios.values()),
            *comparison_cautions(scenarios),
        ]
        self.cautions += [
            f"{name} first differs on {day}, within the burn-in, so its first effects are left out."
            for name, day in firsts.items()
            if day and base.start < day < add_months(base.start, burn_in_months)
        ]
        if asked and asked > earliest:
            self.cautions.append(
                f"trace.cohorts_on is after a first difference, on {earliest}. Households are "
                "never grouped later than that, or they would not be the same."
            )
        days = {self._base_name: min(self._grouped_on.values()), **self._grouped_on}
        self._cases = {name: self._case(name, day) for name, day in days.items()}
        self._bases = {day: self._case(self._base_name, day) for day in sorted({*days.values()})}

    @property
    def _all_cases(self) -> list[Case]:
        return [*self._bases.values(), *(self._cases[name] for name in self._grouped_on)]

    @property
    def runs(self) -> int:
        return len(self._all_cases) * len(self._seeds)

    def _case(self, name: str, grouped_on: date) -> Case:
        key = digest([setup_of(self._scenarios[name]).settings, grouped_on])
        return Case(key, name, partial(self._job, self._scenarios[name], grouped_on))

    def _job(self, scenario: Scenario, grouped_on: date) -> Job:
        def grouped(each: Scenario) -> Scenario:
            day = each.start + (grouped_on - self._base.start)
            return changed(each, {"trace.cohorts_on": day}, each.title)

        ranks_otherwise = contrasts.differs_from_the_start(self._base, scenario)
        cohorts_of = grouped(self._base) if ranks_otherwise else None
        return Job(
            grouped(scenario), sized_for(self._base, scenario), cohorts_of, self._code.packed_code
        )

    def as_run(self, name: str, runner: Runner) -> Scenario:
        case = self._cases[name]
        return with_plants(case.job().scenario, runner.plants([case], self._seeds))

    def run(self, runner: Runner) -> Comparison:
        def records_of(case: Case) -> list[RunRecord | None]:
            return [runner.record(case, seed) for seed in self._seeds]

        scenarios, seeds = self._scenarios, self._seeds
        cohorts_after = sorted(set(self._months_before.values()))
        wanted = Wanted(
            list(SERIES), cohorts_after, self._code.metrics, self._burn_in, self._recording
        )
        runner.run(self._all_cases, seeds, wanted)
        records = {name: records_of(case) for name, case in self._cases.items()}
        pairs = [(case, seed) for case in self._cases.values() for seed in seeds]
        runs = runner.table(pl.DataFrame({"scenario": [case.label for case, _ in pairs]}), pairs)
        groups = [
            contrasts.groups(
                name,
                records_of(self._bases[day]),
                records[name],
                self._base,
                self._months_before[name],
                self._burn_in,
            )
            for name, day in self._grouped_on.items()
        ]
        grouped_on = {
            name: day if all(each["same_households"] for each in records[name] if each) else None
            for name, day in self._grouped_on.items()
        }
        panels, unpaired = self._recording.pair(scenarios, records, seeds)
        found = Comparison(
            title=f"{', '.join(self._grouped_on)} against {self._base_name}",
            runs=runs,
            inputs=contrasts.inputs(scenarios),
            differences=contrasts.differences(runs),
            groups=pl.concat(groups, rechunk=True),
            carbon=contrasts.carbon(runs),
            monthly=contrasts.monthly(scenarios, records),
            _panels=panels,
            _context=comparison_context(
                scenarios, len(seeds), self.cautions + unpaired, grouped_on, self._burn_in
            ),
        )
        return worded(found)
