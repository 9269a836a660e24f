"""A board: what players see, and the game master's hidden settings."""

import re
from typing import Annotated, Any, Literal, NamedTuple, Self
from unicodedata import normalize

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from city_sim.files.validation.field_types import FROM_TEXT, Number, Part, read_number

BOARD_FORMAT = 1
MOST_GW_PER_TOKEN = 1e4

ActionName = Literal["innovation", "demonstration", "benefits", "resilience"]


class ShapingAction(NamedTuple):
    title: str
    effect: str  # a sentence's end, after the title


ACTIONS = {
    "innovation": ShapingAction(
        "Accelerated Innovation", "makes what you build get cheaper faster"
    ),
    "demonstration": ShapingAction(
        "Demonstration Program", "unlocks clean firm power from the next stage"
    ),
    "benefits": ShapingAction("Benefits Sharing", "halves each token's risk of backlash"),
    "resilience": ShapingAction(
        "Climate Resilience", "halves each resource's risk of an outage in a disaster"
    ),
}


def as_name(text: Any) -> Any:
    """Text as a name is stored and compared: lower case, with underscores between words."""
    if not isinstance(text, str):
        return text
    return "_".join(re.split(r"[\s_-]+", normalize("NFKC", text).strip().casefold()))


def _percentage(given: Any) -> Any:
    return read_number(given.strip().removesuffix("%") if isinstance(given, str) else given)


def _risk(text: Any) -> Any:
    return "medium" if as_name(text) == "moderate" else as_name(text)


def _one_line(text: str) -> str:
    line = normalize("NFC", " ".join(text.split()))
    if not re.sub("[\u200c\u200d]", "", line).isprintable():  # joiners belong to emoji and Persian
        raise ValueError("it holds a control character")
    return line


def _a_name(text: str) -> str:
    if not re.fullmatch(r"[^\W\d]\w{0,59}", text):
        raise ValueError("a name is up to 60 letters, digits and underscores, a letter first")
    return text


def _falling(thresholds: tuple[float, ...]) -> tuple[float, ...]:
    if list(thresholds) != sorted(thresholds, reverse=True):
        raise ValueError("thresholds go from the highest down")
    if 0 < thresholds[0] <= 1:
        raise ValueError("thresholds are percentages: write 60 for 60%")
    return thresholds


BacklashRisk = Annotated[Literal["none", "low", "medium", "high"], BeforeValidator(_risk)]
Name = Annotated[str, BeforeValidator(as_name), AfterValidator(_a_name)]
Text = Annotated[str, Field(max_length=1_000), AfterValidator(_one_line)]
Share = Annotated[float, Field(ge=0, le=1), FROM_TEXT]
Rate = Annotated[float, Field(ge=0, le=0.5), FROM_TEXT]
Count = Annotated[int, Field(ge=0, le=100), FROM_TEXT]
_Weeks = Annotated[int, Field(ge=1, le=52), FROM_TEXT]
CalendarYear = Annotated[int, Field(ge=1900, le=2999), FROM_TEXT]
StartGw = Annotated[float, Field(ge=0, le=1e5), FROM_TEXT]
GwPerToken = Annotated[float, Field(ge=0, le=MOST_GW_PER_TOKEN), FROM_TEXT]
Thresholds = Annotated[
    tuple[Annotated[float, Field(ge=0, le=100), BeforeValidator(_percentage)], ...],
    Field(min_length=1, max_length=20),
    AfterValidator(_falling),
]


class Stage(Part):
    year: CalendarYear
    build_tokens: Count
    peak_gw: Annotated[float, Field(ge=1e-6, le=1e5), FROM_TEXT]  # not used with outside data
    clean_pct: Thresholds


class TechnologyChanges(Part):
    """Changes to how a resource runs. The fields are those of `Resource`, which checks them."""

    cost_usd_per_mwh: Number | None = None
    minimum_share: Number | None = None
    ramp_up: Number | None = None
    ramp_down: Number | None = None
    emitting: bool | None = None
    storage_hours: Number | None = None
    charge_efficiency: Number | None = None
    discharge_efficiency: Number | None = None


class Card(Part):
    """A resource as the board offers it."""

    name: Name
    label: Text = ""
    note: Text = ""
    like: Name | None = None  # the resource in the data that it runs as, if not its namesake
    existing: bool = False
    start_gw: StartGw = 0.0
    gw_per_token: GwPerToken
    backlash: BacklashRisk = "none"
    needs_demonstration: bool = False
    relicensing_stage: Count = 0  # in which a token maintains half as much, rounded up
    technology: TechnologyChanges = TechnologyChanges()

    @property
    def title(self) -> str:
        return self.label or self.name


class Rules(Part):
    budget_tokens: Count = 5
    shaping_tokens: Count = 2
    build_per_budget: Annotated[int, Field(ge=1, le=10), FROM_TEXT] = 2
    points_per_budget: Count = 3
    reliability_pct: Thresholds = (99.9, 99.5, 99.0, 98.0, 97.0)
    clean_penalty_usd_per_mwh: Annotated[float, Field(ge=0), FROM_TEXT] = 200.0
    weather_seed: Annotated[int, Field(ge=0, lt=2**32), FROM_TEXT] = 1
    # The rules of Path to Zero's program, all off unless a board asks.
    whole_gw_per_token: bool = False
    build_sold_per_budget: Count = 0
    selling_stops_at_budget: Count = 10
    final_backlash_points: Count = 0


class BacklashChances(Part):
    none: Share = 0.0
    low: Share = 0.10
    medium: Share = 0.17
    high: Share = 0.25


class Hidden(Part):
    demand_deviation: Rate = 0.05
    disaster_chance: tuple[Share, ...] = (0.15, 0.30, 0.45, 0.60, 0.75)
    disaster_weeks: _Weeks = 4
    disaster_starts: tuple[_Weeks, _Weeks] = (1, 52)
    outage_chance: Share = 0.66
    outage_share: Share = 0.5
    learning_rate: Rate = 0.02
    learning_floor: Rate = 0.01
    innovation_multiplier: Annotated[float, Field(ge=1, le=10), FROM_TEXT] = 2.0
    backlash_chance: BacklashChances = BacklashChances()


class Start(Part):
    """For a board that opens part of the way through a game."""

    stage: Annotated[int, Field(ge=1), FROM_TEXT] = 1
    points: Annotated[int, Field(ge=0, le=10_000), FROM_TEXT] = 0
    actions: tuple[Annotated[ActionName, BeforeValidator(as_name)], ...] = ()
    blocked: tuple[Name, ...] = ()


class Board(Part):
    format_version: int = BOARD_FORMAT
    name: Text
    description: Text = ""
    rules: Rules = Rules()
    stages: Annotated[tuple[Stage, ...], Field(min_length=1, max_length=20)]
    resources: Annotated[tuple[Card, ...], Field(min_length=1, max_length=30)]
    start: Start = Start()
    hidden: Annotated[Hidden, Field(repr=False)] = Hidden()

    @property
    def names(self) -> list[str]:
        return [card.name for card in self.resources]

    @property
    def titles(self) -> dict[str, str]:
        return {card.name: card.title for card in self.resources}

    def is_last(self, stage: int) -> bool:
        """Of a stage counted from 0."""
        return stage == len(self.stages) - 1

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        names, stages, rules, hidden = self.names, len(self.stages), self.rules, self.hidden
        faults = {
            "two resources have the same name": len(set(names)) < len(names),
            f"there are {stages} stages, and fewer disaster chances: give one for each": (
                len(hidden.disaster_chance) < stages
            ),
            "hidden.disaster_starts is the first week and then the last": (
                hidden.disaster_starts[0] > hidden.disaster_starts[1]
            ),
            "Build tokens would sell for more than they cost": (
                0 < rules.build_sold_per_budget < rules.build_per_budget
            ),
            f"the game starts after the last of its {stages} stages": self.start.stage > stages,
            "start.blocked names a resource that is not on the board": (
                not set(self.start.blocked) <= set(names)
            ),
        }
        if fault := next((words for words, found in faults.items() if found), None):
            raise ValueError(fault)
        return self
