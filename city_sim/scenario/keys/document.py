"""The shape of a whole scenario file, and its defaults."""

import re
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.seeds import LARGEST_SEED
from city_sim.files.hourly.times.zones import checked_zone
from city_sim.files.text import as_truth
from city_sim.scenario.catalogue import default_sections
from city_sim.scenario.keys.climate import ClimateSection
from city_sim.scenario.keys.entries import LONGEST_RUN_MONTHS, WHOLE, Amount, Building, Entry
from city_sim.scenario.keys.events import Day, Duration, Event
from city_sim.scenario.keys.profile import profile_model
from city_sim.scenario.keys.sections import params_model, section_model
from city_sim.scenario.tariffs.tariff import TariffsSection

SCENARIO_FORMAT = 1
MOST_ENTRIES = 5_000
MOST_TRACED = 10_000
MOST_CLASSES = 100
LONGEST_CLASS_NAME = 100
_CLASS_NAME = rf"^\w{{1,{LONGEST_CLASS_NAME}}}$"
MOST_SEEDS_SUPPLIED = 100_000
_Ids = Annotated[
    list[Annotated[int, Field(ge=1, le=LARGEST_SEED), WHOLE]], Field(max_length=MOST_TRACED)
]

_Years = Annotated[int, Field(ge=1, le=LONGEST_RUN_MONTHS // MONTHS_PER_YEAR), WHOLE]

if TYPE_CHECKING:
    CitySection = Entry
    PolicySection = Entry
    ParamsSection = Entry
    ProfileSection = Entry
else:
    CitySection, PolicySection = section_model("city"), section_model("policy")
    ParamsSection = params_model()
    ProfileSection = profile_model()


def _first_of_a_month(day: date) -> date:
    if day.day != 1:
        raise ValueError(f"a run starts on the first of a month, such as {day.replace(day=1)}")
    return day


def _known_format(version: int) -> int:
    if version > SCENARIO_FORMAT:
        raise ValueError(
            f"this is scenario format {version}, and this version of city_sim reads up to "
            f"{SCENARIO_FORMAT}; upgrade city_sim"
        )
    return version


def _known_zone(name: str) -> str:
    checked_zone(name)
    return name


_TimeZone = Annotated[str, Field(max_length=100), AfterValidator(_known_zone)]


class AutomaticSupply(Entry):
    """The plants and towers of `power = "auto"`, by their rating in kWh a day."""

    wind: Amount = 0
    solar: Amount = 0
    nuclear: Amount = 0
    coal: Amount = 0
    north: Amount = 0
    east: Amount = 0
    south: Amount = 0
    west: Amount = 0


_BySeed = Annotated[
    dict[Annotated[str, Field(pattern=r"^(0|[1-9]\d{0,18})$")], AutomaticSupply],
    Field(max_length=MOST_SEEDS_SUPPLIED),
]


class GridSection(Entry):
    resolution: Literal["daily", "hourly"]
    weather: str  # "seeded", "flat", or an hourly file
    weather_csv: str | None = None  # its text or hours, so that a resolved scenario stands alone
    load: str | None = None  # an hourly file, whose days and hours the town's demand follows
    load_csv: str | None = None  # its hours, likewise
    load_column: Annotated[str, Field(min_length=1, max_length=500)] | None = None
    load_unit: Literal["W", "kW", "MW", "GW", "Wh", "kWh", "MWh", "GWh"] | None = None
    load_year: Annotated[int, Field(ge=1900, le=2199), WHOLE] | None = None
    load_spikes: Literal["fill", "keep"] | None = None
    load_level: Literal["town", "file"] = "town"
    time_zone: _TimeZone | None = None  # the town's
    file_time_zone: _TimeZone | None = None  # that in which a file's times are written
    automatic_supply: AutomaticSupply | None = None  # given, in place of being sized
    automatic_supply_by_seed: _BySeed | None = None  # the same, for the seeds that it lists


class UtilitySection(Entry):
    billing: Literal["output", "metered"] = "output"
    rates: Literal["fixed", "cost_recovery"] | None = None  # either gives it books of its own


class TraceSection(Entry):
    """Whom to follow in full. It changes no outcome."""

    households: _Ids
    companies: _Ids
    sample: Annotated[int, Field(ge=0, le=MOST_TRACED), WHOLE]
    cohorts_on: Day | None = None  # households are grouped on its eve; else on the first event's


class Reseed(Entry):
    """From this day on, agents get other draws. The weather stays that of the run's own seed."""

    on: Day
    seed: Annotated[int, Field(ge=0, le=LARGEST_SEED)]


def _a_class_name(name: str) -> str:
    if not re.fullmatch(_CLASS_NAME, name):
        raise ValueError(
            f"give the name of a class alone, in up to {LONGEST_CLASS_NAME} letters, digits and "
            "underscores. Its code comes from --rules or from Python"
        )
    return name


def _a_table_for_each_rule(given: Any) -> Any:
    if not isinstance(given, dict):
        raise ValueError(
            "give each rule a table of its own, headed like [rules.Grant], with its parameters "
            "under it. To switch it off, write enabled = false there"
        )
    return given


def _with_enabled_read(table: dict[str, Any]) -> dict[str, Any]:
    """Other checks ask whether a rule is on before its parameters are read."""
    word = table.get("enabled")
    truth = as_truth(word) if isinstance(word, str) else None
    return table if truth is None else table | {"enabled": truth}


_ClassName = Annotated[
    str, Field(json_schema_extra={"pattern": _CLASS_NAME}), AfterValidator(_a_class_name)
]
_BY_RULE = BeforeValidator(_a_table_for_each_rule)
_RuleTable = Annotated[dict[str, Any], _BY_RULE, AfterValidator(_with_enabled_read)]
_Rules = Annotated[dict[_ClassName, _RuleTable], Field(max_length=MOST_CLASSES), _BY_RULE]


class CodeSection(Entry):
    """The subclasses that a run uses. These are only names: the code is given apart."""

    agent_classes: Annotated[list[_ClassName], Field(max_length=MOST_CLASSES)] | None = None
    city_class: _ClassName | None = None


class Document(Entry):
    format_version: Annotated[int, Field(ge=1), AfterValidator(_known_format)]
    extends: str | None = None
    title: str | None = None
    description: str | None = None
    seed: Annotated[int, Field(ge=0, le=LARGEST_SEED)]
    start: Annotated[Day, AfterValidator(_first_of_a_month)]
    years: _Years | None = None
    months: Duration | None = None
    reseed: Annotated[list[Reseed], Field(max_length=MOST_ENTRIES)] | None = None
    city: CitySection
    profile: ProfileSection | None = None
    grid: GridSection
    climate: ClimateSection | None = None
    utility: UtilitySection | None = None
    tariffs: TariffsSection | None = None
    trace: TraceSection
    rules: _Rules | None = None
    code: CodeSection | None = None
    policy: PolicySection
    params: ParamsSection
    buildings: Annotated[list[Building], Field(max_length=MOST_ENTRIES)]
    events: Annotated[list[Event], Field(max_length=MOST_ENTRIES)]


def default_document() -> dict[str, Any]:
    return {
        "format_version": SCENARIO_FORMAT,
        "seed": 1,
        "start": date(2027, 1, 1),
        "years": 10,
        "grid": {"resolution": "daily", "weather": "seeded"},
        "trace": {"households": [], "companies": [], "sample": 0},
        **default_sections(),
        "buildings": [],
        "events": [],
    }
