"""Finds the load's column where the user has named none."""

from city_sim.core.errors import InputError
from city_sim.core.words import listed
from city_sim.files.hourly.conventions import convention_of
from city_sim.files.hourly.headers import LOAD_WORDS, METER_WORDS, MOST_LISTED, split_words, unit_in
from city_sim.files.hourly.request import Note, Request
from city_sim.files.hourly.series.totals import total_among
from city_sim.files.hourly.tables.cells import sample_of
from city_sim.files.hourly.tables.table import UNNAMED, TextTable
from city_sim.files.text import folded

_FORECAST_WORDS = {"forecast", "forecasted", "ahead", "da"}
_DERIVED_WORDS = {*_FORECAST_WORDS, "imputed", "adjusted", "cleaned", "net"}
_OTHER_MEASURES = {
    *("cost", "costs", "price", "lmp", "usd", "eur", "temperature", "temp", "speed", "irradiance"),
    *("generation", "export", "exports", "received", "interchange", "solar", "wind", "pv"),
    *("factor", "ghi", "dni", "dhi", "pressure", "humidity"),
}


def load_column(
    table: TextTable, measures: list[str], has_shares: bool, request: Request, notes: list[Note]
) -> str | None:
    """The only reading among the columns that are loads, or else their total."""
    if not (loads := _loads(table, measures, has_shares, request)):
        return None
    filled = [name for name in loads if table.samples[name]] or loads
    readings = _without(filled, _DERIVED_WORDS) or _without(filled, _FORECAST_WORDS) or filled
    found, option = readings[0], request.option("column")
    if len(readings) > 1:
        rows = table.with_rows(sample_of(table.rows))
        total = total_among({name: dict(enumerate(rows.column(name))) for name in readings})
        if total is None:
            is_marked = split_words(found) & (LOAD_WORDS | METER_WORDS)
            if request.use == "weather" and not (is_marked or unit_in(found)):
                return None
            doubt = (
                "has more than one load column"
                if is_marked
                else "has several columns that may be its load"
            )
            raise InputError(
                f"{table.origin} {doubt}: {listed(readings, MOST_LISTED)}. Name one with {option}."
            )
        found = total
    if split_words(found) & _FORECAST_WORDS:
        notes.append(Note(f'"{found}" is a forecast, and the only load.', is_warning=True))
    elif others := [name for name in loads if name != found]:
        why = "the total" if len(readings) > 1 else "the reading itself"
        names = listed(others, MOST_LISTED)
        notes.append(Note(f'"{found}" is {why}. {option} may name another: {names}.'))
    return found


def _loads(table: TextTable, measures: list[str], has_shares: bool, request: Request) -> list[str]:
    """The columns that bear the plainest sign of being loads."""
    possible = _without(measures, _OTHER_MEASURES)
    called_load = [name for name in measures if split_words(name) & LOAD_WORDS]
    called_load = _without(called_load, {"segment", "curtailment"})  # GenX's terms for lost load
    called_load = _without(called_load, {"pumped"})  # one kind of plant's, in a file of generation
    signs = [
        [name for name in called_load if name in possible],
        [name for name in called_load if unit_in(name)],
        ["D"] if "D" in measures and convention_of(table) else [],
    ]
    # A weather file need have no load, so a column must do more to be taken for one.
    is_weather = request.use == "weather"
    if not (is_weather and has_shares):
        is_nameless = all(name.startswith(UNNAMED) or folded(name) == "value" for name in possible)
        is_wanted = not is_weather or len(possible) > 2 or is_nameless or request.choices.unit
        signs += [
            [name for name in possible if split_words(name) & METER_WORDS],
            [name for name in possible if unit_in(name)],
            possible if is_wanted else [],
        ]
    return next(filter(None, signs), [])


def _without(names: list[str], marks: set[str]) -> list[str]:
    return [name for name in names if not split_words(name) & marks]
