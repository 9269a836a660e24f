"""The keys of a study file, and what each takes. `Name` is the choice of metrics or series."""

from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, Field, StrictBool, WrapValidator

from city_sim.core.seeds import LARGEST_SEED
from city_sim.files.validation.field_types import FROM_TEXT, Part, read_number
from city_sim.scenario.keys.entries import LONGEST_RUN_MONTHS
from city_sim.studies.runs.runner import MOST_RUNS
from city_sim.studies.statistics.sensitivity import LARGEST_SAMPLER_SEED

Name = TypeVar("Name", bound=str)

STUDY_FILE_FORMAT = 1
_MOST_TRIALS = 10_000
_HUGE = 1e100  # its square is still a float


def _text(text: str) -> str:
    if "\0" in text:
        raise ValueError("it holds a control character")
    return text.strip()


def _amount(given: Any, check: Any) -> Any:
    """A whole number stays one, since it may be set as a scenario's value."""
    number = read_number(given)
    if abs(check(number)) >= _HUGE:
        raise ValueError("it is too large")
    return number


def _each_once(seeds: int | list[int]) -> int | list[int]:
    if isinstance(seeds, list) and (not seeds or len(set(seeds)) < len(seeds)):
        raise ValueError("list at least one seed, and none twice")
    return seeds


Text = Annotated[str, AfterValidator(_text)]
Amount = Annotated[float, WrapValidator(_amount)]
TomlTable = dict[str, Any]
_Tolerance = Annotated[float, Field(gt=0), WrapValidator(_amount)]
_Design = Literal["grid", "latin_hypercube", "sobol", "csv", "morris", "sobol_indices"]
_Several = Annotated[int, Field(ge=2, le=MOST_RUNS), FROM_TEXT]
_Trials = Annotated[int, Field(ge=1, le=_MOST_TRIALS), FROM_TEXT]
_SeedCount = Annotated[int, Field(ge=1, le=MOST_RUNS), FROM_TEXT]
_Seed = Annotated[int, Field(ge=0, le=LARGEST_SEED), FROM_TEXT]


class Version(BaseModel):
    """Read first, since a later format would otherwise be refused for its unknown keys."""

    format_version: Annotated[int, Field(ge=1), FROM_TEXT] = STUDY_FILE_FORMAT


class StudyKeys(Part, Version):
    title: Text | None = None
    description: Text = ""
    scenario: Text = "baseline"
    seeds: Annotated[_SeedCount | list[_Seed], AfterValidator(_each_once)] = 3
    burn_in_months: Annotated[int, Field(ge=0, le=LONGEST_RUN_MONTHS), FROM_TEXT] = 0
    set: TomlTable = {}
    vary: TomlTable = {}
    sampler_seed: Annotated[int, Field(ge=0, le=LARGEST_SAMPLER_SEED), FROM_TEXT] = 1


class RangeKeys(Part):
    low: Amount
    high: Amount
    steps: _Several | None = None
    log: StrictBool = False


class SweepKeys(StudyKeys, Generic[Name]):
    design: _Design | None = None
    samples: _Several | None = None
    settings: Text | None = None
    metrics: list[Name] = []


class TargetKeys(Part, Generic[Name]):
    metric: Name
    value: Amount
    tolerance: _Tolerance | None = None


class SeriesKeys(Part, Generic[Name]):
    series: Name
    file: Text
    column: Text | None = None
    tolerance: _Tolerance | None = None


class LimitKeys(Part, Generic[Name]):
    metric: Name
    at_least: Amount | None = None
    at_most: Amount | None = None


class CalibrationKeys(StudyKeys, Generic[Name]):
    targets: list[TomlTable] = []  # each of TargetKeys or of SeriesKeys
    limits: list[LimitKeys[Name]] = []
    minimise: Name | None = None
    maximise: Name | None = None
    trials: _Trials = 60
    batch: _Trials = 4
    check_seeds: _Several = 5
