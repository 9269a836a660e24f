"""What a game on a city records of each finished stage, since another version's town may differ."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Self

from pydantic import Field

from city_sim.core.words import FIFTH_NAMES
from city_sim.files.validation.field_types import Part
from city_sim.planning.stage import StageResult

STAGE_YEARS = 5

ByFifth = Annotated[
    list[float | None], Field(min_length=len(FIFTH_NAMES), max_length=len(FIFTH_NAMES))
]
Points = Annotated[int, Field(ge=0, le=20)]
Stock = Annotated[int, Field(ge=0, le=10**12)]


class _Stocks(Part):
    residents: Stock
    jobs: Stock
    companies: Stock
    homeless: Stock  # households
    treasury_usd: float


class TownOpening(_Stocks):
    """The town on the morning of the first stage."""

    year: int
    unemployment_rate: float | None = None


class TownStage(_Stocks):
    """What a stage was like to live through. Stocks are as at its end, and fifths poorest first."""

    stage: int
    first_year: int
    last_year: int
    unemployment_rate: float | None = None  # the mean
    companies_opened: Stock
    companies_closed: Stock
    carbon_tonnes: float
    carbon_g_per_kwh: float
    lost_load_hours: Stock
    energy_burden: ByFifth  # home energy and petrol
    dark_hours: ByFifth  # of a household with a home, in a mean year


class StageRecord(Part):
    """The part of a stage's result that depends on the town. The moves and seed give the rest."""

    reliability_points: Points
    clean_points: Points
    reliability_pct: float
    clean_share_pct: float
    cost_usd: float
    unserved_mwh: float
    emitting_mwh: float
    spilled_mwh: float
    town: TownStage | None = None

    @classmethod
    def of(cls, result: StageResult, town: TownStage | None) -> Self:
        return cls(town=town, **{n: getattr(result, n) for n in cls.model_fields if n != "town"})

    @property
    def points(self) -> int:
        return self.reliability_points + self.clean_points

    def laid_over(self, result: StageResult) -> StageResult:
        return replace(result, **self.model_dump(exclude={"town"}))


class TownRecord(Part):
    opening: TownOpening | None = None
    stages: Annotated[tuple[StageRecord, ...], Field(max_length=20)] = ()
    # Of a game from before saves held results: how many stages it had played, and its score
    # after them, if the roster of its folder had kept that.
    unrecorded_stages: Points = 0
    kept_score: Annotated[int, Field(ge=-100, le=30_000)] | None = None

    def first(self, stages: int) -> Self:
        """The record of the game as it was after this many stages."""
        changes: dict[str, object] = {"stages": self.stages[:stages]}
        if stages < self.unrecorded_stages:
            changes |= {"unrecorded_stages": stages, "kept_score": None}
        return self.model_copy(update=changes)


def why_some_go_dark_first(dark_hours: Sequence[float | None]) -> str:
    """Nothing, unless the fifths' hours differ as they are shown."""
    hours = {n: round(h, 1) for n, h in zip(FIFTH_NAMES, dark_hours, strict=True) if h is not None}
    if len(set(hours.values())) < 2:
        return ""
    return (
        "When power is short, homes are lit oldest first, whatever their income. The newest, such "
        f"as those on the outskirts, go dark first. The {max(hours, key=hours.__getitem__)} fifth "
        "lost the most hours because of where it lives."
    )


def dark_hours_note(dark_hours: Sequence[float | None], lost_load_hours: int) -> str:
    """What the fifths' hours need beside them, so that they do not seem to deny the town's."""
    most = max((hours for hours in dark_hours if hours is not None), default=0)
    spared = (
        "Homes are lit before shops and industry, so they can keep their power in hours when the "
        "town is short."
    )
    is_spared = most * STAGE_YEARS < lost_load_hours / 2
    return " ".join(filter(None, [spared * is_spared, why_some_go_dark_first(dark_hours)]))
