"""What a download says about one area, in the same form whoever published it."""

from dataclasses import dataclass
from enum import Enum

NATION = "00000"


class Measure(Enum):
    """Each value is what a sentence calls it."""

    RESIDENTS = "residents"
    HOUSEHOLDS = "households"
    SHARE_UNDER_18 = "children"
    SHARE_65_AND_OVER = "residents of 65 and over"
    MEDIAN_INCOME = "median income"
    INCOME_BANDS = "income bands"  # households, by each band's least dollars a year
    UNEMPLOYMENT_RATE = "unemployment"
    LABOUR_FORCE = "labour force"
    EMPLOYED = "employed residents"
    JOBS = "jobs by sector"  # by industry, without those that are suppressed
    RESIDENTS_JOBS = "residents' jobs by sector"  # likewise, but wherever they work
    PAYROLL_JOBS = "wage and salary jobs"
    WAGES = "wages"  # dollars a year, by sector
    ESTABLISHMENTS = "establishments"  # by sector
    RENT = "rent"
    OWNER_SHARE = "tenure"
    DEGREE_SHARE = "degrees"
    HOME_TYPES = "home types"
    HEATING_FUEL = "heating fuel"


@dataclass(frozen=True)
class Publication:
    dataset: str
    year: int | None  # None where neither the file nor its name gives one
    file: str
    rank: int = 0  # of two sources for one year, the lower is the better
    quarter: str = ""

    def __str__(self) -> str:
        return f"{self.dataset}, {self.year or 'year unknown'}"


@dataclass(frozen=True)
class Subtotal:
    """Jobs that are published for a group of industries, some of which may be suppressed."""

    jobs: float
    industries: tuple[str, ...]


@dataclass(frozen=True)
class Fact:
    """One number, or one for each part of a whole."""

    measure: Measure
    source: Publication
    number: float = 0.0
    parts: tuple[tuple[str, float], ...] = ()
    subtotals: tuple[Subtotal, ...] = ()  # narrowest first


def state_of(fips: str) -> str:
    return f"{fips[:2]}000"


def numbers(source: Publication, found: dict[Measure, float | None]) -> list[Fact]:
    return [Fact(measure, source, value) for measure, value in found.items() if value is not None]


def share(part: float | None, whole: float | None) -> float | None:
    return None if part is None or not whole else part / whole
