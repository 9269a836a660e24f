"""The Quarterly Census of Employment and Wages: jobs, pay and establishments by industry."""

from collections.abc import Iterator
from typing import NamedTuple

from city_sim.files.county.facts import Fact, Measure, Publication, Subtotal
from city_sim.files.county.industries import GOVERNMENT, SECTOR_OF, by_sector
from city_sim.files.county.table import CountyTable
from city_sim.files.sheets import Line

_ALL_OWNERS, _GOVERNMENTS, _PRIVATE = "0", ("1", "2", "3"), "5"
_ALL_INDUSTRIES, _UNCLASSIFIED = "10", "99"
_SUPERSECTORS = {
    "1011": ("11", "21"),
    "1012": ("23",),
    "1013": ("31-33",),
    "1021": ("22", "42", "44-45", "48-49"),
    "1022": ("51",),
    "1023": ("52", "53"),
    "1024": ("54", "55", "56"),
    "1025": ("61", "62"),
    "1026": ("71", "72"),
    "1027": ("81",),
}
_INDUSTRIES = tuple(industry for group in _SUPERSECTORS.values() for industry in group)
_CODES_READ = {_ALL_INDUSTRIES, _UNCLASSIFIED, *_SUPERSECTORS, *_INDUSTRIES}
_MONTHS = ("month1_emplvl", "month2_emplvl", "month3_emplvl")
_ESTABLISHMENTS = (
    "annual_avg_estabs",
    "annual_avg_estabs_count",
    "qtrly_estabs",
    "qtrly_estabs_count",
)


class _Cell(NamedTuple):
    establishments: float = 0
    jobs: float = 0
    wages_usd_year: float = 0
    is_shown: bool = False


_Cells = dict[tuple[str, str], _Cell]  # by owner and industry


class QcewTable(CountyTable):
    marker = "area.fips"
    area_columns = ("area_fips",)

    def is_recognised(self) -> bool:
        return self.has("area_fips", "own_code", "industry_code", "year") and (
            self.has("annual_avg_emplvl") or self.has(*_MONTHS, "qtr")
        )

    def area_name(self, fips: str) -> str:
        return self.text(self.rows[fips][0], "area_title")

    def facts(self, fips: str) -> Iterator[Fact]:
        periods: dict[tuple[int, str], _Cells] = {}
        for row in self.rows[fips]:
            industry = self._code(row, "industry_code")
            if industry not in _CODES_READ or self.number(row, "size_code"):
                continue
            if not (year := self.number(row, "year")):
                raise self.fault(row, "year", "it is missing")
            quarter = "" if self.has("annual_avg_emplvl") else self._code(row, "qtr")
            cells, cell = periods.setdefault((int(year), quarter), {}), self._cell(row)
            if cells.setdefault((self._code(row, "own_code"), industry), cell) != cell:
                raise self.fault(row, "industry_code", "an earlier line gives other figures for it")
        for (year, quarter), cells in periods.items():
            source = Publication("BLS QCEW", year, self.origin, 2 if quarter else 1, quarter)
            yield from _facts(cells, source)

    def _code(self, row: Line, column: str) -> str:
        return self.text(row, column).removesuffix(".0")

    def _cell(self, row: Line) -> _Cell:
        if self.has("annual_avg_emplvl"):
            jobs = [self.number(row, "annual_avg_emplvl")]
            wages = self.number(row, "total_annual_wages") or 0
        else:
            jobs = [self.number(row, month) for month in _MONTHS]
            wages = 4 * (self.number(row, "total_qtrly_wages") or 0)
        is_shown = None not in jobs and self.text(row, "disclosure_code").upper() != "N"
        establishments = self.number(row, self.first_of(*_ESTABLISHMENTS)) or 0
        return _Cell(establishments, sum(filter(None, jobs)) / len(jobs), wages, is_shown)


def _facts(cells: _Cells, source: Publication) -> Iterator[Fact]:
    total = cells.get((_ALL_OWNERS, _ALL_INDUSTRIES), _Cell())
    private = {code: cell for (owner, code), cell in cells.items() if owner == _PRIVATE}
    industries = {code: private[code] for code in _INDUSTRIES if code in private}
    if not (total.jobs and industries):
        return
    public = [cells[key] for owner in _GOVERNMENTS if (key := (owner, _ALL_INDUSTRIES)) in cells]
    industries[GOVERNMENT] = _Cell(
        sum(each.establishments for each in public),
        sum(each.jobs for each in public),
        sum(each.wages_usd_year for each in public),
        bool(public) and all(each.is_shown for each in public),
    )
    shown = {code: cell.jobs for code, cell in industries.items() if cell.is_shown}
    if source.year and source.year > 2000:  # earlier files leave suppressed rows out altogether
        shown |= {code: 0.0 for code in _INDUSTRIES if code not in industries}
    unclassified = private.get(_UNCLASSIFIED, _Cell()).jobs
    subtotals = [
        Subtotal(private[code].jobs - (unclassified if group is _INDUSTRIES else 0), group)
        for code, group in (*_SUPERSECTORS.items(), (_ALL_INDUSTRIES, _INDUSTRIES))
        if private.get(code, _Cell()).is_shown
    ]
    subtotals.append(Subtotal(total.jobs - unclassified, (*_INDUSTRIES, GOVERNMENT)))
    yield Fact(Measure.JOBS, source, total.jobs, tuple(shown.items()), tuple(subtotals))
    yield Fact(Measure.PAYROLL_JOBS, source, total.jobs)
    if wages := _wages(industries, private):
        yield Fact(Measure.WAGES, source, parts=tuple(wages.items()))
    counts = by_sector({code: cell.establishments for code, cell in industries.items()})
    if any(counts.values()):
        yield Fact(Measure.ESTABLISHMENTS, source, parts=tuple(counts.items()))


def _wages(industries: dict[str, _Cell], private: dict[str, _Cell]) -> dict[str, float]:
    """Mean pay in each sector's published industries, or a supersector that lies within it."""
    cells = dict(industries)
    for code, group in _SUPERSECTORS.items():
        if len({SECTOR_OF[each] for each in group}) == 1 and private.get(code, _Cell()).is_shown:
            cells |= dict.fromkeys(group, _Cell()) | {group[0]: private[code]}
    paid = {code: cell for code, cell in cells.items() if cell.is_shown and cell.jobs}
    jobs = by_sector({code: cell.jobs for code, cell in paid.items()})
    wages = by_sector({code: cell.wages_usd_year for code, cell in paid.items()})
    return {sector: wages[sector] / jobs[sector] for sector in jobs if wages[sector]}
