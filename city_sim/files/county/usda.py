"""The USDA Economic Research Service's county unemployment and median income."""

import re
from collections.abc import Iterator

from city_sim.files.county.facts import Fact, Measure, Publication
from city_sim.files.county.table import CountyTable
from city_sim.files.text import as_choice

_MEASURES = {
    "civilian_labor_force": Measure.LABOUR_FORCE,
    "employed": Measure.EMPLOYED,
    "unemployment_rate": Measure.UNEMPLOYMENT_RATE,
    "median_household_income": Measure.MEDIAN_INCOME,
}
_ATTRIBUTE = re.compile(rf"({'|'.join(_MEASURES)})_(\d{{4}})")


class UsdaTable(CountyTable):
    """The workbook has a column for each figure and year, and the CSV a row for each."""

    marker = "FIPS.Code|FIPStxt"
    area_columns = ("fips_code", "fipstxt")

    def is_recognised(self) -> bool:
        has_figures = self.has("attribute", "value") or any(map(_ATTRIBUTE.fullmatch, self.columns))
        return bool(self.first_of(*self.area_columns)) and has_figures

    def area_name(self, fips: str) -> str:
        return self.text(self.rows[fips][0], "area_name")

    def facts(self, fips: str) -> Iterator[Fact]:
        for row in self.rows[fips]:
            for column in self.columns:
                name = as_choice(self.text(row, "attribute")) if column == "value" else column
                found = _ATTRIBUTE.fullmatch(name)
                if not found or (figure := self.number(row, column)) is None:
                    continue
                measure, year = _MEASURES[found[1]], int(found[2])
                if measure is Measure.MEDIAN_INCOME:
                    source = Publication("Census SAIPE via USDA ERS", year, self.origin, rank=3)
                else:
                    source = Publication("BLS LAUS via USDA ERS", year, self.origin)
                is_percent = measure is Measure.UNEMPLOYMENT_RATE
                yield Fact(measure, source, figure / 100 if is_percent else figure)
