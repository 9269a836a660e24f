"""What some publishers' files do not say about themselves."""

from dataclasses import dataclass

from city_sim.files.hourly.tables.table import TextTable
from city_sim.files.text import folded


@dataclass(frozen=True)
class Convention:
    """A layout, known by its time column together with any one of the other columns."""

    publisher: str
    time_column: str
    other_columns: tuple[str, ...]
    unit: str = ""
    is_utc: bool = True
    marks_ends: bool = True
    has_common_names: bool = False  # which anyone's own file of local times might have too


_CONVENTIONS = (
    Convention("EIA-930", "period", ("respondent", "subba"), unit="MWh"),
    Convention("EIA-930", "utc time", ("local date",), unit="MW"),
    Convention(
        "EIA-930",
        "date_time",
        ("demand (mw)", "raw demand (mw)", "cleaned demand (mw)"),
        has_common_names=True,
    ),
    Convention("ENTSO-E", "datetime", ("totalloadvalue",), unit="MW", marks_ends=False),
    Convention(
        "Green Button",
        "energy consumption time period start",
        ("delivered",),
        unit="kWh",
        is_utc=False,
    ),
)


def convention_of(table: TextTable) -> Convention | None:
    names = set(map(folded, table.header))
    fitting = (
        each
        for each in _CONVENTIONS
        if each.time_column in names and names & set(each.other_columns)
    )
    return next(fitting, None)
