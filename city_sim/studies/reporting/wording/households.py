"""Who gains and who loses in a comparison, by fifth of income."""

from collections.abc import Iterator

import polars as pl

from city_sim.core.calendar import months_between
from city_sim.core.words import FIFTH_NAMES, listed, month_span
from city_sim.studies.findings import Comparison, context_of
from city_sim.studies.metrics import GROUP_MEASURES, Metric
from city_sim.studies.reporting.wording.sections import (
    CLEAR,
    ReportTable,
    Row,
    capitalised,
    moves,
    with_margin,
)

FIFTH_HEADINGS = {str(fifth): name.title() for fifth, name in enumerate(FIFTH_NAMES, 1)}
_MEASURES = GROUP_MEASURES["cohort"]
_BILLS = {
    "power_bill_usd": "power",
    "home_energy_usd": "power and heating",
    "energy_usd": "energy of all kinds",
}
_ALWAYS_SAID = ("power_bill_usd", "home_energy_burden", "energy_burden")
_ALIKE = 0.15  # the widest spread, as a share of their mean, of figures that one "about" covers
_MEASURES_TO_A_TABLE = 2


def fifth_rows(found: Comparison) -> pl.DataFrame:
    """Its cohorts or, in a study of format 1, the fifths that it ranked afresh each month."""
    return found.groups.filter(by="cohort" if "cohort" in found.groups["by"] else "fifth")


def who_and_when(found: Comparison, name: str) -> str:
    context, rows = context_of(found), fifth_rows(found).filter(scenario=name)
    if name not in context.cohorts:
        return f"in a mean month of {context.period}, by fifth of income, ranked afresh each month"
    period = month_span(rows["first_month"][0], rows["last_month"][0])
    return f"in a mean month of {period}, by their fifth of income {context.cohorts[name]}"


def _by_measure(found: Comparison, name: str) -> dict[str, list[Row]]:
    rows = fifth_rows(found).filter(scenario=name)
    if set(rows["verdict"]) <= {"no change", "too few runs"}:
        return {}
    return {
        measure: list(rows.filter(measure=measure).iter_rows(named=True))
        for measure in _MEASURES
        if measure in rows["measure"]
    }


def sentences(found: Comparison, name: str) -> list[str]:
    measures = _by_measure(found, name)
    for wider in [each for each in list(_BILLS)[1:] if each in measures]:
        if "power_bill_usd" in measures and _says_the_same(
            measures["power_bill_usd"], measures[wider]
        ):
            del measures[wider]
    incomes = [measures[each] for each in ("income_usd", "real_income_usd") if each in measures]
    if incomes[1:] and _says_the_same(*incomes):
        del measures["real_income_usd"]
    said, unclear = [], []
    for measure, rows in measures.items():
        verdicts = {row["verdict"] for row in rows}
        if verdicts & {*CLEAR}:
            said.append(_clear_changes(measure, rows, _share_of_the_run(found, rows[0])))
        elif "within noise" in verdicts:
            unclear.append(_MEASURES[measure].subject)
        elif verdicts == {"no change"} and measure in _ALWAYS_SAID:
            said.append(f"There is no change in {_MEASURES[measure].subject}.")
    said += [f"For every fifth, any change in {listed(unclear)} is within noise."] * bool(unclear)
    return (
        [" ".join([f"These are for households {who_and_when(found, name)}.", *said])]
        if said
        else []
    )


def _share_of_the_run(found: Comparison, row: Row) -> float:
    """That of the row's period. Before it, nothing differs."""
    if "first_month" not in row:
        return 1.0
    start, end = found.groups["first_month"].sort()[0], row["last_month"]
    return (months_between(row["first_month"], end) + 1) / (months_between(start, end) + 1)


def _says_the_same(first: list[Row], second: list[Row]) -> bool:
    """Whether a clear change in one measure, such as energy bills, is all that in another."""
    return all(
        one["verdict"] == other["verdict"] in CLEAR and _alike([one["mean"], other["mean"]])
        for one, other in zip(first, second, strict=True)
    )


def _alike(values: list[float]) -> bool:
    return max(values) - min(values) <= _ALIKE * abs(sum(values)) / len(values)


def _clear_changes(measure: str, rows: list[Row], share_of_the_run: float) -> str:
    metric, verdicts = _MEASURES[measure], {row["verdict"] for row in rows}
    if len(verdicts) == 1 and _alike(means := [row["mean"] for row in rows]):
        size = metric.size(sum(means) / len(means), figures=2)
        if measure in _BILLS:
            way = "more" if means[0] > 0 else "less"
            text = f"Every fifth pays about {size} {way} a month for {_BILLS[measure]}"
            spread = metric.size(sum(means) / len(means) * share_of_the_run, figures=2)
            return (
                f"{text} ({spread} if spread over the study's period)."
                if spread != size
                else f"{text}."
            )
        return f"{capitalised(moves(metric, rows[0]['verdict']))} by about {size} for every fifth."
    parts = [
        f"{capitalised(moves(metric, verdict))} by {listed(sizes)}."
        for verdict in CLEAR
        if (sizes := [_for_fifth(metric, row) for row in rows if row["verdict"] == verdict])
    ]
    if "within noise" in verdicts:
        parts[-1] = f"{parts[-1].removesuffix('.')}; any other fifth's change is within noise."
    return " ".join(parts)


def _for_fifth(metric: Metric, row: Row) -> str:
    return f"{metric.size(row['mean'], figures=2)} for the {FIFTH_HEADINGS[row['group']].lower()}"


def tables(found: Comparison, name: str) -> Iterator[str | ReportTable]:
    shown = [
        (_MEASURES[measure], rows)
        for measure, rows in _by_measure(found, name).items()
        if measure in _ALWAYS_SAID or any(row["verdict"] != "no change" for row in rows)
    ]
    if shown:
        yield (
            f"A household, {who_and_when(found, name)}. Each figure is the base's, with the "
            "difference and its 95% margin beside it."
        )
    for start in range(0, len(shown), _MEASURES_TO_A_TABLE):
        heading, cells = ["Fifth"], [[fifth] for fifth in FIFTH_HEADINGS.values()]
        for metric, rows in shown[start : start + _MEASURES_TO_A_TABLE]:
            heading += [metric.label, f"Difference in {metric.label[0].lower()}{metric.label[1:]}"]
            for line, row in zip(cells, rows, strict=True):
                line += [metric.text(row["base"]), with_margin(metric, row, change=True)]
        yield ReportTable(heading, cells)
