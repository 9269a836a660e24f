"""Chooses among the files' figures for one county, and notes what a user should know of it."""

from dataclasses import dataclass

from city_sim.files.county.downloads import Downloads
from city_sim.files.county.facts import Fact, Measure, Publication
from city_sim.setup.county.areas import codes_of, stand_in
from city_sim.setup.county.dollars import MODEL_YEAR

# The official unemployment rate, and BEA's jobs with their farmers and proprietors, are preferred
# to another source's unless that is this many years nearer.
_HEAD_START_YEARS = {Measure.UNEMPLOYMENT_RATE: 3, Measure.JOBS: 3}
_QUARTER_HANDICAP_YEARS = 1


def year_of(source: Publication) -> int:
    """A file that names no year is taken for a recent one, as most downloads are."""
    return source.year or MODEL_YEAR


@dataclass(frozen=True)
class Choice:
    """One fact, or one for each quarter of a year."""

    facts: tuple[Fact, ...]
    borrowed_from: str = ""  # the name of the area, where it is not the county itself

    @property
    def source(self) -> Publication:
        return self.facts[0].source

    @property
    def year(self) -> int:
        return year_of(self.source)

    @property
    def number(self) -> float:
        return sum(fact.number for fact in self.facts) / len(self.facts)

    @property
    def parts(self) -> dict[str, float]:
        return mean_of([dict(fact.parts) for fact in self.facts])

    def __str__(self) -> str:
        quarters = "".join(f" Q{fact.source.quarter}" for fact in self.facts if self.source.quarter)
        return f"{self.source}{quarters}" + (self.borrowed_from and f", for {self.borrowed_from}")


def mean_of(tables: list[dict[str, float]]) -> dict[str, float]:
    """Each part's mean over the tables that have it."""
    found: dict[str, list[float]] = {}
    for table in tables:
        for part, figure in table.items():
            found.setdefault(part, []).append(figure)
    return {part: sum(figures) / len(figures) for part, figures in found.items()}


class Evidence:
    def __init__(self, downloads: Downloads, fips: str, year: int | None) -> None:
        self.downloads, self.fips = downloads, fips
        self.own = [fact for code in codes_of(fips) for fact in downloads.facts(code)]
        self.year = year or max((year_of(fact.source) for fact in self.own), default=MODEL_YEAR)
        self.warnings: list[str] = []
        self.sources_used: dict[Publication, None] = {}

    def best(self, measure: Measure, near: int | None = None, within: int = 1_000) -> Choice | None:
        """The county's own figure for the nearest year, if one is `within` that many years."""
        return self._choose(self.own, measure, near or self.year, within)

    def best_or_borrowed(self, measure: Measure) -> Choice | None:
        """For a rate or a mix, which an overlapping area's may stand in for."""
        other = stand_in(self.fips)
        return self.best(measure) or (self.of_area(other, measure, self.year) if other else None)

    def of_area(self, fips: str, measure: Measure, near: int) -> Choice | None:
        found = self._choose(self.downloads.facts(fips), measure, near, within=1_000)
        return found and Choice(found.facts, self.downloads.area_name(fips) or f"area {fips}")

    def _choose(self, facts: list[Fact], measure: Measure, near: int, within: int) -> Choice | None:
        def merit(fact: Fact) -> tuple[int, int, bool, int]:
            source, year = fact.source, year_of(fact.source)
            behind = _HEAD_START_YEARS.get(measure, 0) * bool(source.rank)
            behind += _QUARTER_HANDICAP_YEARS * bool(source.quarter)
            return abs(year - near) + behind, source.rank, source.year is None, -year

        rivals = [
            fact
            for fact in facts
            if fact.measure is measure and abs(year_of(fact.source) - near) <= within
        ]
        if not rivals:
            return None
        best, by_quarter = min(rivals, key=merit), dict[str, Fact]()
        for fact in rivals:
            if fact.source.dataset == best.source.dataset and merit(fact) == merit(best):
                first = by_quarter.setdefault(fact.source.quarter, fact)
                self.sources_used[first.source] = None
                if (first.number, first.parts) != (fact.number, fact.parts):
                    self._disagree(first.source, fact.source, measure)
        return Choice(tuple(by_quarter[quarter] for quarter in sorted(by_quarter)))

    def _disagree(self, first: Publication, second: Publication, measure: Measure) -> None:
        files = f"Two rows of {first.file}"
        if first.file != second.file:
            files = f"{first.file} and {second.file}"
        self.warnings.append(f"{files} disagree on {measure.value} ({first}). The first is used.")
