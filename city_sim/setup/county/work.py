"""A county's jobs, workplaces and commuters."""

from collections.abc import Iterator

from city_sim.core.words import listed, percent
from city_sim.files.county.facts import NATION, Measure, state_of
from city_sim.files.county.industries import SECTOR_OF, US_MIX, by_sector, estimated_jobs
from city_sim.setup.county.evidence import Choice, Evidence, mean_of
from city_sim.setup.county.figure import ImportedFigure
from city_sim.setup.county.people import shares

_MOST_YEARS_FROM_THE_JOBS = 5
_MOST_YEARS_BETWEEN_JOBS_AND_WORKERS = 2
# Over the nation, where commuting cancels, BEA counts one wage and salary job for each employed
# resident. QCEW misses the military and some farm, rail and church work.
_QCEW_JOBS_PER_WORKER = 0.95


def work_figures(evidence: Evidence) -> Iterator[ImportedFigure]:
    jobs = evidence.best_or_borrowed(Measure.JOBS) or evidence.best(Measure.RESIDENTS_JOBS)
    if jobs:
        yield _job_mix(evidence, jobs)
    else:
        evidence.warnings.append(
            "No file has this county's jobs by industry, so the town gets the NATIONAL job mix, "
            "which may be nothing like its own. Add BEA's CAEMP25N for its state, or its QCEW file."
        )
    if found := beside_the_jobs(evidence, Measure.ESTABLISHMENTS):
        private = {letter: round(count) for letter, count in found.parts.items() if letter != "P"}
        yield ImportedFigure(
            "establishments_by_sector", {k: n for k, n in private.items() if n}, found
        )
    yield from _commuting(evidence)


def beside_the_jobs(evidence: Evidence, measure: Measure) -> Choice | None:
    """Pay and workplaces describe the jobs, so those of another decade are left out."""
    jobs = evidence.best_or_borrowed(Measure.JOBS)
    year = jobs.year if jobs else evidence.year
    return evidence.best(measure, year, _MOST_YEARS_FROM_THE_JOBS)


def _job_mix(evidence: Evidence, jobs: Choice) -> ImportedFigure:
    is_whole = all(
        set(each.industries) <= dict(fact.parts).keys()
        for fact in jobs.facts
        for each in fact.subtotals
    )
    mix, whose = (US_MIX, "") if is_whole else _wider_mix(evidence, jobs.year)
    estimates = [estimated_jobs(fact, mix) for fact in jobs.facts]
    filled = [dict(fact.parts) | each for fact, each in zip(jobs.facts, estimates, strict=True)]
    sectors = by_sector(mean_of(filled))
    notes = []
    if guessed := sorted({SECTOR_OF[name] for each in estimates for name in each if each[name]}):
        part = sum(sum(each.values()) for each in estimates) / len(filled) / sum(sectors.values())
        notes.append(
            f"{percent(part)} of these jobs, in {listed(guessed, most=len(sectors))}, are in "
            f"suppressed or combined cells, estimated from the county's totals and {whose} mix."
        )
    if jobs.facts[0].measure is Measure.RESIDENTS_JOBS:
        notes.append("They are the residents' jobs, wherever they work.")
    if jobs.source.dataset.endswith("QCEW"):
        notes.append("QCEW leaves out the self-employed, and so most farmers.")
    if jobs.borrowed_from:
        return ImportedFigure("jobs_by_sector", shares(sectors), jobs, " ".join(notes))
    counts = {letter: round(count) for letter, count in sectors.items()}
    return ImportedFigure("jobs_by_sector", {**counts}, jobs, " ".join(notes))


def _wider_mix(evidence: Evidence, year: int) -> tuple[dict[str, float], str]:
    for area, whose in ((state_of(evidence.fips), "the state's"), (NATION, "the nation's")):
        if found := evidence.of_area(area, Measure.JOBS, year):
            return {name: jobs / found.number for name, jobs in found.parts.items()}, whose
    return US_MIX, "the nation's"


def _commuting(evidence: Evidence) -> Iterator[ImportedFigure]:
    """The employed residents for whom the county has no job."""
    mix = evidence.best(Measure.JOBS)
    jobs = mix and evidence.best(Measure.PAYROLL_JOBS, mix.year, within=0)
    workers = jobs and evidence.best(
        Measure.EMPLOYED, jobs.year, _MOST_YEARS_BETWEEN_JOBS_AND_WORKERS
    )
    if not (jobs and workers and workers.number):
        return
    note = (
        f"Estimated from {jobs.number:,.0f} wage and salary jobs, for {workers.number:,.0f} "
        f"employed residents ({workers})."
    )
    per_worker = _QCEW_JOBS_PER_WORKER if jobs.source.dataset.endswith("QCEW") else 1
    away = max(0.0, 1 - jobs.number / per_worker / workers.number)
    yield ImportedFigure("out_commuting_share", round(away, 3), jobs, note)
