"""The American Community Survey's tables. Columns move between years, so labels find them."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

from city_sim.core.errors import InputError
from city_sim.files.county.facts import NATION, Fact, Measure, Publication, Subtotal, numbers, share
from city_sim.files.county.industries import FARMS, GOVERNMENT
from city_sim.files.county.table import CountyTable
from city_sim.files.sheets import Line
from city_sim.files.text import folded

_ESTIMATE = re.compile(r"([a-z]+\d+)_(c01_)?\d+e")  # of a subject table, only its first column
_AREA = re.compile(r"0(?:50\d{4}US(\d{5})|40\d{4}US(\d\d)|10\d{4}US)", re.I)
_PRODUCT = re.compile(r"ACS[A-Z]{2}([135])Y(20\d\d)", re.I)
_DOLLAR_YEAR = re.compile(r"in (20\d\d) inflation")
_BAND = re.compile(r"less than \$[\d,]+|\$([\d,]+) (to \$[\d,]+|or more)")

# The starts of the labels that make up each part.
_HOME_TYPES = {
    "detached": ("1-unit, detached", "1, detached"),
    "attached": ("1-unit, attached", "1, attached"),
    "small_block": ("2 units", "2$", "3 or 4"),
    "large_block": ("5 to 9", "10 to 19", "20 or more", "20 to 49", "50 or more"),
    "mobile": ("mobile home", "boat"),
}
_FUELS = {
    "gas": ("utility gas",),
    "propane": ("bottled",),
    "electricity": ("electricity",),
    "oil": ("fuel oil",),
    "other": ("wood", "coal", "solar", "other fuel", "no fuel"),
}
_DEGREES = ("bachelor's degree$", "master's", "professional school", "doctorate")
_INDUSTRY_GROUPS = {
    "agriculture": (FARMS, "11", "21"),
    "construction": ("23",),
    "manufacturing": ("31-33",),
    "wholesale": ("42",),
    "retail": ("44-45",),
    "transportation and": ("48-49", "22"),
    "information": ("51",),
    "finance": ("52", "53"),
    "professional": ("54", "55", "56"),
    "educational": ("61", "62"),
    "arts": ("71", "72"),
    "other services": ("81",),
    "public administration": (GOVERNMENT,),
}


class AcsTable(CountyTable):
    marker = "GEO.ID"
    area_columns = ("geo_id",)
    labels: dict[str, list[str]]  # each estimate's column, and its label from heading to item

    def is_recognised(self) -> bool:
        return self.has("geo_id") and any(map(_ESTIMATE.fullmatch, self.columns))

    def fips_in(self, cell: str) -> str | None:
        found = _AREA.fullmatch(cell)
        return found and (found[1] or (f"{found[2]}000" if found[2] else NATION))

    def area_name(self, fips: str) -> str:
        return self.text(self.rows[fips][0], "name")

    def keep(self, lines: Iterable[Line], areas: Collection[str] | None) -> None:
        lines = iter(lines)
        top = list(islice(lines, 1))
        if not (top and any("!!" in cell for cell in top[0][1])):
            raise InputError(
                f"{self.origin} lacks the second header row, whose labels say what each column "
                "holds. Download the table as a ZIP from data.census.gov."
            )
        self.labels = {
            column: [folded(part).rstrip(":") for part in self.text(top[0], column).split("!!")]
            for column in sorted(filter(_ESTIMATE.fullmatch, self.columns))
        }
        super().keep(chain(top, lines), areas)

    def facts(self, fips: str) -> Iterator[Fact]:
        for row in self.rows[fips]:
            for table, source in self._sources.items():
                yield from _READERS[table](_Row(self, row, table, source))

    @cached_property
    def _sources(self) -> dict[str, Publication]:
        """Only a table of dollars names its year. For the rest, the file's name must."""
        product = _PRODUCT.search(self.file_name)
        labelled = _DOLLAR_YEAR.search(" ".join(chain.from_iterable(self.labels.values())))
        year = int(labelled[1]) if labelled else int(product[2]) if product else self.year_in_name()
        span = f" {product[1]}-year" if product else ""
        tables = {column.partition("_")[0] for column in self.labels} & _READERS.keys()
        # One year's sample is small. A label that does not start with "Estimate" is from before
        # 2017, which is all that tells two files of no known year apart.
        is_old = any(label[0] != "estimate" for label in self.labels.values())
        rank = 4 if span == " 1-year" or is_old else 1
        return {
            table: Publication(
                f"ACS{span} {table.upper()}", year, self.origin, rank + (table[0] != "b")
            )
            for table in sorted(tables)
        }


@dataclass(frozen=True)
class _Row:
    file: AcsTable
    line: Line
    table: str
    source: Publication

    def items(self, under: str = "") -> Iterator[tuple[str, str]]:
        """The table's columns under a heading, each with the last part of its label."""
        for column, label in self.file.labels.items():
            if column.startswith(f"{self.table}_") and (not under or under in label):
                yield column, label[-1]

    def find(self, item: str, under: str = "") -> float | None:
        """The first estimate whose item starts with this pattern."""
        column = next((column for column, last in self.items(under) if re.match(item, last)), "")
        return self.file.number(self.line, column)

    def total(self, items: Iterable[str], under: str = "") -> float | None:
        found = [figure for item in items if (figure := self.find(item, under)) is not None]
        return sum(found) if found else None

    def numbers(self, found: dict[Measure, float | None]) -> list[Fact]:
        return numbers(self.source, found)

    def parts(self, measure: Measure, found: dict[str, float | None]) -> list[Fact]:
        """Nothing, unless every part is published."""
        parts = tuple((name, figure) for name, figure in found.items() if figure is not None)
        is_whole = len(parts) == len(found) and any(found.values())
        return [Fact(measure, self.source, parts=parts)] if is_whole else []


def _population(row: _Row) -> list[Fact]:
    residents = row.find("total( population)?$")
    adults = share(row.find("18 years and over"), residents)
    return row.numbers(
        {
            Measure.RESIDENTS: residents or None,
            Measure.SHARE_UNDER_18: None if adults is None else 1 - adults,
            Measure.SHARE_65_AND_OVER: share(row.find("65 years and over"), residents),
        }
    )


def _income(row: _Row) -> list[Fact]:
    bands: dict[str, float | None] = {}
    for column, item in row.items():
        if found := _BAND.fullmatch(item):
            least = (found[1] or "0").replace(",", "")
            bands.setdefault(least, row.file.number(row.line, column))  # families' bands follow
    found_numbers = {
        Measure.HOUSEHOLDS: row.find("total( households)?$") or None,
        Measure.MEDIAN_INCOME: row.find("median (household )?income") or None,
    }
    return row.numbers(found_numbers) + row.parts(Measure.INCOME_BANDS, bands)


def _labour_force(row: _Row) -> list[Fact]:
    civilians = row.find("civilian labor force")
    return row.numbers(
        {
            Measure.LABOUR_FORCE: civilians,
            Measure.EMPLOYED: row.find("employed"),
            Measure.UNEMPLOYMENT_RATE: share(row.find("unemployed"), civilians),
        }
    )


def _economy(row: _Row) -> list[Fact]:
    facts = _labour_force(row) + _income(row)
    found = {group: row.find(item, "industry") for item, group in _INDUSTRY_GROUPS.items()}
    if None not in found.values() and any(found.values()):
        groups = tuple(Subtotal(jobs or 0, group) for group, jobs in found.items())
        alone = tuple((each.industries[0], each.jobs) for each in groups if not each.industries[1:])
        facts.append(Fact(Measure.RESIDENTS_JOBS, row.source, 0, alone, groups))
    return facts


def _tenure(row: _Row) -> list[Fact]:
    owners, renters = row.find("owner.occupied$"), row.find("renter.occupied$")
    if owners is None or renters is None or not owners + renters:
        return []
    households = owners + renters
    return row.numbers({Measure.HOUSEHOLDS: households, Measure.OWNER_SHARE: owners / households})


def _home_types(row: _Row, under: str = "") -> list[Fact]:
    homes = {kind: row.total(items, under) for kind, items in _HOME_TYPES.items()}
    return row.parts(Measure.HOME_TYPES, homes)


def _heating(row: _Row, under: str = "") -> list[Fact]:
    homes = {fuel: row.total(items, under) for fuel, items in _FUELS.items()}
    return row.parts(Measure.HEATING_FUEL, homes)


def _rent(row: _Row, under: str = "") -> list[Fact]:
    return row.numbers({Measure.RENT: row.find("median", under) or None})


def _housing(row: _Row) -> list[Fact]:
    homes = _home_types(row, "units in structure") + _heating(row, "house heating fuel")
    return _tenure(row) + homes + _rent(row, "gross rent")


def _degrees(row: _Row) -> list[Fact]:
    return row.numbers({Measure.DEGREE_SHARE: share(row.total(_DEGREES), row.find("total"))})


_READERS: dict[str, Callable[[_Row], list[Fact]]] = {
    "b01003": _population,
    "dp05": _population,
    "s1901": _income,
    "b19013": _income,
    "b23025": _labour_force,
    "dp03": _economy,
    "b25003": _tenure,
    "b25024": _home_types,
    "b25040": _heating,
    "b25064": _rent,
    "dp04": _housing,
    "b15003": _degrees,
}
