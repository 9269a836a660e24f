"""What a calibration found."""

from city_sim.core.words import counted, listed
from city_sim.files.toml import toml_text
from city_sim.studies.findings import Calibration, context_of
from city_sim.studies.metrics import metric_of
from city_sim.studies.reporting.wording.inputs import heading_of, value_text
from city_sim.studies.reporting.wording.sections import ReportTable, Row, Section, totals_note


def sections(found: Calibration) -> list[Section]:
    tried, context = counted(found.trials.height, "trial"), context_of(found)
    if found.scenario is None:
        text = f"Of {tried}, none finished with a figure for every goal. The warnings may say why."
        if found.trials["loss"].count():
            advice = "Widen the ranges, ease the limits or add trials."
            text = f"Of {tried}, none finished within the limits. {advice}"
        return [Section("No setting was found", [text], leads=True)]
    labels = {key: context.labels.get(key, key) for key in found.values}
    best = [f"{labels[key]} at {value_text(key, each)}" for key, each in found.values.items()]
    fitted = [
        [
            heading_of(labels[key]),
            key,
            f"{each:.6g}" if isinstance(each, float) else toml_text(each),
        ]
        for key, each in found.values.items()
    ]
    rows = [_goal_row(row) for row in found.fit.iter_rows(named=True)]
    heading = ["Goal", "Wanted", "On its own seeds", "On unused seeds", "95% interval", "Holds"]
    said: list[str | ReportTable] = [f"The best of {tried} has {listed(best)}.", *_check(found)]
    return [
        Section("What it found", said, leads=True),
        Section(f"The best of {tried}", [ReportTable(["Input", "Key", "Value"], fitted, (0, 1))]),
        Section("The check", [totals_note(context.period), ReportTable(heading, rows, (0, 1, 5))]),
    ]


def _check(found: Calibration) -> list[str]:
    seeds = counted(found.runs.filter(stage="check").height, "unused seed")
    goals, said = found.fit.drop_nulls("holds").to_dicts(), []
    aim = found.fit.row(0, named=True)
    if aim["holds"] is None and aim["checked"] is not None:
        metric = metric_of(aim["kind"], aim["name"])
        said.append(f"On {seeds}, {metric.subject} comes to {metric.text(aim['checked'])}.")
    if missed := [_goal_name(row) for row in goals if not row["holds"]]:
        said.append(
            f"On {seeds}, the fit misses {len(missed)} of {counted(len(goals), 'goal')}: "
            f"{listed(missed)}. Try more trials or seeds, or other ranges."
        )
    elif goals:
        said.append(f"Every goal holds on {seeds}.")
    if close := [_goal_name(row) for row in goals if _straddles(row)]:
        said.append(
            f"The interval for {listed(close)} reaches past what is wanted, so other seeds could "
            "give the other answer."
        )
    return said


def _goal_name(row: Row) -> str:
    return metric_of(row["kind"], row["name"]).subject


def _straddles(row: Row) -> bool:
    bounds = [row[end] for end in ("at_least", "at_most") if row[end] is not None]
    return row["low"] is not None and any(row["low"] < bound < row["high"] for bound in bounds)


def _goal_row(row: Row) -> list[str]:
    metric, least, most = metric_of(row["kind"], row["name"]), row["at_least"], row["at_most"]
    if least is None and most is None:
        wanted = "least" if row["kind"] == "minimise" else "most"
    elif least is None or most is None:
        wanted = (
            f"at most {metric.text(most)}" if least is None else f"at least {metric.text(least)}"
        )
    else:
        wanted = metric.span(least, most) or metric.text(least)
    return [
        metric.label + (", typical miss" if row["kind"] == "series" else ""),
        wanted,
        metric.text(row["fitted"]),
        metric.text(row["checked"]),
        metric.span(row["low"], row["high"]),
        {True: "yes", False: "NO", None: ""}[row["holds"]],
    ]
