"""A county's residents, households and homes."""

from collections.abc import Iterator

from city_sim.core.errors import InputError
from city_sim.files.county.facts import Measure
from city_sim.scenario.keys.profile import INCOME_BAND_EDGES_USD
from city_sim.setup.county.evidence import Choice, Evidence
from city_sim.setup.county.figure import ImportedFigure

# US residents for each of these in 2022 (SVI, LAUS and BEA), for files that count no residents.
_RESIDENTS_FOR_EACH = {
    Measure.HOUSEHOLDS: 2.63,
    Measure.LABOUR_FORCE: 2.01,
    Measure.PAYROLL_JOBS: 2.1,
}
_RATES = {
    "share_under_18": Measure.SHARE_UNDER_18,
    "share_65_and_over": Measure.SHARE_65_AND_OVER,
    "unemployment_rate": Measure.UNEMPLOYMENT_RATE,
    "owner_share": Measure.OWNER_SHARE,
    "degree_share": Measure.DEGREE_SHARE,
}
_MIXES = {"home_types": Measure.HOME_TYPES, "heating_fuel": Measure.HEATING_FUEL}


def residents(evidence: Evidence) -> ImportedFigure:
    if counted := evidence.best(Measure.RESIDENTS):
        return ImportedFigure("residents", round(counted.number), counted)
    for measure, for_each in _RESIDENTS_FOR_EACH.items():
        if (found := evidence.best(measure)) and found.number:
            note = f"Estimated from {measure.value} ({found.number:,.0f}), at the national ratio."
            evidence.warnings.append(
                f"No file counts the county's residents, so they are estimated from its "
                f"{measure.value}. Add ACS table B01003 or the SVI file."
            )
            return ImportedFigure("residents", round(found.number * for_each), found, note)
    raise InputError(
        f"No file says how large county {evidence.fips} is. Add ACS table B01003 or the SVI file."
    )


def people_figures(evidence: Evidence, size: ImportedFigure) -> Iterator[ImportedFigure]:
    yield from _counts(evidence, size)
    for key, measure in _RATES.items():
        if found := evidence.best_or_borrowed(measure):
            yield ImportedFigure(key, round(found.number, 3), found)
    for key, measure in _MIXES.items():
        if found := evidence.best_or_borrowed(measure):
            yield ImportedFigure(key, shares(found.parts), found)
    bands = evidence.best_or_borrowed(Measure.INCOME_BANDS)
    if bands and [*map(int, bands.parts)] == [0, *INCOME_BAND_EDGES_USD]:
        yield ImportedFigure("income_bands", [*shares(bands.parts).values()], bands)


def shares(counts: dict[str, float]) -> dict[str, float]:
    return {part: round(count / sum(counts.values()), 3) for part, count in counts.items()}


def _counts(evidence: Evidence, size: ImportedFigure) -> Iterator[ImportedFigure]:
    """Each is set against the residents of its own year, which may not be the scenario's."""
    assert isinstance(size.value, int)

    def residents_then(count: Choice) -> Choice | None:
        return evidence.best(Measure.RESIDENTS, near=count.year)

    if households := evidence.best(Measure.HOUSEHOLDS):
        then = residents_then(households)
        scale = size.value / then.number if then else 1
        note = f"Scaled with the residents, from {households.number:,.0f}." if scale != 1 else ""
        yield ImportedFigure("households", round(households.number * scale), households, note)
    if (labour := evidence.best(Measure.LABOUR_FORCE)) and (then := residents_then(labour)):
        note = f"Over {then.number:,.0f} residents ({then})." if then != size.choice else ""
        yield ImportedFigure(
            "labour_force_share", round(labour.number / then.number, 3), labour, note
        )
