"""Looks over clean hours for signs that they were not read as meant."""

from city_sim.core.errors import InputError
from city_sim.core.words import counted
from city_sim.files.hourly.headers import some_of
from city_sim.files.hourly.request import Hours, Note, Request
from city_sim.files.hourly.series.choosing import Chosen
from city_sim.files.hourly.tables.table import Table

_MIDDAY = range(9, 16)
_SMALL_HOURS = (23, 0, 1, 2, 3)
_CLEAR_SWING = 1.15


def cautions(table: Table, chosen: Chosen, hours: Hours, request: Request) -> list[Note]:
    if hours.load is not None and not any(hours.load) and request.use != "weather":
        raise InputError(f'{table.origin} has no load: "{chosen.load}" is 0 in every hour.')
    notes = []
    if lines := table.passed_over:
        listed = some_of(map(str, lines), 4)
        notes.append(
            Note(f"Passed over {counted(len(lines), 'line')} of totals or text: {listed}.")
        )
    if chosen.unread and (chosen.shares or not (chosen.notes or request.choices.column)):
        # Beside shares that were read, a column may be one whose name is misspelt.
        text = f"These columns are not used: {some_of(chosen.unread, 12)}."
        notes.append(Note(text, is_warning=bool(chosen.shares) or _is_plain(chosen, request)))
    for choice in ("unit", "spikes"):
        if hours.load is None and getattr(request.choices, choice):
            notes.append(Note(f"It has no load, so {request.option(choice)} has no effect.", True))
    return notes + _clock_cautions(hours, request)


def _is_plain(chosen: Chosen, request: Request) -> bool:
    """A weather file with a few columns, which its author meant to be read."""
    return request.use == "weather" and not chosen.output and len(chosen.unread) <= 4


def _clock_cautions(hours: Hours, request: Request) -> list[Note]:
    if request.use == "dispatch":
        return []
    advice = (
        f"If its times are not the town's, as UTC is not, set {request.option('file_time_zone')} "
        f"and {request.option('time_zone')}."
    )
    first = hours.start.hour if hours.start else 0
    for name in ("solar_pv", "distributed_solar"):
        if name in hours.shares:
            day = _mean_day(hours.shares[name], first)
            if max(day) > 2 * max(day[hour] for hour in _MIDDAY) or day[0] > max(day) / 2 > min(
                day
            ):
                return [Note(f"The sun is highest at {day.index(max(day)):02}:00. {advice}", True)]
    if hours.load:
        day = _mean_day(hours.load, first)
        peak, trough = day.index(max(day)), day.index(min(day))
        if (
            max(day) > _CLEAR_SWING * min(day)
            and 7 <= trough <= 12
            and (peak > 20 or peak in _SMALL_HOURS)
        ):
            text = f"The load is lowest at {trough:02}:00 and highest at {peak:02}:00."
            return [Note(f"{text} {advice}", is_warning=True)]
    return []


def _mean_day(values: list[float], first_hour: int) -> list[float]:
    by_hour = [values[(hour - first_hour) % 24 :: 24] for hour in range(24)]
    return [sum(each) / len(each) for each in by_hour]
