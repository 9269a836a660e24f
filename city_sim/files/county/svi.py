"""The Social Vulnerability Index's county file, which repeats a few of the ACS's figures."""

from collections.abc import Iterator

from city_sim.files.county.facts import Fact, Measure, Publication, numbers, share
from city_sim.files.county.table import CountyTable


class SviTable(CountyTable):
    marker = "E.TOTPOP"
    area_columns = ("fips",)

    def is_recognised(self) -> bool:
        return self.has("fips", "e_totpop")

    def area_name(self, fips: str) -> str:
        return self.text(self.rows[fips][0], "location")

    def facts(self, fips: str) -> Iterator[Fact]:
        source = Publication("CDC/ATSDR SVI", self.year_in_name(), self.origin, rank=3)
        for row in self.rows[fips]:
            residents = self.number(row, "e_totpop") or None
            found = {
                Measure.RESIDENTS: residents,
                Measure.HOUSEHOLDS: self.number(row, "e_hh") or None,
                Measure.SHARE_UNDER_18: share(self.number(row, "e_age17"), residents),
                Measure.SHARE_65_AND_OVER: share(self.number(row, "e_age65"), residents),
                Measure.UNEMPLOYMENT_RATE: share(self.number(row, "ep_unemp"), 100),
            }
            yield from numbers(source, found)
