"""The form in which a scenario keeps the hours that it read, so that it needs no file.

It is CSV under one line of JSON, which holds the first hour, the unit, the notes, and the choices
that the hours were read with. Stored runs hold it: later versions must go on reading it.
"""

import math
from dataclasses import asdict
from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field, NaiveDatetime, ValidationError

from city_sim.core.errors import InputError
from city_sim.files.hourly.request import Choices, Hours, Note
from city_sim.files.hourly.series.measures import MOST_LOAD_KW

_MARK = "# city_sim hours, format 1: "
_LOAD_COLUMN = "load"


class _Facts(BaseModel):
    choices: Choices
    start: Annotated[NaiveDatetime, Field(ge=datetime(1899, 1, 1), le=datetime(2201, 1, 1))] | None
    kw_per_unit: Annotated[float, Field(gt=0, le=1e6)] | None
    notes: list[Note]


def is_kept(text: str) -> bool:
    return text.startswith(_MARK)


def kept_text(hours: Hours, choices: Choices) -> str:
    facts = _Facts(
        choices=choices,
        start=hours.start,
        kw_per_unit=hours.kw_per_unit,
        notes=list(hours.notes),
    )
    series = {**({} if hours.load is None else {_LOAD_COLUMN: hours.load}), **hours.shares}
    rows = (
        ",".join(f"{value:.12g}" for value in row) for row in zip(*series.values(), strict=True)
    )
    return "\n".join([_MARK + facts.model_dump_json(), ",".join(series), *rows, ""])


def changed_choices(text: str, origin: str, choices: Choices) -> list[str]:
    """Those that differ from what the hours were read with."""
    old = asdict(_facts(text, origin).choices)
    return [name for name, value in asdict(choices).items() if value != old[name]]


def kept_hours(text: str, origin: str) -> Hours:
    facts = _facts(text, origin)
    try:
        _, header, *rows = text.removesuffix("\n").split("\n")
        columns = zip(*([*map(float, row.split(","))] for row in rows), strict=True)
        series = dict(zip(header.split(","), map(list, columns), strict=True))
    except ValueError:
        raise _damaged(origin) from None
    for name, values in series.items():
        most = MOST_LOAD_KW * 1e3 if name == _LOAD_COLUMN else 1
        if len(values) % 24 or not all(math.isfinite(x) and 0 <= x <= most for x in values):
            raise _damaged(origin)
    load = series.pop(_LOAD_COLUMN, None)
    return Hours(facts.start, load, facts.kw_per_unit, series, (*facts.notes,))


def _facts(text: str, origin: str) -> _Facts:
    try:
        return _Facts.model_validate_json(text.partition("\n")[0].removeprefix(_MARK))
    except ValidationError:
        raise _damaged(origin) from None


def _damaged(origin: str) -> InputError:
    return InputError(f"The hours kept from {origin} are damaged. Name the file again.")
