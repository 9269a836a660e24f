"""Finds the files of a GenX folder, and reads its hours."""

from pathlib import Path

import numpy as np

from city_sim.core.errors import InputError
from city_sim.core.tables import Floats, Ints
from city_sim.dispatch.year import WEEK_HOURS
from city_sim.files.hourly.request import Note
from city_sim.files.hourly.times.stamps import YEAR_LENGTHS
from city_sim.files.hourly.times.undated import out_of_step
from city_sim.files.sheets import Sheet, read_sheet
from city_sim.files.text import folded

_WEIGHT_TOLERANCE = 0.01  # GenX stretches 52 weeks to 8,760 hours, by 0.3%
_MOST_WEEKS = 54


def is_of_genx(path: Path) -> bool:
    """Whether a folder that holds this is to be read as GenX's."""
    name = path.name.casefold().removesuffix(".gz")
    stems = ("load_data", "fuels_data", "resources_data", "generators_data")
    return (
        name.endswith("_variability.csv")
        or name.removesuffix(".csv") in stems
        or (name == "system" and path.is_dir())
    )


def find_sheet(folder: Path, *names: str) -> Sheet | None:
    """The first of these files, in the folder itself or in its `system` or `resources`."""
    inner = [each for each in folder.iterdir() if folded(each.name) in ("system", "resources")]
    held = {
        folded(path.name).removesuffix(".gz"): path
        for each in (*filter(Path.is_dir, inner), folder)
        for path in sorted(each.iterdir(), reverse=True)
    }
    return next((read_sheet(held[folded(name)]) for name in names if folded(name) in held), None)


def needed_sheet(folder: Path, *names: str) -> Sheet:
    if sheet := find_sheet(folder, *names):
        return sheet
    years = sorted(path for path in folder.iterdir() if path.name.isdigit())
    hint = f" Name one year's folder, such as {years[0]}." if years else ""
    raise InputError(f"{folder} has no {' or '.join(names)}.{hint}")


def numbers_up_to(sheet: Sheet, column: str, most: float) -> Floats:
    texts, read = sheet.texts(column), dict[str, float]()
    for row, text in enumerate(texts):
        if text not in read:
            read[text] = sheet.number(row, column, text)
            if not 0 <= read[text] <= most:
                raise sheet.fault(row, column, f"{text} is not from 0 to {most:g}")
    return np.array([read[text] for text in texts])


def check_counts_hours(sheet: Sheet) -> None:
    if sheet.has("Time_Index"):
        steps = np.diff(sheet.numbers("Time_Index"))
        for row in np.flatnonzero(steps != 1)[:1].tolist():
            reason = f"{sheet.texts('Time_Index')[row + 1]} {out_of_step(float(steps[row]))}"
            raise sheet.fault(row + 1, "Time_Index", reason)


def weighted_rows(demand: Sheet, notes: list[Note]) -> Ints:
    """The row for each hour of the year: a week that stands for several comes as many times."""
    rows = np.arange(len(demand.rows))
    texts = demand.texts("Sub_Weights") if demand.has("Sub_Weights") else []
    weights = np.array(
        [demand.number(at, "Sub_Weights", text) for at, text in enumerate(texts) if text]
    )
    if weights.size and len(rows) % weights.size:
        raise InputError(
            f"{demand.origin} has {len(rows):,} hours, which its {weights.size} Sub_Weights do not "
            "part into equal periods."
        )
    period = len(rows) // weights.size if weights.size else len(rows)
    times = np.rint(weights / period)
    if (times == 1).all() and np.allclose(weights, period, rtol=_WEIGHT_TOLERANCE):
        if len(rows) not in YEAR_LENGTHS:
            raise InputError(
                f"{demand.origin} has {len(rows):,} rows of data. "
                "A year needs one for each hour: 8,736, 8,760 or 8,784."
            )
    elif (
        period != WEEK_HOURS
        or not np.allclose(weights, times * period, rtol=_WEIGHT_TOLERANCE)
        or times.min() < 0
        or not 1 <= times.sum() <= _MOST_WEEKS
    ):
        raise InputError(
            f"{demand.origin}: its Sub_Weights cannot be dispatched. Each period must be a week of "
            f"{WEEK_HOURS} hours that stands for a whole number of weeks, at most {_MOST_WEEKS} in "
            f"all; these are of {period:,} hours, and stand for {weights.sum():,g}. Name the "
            "folder that holds the full year."
        )
    else:
        rows = rows.reshape(-1, period).repeat(times.astype(np.int64), axis=0).ravel()
        text = f"Each of its {weights.size} weeks is repeated as its Sub_Weights say"
        notes.append(Note(f"{demand.origin}: {text}, to make {len(rows) // period}."))
    if weights.size and abs(weights.sum() - len(rows)) > 0.5:
        text = (
            f"Its Sub_Weights add up to {weights.sum():,g} hours, and {len(rows):,} are dispatched."
        )
        notes.append(Note(f"{demand.origin}: {text}"))
    return rows
