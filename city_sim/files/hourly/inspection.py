"""Looks over clean hours for signs that they were not read as meant."""

from city_sim.core.errors import InputError
from city_sim.core.words import counted, listed
from city_sim.files.hourly.request import Hours, Note, Request
from city_sim.files.hourly.series.choosing import Chosen
from city_sim.files.hourly.tables.table import TextTable

_MORNING, _MIDDAY, _NIGHT = range(7, 13), range(10, 15), (21, 22, 23, 0, 1, 2, 3)
_CLEAR_SWING = 1.15


def doubts(table: TextTable, chosen: Chosen, hours: Hours, request: Request) -> list[Note]:
    if hours.load is not None and not any(hours.load) and request.use in ("load", "dispatch"):
        raise InputError(f'{table.origin} has no load: "{chosen.load}" is 0 in every hour.')
    notes = []
    if lines := table.passed_over:
        which = listed([*map(str, lines)], 4)
        notes.append(Note(f"Passed over {counted(len(lines), 'line')} of totals or text: {which}."))
    if chosen.unread and (chosen.shares or not (chosen.notes or request.choices.column)):
        # Beside shares that were read, a column may be one whose name is misspelt.
        text = f"These columns are not used: {listed(chosen.unread, 12)}."
        notes.append(Note(text, is_warning=bool(chosen.shares) or _is_plain(chosen, request)))
    for choice in ("unit", "spikes"):
        if hours.load is None and getattr(request.choices, choice):
            notes.append(Note(f"It has no load, so {request.option(choice)} has no effect.", True))
    if hours.load is not None and _has_unequal_weights(table):
        text = "Its periods have unequal Sub_Weights, but each is used once, as it stands."
        notes.append(Note(text, is_warning=True))
    return notes + _clock_doubts(hours, request)


def _has_unequal_weights(table: TextTable) -> bool:
    return "Sub_Weights" in table.header and len(set(table.column("Sub_Weights")) - {""}) > 1


def _is_plain(chosen: Chosen, request: Request) -> bool:
    """A weather file with a few columns, which its author meant to be read."""
    return request.use == "weather" and not chosen.output and len(chosen.unread) <= 4


def _clock_doubts(hours: Hours, request: Request) -> list[Note]:
    if request.is_of_a_command:
        return []
    advice = (
        f"If its times are not the town's, as UTC is not, set {request.option('file_time_zone')} "
        f"and {request.option('time_zone')}."
    )
    first = hours.start.hour if hours.start else 0
    suns = [
        hours.shares[name] for name in ("solar_pv", "distributed_solar") if name in hours.shares
    ]
    oddities = [_odd_sun(_mean_day(sun, first)) for sun in suns]
    oddities += [_odd_load(_mean_day(hours.load, first))] if hours.load else []
    return [Note(f"{oddity} {advice}", is_warning=True) for oddity in oddities if oddity][:1]


def _odd_sun(day: list[float]) -> str | None:
    peak = day.index(max(day))
    is_odd = day[peak] > _CLEAR_SWING * max(day[hour] for hour in _MIDDAY)
    return f"The sun is highest at {peak:02}:00." if is_odd else None


def _odd_load(day: list[float]) -> str | None:
    peak, trough = day.index(max(day)), day.index(min(day))
    if day[peak] > _CLEAR_SWING * day[trough] and trough in _MORNING and peak in _NIGHT:
        return f"The load is lowest at {trough:02}:00 and highest at {peak:02}:00."
    return None


def _mean_day(values: list[float], first_hour: int) -> list[float]:
    by_hour = [values[(hour - first_hour) % 24 :: 24] for hour in range(24)]
    return [sum(each) / len(each) for each in by_hour]
