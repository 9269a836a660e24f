"""Finds, among several series, the one that is plainly their total."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import islice

from city_sim.files.hourly.headers import words
from city_sim.files.values import parse_number

_TOTAL_WORDS = {"total", "rto", "system"}
_TIMES_COMPARED = 200
_TOLERANCE = 0.01


def total_among(series: Mapping[str, Mapping[object, str]]) -> str | None:
    """The one that the others add up to, or else the largest if it is so named.

    Each series is its cells by their time.
    """
    times = max((list(cells) for cells in series.values()), key=len)
    agreeing, sizes = dict.fromkeys(series, 0), dict.fromkeys(series, 0.0)
    compared = list(islice(times, 0, None, len(times) // _TIMES_COMPARED + 1))
    for time in compared:
        values = {}
        for name, cells in series.items():
            with suppress(ValueError):
                values[name] = _number(cells.get(time, ""))
        everything = sum(values.values())
        for name, value in values.items():
            sizes[name] += value
            is_sum = abs(everything - 2 * value) < _TOLERANCE * value
            agreeing[name] += is_sum and sum(map(bool, values.values())) > 2
    sums = [name for name, count in agreeing.items() if count > 0.8 * len(compared)]
    named = [
        name
        for name in series
        if _TOTAL_WORDS & set(words(name)) and sizes[name] == max(sizes.values())
    ]
    return next((each[0] for each in (sums, named) if len(each) == 1), None)


def _number(text: str) -> float:
    with suppress(ValueError):
        return parse_number(text)
    return float(text.replace(",", ""))
