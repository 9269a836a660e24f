"""What some publishers' files do not say about themselves."""

from dataclasses import dataclass

from city_sim.files.hourly.tables.table import Table
from city_sim.files.text import folded


@dataclass(frozen=True)
class Convention:
    """A layout whose times are in UTC and mark each hour's end.

    It is known by its time column together with any one of the other columns.
    """

    publisher: str
    time_column: str
    other_columns: tuple[str, ...]
    unit: str = ""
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
)


def convention_of(table: Table) -> Convention | None:
    names = set(map(folded, table.header))
    fitting = (
        each
        for each in _CONVENTIONS
        if each.time_column in names and names & set(each.other_columns)
    )
    return next(fitting, None)
