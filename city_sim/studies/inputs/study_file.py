"""The parts of a study file that a sweep and a calibration share."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from city_sim.core.errors import InputError, did_you_mean
from city_sim.core.system.resources import data_folder
from city_sim.files.toml import read_toml
from city_sim.files.validation import validated
from city_sim.files.validation.field_types import choosing_among
from city_sim.scenario.reading.data_files import DataFiles
from city_sim.scenario.reading.draft import as_toml_types
from city_sim.scenario.reading.finding import find_scenario
from city_sim.scenario.reading.loading import changed, load_quietly
from city_sim.scenario.scenario import Scenario, setup_of
from city_sim.studies.folders.fingerprint import digest
from city_sim.studies.folders.manifest import HOURLY_FILES
from city_sim.studies.inputs.burn_in import burn_in_identity, check_burn_in, checked_burn_in
from city_sim.studies.inputs.factors import Factor, read_factor
from city_sim.studies.inputs.keys import (
    STUDY_FILE_FORMAT,
    CalibrationKeys,
    RangeKeys,
    StudyKeys,
    SweepKeys,
    Version,
)
from city_sim.studies.inputs.own_code import OwnCode
from city_sim.studies.inputs.settings import Values, check_one_length, describe, proper_key
from city_sim.studies.inputs.sources import scenario_from
from city_sim.studies.metrics import METRICS, is_output
from city_sim.studies.runs.jobs import Job, Wanted
from city_sim.studies.runs.plants import setting_sized_for
from city_sim.studies.runs.runner import Case

_KEYS: dict[str, type[StudyKeys]] = {"sweep": SweepKeys, "calibrate": CalibrationKeys}
_OWN_KEYS = {
    command: keys.model_fields.keys() - StudyKeys.model_fields.keys()
    for command, keys in _KEYS.items()
}
_ONLY_AT_THE_TOP = {"scenario", "seeds", "sampler_seed", "burn_in_months"}.union(
    *_OWN_KEYS.values()
)
_MOST_FACTORS = 200
_DEEPEST_KEY = 10
_SCENARIO_KEYS = (
    *("extends", "years", "months", "start", "city"),
    *("policy", "params", "events", "rules", "code"),
)
_NO_FILE = Path("The study")  # a dict's, whose files are sought in the current folder
StudySource = str | Path | Mapping[str, Any]


@dataclass(frozen=True)
class Study:
    path: Path
    written: dict[str, Any]  # the file's values, untouched
    keys: StudyKeys  # the same, validated
    title: str
    base: Scenario  # with [set] applied
    seeds: list[int]
    factors: list[Factor]
    files: DataFiles
    code: OwnCode
    burn_in_months: int

    @property
    def identity(self) -> dict[str, Any]:
        own = {"the study file": self.written, HOURLY_FILES: self.files.digests}
        return own | self.code.identity | burn_in_identity(self.burn_in_months)

    @property
    def scenario_identity(self) -> dict[str, Any]:
        return {"the study's scenario": setup_of(self.base).settings}

    def fault(self, key: str, reason: str) -> InputError:
        return InputError(f"{self.path}: {key}: {reason}")

    def scenario(self, values: Values, origin: str = "") -> Scenario:
        origin = origin or f"{self.path}: vary"
        if taken := values.keys() & self.code.metrics:
            raise InputError(f"{origin}: {min(taken)} is also a rule's metric. Rename its table.")
        scenario = self.code.switched_on(changed(self.base, values, origin, self.files), origin)
        check_burn_in(self.burn_in_months, scenario, str(self.path))
        return scenario

    def for_runs_of(self, scenarios: Collection[Scenario], asked: Iterable[str]) -> "Study":
        """Given a setting for each choice of code, and the metrics or series that it asks for."""
        code = self.code.for_runs_of(scenarios)
        for name in filter(is_output, asked):
            if name not in code.metrics:
                raise self.fault(name, "no setting switches on the rule that has this table.")
        return replace(self, code=code)

    def wanted(self, series: Sequence[str] = ()) -> Wanted:
        return Wanted(series, outputs=self.code.metrics, burn_in_months=self.burn_in_months)

    def case(self, values: Values) -> Case:
        def job() -> Job:
            setting = self.scenario(values)
            return Job(
                setting, setting_sized_for(self.base, setting), packed_code=self.code.packed_code
            )

        return Case(digest(values), describe(values), job)


def built_in_studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted(data_folder("scenarios").glob("studies/*.toml"))}


def read_study(
    source: StudySource,
    command: str,
    code: OwnCode | None = None,
    burn_in_months: int | None = None,
) -> Study:
    """`burn_in_months` replaces the study's own."""
    code = code or OwnCode()
    path, written, given = _written(source)
    origin = str(path)
    _check_kind_of_file(written, command, origin)
    model = choosing_among([*METRICS, *code.metrics], _KEYS[command])
    keys = validated(model, written, origin=origin)
    try:
        base = given or load_quietly(find_scenario(keys.scenario, path.parent))
    except InputError as error:
        raise InputError(f"{origin}: scenario: {error}") from None
    (base,) = code.offered_to([base])
    fixed = _by_dotted_key(keys.set, base, (), f"{origin}: set")
    files = DataFiles(path.parent)
    base = code.switched_on(changed(base, fixed, f"{origin}: set", files), origin)
    vary = _by_dotted_key(keys.vary, base, RangeKeys.model_fields, f"{origin}: vary")
    if len(vary) > _MOST_FACTORS:
        raise InputError(f"{origin}: vary: the limit is {_MOST_FACTORS} keys.")
    study = Study(
        path=path,
        written=written,
        keys=keys,
        title=path.stem.strip() if keys.title is None else keys.title,
        base=base,
        seeds=keys.seeds if isinstance(keys.seeds, list) else list(range(1, keys.seeds + 1)),
        factors=[],
        files=files,
        code=code,
        burn_in_months=checked_burn_in(
            keys.burn_in_months if burn_in_months is None else burn_in_months
        ),
    )
    factors = [read_factor(*each, study.scenario, f"{origin}: vary") for each in vary.items()]
    return replace(study, factors=factors)


def _written(source: StudySource) -> tuple[Path, Values, Scenario | None]:
    """Its path and its values, and the scenario that a dict holds in place of a name."""
    if isinstance(source, str | Path):
        path = _find_study(source)
        return path, read_toml(path), None
    if not isinstance(source, Mapping):
        raise InputError(
            f"A study is a file, a built-in name or a dict, not {source!r:.80}. Give a Scenario "
            'in a dict, as {"scenario": scenario, "vary": {"policy.income_tax": [0.1, 0.2]}}.'
        )
    written, scenario = dict(source), None
    if not isinstance(written.get("scenario", ""), str):
        scenario = scenario_from(written.pop("scenario"), f"{_NO_FILE}: scenario")
    return _NO_FILE, as_toml_types(written), scenario


def _find_study(source: str | Path) -> Path:
    built_in = built_in_studies()
    if isinstance(source, str) and source in built_in:
        return built_in[source]
    try:
        Path(source).stat()
    except (OSError, ValueError):
        raise InputError(
            f'"{source}" is neither a file nor a built-in study.'
            f"{did_you_mean(source, built_in)} Built in: {', '.join(built_in)}."
        ) from None
    return Path(source)


def _check_kind_of_file(written: dict[str, Any], command: str, origin: str) -> None:
    """Says so if it is a later release's, the other command's or a scenario."""
    if (version := validated(Version, written, origin=origin).format_version) > STUDY_FILE_FORMAT:
        raise InputError(
            f"{origin}: format_version: this is study format {version}, and this version of "
            f"city_sim reads up to {STUDY_FILE_FORMAT}. Upgrade city_sim."
        )
    for key in (key for key in written if key not in _KEYS[command].model_fields):
        if other := next((name for name, keys in _OWN_KEYS.items() if key in keys), None):
            raise InputError(
                f"{origin}: {key}: this key is for `city-sim {other}`, not `{command}`."
            )
        if key in _SCENARIO_KEYS:
            raise InputError(
                f"{origin}: {key}: this is a scenario's key. A study file names its scenario with "
                'scenario = "NAME", and changes it under [set] and [vary].'
            )


def checked_key(base: Scenario, typed: str, taken: Collection[str], origin: str) -> str:
    key = proper_key(base, typed)
    if key == "seed":
        raise InputError(f"{origin}: seed: give the seeds at the top of the study, as seeds = 5.")
    if key in _ONLY_AT_THE_TOP:
        raise InputError(
            f"{origin}: {key}: this is the study's own key. Move it to the top of the study file, "
            "above the first heading in brackets."
        )
    if key in taken:
        raise InputError(f"{origin}: {key}: this key is given twice.")
    if key.count(".") >= _DEEPEST_KEY:
        raise InputError(f"{origin}: {key[:60]}...: no scenario key has so many parts.")
    return key


def _by_dotted_key(
    table: Values, base: Scenario, leaf_keys: Collection[str], origin: str
) -> Values:
    """A dotted key means the same with quotes as without, when TOML nests it."""

    def walk(node: Mapping[str, Any], parts: list[str]) -> Iterator[tuple[str, Any]]:
        for name, item in node.items():
            switches_a_rule_on = item == {} and [*parts, name][0].startswith("rules")
            if (
                isinstance(item, dict)
                and not switches_a_rule_on
                and len(parts) < _DEEPEST_KEY
                and all(isinstance(item.get(key, []), list | dict) for key in leaf_keys)
            ):
                yield from walk(item, [*parts, name])
            else:
                yield ".".join([*parts, name]), item

    found: Values = {}
    for typed, value in walk(table, []):
        found[checked_key(base, typed, found, origin)] = value
    check_one_length(found, origin)
    return found
