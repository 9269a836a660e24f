"""The Bureau of Economic Analysis: jobs by industry (CAEMP25N) and population (CAINC1)."""

import re
from collections.abc import Iterator

from city_sim.core.errors import InputError
from city_sim.files.county.facts import Fact, Measure, Publication, Subtotal, numbers
from city_sim.files.county.industries import FARMS, GOVERNMENT
from city_sim.files.county.table import CountyTable
from city_sim.files.sheets import Line
from city_sim.files.text import folded

_ALL_JOBS, _PAYROLL_JOBS, _PRIVATE_NONFARM, _POPULATION = 10, 20, 90, 2
_PRIVATE = "11 21 22 23 31-33 42 44-45 48-49 51 52 53 54 55 56 61 62 71 72 81"
_PRIVATE_LINES = dict(zip(range(100, 2000, 100), _PRIVATE.split(), strict=True))
_INDUSTRY_LINES = {70: FARMS, **_PRIVATE_LINES, 2000: GOVERNMENT}
_FACTORY_LINE = 500


class BeaTable(CountyTable):
    marker = "GeoFIPS"
    area_columns = ("geofips",)

    def is_recognised(self) -> bool:
        return self.has("geofips", "linecode", "description")

    def area_name(self, fips: str) -> str:
        return self.text(self.rows[fips][0], "geoname").rstrip("* ")

    def facts(self, fips: str) -> Iterator[Fact]:
        lines: dict[int, Line] = {}
        for row in self.rows[fips]:
            code = self.number(row, "linecode")  # a heading has none
            if code and (earlier := lines.setdefault(int(code), row))[1] != row[1]:
                raise self.fault(row, "linecode", f"line {earlier[0]} gives other figures for it")

        def is_about(line: int, words: str) -> bool:
            return line in lines and folded(self.text(lines[line], "description")).startswith(words)

        # BEA's other tables, of earnings and of jobs before 2001, use the same line codes.
        has_jobs = is_about(_ALL_JOBS, "total employment") and is_about(_FACTORY_LINE, "manufact")
        if has_jobs and (missing := _INDUSTRY_LINES.keys() - lines.keys()):
            raise InputError(
                f"{self.origin} has no LineCode {min(missing)} for {fips}. "
                "Download the whole of table CAEMP25N."
            )
        for year in filter(re.compile(r"\d{4}").fullmatch, self.columns):
            if has_jobs:
                yield from self._jobs(lines, year)
            elif is_about(_POPULATION, "population"):
                source = Publication("BEA CAINC1", int(year), self.origin, rank=3)
                residents = self.number(lines[_POPULATION], year) or None
                yield from numbers(source, {Measure.RESIDENTS: residents})

    def _jobs(self, lines: dict[int, Line], year: str) -> Iterator[Fact]:
        jobs = {code: self.number(row, year) for code, row in lines.items()}
        if not (total := jobs[_ALL_JOBS]):
            return
        source = Publication("BEA CAEMP25N", int(year), self.origin)
        shown = [
            (name, n) for code, name in _INDUSTRY_LINES.items() if (n := jobs[code]) is not None
        ]
        subtotals = [Subtotal(total, tuple(_INDUSTRY_LINES.values()))]
        if private := jobs.get(_PRIVATE_NONFARM):
            subtotals.insert(0, Subtotal(private, tuple(_PRIVATE_LINES.values())))
        yield Fact(Measure.JOBS, source, total, tuple(shown), tuple(subtotals))
        yield from numbers(source, {Measure.PAYROLL_JOBS: jobs.get(_PAYROLL_JOBS)})
