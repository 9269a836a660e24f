"""What some publishers' files do not say about themselves."""

from dataclasses import dataclass

from city_sim.files.hourly.table import Table
from city_sim.files.text import folded


@dataclass(frozen=True)
class Convention:
    """A layout whose times are in UTC and mark each hour's end.

    It is known by its time column with any one of the other columns.
    """

    publisher: str
    time_column: str
    other_columns: tuple[str, ...]
    unit: str | None = None


_CONVENTIONS = (
    Convention("EIA-930", "period", ("respondent", "subba"), unit="MWh"),
    Convention("EIA-930", "utc time", ("ba", "region"), unit="MW"),
    Convention("EIA-930", "date_time", ("demand (mw)", "raw demand (mw)", "cleaned demand (mw)")),
)


def convention_of(table: Table) -> Convention | None:
    names = set(map(folded, table.header))
    return next(
        (
            each
            for each in _CONVENTIONS
            if each.time_column in names and names & set(each.other_columns)
        ),
        None,
    )
