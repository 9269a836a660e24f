"""Turns the chosen columns into loads and shares, and refuses numbers that cannot be those."""

from collections import Counter
from operator import itemgetter

from city_sim.core.errors import InputError
from city_sim.core.words import counted
from city_sim.files.hourly.headers import PERCENT_WORDS, words
from city_sim.files.hourly.request import LOAD, Note
from city_sim.files.hourly.series.choosing import Chosen
from city_sim.files.hourly.series.numbers import read_numbers
from city_sim.files.hourly.series.plant_output import PlantOutput
from city_sim.files.hourly.tables.table import Numbers, TextTable

MOST_LOAD_KW = 1e15
_MOST_NEGATIVE_SHARE = 0.01  # more are a meter that runs backwards, not slips


def read_series(
    chosen: Chosen, times: list[str], notes: list[Note], may_export: bool
) -> tuple[TextTable, dict[str, Numbers]]:
    """The rows that were picked, and each series' number in each."""
    table, series = chosen.picked.table, {}
    if chosen.load and chosen.picked.parts:
        table, series[LOAD] = _summed_load(chosen, times, notes, may_export)
    elif chosen.load:
        series[LOAD] = _load(table, chosen, notes, may_export)
    for name, column in chosen.shares.items():
        series[name] = _shares(table, column, chosen, notes)
    if output := chosen.output:
        series[output.resource] = _output_shares(table, output, chosen, notes)
    for name, values in series.items():
        if values.count(None) == len(values):
            rows = "".join(f" for {each}" for each in chosen.picked.names)
            raise InputError(f'{table.origin}: "{chosen.column_of(name)}" holds no numbers{rows}.')
    return table, series


def _load(table: TextTable, chosen: Chosen, notes: list[Note], may_export: bool) -> Numbers:
    column = chosen.load or ""
    values = read_numbers(table, column, chosen.measures, notes)
    most = MOST_LOAD_KW / (chosen.unit.kw if chosen.unit else 1)
    if may_export:
        return _within(table, column, values, most, "", least=-most)
    below = [row for row, value in enumerate(values) if value and value < 0]
    if below and len(below) <= _MOST_NEGATIVE_SHARE * len(values):
        first = f"{table.column(column)[below[0]]} on line {table.rows[below[0]][0]}"
        text = f"{counted(len(below), 'reading')} below 0, first {first}: taken as missing."
        notes.append(Note(text, is_warning=True))
        values = [None if value and value < 0 else value for value in values]
    advice = ". Give the power drawn, not what is left after solar" * bool(below)
    return _within(table, column, values, most, advice)


def _summed_load(
    chosen: Chosen, times: list[str], notes: list[Note], may_export: bool
) -> tuple[TextTable, Numbers]:
    """The rows of the longest part, and the sum of all at each. It is missing if any one is."""
    key = itemgetter(*map(chosen.picked.table.header.index, times))
    parts = []
    for part in sorted(chosen.picked.parts, key=lambda each: -len(each.rows)):
        seen, keys = Counter[object](), []
        for _, cells in part.rows:
            seen[time := key(cells)] += 1
            keys.append((time, seen[time]))
        parts.append((part, dict(zip(keys, _load(part, chosen, notes, may_export), strict=True))))
    by_time = ([loads.get(time) for _, loads in parts] for time in parts[0][1])
    return parts[0][0], [None if None in each else sum(filter(None, each)) for each in by_time]


def _shares(table: TextTable, column: str, chosen: Chosen, notes: list[Note]) -> Numbers:
    values = read_numbers(table, column, chosen.measures, notes)
    signed = any(text.endswith("%") for text in table.column(column))  # read as fractions already
    if PERCENT_WORDS & set(words(column)) and not signed:
        return [value and value / 100 for value in _within(table, column, values, 100, "")]
    advice = ". Give a share of installed power, or put % in the header for percentages"
    return _within(table, column, values, 1, advice)


def _output_shares(
    table: TextTable, output: PlantOutput, chosen: Chosen, notes: list[Note]
) -> Numbers:
    """An inverter draws a little by night, and a cold panel may pass its rating: both are cut."""
    values = read_numbers(table, output.column, chosen.measures, notes)
    peak = max(filter(None, values), default=1.0)
    if output.size_kw:
        size = output.size_kw / output.unit.kw
        notes.append(Note(f"The plant's size is {output.size_kw:,g} kW, as the file says."))
    else:
        size = max(1.0, peak)
        if peak > 1:
            notes.append(Note(f"The file gives no plant's size, so its peak, {peak:,g}, is taken."))
    if peak > 1.25 * size:
        raise table.fault(
            values.index(peak), output.column, f"{peak:g} is more than the plant's size"
        )
    return [value and min(1.0, max(0.0, value / size)) for value in values]


def _within(
    table: TextTable, column: str, values: Numbers, most: float, advice: str, least: float = 0
) -> Numbers:
    for row, value in enumerate(values):
        if value is not None and not least <= value <= most:
            text = table.column(column)[row]
            raise table.fault(row, column, f"{text} is not from {least:g} to {most:g}{advice}")
    return values
